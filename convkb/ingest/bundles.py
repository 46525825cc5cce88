"""Reading a bundle: a file that holds many whole conversations, such as a web app's export or an app's database.

It may hold years, so it is handed on in parts. The cursor lists the conversations that are done, each with a version,
and one whose version has changed is read again whole. A conversation of the CodeBuddy editor is a bundle of one.
"""

import json
import sqlite3
from collections import Counter
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple, cast

from convkb.ingest import exports, lines, reading
from convkb.ingest.reading import Reading, Task
from convkb.sources import app_database, cherry, editor
from convkb.sources.discovery import CHERRY_STORE, OPENCLAW_STORE, Found, is_editor_index
from convkb.sources.fields import object_of
from convkb.sources.records import Batch, CatalogEntry, Json
from convkb.sources.registry import EDITOR, EXPORTS, SOURCES, Source
from convkb.sources.trees import TreeReader
from convkb.store.cursors import UNFINISHED, UNTRUSTED, Cursor, Skipped
from convkb.text.keys import make_key

_CHARACTERS_A_PART = 2 << 20
_CONVERSATIONS_A_PART = 500


class _Conversation(NamedTuple):
    source: Source | None
    """None for what no reader recognises."""
    session: str = ""
    version: str = ""
    records: Iterable[Json | str] = ()
    """As `lines.decode` gives them."""
    position: int = 0
    """How many of the file's bytes are read, where that is known."""
    deleted: bool | None = None
    """None where the file does not tell."""


def read(task: Task) -> Iterator[tuple[Reading, int]]:
    """Yield each part, with how many of the file's bytes are done."""
    found, parts, fault = task.file, _Parts(task), None
    try:
        for number, conversation in enumerate(_conversations(found), 1):
            parts.add(conversation, number)
            if parts.is_full():
                yield parts.take(UNFINISHED), conversation.position
    except exports.BadExport as error:
        fault = str(error)
    except (OSError, sqlite3.Error) as error:
        yield reading.failed(task, error), found.size
        return
    if parts.skipped and not parts.source:
        parts.skipped, fault = [], fault or "unknown export"
    parts.skipped += [Skipped(found.path, 0, fault)] if fault else []
    yield parts.take(found.size), found.size


def _conversations(file: Found) -> Iterator[_Conversation]:
    path = Path(file.path)
    if is_editor_index(file.path, file.source):
        yield _tree(EDITOR, editor.conversation(path), "")
    elif file.path.endswith(OPENCLAW_STORE):
        for session, version, events in app_database.openclaw_sessions(path):
            yield _Conversation(SOURCES["openclaw"], session, version, map(lines.decode, events))
    elif file.path.endswith(CHERRY_STORE):
        for record in cherry.conversations(path):
            # The rows' random ids are stored nowhere, so this hash confirms no guess at a password.
            chat = _tree(SOURCES["cherry"], record, make_key("", record))
            yield chat._replace(deleted=bool(record.get("deleted_at")))
    else:
        for number, (value, position) in enumerate(exports.conversations(file.path)):
            record = object_of(value)
            source = next((source for source in EXPORTS if source.reader_class().recognises(record)), None)
            yield _tree(source, record, str(number))._replace(position=position) if source else _Conversation(None)


def _tree(source: Source, record: Json, version: str) -> _Conversation:
    return _Conversation(source, cast(type[TreeReader], source.reader_class()).session_of(record), version, [record])


class _Parts:
    """Collects the conversations of one file until there are enough for a commit."""

    def __init__(self, task: Task) -> None:
        earlier, found = task.cursor or Cursor("", 0, 0, fingerprint=UNTRUSTED), task.file
        was_interrupted = (earlier.size, earlier.modified_ns) == (UNFINISHED, found.modified_ns)
        has_versions = found.path.endswith((CHERRY_STORE, OPENCLAW_STORE))
        goes_on = earlier.fingerprint == 0 and (was_interrupted or has_versions)
        state = json.loads(earlier.state) if goes_on else {}
        self.source = earlier.source if goes_on else None
        self.skipped: list[Skipped] = []
        self._task, self._from_start, self._skips = task, not goes_on, 0
        self._done: dict[str, str] = state.get("sessions", {})
        self._unknown = Counter[str](state.get("unknown", {}))
        self._batches: list[Batch] = []
        self._catalog: list[CatalogEntry] = []
        self._characters = 0

    def add(self, conversation: _Conversation, number: int) -> None:
        source, session, version, records, _, deleted = conversation
        if source is None:
            self._skip(number)
            return
        self.source = source.name
        if self._done.get(session) == version:
            return
        self._done[session] = version
        if deleted is not None:
            self._catalog.append(CatalogEntry(session, None, deleted))
        reader = reading.reader_for(source, self._task, {"session": session})
        for line, record in enumerate(() if deleted else records, 1):
            if isinstance(record, dict):
                reader.feed(record, line)
            else:
                reader.passed_over.append(line)
        self._unknown += reader.unknown
        if reader.passed_over or reader.is_lost:
            self._skip(number)
        if reader.messages or reader.notices or reader.retracted:
            self._batches.append(reader.batch())
            self._characters += sum(len(said.text) for said in reader.messages.values())

    def is_full(self) -> bool:
        return self._characters >= _CHARACTERS_A_PART or len(self._batches) >= _CONVERSATIONS_A_PART

    def take(self, size: int) -> Reading:
        """Return what has been collected, and start on the next part."""
        found = self._task.file
        state = json.dumps({"sessions": self._done, "unknown": dict(self._unknown.most_common(reading.UNKNOWN_KEPT))})
        cursor = Cursor(found.path, size, found.modified_ns, self.source, state=state)
        part = Reading(self._task, cursor, self._batches, self.skipped, self._from_start, self._catalog)
        self._batches, self._catalog, self.skipped, self._characters, self._from_start = [], [], [], 0, False
        return part

    def _skip(self, number: int) -> None:
        self._skips += 1
        if self._skips <= reading.SKIPS_KEPT:
            self.skipped.append(Skipped(self._task.file.path, number, "conversation"))
