"""Exchanges: each turn of the person, with what was guessed about it and whether it awaits review."""

import json
from collections.abc import Collection, Iterable
from typing import NamedTuple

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
    title: str
    quote: str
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
    title: str
    quote: str
    hurt: float
    pain: float
    instructs: float
    signs: str
    fixed_by: int | None
    strand: int | None
    review: str | None
    awaits: bool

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
    signs: str
    strand: int | None
    words: dict[str, float]
    vector: dict[str, float]


COLUMNS = """x.id, m.key, x.session_id, s.session, s.source, s.project, s.agent, x.episode, x.said_at, x.ended_at,
    x.replies, x.answer, x.title, x.quote, x.hurt, x.pain, x.instructs, x.signs, x.fixed_by, x.strand, x.review,
    x.awaits"""
JOINS = "CROSS JOIN messages m ON m.id = x.id CROSS JOIN sessions s ON s.id = x.session_id"
ORDER = "ORDER BY x.said_at, m.position, m.key"
_SELECT = f"SELECT {COLUMNS} FROM exchanges x {JOINS}"
_TROUBLED = """SELECT x.id, x.place, x.session_id, coalesce(s.agent, s.project), x.previous, x.said_at, x.hurt, x.signs,
    x.strand, x.words, x.vector FROM exchanges x CROSS JOIN sessions s ON s.id = x.session_id WHERE x.words NOT NULL"""
_AWAITING = f"x.awaits AND x.said_at >= ? AND x.said_at < ? AND (? OR s.source {IN})"


def by_id(store: Store, ids: Iterable[int]) -> list[Exchange]:
    """Oldest first, like every list here."""
    return store.rows(Exchange, f"{_SELECT} WHERE x.id {IN} {ORDER}", (listed(ids),))


def by_key(store: Store, keys: Iterable[str]) -> list[Exchange]:
    sql = f"{_SELECT} WHERE x.id IN (SELECT id FROM messages WHERE key {IN}) {ORDER}"
    return store.rows(Exchange, sql, (listed(keys),))


def of_episodes(store: Store, keys: Iterable[str]) -> list[Exchange]:
    return store.rows(Exchange, f"{_SELECT} WHERE x.episode {IN} {ORDER}", (listed(keys),))


def of_session(store: Store, session_id: int) -> list[Exchange]:
    return store.rows(Exchange, f"{_SELECT} WHERE x.session_id = ? {ORDER}", (session_id,))


def within(store: Store, period: Period | None) -> list[Exchange]:
    return store.rows(Exchange, f"{_SELECT} WHERE x.said_at >= ? AND x.said_at < ? {ORDER}", bounds(period))


def previous(store: Store, exchange_id: int) -> int | None:
    found: int | None = store.value("SELECT previous FROM exchanges WHERE id = ?", (exchange_id,))
    return found


def retracting(store: Store, since: str, limit: int) -> list[Exchange]:
    sql = f"{_SELECT} WHERE x.signs LIKE '%retracts%' AND x.said_at >= ? ORDER BY x.said_at DESC LIMIT ?"
    return store.rows(Exchange, sql, (since, limit))[::-1]


def awaiting(store: Store, period: Period | None, apps: Collection[str], limit: int) -> list[Exchange]:
    """The oldest that await review. No `apps` means all."""
    sql = f"{_SELECT} WHERE {_AWAITING} {ORDER} LIMIT ?"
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
    """Of one session from `since` on. One whose words are as before keeps its strand."""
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
    store.run("INSERT OR IGNORE INTO ungrouped SELECT value FROM json_each(?)", (ids,))


def unlinked(store: Store, limit: int) -> list[Troubled]:
    return _troubled(store, "x.place IS NULL ORDER BY x.said_at, x.id LIMIT ?", limit)


def latest_linked(store: Store, limit: int) -> list[Troubled]:
    return _troubled(store, "x.place NOT NULL ORDER BY x.place DESC LIMIT ?", limit)[::-1]


def at_places(store: Store, places: Iterable[int]) -> list[Troubled]:
    return _troubled(store, f"x.place {IN}", listed(places))


def link(store: Store, linked: Iterable[Troubled]) -> None:
    rows = [(x.place, x.strand, json.dumps(x.vector, ensure_ascii=False, separators=(",", ":")), x.id) for x in linked]
    store.run_many("UPDATE exchanges SET place = ?, strand = ?, vector = ? WHERE id = ?", rows)
    store.run_many("INSERT OR IGNORE INTO ungrouped VALUES (?)", (row[-1:] for row in rows))


def _troubled(store: Store, condition: str, parameter: object) -> list[Troubled]:
    rows = store.tuples(f"{_TROUBLED} AND {condition}", (parameter,))
    return [Troubled._make((*row[:-2], json.loads(row[-2]), json.loads(row[-1] or "{}"))) for row in rows]
