"""Which troubles and decisions belong on a card."""

from collections.abc import Iterable

from convkb.store import items
from convkb.store.connection import Store, listed
from convkb.store.items import Item


def belonging_to(store: Store, work: Item | None, exchange_ids: Iterable[int]) -> list[Item]:
    """Return the checked troubles and decisions that still stand, by a reviewer's link or else by their exchanges."""
    sql = """SELECT key FROM items WHERE sort IN ('trouble', 'decision') AND state IN ('open', 'unknown')
        AND basis != 'guess' AND CASE
            WHEN part_of != '' AND :work != '' THEN part_of IN (SELECT key FROM aliases WHERE item = :work)
            WHEN project != '' AND :project != '' THEN project = :project COLLATE NOCASE
            ELSE key IN (SELECT item FROM evidence WHERE message_id IN (SELECT value FROM json_each(:ids))) END"""
    named = {"work": work.key if work else "", "project": work.project if work else "", "ids": listed(exchange_ids)}
    return items.by_key(store, store.column(sql, named))
