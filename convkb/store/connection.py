"""An open store. Reading needs nothing more; every write goes through `transaction`."""

import json
import os
import sqlite3
import threading
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, Self, TypeVar

from convkb.errors import ConvkbError
from convkb.language import tr
from convkb.store import lock

FILE_NAME, LOCK_NAME = "convkb.db", "convkb.lock"
MIGRATIONS = next(
    # An editable install has no copy inside the package.
    folder
    for folder in (Path(__file__).parent.parent / "migrations", Path(__file__).parent.parent.parent / "migrations")
    if folder.is_dir()
)
IN = "IN (SELECT value FROM json_each(?))"
STARTS_WITH = "BETWEEN ?1 AND ?1 || '~'"
"""Unlike LIKE, this can use an index. The tilde sorts after every character of a key."""
MOST_MATCHES = 10
"""How many rows are listed when the beginning of an id is ambiguous."""
_BUSY_SECONDS, _HOOK_BUSY_SECONDS = 5, 0.2
_NO_ROOM = (sqlite3.SQLITE_FULL, sqlite3.SQLITE_IOERR, sqlite3.SQLITE_CANTOPEN)

Row = TypeVar("Row")
Parameters = Sequence[object] | Mapping[str, object]


class Store:
    def __init__(self, home: Path, on_wait: Callable[[], None] = lambda: None) -> None:
        """Open the store in `home`, creating or migrating it first if need be."""
        self.home, self.path, self._on_wait = home, home / FILE_NAME, on_wait
        self._is_locked = False
        self._no_room: sqlite3.Error | None = None
        home.mkdir(mode=0o700, parents=True, exist_ok=True)
        self.db = self._connect()
        try:
            if self._is_behind():
                from convkb.store.migrate import migrate

                with self.locked():
                    if self._is_behind():
                        migrate(self.db, self.path, MIGRATIONS)
            self.db.execute("PRAGMA foreign_keys = ON")
            self.db.execute("PRAGMA synchronous = NORMAL")
        except BaseException:
            self.db.close()
            raise

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.db.close()

    @contextmanager
    def locked(self, patience: float | None = None) -> Iterator[None]:
        """Keep other convkb processes from writing. Calls may be nested."""
        if self._no_room:
            raise self._no_room
        if self._is_locked:
            yield
            return
        with lock.alone(self.home / LOCK_NAME, patience, self._on_wait):
            # Whoever will not wait long for another convkb will not wait long for a SQLite browser either.
            self.run(f"PRAGMA busy_timeout = {int(1000 * (_BUSY_SECONDS if patience is None else patience))}")
            self._is_locked = True
            try:
                yield
            finally:
                self._is_locked = False

    @contextmanager
    def transaction(self) -> Iterator[None]:
        """Commit all of the block or nothing, under the lock. A nested transaction is part of the outer one."""
        if self.db.in_transaction:
            yield
            return
        with self.locked():
            self.db.execute("BEGIN IMMEDIATE")
            try:
                # Triggers mark every deletion; only those made outside convkb are to stay marked.
                was_edited = self.value("SELECT 1 FROM state WHERE name = 'edited'")
                yield
                if not was_edited:
                    self.run("DELETE FROM state WHERE name = 'edited'")
                self.db.execute("COMMIT")
            finally:
                if self.db.in_transaction:
                    self.db.rollback()

    @property
    def is_writable(self) -> bool:
        return not self._no_room and os.access(self.home, os.W_OK)

    def version(self) -> int:
        return int(self.value("PRAGMA user_version"))

    def rows(self, make: Callable[..., Row], sql: str, parameters: Parameters = ()) -> list[Row]:
        return [make(*row) for row in self.db.execute(sql, parameters)]

    def row(self, make: Callable[..., Row], sql: str, parameters: Parameters = ()) -> Row | None:
        return next(iter(self.rows(make, sql, parameters)), None)

    def tuples(self, sql: str, parameters: Parameters = ()) -> list[Any]:
        return self.db.execute(sql, parameters).fetchall()

    def column(self, sql: str, parameters: Parameters = ()) -> list[Any]:
        return [row[0] for row in self.db.execute(sql, parameters)]

    def value(self, sql: str, parameters: Parameters = ()) -> Any:
        return next(iter(self.column(sql, parameters)), None)

    def run(self, sql: str, parameters: Parameters = ()) -> int:
        """Run a statement, and return the id of the row that it inserted."""
        return self.db.execute(sql, parameters).lastrowid or 0

    def run_many(self, sql: str, rows: Iterable[Parameters]) -> None:
        self.db.executemany(sql, rows)

    def _connect(self) -> sqlite3.Connection:
        if self.is_writable or not self.path.exists():
            db = sqlite3.connect(self.path, timeout=_BUSY_SECONDS, isolation_level=None)
            try:
                db.execute("PRAGMA user_version")
                return db
            except sqlite3.DatabaseError as error:
                db.close()
                if error_code(error) not in _NO_ROOM or not self.path.stat().st_size:
                    raise
                self._no_room = error
        # Even to read, WAL needs a file of 32 KB, which a read-only folder or a full disk does not allow.
        mode = "mode=ro&readonly_shm=1" if Path(f"{self.path}-shm").exists() else "immutable=1"
        db = sqlite3.connect(uri_of(self.path, mode), uri=True, isolation_level=None)
        db.execute("PRAGMA temp_store = MEMORY")
        return db

    def _is_behind(self) -> bool:
        version = self.version()
        refuse_newer(version, self.path)
        return version < current_version()


def current_version() -> int:
    return max(int(name[:4]) for name in os.listdir(MIGRATIONS) if name.endswith(".sql"))


def refuse_newer(version: int, path: Path) -> None:
    if version > current_version():
        raise ConvkbError(
            tr(
                f"{path} 是更新版本的 convkb 写的，没有做任何改动。请先升级 convkb。",
                f"{path} was written by a newer convkb and is left untouched. Upgrade convkb first.",
            )
        )


def error_code(error: sqlite3.Error) -> int:
    """Return SQLite's primary result code, without the detail that an extended one adds."""
    return getattr(error, "sqlite_errorcode", 0) & 0xFF


def is_damage(error: sqlite3.Error) -> bool:
    return error_code(error) in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB)


def uri_of(path: Path, options: str) -> str:
    """Return the file's SQLite URI. For a network share `as_uri` writes a host name, which SQLite refuses."""
    place = path.as_posix().replace("%", "%25").replace("?", "%3F").replace("#", "%23")
    return f"file://{'' if place.startswith('/') else '/'}{place}?{options}"


def listed(values: Iterable[object]) -> str:
    """Return the values as the one parameter that `IN` takes."""
    return json.dumps(list(values), ensure_ascii=False)


class ReadOnlyStore(Store):
    """The store as a hook may see it: never created, migrated, locked or waited for."""

    def __init__(self, home: Path) -> None:
        """Raise sqlite3.Error unless there is a store of exactly this version's format."""
        self.home, self.path = home, home / FILE_NAME
        uri = uri_of(self.path, "mode=ro")
        self.db = sqlite3.connect(uri, uri=True, timeout=_HOOK_BUSY_SECONDS, isolation_level=None)
        try:
            if self.version() != current_version():
                raise sqlite3.DatabaseError("the store has another version's format")
        except BaseException:
            self.db.close()
            raise


class Revisions:
    """Notices any write. SQLite tells a connection of the others' commits, so this keeps an idle one open."""

    def __init__(self, path: Path) -> None:
        self._db = sqlite3.connect(path, isolation_level=None, check_same_thread=False)
        self._in_use = threading.Lock()

    def current(self) -> int:
        with self._in_use:
            return int(self._db.execute("PRAGMA data_version").fetchall()[0][0])

    def close(self) -> None:
        with self._in_use:
            self._db.close()
