"""How far each file has been read, and what in it could not be."""

import json
import os
from pathlib import Path
from typing import Any, NamedTuple

from convkb.store.connection import Store
from convkb.text.times import END_OF_TIME

# In place of a cursor's size: its file is to be read again from the start, or has more to read.
_REWOUND, UNFINISHED = -2, -3
UNTRUSTED = -1
"""In place of a fingerprint: no file matches it, so reading starts at the first byte."""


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
    """Return the path, size and modification time of every file as it was last read to its end."""
    rows = store.db.execute("SELECT path, size, modified_ns FROM cursors")
    return {row if type(row[0]) is str else (os.fsdecode(row[0]), row[1], row[2]) for row in rows}


def of(store: Store, path: str) -> Cursor | None:
    return store.row(_cursor, "SELECT * FROM cursors WHERE path = ?", (_storable(path),))


def of_session(store: Store, session: str) -> list[Cursor]:
    return store.rows(_cursor, "SELECT * FROM cursors WHERE session = ?", (session,))


def sessions_by_file(store: Store) -> dict[Path, set[str]]:
    """Return the sessions that were read from each file, also where the file is gone. An export holds many."""
    rows = store.tuples("SELECT path, session, iif(session IS NULL, state, NULL) FROM cursors")
    return {
        Path(os.fsdecode(path)): set(json.loads(state).get("sessions", ())) if state else {session}
        for path, session, state in rows
    }


def sessions_under(store: Store, folder: Path) -> set[str]:
    """Return the sessions that were read from a resolved folder or file."""
    return {each for path, held in sessions_by_file(store).items() if path.is_relative_to(folder) for each in held}


def of_source(store: Store, source: str) -> list[Cursor]:
    return store.rows(_cursor, "SELECT * FROM cursors WHERE source = ?", (source,))


def owed(store: Store) -> list[Cursor]:
    """Return the cursors of files that wait to be read again, or to their end."""
    # The inner query reads only the index, which is far smaller than the table.
    sql = "SELECT * FROM cursors WHERE rowid IN (SELECT rowid FROM cursors WHERE size IN (?, ?))"
    return store.rows(_cursor, sql, (_REWOUND, UNFINISHED))


def save(store: Store, cursor: Cursor) -> None:
    store.run(
        "INSERT OR REPLACE INTO cursors VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)", (_storable(cursor.path), *cursor[1:])
    )


def drop(store: Store, paths: list[str]) -> None:
    store.run_many("DELETE FROM cursors WHERE path = ?", ((_storable(path),) for path in paths))


def rewind(store: Store, source: str | None = None) -> None:
    """Have the files of one source, or of all, read again from their start."""
    sql = "UPDATE cursors SET size = ?2, fingerprint = ?3 WHERE ?1 IS NULL OR source IS NULL OR source = ?1"
    store.run(sql, (source, _REWOUND, UNTRUSTED))


def mark_gone(store: Store, paths: list[str]) -> None:
    """Stop looking for these files. One that turns up again is still read from its start."""
    store.run_many("UPDATE cursors SET size = -1 WHERE path = ?", ((_storable(path),) for path in paths))


def note_skipped(store: Store, path: str, skipped: list[Skipped], replaces_earlier: bool, now: str) -> list[Skipped]:
    """Record skipped lines, and return those that were not known before."""
    name = _storable(path)
    known = set(store.rows(_skipped, "SELECT path, line, reason FROM skipped_lines WHERE path = ?", (name,)))
    mended = ((name, entry.line) for entry in known.difference(skipped) if replaces_earlier or not entry.line)
    store.run_many("DELETE FROM skipped_lines WHERE path = ? AND line = ?", mended)
    new = [entry for entry in skipped if entry not in known]
    rows = ((name, entry.line, entry.reason, now) for entry in new)
    store.run_many("INSERT OR REPLACE INTO skipped_lines VALUES (?, ?, ?, ?)", rows)
    return new


def skipped_between(store: Store, start: str = "", end: str = END_OF_TIME) -> list[Skipped]:
    sql = "SELECT path, line, reason FROM skipped_lines WHERE noticed_at >= ? AND noticed_at < ? ORDER BY path, line"
    return store.rows(_skipped, sql, (start, end))


def _storable(path: str) -> str | bytes:
    """Return the path, as bytes if it is not Unicode, as when a GBK archive was unpacked on Linux."""
    try:
        path.encode()
    except UnicodeEncodeError:
        return os.fsencode(path)
    return path


def _cursor(path: str | bytes, *rest: Any) -> Cursor:
    return Cursor(os.fsdecode(path), *rest)


def _skipped(path: str | bytes, line: int, reason: str) -> Skipped:
    return Skipped(os.fsdecode(path), line, reason)
