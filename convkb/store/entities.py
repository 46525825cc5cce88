"""People, projects, tools and files, and the messages that name them."""

from collections.abc import Iterable
from typing import NamedTuple

from convkb.store.connection import STARTS_WITH, Store, listed


class Entity(NamedTuple):
    key: str
    kind: str
    name: str


def add_mentions(store: Store, mentions: list[tuple[Entity, int]]) -> None:
    entities = dict.fromkeys(entity for entity, _ in mentions)
    store.run_many("INSERT OR IGNORE INTO entities (key, kind, name) VALUES (?, ?, ?)", entities)
    sql = "SELECT key, id FROM entities WHERE key IN (SELECT value FROM json_each(?))"
    ids = dict(store.tuples(sql, (listed(entity.key for entity in entities),)))
    rows = sorted({(ids[entity.key], message_id) for entity, message_id in mentions})
    store.run_many("INSERT OR IGNORE INTO mentions VALUES (?, ?)", rows)


_SELECT = "SELECT key, kind, name FROM entities WHERE EXISTS (SELECT 1 FROM mentions WHERE entity_id = entities.id)"


def starting_with(store: Store, key_prefix: str, limit: int = 10) -> list[Entity]:
    return store.rows(Entity, f"{_SELECT} AND key {STARTS_WITH} LIMIT ?2", (key_prefix, limit))


def by_keys(store: Store, keys: Iterable[str]) -> list[Entity]:
    return store.rows(Entity, f"{_SELECT} AND key IN (SELECT value FROM json_each(?))", (listed(keys),))


def mentioning(store: Store, entity: Entity, limit: int) -> list[int]:
    """Ids of the latest messages that name it."""
    return store.column(
        """SELECT m.id FROM entities e JOIN mentions n ON n.entity_id = e.id JOIN messages m ON m.id = n.message_id
        WHERE e.key = ? ORDER BY m.sent_at DESC LIMIT ?""",
        (entity.key, limit),
    )


def in_sessions(store: Store, session_ids: Iterable[int], limit: int) -> list[Entity]:
    """Return the names in these sessions, those in most of them first."""
    return store.rows(
        Entity,
        """SELECT e.key, e.kind, e.name FROM messages m JOIN mentions n ON n.message_id = m.id
        JOIN entities e ON e.id = n.entity_id WHERE m.session_id IN (SELECT value FROM json_each(?))
        GROUP BY e.id ORDER BY count(DISTINCT m.session_id) DESC, e.name LIMIT ?""",
        (listed(session_ids), limit),
    )
