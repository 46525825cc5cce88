"""Reviews, what each said of its exchanges, and the batches that were handed out for them."""

import json
from collections.abc import Collection, Iterable
from typing import NamedTuple

from convkb.store import tombstones
from convkb.store.connection import IN, Store, listed
from convkb.store.messages import bounds
from convkb.text.times import Period

_BATCHES_KEPT = 50


class Review(NamedTuple):
    key: str
    batch: str
    reviewer: str
    reviewed_at: str
    has_insights: bool


class Judgement(NamedTuple):
    message_key: str
    review: str
    item: str
    kind: str
    text: str = ""
    state: str = ""
    quote: str = ""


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


_IS_DROPPED = """coalesce((SELECT verdict = 'dismiss' FROM verdicts WHERE target = r.key
    ORDER BY decided_at DESC, rowid DESC LIMIT 1), 0)"""
_LIVE = f"SELECT {', '.join(Judgement._fields)} FROM live_judgements"
_ORDER = "ORDER BY said_at, reviewed_at, message_key, item"


def add(store: Store, review: Review, replies: dict[str, int], judgements: Iterable[Judgement]) -> None:
    store.run("INSERT OR IGNORE INTO reviews VALUES (?, ?, ?, ?, ?)", review)
    covered = ((key, review.key, count) for key, count in replies.items())
    store.run_many("INSERT OR REPLACE INTO reviewed_exchanges VALUES (?, ?, ?)", covered)
    store.run_many("INSERT OR REPLACE INTO judgements VALUES (?, ?, ?, ?, ?, ?, ?)", judgements)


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


def covered_by(store: Store, review: str) -> list[str]:
    return store.column("SELECT message_key FROM reviewed_exchanges WHERE review = ?", (review,))


def take_effect(store: Store, exchange_ids: Iterable[int]) -> list[int]:
    """Note on each exchange which review holds for it. Returns those that have one."""
    return store.column(
        f"""UPDATE exchanges SET (review, awaits) = (
            SELECT r.key, c.replies < exchanges.replies FROM messages m
            JOIN reviewed_exchanges c ON c.message_key = m.key JOIN reviews r ON r.key = c.review
            WHERE m.id = exchanges.id AND NOT {_IS_DROPPED} ORDER BY r.reviewed_at DESC, r.key DESC LIMIT 1)
        WHERE id IN (SELECT id FROM messages m WHERE id {IN} AND EXISTS (SELECT 1 FROM reviewed_exchanges c
            JOIN reviews r ON r.key = c.review WHERE c.message_key = m.key AND NOT {_IS_DROPPED}))
        RETURNING id""",
        (listed(exchange_ids),),
    )


def lose_effect(store: Store, message_keys: Iterable[str]) -> None:
    sql = f"UPDATE exchanges SET review = NULL, awaits = 1 WHERE id IN (SELECT id FROM messages WHERE key {IN})"
    store.run(sql, (listed(message_keys),))


def of_exchanges(store: Store, exchange_ids: Iterable[int], kinds: Collection[str]) -> list[Judgement]:
    """Those that hold, in the order of their exchanges; likewise below."""
    sql = f"{_LIVE} WHERE exchange_id {IN} AND +kind {IN} {_ORDER}"
    return store.rows(Judgement, sql, (listed(exchange_ids), listed(kinds)))


def of_kind(store: Store, kind: str, period: Period | None = None) -> list[Judgement]:
    """All that was said of the items which have an exchange in the period."""
    sql = f"""{_LIVE} WHERE kind = ?1 AND item IN (SELECT item FROM live_judgements
        WHERE kind = ?1 AND said_at >= ?2 AND said_at < ?3) {_ORDER}"""
    return store.rows(Judgement, sql, (kind, *bounds(period)))


def on_items(store: Store, key_prefix: str) -> list[Judgement]:
    return store.rows(Judgement, f"{_LIVE} WHERE item >= ?1 AND item < ?1 || '~' {_ORDER}", (key_prefix,))


def item_worded(store: Store, kind: str, text: str) -> str | None:
    sql = "SELECT item FROM live_judgements WHERE kind = ? AND text = ? ORDER BY said_at DESC LIMIT 1"
    item: str | None = store.value(sql, (kind, text))
    return item


def items_written_from(store: Store, message_keys: Collection[str]) -> list[str]:
    """Also a guess that held one of the messages and that a review took over by its id, wording and all."""
    return store.column(
        f"""WITH gone AS (SELECT id FROM messages WHERE key {IN}),
            held AS (SELECT rule FROM sayings JOIN insights i ON i.key = insight_key WHERE i.message_id IN gone
                UNION SELECT key FROM matters JOIN members ON matter_id = id WHERE exchange_id IN gone)
        SELECT DISTINCT item FROM judgements WHERE text != '' AND (message_key IN (SELECT value FROM json_each(?1))
            OR 'm' || substr(item, 2) IN (SELECT value FROM json_each(?1))
            OR (item IN held AND 'm' || substr(item, 2) IN (SELECT key FROM messages))
            OR item IN (SELECT value FROM tombstones WHERE kind = 'note'))""",
        (listed(message_keys),),
    )


def lines_written_from(store: Store, message_keys: Collection[str]) -> list[str]:
    sql = f"SELECT DISTINCT text FROM judgements WHERE text != '' AND item {IN}"
    return store.column(sql, (listed(items_written_from(store, message_keys)),))


def erase(store: Store, message_keys: Collection[str]) -> list[str]:
    """A title sums up all of its exchanges, so the whole item goes, and the others await review again.

    Each item gets a note's tombstone, so that no merge brings it back. Returns the messages that lost a judgement.
    """
    items = items_written_from(store, message_keys)
    tombstones.add(store, tombstones.NOTE, items)
    store.run(f"UPDATE promotions SET text = '' WHERE proposal {IN}", (listed(items),))
    store.run(
        f"""UPDATE reviewed_exchanges SET replies = -1
        WHERE (message_key, review) IN (SELECT message_key, review FROM judgements WHERE item {IN})""",
        (listed(items),),
    )
    return store.column(f"DELETE FROM judgements WHERE item {IN} RETURNING message_key", (listed(items),))


def issue(store: Store, batch: Issued) -> None:
    store.run("INSERT OR REPLACE INTO batches VALUES (?, ?, ?)", (batch.token, batch.scope, json.dumps(batch.replies)))
    store.run("DELETE FROM batches WHERE rowid <= (SELECT max(rowid) FROM batches) - ?", (_BATCHES_KEPT,))


def issued(store: Store, token: str = "", scope: str = "") -> Issued | None:
    """By its token, or the latest for a scope."""
    rows = store.tuples("SELECT * FROM batches WHERE token = ? OR scope = ? ORDER BY rowid DESC", (token, scope))
    return Issued(rows[0][0], rows[0][1], json.loads(rows[0][2])) if rows else None
