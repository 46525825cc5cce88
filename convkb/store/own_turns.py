"""Bounded samples of what the person typed."""

from typing import NamedTuple

from convkb.store.connection import Store
from convkb.text.times import Period


class OwnTurn(NamedTuple):
    key: str
    session: str
    sent_at: str
    beginning: str


class Exchange(NamedTuple):
    """The beginnings of a turn and of its reply."""

    session: str
    project: str | None
    sent_at: str
    said: str
    reply: str
    replaced_something: bool


def latest(store: Store, period: Period, limit: int) -> list[OwnTurn]:
    """Oldest first."""
    return store.rows(
        OwnTurn,
        """SELECT m.key, s.session, m.sent_at, substr(m.text, 1, 300)
        FROM messages m CROSS JOIN sessions s ON s.id = m.session_id AND NOT s.hidden
        WHERE m.role = 'user' AND m.origin = 'typed' AND m.sent_at >= ? AND m.sent_at < ?
        ORDER BY m.sent_at DESC, m.key LIMIT ?""",
        (*period.stamps, limit),
    )[::-1]


def exchanges(store: Store, since: str, limit: int) -> list[Exchange]:
    """The latest, oldest first."""
    return store.rows(
        Exchange,
        """SELECT s.session, s.project, m.sent_at, substr(m.text, 1, 300),
            coalesce((SELECT iif(role = 'assistant', substr(text, 1, 80), '') FROM messages
                WHERE session_id = m.session_id AND sent_at >= m.sent_at AND position > m.position
                ORDER BY sent_at, position LIMIT 1), ''),
            EXISTS (SELECT 1 FROM closures WHERE message_id = m.id AND status = 'superseded')
        FROM messages m CROSS JOIN sessions s ON s.id = m.session_id AND NOT s.hidden
        WHERE m.role = 'user' AND m.origin = 'typed' AND m.sent_at >= ?
        ORDER BY m.sent_at DESC, m.key LIMIT ?""",
        (since, limit),
    )[::-1]
