"""Reading a file that bundles many whole conversations: a web app's export, or Cherry Studio's database.

It may hold years, so it is handed on in parts. The cursor lists the conversations that are done.
A conversation of the CodeBuddy editor is read whole too, as a bundle of one.
"""

import json
import os
import sqlite3
from collections import Counter
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple, cast

from convkb.ingest import exports, reading
from convkb.ingest.reading import Reading, Task
from convkb.sources import cherry, editor
from convkb.sources.discovery import CHERRY_STORE, Found, is_editor_index
from convkb.sources.fields import object_of
from convkb.sources.records import Batch, CatalogEntry, Json
from convkb.sources.registry import EDITOR, EXPORTS, SOURCES, Source
from convkb.sources.trees import TreeReader
from convkb.store.cursors import UNFINISHED, Cursor, Skipped
from convkb.text.keys import make_key

_CHARACTERS_A_PART = 2 << 20
_CONVERSATIONS_A_PART = 500


class _Entry(NamedTuple):
    source: Source | None
    """None for what no reader recognises."""
    record: Json
    version: str
    """It is read again when this changes."""
    position: int = 0
    deleted: bool | None = None
    """None where the file does not tell."""


def is_bundle(file: Found) -> bool:
    may_be_export = file.source is None or file.source in (source.name for source in EXPORTS)
    return _is_database(file) or is_editor_index(*file[:2]) or (may_be_export and exports.is_export(file.path))


def read(task: Task) -> Iterator[tuple[Reading, int]]:
    """Each part, with how many of the file's bytes are done."""
    found, parts, fault = task.file, _Parts(task), None
    try:
        for number, entry in enumerate(_entries(found), 1):
            parts.add(entry, number)
            if parts.is_full():
                yield parts.taken(UNFINISHED), entry.position
    except exports.BadExport as error:
        fault = str(error)
    except (OSError, sqlite3.Error) as error:
        yield reading.failed(task, error), found.size
        return
    if parts.skipped and not parts.source:
        parts.skipped, fault = [], fault or "unknown export"
    parts.skipped += [Skipped(found.path, 0, fault)] if fault else []
    yield parts.taken(found.size), found.size


def _is_database(file: Found) -> bool:
    return file.path.endswith(CHERRY_STORE) and os.path.isfile(file.path)


def _entries(file: Found) -> Iterable[_Entry]:
    if is_editor_index(file.path, file.source):
        return [_Entry(EDITOR, editor.conversation(Path(file.path)), "")]
    return _database_entries(file) if _is_database(file) else _export_entries(file)


def _export_entries(file: Found) -> Iterator[_Entry]:
    for number, (value, position) in enumerate(exports.conversations(file.path)):
        record = object_of(value)
        source = next((source for source in EXPORTS if source.reader_class().recognises(record)), None)
        yield _Entry(source, record, str(number), position)


def _database_entries(file: Found) -> Iterator[_Entry]:
    for record in cherry.conversations(Path(file.path)):
        # The rows' random ids are stored nowhere, so this hash confirms no guess at a password.
        yield _Entry(SOURCES["cherry"], record, make_key("", record), deleted=bool(record.get("deleted_at")))


class _Parts:
    def __init__(self, task: Task) -> None:
        earlier, found = task.cursor or Cursor("", 0, 0, fingerprint=-1), task.file
        was_interrupted = (earlier.size, earlier.modified_ns) == (UNFINISHED, found.modified_ns)
        goes_on = earlier.fingerprint == 0 and (was_interrupted or _is_database(found))
        state = json.loads(earlier.state) if goes_on else {}
        self.source = earlier.source if goes_on else None
        self.skipped: list[Skipped] = []
        self._task, self._from_start, self._skips = task, not goes_on, 0
        self._done: dict[str, str] = state.get("sessions", {})
        self._unknown = Counter[str](state.get("unknown", {}))
        self._batches: list[Batch] = []
        self._listed: list[CatalogEntry] = []
        self._characters = 0

    def add(self, entry: _Entry, number: int) -> None:
        if entry.source is None:
            self._skip(number)
            return
        reader = cast(TreeReader, reading.reader_for(entry.source, self._task, {}, None))
        session, self.source = reader.session_of(entry.record), entry.source.name
        if self._done.get(session) == entry.version:
            return
        self._done[session] = entry.version
        if entry.deleted is not None:
            self._listed.append(CatalogEntry(session, None, entry.deleted))
        if not entry.deleted:
            reader.feed(entry.record, number)
            self._unknown += reader.unknown
            if reader.passed_over:
                self._skip(number)
            if reader.messages or reader.notices:
                self._batches.append(reader.batch())
                self._characters += sum(len(said.text) for said in reader.messages.values())

    def is_full(self) -> bool:
        return self._characters >= _CHARACTERS_A_PART or len(self._batches) >= _CONVERSATIONS_A_PART

    def taken(self, size: int) -> Reading:
        found = self._task.file
        state = json.dumps({"sessions": self._done, "unknown": dict(self._unknown.most_common(reading.UNKNOWN_KEPT))})
        cursor = Cursor(found.path, size, found.modified_ns, self.source, state=state)
        part = Reading(self._task, cursor, self._batches, self.skipped, self._from_start, tuple(self._listed))
        self._batches, self._listed, self.skipped, self._characters, self._from_start = [], [], [], 0, False
        return part

    def _skip(self, number: int) -> None:
        self._skips += 1
        if self._skips <= reading.SKIPS_KEPT:
            self.skipped.append(Skipped(self._task.file.path, number, "conversation"))
