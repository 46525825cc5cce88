"""The person, as their conversations show them. It is worked out afresh each time, so it keeps nothing forgotten."""

from collections.abc import Iterator
from datetime import datetime

from convkb.config.environment import Environment
from convkb.errors import BadInput
from convkb.judge.lasting import is_lasting
from convkb.kinds import Sort, State
from convkb.knowledge.findings import Quote
from convkb.knowledge.recurring import recurring_in
from convkb.language import tr
from convkb.profile.habits import habits_in
from convkb.profile.suggestions import is_only_a_rule
from convkb.profile.traits import Trait, trait
from convkb.store import insights, items, notes, own_turns, verdicts
from convkb.store.connection import Store
from convkb.store.notes import Note
from convkb.store.verdicts import Verdict
from convkb.text.similarity import wording, wording_likeness
from convkb.text.times import Period, stamp

SCHEMA = "user-model/v1"
CONFIDENT = 0.6
_MOST = {"preference": 15, "interest": 8, "speaking": 4, "deciding": 4, "hours": 2, "observed": 10}
"""For each aspect, in the order in which they are shown."""
_FADED, _SAME_TRAIT = 0.2, 0.75
_HABIT_DAYS, _PREFERENCE_DAYS = 180, 730
_TURNS_READ, _INSIGHTS_READ, _NOTES_READ = 2000, 600, 300
# One clear statement stays just below CONFIDENT and a second passes it; an interest needs four days.
_PREFERENCE_WEIGHT, _INTEREST_WEIGHT = 0.55, 0.25
_NOTE_WEIGHTS = {"person": 0.9, "assistant": 0.45, "model": 0.25}


def profile(store: Store, env: Environment) -> list[Trait]:
    """The traits by aspect, and within one the surest first."""
    now, period = env.now, Period.last_days(_HABIT_DAYS, env.now)
    found = [*_preferences(store, now), *_interests(store, period, now), *habits(store, env), *_observed(store, now)]
    found = sorted((t for t in found if t.confidence >= _FADED), key=lambda t: (-t.confidence, -t.days, t.text))
    return [entry for aspect, most in _MOST.items() for entry in [t for t in found if t.aspect == aspect][:most]]


def habits(store: Store, env: Environment, dismissed: bool = False) -> list[Trait]:
    period = Period.last_days(_HABIT_DAYS, env.now)
    decisions = list(filter(is_lasting, insights.within(store, period, ["decision"], latest=_INSIGHTS_READ)))
    found = habits_in(own_turns.latest(store, period, _TURNS_READ), decisions, env.now)
    return [each for each in found if bool(verdicts.dismissed(store, [each.habit])) == dismissed]


def mark_habit(store: Store, env: Environment, name: str, verdict: str) -> Verdict:
    known = (each.habit for dismissed in (False, True) for each in habits(store, env, dismissed))
    if verdict not in ("dismiss", "reopen") or name not in known:
        raise BadInput(tr("画像里的习惯只能忽略或恢复。", "A habit in the profile can only be dismissed or restored."))
    with store.transaction():
        return verdicts.add(store, Verdict(name, verdict, "", stamp(env.now)))


def _preferences(store: Store, now: datetime) -> Iterator[Trait]:
    period, states = Period.last_days(_PREFERENCE_DAYS, now), (State.OPEN, State.DOUBTED)
    for rule in items.of_sorts(store, [Sort.RULE], period, states, kinds=["preference"]):
        is_general = rule.scope == "user" if rule.reviewed_at else not rule.has("project")
        if is_general and not rule.doubts:
            seen = ((Quote.of_exchange(said), _PREFERENCE_WEIGHT) for said in rule.said)
            yield trait(rule.key, "preference", rule.wording, seen, now)


def _interests(store: Store, period: Period, now: datetime) -> Iterator[Trait]:
    for entry in recurring_in(store, period, now):
        if entry.item.kind != "pain" and not is_only_a_rule(store, entry):
            seen = ((opening, _INTEREST_WEIGHT) for opening in entry.openings)
            yield trait(entry.item.key, "interest", entry.item.wording, seen, now)


def _observed(store: Store, now: datetime) -> Iterator[Trait]:
    """Notes that are worded alike are one trait."""
    groups: list[tuple[set[tuple[str, str]], list[Note]]] = []
    for note in notes.within(store, None, ["trait"])[-_NOTES_READ:]:
        pairs = wording(note.text)
        alike = (group for known, group in groups if wording_likeness(pairs, known) > _SAME_TRAIT)
        if (group := next(alike, None)) is None:
            groups.append((pairs, [note]))
        else:
            group.append(note)
    for _, group in groups:
        seen = (
            (Quote(n.message_key or n.key, n.session, n.about_at, "user", n.quote or n.text), _NOTE_WEIGHTS[n.origin])
            for n in group
        )
        yield trait(group[-1].key, "observed", group[-1].text, seen, now)
