"""Bounded samples of what the person typed."""

from typing import NamedTuple

from convkb.store.connection import Store
from convkb.text.times import Period


class OwnTurn(NamedTuple):
    key: str
    session: str
    sent_at: str
    beginning: str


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
