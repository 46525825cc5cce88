"""Small facts about the store itself."""

from convkb.store.connection import Store

EDITED = "edited"
"""Set by triggers when rows were deleted outside convkb."""
PAGES_OWED = "pages owed"
"""Set while a generated file that could not be written may still show forgotten words."""
PURGE_OWED = "purge owed"
"""Set while forgotten words may still lie in the WAL or in free pages."""


def everything(store: Store) -> dict[str, str]:
    return dict(store.tuples("SELECT name, value FROM state"))


def get(store: Store, name: str) -> str | None:
    value: str | None = store.value("SELECT value FROM state WHERE name = ?", (name,))
    return value


def put(store: Store, name: str, value: str) -> None:
    store.run("INSERT OR REPLACE INTO state VALUES (?, ?)", (name, value))


def clear(store: Store, name: str) -> None:
    store.run("DELETE FROM state WHERE name = ?", (name,))
