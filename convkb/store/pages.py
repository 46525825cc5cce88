"""The files that convkb has written."""

from pathlib import Path
from typing import NamedTuple

from convkb.store import outside
from convkb.store.connection import Store


class Page(NamedTuple):
    path: Path
    whole: bool
    recipe: str


def record(store: Store, page: Page) -> None:
    row = (_name(store, page.path), page.whole, page.recipe)
    if not store.value("SELECT 1 FROM pages WHERE path = ? AND whole = ? AND recipe = ?", row):
        with store.transaction():
            outside.note_written(store, *row)
            store.run("INSERT OR REPLACE INTO pages VALUES (?, ?, ?)", row)


def everything(store: Store) -> list[Page]:
    rows = store.tuples("SELECT path, whole, recipe FROM pages ORDER BY path")
    return [Page(store.home / path, bool(whole), recipe) for path, whole, recipe in rows]


def drop(store: Store, path: Path) -> None:
    store.run("DELETE FROM pages WHERE path = ?", (_name(store, path),))


def _name(store: Store, path: Path) -> str:
    """Return the path as it is stored: relative if possible, so that a moved folder never points at the old one."""
    path = path.absolute()
    return path.relative_to(store.home).as_posix() if path.is_relative_to(store.home) else str(path)
