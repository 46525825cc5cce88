"""How far each file has been read, and what in it could not be."""

from typing import NamedTuple

from convkb.store.connection import Store, listed


class Cursor(NamedTuple):
    path: str
    size: int
    modified_ns: int
    source: str | None = None
    session: str | None = None
    byte_offset: int = 0
    lines: int = 0
    fingerprint: int = 0
    state: str = "{}"


class Skipped(NamedTuple):
    path: str
    line: int
    reason: str


def seen(store: Store) -> set[tuple[str, int, int]]:
    """Path, size and modification time of every file as it was last read to its end."""
    return set(store.db.execute("SELECT path, size, modified_ns FROM cursors"))


def of(store: Store, path: str) -> Cursor | None:
    return store.row(Cursor, "SELECT * FROM cursors WHERE path = ?", (path,))


def of_session(store: Store, session: str) -> list[Cursor]:
    return store.rows(Cursor, "SELECT * FROM cursors WHERE session = ?", (session,))


def everything(store: Store) -> list[Cursor]:
    return store.rows(Cursor, "SELECT * FROM cursors ORDER BY path")


def sessions_in(store: Store, paths: list[str]) -> set[str]:
    sql = "SELECT session FROM cursors WHERE session IS NOT NULL AND path IN (SELECT value FROM json_each(?))"
    return set(store.column(sql, (listed(paths),)))


def save(store: Store, cursor: Cursor) -> None:
    store.run("INSERT OR REPLACE INTO cursors VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)", cursor)


def drop(store: Store, paths: list[str]) -> None:
    store.run_many("DELETE FROM cursors WHERE path = ?", ((path,) for path in paths))


def rewind(store: Store, source: str | None = None) -> None:
    """Have the files of one source, or of all, read again from their start."""
    sql = "UPDATE cursors SET size = -2, fingerprint = -1 WHERE ?1 IS NULL OR source IS NULL OR source = ?1"
    store.run(sql, (source,))


def note_skipped(store: Store, path: str, skipped: list[Skipped], replaces_earlier: bool, now: str) -> list[Skipped]:
    """Returns those that were not known before."""
    known = set(store.rows(Skipped, "SELECT path, line, reason FROM skipped_lines WHERE path = ?", (path,)))
    mended = (entry for entry in known.difference(skipped) if replaces_earlier or not entry.line)
    store.run_many("DELETE FROM skipped_lines WHERE path = ? AND line = ? AND reason = ?", mended)
    new = [entry for entry in skipped if entry not in known]
    store.run_many("INSERT OR REPLACE INTO skipped_lines VALUES (?, ?, ?, ?)", ((*entry, now) for entry in new))
    return new


def skipped_between(store: Store, start: str = "", end: str = "~") -> list[Skipped]:
    sql = "SELECT path, line, reason FROM skipped_lines WHERE noticed_at >= ? AND noticed_at < ? ORDER BY path, line"
    return store.rows(Skipped, sql, (start, end))
