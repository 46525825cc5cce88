"""Finding the rows that tombstones stand for, and deleting them. Hidden sessions count like any other."""

from collections.abc import Collection, Iterator
from typing import NamedTuple

from convkb.store import archive, derived, ownership, salvage, state, tombstones, wordings
from convkb.store.connection import IN, MOST_MATCHES, STARTS_WITH, Store, listed
from convkb.store.notes import Note
from convkb.store.tombstones import Tombstone, Tombstones

_REVIEW_HOURS = 2
_WITH_RULES_OF_THEIR_OWN = ("notes", "promotions")


class Doomed(NamedTuple):
    sessions: list[str]
    """The sessions that go whole."""
    messages: list[str]
    calls: list[str]
    notes: list[str]
    """The keys of notes, and of imported lines of memory."""

    @property
    def keys(self) -> list[str]:
        return [*self.messages, *self.calls, *self.notes]


class Touched(NamedTuple):
    """A session that loses something."""

    session: str
    title: str
    first_at: str | None
    lost: int
    held: int


def starting_with(store: Store, prefix: str) -> list[Tombstone]:
    """Return a tombstone for each session, message and imported line whose id starts with `prefix`."""
    return store.rows(
        Tombstone,
        f"""SELECT 'session', session FROM sessions WHERE session {STARTS_WITH}
        UNION ALL SELECT 'message', key FROM messages WHERE key {STARTS_WITH}
        UNION ALL SELECT 'note', key FROM imported_memories WHERE key {STARTS_WITH} LIMIT {MOST_MATCHES}""",
        (prefix,),
    )


def projects(store: Store) -> dict[str, str | None]:
    """Return the project of every session, by session."""
    return dict(store.tuples("SELECT session, project FROM sessions"))


def working_directories(store: Store, sessions: list[str]) -> list[str]:
    return store.column(f"SELECT DISTINCT cwd FROM sessions WHERE cwd NOT NULL AND session {IN}", (listed(sessions),))


def covered(store: Store, forgotten: Tombstones, spared: Collection[str] = ()) -> Doomed:
    """Return the rows that the tombstones stand for, without those whose keys are in `spared`."""
    project = projects(store)
    sessions = [session for session in project if forgotten.has(tombstones.SESSION, session)]
    authors = _authors_of_shared(store, sessions)
    rewritten = set(store.column("SELECT source FROM sessions WHERE rewritten_ids"))

    def is_covered(session: str, moment: str) -> bool:
        return forgotten.has(tombstones.SESSION, session) or forgotten.cover(project.get(session), moment)

    messages = {
        key
        for key, session, source, role, sent_at, text in store.db.execute(
            """SELECT key, session, source, role, sent_at, coalesce(received, text) FROM messages m
            LEFT JOIN sessions s ON s.id = m.session_id"""
        )
        if key not in spared
        and (
            forgotten.has(tombstones.MESSAGE, key)
            or is_covered(authors.get(key, session), sent_at)
            # Only where ids get rewritten can one message have two keys; elsewhere a match would be chance.
            or (source in rewritten and forgotten.has(tombstones.MOMENT, tombstones.moment_hash(role, sent_at, text)))
        )
    }
    calls = [
        key
        for key, session, after, called_at in store.db.execute(
            """SELECT c.key, session, m.key, called_at FROM tool_calls c
            LEFT JOIN sessions s ON s.id = c.session_id LEFT JOIN messages m ON m.id = c.message_id"""
        )
        if key not in spared
        and (
            after in messages
            or forgotten.has(tombstones.MESSAGE, key)
            or is_covered(authors.get(after, session), called_at)
        )
    ]
    losing = set(holders_of(store, messages))
    notes = [
        note.key
        for note in all_notes(store)
        if note.key not in spared
        and (
            note.message_key in messages
            or is_forgotten(note, forgotten, project.get(note.session or ""))
            or (note.session in losing and _sums_up(note))
        )
    ]
    notes += (key for key in store.column("SELECT key FROM imported_memories") if forgotten.has(tombstones.NOTE, key))
    return Doomed(sessions, sorted(messages), calls, notes)


def is_forgotten(note: Note, forgotten: Tombstones, project: str | None) -> bool:
    return (
        forgotten.has(tombstones.NOTE, note.key)
        or forgotten.has(tombstones.MESSAGE, note.message_key or "")
        or forgotten.has(tombstones.SESSION, note.session or "")
        or (forgotten.has(tombstones.TITLE, note.session or "") and _sums_up(note))
        or forgotten.cover(project, note.about_at)
    )


def conversation(store: Store, session: str) -> list[tuple[str, str, str]]:
    """Return the key, role and text of a session's messages, in order."""
    sql = """SELECT key, role, text FROM sessions s JOIN holdings h ON h.session_id = s.id
        JOIN messages m ON m.id = h.message_id WHERE session = ? ORDER BY h.sent_at, h.position"""
    return store.tuples(sql, (session,))


def all_texts(store: Store) -> Iterator[tuple[str, str]]:
    """Return the key and text of every message and note."""
    return store.db.execute("SELECT key, text FROM messages UNION ALL SELECT key, text FROM notes")


def all_notes(store: Store) -> list[Note]:
    return store.rows(Note, "SELECT * FROM notes ORDER BY about_at, rowid")


def uncited_texts(store: Store) -> dict[str, str]:
    """Return by key the notes and imported lines that cite no message, so that only their words show their source."""
    sql = """SELECT key, text || char(10) || details FROM notes WHERE message_key IS NULL
        UNION ALL SELECT key, text FROM imported_memories"""
    return dict(store.tuples(sql))


def about_reviewing(store: Store, message_keys: Collection[str]) -> list[tuple[str, str]]:
    """Return key and text of the replies and tool calls around each use of convkb, from these messages on."""
    sql = f"""WITH since AS (SELECT min(sent_at) FROM messages WHERE key {IN}),
        steps AS (
            SELECT key, session_id, sent_at AS at, text FROM messages
            WHERE role = 'assistant' AND sent_at >= (SELECT * FROM since)
            UNION ALL SELECT key, session_id, called_at, name || ' ' || target || ' ' || coalesce(error, '')
            FROM tool_calls WHERE called_at >= (SELECT * FROM since)),
        uses AS MATERIALIZED (
            SELECT session_id, min(at) AS at FROM steps WHERE text LIKE '%convkb%' GROUP BY 1, substr(at, 1, 13))
        SELECT DISTINCT key, text FROM steps JOIN uses USING (session_id)
        WHERE abs(julianday(steps.at) - julianday(uses.at)) < {_REVIEW_HOURS} / 24.0"""
    return store.tuples(sql, (listed(message_keys),))


def promoted_lines(store: Store, doomed: Doomed) -> list[str]:
    """Return the lines of memory that were made from these rows. They may be worded otherwise."""
    sql = f"SELECT text FROM promotions WHERE message_key {IN} OR 'n' || substr(insight_key, 2) {IN}"
    return store.column(sql, (listed(doomed.messages), listed(doomed.notes)))


def touched(store: Store, doomed: Doomed) -> list[Touched]:
    """Return the sessions that lose something, oldest first."""
    return store.rows(
        Touched,
        f"""SELECT session, coalesce(title, ''), min(h.sent_at), count(m.id) FILTER (WHERE m.key {IN}), count(m.id)
        FROM sessions s LEFT JOIN holdings h ON h.session_id = s.id LEFT JOIN messages m ON m.id = h.message_id
        WHERE session {IN} GROUP BY s.id ORDER BY 3, 1""",
        (listed(doomed.messages), listed([*doomed.sessions, *holders_of(store, doomed.messages)])),
    )


def message_texts(store: Store, keys: Collection[str], role: str | None = None) -> list[str]:
    sql = f"SELECT text FROM messages WHERE key {IN} AND role = coalesce(?, role) ORDER BY sent_at, position"
    return store.column(sql, (listed(keys), role))


def call_texts(store: Store, doomed: Doomed) -> list[str]:
    rows = store.tuples(f"SELECT target, error FROM tool_calls WHERE key {IN}", (listed(doomed.calls),))
    return [text for row in rows for text in row if text]


def note_texts(store: Store, doomed: Doomed) -> list[str]:
    sql = f"SELECT text FROM notes WHERE key {IN} UNION ALL SELECT text FROM imported_memories WHERE key {IN}"
    return store.column(sql, (listed(doomed.notes),) * 2)


def first_lost(store: Store, session: str, doomed: Doomed) -> str:
    sql = f"""SELECT text FROM sessions s JOIN holdings h ON h.session_id = s.id JOIN messages m ON m.id = h.message_id
        WHERE session = ? AND m.key {IN} ORDER BY h.sent_at, h.position LIMIT 1"""
    text: str | None = store.value(sql, (session, listed(doomed.messages)))
    return text or ""


def _sums_up(note: Note) -> bool:
    """Return whether a note on a session speaks for all of it, and so for any message in it."""
    return note.kind in ("title", "summary") or (not note.message_key and note.origin != "person")


def holders_of(store: Store, message_keys: Collection[str]) -> list[str]:
    return store.column(
        f"""SELECT DISTINCT session FROM messages m JOIN holdings h ON h.message_id = m.id
        JOIN sessions s ON s.id = h.session_id WHERE m.key {IN}""",
        (listed(message_keys),),
    )


def _authors_of_shared(store: Store, sessions: list[str]) -> dict[str, str]:
    """Return the session in which each message that these sessions share was first said.

    That is its owner, except that a fork owns the messages of a hidden parent. So owners are worked out again with
    nothing hidden, and that is rolled back.
    """
    sharing = store.column(f"SELECT id FROM sessions WHERE shares_messages AND session {IN}", (listed(sessions),))
    if not sharing:
        return {}
    with store.transaction():
        store.run("SAVEPOINT nothing_hidden")
        store.run("UPDATE sessions SET deleted_in_app = 0, excluded = 0 WHERE hidden")
        for session_id in sharing:
            ownership.settle(store, session_id)
        authors = store.tuples(
            f"""SELECT m.key, s.session FROM holdings h JOIN messages m ON m.id = h.message_id
            JOIN sessions s ON s.id = m.session_id WHERE h.session_id {IN}""",
            (listed(sharing),),
        )
        store.run("ROLLBACK TO nothing_hidden")
        store.run("RELEASE nothing_hidden")
    return dict(authors)


def erase(store: Store, doomed: Doomed) -> None:
    """Delete the rows inside the caller's transaction, leaving tombstones, sessions to mine again and a purge owed.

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
    """Clear the titles of partly forgotten sessions, since a title sums up what was said. Return whether any had one.

    A session with nothing left is deleted.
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
    """Return the ids of the sessions whose derived rows may have the words."""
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
    """Delete the sessions. What they only copied first goes back to a session that stays."""
    names = (listed(sessions),)
    ids = store.column(f"SELECT id FROM sessions WHERE session {IN}", names)
    store.run(f"DELETE FROM holdings WHERE session_id {IN}", (listed(ids),))
    for session_id in ids:
        ownership.settle(store, session_id)
    store.run(f"DELETE FROM sessions WHERE session {IN}", names)
    # The cursors stay, or every run would read these files again.
    store.run(f"UPDATE cursors SET state = json_remove(state, '$.cwd') WHERE session {IN}", names)
