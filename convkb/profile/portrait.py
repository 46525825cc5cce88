"""The person, as the ledger shows them. It is worked out afresh each time, so it keeps nothing that was forgotten."""

from collections import defaultdict
from collections.abc import Iterator
from datetime import datetime

from convkb.config.environment import Environment
from convkb.errors import BadInput
from convkb.kinds import STILL_OPEN, Basis, Sort, State
from convkb.knowledge.findings import Quote
from convkb.knowledge.recurring import routines_in
from convkb.language import tr
from convkb.profile.habits import habits_in
from convkb.profile.traits import Trait, trait
from convkb.store import items, notes, own_turns, verdicts
from convkb.store.connection import Store
from convkb.store.notes import Note
from convkb.store.verdicts import Verdict
from convkb.text.fold import fold
from convkb.text.times import Period, stamp

SCHEMA = "user-model/v1"
CONFIDENT = 0.6
"""From this confidence on, an assistant is told of a trait."""
_FADED, _DOUBTED = 0.2, 0.5
_MOST = {"observed": 10, "preference": 15, "interest": 8, "speaking": 1, "deciding": 2, "hours": 1}
"""How many traits each aspect shows, in the order in which they are shown."""
_HABIT_DAYS, _PREFERENCE_DAYS = 180, 730
_TURNS_READ, _ITEMS_READ = 2000, 300
# A preference is confident once it is said twice, an interest after four days, and a reviewed fact at once.
_PREFERENCE_WEIGHT, _INTEREST_WEIGHT, _FACT_WEIGHT = 0.55, 0.25, 0.9
_NOTE_WEIGHTS = {"person": 0.9, "assistant": 0.45, "model": 0.25}


def profile(store: Store, env: Environment) -> list[Trait]:
    """Return the traits by aspect, and within one the surest first."""
    found = [*_of_ledger(store, env.now), *habits(store, env), *_noted(store, env.now)]
    found = sorted((t for t in found if t.confidence >= _FADED), key=lambda t: (-t.confidence, -t.days, t.text))
    return [entry for aspect, most in _MOST.items() for entry in [t for t in found if t.aspect == aspect][:most]]


def habits(store: Store, env: Environment, dismissed: bool = False) -> list[Trait]:
    """Return the counted habits that stand, or else those that the person dismissed."""
    period = Period.last_days(_HABIT_DAYS, env.now)
    decisions = items.of_sorts(store, [Sort.DECISION, Sort.RULE], period, limit=_ITEMS_READ, kinds=["decision"])
    checked = [decision for decision in decisions if decision.basis != Basis.GUESS]
    found = habits_in(own_turns.latest(store, period, _TURNS_READ), checked, env.now)
    return [each for each in found if bool(verdicts.dismissed(store, [each.habit])) == dismissed]


def mark_habit(store: Store, env: Environment, name: str, verdict: str) -> Verdict:
    known = (each.habit for dismissed in (False, True) for each in habits(store, env, dismissed))
    if verdict not in ("dismiss", "reopen") or name not in known:
        raise BadInput(tr("画像里的习惯只能忽略或恢复。", "A habit in the profile can only be dismissed or restored."))
    with store.transaction():
        return verdicts.add(store, Verdict(name, verdict, "", stamp(env.now)))


def _of_ledger(store: Store, now: datetime) -> Iterator[Trait]:
    """Yield the facts that reviews found, the rules that hold everywhere, and the subjects that keep coming back."""
    facts = items.of_sorts(store, [Sort.REMARK], None, STILL_OPEN, _ITEMS_READ, ["trait"])
    lately = Period.last_days(_PREFERENCE_DAYS, now)
    rules = items.of_sorts(store, [Sort.RULE], lately, [State.OPEN], kinds=["preference"])
    general = [rule for rule in rules if (rule.scope == "user" if rule.reviewed_at else not rule.has("project"))]
    interests = [tally.item for tally in routines_in(store, Period.last_days(_HABIT_DAYS, now), now)]
    untyped = own_turns.untyped(store)
    for aspect, weight, found in (
        ("observed", _FACT_WEIGHT, facts),
        ("preference", _PREFERENCE_WEIGHT, general),
        ("interest", _INTEREST_WEIGHT, interests),
    ):
        for item in found:
            seen = (Quote.of_exchange(said) for said in item.said if said.key not in untyped)
            made = trait(item.key, aspect, item.wording, seen, weight, now)
            if "wording" in item.doubts:
                # Staying below CONFIDENT keeps it from every assistant until the person accepts it.
                made = made._replace(confidence=min(made.confidence, _DOUBTED), doubted=True)
            yield made


def _noted(store: Store, now: datetime) -> Iterator[Trait]:
    """Yield a trait for each wording among the `trait` notes."""
    by_wording: defaultdict[str, list[Note]] = defaultdict(list)
    for note in notes.within(store, None, ["trait"])[-_ITEMS_READ:]:
        by_wording[fold(note.text)].append(note)
    for alike in by_wording.values():
        seen = (Quote(n.message_key or n.key, n.session, n.about_at, "user", n.quote or n.text) for n in alike)
        yield trait(alike[-1].key, "observed", alike[-1].text, seen, max(_NOTE_WEIGHTS[n.origin] for n in alike), now)
