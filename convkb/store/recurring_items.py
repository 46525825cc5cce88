"""Groups of episodes, and the recurring items that they amount to."""

from collections.abc import Iterable
from typing import NamedTuple

from convkb.store.connection import IN, Store, listed
from convkb.store.messages import bounds
from convkb.text.times import Period


class Item(NamedTuple):
    id: int
    key: str
    kind: str
    title: str
    status: str
    signal: str
    confidence: float
    session_count: int
    comebacks: int
    first_seen: str
    last_seen: str


_SELECT = f"SELECT {', '.join(Item._fields)} FROM recurring_items WHERE key IS NOT NULL"


def by_id(store: Store, item_ids: Iterable[int]) -> dict[int, Item]:
    return {item.id: item for item in store.rows(Item, f"{_SELECT} AND id {IN}", (listed(item_ids),))}


def seen_in(store: Store, period: Period | None) -> list[Item]:
    """Those with an occurrence in the period, unless dismissed."""
    sql = f"""{_SELECT} AND status != 'dismissed'
        AND id IN (SELECT item_id FROM episodes WHERE ended_at >= ? AND +started_at < ? AND counted)"""
    return store.rows(Item, sql, bounds(period))


def new_group(store: Store) -> int:
    return store.run("INSERT INTO recurring_items (stale) VALUES (1)")


def assign(store: Store, episode_ids: list[int], item_id: int | None) -> None:
    ids = listed(episode_ids)
    sql = f"UPDATE recurring_items SET stale = 1 WHERE id = ? OR id IN (SELECT item_id FROM episodes WHERE id {IN})"
    store.run(sql, (item_id, ids))
    store.run(f"UPDATE episodes SET item_id = ?, counted = 0 WHERE id {IN}", (item_id, ids))


def merge(store: Store, absorbed: int, into: int) -> None:
    assign(store, store.column("SELECT id FROM episodes WHERE item_id = ?", (absorbed,)), into)


def mark_stale(store: Store, item_id: int) -> None:
    store.run("UPDATE recurring_items SET stale = 1 WHERE id = ?", (item_id,))


def stale(store: Store) -> list[int]:
    return store.column("SELECT id FROM recurring_items WHERE stale")


def describe(store: Store, item: Item, counted_episodes: list[int]) -> None:
    columns = ", ".join(f"{name} = :{name}" for name in Item._fields[1:])
    store.run(f"UPDATE recurring_items SET {columns}, stale = 0 WHERE id = :id", item._asdict())
    sql = f"UPDATE episodes SET counted = NOT counted WHERE item_id = ? AND counted != (id {IN})"
    store.run(sql, (item.id, listed(counted_episodes)))


def dissolve(store: Store, item_id: int) -> None:
    store.run("UPDATE episodes SET item_id = NULL, counted = 0 WHERE item_id = ?", (item_id,))
    store.run("DELETE FROM recurring_items WHERE id = ?", (item_id,))
