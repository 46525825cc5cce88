"""Deciding which session a generic file is. Such files have no session id, and many are called chat.jsonl."""

import json
import os
import zlib
from collections import defaultdict
from collections.abc import Sequence
from functools import cached_property

from convkb.ingest import reading
from convkb.sources.records import Json, Said
from convkb.sources.registry import GENERIC
from convkb.store import cursors
from convkb.store.connection import Store
from convkb.store.cursors import Cursor
from convkb.text.keys import make_key

_OPENING, _OPENING_LENGTH = "opening", 8
_SUFFIX_LENGTH = 6


def note_opening(state: Json, masked: Sequence[Said]) -> None:
    """Keep checksums of a file's first messages in its cursor's state, so that a renamed or copied file is known.

    They are taken after masking, or they would confirm a guess at a password.
    """
    opening = state.setdefault(_OPENING, [])
    for said in masked[: _OPENING_LENGTH - len(opening)]:
        opening.append(zlib.crc32(f"{None if said.time_is_guessed else said.sent_at} {said.role} {said.text}".encode()))


class Namer:
    def __init__(self, store: Store) -> None:
        self._store = store

    def named(self, result: reading.Reading) -> reading.Reading:
        """Return the reading, done again under another session if the file's name is not the right one."""
        cursor, earlier = result.cursor, result.task.cursor
        if not cursor or cursor.source != GENERIC.name or not _opening(cursor) or (earlier and _opening(earlier)):
            return result
        session = self._session_of(cursor)
        return result if session == cursor.session else reading.read(result.task._replace(session=session))

    def _session_of(self, cursor: Cursor) -> str | None:
        name = os.path.basename(cursor.path)
        for other in self._by_first_message[_opening(cursor)[0]]:
            if _begin_alike(cursor, other) and (os.path.basename(other.path) == name or not os.path.exists(other.path)):
                return other.session  # copied, moved or renamed
        namesakes = (
            other for other in cursors.of_session(self._store, cursor.session or "") if other.path != cursor.path
        )
        if any(other.source != GENERIC.name or not _begin_alike(cursor, other) for other in namesakes):
            return f"{cursor.session}-{make_key('', cursor.path)[:_SUFFIX_LENGTH]}"
        return cursor.session

    @cached_property
    def _by_first_message(self) -> defaultdict[int, list[Cursor]]:
        known = defaultdict(list)
        for cursor in cursors.of_source(self._store, GENERIC.name):
            for first in _opening(cursor)[:1]:
                known[first].append(cursor)
        return known


def _opening(cursor: Cursor) -> list[int]:
    opening: list[int] = json.loads(cursor.state).get(_OPENING, [])
    return opening


def _begin_alike(one: Cursor, other: Cursor) -> bool:
    return all(mine == theirs for mine, theirs in zip(_opening(one), _opening(other), strict=False))
