"""Deciding whose each turn is, where only the whole history can show it: a guest's, a program's or the person's.

What a reader gave is kept beside the result, so every verdict here can be taken back. No part of a turn is cut for
being repeated, since a plugin's preamble looks just like a form or a standing request that the person pastes each day.
"""

from convkb.ingest.clockwork import clockwork_in, shape_of
from convkb.ingest.senders import senders_in
from convkb.origins import PERSONS_OWN, Origin
from convkb.sources.projects import project_of, repository_of
from convkb.sources.records import Said
from convkb.sources.registry import GENERIC, SOURCES
from convkb.store import archive, sifting, state
from convkb.store.connection import Store
from convkb.store.sifting import NoticedKind, Received
from convkb.text.keys import make_key

_EARLIER_PROMPTS = 400
"""How many earlier prompts the new ones are compared with. It bounds the cost of a new turn."""


def sift(store: Store) -> None:
    """Sift the stretches that wait to be mined, or everything when something new was noticed or overruled."""
    with store.transaction():
        _place_old_sessions(store)
        _notice(store)
        sieve = _Sieve(store)
        is_new = state.get(store, state.SIFTED_BY) != sieve.signature
        changed = [
            (message, sifted)
            for message in (sifting.everything(store) if is_new else sifting.waiting(store))
            if (sifted := sieve.sifted(message)) != (message.text, message.origin)
        ]
        for message, (text, origin) in changed:
            sifting.put(store, message, text, origin)
            archive.mark_unmined(store, message.session_id, message.sent_at)
        archive.unindex(store, [message.id for message, _ in changed])
        for session_id in {message.session_id for message, _ in changed}:
            archive.update_span(store, session_id)
        if is_new:
            state.put(store, state.SIFTED_BY, sieve.signature)


def _mended(message: Received) -> tuple[str, str]:
    """Return a message's text and origin as today's reader would give them. Its transcript may be gone."""
    if message.unwrapped:
        return message.received, message.read_as
    stored = Said("", message.role, message.read_as, message.sent_at, 0, message.received)
    mended = SOURCES.get(message.source, GENERIC).reader_class().mended(stored, message.opening)
    return mended.text, mended.origin


class _Sieve:
    def __init__(self, store: Store) -> None:
        found = [entry for entry in sifting.noticed(store) if entry.holds]
        self.signature = make_key("", *sorted((entry.key, entry.sender_ids) for entry in found))
        self._clockwork = {entry.text for entry in found if entry.kind == NoticedKind.CLOCKWORK}
        self._guests = {
            id_ for entry in found if entry.kind == NoticedKind.SENDER for id_ in entry.sender_ids.split("\n")
        }

    def sifted(self, message: Received) -> tuple[str, str]:
        text, origin = _mended(message)
        if message.role != "user" or origin not in PERSONS_OWN:
            return text, origin
        if self._clockwork and shape_of(text) in self._clockwork:
            return text, Origin.MACHINE
        if message.sender in self._guests:
            return text, Origin.GUEST
        return text, Origin.TYPED if message.sender and origin == Origin.GROUP else origin


def _notice(store: Store) -> None:
    prompts, has_senders = [], False
    is_first_look = state.get(store, state.SIFTED_BY) is None
    for message in sifting.prompts(store) if is_first_look else sifting.around_waiting(store, _EARLIER_PROMPTS):
        text, origin = _mended(message)
        has_senders |= message.sender is not None
        if origin in PERSONS_OWN:
            prompts.append((message.sent_at, text))
    if has_senders:
        sifting.replace_senders(store, senders_in(sifting.speakers(store)))
    sifting.add(store, clockwork_in(prompts))


def _place_old_sessions(store: Store) -> None:
    """Give sessions of format 1 their repository and agent, which that format did not know."""
    for session in sifting.old_sessions(store):
        reader, cwd = SOURCES.get(session.source, GENERIC).reader_class(), session.cwd and repository_of(session.cwd)
        agent = reader.agent_of(session.path or "") or reader.agent_of(cwd or "")
        sifting.place_session(store, session.id, cwd, project_of(cwd), agent)
