"""Derived rows as a whole: what waits to be mined, and dropping it all."""

from typing import NamedTuple

from convkb.store import insight_updates, rules
from convkb.store.connection import Store

_WORD_INDEXES = ("insight_index", "episode_index", "trouble_index")
# Children first, and the indexes before the rows whose triggers would empty them one by one.
_TABLES = (
    *_WORD_INDEXES,
    "noticed",
    "word_counts",
    "closures",
    "mentions",
    "entities",
    "sayings",
    "rules",
    "insights",
    "members",
    "matters",
    "exchanges",
    "ungrouped",
    "episodes",
    "index_entries",
)


class Unmined(NamedTuple):
    session_id: int
    since: str
    title: str | None
    project: str | None
    hidden: bool


def unmined(store: Store) -> list[Unmined]:
    """Oldest first, so that row ids follow time."""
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
    is_mined = f"(origin IN ('rules', 'review') OR {is_hidden})"
    store.run("DELETE FROM episodes WHERE session_id = :session AND started_at >= :since", stretch)
    store.run(f"DELETE FROM insights WHERE message_id IN {messages} AND {is_mined}", stretch)
    store.run(f"DELETE FROM mentions WHERE message_id IN {messages}", stretch)
    store.run(
        f"""DELETE FROM index_entries WHERE session_id = :session AND sent_at >= :since
        AND (message_id IS NULL OR {is_hidden})""",
        stretch,
    )
    if reopened := store.column(f"DELETE FROM closures WHERE message_id IN {messages} RETURNING insight_key", stretch):
        insight_updates.settle(store, reopened)


def bearing_on_rules(store: Store, session_id: int, since: str, kinds: tuple[str, ...]) -> set[tuple[object, ...]]:
    """What the rules depend on in a stretch. While mining it again leaves this as it was, so are they."""
    sql = f"""SELECT i.key, i.quote, i.mined_confidence, x.instructs FROM messages m
        JOIN insights i ON i.message_id = m.id LEFT JOIN exchanges x ON x.id = m.id
        WHERE m.session_id = ?1 AND m.sent_at >= ?2 AND +i.mined_kind IN {kinds}
        UNION ALL SELECT id, quote, answer, 0 FROM exchanges
        WHERE session_id = ?1 AND said_at >= ?2 AND signs LIKE '%retracts%'"""
    return set(store.tuples(sql, (session_id, since)))


def mark_mined(store: Store, session_id: int) -> None:
    store.run("DELETE FROM unmined WHERE session_id = ?", (session_id,))


def is_behind(store: Store) -> bool:
    return bool(
        store.value(
            """SELECT EXISTS (SELECT 1 FROM unmined) OR EXISTS (SELECT 1 FROM episodes WHERE NOT linked)
            OR EXISTS (SELECT 1 FROM insights WHERE NOT linked) OR EXISTS (SELECT 1 FROM ungrouped)
            OR EXISTS (SELECT 1 FROM state WHERE name = 'rules owed')"""
        )
    )


def drop(store: Store) -> None:
    """Leaves every session unmined, and no word of a deleted message in any index."""
    for table in _TABLES:
        store.run(f"DELETE FROM {table}")
    store.run("INSERT INTO search_index (search_index) VALUES ('delete-all')")
    for index in _WORD_INDEXES:
        store.run(f"INSERT INTO {index} ({index}) VALUES ('rebuild')")
    store.run("DELETE FROM sqlite_sequence WHERE name = 'index_entries'")
    store.run("INSERT OR REPLACE INTO unmined SELECT id, '' FROM sessions")
    rules.owe(store)


def mend_archive(store: Store) -> None:
    """After rows were deleted in a browser, where foreign keys are usually off. No stored message is given up."""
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
    """Let a stand-in session give up what its real one holds again. Returns the stand-ins."""
    stand_ins: list[int] = store.column("SELECT id FROM sessions WHERE session = 'recovered-' || id")
    store.run_many(
        """DELETE FROM holdings WHERE session_id = ?1
        AND EXISTS (SELECT 1 FROM holdings other WHERE message_id = holdings.message_id AND session_id != ?1)""",
        ((session_id,) for session_id in stand_ins),
    )
    return stand_ins
