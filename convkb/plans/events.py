"""Collecting what was said or noted about each plan.

Nothing is stored: what a remark means depends on the plans as they are now, and `forget` has no copy to miss.
The search index picks out the few turns that are worth reading.
"""

from collections.abc import Iterable, Iterator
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
NOTE_KINDS, REMOVAL = ("progress", "hook", "concept"), "plan_removed"
_MOST_MENTIONS = 5000
_MESSAGES_BEFORE, _REPLIES_READ, _CHARACTERS_READ = 4, 3, 4000


class Event(NamedTuple):
    at: str
    day: date
    kind: str
    """done, partly, note, or a load: heavy, light or pace."""
    words: str
    id: str
    """The key of the message, insight or note that it comes from."""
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


class PlanHistory:
    """The events, hooks and terms collected for one plan."""

    def __init__(self, store: Store, env: Environment, schedule: Schedule) -> None:
        self.schedule, self.plan, self.name = schedule, schedule.plan, fold(schedule.plan.name)
        last = max(self.plan.first_day, min(schedule.last_day + OVERRUN, env.now.date()))
        self.period = Period.of_days(self.plan.first_day, last, env.zone)
        self.sessions = _sessions_naming(store, self.plan.name, self.period)
        removals = [note for note in notes.within(store, None, [REMOVAL]) if fold(note.text) == self.name]
        self.since = removals[-1].about_at if removals else ""
        """When a plan of this name was last removed. What was said or noted before belongs to that one."""
        self.earlier_notes = {key for note in removals for key in note.details()["notes"]}
        self.events: list[Event] = []
        self.hooks: list[Note] = []
        self.concepts: list[Concept] = []

    def is_finished(self) -> bool:
        return self.plan.units in [*progress_by_day(self.events).values()][-1:]

    def add_progress(self, reported: Reported, event: Event) -> None:
        """Add the report as an event, unless its number lies beyond the plan."""
        number = self.schedule.days_through(event.day) if reported.counts == "today" else reported.number
        if 0 < number <= (self.plan.units if reported.counts == "unit" else len(self.schedule.days)):
            reached = number if reported.counts == "unit" else self.schedule.units_after(number)
            self.events.append(event._replace(kind="done" if reported.finished else "partly", reached=reached))


def progress_by_day(events: list[Event]) -> dict[date, int]:
    """Return the units finished by the end of each day that has a report. Only a correction moves back."""
    done, by_day = 0, {}
    for event in events:
        if event.kind == "done" and event.reached is not None:
            done = by_day[event.day] = event.reached if event.corrects else max(done, event.reached)
    return by_day


def histories_of(store: Store, env: Environment, schedules: list[Schedule]) -> list[PlanHistory]:
    histories = [PlanHistory(store, env, schedule) for schedule in schedules]
    if not histories:
        return []
    units = {history.plan.unit for history in histories}
    turns = _turns_with(store, env, histories, {*plan_remarks.PROGRESS_WORDS, *units})
    # In one order, since a plan that is finished takes no more remarks.
    timeline: list[Message | Note] = [*turns, *notes.within(store, None, NOTE_KINDS)]
    for entry in sorted(timeline, key=lambda each: each.about_at if isinstance(each, Note) else each.sent_at):
        if isinstance(entry, Note):
            _add_note(env, histories, entry)
        else:
            _add_progress(store, env, histories, entry)
    for history in histories:
        _add_pace(store, env, history, histories)
        history.events.sort(key=lambda event: event.at)
        asking = _turns_with(store, env, [history], plan_remarks.ASKING_WORDS) if history.sessions else []
        asked = (turn for turn in asking if turn.session in history.sessions)
        terms = [found for turn in asked for found in _terms_asked(store, env, turn)]
        history.concepts = _merge_by_term(terms + history.concepts)
    return histories


def _turns_with(store: Store, env: Environment, histories: list[PlanHistory], words: Iterable[str]) -> list[Message]:
    """Return the typed turns within the plans' dates that have one of `words`, oldest first."""
    searchable = [word for word in words if phrase(word)]
    # To the index, day6 is one word.
    numbered = (f"{phrase(f'{word}{digit}')}*" for word in searchable if word.isascii() for digit in range(10))
    query, now = " OR ".join([*map(phrase, searchable), *numbered]), stamp(env.now)
    scopes = (search_index.Scope(*history.period.stamps, role="user") for history in histories)
    hits = (hit for scope in scopes for hit in search_index.latest(store, query, scope, -1))
    found = messages.by_id(store, {hit.message_id for hit in hits if hit.message_id}).values()
    typed = (turn for turn in found if turn.origin == "typed" and turn.sent_at <= now)
    return sorted(typed, key=lambda turn: (turn.sent_at, turn.id))


def _sessions_naming(store: Store, name: str, period: Period) -> set[str]:
    """Return the sessions that mention the plan, or whose project has its name."""
    query, scope = phrase(name), search_index.Scope(*period.stamps)
    entries = search_index.latest(store, query, scope, _MOST_MENTIONS) if query else []
    named = {found.session for found in sessions.by_id(store, {entry.session_id for entry in entries}).values()}
    prompted = (
        prompt.session for prompt in messages.scheduled_within(store, period) if fold(name) in fold(prompt.text)
    )
    return {*named, *prompted, *sessions.in_project(store, name)}


def _plan_meant(candidates: list[PlanHistory], text: str, session: str | None) -> PlanHistory | None:
    """Return the plan that the words name, else the one that their session names, else the only one, or None."""
    named = [history for history in candidates if history.name in text]
    if named:
        longest = max(named, key=lambda history: len(history.name))
        return longest if all(history.name in longest.name for history in named) else None
    likely = [history for history in candidates if session in history.sessions] or candidates
    return likely[0] if len(likely) == 1 else None


def _running(histories: list[PlanHistory], at: str) -> list[PlanHistory]:
    return [each for each in histories if each.period.holds(at) and at > each.since and not each.is_finished()]


def _own_words(store: Store, turn: Message) -> str:
    replies = (
        earlier.text for earlier in messages.before(store, turn, _MESSAGES_BEFORE) if earlier.role == "assistant"
    )
    return speech_in(turn.text, replies).own


def _add_progress(store: Store, env: Environment, histories: list[PlanHistory], turn: Message) -> None:
    folded, units = fold(turn.text[:_CHARACTERS_READ]), {fold(history.plan.unit) for history in histories}
    if not plan_remarks.MAY_BE_PROGRESS.search(folded) or not any(plan_remarks.progress_in(folded, u) for u in units):
        return
    own, running = _own_words(store, turn), _running(histories, turn.sent_at)
    if any(history.name in own for history in histories) and not any(history.name in own for history in running):
        return
    found = {history: plan_remarks.progress_in(own, fold(history.plan.unit)) for history in running}
    candidates = [history for history in running if found[history] or history.name in own]
    if history := _plan_meant(candidates, own, turn.session):
        for reported in found[history]:
            words = excerpt(turn.text, reported.start)
            event = Event(turn.sent_at, local(turn.sent_at, env.zone).date(), "", words, turn.key, True)
            history.add_progress(reported, event)
            history.sessions.add(turn.session)


def _add_note(env: Environment, histories: list[PlanHistory], note: Note) -> None:
    details, day, text = note.details(), local(note.about_at, env.zone).date(), fold(note.text)
    # Notes from long before belong to an earlier plan, perhaps of the same name.
    histories = [each for each in histories if day >= each.plan.first_day - OVERRUN]
    histories = [each for each in histories if note.key not in each.earlier_notes]
    history = next((each for each in histories if any(hook.key == details.get("about") for hook in each.hooks)), None)
    if "plan" in details:
        history = next((each for each in histories if each.name == fold(str(details["plan"]))), history)
    elif history is None:
        near = [each for each in histories if day <= each.schedule.last_day + OVERRUN]
        history = _plan_meant(_running(histories, note.about_at) or near, text, note.session)
    if history is None:
        return
    if note.kind == "hook":
        history.hooks.append(note)
    elif note.kind == "concept":
        term, _, rest = note.text.replace("：", ":", 1).partition(":")
        term, definition = (str(details["term"]), note.text) if "term" in details else (term, rest)
        explained = definition.strip() if definition != term and details.get("explained") is not False else ""
        history.concepts.append(Concept(one_line(term, 40), day, 0, explained or None, note.key))
    else:
        _add_progress_note(history, note, day)


def _add_progress_note(history: PlanHistory, note: Note, day: date) -> None:
    details, count = note.details(), len(history.events)
    event = Event(note.about_at, day, "note", note.text, note.key, False)
    unit, number = whole_number(details.get("unit")), whole_number(details.get("day"))
    finished = details.get("finished") is not False
    if unit is not None and unit <= history.plan.units:
        corrects = finished and note.origin == "person"
        history.events.append(event._replace(kind="done" if finished else "partly", reached=unit, corrects=corrects))
    elif number:
        history.add_progress(Reported("day", number, finished, 0), event)
    else:
        for reported in plan_remarks.progress_in(fold(note.text), fold(history.plan.unit)):
            history.add_progress(reported, event)
    if (load := plan_remarks.load_in(fold(note.text))) != "pace":
        history.events.append(event._replace(kind=load))
    if len(history.events) == count:
        history.events.append(event)


def whole_number(detail: object) -> int | None:
    written = str(detail)
    return int(written) if written.isdecimal() and len(written) < 8 else None


def _add_pace(store: Store, env: Environment, history: PlanHistory, histories: list[PlanHistory]) -> None:
    """Add remarks on the load, such as 今天太满了. They count for every plan, unless they name another."""
    until = history.events[-1].at if history.is_finished() else stamp(env.now)
    for insight in insights.within(store, history.period, ("pace",)):
        text = fold(insight.quote)
        is_for_another = history.name not in text and any(other.name in text for other in histories)
        is_copied = insight.origin == "rules" and (insight.has("pasted") or insight.has("group"))
        if history.since < insight.said_at <= until and not is_for_another and not is_copied:
            day, load = local(insight.said_at, env.zone).date(), plan_remarks.load_in(text)
            history.events.append(Event(insight.said_at, day, load, insight.quote, insight.key, True))


def _terms_asked(store: Store, env: Environment, turn: Message) -> Iterator[Concept]:
    """Yield the terms whose meaning the turn asks for, each with the definition that the reply gave."""
    for start, end in plan_remarks.terms_in(_own_words(store, turn)):
        term, definition = turn.text[start:end].strip(), None
        for reply in messages.after(store, turn, _REPLIES_READ):
            if reply.role != "assistant":
                break
            if span := plan_remarks.definition_in(fold(reply.text), fold(term)):
                definition = one_line(reply.text[slice(*span)].replace("**", "").strip(" #>-*"), 300)
                break
        yield Concept(term, local(turn.sent_at, env.zone).date(), 1, definition, turn.key)


def _merge_by_term(concepts: list[Concept]) -> list[Concept]:
    """Return one concept for each term, with its latest definition."""
    merged: dict[str, Concept] = {}
    for concept in concepts:
        known = merged.get(fold(concept.term), concept._replace(times=0))
        best = concept if concept.definition else known
        first = min(known.asked_on, concept.asked_on)
        merged[fold(concept.term)] = best._replace(asked_on=first, times=known.times + concept.times)
    return sorted(merged.values(), key=lambda concept: concept.asked_on)
