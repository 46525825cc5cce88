"""The one step that a report closes with, if somebody named one, and the doubts that were noted about it."""

from collections.abc import Iterator
from datetime import timedelta
from typing import NamedTuple

from convkb.kinds import Basis
from convkb.knowledge.findings import Quote
from convkb.language import tr
from convkb.pages.diary.material import Material
from convkb.store import insights
from convkb.store.insights import Insight
from convkb.store.notes import Note
from convkb.text.display import in_quotes, one_line

_DOUBTS = ("counter_evidence", "void_condition")
_TODOS_READ = 200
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
        """A guess, or advice that was not weighed against both doubts."""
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
    """The doubts that were noted in the period about something other than its conclusion."""
    noted = material.noted(*_DOUBTS)
    return [note for note in noted if not closing or not _is_about(note, closing)]


def _is_about(note: Note, found: Conclusion) -> bool:
    about = note.details().get("about")
    return not about or about in found.keys


def _candidates(material: Material) -> Iterator[Conclusion]:
    """Most pressing first."""
    for note in reversed(material.noted("next_step")):
        yield Conclusion(note.text, None, (note.key, note.message_key, note.session))
    yield from map(_of_todo, _falling_due(material))
    for work in material.work:
        if work.state == "next":
            said = Quote.of_exchange(work.exchanges[-1])
            yield Conclusion(work.line, said, (work.key, said.message, said.session), work.basis)
    for todo in sorted(material.of_kind("todo"), key=lambda todo: (todo.basis == Basis.GUESS, todo.due or "~")):
        if todo.status == "open" and (todo.due or todo.basis != Basis.GUESS):
            yield _of_todo(todo)


def _falling_due(material: Material) -> list[Insight]:
    day, end = material.last_day, material.period.stamps[1]
    first = str(day - timedelta(days=_PRESSING_DAYS))
    todos = insights.within(material.store, None, ("todo",), statuses=("open",), latest=_TODOS_READ)
    known = (todo for todo in todos if todo.said_at < end and material.covers(todo.session))
    due = (todo for todo in known if first <= (todo.due or "") <= str(day))
    return sorted(due, key=lambda todo: todo.due or "", reverse=True)


def _of_todo(todo: Insight) -> Conclusion:
    words = todo.gist or _quoted(todo.quote)
    due = tr(f"（{todo.due} 到期）", f" (due {todo.due})") if todo.due else ""
    return Conclusion(words + due, Quote.of_insight(todo), (todo.key, todo.message, todo.session), todo.basis)


def _quoted(text: str) -> str:
    return in_quotes(one_line(text, 100))
