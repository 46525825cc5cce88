"""Episodes, and the index that finds others on the same subject."""

import json
from collections import Counter
from collections.abc import Iterable
from typing import NamedTuple

from convkb.store import entries
from convkb.store.connection import IN, Store, listed
from convkb.store.messages import bounds
from convkb.text.times import Period


class NewEpisode(NamedTuple):
    key: str
    started_at: str
    ended_at: str
    title: str
    opening: str
    hurts: bool
    refers_back: bool
    wants: str
    opens: bool
    words: dict[str, float]


class Episode(NamedTuple):
    id: int
    key: str
    """That of its first message."""
    session_id: int
    session: str
    project: str | None
    started_at: str
    ended_at: str
    title: str
    words_json: str
    subject: int | None
    hurts: bool
    refers_back: bool
    wants: str
    is_titled_by_app: bool

    def words(self) -> dict[str, float]:
        words: dict[str, float] = json.loads(self.words_json)
        return words


_SELECT = """SELECT e.id, e.key, e.session_id, s.session, s.project, e.started_at, e.ended_at, e.title,
    e.words, e.subject, e.hurts, e.refers_back, e.wants, e.title IS s.title
    FROM episodes e CROSS JOIN sessions s ON s.id = e.session_id"""
_ORDER = "ORDER BY e.started_at, e.key"


def by_id(store: Store, episode_ids: Iterable[int]) -> list[Episode]:
    return store.rows(Episode, f"{_SELECT} WHERE e.id {IN} {_ORDER}", (listed(episode_ids),))


def by_key(store: Store, keys: Iterable[str | None]) -> list[Episode]:
    return store.rows(Episode, f"{_SELECT} WHERE e.key {IN} {_ORDER}", (listed(keys),))


def latest_on_subjects(store: Store, subjects: Iterable[int], count: int) -> list[Episode]:
    sql = f"""{_SELECT} WHERE e.id IN (SELECT latest.id FROM json_each(?1) wanted JOIN episodes latest
        ON latest.id IN (SELECT id FROM episodes WHERE subject = wanted.value ORDER BY id DESC LIMIT ?2))"""
    return store.rows(Episode, sql, (listed(subjects), count))


def within(store: Store, period: Period | None) -> list[Episode]:
    sql = f"{_SELECT} WHERE e.ended_at >= ? AND +e.started_at < ? {_ORDER}"
    return store.rows(Episode, sql, bounds(period))


def holding(store: Store, message_key: str) -> Episode | None:
    sql = f"""{_SELECT} JOIN messages m ON m.session_id = e.session_id AND m.sent_at BETWEEN e.started_at AND e.ended_at
        WHERE m.key = ? ORDER BY e.key = m.key DESC, e.started_at DESC LIMIT 1"""
    return store.row(Episode, sql, (message_key,))


def unlinked(store: Store) -> list[Episode]:
    return sorted(store.rows(Episode, f"{_SELECT} WHERE NOT e.linked"))


def restart_point(store: Store, session_id: int, since: str) -> str:
    """Return where mining must begin for a change at `since`: an episode back, as a reply can undo a split."""
    sql = "SELECT started_at FROM episodes WHERE session_id = ? AND started_at <= ? ORDER BY started_at DESC LIMIT 3"
    starts: list[str] = store.column(sql, (session_id, since))
    return starts[1] if len(starts) == 3 else ""


def add(store: Store, session_id: int, episodes: list[NewEpisode]) -> None:
    # A message that changed owner may still open an episode of its former session.
    store.run_many("DELETE FROM episodes WHERE key = ?", ((episode.key,) for episode in episodes))
    store.run_many(
        """INSERT INTO episodes (session_id, key, started_at, ended_at, title, opening, hurts, refers_back, wants,
            opens, words, linked) VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9, ?10, ?11, NOT ?10)""",
        (
            (session_id, *episode[:-1], json.dumps(episode.words, ensure_ascii=False, separators=(",", ":")))
            for episode in episodes
        ),
    )


def count_words(store: Store, counts: Counter[str]) -> None:
    sql = "INSERT INTO word_counts VALUES (?1, ?2) ON CONFLICT (word) DO UPDATE SET episodes = episodes + ?2"
    store.run_many(sql, sorted(counts.items()))


def word_counts(store: Store, words: Iterable[str]) -> dict[str, int]:
    return dict(store.tuples(f"SELECT word, episodes FROM word_counts WHERE word {IN}", (listed(words),)))


def total(store: Store) -> int:
    count: int = store.value("SELECT count(*) FROM episodes")
    return count


def mark_linked(store: Store, episode_ids: Iterable[int]) -> None:
    store.run(f"UPDATE episodes SET linked = 1 WHERE id {IN}", (listed(episode_ids),))


def join(store: Store, episode_ids: Iterable[int], subjects: Iterable[int], into: int) -> None:
    """Put these episodes, and all those on these subjects, under one subject."""
    sql = f"UPDATE episodes SET subject = ? WHERE id {IN} OR subject {IN} RETURNING key"
    moved = store.column(sql, (into, listed(episode_ids), listed(subjects)))
    entries.queue(store, moved)
