"""Store files other than the one in use: writing a snapshot, and reading one without changing it."""

import sqlite3
from collections.abc import Collection, Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path

from convkb.errors import ConvkbError
from convkb.files import drafted
from convkb.language import tr
from convkb.store import derived, salvage, state, tombstones
from convkb.store.connection import Store, current_version, error_code, is_damage, listed, refuse_newer, uri_of
from convkb.store.salvage import Losses
from convkb.store.tombstones import Tombstones

_TABLES_OF_EVERY_FORMAT = {"sessions", "messages", "holdings", "tool_calls", "notes", "verdicts", "tombstones"}


class Unusable(ConvkbError):
    """The file is no store, or cannot be read."""


class Copy(Store):
    """A store that only this process sees. With no path SQLite discards it on closing, and also after a kill."""

    def __init__(self, path: Path | str = "") -> None:
        self.db = sqlite3.connect(path, isolation_level=None)
        self.db.execute("PRAGMA journal_mode = MEMORY")
        self.db.execute("PRAGMA synchronous = OFF")
        self.losses: Losses = {}

    @contextmanager
    def locked(self, patience: float | None = None) -> Iterator[None]:
        yield

    def take_originals(self, source: sqlite3.Connection, version: int) -> None:
        """Copy the rows that cannot be made again, and leave every session waiting to be mined."""
        self.losses = salvage.copy_originals(source, version, self.db)
        with self.transaction():
            derived.drop(self)


def write(store: Store, target: Path, with_derived: bool = False) -> None:
    """Write a copy of the store, which takes the name `target` only after it has been verified.

    Derived rows are most of the size and can be made again, so only the person's own backups have them.
    """
    with drafted(target) as draft:
        if with_derived:
            store.run("VACUUM INTO ?", (str(draft),))
        with Copy(draft) as copy:
            if not with_derived:
                copy.take_originals(store.db, store.version())
            if copy.losses or not _is_sound(copy.db):
                raise ConvkbError(
                    tr(
                        "备份没有通过校验，已丢弃。请运行 convkb doctor 检查数据库，或换一个磁盘再试。",
                        "The backup failed verification and was discarded. Run convkb doctor, or try another disk.",
                    )
                )


@contextmanager
def private_copy(path: Path) -> Iterator[Copy]:
    """Yield a temporary store, in this version's format, with what can be read of another's originals."""
    with Copy() as copy:
        try:
            with closing(_read_only(path)) as other:
                tables = {name for (name,) in other.execute("SELECT name FROM sqlite_schema WHERE type = 'table'")}
                (version,) = other.execute("PRAGMA user_version").fetchone()
                if version < 1 or not tables >= _TABLES_OF_EVERY_FORMAT:
                    raise _foreign(path)
                refuse_newer(version, path)
                copy.take_originals(other, version)
        except sqlite3.DatabaseError as error:
            if error_code(error) == sqlite3.SQLITE_NOTADB:
                raise _foreign(path) from error
            if error_code(error) in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_CANTOPEN):
                raise _unreadable(path) from error
            raise
        copy.run("PRAGMA foreign_keys = ON")
        with copy.transaction():
            derived.mend_archive(copy)
        yield copy


def is_damaged(path: Path) -> bool:
    try:
        with closing(_read_only(path)) as db:
            refuse_newer(db.execute("PRAGMA user_version").fetchone()[0], path)
            return not _is_sound(db)
    except sqlite3.DatabaseError as error:
        return is_damage(error)


def replace_by_salvaged(path: Path) -> Losses:
    """Replace a damaged store by what can be read of it, and return the losses. The caller has kept a copy."""
    with Copy() as sound:
        with closing(_read_only(path)) as damaged:
            version = 0
            with suppress(sqlite3.DatabaseError):
                damaged.execute("PRAGMA writable_schema = ON")  # SQLite then reads a file that was cut short
                (version,) = damaged.execute("PRAGMA user_version").fetchone()
            sound.take_originals(damaged, version or current_version())
        with sound.transaction():
            derived.mend_archive(sound)
        # The next run then repairs what refers to lost rows, and looks for them in the snapshots.
        state.put(sound, state.EDITED, "1")
        try:
            _put_in_place(sound, path)
        except sqlite3.DatabaseError as error:
            if not is_damage(error):
                raise
            for ending in ("-wal", "-shm", ""):
                Path(f"{path}{ending}").unlink(missing_ok=True)
            path.touch(mode=0o600)
            _put_in_place(sound, path)
        return sound.losses


def _put_in_place(sound: Copy, path: Path) -> None:
    """Overwrite the file through SQLite, so that it is atomic and programs that have the file open see it."""

    def refuse_to_wait(status: int, remaining: int, total: int) -> None:
        if status == sqlite3.SQLITE_BUSY:
            raise ConvkbError(
                tr(f"有别的程序占着 {path}，请关掉它再试。", f"Another program holds {path}. Close it and try again.")
            )

    with closing(sqlite3.connect(path, isolation_level=None)) as live:
        sound.db.backup(live, progress=refuse_to_wait)
        live.execute("PRAGMA journal_mode = WAL")
        live.execute("PRAGMA wal_checkpoint(TRUNCATE)")


def is_database(path: Path) -> bool:
    with path.open("rb") as file:
        return file.read(16) == b"SQLite format 3\0"


def may_hold(path: Path, keys: Collection[str]) -> bool:
    """Return whether a snapshot has any of these messages, calls or notes, or cannot be read."""
    tests = (
        f"EXISTS (SELECT 1 FROM {table} WHERE key IN (SELECT value FROM json_each(?1)))"
        for table in ("messages", "tool_calls", "notes")
    )
    try:
        with closing(_read_only(path)) as copy:
            return bool(copy.execute(f"SELECT {' OR '.join(tests)}", (listed(keys),)).fetchone()[0])
    except sqlite3.Error:
        return True


def may_hold_lost(path: Path, store: Store) -> bool:
    """Return whether a snapshot is unreadable, or has a conversation or note that is neither stored nor forgotten.

    A single missing message does not count, since apps withdraw messages.
    """
    try:
        with closing(_read_only(path)) as copy:
            rows = copy.execute(
                """SELECT session, key, project, sent_at FROM messages m JOIN sessions s ON s.id = m.session_id
                UNION ALL SELECT key, key, NULL, '' FROM notes"""
            ).fetchall()
    except sqlite3.Error:
        return True
    stored, forgotten = set(store.column("SELECT key FROM messages UNION ALL SELECT key FROM notes")), Tombstones(store)
    present = {whole for whole, key, *_ in rows if key in stored}
    return any(
        whole not in present
        and not forgotten.has(tombstones.SESSION, whole)
        and not any(forgotten.has(kind, key) for kind in (tombstones.MESSAGE, tombstones.NOTE))
        and not forgotten.cover(project, moment)
        for whole, key, project, moment in rows
    )


def fact_of(path: Path, name: str) -> str | None:
    """Return a value from another store's `state`, if it can be read."""
    with suppress(sqlite3.Error), closing(_read_only(path)) as copy:
        return next((value for (value,) in copy.execute("SELECT value FROM state WHERE name = ?", (name,))), None)
    return None


def _read_only(path: Path) -> sqlite3.Connection:
    # Even to read, SQLite would leave -wal and -shm files beside a closed store. Beside an open one they hold its news.
    path = path.resolve()
    mode = "mode=ro" if Path(f"{path}-wal").exists() else "immutable=1"
    return sqlite3.connect(uri_of(path, mode), uri=True, isolation_level=None)


def _is_sound(connection: sqlite3.Connection) -> bool:
    return connection.execute("PRAGMA integrity_check(1)").fetchall() == [("ok",)]


def _foreign(path: Path) -> Unusable:
    return Unusable(
        tr(
            f"{path} 不是 convkb 的数据库，没有做任何改动。请用 convkb backup 生成的文件，或另一台电脑上的 convkb.db。",
            f"{path} is not a convkb store; nothing changed. Give a file from convkb backup, or another convkb.db.",
        )
    )


def _unreadable(path: Path) -> Unusable:
    return Unusable(
        tr(
            f"{path} 打不开或已经损坏，没有做任何改动。请检查权限、重新复制一份，或换一个备份。",
            f"{path} cannot be opened or is damaged; nothing changed. Check its permissions, copy it again, "
            "or take another backup.",
        )
    )
