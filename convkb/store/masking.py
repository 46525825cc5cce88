"""Every stored text that could hold a secret, for masking it again. Derived rows are made anew instead."""

from typing import NamedTuple

from convkb.store.connection import Store

COLUMNS = {
    "messages": ("text", "received"),
    "tool_calls": ("name", "target", "error"),
    "sessions": ("title",),
    "notes": ("text", "quote", "details"),
    "promotions": ("text",),
    "imported_memories": ("text",),
    "entries": ("wording", "quote", "details"),
}
"""A message's first column is what was said. Any other is another form of it."""
JSON_COLUMNS = ("details",)
_OWN_TABLES = ("notes", "promotions", "imported_memories", "entries")


class Row(NamedTuple):
    table: str
    id: int
    role: str | None
    """None for a row that is no message."""
    texts: list[str | None]
    """One for each of the table's `COLUMNS`."""


def owe_everything(store: Store) -> bool:
    """Queue all stored text to be masked again, and return whether there is any."""
    store.run("INSERT OR IGNORE INTO unmasked SELECT id FROM sessions")
    for table in _OWN_TABLES:
        store.run(f"INSERT OR IGNORE INTO unmasked SELECT 0 FROM {table} LIMIT 1")
    return bool(owed(store))


def owed(store: Store) -> list[int]:
    return store.column("SELECT session_id FROM unmasked")


def settle(store: Store) -> None:
    store.run("DELETE FROM unmasked")


def session_id(store: Store, session: str) -> int | None:
    found: int | None = store.value("SELECT id FROM sessions WHERE session = ?", (session,))
    return found


def of_session(store: Store, session_id: int) -> list[Row]:
    """Return a session's messages in order, with those that it shares with a fork, then its calls and title."""
    held = "JOIN holdings h ON h.message_id = t.id WHERE h.session_id = ? ORDER BY h.sent_at, h.position"
    return [
        *_rows(store, "messages", held, session_id),
        *_rows(store, "tool_calls", "WHERE session_id = ?", session_id),
        *_rows(store, "sessions", "WHERE id = ?", session_id),
    ]


def own_rows(store: Store) -> list[Row]:
    return [row for table in _OWN_TABLES for row in _rows(store, table, "")]


def last_turns(store: Store, session: str, count: int) -> list[tuple[str, str]]:
    """Return the role and text of a session's last messages, oldest first."""
    sql = """SELECT role, text FROM messages WHERE session_id = (SELECT id FROM sessions WHERE session = ?)
        ORDER BY sent_at DESC, position DESC LIMIT ?"""
    return store.tuples(sql, (session, count))[::-1]


def rewrite(store: Store, row: Row) -> None:
    columns = ", ".join(f"{column} = ?" for column in COLUMNS[row.table])
    store.run(f"UPDATE {row.table} SET {columns} WHERE rowid = ?", (*row.texts, row.id))
    if row.role:
        store.run("DELETE FROM embeddings WHERE message_id = ?", (row.id,))


def replace_everywhere(store: Store, masked: dict[str, str]) -> int:
    """Replace each text that is a key of `masked` by its value, and return how many there were."""
    store.db.create_function("masked", 1, masked.get)
    updates = (
        f"UPDATE {table} SET {column} = masked({column}) WHERE masked({column}) IS NOT NULL"
        for table, columns in COLUMNS.items()
        for column in columns
    )
    return sum(store.db.execute(update).rowcount for update in updates)


def _rows(store: Store, table: str, condition: str, *parameters: object) -> list[Row]:
    role = "role" if table == "messages" else "NULL"
    sql = f"SELECT t.rowid, {role}, {', '.join(COLUMNS[table])} FROM {table} t {condition}"
    return [Row(table, row[0], row[1], list(row[2:])) for row in store.db.execute(sql, parameters)]
