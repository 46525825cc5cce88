"""Store files other than the one in use: writing a snapshot, and reading one without changing it."""

import sqlite3
from collections.abc import Collection
from contextlib import closing
from pathlib import Path

from convkb.errors import ConvkbError
from convkb.language import tr
from convkb.store.connection import MIGRATIONS, Store, listed, refuse_newer

_TELLING_TABLES = {"sessions", "messages", "holdings", "tool_calls", "notes", "verdicts", "tombstones"}


def write(store: Store, empty_file: Path) -> bool:
    """One moment of the store, without its free pages, while others go on writing. Returns whether it is sound."""
    store.run("VACUUM INTO ?", (str(empty_file),))
    with closing(_read_only(empty_file)) as copy:
        return _is_sound(copy)


def private_copy(path: Path) -> sqlite3.Connection:
    """Of another store, in this version's format. SQLite discards it on closing, and also if the process is killed."""
    copy = sqlite3.connect("", isolation_level=None)
    try:
        with closing(_read_only(path)) as other:
            tables = {name for (name,) in other.execute("SELECT name FROM sqlite_schema WHERE type = 'table'")}
            (version,) = other.execute("PRAGMA user_version").fetchone()
            if version < 1 or not tables >= _TELLING_TABLES:
                raise _foreign(path)
            refuse_newer(version, path)
            other.backup(copy)
        if not _is_sound(copy):
            raise _unreadable(path)
        upgrade(copy, version)
    except BaseException as error:
        copy.close()
        code = getattr(error, "sqlite_errorcode", 0) & 0xFF
        if code == sqlite3.SQLITE_NOTADB:
            raise _foreign(path) from error
        if code in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_CANTOPEN):
            raise _unreadable(path) from error
        raise
    return copy


def upgrade(scratch: sqlite3.Connection, version: int) -> None:
    """For a database that is thrown away afterwards, and so needs none of the care that `migrate` takes."""
    for script in sorted(MIGRATIONS.glob("*.sql")):
        if int(script.name[:4]) > version:
            scratch.executescript(script.read_text("utf-8"))


def is_database(path: Path) -> bool:
    with path.open("rb") as file:
        return file.read(16) == b"SQLite format 3\0"


def may_hold(path: Path, keys: Collection[str]) -> bool:
    """Whether a snapshot has any of these messages, calls or notes. One that cannot be read may."""
    tests = (
        f"EXISTS (SELECT 1 FROM {table} WHERE key IN (SELECT value FROM json_each(?1)))"
        for table in ("messages", "tool_calls", "notes")
    )
    try:
        with closing(_read_only(path)) as copy:
            return bool(copy.execute(f"SELECT {' OR '.join(tests)}", (listed(keys),)).fetchone()[0])
    except sqlite3.Error:
        return True


def _read_only(path: Path) -> sqlite3.Connection:
    # Even to read, SQLite would leave -wal and -shm files beside a closed store. Beside an open one they hold its news.
    path = path.resolve()
    mode = "mode=ro" if Path(f"{path}-wal").exists() else "immutable=1"
    # SQLite takes a network path only with an empty authority, as file:////server/share.
    address = path.as_uri() if path.as_uri().startswith("file:///") else f"file://{path.as_uri()[len('file:') :]}"
    return sqlite3.connect(f"{address}?{mode}", uri=True, isolation_level=None)


def _is_sound(connection: sqlite3.Connection) -> bool:
    return connection.execute("PRAGMA integrity_check(1)").fetchall() == [("ok",)]


def _foreign(path: Path) -> ConvkbError:
    return ConvkbError(
        tr(
            f"{path} 不是 convkb 的数据库，没有做任何改动。请用 convkb backup 生成的文件，或另一台电脑上的 convkb.db。",
            f"{path} is not a convkb store; nothing changed. Give a file from convkb backup, or another convkb.db.",
        )
    )


def _unreadable(path: Path) -> ConvkbError:
    return ConvkbError(
        tr(
            f"{path} 打不开或已经损坏，没有做任何改动。请检查权限、重新复制一份，或换一个备份。",
            f"{path} cannot be opened or is damaged; nothing changed. Check its permissions, copy it again, "
            "or take another backup.",
        )
    )
