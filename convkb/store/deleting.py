"""Deleting the rows that `erasing` found, and leaving tombstones in their place."""

from convkb.store import archive, derived, ownership, salvage, state, tombstones, wordings
from convkb.store.connection import IN, Store, listed
from convkb.store.erasing import Doomed, holders_of
from convkb.store.tombstones import Tombstone

_WITH_RULES_OF_THEIR_OWN = ("notes", "promotions")


def erase(store: Store, doomed: Doomed) -> None:
    """Inside the caller's transaction. Leaves what it touched to be mined again, and a purge owed.

    A row of the person's own goes with the message in its `message_key`, and with the session in its `session`.
    """
    holders = holders_of(store, doomed.messages)
    tombstones.add_all(store, _markers(store, doomed))
    tombstones.add(store, tombstones.TITLE, holders)
    wordings.erase(store, doomed.messages, doomed.notes)
    store.run(f"DELETE FROM insights WHERE 'n' || substr(key, 2) {IN}", (listed(doomed.notes),))
    derived.drop_sessions(store, _sessions_of(store, doomed, holders))
    store.run(f"DELETE FROM tool_calls WHERE key {IN}", (listed(doomed.calls),))
    store.run(f"DELETE FROM messages WHERE key {IN}", (listed(doomed.messages),))
    for table in ("notes", "imported_memories"):
        store.run(f"DELETE FROM {table} WHERE key {IN}", (listed(doomed.notes),))
    for table, lifetime in salvage.lifetimes(store.db).items():
        if lifetime == salvage.OWN and table not in _WITH_RULES_OF_THEIR_OWN:
            for column, gone in (("message_key", doomed.messages), ("session", doomed.sessions)):
                if column in salvage.columns(store.db, table):
                    store.run(f"DELETE FROM {table} WHERE {column} {IN}", (listed(gone),))
    _remove_sessions(store, doomed.sessions)
    for session_id in store.column(f"SELECT id FROM sessions WHERE session {IN}", (listed(holders),)):
        archive.update_span(store, session_id)
    clear_titles(store)
    state.put(store, state.PURGE_OWED, "1")


def clear_titles(store: Store) -> bool:
    """Of partly forgotten sessions, since a title sums up what was said. One with nothing left goes.

    Returns whether there was a title to clear.
    """
    partly_forgotten = "session IN (SELECT value FROM tombstones WHERE kind = 'title')"
    cleared = store.column(
        f"UPDATE sessions SET title = NULL, title_rank = 0 WHERE title IS NOT NULL AND {partly_forgotten} RETURNING id"
    )
    if cleared:
        derived.drop_sessions(store, cleared)
    store.run(
        f"""DELETE FROM sessions WHERE {partly_forgotten}
        AND NOT EXISTS (SELECT 1 FROM holdings WHERE session_id = sessions.id)
        AND NOT EXISTS (SELECT 1 FROM messages WHERE session_id = sessions.id)"""
    )
    return bool(cleared)


def _sessions_of(store: Store, doomed: Doomed, holders: list[str]) -> list[int]:
    """Those whose derived rows may have the words."""
    return store.column(
        f"""WITH gone AS (SELECT session, message_key FROM notes WHERE key {IN})
        SELECT id FROM sessions WHERE session {IN} OR session IN (SELECT session FROM gone)
        UNION SELECT session_id FROM messages WHERE key IN (SELECT message_key FROM gone)
        UNION SELECT session_id FROM tool_calls WHERE key {IN} INTERSECT SELECT id FROM sessions""",
        (listed(doomed.notes), listed([*doomed.sessions, *holders]), listed(doomed.calls)),
    )


def _markers(store: Store, doomed: Doomed) -> list[Tombstone]:
    copies = store.db.execute(
        f"""SELECT role, h.sent_at, coalesce(received, text) FROM messages m JOIN holdings h ON h.message_id = m.id
        WHERE key {IN}""",
        (listed(doomed.messages),),
    )
    # A call goes with the message before it, so only one whose message stays needs a tombstone.
    calls = store.column(
        f"""SELECT c.key FROM tool_calls c LEFT JOIN messages m ON m.id = c.message_id
        WHERE c.key {IN} AND coalesce(m.key, '') NOT {IN}""",
        (listed(doomed.calls), listed(doomed.messages)),
    )
    return [
        *(Tombstone(tombstones.MOMENT, tombstones.moment_hash(*copy)) for copy in copies),
        *(Tombstone(tombstones.MESSAGE, key) for key in (*doomed.messages, *calls)),
        *(Tombstone(tombstones.NOTE, key) for key in doomed.notes),
    ]


def _remove_sessions(store: Store, sessions: list[str]) -> None:
    """What they only copied first goes back to a session that stays."""
    names = (listed(sessions),)
    ids = store.column(f"SELECT id FROM sessions WHERE session {IN}", names)
    store.run(f"DELETE FROM holdings WHERE session_id {IN}", (listed(ids),))
    for session_id in ids:
        ownership.settle(store, session_id)
    store.run(f"DELETE FROM sessions WHERE session {IN}", names)
    # The cursors stay, or every run would read these files again.
    store.run(f"UPDATE cursors SET state = json_remove(state, '$.cwd') WHERE session {IN}", names)
