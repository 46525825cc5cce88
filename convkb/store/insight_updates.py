"""Writing insights, and working out their state from later messages and the person's verdicts."""

from collections.abc import Iterable
from typing import NamedTuple

from convkb.store.connection import IN, Store, listed

_ACCEPTED = 0.95


class NewInsight(NamedTuple):
    key: str
    message_id: int | None
    said_at: str
    kind: str
    confidence: float
    quote: str
    subject: str
    rationale: str
    qualifiers: str
    due: str | None
    origin: str
    words: str


class Closure(NamedTuple):
    insight_key: str
    message_id: int
    status: str


def add(store: Store, insights: Iterable[NewInsight]) -> None:
    store.run_many(
        """INSERT OR IGNORE INTO insights (key, message_id, said_at, kind, confidence, quote, subject, rationale,
            qualifiers, due, origin, words, mined_kind, mined_confidence)
        VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9, ?10, ?11, ?12, ?4, ?5)""",
        insights,
    )


def place_in_episodes(store: Store, session_id: int, since: str) -> None:
    store.run(
        """UPDATE insights SET episode_id = (SELECT id FROM episodes
            WHERE session_id = ?1 AND started_at <= insights.said_at AND ended_at >= insights.said_at
            ORDER BY started_at DESC LIMIT 1)
        WHERE message_id IN (SELECT id FROM messages WHERE session_id = ?1 AND sent_at >= ?2)""",
        (session_id, since),
    )


def close(store: Store, closures: Iterable[Closure]) -> None:
    store.run_many("INSERT OR REPLACE INTO closures VALUES (?, ?, ?)", closures)


def mark_linked(store: Store, rows: Iterable[tuple[str | None, int]]) -> None:
    """Each row is the key of the first insight that said the same, if any, and the insight's id."""
    store.run_many("UPDATE insights SET linked = 1, repeats = ? WHERE id = ?", rows)


def settle(store: Store, keys: Iterable[str]) -> None:
    """A verdict outranks the rules, but something that the person reopened can be closed again by a later message."""
    latest = (
        "FROM verdicts WHERE target = insights.key AND verdict IN ({}) ORDER BY decided_at DESC, rowid DESC LIMIT 1"
    )
    named = listed(keys)
    store.run(
        f"""UPDATE insights SET
            kind = coalesce((SELECT value {latest.format("'kind'")}), mined_kind),
            confidence = max(mined_confidence, coalesce((SELECT {_ACCEPTED} {latest.format("'accept', 'kind'")}), 0)),
            status = coalesce(
                (SELECT CASE verdict WHEN 'dismiss' THEN 'dismissed' WHEN 'done' THEN 'done' END
                    {latest.format("'dismiss', 'done', 'reopen', 'accept'")}),
                (SELECT c.status FROM closures c JOIN messages m ON m.id = c.message_id WHERE insight_key = insights.key
                    AND m.sent_at > coalesce((SELECT decided_at {latest.format("'reopen'")}), '')
                    ORDER BY m.sent_at DESC),
                'open'),
            repeats = iif(EXISTS (SELECT 1 {latest.format("'same', 'split'")}),
                (SELECT nullif(value, '') {latest.format("'same', 'split'")}), repeats)
        WHERE key {IN}""",
        (named,),
    )
    store.run(
        f"""UPDATE recurring_items SET stale = 1 WHERE id IN (SELECT item_id FROM episodes
            WHERE id IN (SELECT episode_id FROM insights WHERE key {IN}))""",
        (named,),
    )


def having_state(store: Store, keys: Iterable[str]) -> list[str]:
    """Those of the keys that a verdict or a closure points at: the others need no settling."""
    return store.column(
        """SELECT wanted.value FROM json_each(?) wanted
        WHERE EXISTS (SELECT 1 FROM verdicts WHERE target = wanted.value)
        OR EXISTS (SELECT 1 FROM closures WHERE insight_key = wanted.value)""",
        (listed(keys),),
    )
