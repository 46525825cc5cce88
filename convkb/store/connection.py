"""An open store. Reading needs nothing more; every write goes through `transaction`."""

import json
import os
import sqlite3
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, Self, TypeVar

from convkb.errors import ConvkbError
from convkb.language import tr
from convkb.store import lock

FILE_NAME = "convkb.db"
MIGRATIONS = next(
    # An editable install has no copy inside the package.
    folder
    for folder in (Path(__file__).parent.parent / "migrations", Path(__file__).parent.parent.parent / "migrations")
    if folder.is_dir()
)
IN = "IN (SELECT value FROM json_each(?))"
_BUSY_SECONDS = 5

Row = TypeVar("Row")
Parameters = Sequence[object] | Mapping[str, object]


class Store:
    def __init__(self, home: Path, on_wait: Callable[[], None] = lambda: None) -> None:
        """Opens the store in `home`, creating or migrating it first if need be."""
        self.home, self.path, self._on_wait = home, home / FILE_NAME, on_wait
        self._lock_depth = 0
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
        """Keep other convkb processes from writing. May be nested."""
        descriptor = None if self._lock_depth else lock.acquire(self.home / "convkb.lock", patience, self._on_wait)
        self._lock_depth += 1
        try:
            if descriptor is not None:
                # Whoever will not wait long for another convkb will not wait long for a SQLite browser either.
                self.run(f"PRAGMA busy_timeout = {int(1000 * (_BUSY_SECONDS if patience is None else patience))}")
            yield
        finally:
            self._lock_depth -= 1
            if descriptor is not None:
                lock.release(descriptor)

    @contextmanager
    def transaction(self) -> Iterator[None]:
        """All or nothing, under the lock. A nested one is part of the outer."""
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

    def version(self) -> int:
        version: int = self.value("PRAGMA user_version")
        return version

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
        """Returns the id of an inserted row."""
        return self.db.execute(sql, parameters).lastrowid or 0

    def run_many(self, sql: str, rows: Iterable[Parameters]) -> None:
        self.db.executemany(sql, rows)

    def _connect(self) -> sqlite3.Connection:
        if os.access(self.home, os.W_OK) or not self.path.exists():
            return sqlite3.connect(self.path, timeout=_BUSY_SECONDS, isolation_level=None)
        # In a read-only folder SQLite cannot make the files that WAL needs, unless they are there.
        mode = "mode=ro" if Path(f"{self.path}-shm").exists() else "immutable=1"
        return sqlite3.connect(f"{self.path.as_uri()}?{mode}", uri=True, isolation_level=None)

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


def listed(values: Iterable[object]) -> str:
    """The parameter of `IN`, which takes any number of values."""
    return json.dumps(list(values), ensure_ascii=False)
