"""Copying the rows that cannot be made again out of a store, past any damage. It follows the schema's labels."""

import sqlite3
from collections.abc import Iterator
from typing import Any

from convkb.store.connection import MIGRATIONS

ARCHIVE, DERIVED, OWN = "ARCHIVE", "DERIVED", "OWN"
Losses = dict[str, int | None]
"""The number of rows that could not be read, by table. It is None where they cannot even be counted."""

# When the end of a table cannot be read, this many missing row ids in a row are taken for it.
_LONGEST_GAP = 50_000
_READ_BY_THE_UPGRADE = {1: ("episodes",)}
"""In format 1 only these derived rows tell which conversations a mark was made on."""


def lifetimes(db: sqlite3.Connection) -> dict[str, str]:
    """Return each ordinary table's lifetime, from the comment on its first line, in the order of making."""
    rows = db.execute(
        """SELECT name, sql FROM sqlite_schema WHERE name NOT LIKE 'sqlite%'
        AND name IN (SELECT name FROM pragma_table_list WHERE type = 'table') ORDER BY rowid"""
    )
    return {
        name: next((label for label in (ARCHIVE, DERIVED, OWN) if f"-- {label}" in sql.partition("\n")[0]), "")
        for name, sql in rows
    }


def columns(db: sqlite3.Connection, table: str) -> list[str]:
    """Return the names of a table's columns, without the generated ones."""
    return [name for (name,) in db.execute("SELECT name FROM pragma_table_info(?)", (table,))]


def copy_originals(source: sqlite3.Connection, version: int, empty: sqlite3.Connection) -> Losses:
    """Make `empty` a store of this version's format with all but the derived rows of `source`. Return the losses."""
    from convkb.store.migrate import empty_store, upgrade  # sqlite-utils is slow to load

    empty_store(MIGRATIONS, version).backup(empty)
    for_upgrade = _READ_BY_THE_UPGRADE.get(version, ())
    losses: Losses = {}
    source.execute("BEGIN")
    try:
        empty.execute("BEGIN")
        for table in (
            name for name, lifetime in lifetimes(empty).items() if lifetime != DERIVED or name in for_upgrade
        ):
            names, failures = columns(empty, table), list[sqlite3.Error]()
            empty.executemany(
                f"INSERT OR IGNORE INTO {table} ({', '.join(names)}) VALUES ({', '.join('?' * len(names))})",
                _readable_rows(source, table, names, failures),
            )
            # An index that is still sound knows how many there were.
            (saved,), counted = (_one(db, f"SELECT count(*) FROM {table}") for db in (empty, source))
            if counted and counted[0] > saved:
                losses[table] = counted[0] - saved
            elif failures and not counted:
                losses[table] = None
        empty.execute("COMMIT")
    finally:
        source.rollback()
    upgrade(empty, MIGRATIONS)
    return {table: count for table, count in losses.items() if table not in for_upgrade}


def _readable_rows(
    source: sqlite3.Connection, table: str, names: list[str], failures: list[sqlite3.Error]
) -> Iterator[Any]:
    """Yield every row that can be read, some perhaps twice, and add the errors to `failures`."""
    select = f"SELECT {', '.join(names)} FROM {table} NOT INDEXED"
    yield from _until_failure(source, select, failures)
    if not failures:
        return
    if not _one(source, f"EXPLAIN SELECT rowid FROM {table}"):
        # A table without row ids can still be read from its other end.
        yield from _until_failure(source, f"{select} ORDER BY 1 DESC", failures)
        return
    row_id, last = 0, (_one(source, f"SELECT max(rowid) FROM {table}") or [0])[0] or 0
    while (row_id := row_id + 1) <= last + _LONGEST_GAP:
        if row := _one(source, f"{select} WHERE rowid = ?", row_id):
            last = max(last, row_id)
            yield row


def _until_failure(source: sqlite3.Connection, sql: str, failures: list[sqlite3.Error]) -> Iterator[Any]:
    try:
        yield from source.execute(sql)
    except sqlite3.DatabaseError as error:
        failures.append(error)


def _one(db: sqlite3.Connection, sql: str, *parameters: int) -> Any:
    """Return the first row, or None if there is none or it cannot be read."""
    try:
        return db.execute(sql, parameters).fetchone()
    except sqlite3.DatabaseError:
        return None
