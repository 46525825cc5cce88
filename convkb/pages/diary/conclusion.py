"""The one step that a report closes with, if somebody named one, and the doubts that were noted about it."""

from collections.abc import Iterator
from datetime import timedelta
from typing import NamedTuple

from convkb.kinds import Basis, State
from convkb.knowledge import work
from convkb.knowledge.findings import Quote
from convkb.language import tr
from convkb.pages.diary.material import Material
from convkb.store.items import Item
from convkb.store.notes import Note
from convkb.text.display import in_quotes, one_line

_DOUBTS = ("counter_evidence", "void_condition")
# A todo that is overdue for longer has been passed over already; it stays on the task board.
_PRESSING_DAYS = 3


class Conclusion(NamedTuple):
    step: str
    evidence: Quote | None
    """None for a step that was noted as advice."""
    keys: tuple[str | None, ...]
    """The ids by which a note can say that it is about this conclusion."""
    basis: str = Basis.REVIEWED
    counter_evidence: str = ""
    void_condition: str = ""

    @property
    def is_uncertain(self) -> bool:
        """Return whether it is a guess, or advice that was not weighed against both doubts."""
        is_weighed = bool(self.counter_evidence and self.void_condition)
        return not is_weighed and (self.evidence is None or self.basis == Basis.GUESS)

    def as_json(self) -> dict[str, object]:
        return {
            "id": self.keys[0],
            "text": self.step,
            "evidence": self.evidence._asdict() if self.evidence else None,
            "counter_evidence": self.counter_evidence,
            "void_condition": self.void_condition,
            "uncertain": self.is_uncertain,
        }


def conclusion(material: Material) -> Conclusion | None:
    found = next(_candidates(material), None)
    if found is None:
        return None
    for note in material.noted(*_DOUBTS):
        if _is_about(note, found):
            text = note.text + (_quoted(note.quote) if note.quote and note.quote != note.text else "")
            is_counter = note.kind == "counter_evidence"
            found = found._replace(counter_evidence=text) if is_counter else found._replace(void_condition=text)
    return found


def other_doubts(material: Material, closing: Conclusion | None) -> list[Note]:
    """Return the doubts that were noted in the period about something other than its conclusion."""
    noted = material.noted(*_DOUBTS)
    return [note for note in noted if not closing or not _is_about(note, closing)]


def _is_about(note: Note, found: Conclusion) -> bool:
    about = note.details().get("about")
    return not about or about in found.keys


def _candidates(material: Material) -> Iterator[Conclusion]:
    """Yield the possible steps, the most pressing first."""
    for note in reversed(material.noted("next_step")):
        yield Conclusion(note.text, None, (note.key, note.message_key, note.session))
    first, last = str(material.last_day - timedelta(days=_PRESSING_DAYS)), str(material.last_day)
    known = [item for item in work.unfinished(material.store) if any(material.covers(x.session) for x in item.said)]
    known = [item for item in known if item.first_seen < material.period.stamps[1]]
    yield from (_of_work(item) for item in known[::-1] if first <= (item.due or "") <= last)
    fresh = [item for item in known if material.period.holds(item.said[-1].said_at)]
    checked = [item for item in (*material.work, *fresh) if item.is_open and item.basis != Basis.GUESS]
    yield from map(_of_work, sorted(checked, key=lambda item: (not item.next_step, item.state != State.OPEN)))
    yield from (_of_work(item) for item in fresh if item.due)


def _of_work(item: Item) -> Conclusion:
    words, said = item.wording if item.reviewed_at else _quoted(item.wording), item.said[-1]
    step = tr("：", ": ").join(filter(None, (words, item.next_step)))
    due = tr(f"（{item.due} 到期）", f" (due {item.due})") if item.due else ""
    return Conclusion(step + due, Quote.of_exchange(said), (item.id, said.insight, said.key, said.session), item.basis)


def _quoted(text: str) -> str:
    return in_quotes(one_line(text, 100))
