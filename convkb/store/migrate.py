"""Bringing a store up to this version's format: a backup first, then each migration whole or not at all."""

import sqlite3
from contextlib import closing, suppress
from functools import cache, partial
from pathlib import Path

from sqlite_utils import Database

from convkb.errors import ConvkbError
from convkb.language import tr
from convkb.store.connection import current_version
from convkb.store.table_changes import TABLE_CHANGES


def migrate(connection: sqlite3.Connection, path: Path, folder: Path) -> None:
    """Bring the store to today's format.

    The caller holds the lock, since several processes that switch to WAL at once fail despite the busy
    timeout.
    """
    database = as_database(connection)
    (version,) = database.execute("PRAGMA user_version").fetchone()
    if version:
        _back_up(connection, path.parent / "backups" / f"before-upgrade-from-{version}.db")
    elif database.table_names():
        raise ConvkbError(
            tr(
                f"{path} 不是 convkb 的数据库，没有做任何改动。请把它移走，或用 CONVKB_HOME 指定别的文件夹。",
                f"{path} is not a convkb store and is left untouched. Move it, or set CONVKB_HOME to another folder.",
            )
        )
    else:
        with suppress(OSError):  # some file systems have no permissions
            path.parent.chmod(0o700)
            path.chmod(0o600)
    database.enable_wal()
    if not version:
        # WAL comes first, since a store that has its tables is not set up again after a kill.
        empty_store(folder, current_version()).backup(connection)
    # Inside a transaction this does nothing, and rebuilding a parent table would then delete its children.
    database.execute("PRAGMA foreign_keys = OFF")
    upgrade(connection, folder)


@cache
def empty_store(folder: Path, version: int) -> sqlite3.Connection:
    """Return an empty store of this format, in memory. It is shared, so only read or copy it.

    Running the migrations is most of the cost of a small snapshot, and `forget` rewrites every snapshot.
    """
    empty = sqlite3.connect(":memory:", isolation_level=None, check_same_thread=False)
    upgrade(empty, folder, version)
    return empty


def upgrade(connection: sqlite3.Connection, folder: Path, up_to: int | None = None) -> None:
    """Apply the migrations that the store lacks. Foreign keys must be off."""
    database = as_database(connection)
    (version,) = database.execute("PRAGMA user_version").fetchone()
    for script in sorted(folder.glob("*.sql")):
        if version < (number := int(script.name[:4])) <= (up_to or number):
            with database.atomic():
                broken_before = _broken_references(database)
                run_script = partial(_run_script, database, script)
                if number in TABLE_CHANGES:
                    TABLE_CHANGES[number](database, run_script)
                else:
                    run_script()
                database.execute(f"PRAGMA user_version = {number}")
                # Rows orphaned in a SQLite browser are repaired later, and must not block an upgrade.
                if _broken_references(database) > broken_before:
                    raise sqlite3.IntegrityError(f"{script.name} breaks foreign keys")


def as_database(connection: sqlite3.Connection) -> Database:
    return Database(connection, recursive_triggers=False, execute_plugins=False)


def _run_script(database: Database, script: Path) -> None:
    """Run a script in the open transaction.

    `executescript` of sqlite3 would commit, and that of sqlite-utils takes ten times as long as the script.
    """
    statement = ""
    for piece in script.read_text("utf-8").split(";"):
        if sqlite3.complete_statement(statement := f"{statement}{piece};"):
            database.execute(statement)
            statement = ""


def _broken_references(database: Database) -> int:
    return len(database.execute("PRAGMA foreign_key_check").fetchall())


def _back_up(connection: sqlite3.Connection, target: Path) -> None:
    target.parent.mkdir(exist_ok=True)
    with closing(sqlite3.connect(target)) as copy:
        connection.backup(copy)
        copy.execute("PRAGMA journal_mode = DELETE")
