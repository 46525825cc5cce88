"""All that was said or noted about each plan. Remarks are read from the archive each time, so `forget` reaches them."""

from collections.abc import Iterator
from datetime import date, timedelta
from typing import NamedTuple

from convkb.config.environment import Environment
from convkb.judge import plan_remarks
from convkb.judge.own_words import speech_in
from convkb.judge.plan_remarks import Reported
from convkb.plans.schedule import Schedule
from convkb.store import insights, messages, notes, search_index, sessions
from convkb.store.connection import Store
from convkb.store.messages import Message
from convkb.store.notes import Note
from convkb.text.display import excerpt, one_line
from convkb.text.fold import fold
from convkb.text.times import Period, local, stamp
from convkb.text.tokens import phrase

OVERRUN = timedelta(days=30)
"""How long after its last day remarks still count for a plan."""
_MOST_MENTIONS = 5000
_REPLIES_READ = 3


class Event(NamedTuple):
    at: str
    day: date
    kind: str
    """done, partly, note, or a load: heavy, light or pace."""
    words: str
    id: str
    """Of the message, insight or note."""
    is_quote: bool
    reached: int | None = None
    """The last unit that is finished, or for `partly` the one that was begun."""
    corrects: bool = False
    """Whether it may also move progress back."""


class Concept(NamedTuple):
    term: str
    asked_on: date
    times: int
    definition: str | None
    id: str


class Record:
    """One plan's share of the store."""

    def __init__(self, store: Store, env: Environment, schedule: Schedule) -> None:
        self.schedule, self.plan, self.name = schedule, schedule.plan, fold(schedule.plan.name)
        last = max(self.plan.first_day, min(schedule.last_day + OVERRUN, env.now.date()))
        self.period = Period.of_days(self.plan.first_day, last, env.zone)
        self.sessions = _sessions_naming(store, self.plan.name, self.period)
        self.events: list[Event] = []
        self.hooks: list[Note] = []
        self.concepts: list[Concept] = []

    def is_finished(self) -> bool:
        return self.plan.units in [*progress_by_day(self.events).values()][-1:]

    def add_progress(self, reported: Reported, event: Event) -> None:
        """A number beyond the plan is about something else."""
        number = self.schedule.days_through(event.day) if reported.counts == "today" else reported.number
        if 0 < number <= (self.plan.units if reported.counts == "unit" else len(self.schedule.days)):
            reached = number if reported.counts == "unit" else self.schedule.units_after(number)
            self.events.append(event._replace(kind="done" if reported.finished else "partly", reached=reached))


def progress_by_day(events: list[Event]) -> dict[date, int]:
    """Units finished by the end of each day that has a report. Only a correction moves back."""
    done, by_day = 0, {}
    for event in events:
        if event.kind == "done" and event.reached is not None:
            done = by_day[event.day] = event.reached if event.corrects else max(done, event.reached)
    return by_day


def records_of(store: Store, env: Environment, schedules: list[Schedule]) -> list[Record]:
    records = [Record(store, env, schedule) for schedule in schedules]
    if not records:
        return []
    said = {turn.id: turn for record in records for turn in messages.within(store, record.period, "user")}
    turns = [turn for turn in said.values() if turn.origin == "typed" and turn.sent_at <= stamp(env.now)]
    # In one order, since a plan that is finished takes no more remarks.
    timeline: list[Message | Note] = [*turns, *notes.within(store, None, ("progress", "hook", "concept"))]
    for entry in sorted(timeline, key=lambda each: each.about_at if isinstance(each, Note) else each.sent_at):
        if isinstance(entry, Note):
            _take_note(env, records, entry)
        else:
            _take_progress(store, env, records, entry)
    for record in records:
        _take_pace(store, env, record, records)
        record.events.sort(key=lambda event: event.at)
        asked = (turn for turn in turns if turn.session in record.sessions and record.period.holds(turn.sent_at))
        record.concepts = _merged([*(found for turn in asked for found in _asked(store, env, turn)), *record.concepts])
    return records


def _sessions_naming(store: Store, name: str, period: Period) -> set[str]:
    query, scope = phrase(name), search_index.Scope(*period.stamps)
    entries = search_index.latest(store, query, scope, _MOST_MENTIONS) if query else []
    named = {found.session for found in sessions.by_id(store, {entry.session_id for entry in entries}).values()}
    prompted = (
        prompt.session for prompt in messages.scheduled_within(store, period) if fold(name) in fold(prompt.text)
    )
    return {*named, *prompted, *sessions.in_project(store, name)}


def _meant(candidates: list[Record], text: str, session: str | None) -> Record | None:
    """The plan that the words name, else the one that their session names, else the only one. Never a guess."""
    named = [record for record in candidates if record.name in text]
    if named:
        longest = max(named, key=lambda record: len(record.name))
        return longest if all(record.name in longest.name for record in named) else None
    likely = [record for record in candidates if session in record.sessions] or candidates
    return likely[0] if len(likely) == 1 else None


def _running(records: list[Record], at: str) -> list[Record]:
    return [record for record in records if record.period.holds(at) and not record.is_finished()]


def _own_words(store: Store, turn: Message) -> str:
    replies = (earlier.text for earlier in messages.before(store, turn, 4) if earlier.role == "assistant")
    return speech_in(turn.text, replies).own


def _take_progress(store: Store, env: Environment, records: list[Record], turn: Message) -> None:
    folded, units = fold(turn.text[:4000]), {fold(record.plan.unit) for record in records}
    if not plan_remarks.MAY_BE_PROGRESS.search(folded) or not any(plan_remarks.progress_in(folded, u) for u in units):
        return
    own, running = _own_words(store, turn), _running(records, turn.sent_at)
    if any(record.name in own for record in records) and not any(record.name in own for record in running):
        return
    found = {record: plan_remarks.progress_in(own, fold(record.plan.unit)) for record in running}
    if record := _meant([record for record in running if found[record] or record.name in own], own, turn.session):
        for reported in found[record]:
            words = excerpt(turn.text, reported.start)
            event = Event(turn.sent_at, local(turn.sent_at, env.zone).date(), "", words, turn.key, True)
            record.add_progress(reported, event)
            record.sessions.add(turn.session)


def _take_note(env: Environment, records: list[Record], note: Note) -> None:
    details, day, text = note.details(), local(note.about_at, env.zone).date(), fold(note.text)
    # Notes from long before belong to an earlier plan, perhaps of the same name.
    records = [each for each in records if day >= each.plan.first_day - OVERRUN]
    record = next((each for each in records if any(hook.key == details.get("about") for hook in each.hooks)), None)
    if "plan" in details:
        record = next((each for each in records if each.name == fold(str(details["plan"]))), record)
    elif record is None:
        near = [each for each in records if day <= each.schedule.last_day + OVERRUN]
        record = _meant(_running(records, note.about_at) or near, text, note.session)
    if record is None:
        return
    if note.kind == "hook":
        record.hooks.append(note)
    elif note.kind == "concept":
        term, _, rest = note.text.replace("：", ":", 1).partition(":")
        term, definition = (str(details["term"]), note.text) if "term" in details else (term, rest)
        explained = definition.strip() if definition != term and details.get("explained") is not False else ""
        record.concepts.append(Concept(one_line(term, 40), day, 0, explained or None, note.key))
    else:
        _take_progress_note(record, note, day)


def _take_progress_note(record: Record, note: Note, day: date) -> None:
    details, count = note.details(), len(record.events)
    event = Event(note.about_at, day, "note", note.text, note.key, False)
    unit, number = whole_number(details.get("unit")), whole_number(details.get("day"))
    finished = details.get("finished") is not False
    if unit is not None and unit <= record.plan.units:
        corrects = finished and note.origin == "person"
        record.events.append(event._replace(kind="done" if finished else "partly", reached=unit, corrects=corrects))
    elif number:
        record.add_progress(Reported("day", number, finished, 0), event)
    else:
        for reported in plan_remarks.progress_in(fold(note.text), fold(record.plan.unit)):
            record.add_progress(reported, event)
    if (load := plan_remarks.load_in(fold(note.text))) != "pace":
        record.events.append(event._replace(kind=load))
    if len(record.events) == count:
        record.events.append(event)


def whole_number(detail: object) -> int | None:
    written = str(detail)
    return int(written) if written.isdecimal() and len(written) < 8 else None


def _take_pace(store: Store, env: Environment, record: Record, records: list[Record]) -> None:
    """A full day is full for every plan, unless the remark names another."""
    until = record.events[-1].at if record.is_finished() else stamp(env.now)
    for insight in insights.within(store, record.period, ("pace",)):
        text = fold(insight.quote)
        is_for_another = record.name not in text and any(other.name in text for other in records)
        is_copied = insight.origin == "rules" and (insight.has("pasted") or insight.has("group"))
        if insight.said_at <= until and not is_for_another and not is_copied:
            day, load = local(insight.said_at, env.zone).date(), plan_remarks.load_in(text)
            record.events.append(Event(insight.said_at, day, load, insight.quote, insight.key, True))


def _asked(store: Store, env: Environment, turn: Message) -> Iterator[Concept]:
    if not plan_remarks.MAY_ASK.search(fold(turn.text[:4000])):
        return
    for start, end in plan_remarks.terms_in(_own_words(store, turn)):
        term, definition = turn.text[start:end].strip(), None
        for reply in messages.after(store, turn, _REPLIES_READ):
            if reply.role != "assistant":
                break
            if span := plan_remarks.definition_in(fold(reply.text), fold(term)):
                definition = one_line(reply.text[slice(*span)].replace("**", "").strip(" #>-*"), 300)
                break
        yield Concept(term, local(turn.sent_at, env.zone).date(), 1, definition, turn.key)


def _merged(concepts: list[Concept]) -> list[Concept]:
    """One for each term, with the last definition in the list."""
    merged: dict[str, Concept] = {}
    for concept in concepts:
        known = merged.get(fold(concept.term), concept._replace(times=0))
        best = concept if concept.definition else known
        first = min(known.asked_on, concept.asked_on)
        merged[fold(concept.term)] = best._replace(asked_on=first, times=known.times + concept.times)
    return sorted(merged.values(), key=lambda concept: concept.asked_on)
