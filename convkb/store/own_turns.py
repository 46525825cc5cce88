"""What the person really typed: when, a sample of it, and the turns that a review found nobody typed."""

from typing import NamedTuple

from convkb.store.connection import Store
from convkb.text.times import Period

_UNTYPED = """SELECT e.key FROM items t CROSS JOIN evidence e ON e.item = t.key
    WHERE t.sort = 'remark' AND t.kind = 'untyped' AND t.state != 'dismissed'"""


class OwnTurn(NamedTuple):
    key: str
    session: str
    sent_at: str
    beginning: str


def untyped(store: Store) -> set[str]:
    """Return the keys of the turns that stand under the person's name, but which a review put down to a machine."""
    return set(store.column(_UNTYPED))


def latest(store: Store, period: Period, limit: int) -> list[OwnTurn]:
    """Return the period's last typed turns, oldest first."""
    return store.rows(
        OwnTurn,
        f"""SELECT m.key, s.session, m.sent_at, substr(m.text, 1, 300)
        FROM messages m CROSS JOIN sessions s ON s.id = m.session_id AND NOT s.hidden
        WHERE m.role = 'user' AND m.origin = 'typed' AND m.sent_at >= ? AND m.sent_at < ? AND m.key NOT IN ({_UNTYPED})
        ORDER BY m.sent_at DESC, m.key LIMIT ?""",
        (*period.stamps, limit),
    )[::-1]


def times(store: Store, period: Period) -> list[str]:
    """Return the times at which the person spoke, oldest first."""
    return store.column(
        f"""SELECT m.sent_at FROM messages m CROSS JOIN sessions s ON s.id = m.session_id AND NOT s.hidden
        WHERE m.is_own AND m.sent_at >= ? AND m.sent_at < ? AND m.key NOT IN ({_UNTYPED}) ORDER BY m.sent_at""",
        period.stamps,
    )
