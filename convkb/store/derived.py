"""Derived rows as a whole: what waits to be mined, and dropping it all."""

from collections.abc import Iterable
from typing import NamedTuple

from convkb.store import state
from convkb.store.connection import Store

_WORD_INDEXES = ("episode_index", "trouble_index")
# Children first, and the indexes before the rows whose triggers would empty them one by one.
_TABLES = (
    *_WORD_INDEXES,
    "noticed",
    "word_counts",
    "mentions",
    "entities",
    "aliases",
    "evidence",
    "items",
    "mined_entries",
    "insights",
    "exchanges",
    "unjudged",
    "episodes",
)


class Unmined(NamedTuple):
    session_id: int
    since: str
    title: str | None
    project: str | None
    hidden: bool


def unmined(store: Store) -> list[Unmined]:
    """Return the sessions that wait to be mined, oldest first so that row ids follow time."""
    return store.rows(
        Unmined,
        """SELECT s.id, u.since, s.title, s.project, s.hidden FROM unmined u JOIN sessions s ON s.id = u.session_id
        ORDER BY s.started_at, s.session""",
    )


def take_back(store: Store, session_id: int, since: str) -> None:
    """Drop what was mined from a session from `since` on. The index keeps the messages that are still shown."""
    stretch = {"session": session_id, "since": since}
    messages = "(SELECT id FROM messages WHERE session_id = :session AND sent_at >= :since)"
    is_hidden = "(SELECT hidden FROM sessions WHERE id = :session)"
    is_mined = f"(origin = 'rules' OR {is_hidden})"
    store.run("DELETE FROM episodes WHERE session_id = :session AND started_at >= :since", stretch)
    store.run(f"INSERT OR IGNORE INTO unjudged SELECT key FROM evidence WHERE message_id IN {messages}", stretch)
    store.run(f"DELETE FROM insights WHERE message_id IN {messages} AND {is_mined}", stretch)
    store.run(f"DELETE FROM mentions WHERE message_id IN {messages}", stretch)
    store.run(
        f"""DELETE FROM index_entries WHERE session_id = :session AND sent_at >= :since
        AND (message_id IS NULL OR {is_hidden})""",
        stretch,
    )


def mark_mined(store: Store, session_id: int) -> None:
    store.run("DELETE FROM unmined WHERE session_id = ?", (session_id,))


def is_behind(store: Store) -> bool:
    return bool(
        store.value(
            """SELECT EXISTS (SELECT 1 FROM unmined) OR EXISTS (SELECT 1 FROM episodes WHERE NOT linked)
            OR EXISTS (SELECT 1 FROM unjudged)"""
        )
    )


def drop(store: Store) -> None:
    """Drop all derived rows, leaving every session unmined and no word of a deleted message in any index."""
    for table in _TABLES:
        store.run(f"DELETE FROM {table}")
    empty_search_index(store)
    _rebuild_word_indexes(store)
    store.run("INSERT OR REPLACE INTO unmined SELECT id, '' FROM sessions")
    store.run("INSERT OR IGNORE INTO unjudged SELECT item FROM entries UNION SELECT key FROM notes")


def drop_sessions(store: Store, session_ids: Iterable[int]) -> None:
    """Drop what was derived from these sessions. Only the search index keeps their words."""
    for session_id in session_ids:
        take_back(store, session_id, "")
        store.run("DELETE FROM exchanges WHERE session_id = ?", (session_id,))
        store.run("INSERT OR REPLACE INTO unmined VALUES (?, '')", (session_id,))
    store.run("DELETE FROM word_counts WHERE episodes <= 0")
    store.run("DELETE FROM entities WHERE id NOT IN (SELECT entity_id FROM mentions)")
    store.run("DELETE FROM noticed")
    state.clear(store, state.SIFTED_BY)
    _rebuild_word_indexes(store)


def empty_search_index(store: Store) -> None:
    store.run("DELETE FROM index_entries")
    store.run("INSERT INTO search_index (search_index) VALUES ('delete-all')")
    store.run("DELETE FROM sqlite_sequence WHERE name = 'index_entries'")


def shown_sessions(store: Store) -> list[Unmined]:
    """Return the sessions that are not hidden, oldest first, as if they waited to be mined from their start."""
    sql = "SELECT id, '', title, project, hidden FROM sessions WHERE NOT hidden ORDER BY started_at, session"
    return store.rows(Unmined, sql)


def _rebuild_word_indexes(store: Store) -> None:
    from convkb.store.migrate import as_database  # sqlite-utils is slow to load

    for index in _WORD_INDEXES:
        as_database(store.db).table(index).rebuild_fts()


def mend_archive(store: Store) -> None:
    """Repair the archive after rows were deleted in a database browser. No stored message is given up."""
    store.run(
        """INSERT INTO sessions (id, session, source) SELECT DISTINCT session_id, 'recovered-' || session_id, 'generic'
        FROM messages WHERE session_id NOT IN (SELECT id FROM sessions)"""
    )
    for table in ("holdings", "tool_calls", "unmined"):
        store.run(f"DELETE FROM {table} WHERE session_id NOT IN (SELECT id FROM sessions)")
    for table in ("holdings", "embeddings"):
        store.run(f"DELETE FROM {table} WHERE message_id NOT IN (SELECT id FROM messages)")
    store.run("UPDATE tool_calls SET message_id = NULL WHERE message_id NOT IN (SELECT id FROM messages)")
    store.run("INSERT OR IGNORE INTO holdings SELECT id, session_id, sent_at, position FROM messages")


def has_stand_ins(store: Store) -> bool:
    return bool(store.value("SELECT 1 FROM sessions WHERE session GLOB 'recovered-*' LIMIT 1"))


def release_recovered(store: Store) -> list[int]:
    """Let each stand-in session give up what its real one holds again, and return the stand-ins."""
    stand_ins: list[int] = store.column("SELECT id FROM sessions WHERE session = 'recovered-' || id")
    store.run_many(
        """DELETE FROM holdings WHERE session_id = ?1
        AND EXISTS (SELECT 1 FROM holdings other WHERE message_id = holdings.message_id AND session_id != ?1)""",
        ((session_id,) for session_id in stand_ins),
    )
    return stand_ins
