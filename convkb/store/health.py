"""Examining the store, and putting back what its schema and archive are enough to make again."""

import sqlite3
from contextlib import closing
from typing import NamedTuple

from convkb.store.connection import MIGRATIONS, Store, current_version, error_code
from convkb.store.migrate import empty_store


class Part(NamedTuple):
    """A table, index, view or trigger."""

    name: str
    type: str
    sql: str

    @property
    def is_full_text(self) -> bool:
        return self.sql.startswith("CREATE VIRTUAL")

    @property
    def held_originals(self) -> bool:
        return self.type == "table" and ("-- ARCHIVE" in self.sql or "-- OWN" in self.sql)


def _parts() -> list[Part]:
    """Return the tables, indexes, views and triggers of a new store, in the order of making."""
    rows = empty_store(MIGRATIONS, current_version()).execute(
        """SELECT name, type, sql FROM sqlite_schema WHERE sql IS NOT NULL AND name NOT LIKE 'sqlite%'
        AND name NOT IN (SELECT name FROM pragma_table_list WHERE type = 'shadow') ORDER BY rowid"""
    )
    return [Part(*row) for row in rows]


def restore_missing_parts(store: Store) -> list[Part]:
    """Make what the schema lacks, and return it. Tables come back empty, so a rebuild must follow."""
    present = set(store.column("SELECT name FROM sqlite_schema"))
    missing = [part for part in _parts() if part.name not in present]
    with store.transaction():
        for part in missing:
            store.run(part.sql)
    return missing


def remake_damaged_indexes(store: Store) -> bool:
    """Make damaged full-text tables anew, and return whether there were any. A rebuild must then fill them."""
    damaged = [part for part in _parts() if part.is_full_text and not _passes_own_check(store, part.name)]
    with store.transaction():
        for index in damaged:
            _make_openable(store, index)
            store.run(f"DROP TABLE {index.name}")
            store.run(index.sql)
    return bool(damaged)


def index_has_gaps(store: Store) -> bool:
    """Return whether a turn is missing from the search index. Ask only when nothing waits to be mined."""
    return bool(
        store.value(
            """SELECT EXISTS (SELECT 1 FROM messages m JOIN sessions s ON s.id = m.session_id
                WHERE NOT s.hidden AND is_turn AND m.id NOT IN
                (SELECT message_id FROM index_entries WHERE message_id IS NOT NULL))
            OR EXISTS (SELECT 1 FROM index_entries WHERE id NOT IN (SELECT id FROM search_index_docsize))"""
        )
    )


def has_orphans(store: Store) -> bool:
    return bool(store.value("SELECT 1 FROM pragma_foreign_key_check LIMIT 1"))


def enable_wal(store: Store) -> bool:
    """Switch WAL on, and return whether it was off, as in a backup that was put in place by hand."""
    if store.value("PRAGMA journal_mode") == "wal":
        return False
    return bool(store.value("PRAGMA journal_mode = WAL") == "wal")


def sessions_by_source(store: Store) -> dict[str, int]:
    sql = "SELECT source, count(started_at) FROM sessions WHERE attended AND NOT hidden GROUP BY source"
    return dict(store.tuples(sql))


def unknown_record_types(store: Store) -> list[tuple[str, str, int]]:
    """Return the source, type and count of the records that no reader knew, commonest first."""
    return store.tuples(
        """SELECT source, type.key, sum(type.value) FROM cursors, json_each(cursors.state, '$.unknown') type
        WHERE source IS NOT NULL GROUP BY 1, 2 ORDER BY 3 DESC, 1, 2"""
    )


def _make_openable(store: Store, index: Part) -> None:
    """Give a damaged index the inner tables of an empty one, since SQLite opens an index even to drop it."""
    with closing(sqlite3.connect(":memory:")) as model:
        model.execute(index.sql)
        for table in (f"{index.name}_data", f"{index.name}_config"):
            store.run(f"DROP TABLE IF EXISTS {table}")
            store.run(model.execute("SELECT sql FROM sqlite_schema WHERE name = ?", (table,)).fetchone()[0])
            store.run_many(f"INSERT INTO {table} VALUES (?, ?)", model.execute(f"SELECT * FROM {table}"))


def _passes_own_check(store: Store, index: str) -> bool:
    try:
        with store.transaction():
            store.run(f"INSERT INTO {index} ({index}) VALUES ('integrity-check')")
    except sqlite3.DatabaseError as error:
        if error_code(error) not in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_ERROR):
            raise
        return False
    return True
