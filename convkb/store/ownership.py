"""Which session owns a message that several hold. The answer does not depend on the order in which files were read."""

from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple

from convkb.store import archive
from convkb.store.connection import IN, Store, listed


class _Holder(NamedTuple):
    id: int
    session: str
    parent: str | None
    hidden: bool


def mark_sharing(store: Store, session_ids: Iterable[int]) -> None:
    sql = f"UPDATE sessions SET shares_messages = 1 WHERE id {IN}"
    store.run(sql, (listed(session_ids),))


def settle(store: Store, session_id: int) -> None:
    """Give every message that this session holds or owns to its rightful owner."""
    if not store.value("SELECT shares_messages FROM sessions WHERE id = ?", (session_id,)):
        return
    groups: defaultdict[frozenset[int], list[tuple[int, int]]] = defaultdict(list)
    for message_id, owner, holders in store.tuples(
        """SELECT m.id, m.session_id, group_concat(h.session_id) FROM messages m JOIN holdings h ON h.message_id = m.id
        WHERE m.id IN (SELECT message_id FROM holdings WHERE session_id = ?1
            UNION SELECT id FROM messages WHERE session_id = ?1)
        GROUP BY m.id HAVING count(*) > 1 OR h.session_id != m.session_id""",
        (session_id,),
    ):
        groups[frozenset(map(int, holders.split(",")))].append((message_id, owner))
    for group, messages in groups.items():
        rightful = _owner(store, group)
        if moved := [message_id for message_id, owner in messages if owner != rightful]:
            _move(store, moved, rightful)
            for affected in {rightful, *(owner for _, owner in messages)}:
                archive.mark_unmined(store, affected)
                archive.update_span(store, affected)


def _owner(store: Store, group: frozenset[int]) -> int:
    """Return the id of the session that owns what this group shares.

    A shown session comes before a hidden one, a declared parent before its fork, and then the one that has no message
    of its own or whose own came first.
    """
    sql = f"SELECT id, session, parent, hidden FROM sessions WHERE id {IN}"
    holders = store.rows(_Holder, sql, (listed(group),))
    names, parents = {holder.session for holder in holders}, {holder.parent for holder in holders}

    def claim(holder: _Holder) -> tuple[bool, bool, bool, str, str]:
        first_own = store.value(
            """SELECT min(sent_at) FROM holdings mine WHERE session_id = ?1 AND ?2 > (SELECT count(*) FROM holdings
            WHERE message_id = mine.message_id AND +session_id IN (SELECT value FROM json_each(?3)))""",
            (holder.id, len(group), listed(group)),
        )
        return holder.hidden, holder.parent in names, holder.session not in parents, first_own or "", holder.session

    return min(holders, key=claim).id


def _move(store: Store, message_ids: list[int], owner: int) -> None:
    parameters = (owner, listed(message_ids))
    store.run(
        """UPDATE messages SET session_id = ?1, (sent_at, position) =
            (SELECT sent_at, position FROM holdings WHERE message_id = messages.id AND session_id = ?1)
        WHERE id IN (SELECT value FROM json_each(?2))""",
        parameters,
    )
    store.run("UPDATE tool_calls SET session_id = ?1 WHERE message_id IN (SELECT value FROM json_each(?2))", parameters)
    archive.unindex(store, message_ids)
