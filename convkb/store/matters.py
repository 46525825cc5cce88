"""Matters: troubles, and the needs, intents and topics that come back, each with its exchanges."""

from collections import defaultdict
from collections.abc import Collection, Iterable
from datetime import date, tzinfo
from typing import NamedTuple

from convkb.kinds import Status
from convkb.store import exchanges
from convkb.store.connection import IN, Store, listed
from convkb.store.exchanges import Exchange
from convkb.store.messages import bounds
from convkb.text.times import Period, local


class Matter(NamedTuple):
    id: int
    key: str
    kind: str
    title: str
    status: str
    basis: str
    signal: str
    confidence: float
    occasions: int
    session_count: int
    comebacks: int
    first_seen: str
    last_seen: str

    @property
    def is_open(self) -> bool:
        return self.status in (Status.OPEN, Status.UNKNOWN)


_SELECT = f"SELECT {', '.join(Matter._fields)} FROM matters"


def occasions_of(members: Iterable[Exchange], zone: tzinfo | None) -> list[list[Exchange]]:
    """An occasion is a matter's exchanges in one session on one local day. `members` are oldest first."""
    found: defaultdict[tuple[int, date], list[Exchange]] = defaultdict(list)
    for exchange in members:
        found[exchange.session_id, local(exchange.said_at, zone).date()].append(exchange)
    return list(found.values())


def starting_with(store: Store, key_prefix: str) -> list[Matter]:
    return store.rows(Matter, f"{_SELECT} WHERE key >= ?1 AND key < ?1 || '~' LIMIT 10", (key_prefix,))


def holding(store: Store, exchange_ids: Iterable[int]) -> list[Matter]:
    """Dismissed ones too. Troubles come first, and the larger first."""
    sql = f"""{_SELECT} WHERE id IN (SELECT matter_id FROM members WHERE exchange_id {IN})
        ORDER BY kind != 'pain', occasions DESC, key"""
    return store.rows(Matter, sql, (listed(exchange_ids),))


def seen_in(store: Store, period: Period | None, dismissed: bool = False) -> list[Matter]:
    """Those with an exchange in the period, the latest first."""
    sql = f"""{_SELECT} WHERE id IN (SELECT matter_id FROM exchanges x CROSS JOIN members ON exchange_id = x.id
        WHERE x.said_at >= ? AND x.said_at < ?) AND (status = 'dismissed') = ? ORDER BY last_seen DESC, key"""
    return store.rows(Matter, sql, (*bounds(period), dismissed))


def checked_troubles(store: Store, limit: int) -> list[Matter]:
    """The latest that are more than a guess."""
    sql = f"""{_SELECT} WHERE kind = 'pain' AND basis != 'guess' AND status != 'dismissed'
        ORDER BY last_seen DESC, key LIMIT ?"""
    return store.rows(Matter, sql, (limit,))


def members(store: Store, matter_ids: Iterable[int]) -> dict[int, list[Exchange]]:
    """Oldest first. `fixed_by` is as it holds for that matter."""
    columns = exchanges.COLUMNS.replace("x.fixed_by", "members.fixed_by")
    sql = f"""SELECT matter_id, {columns} FROM members CROSS JOIN exchanges x ON x.id = exchange_id {exchanges.JOINS}
        WHERE matter_id {IN} {exchanges.ORDER}"""
    found = defaultdict(list)
    for matter_id, *row in store.tuples(sql, (listed(matter_ids),)):
        found[matter_id].append(Exchange(*row))
    return found


def regroup_later(store: Store, message_keys: Iterable[str]) -> None:
    store.run(f"INSERT OR IGNORE INTO ungrouped SELECT id FROM messages WHERE key {IN}", (listed(message_keys),))


def ungrouped(store: Store, limit: int) -> set[int]:
    return set(store.column("SELECT id FROM ungrouped LIMIT ?", (limit,)))


def neighbours(store: Store, exchange_ids: Collection[int]) -> set[int]:
    """The exchanges that share a strand, episode, subject, matter or reviewed trouble with these."""
    sql = """WITH given AS MATERIALIZED (SELECT * FROM exchanges WHERE id IN (SELECT value FROM json_each(?))),
        items AS MATERIALIZED (
            SELECT j.item, j.state FROM given CROSS JOIN messages m ON m.id = given.id
            CROSS JOIN judgements j ON j.message_key = m.key WHERE j.kind IN ('trouble', 'fix', 'same')
            UNION SELECT 'r' || substr(m.key, 2), NULL FROM given CROSS JOIN messages m ON m.id = given.id
            WHERE EXISTS (SELECT 1 FROM judgements))
        SELECT id FROM exchanges WHERE strand IN (SELECT strand FROM given)
        UNION SELECT id FROM exchanges WHERE episode IN (SELECT episode FROM given UNION SELECT key FROM episodes
            WHERE subject IN (SELECT subject FROM episodes WHERE key IN (SELECT episode FROM given)))
        UNION SELECT exchange_id FROM members
            WHERE matter_id IN (SELECT matter_id FROM members WHERE exchange_id IN (SELECT id FROM given))
        UNION SELECT id FROM messages WHERE key IN (
            SELECT message_key FROM judgements WHERE item IN (SELECT item FROM items UNION SELECT state FROM items)
            UNION SELECT message_key FROM judgements WHERE kind = 'same' AND state IN (SELECT item FROM items)
            UNION SELECT 'm' || substr(item, 2) FROM items UNION SELECT 'm' || substr(state, 2) FROM items)"""
    return set(store.column(sql, (listed(exchange_ids),)))


def replace(store: Store, exchange_ids: Collection[int], new: Iterable[tuple[Matter, list[Exchange]]]) -> None:
    """All the matters of these exchanges."""
    ids = (listed(exchange_ids),)
    store.run(f"DELETE FROM matters WHERE id IN (SELECT matter_id FROM members WHERE exchange_id {IN})", ids)
    for matter, held in new:
        matter_id = store.run(f"INSERT INTO matters VALUES (NULL, {', '.join('?' * len(matter[1:]))})", matter[1:])
        store.run_many("INSERT INTO members VALUES (?, ?, ?)", ((matter_id, x.id, x.fixed_by) for x in held))
    store.run(f"DELETE FROM ungrouped WHERE id {IN}", ids)
