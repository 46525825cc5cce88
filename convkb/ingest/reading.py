"""Reading one file from where the last run stopped. Nothing here touches the store, so a worker can do it."""

import json
import os
import sqlite3
import zlib
from collections import Counter
from collections.abc import Iterator, Sequence
from datetime import UTC, datetime
from itertools import islice
from pathlib import Path
from typing import BinaryIO, NamedTuple

from convkb.ingest import lines
from convkb.sources.discovery import Found
from convkb.sources.reader import Reader
from convkb.sources.records import Batch, CatalogEntry, Json
from convkb.sources.registry import APPS, GENERIC, SOURCES, Source, detect
from convkb.store.cursors import UNFINISHED, UNTRUSTED, Cursor, Skipped
from convkb.text.times import stamp

_BATCH_BYTES = 32 << 20
_FINGERPRINT_BYTES = 256 << 10
SKIPS_KEPT = 200
_LINES_TO_DETECT = 200
UNKNOWN_KEPT = 20


class Task(NamedTuple):
    file: Found
    cursor: Cursor | None
    wrapper_tags: tuple[str, ...] = ()
    session: str | None = None
    """The session to use in place of the file's name, when another file has that or the file was renamed."""


class Reading(NamedTuple):
    task: Task
    cursor: Cursor | None
    """None when the file could not be read, so that it is tried again."""
    batches: list[Batch]
    skipped: list[Skipped]
    from_start: bool = False
    catalog: Sequence[CatalogEntry] = ()


def read(task: Task) -> Reading:
    found = task.file
    try:
        if found.size <= 0 and os.path.exists(found.path) and not os.path.isfile(found.path):
            # Opening a pipe would wait for ever. A folder is here because it could not be listed.
            raise PermissionError if found.size else lines.Undecodable
        with lines.opened(found.path) as file:
            return _read_lines(task, file)
    except (OSError, lines.Undecodable) as error:
        return failed(task, error)


def failed(task: Task, error: Exception) -> Reading:
    found = task.file
    if isinstance(error, FileNotFoundError) and found.size >= 0 and not os.path.exists(found.path):
        return Reading(task, None, [], [])  # moved since it was found
    reason = "denied" if isinstance(error, PermissionError) else "unreadable"
    # Another program may let go of a file without changing it; anything else stays broken until it changes.
    is_lasting = isinstance(error, IsADirectoryError | FileNotFoundError | lines.Undecodable | sqlite3.Error)
    earlier = task.cursor or Cursor(found.path, 0, 0)
    cursor = earlier._replace(size=found.size, modified_ns=found.modified_ns, fingerprint=UNTRUSTED)
    return Reading(task, cursor if is_lasting else None, [], [Skipped(found.path, 0, reason)])


def _read_lines(task: Task, file: BinaryIO) -> Reading:
    found, cursor = task.file, task.cursor
    fresh = Cursor(found.path, found.size, found.modified_ns)
    if task.session or not (cursor and cursor.source and _only_grew(cursor, found, file)):
        cursor = fresh
    source = SOURCES.get(cursor.source or found.source or "") or detect(found.path, _first_records(file))
    if source is None:
        first = next(lines.read(file, 0, 0), None)
        reason = "unrecognised"
        if first and isinstance(first.record, str):
            reason = "layout" if first.record == "broken" else first.record
        is_fault = first and (isinstance(first.record, str) or not all(map(_is_bookkeeping, _first_records(file))))
        return Reading(task, fresh, [], [Skipped(found.path, 0, reason)] if is_fault else [], True)

    state = json.loads(cursor.state)
    if source is GENERIC and (session := task.session or (task.cursor and task.cursor.session)):
        state.setdefault("session", session)
    reader = reader_for(source, task, state)
    skipped: list[Skipped] = []
    end, lines_read, size = cursor.byte_offset, cursor.lines, found.size
    for line in lines.read(file, end, lines_read):
        if isinstance(line.record, dict):
            reader.feed(line.record, line.number)
        elif len(skipped) < SKIPS_KEPT:
            skipped.append(Skipped(found.path, line.number, line.record))
        end, lines_read = line.end, line.number - (not line.is_terminated)
        if end - cursor.byte_offset > _BATCH_BYTES:
            size = UNFINISHED
            break
    skipped += (Skipped(found.path, number, "message") for number in reader.passed_over[:SKIPS_KEPT])
    state["unknown"] = dict((Counter(state.get("unknown", {})) + reader.unknown).most_common(UNKNOWN_KEPT))
    if reader.is_lost:
        skipped.append(Skipped(found.path, 0, "unrecognised"))
    batch = reader.batch()
    position = (end, lines_read, _fingerprint(file, end), json.dumps(state))
    moved = Cursor(found.path, size, found.modified_ns, source.name, batch.session, *position)
    return Reading(task, moved, [batch], skipped, cursor is fresh)


def read_catalog(task: Task) -> Reading:
    """Read the list in which an app keeps its sessions' titles and deletions."""
    found = task.file
    try:
        entries = SOURCES[found.source or ""].reader_class().read_catalog(Path(found.path))
    except (OSError, sqlite3.Error) as error:
        return failed(task, error)
    return Reading(task, Cursor(found.path, found.size, found.modified_ns, found.source), [], [], True, entries)


def reader_for(source: Source, task: Task, state: Json) -> Reader:
    modified_at = stamp(datetime.fromtimestamp(max(0, task.file.modified_ns) / 1e9, UTC))
    return source.reader_class()(source.name, Path(task.file.path), state, task.wrapper_tags, modified_at)


def _first_records(file: BinaryIO) -> Iterator[Json]:
    first = islice(lines.read(file, 0, 0), _LINES_TO_DETECT)
    return (line.record for line in first if isinstance(line.record, dict))


def _is_bookkeeping(record: Json) -> bool:
    return any(record.get("type") in app.reader_class().bookkeeping for app in APPS)


def _only_grew(cursor: Cursor, found: Found, file: BinaryIO) -> bool:
    has_grown = found.size > cursor.size if cursor.size != UNFINISHED else True
    return has_grown and _fingerprint(file, cursor.byte_offset) == cursor.fingerprint


def _fingerprint(file: BinaryIO, end: int) -> int:
    """Return a checksum of both ends of what was read, which costs the same for a file of any size."""
    file.seek(0)
    head = file.read(min(end, _FINGERPRINT_BYTES))
    tail_start = max(len(head), end - _FINGERPRINT_BYTES)
    file.seek(tail_start)
    return zlib.crc32(file.read(end - tail_start), zlib.crc32(head))
