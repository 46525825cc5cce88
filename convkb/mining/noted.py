"""Notes of a kind of insight become insights, so every view shows them like mined ones."""

from datetime import tzinfo

from convkb.judge.criteria import Criteria
from convkb.judge.cues import QUALIFIERS
from convkb.judge.own_words import speech_in
from convkb.language import tr
from convkb.store import entries, insights, messages, notes
from convkb.store.connection import Store
from convkb.store.insights import NewInsight
from convkb.store.messages import Message
from convkb.store.notes import Note
from convkb.text import keys
from convkb.text.fold import fold
from convkb.text.periods import find_due
from convkb.text.times import local
from convkb.text.words import content_words

_CONFIDENCE = {"person": 1.0, "assistant": 0.8, "model": 0.65}


def insight_key(note: Note) -> str:
    return keys.INSIGHT + note.key[1:]


def make_insights(store: Store, criteria: Criteria, zone: tzinfo | None) -> None:
    """Inside the caller's transaction. A note whose message is hidden or gone gives none."""
    for note in notes.without_insight(store, criteria.kinds):
        message = messages.by_key(store, note.message_key) if note.message_key else None
        if message or not note.message_key:
            insights.add(store, [_insight(note, message, criteria, zone)])
            entries.queue(store, [note.message_key or insight_key(note)])


def _insight(note: Note, message: Message | None, criteria: Criteria, zone: tzinfo | None) -> NewInsight:
    quote, details = note.quote or note.text, note.details()
    qualifiers = {
        hit.cue.kind for hit in criteria.cues.hits(fold(message.text[:1000] if message else quote), QUALIFIERS)
    }
    is_typed = message.origin == "typed" and message.role == "user" if message else note.origin == "person"
    if not is_typed or (message and fold(quote) not in speech_in(message.text).own):
        qualifiers.add("pasted")
    said_at = message.sent_at if message else note.about_at
    due = find_due(f"{note.text} {quote}", local(said_at, zone)) if note.kind == "todo" else None
    authors = {
        "person": tr("你自己记的", "noted by you"),
        "assistant": tr("助手补记", "noted by the assistant"),
        "model": tr("本地模型补记", "noted by the local model"),
    }
    return NewInsight(
        insight_key(note),
        message.id if message else None,
        said_at,
        note.kind,
        details.get("confidence", _CONFIDENCE[note.origin]),
        quote,
        "",
        authors[note.origin] + (f"{tr('：', ': ')}{note.text}" if note.text != quote else ""),
        " ".join(sorted(qualifiers)),
        details.get("due") or (due.isoformat() if due else None),
        note.origin,
        " ".join(dict.fromkeys(content_words(f"{quote}\n{note.text}", criteria.user_dictionary))),
    )
