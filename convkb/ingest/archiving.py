"""Putting a batch into the archive: nothing twice, and nothing that was forgotten."""

from collections.abc import Iterable, Sequence

from convkb.origins import PERSONS_OWN, Event, Origin
from convkb.sources.projects import project_of
from convkb.sources.records import Batch, CatalogEntry, Said
from convkb.store import archive, ownership, tombstones
from convkb.store.connection import Store
from convkb.store.tombstones import Tombstones
from convkb.text.secrets import mask

SHORT_FIELD = 400
"""The most characters kept of a title, or of a tool call's target or error."""


def add(store: Store, batch: Batch, forgotten: Tombstones) -> int:
    """Store a batch inside the caller's transaction, and return the number of new turns."""
    if forgotten:
        batch = _without_forgotten(store, batch, forgotten)
    has_news = batch.messages or batch.calls or batch.outcomes or batch.retracted or batch.title or batch.rewound
    if not (has_news or (batch.notices and archive.stored(store, batch.notices))):
        return 0
    about = (batch.source, batch.cwd, project_of(batch.cwd), batch.parent, batch.agent, batch.rewritten_ids)
    session_id = archive.open_session(store, batch.session, about)
    if batch.title:
        archive.set_title(store, batch.session, *batch.title)
    batch = _under_stored_keys(store, session_id, batch)
    stored = archive.stored(store, {key for said in batch.messages for key in (said.key, *said.resends)})
    messages, sent_again = _without_regenerated(batch.messages, stored)
    new = [said for said in messages if said.key not in stored]
    again = [said for said in messages if said.key in stored]

    archive.add_messages(store, session_id, ((*said[:6], *_sender_of(said), said.unwrapped) for said in new))
    changed_at = [said.sent_at for said in new] + _retract(store, session_id, batch)
    archive.hold(store, session_id, ((stored[s.key].id, _time_of(s, stored[s.key]), s.position) for s in again))
    if owners := {stored[said.key].session_id for said in again} - {session_id}:
        ownership.mark_sharing(store, {session_id, *owners})
    ownership.settle(store, session_id)
    changed_at += _update_own(store, session_id, again) + _reclassify(store, session_id, batch, sent_again)

    # Most calls succeed within their batch. Storing that with the call saves an update for each.
    called = {call.key for call in batch.calls}
    succeeded = {outcome.key for outcome in batch.outcomes if outcome.error is None and outcome.key in called}
    archive.add_calls(store, session_id, batch.calls, succeeded)
    archive.set_outcomes(store, (o for o in batch.outcomes if o.error is not None or o.key not in succeeded))
    changed_at += (call.called_at for call in batch.calls if call.name == Event.PICKED)
    if failed := [outcome.key for outcome in batch.outcomes if outcome.error is not None]:
        changed_at += filter(None, [archive.earliest_call(store, failed)])
    if changed_at:
        archive.mark_unmined(store, session_id, min(changed_at))
    archive.update_span(store, session_id)
    return sum(said.origin in (*PERSONS_OWN, Origin.GUEST) for said in new)


def apply_catalog(store: Store, entries: Iterable[CatalogEntry], forgotten: Tombstones) -> None:
    """Take over an app's titles and deletions. It rewrites its catalog at every turn, so most are passed over."""
    listed = archive.listings(store)
    latest = {entry.session: entry for entry in entries if entry.session in listed}
    for session, title, deleted in latest.values():
        old_title, old_rank, was_deleted = listed[session]
        is_new = title and title.rank >= old_rank and title != (old_title, old_rank)
        if title and is_new and not forgotten.has(tombstones.TITLE, session):
            archive.set_title(store, session, mask(title.text)[:SHORT_FIELD], title.rank)
        if deleted != was_deleted:
            after_hiding(store, archive.set_deleted_in_app(store, session, deleted))


def after_hiding(store: Store, session_ids: list[int]) -> None:
    """Queue sessions that were just hidden or shown again. A fork takes over what a hidden one shared with it."""
    for session_id in session_ids:
        archive.mark_unmined(store, session_id)
        ownership.settle(store, session_id)


def _without_forgotten(store: Store, batch: Batch, forgotten: Tombstones) -> Batch:
    if forgotten.has(tombstones.SESSION, batch.session):
        # What is said in it later must not come back through a fork either.
        elsewhere = archive.stored(store, (said.key for said in batch.messages))
        tombstones.add(store, tombstones.MESSAGE, (said.key for said in batch.messages if said.key not in elsewhere))
        return Batch(batch.source, batch.session)
    project = project_of(batch.cwd)

    def is_forgotten(said: Said) -> bool:
        return (
            any(forgotten.has(tombstones.MESSAGE, key) for key in (said.key, *said.resends))
            or forgotten.has(tombstones.MOMENT, tombstones.moment_hash(said.role, said.sent_at, said.text))
            or forgotten.cover(project, said.sent_at)
        )

    dropped = {said.key for said in batch.messages if is_forgotten(said)}
    tombstones.add(store, tombstones.MESSAGE, dropped - archive.stored(store, dropped).keys())
    if dropped:
        tombstones.add(store, tombstones.TITLE, [batch.session])  # a title sums up what was said
    return batch._replace(
        title=None if dropped or forgotten.has(tombstones.TITLE, batch.session) else batch.title,
        messages=[said for said in batch.messages if said.key not in dropped],
        calls=[
            call
            for call in batch.calls
            if call.after not in dropped
            and not forgotten.has(tombstones.MESSAGE, call.after or "")
            and not forgotten.has(tombstones.MESSAGE, call.key)
            and not forgotten.cover(project, call.called_at)
        ],
    )


def _under_stored_keys(store: Store, session_id: int, batch: Batch) -> Batch:
    """Return the batch with the stored keys for messages that a copy or a rewritten file gave other ids."""
    is_read_again = batch.opens_file and not archive.is_empty(store, batch.session)
    if not (is_read_again or archive.has_rewritten_ids(store, batch.source)):
        return batch
    known = archive.stored(store, (said.key for said in batch.messages))
    taken, renamed = set(known), {}
    for said in batch.messages:
        if said.key not in known and not said.time_is_guessed:
            words = (said.role, said.sent_at, said.text)
            twins = archive.twins(store, session_id, batch.rewritten_ids, is_read_again, words)
            if twin := next((key for key in twins if key not in taken), None):
                renamed[said.key] = twin
                taken.add(twin)
    return batch._replace(
        messages=[said._replace(key=renamed.get(said.key, said.key)) for said in batch.messages],
        calls=[call for call in batch.calls if call.after not in renamed],
    )


def _without_regenerated(
    messages: Sequence[Said], stored: dict[str, archive.Stored]
) -> tuple[list[Said], dict[str, int]]:
    """Return the messages without turns that were sent again unchanged, and the last line of each such turn by key."""
    texts = {key: message.text for key, message in stored.items()}
    kept, sent_again = [], {}
    for said in messages:
        replaced = next((key for key in said.resends if key in texts), None)
        if replaced and texts[replaced] == said.text and said.key not in stored:
            sent_again[replaced] = said.position
        else:
            texts[said.key] = said.text
            kept.append(said)
    return kept, sent_again


def _retract(store: Store, session_id: int, batch: Batch) -> list[str]:
    keys = set(batch.retracted).difference(said.key for said in batch.messages)
    gone = archive.stored(store, keys).values()
    if gone:
        archive.release(store, session_id, [message.id for message in gone])
    return [message.sent_at for message in gone]


def _update_own(store: Store, session_id: int, again: list[Said]) -> list[str]:
    """Rewrite changed messages that this session owns, and return their times. A fork's copy changes nothing."""
    stored = archive.stored(store, (said.key for said in again))
    changed_at: list[str] = []
    for said in again:
        old = stored[said.key]
        new = old._replace(origin=said.origin, sent_at=_time_of(said, old), position=said.position, text=said.text)
        sender, sender_name = _sender_of(said)
        new = new._replace(sender=sender, sender_name=sender_name, unwrapped=said.unwrapped)
        if old.session_id == session_id and new != old:
            archive.rewrite(store, new)
            changed_at += (old.sent_at, new.sent_at)
    return changed_at


def _reclassify(store: Store, session_id: int, batch: Batch, sent_again: dict[str, int]) -> list[str]:
    """Mark notices and rewound turns, and return their times. A turn sent again after its rewind counts again."""
    origins = dict.fromkeys(set(batch.notices).difference(said.key for said in batch.messages), Origin.NOTICE)
    origins |= dict.fromkeys(sent_again, Origin.TYPED)
    origins |= {key: Origin.REWOUND for key, line in batch.rewound if line > sent_again.get(key, 0)}
    changed = [
        old._replace(origin=origins[key], unwrapped=True)
        for key, old in archive.stored(store, origins).items()
        if old.session_id == session_id
        and old.origin != origins[key]
        and (origins[key] == Origin.NOTICE or old.origin in (Origin.TYPED, Origin.REWOUND))
    ]
    for message in changed:
        archive.rewrite(store, message)
    return [message.sent_at for message in changed]


def _sender_of(said: Said) -> tuple[str | None, str | None]:
    return said.sender.id or None, said.sender.name or None


def _time_of(said: Said, stored: archive.Stored) -> str:
    return stored.sent_at if said.time_is_guessed else said.sent_at
