"""Bringing a store up to this version's format: a backup first, then each migration whole or not at all."""

import sqlite3
from contextlib import closing, suppress
from pathlib import Path

from sqlite_utils import Database

from convkb.errors import ConvkbError
from convkb.language import tr


def migrate(connection: sqlite3.Connection, path: Path, folder: Path) -> None:
    """The caller holds the lock: several processes that switch to WAL at once fail despite the busy timeout."""
    database = Database(connection, recursive_triggers=False, execute_plugins=False)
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
    # Inside a transaction this does nothing, and rebuilding a parent table would then delete its children.
    database.execute("PRAGMA foreign_keys = OFF")
    for script in sorted(folder.glob("*.sql")):
        if int(script.name[:4]) > version:
            _apply(database, script)


def _apply(database: Database, script: Path) -> None:
    broken_before = len(database.execute("PRAGMA foreign_key_check").fetchall())
    try:
        database.conn.executescript(
            f"BEGIN IMMEDIATE;\n{script.read_text('utf-8')}\nPRAGMA user_version = {int(script.name[:4])};"
        )
        # Rows orphaned in a SQLite browser are repaired later, and must not block an upgrade.
        if len(database.execute("PRAGMA foreign_key_check").fetchall()) > broken_before:
            raise sqlite3.IntegrityError(f"{script.name} breaks foreign keys")
        database.conn.commit()
    finally:
        database.conn.rollback()


def _back_up(connection: sqlite3.Connection, target: Path) -> None:
    target.parent.mkdir(exist_ok=True)
    with closing(sqlite3.connect(target)) as copy:
        connection.backup(copy)
        copy.execute("PRAGMA journal_mode = DELETE")
