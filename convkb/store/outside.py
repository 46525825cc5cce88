"""Two lists beside the store's file that must outlive it: what was forgotten, and where convkb wrote copies."""

import json
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

from convkb.files import write_atomically
from convkb.store import state, tombstones
from convkb.store.connection import Store
from convkb.store.tombstones import Tombstone

OWN_COPIES = ("snapshot", "before-upgrade")
"""The first words in the names of the copies in backups/ that convkb makes unasked, and may therefore change."""
BACKUP = "backup"
"""The recipe under which a backup is listed among the written files."""
_FORGOTTEN, _WRITTEN = "forgotten.jsonl", "written.jsonl"
_SIZE_SAVED = "size of forgotten list"


def forgotten(store: Store) -> set[Tombstone]:
    return {Tombstone(*row) for row in _rows(store.home / _FORGOTTEN)}


def save_forgotten(store: Store, has_taken_in: bool = False) -> None:
    """Write the list of tombstones. If the store has not read the old list yet, its lines are kept."""
    is_behind = not has_taken_in and has_other_forgotten(store)
    if (rows := sorted(tombstones.everything(store) | (forgotten(store) if is_behind else set()))) or _size(store):
        write_atomically(store.home / _FORGOTTEN, "".join(f"{json.dumps(row)}\n" for row in rows).encode())
    if not is_behind:
        with store.transaction():
            state.put(store, _SIZE_SAVED, str(_size(store)))


def has_other_forgotten(store: Store) -> bool:
    """Return whether the list is not the one that this store saved, as when an old copy was put back."""
    return _size(store) != int(state.get(store, _SIZE_SAVED) or 0)


def note_written(store: Store, name: str, whole: bool, recipe: str) -> None:
    with (store.home / _WRITTEN).open("ab") as file:
        # The line end comes first, so that a line cut short by a kill spoils no other.
        file.write(f"\n{json.dumps([name, whole, recipe])}".encode())


def backups(store: Store) -> list[Path]:
    """Return the backups that the person had written elsewhere. Format 1 listed them in the store."""
    noted = (path for path, (_, recipe) in written(store).items() if recipe == BACKUP)
    return [*noted, *map(Path, state.get_list(store, "backups elsewhere"))]


def written(store: Store) -> dict[Path, tuple[bool, str]]:
    return {store.home / name: (whole, recipe) for name, whole, recipe in _rows(store.home / _WRITTEN)}


def _size(store: Store) -> int:
    path = store.home / _FORGOTTEN
    return path.stat().st_size if path.exists() else 0


def _rows(path: Path) -> Iterator[list[Any]]:
    for line in path.read_bytes().splitlines() if path.exists() else ():
        with suppress(ValueError):
            if isinstance(row := json.loads(line), list) and len(row) == 3:
                yield row
