"""Reviews, the exchanges that each covered, and the batches that were handed out. What they found is in `entries`."""

import json
from collections.abc import Iterable
from typing import NamedTuple

from convkb.store import entries
from convkb.store.connection import IN, Store, listed
from convkb.store.verdicts import is_dismissed

_BATCHES_KEPT = 50


class Review(NamedTuple):
    key: str
    batch: str
    reviewer: str
    reviewed_at: str
    has_insights: bool


class Listed(NamedTuple):
    key: str
    reviewer: str
    reviewed_at: str
    exchanges: int
    first_at: str
    last_at: str
    is_dropped: bool


class Issued(NamedTuple):
    token: str
    scope: str
    replies: dict[str, int]
    """How many each exchange had, by its key and in the order of their numbers."""


_IS_DROPPED = is_dismissed("r.key")


def add(store: Store, review: Review, replies: dict[str, int]) -> None:
    store.run("INSERT OR IGNORE INTO reviews VALUES (?, ?, ?, ?, ?)", review)
    covered = ((key, review.key, count) for key, count in replies.items())
    store.run_many("INSERT OR REPLACE INTO reviewed_exchanges VALUES (?, ?, ?)", covered)
    entries.queue(store, replies)


def exists(store: Store, key: str) -> bool:
    return bool(store.value("SELECT 1 FROM reviews WHERE key = ?", (key,)))


def history_of(store: Store, message_keys: Iterable[str]) -> list[tuple[str, str]]:
    """Key and time of every review of these exchanges, oldest first."""
    sql = f"""SELECT key, reviewed_at FROM reviews
        WHERE key IN (SELECT review FROM reviewed_exchanges WHERE message_key {IN}) ORDER BY reviewed_at, key"""
    return store.tuples(sql, (listed(message_keys),))


def latest(store: Store, key_prefix: str, limit: int) -> list[Listed]:
    sql = f"""SELECT r.key, reviewer, reviewed_at, count(*), min(m.sent_at), max(m.sent_at), {_IS_DROPPED}
        FROM reviews r JOIN reviewed_exchanges ON review = r.key JOIN messages m ON m.key = message_key
        WHERE r.key >= ?1 AND r.key < ?1 || '~' GROUP BY r.key ORDER BY reviewed_at DESC, 6 DESC LIMIT ?2"""
    return store.rows(Listed, sql, (key_prefix, limit))


def take_effect(store: Store, message_keys: Iterable[str]) -> None:
    """Note on each of these exchanges how far the reviews that stand have covered it."""
    store.run(
        f"""UPDATE exchanges SET (reviewed_at, insights_reviewed, awaits) = (
            SELECT max(r.reviewed_at), coalesce(max(r.has_insights), 0),
                coalesce(max(c.replies), -1) < exchanges.replies
            FROM messages m JOIN reviewed_exchanges c ON c.message_key = m.key JOIN reviews r ON r.key = c.review
            WHERE m.id = exchanges.id AND NOT {_IS_DROPPED})
        WHERE id IN (SELECT id FROM messages WHERE key {IN})
        AND (reviewed_at NOT NULL OR EXISTS (SELECT 1 FROM reviewed_exchanges))""",
        (listed(message_keys),),
    )


def issue(store: Store, batch: Issued) -> None:
    store.run("INSERT OR REPLACE INTO batches VALUES (?, ?, ?)", (batch.token, batch.scope, json.dumps(batch.replies)))
    store.run("DELETE FROM batches WHERE rowid <= (SELECT max(rowid) FROM batches) - ?", (_BATCHES_KEPT,))


def issued(store: Store, token: str = "", scope: str = "") -> Issued | None:
    """Return the batch with this token, or the latest for a scope."""
    rows = store.tuples("SELECT * FROM batches WHERE token = ? OR scope = ? ORDER BY rowid DESC", (token, scope))
    return Issued(rows[0][0], rows[0][1], json.loads(rows[0][2])) if rows else None
