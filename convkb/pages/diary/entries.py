"""What was said in a period that is worth reading again: the ledger's statements, as they stood at its end."""

from convkb.judge.own_words import speech_in
from convkb.kinds import STATEMENTS, Basis, State
from convkb.knowledge.highlights import prose_length
from convkb.ledger.folding import as_of
from convkb.store import items, own_turns
from convkb.store.connection import Store
from convkb.store.items import Item
from convkb.text.times import Period

_TOLD_ELSEWHERE = ("work", "trait", "summary", "untyped")
_BACK_AND_FORTH = ("intent", "question")
"""A guess of these kinds is only a step in getting something done."""
_LEAST_PROSE = 8
"""A guess with fewer characters of prose than this, such as 不需要 or a path, tells a reader nothing."""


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


def stands_alone(item: Item) -> bool:
    """Return whether a reader can tell what it says. A guess that refers to earlier words needs its conversation."""
    return item.basis != Basis.GUESS or (not item.about and prose_length(speech_in(item.wording).own) >= _LEAST_PROSE)
