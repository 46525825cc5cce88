"""Exchanges: each turn of the person, with what was guessed about it and whether it awaits review."""

import json
from collections.abc import Collection, Iterable
from typing import NamedTuple

from convkb.kinds import HURTING, KNOWLEDGE
from convkb.store.connection import IN, Store, listed
from convkb.store.messages import bounds
from convkb.text.times import Period


class NewExchange(NamedTuple):
    id: int
    episode: str | None
    previous: int | None
    said_at: str
    ended_at: str
    replies: int
    answer: int | None
    quote: str
    faults: str
    hurt: float
    pain: float
    instructs: float
    signs: str
    fixed_by: int | None
    words: str | None


class Exchange(NamedTuple):
    id: int
    """That of the person's message, like the key."""
    key: str
    session_id: int
    session: str
    source: str
    project: str | None
    agent: str | None
    episode: str | None
    said_at: str
    ended_at: str
    replies: int
    answer: int | None
    quote: str
    hurt: float
    pain: float
    instructs: float
    signs: str
    fixed_by: int | None
    strand: int | None
    reviewed_at: str | None
    insights_reviewed: bool
    awaits: bool
    insight: str | None = None
    """As an item's evidence, the key of the insight that is quoted."""

    def shows(self, sign: str) -> bool:
        return sign in self.signs


class Troubled(NamedTuple):
    """What it takes to tell whether two exchanges are one trouble."""

    id: int
    place: int | None
    session_id: int
    project: str | None
    previous: int | None
    said_at: str
    hurt: float
    pain: float
    signs: str
    strand: int | None
    words: dict[str, float]
    vector: dict[str, float]


_COLUMNS = """x.id, m.key, x.session_id, s.session, s.source, s.project, s.agent, x.episode, x.said_at, x.ended_at,
    x.replies, x.answer, x.quote, x.hurt, x.pain, x.instructs, x.signs, x.fixed_by, x.strand, x.reviewed_at,
    x.insights_reviewed, x.awaits"""
_JOINS = "CROSS JOIN messages m ON m.id = x.id CROSS JOIN sessions s ON s.id = x.session_id"
_ORDER = "ORDER BY x.said_at, m.position, m.key"
_SELECT = f"SELECT {_COLUMNS} FROM exchanges x {_JOINS}"
_TROUBLED = """SELECT x.id, x.place, x.session_id, coalesce(s.agent, s.project), x.previous, x.said_at, x.hurt, x.pain,
    x.signs, x.strand, x.words, x.vector
    FROM exchanges x CROSS JOIN sessions s ON s.id = x.session_id WHERE x.words NOT NULL"""
_AWAITING = f"x.awaits AND x.said_at >= ? AND x.said_at < ? AND (? OR s.source {IN})"


def by_id(store: Store, ids: Iterable[int]) -> list[Exchange]:
    """Return these exchanges oldest first, like every list here."""
    return store.rows(Exchange, f"{_SELECT} WHERE x.id {IN} {_ORDER}", (listed(ids),))


def by_key(store: Store, keys: Iterable[str]) -> list[Exchange]:
    sql = f"{_SELECT} WHERE x.id IN (SELECT id FROM messages WHERE key {IN}) {_ORDER}"
    return store.rows(Exchange, sql, (listed(keys),))


def of_episodes(store: Store, keys: Iterable[str]) -> list[Exchange]:
    return store.rows(Exchange, f"{_SELECT} WHERE x.episode {IN} {_ORDER}", (listed(keys),))


def of_session(store: Store, session_id: int) -> list[Exchange]:
    return store.rows(Exchange, f"{_SELECT} WHERE x.session_id = ? {_ORDER}", (session_id,))


def within(store: Store, period: Period | None) -> list[Exchange]:
    return store.rows(Exchange, f"{_SELECT} WHERE x.said_at >= ? AND x.said_at < ? {_ORDER}", bounds(period))


def previous(store: Store, exchange_id: int) -> int | None:
    found: int | None = store.value("SELECT previous FROM exchanges WHERE id = ?", (exchange_id,))
    return found


def bearing_after(store: Store, moment: str, limit: int) -> list[str]:
    """Return the keys of the next exchanges whose guesses may repeat or end something that was said by `moment`."""
    sql = f"""SELECT m.key FROM exchanges x CROSS JOIN messages m ON m.id = x.id WHERE x.said_at >= ? AND (
        x.signs LIKE '%retracts%' OR EXISTS (SELECT 1 FROM insights i WHERE message_id = x.id AND (
            i.qualifiers LIKE '%finished%' OR i.confidence >= {KNOWLEDGE} AND i.kind NOT IN {HURTING})))
        ORDER BY x.said_at LIMIT ?"""
    return store.column(sql, (moment, limit))


def in_order(store: Store, keys: Iterable[str]) -> list[str]:
    """Return those of the keys that name a message or a note's insight, oldest first."""
    sql = """SELECT key FROM (SELECT key, sent_at, position FROM messages WHERE key IN (SELECT value FROM json_each(?1))
        UNION ALL SELECT key, said_at, 0 FROM insights WHERE key IN (SELECT value FROM json_each(?1))
        AND message_id IS NULL) ORDER BY sent_at, position, key"""
    return store.column(sql, (listed(keys),))


def grouped_with(store: Store, keys: Iterable[str]) -> set[str]:
    """Return the keys of the exchanges that share a strand, episode, subject or guessed trouble with these."""
    sql = """WITH given AS MATERIALIZED (SELECT strand, episode FROM exchanges
            WHERE id IN (SELECT id FROM messages WHERE key IN (SELECT value FROM json_each(?1))))
        SELECT key FROM messages WHERE id IN (
            SELECT id FROM exchanges WHERE strand IN (SELECT strand FROM given)
            UNION SELECT id FROM exchanges WHERE episode IN (SELECT episode FROM given UNION SELECT key FROM episodes
                WHERE subject IN (SELECT subject FROM episodes WHERE key IN (SELECT episode FROM given))))
        UNION SELECT message_key FROM mined_entries WHERE act = 'troubles' AND item IN (SELECT item FROM mined_entries
            WHERE act = 'troubles' AND message_key IN (SELECT value FROM json_each(?1)))"""
    return set(store.column(sql, (listed(keys),)))


def awaiting(store: Store, period: Period | None, apps: Collection[str], limit: int) -> list[Exchange]:
    """Return the oldest exchanges that await review. No `apps` means all."""
    sql = f"{_SELECT} WHERE {_AWAITING} {_ORDER} LIMIT ?"
    return store.rows(Exchange, sql, (*bounds(period), not apps, listed(apps), limit))


def awaiting_by_app(store: Store, period: Period | None, apps: Collection[str] = ()) -> dict[str, int]:
    sql = f"""SELECT s.source, count(*) FROM exchanges x CROSS JOIN sessions s ON s.id = x.session_id
        WHERE {_AWAITING} GROUP BY 1"""
    return dict(store.tuples(sql, (*bounds(period), not apps, listed(apps))))


def unreviewed(store: Store, period: Period | None, apps: Collection[str] = ()) -> int:
    if apps:
        return sum(awaiting_by_app(store, period, apps).values())
    count: int = store.value(
        "SELECT count(*) FROM exchanges WHERE awaits AND said_at >= ? AND said_at < ?", bounds(period)
    )
    return count


def count_troubled(store: Store, since: str, until: str) -> int:
    count: int = store.value("SELECT count(words) FROM exchanges WHERE said_at BETWEEN ? AND ?", (since, until))
    return count


def replace(store: Store, session_id: int, since: str, new: list[NewExchange]) -> None:
    """Replace a session's exchanges from `since` on. One whose words are as before keeps its strand."""
    ids = listed(exchange.id for exchange in new)
    sql = f"DELETE FROM exchanges WHERE session_id = ? AND said_at >= ? AND id NOT {IN}"
    store.run(sql, (session_id, since, ids))
    names = ("session_id", *NewExchange._fields)
    store.run_many(
        f"""INSERT INTO exchanges ({", ".join(names)}) VALUES ({", ".join("?" * len(names))})
        ON CONFLICT (id) DO UPDATE SET {", ".join(f"{name} = excluded.{name}" for name in names)},
            place = iif(words IS excluded.words, place, NULL), strand = iif(words IS excluded.words, strand, NULL)""",
        ((session_id, *exchange) for exchange in new),
    )
    _queue(store, (exchange.id for exchange in new))


def faults_of(store: Store, exchange_id: int) -> list[str]:
    """Return the sentences in which its reply says what was wrong, the plainest first."""
    return str(store.value("SELECT faults FROM exchanges WHERE id = ?", (exchange_id,)) or "").splitlines()


def unlinked(store: Store, limit: int) -> list[Troubled]:
    return _troubled(store, "x.place IS NULL ORDER BY x.said_at, x.id LIMIT ?", limit)


def latest_linked(store: Store, limit: int) -> list[Troubled]:
    return _troubled(store, "x.place NOT NULL ORDER BY x.place DESC LIMIT ?", limit)[::-1]


def at_places(store: Store, places: Iterable[int]) -> list[Troubled]:
    return _troubled(store, f"x.place {IN}", listed(places))


def link(store: Store, linked: Iterable[Troubled]) -> None:
    rows = [(x.place, x.strand, json.dumps(x.vector, ensure_ascii=False, separators=(",", ":")), x.id) for x in linked]
    store.run_many("UPDATE exchanges SET place = ?, strand = ?, vector = ? WHERE id = ?", rows)
    _queue(store, (row[-1] for row in rows))


def _queue(store: Store, ids: Iterable[int]) -> None:
    store.run(f"INSERT OR IGNORE INTO unjudged SELECT key FROM messages WHERE id {IN}", (listed(ids),))


def _troubled(store: Store, condition: str, parameter: object) -> list[Troubled]:
    rows = store.tuples(f"{_TROUBLED} AND {condition}", (parameter,))
    return [Troubled._make((*row[:-2], json.loads(row[-2]), json.loads(row[-1] or "{}"))) for row in rows]
