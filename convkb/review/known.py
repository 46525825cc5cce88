"""The troubles, rules, work and todos that a batch may speak of again."""

import math
from collections.abc import Collection
from typing import NamedTuple

from convkb.kinds import Basis
from convkb.knowledge import rules, statements, work
from convkb.store import exchanges, insights, matters
from convkb.store.connection import Store
from convkb.store.exchanges import Exchange
from convkb.text import similarity
from convkb.text.display import one_line
from convkb.text.fold import fold
from convkb.text.times import Period, days_between, local, shifted
from convkb.text.words import content_words

_READ, _RECENT_DAYS, _WORK_DAYS, _LINE = 300, 3, 21, 56
_SHARES = {"troubles": 0.35, "rules": 0.38, "work": 0.22, "todos": 0.05}
"""Of the room. What one list leaves goes to the others."""


class Known(NamedTuple):
    id: str
    text: str
    status: str
    last_at: str
    cites: list[str]
    """Keys of its messages."""

    @property
    def line(self) -> str:
        return f"{self.id[:9]} {f'[{self.status}] ' if self.status else ''}{one_line(self.text, _LINE)}"


def known_before(store: Store, batch: list[Exchange], apps: Collection[str]) -> dict[str, list[Known]]:
    """Only what came from `apps` alone, if any are given: a title tells of its conversations too."""
    first = local(batch[0].said_at, None)
    troubles = matters.checked_troubles(store, _READ)
    held = matters.members(store, (trouble.id for trouble in troubles))
    lately = Period(
        local(shifted(batch[0].said_at, -_WORK_DAYS), None), local(shifted(batch[-1].said_at, 1), first.tzinfo)
    )
    waiting = insights.within(store, None, ("todo",), statuses=("open",), latest=_READ)
    todos = [latest for *_, latest in statements.merged(waiting)] + insights.seemingly_done(store)
    found = {
        "troubles": [Known(t.key, t.title, t.status, t.last_seen, [x.key for x in held[t.id]]) for t in troubles],
        "rules": [
            Known(rule.key, rule.line, "", rule.last_said, [said.message for said in rule.said if said.message])
            for rule in rules.in_force(store)[:_READ] + rules.seemingly_withdrawn(store)
            # A guess is shown so that it can be withdrawn, but not one that is still to be reviewed.
            if rule.basis != Basis.GUESS or (rule.last_said < batch[0].said_at)
        ],
        "work": [
            Known(each.key, each.line, state, each.exchanges[-1].said_at, [x.key for x in each.exchanges])
            for each in work.in_any_state(store, lately)
            for state in ["dropped" if each.state == "dismissed" else each.state]
        ],
        "todos": [
            Known(todo.key, todo.gist or todo.quote, "", todo.said_at, [todo.message] if todo.message else [])
            for todo in todos
            if todo.said_at < batch[0].said_at
        ],
    }
    if not apps:
        return found
    cited = exchanges.by_key(store, (key for listed in found.values() for each in listed for key in each.cites))
    allowed = {exchange.key for exchange in cited if exchange.source in apps}
    return {name: [each for each in listed if allowed.issuperset(each.cites)] for name, listed in found.items()}


def likeliest(found: dict[str, list[Known]], batch: list[Exchange], text: str, room: int) -> dict[str, list[Known]]:
    """As many as fit: those whose words the batch has, and the nearest in time."""
    folded, inside = fold(text), {exchange.key for exchange in batch}

    def promise(known: Known) -> float:
        words = set(content_words(known.text))
        shared = similarity.coverage(words, {word for word in words if word in folded})
        days = abs(days_between(known.last_at, batch[0].said_at))
        return shared + 0.6 * math.exp(-days / _RECENT_DAYS) + 2 * (not inside.isdisjoint(known.cites))

    ranked = {name: sorted(listed, key=lambda known: (-promise(known), known.id)) for name, listed in found.items()}
    chosen: dict[str, list[Known]] = {name: [] for name in _SHARES}
    left = room
    for is_first_round in (True, False):
        for name, share in _SHARES.items():
            allowed = room * share if is_first_round else left
            for known in (known for known in ranked[name] if known not in chosen[name]):
                if (cost := len(known.line) + 1) <= allowed:
                    chosen[name].append(known)
                    allowed, left = allowed - cost, left - cost
    return chosen
