"""What was said in a period that is worth reading again: the ledger's statements, as they stood at its end."""

from convkb.kinds import STATEMENTS, Basis, State
from convkb.knowledge.guesses import stands_alone
from convkb.ledger.folding import as_of
from convkb.store import items, own_turns
from convkb.store.connection import Store
from convkb.store.items import Item
from convkb.text.times import Period

_TOLD_ELSEWHERE = ("work", "trait", "summary", "untyped")
_BACK_AND_FORTH = ("intent", "question")
"""A guess of these kinds is only a step in getting something done."""


def statements_in(store: Store, period: Period) -> list[Item]:
    """Return the rules, decisions, todos and remarks of a period, each with only the evidence from it. Guesses last."""
    found = (item for item in items.of_sorts(store, STATEMENTS, period) if item.kind not in _TOLD_ELSEWHERE)
    untyped, distinct = own_turns.untyped(store), dict[tuple[str, str], Item]()
    stood = as_of(store, found, period.stamps[1], period.start.tzinfo)
    for item in sorted(stood, key=lambda item: (item.basis == Basis.GUESS, -item.confidence, item.first_seen)):
        said = [exchange for exchange in item.said if period.holds(exchange.said_at) and exchange.key not in untyped]
        is_passing = item.state == State.DOUBTED or (item.basis == Basis.GUESS and item.kind in _BACK_AND_FORTH)
        if said and not is_passing and stands_alone(item):
            # One sentence can be guessed to be of several kinds, and then the surest stands for them all.
            distinct.setdefault((said[0].key, said[0].quote), item._replace(said=said))
    return list(distinct.values())
