"""What is still open: todos, work, troubles, subjects to come back to, sparks and questions."""

from collections.abc import Sequence
from itertools import islice
from typing import NamedTuple

from convkb.config.environment import Environment
from convkb.kinds import STILL_OPEN, Sort, State
from convkb.knowledge import cards
from convkb.knowledge.cards import Card
from convkb.knowledge.findings import Finding
from convkb.knowledge.guesses import stands_alone
from convkb.recall.listing import RECENT_DAYS
from convkb.recall.show import finding_of
from convkb.store import items
from convkb.store.connection import Store
from convkb.text.times import Period

FINISHABLE = ("thread", "spark", "question")
_LATEST_READ = 500
_SHOWN = 30


class Pile(NamedTuple):
    kind: str
    findings: list[Finding]
    more: int
    cards: Sequence[Card] = ()
    """For work and todos, the card behind each finding."""


def loose_ends(store: Store, env: Environment) -> list[Pile]:
    """Return a pile for each kind: the cards of work and todos, and everything else latest first."""
    # As in `ask`, a trouble of which no ending was said counts as open while it is recent.
    since = Period.last_days(RECENT_DAYS, env.now).stamps[0]
    hurting = items.of_sorts(store, [Sort.TROUBLE], None, STILL_OPEN, _LATEST_READ)
    found = {"pain": [item for item in hurting if item.state == State.OPEN or item.last_seen >= since]}
    found |= {kind: items.of_sorts(store, [Sort.REMARK], None, STILL_OPEN, _LATEST_READ, [kind]) for kind in FINISHABLE}
    (fresh, faded), piles = cards.in_hand(store, env.now), []
    for kind in ("work", "todo"):
        own = [card for card in fresh if card.work and card.work.kind == kind]
        more = len(own[_SHOWN:]) + sum(item.kind == kind for item in faded)
        piles.append(Pile(kind, [cards.finding(store, card, env.now) for card in own[:_SHOWN]], more, own[:_SHOWN]))
    for kind, listed in found.items():
        shown = list(islice(filter(stands_alone, listed), _SHOWN))
        piles.append(Pile(kind, [finding_of(store, item, env.now) for item in shown], len(listed) - len(shown)))
    return piles
