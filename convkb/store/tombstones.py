"""What was forgotten, as hashes and times that hold no words."""

from collections.abc import Iterable
from typing import NamedTuple

from convkb.store.connection import Store
from convkb.text.keys import make_key

SESSION, MESSAGE, MOMENT, TITLE, PROJECT, PERIOD = "session", "message", "moment", "title", "project", "period"
NOTE = "note"
RANGES = (PERIOD, PROJECT)
"""The kinds that also cover rows which no preview showed. Each row that they erased has a tombstone of its own."""


class Tombstone(NamedTuple):
    kind: str
    value: str
    until: str = ""


def moment_hash(role: str, sent_at: str, text: str) -> str:
    """Return a name for a message that holds in copies with another id. It uses no words, so none can be guessed."""
    return make_key("t", role, sent_at, len(text))


def project_hash(project: str) -> str:
    return make_key("t", project.lower())


def add(store: Store, kind: str, values: Iterable[str]) -> None:
    add_all(store, (Tombstone(kind, value) for value in values))


def add_all(store: Store, rows: Iterable[Tombstone]) -> None:
    store.run_many("INSERT OR IGNORE INTO tombstones VALUES (?, ?, ?)", rows)


def everything(store: Store) -> set[Tombstone]:
    return set(store.rows(Tombstone, "SELECT kind, value, until FROM tombstones"))


def reach_past(store: Store, now: str) -> set[Tombstone]:
    """Return the tombstones that end after `now`. A fast clock made them, and they would swallow new turns."""
    return set(store.rows(Tombstone, "SELECT * FROM tombstones WHERE kind IN (?, ?) AND until > ?", (*RANGES, now)))


def remove(store: Store, rows: Iterable[Tombstone]) -> None:
    store.run_many("DELETE FROM tombstones WHERE (kind, value, until) = (?, ?, ?)", rows)


class Tombstones:
    def __init__(self, source: Store | Iterable[Tombstone]) -> None:
        """Hold all of a store's tombstones, or just those given."""
        rows = sorted(everything(source) if isinstance(source, Store) else source, key=lambda row: row.until)
        self._until = {(kind, value): until for kind, value, until in rows}
        self._periods = [(value, until) for kind, value, until in rows if kind == PERIOD]

    def __bool__(self) -> bool:
        return bool(self._until)

    def has(self, kind: str, value: str) -> bool:
        return (kind, value) in self._until

    def cover(self, project: str | None, moment: str) -> bool:
        """Return whether all that happened at `moment` in `project` is forgotten."""
        if project and moment < self._until.get((PROJECT, project_hash(project)), ""):
            return True
        return any(start <= moment < end for start, end in self._periods)
