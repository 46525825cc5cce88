"""Small facts about the store itself."""

import json
from collections.abc import Iterable

from convkb.store.connection import Store

EDITED = "edited"
"""Set by triggers when rows were deleted outside convkb."""
PAGES_OWED = "pages owed"
"""Set while a generated file that could not be written may still show forgotten words."""
PAGES_TO_CLEAR = "pages to clear"
"""The pages that wait to be remade and show forgotten words. No copy is kept of them, even if they were edited."""
PAGES_UNMASKED = "pages unmasked"
"""The pages that show what has since been masked."""
PURGE_OWED = "purge owed"
"""Set while forgotten words may still lie in the WAL or in free pages."""
COPIES_OWED = "copies owed"
"""Set while snapshots, drafts or the list outside the store are behind its tombstones."""
SIFTED_BY = "sifted by"
"""A hash of all that had been noticed when the messages were last sifted."""
RESTORE_OWED = "restore owed"
"""The files in backups/ that may hold what the store has lost."""


def everything(store: Store) -> dict[str, str]:
    return dict(store.tuples("SELECT name, value FROM state"))


def get(store: Store, name: str) -> str | None:
    value: str | None = store.value("SELECT value FROM state WHERE name = ?", (name,))
    return value


def put(store: Store, name: str, value: str) -> None:
    store.run("INSERT OR REPLACE INTO state VALUES (?, ?)", (name, value))


def clear(store: Store, name: str) -> None:
    store.run("DELETE FROM state WHERE name = ?", (name,))


def get_list(store: Store, name: str) -> list[str]:
    values: list[str] = json.loads(get(store, name) or "[]")
    return values


def put_list(store: Store, name: str, values: list[str]) -> None:
    if values:
        put(store, name, json.dumps(values))
    else:
        clear(store, name)


def extend(store: Store, name: str, values: Iterable[object]) -> None:
    put_list(store, name, sorted({*get_list(store, name), *map(str, values)}))


def size(store: Store) -> int:
    """Return the number of messages and notes."""
    return int(store.value("SELECT (SELECT count(*) FROM messages) + (SELECT count(*) FROM notes)"))
