"""Reading insights. Dismissed ones are returned only when asked for by key or status."""

from collections.abc import Collection, Iterable
from typing import NamedTuple

from convkb.store.connection import IN, Store, listed
from convkb.store.messages import bounds
from convkb.text.times import Period

KNOWLEDGE = 0.6
"""From this confidence on, an insight is shown and used without being asked for."""


class Insight(NamedTuple):
    id: int
    key: str
    message_id: int | None
    message: str | None
    """The message's key. Like the session, it is None for a note that cites no message."""
    session_id: int | None
    session: str | None
    project: str | None
    episode_id: int | None
    said_at: str
    kind: str
    confidence: float
    status: str
    quote: str
    subject: str
    rationale: str
    qualifiers: str
    due: str | None
    origin: str
    repeats: str | None
    words: str

    def has(self, qualifier: str) -> bool:
        """One of: one-off, project, standing, pasted, group, unrecorded, reversal."""
        return qualifier in self.qualifiers.split()

    @property
    def first_key(self) -> str:
        """The same for all insights that say the same."""
        return self.repeats or self.key

    def as_json(self) -> dict[str, object]:
        fields = (
            "kind",
            "quote",
            "subject",
            "confidence",
            "rationale",
            "status",
            "due",
            "origin",
            "message",
            "session",
        )
        named = {"id": self.key, "sent_at": self.said_at, "qualifiers": self.qualifiers.split()}
        return named | {name: getattr(self, name) for name in fields}


_SELECT = """SELECT i.id, i.key, i.message_id, m.key, m.session_id, s.session, s.project, i.episode_id, i.said_at,
        i.kind, i.confidence, i.status, i.quote, i.subject, i.rationale, i.qualifiers, i.due, i.origin,
        i.repeats, i.words
    FROM insights i LEFT JOIN messages m ON m.id = i.message_id LEFT JOIN sessions s ON s.id = m.session_id"""
_ORDER = "ORDER BY i.said_at, m.position, i.key"


def within(
    store: Store,
    period: Period | None,
    kinds: Collection[str] = (),
    min_confidence: float = KNOWLEDGE,
    statuses: Collection[str] = ("open", "done", "superseded"),
    latest: int = -1,
) -> list[Insight]:
    """Oldest first; with `latest`, only that many of the newest."""
    of_kinds = f"AND i.kind IN ({', '.join('?' * len(kinds))})" if kinds else ""
    return store.rows(
        Insight,
        f"""{_SELECT} WHERE i.id IN (SELECT id FROM insights i WHERE i.said_at >= ? AND i.said_at < ?
            AND i.confidence >= ? AND i.status {IN} {of_kinds} ORDER BY i.said_at DESC LIMIT ?) {_ORDER}""",
        (*bounds(period), min_confidence, listed(statuses), *kinds, latest),
    )


def starting_with(store: Store, key_prefix: str, limit: int = 10) -> list[Insight]:
    return store.rows(Insight, f"{_SELECT} WHERE i.key >= ?1 AND i.key < ?1 || '~' LIMIT ?2", (key_prefix, limit))


def by_key(store: Store, key: str) -> Insight | None:
    return store.row(Insight, f"{_SELECT} WHERE i.key = ?", (key,))


def by_id(store: Store, insight_ids: Iterable[int]) -> list[Insight]:
    return _where(store, "i.id", insight_ids, 0)


def of_messages(store: Store, message_ids: Iterable[int], min_confidence: float = KNOWLEDGE) -> list[Insight]:
    return _where(store, "i.message_id", message_ids, min_confidence)


def of_episodes(store: Store, episode_ids: Iterable[int], min_confidence: float = KNOWLEDGE) -> list[Insight]:
    return _where(store, "i.episode_id", episode_ids, min_confidence)


def of_sessions(store: Store, session_ids: Iterable[int], min_confidence: float = KNOWLEDGE) -> list[Insight]:
    sql = f"""{_SELECT} WHERE i.message_id IN (SELECT id FROM messages WHERE session_id {IN})
        AND i.confidence >= ? AND i.status != 'dismissed' {_ORDER}"""
    return store.rows(Insight, sql, (listed(session_ids), min_confidence))


def without_message(store: Store, period: Period | None) -> list[Insight]:
    """Those from notes that cite nothing, latest first."""
    sql = f"""{_SELECT} WHERE i.message_id IS NULL AND +i.said_at >= ? AND +i.said_at < ? AND i.status != 'dismissed'
        ORDER BY +i.said_at DESC"""
    return store.rows(Insight, sql, bounds(period))


def occurrences(store: Store, insight: Insight) -> list[Insight]:
    """Every time that the same was said, this one included, oldest first."""
    sql = f"{_SELECT} WHERE (i.key = ?1 OR i.repeats = ?1) AND i.status != 'dismissed' {_ORDER}"
    return store.rows(Insight, sql, (insight.first_key,))


def closing_message_id(store: Store, insight: Insight) -> int | None:
    """The message that fixed, finished, answered or replaced it."""
    sql = """SELECT c.message_id FROM closures c JOIN messages m ON m.id = c.message_id
        WHERE c.insight_key = ? ORDER BY m.sent_at LIMIT 1"""
    message_id: int | None = store.value(sql, (insight.key,))
    return message_id


def closed_by(store: Store, message_id: int) -> list[Insight]:
    sql = (
        f"{_SELECT} WHERE i.key IN (SELECT insight_key FROM closures WHERE message_id = ?) AND i.status != 'dismissed'"
    )
    return store.rows(Insight, f"{sql} {_ORDER}", (message_id,))


def latest_linked(store: Store) -> str:
    moment: str = store.value("SELECT said_at FROM insights WHERE +linked ORDER BY said_at DESC LIMIT 1") or ""
    return moment


def unlinked(store: Store) -> list[Insight]:
    return sorted(store.rows(Insight, f"{_SELECT} WHERE NOT i.linked"))


def _where(store: Store, column: str, values: Iterable[int], min_confidence: float) -> list[Insight]:
    sql = f"{_SELECT} WHERE {column} {IN} AND i.confidence >= ? AND i.status != 'dismissed' {_ORDER}"
    return store.rows(Insight, sql, (listed(values), min_confidence))
