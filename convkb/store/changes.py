"""The journal of changes to an assistant's files."""

from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from convkb.store import entries
from convkb.store.connection import STARTS_WITH, Store


class ChangedFile(NamedTuple):
    place: int
    path: str
    before_hash: str | None
    after_hash: str | None
    mode: int | None
    new_folders: int
    is_private: bool


class Change(NamedTuple):
    key: str
    purpose: str
    state: str
    """begun, applied or undone."""
    made_at: str
    files: tuple[ChangedFile, ...]

    def as_json(self) -> dict[str, object]:
        named = {"id": self.key, "purpose": self.purpose, "state": self.state, "made_at": self.made_at}
        return named | {"files": [file.path for file in self.files]}


def add(store: Store, change: Change) -> None:
    store.run("INSERT INTO changes VALUES (?, ?, ?, ?)", change[:4])
    store.run_many("INSERT INTO changed_files VALUES (?,?,?,?,?,?,?,?)", ((change.key, *f) for f in change.files))


def set_state(store: Store, key: str, state: str) -> None:
    store.run("UPDATE changes SET state = ? WHERE key = ?", (state, key))
    # A rule counts as confirmed for as long as it is in memory.
    sql = "SELECT coalesce(message_key, insight_key, '') FROM promotions WHERE change = ?"
    entries.queue(store, store.column(sql, (key,)))


def unfinished(store: Store) -> list[Change]:
    return _where(store, "state = 'begun'")


def undoable(store: Store) -> list[Change]:
    """Return the changes that can be undone, the last made first, whatever the clock said."""
    return _where(store, "state != 'undone'")


def paths(store: Store) -> list[Path]:
    """Return the path of every file that was ever changed."""
    return store.rows(Path, "SELECT DISTINCT path FROM changed_files")


def starting_with(store: Store, key_prefix: str) -> list[Change]:
    return _where(store, f"key {STARTS_WITH}", (key_prefix,))


def _where(store: Store, condition: str, parameters: Iterable[object] = ()) -> list[Change]:
    sql = f"SELECT key, purpose, state, made_at FROM changes WHERE {condition} ORDER BY rowid DESC"
    files = f"SELECT {', '.join(ChangedFile._fields)} FROM changed_files WHERE change = ? ORDER BY place"
    return [
        Change(key, purpose, state, made_at, tuple(store.rows(ChangedFile, files, (key,))))
        for key, purpose, state, made_at in store.tuples(sql, tuple(parameters))
    ]
