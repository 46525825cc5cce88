"""Reading hooks: questions planted on one day for a later text to answer."""

from datetime import date, tzinfo
from typing import Literal, NamedTuple

from convkb.language import tr
from convkb.plans.events import whole_number
from convkb.plans.schedule import Schedule
from convkb.store.notes import Note
from convkb.text.times import local


class Hook(NamedTuple):
    id: str
    question: str
    planted_on: date
    due_on: date | None
    due_text: str
    """The text that answers it, if that was named."""
    status: Literal["planted", "due", "paid"]
    paid_on: date | None
    answer: str

    @property
    def label(self) -> str:
        labels = {"planted": tr("已埋下", "planted"), "due": tr("该回收了", "due"), "paid": tr("已回收", "paid off")}
        return labels[self.status]


def hooks_from(notes: list[Note], schedule: Schedule, done: int, today: date, zone: tzinfo | None) -> list[Hook]:
    """Return the hooks that these notes plant. A note that is `about` another one answers it."""
    answers = {str(note.details()["about"]): note for note in notes if "about" in note.details()}
    planted = {note.key for note in notes if "about" not in note.details()}
    hooks = []
    for note in notes:
        details, answer = note.details(), answers.get(note.key)
        if str(details.get("about")) in planted:
            continue
        unit, number = whole_number(details.get("due_unit")), whole_number(details.get("due_day"))
        due_on = date.fromisoformat(details["due"]) if "due" in details else None
        if unit:
            due_on = due_on or schedule.day_of_unit(unit)
        elif number:
            number = min(number, len(schedule.days))
            due_on, unit = due_on or schedule.days[number - 1], schedule.units_after(number)
        # Tied to a text, a hook waits for the reader: paying it off by the calendar would spoil that text.
        is_due = done + 1 >= unit if unit else due_on is not None and due_on <= today
        hooks.append(
            Hook(
                note.key,
                note.text,
                local(note.about_at, zone).date(),
                due_on,
                schedule.text(unit, unit) if unit else "",
                "paid" if answer else "due" if is_due else "planted",
                local(answer.about_at, zone).date() if answer else None,
                answer.text if answer else "",
            )
        )
    return hooks
