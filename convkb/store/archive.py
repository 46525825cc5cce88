"""Writing sessions, messages and tool calls."""

from collections.abc import Iterable, Sequence, Set
from typing import NamedTuple

from convkb.store.connection import IN, Store, listed


class Stored(NamedTuple):
    """A message as its reader gave it, before any sifting."""

    key: str
    id: int
    session_id: int
    origin: str
    sent_at: str
    position: int
    text: str
    sender: str | None
    sender_name: str | None
    unwrapped: bool


def open_session(store: Store, session: str, about: tuple[object, ...]) -> int:
    """Return the session's id. `about` is its source, cwd, project, parent, agent and whether its ids are rewritten."""
    # One that was taken for CodeBuddy's becomes WorkBuddy's when it is found there.
    sql = """INSERT INTO sessions (session, source, cwd, project, parent, agent, rewritten_ids)
        VALUES (?, ?, ?, ?, ?, ?, ?) ON CONFLICT (session) DO UPDATE SET
            source = iif(source = 'codebuddy' AND excluded.source = 'workbuddy', 'workbuddy', source),
            cwd = coalesce(cwd, excluded.cwd), project = iif(cwd IS NULL, excluded.project, project),
            parent = coalesce(excluded.parent, parent), agent = coalesce(excluded.agent, agent),
            rewritten_ids = rewritten_ids OR excluded.rewritten_ids
        RETURNING id"""
    return int(store.value(sql, (session, *about)))


def set_title(store: Store, session: str, title: str, rank: int) -> None:
    before = store.tuples("SELECT id, title FROM sessions WHERE session = ? AND title_rank <= ?", (session, rank))
    for session_id, old in before:
        store.run("UPDATE sessions SET title = ?, title_rank = ? WHERE id = ?", (title, rank, session_id))
        if old != title:
            mark_unmined(store, session_id)


def listings(store: Store) -> dict[str, tuple[str | None, int, bool]]:
    """Return each session's title, the title's rank, and whether it was deleted in the app."""
    return {row[0]: row[1:] for row in store.tuples("SELECT session, title, title_rank, deleted_in_app FROM sessions")}


def set_deleted_in_app(store: Store, session: str, deleted: bool) -> list[int]:
    """Store whether the app deleted a session, and return its id in a list if that changed."""
    sql = "UPDATE sessions SET deleted_in_app = ?1 WHERE session = ?2 AND deleted_in_app != ?1 RETURNING id"
    return store.column(sql, (deleted, session))


def set_excluded(store: Store, session_ids: list[int]) -> list[int]:
    """Exclude exactly these sessions, and return the ids of all that changed."""
    sql = f"UPDATE sessions SET excluded = NOT excluded WHERE excluded != (id {IN}) RETURNING id"
    return store.column(sql, (listed(session_ids),))


def is_empty(store: Store, session: str) -> bool:
    return not store.value("SELECT started_at FROM sessions WHERE session = ?", (session,))


def working_directories(store: Store) -> list[tuple[int, str | None]]:
    return store.tuples("SELECT id, cwd FROM sessions")


def stored(store: Store, keys: Iterable[str]) -> dict[str, Stored]:
    sql = f"""SELECT key, id, session_id, read_as, sent_at, position, coalesce(received, text), sender, sender_name,
        unwrapped FROM messages WHERE key {IN}"""
    return {row.key: row for row in store.rows(Stored, sql, (listed(keys),))}


def has_rewritten_ids(store: Store, source: str) -> bool:
    return bool(store.value("SELECT 1 FROM sessions WHERE rewritten_ids AND source = ? LIMIT 1", (source,)))


def twins(store: Store, session_id: int, is_rewritten: bool, in_own: bool, words: tuple[str, str, str]) -> list[str]:
    """Return the keys of the messages with this role, time and text, in sessions where either side has rewritten ids.

    With `in_own`, those of this very session count too.
    """
    return store.column(
        """SELECT m.key FROM messages m JOIN holdings h ON h.message_id = m.id JOIN sessions s ON s.id = h.session_id
        WHERE m.role = ?4 AND m.sent_at = ?5 AND coalesce(m.received, m.text) = ?6
            AND iif(s.id = ?1, ?3 OR (s.rewritten_ids AND NOT ?2), ?2 OR s.rewritten_ids)
        ORDER BY m.position""",
        (session_id, is_rewritten, in_own, *words),
    )


def add_messages(store: Store, session_id: int, rows: Iterable[tuple[object, ...]]) -> None:
    """Add rows of key, role, origin, sent_at, position, text, sender, sender_name and unwrapped."""
    last_id = store.value("SELECT coalesce(max(id), 0) FROM messages")
    store.run_many(
        """INSERT INTO messages (session_id, key, role, origin, read_as, sent_at, position, text, sender, sender_name,
            unwrapped) VALUES (?1, ?2, ?3, ?4, ?4, ?5, ?6, ?7, ?8, ?9, ?10)""",
        ((session_id, *row) for row in rows),
    )
    store.run("INSERT INTO holdings SELECT id, session_id, sent_at, position FROM messages WHERE id > ?", (last_id,))


def hold(store: Store, session_id: int, rows: Iterable[tuple[int, str, int]]) -> None:
    """Make stored messages part of this session too. A row is a message's id, and its time and position here."""
    store.run_many("INSERT OR REPLACE INTO holdings VALUES (?2, ?1, ?3, ?4)", ((session_id, *row) for row in rows))


def rewrite(store: Store, message: Stored) -> None:
    store.run(
        """UPDATE messages SET origin = :origin, read_as = :origin, sent_at = :sent_at, position = :position,
            text = :text, received = NULL, sender = :sender, sender_name = :sender_name, unwrapped = :unwrapped
        WHERE id = :id""",
        message._asdict(),
    )
    unindex(store, [message.id])


def unindex(store: Store, message_ids: list[int]) -> None:
    store.run(f"DELETE FROM index_entries WHERE message_id {IN}", (listed(message_ids),))
    store.run(f"DELETE FROM embeddings WHERE message_id {IN}", (listed(message_ids),))


def release(store: Store, session_id: int, message_ids: list[int]) -> None:
    """Take messages out of a session, and delete those that no other session holds."""
    ids = listed(message_ids)
    store.run(f"DELETE FROM holdings WHERE session_id = ? AND message_id {IN}", (session_id, ids))
    store.run(
        f"DELETE FROM messages WHERE id {IN} AND NOT EXISTS (SELECT 1 FROM holdings WHERE message_id = messages.id)",
        (ids,),
    )


def add_calls(
    store: Store, session_id: int, rows: Sequence[tuple[str, str | None, str, str, str]], succeeded: Set[str]
) -> None:
    """Add rows of key, key of the message before, called_at, name and target. A call goes with that message."""
    sql = f"SELECT key, session_id, id FROM messages WHERE key {IN}"
    places = {row[0]: row[1:] for row in store.tuples(sql, (listed({row[1] for row in rows}),))}
    nowhere = (session_id, None)
    store.run_many(
        """INSERT INTO tool_calls (key, session_id, message_id, called_at, name, target, outcome)
        VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7) ON CONFLICT (key) DO UPDATE SET name = ?5, target = ?6,
            message_id = coalesce(message_id, ?3), outcome = coalesce(outcome, excluded.outcome)""",
        [
            (key, *places.get(after, nowhere), called_at, name, target, "ok" if key in succeeded else None)
            for key, after, called_at, name, target in rows
        ],
    )


def set_outcomes(store: Store, rows: Iterable[tuple[str, str | None]]) -> None:
    """Store rows of a call's key and its error, if any. When an app reports a call twice, the failure counts."""
    store.run_many(
        """UPDATE tool_calls SET outcome = iif(?2 IS NULL, coalesce(outcome, 'ok'), 'failed'),
        error = coalesce(?2, error) WHERE key = ?1""",
        rows,
    )


def earliest_call(store: Store, keys: list[str]) -> str | None:
    moment: str | None = store.value(f"SELECT min(called_at) FROM tool_calls WHERE key {IN}", (listed(keys),))
    return moment


def mark_unmined(store: Store, session_id: int, since: str = "") -> None:
    store.run(
        "INSERT INTO unmined VALUES (?1, ?2) ON CONFLICT (session_id) DO UPDATE SET since = min(since, ?2)",
        (session_id, since),
    )


def update_span(store: Store, session_id: int) -> None:
    """Set a session's first and last time from its own turns, or for a fork with none from those it copied."""
    store.run(
        """WITH own AS NOT MATERIALIZED (SELECT sent_at FROM messages WHERE session_id = ?1 AND is_turn),
            copied AS NOT MATERIALIZED (SELECT h.sent_at FROM holdings h JOIN messages m ON m.id = h.message_id
                WHERE h.session_id = ?1 AND m.is_turn)
        UPDATE sessions SET
            started_at = coalesce((SELECT min(sent_at) FROM own), (SELECT min(sent_at) FROM copied)),
            ended_at = coalesce((SELECT max(sent_at) FROM own), (SELECT max(sent_at) FROM copied)),
            attended = EXISTS (SELECT 1 FROM holdings h JOIN messages m ON m.id = h.message_id
                WHERE h.session_id = ?1 AND m.is_own)
        WHERE id = ?1""",
        (session_id,),
    )
