"""Masking what a reader hands on, before any of it is stored.

A secret can be repeated long after the run that met it. The cursor therefore keeps where in the transcript each one
stands, and the next run reads them from there: even a hash would give a weak password away.
"""

import json
from collections import Counter
from contextlib import suppress

from convkb.ingest import lines, naming
from convkb.ingest.archiving import SHORT_FIELD
from convkb.ingest.reading import Reading
from convkb.sources.records import Batch
from convkb.sources.registry import GENERIC
from convkb.store import archive, masking, tombstones
from convkb.store.connection import Store
from convkb.store.tombstones import Tombstones
from convkb.text.secrets.conversation import Conversation, speaks_of_secrets

_FAILURE_LINES = 5
_PLACES, _PLACES_KEPT = "secrets at", 500
_TURNS_RECALLED = 6
_LENGTHS_TRIED = 120


def masked(store: Store, raw: Reading) -> tuple[Reading, dict[str, list[str]]]:
    """Return the reading with its secrets masked, and the secrets that are new in it by session."""
    if not (raw.cursor and raw.batches):
        return raw, {}
    state = json.loads(raw.cursor.state)
    known = _read_at(raw.cursor.path, state.get(_PLACES, []))
    batches, found = [], {}
    for batch in raw.batches:
        conversation = Conversation(known)
        for role, text in () if batch.opens_file else masking.last_turns(store, batch.session, _TURNS_RECALLED):
            conversation.hear(role, text)
        batches.append(_masked_batch(conversation, batch))
        if new := [value for value in conversation.secrets if value not in known]:
            found[batch.session] = new
    if raw.cursor.source == GENERIC.name:
        naming.note_opening(state, batches[0].messages)
    if found and raw.cursor.byte_offset:  # a bundle has none, and its sessions are read whole
        state[_PLACES] = [*state.get(_PLACES, []), *_places(raw, found[batches[0].session])][-_PLACES_KEPT:]
    return raw._replace(batches=batches, cursor=raw.cursor._replace(state=json.dumps(state))), found


def keep_forgotten(store: Store, raw: list[Batch], masked: list[Batch], forgotten: Tombstones) -> bool:
    """Add tombstones for copies of forgotten messages that are now masked differently. Return whether there were any.

    A copy with another id is known by its time and length, and other masking changes the length, so near ones are
    tried.
    """
    copies = []
    for before, after in zip(raw, masked, strict=True) if forgotten else ():
        moments = Counter((said.role, said.sent_at) for said in after.messages)
        stored = archive.stored(store, (said.key for said in after.messages))
        for written, said in zip(before.messages, after.messages, strict=True):
            is_told_by_time = moments[said.role, said.sent_at] == 1 and not said.sent_at.endswith(":00:00.000Z")
            if said.key in stored or said.time_is_guessed or not is_told_by_time:
                continue
            if written.text != said.text or speaks_of_secrets(written.text):
                sizes = (len(written.text), len(said.text))
                lengths = {n for size in sizes for n in range(max(1, size - _LENGTHS_TRIED), size + _LENGTHS_TRIED)}
                hashes = (tombstones.moment_hash(said.role, said.sent_at, " " * n) for n in lengths)
                copies += [said.key] if any(forgotten.has(tombstones.MOMENT, one) for one in hashes) else []
    tombstones.add(store, tombstones.MESSAGE, copies)
    return bool(copies)


def _masked_batch(conversation: Conversation, batch: Batch) -> Batch:
    """Return the batch masked in two passes, since a value may stand bare before anything shows it to be a secret."""
    turns = [conversation.hear(said.role, said.text)[0] for said in batch.messages]
    others = [batch.title and batch.title.text, *(outcome.error for outcome in batch.outcomes)]
    others += (text for call in batch.calls for text in (call.name, call.target))
    once = {text: conversation.read(text) for text in dict.fromkeys(others) if text}
    # Cut only now, so that half a secret is not left unrecognised.
    short = {text: conversation.without_repeats(read)[:SHORT_FIELD] for text, read in once.items()} | {"": ""}
    return batch._replace(
        title=batch.title and batch.title._replace(text=short[batch.title.text]),
        messages=[
            said._replace(text=conversation.without_repeats(turn))
            for said, turn in zip(batch.messages, turns, strict=True)
        ],
        calls=[call._replace(name=short[call.name], target=short[call.target]) for call in batch.calls],
        outcomes=[
            o._replace(error="\n".join(short[o.error].split("\n")[:_FAILURE_LINES])) if o.error else o
            for o in batch.outcomes
        ],
    )


def _places(raw: Reading, values: list[str]) -> list[tuple[int, int]]:
    """Return the offset and size of each value in the stretch that was read, as JSON spells it there."""
    start = raw.task.cursor.byte_offset if raw.task.cursor and not raw.from_start else 0
    places = []
    with suppress(OSError, lines.Undecodable), lines.opened(raw.task.file.path) as file:
        file.seek(start)
        data = file.read(raw.cursor.byte_offset - start if raw.cursor else 0)
        for value in values[-_PLACES_KEPT:]:
            plain, escaped = (json.dumps(value, ensure_ascii=only_ascii)[1:-1] for only_ascii in (False, True))
            for spelling in dict.fromkeys((plain, escaped, plain.replace("/", "\\/"), plain.replace("&", "\\u0026"))):
                if (offset := data.find(spelling.encode())) >= 0:
                    places.append((start + offset, len(spelling.encode())))
                    break
    return places


def _read_at(path: str, places: list[list[int]]) -> list[str]:
    """Return the values that stand at these places in the transcript."""
    values: list[str] = []
    if places:
        with suppress(OSError, lines.Undecodable), lines.opened(path) as file:
            for offset, size in places:
                file.seek(offset)
                with suppress(ValueError):
                    values += filter(None, [json.loads(b'"%s"' % file.read(size))])
    return values
