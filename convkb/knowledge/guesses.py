"""Which guesses are fit to show.

Mining points at the right turns more often than it finds words that mean anything outside their conversation. A guess
is therefore listed only if a reader could understand it by itself, and the rest are counted. What a review or the
person has worded always stands alone.
"""

import re
from collections.abc import Iterator

from convkb.kinds import RULES, Basis, Sign, Sort, State
from convkb.store.exchanges import Exchange
from convkb.store.items import Item
from convkb.text import lexicon, similarity
from convkb.text.fold import HAN, fold

# The chances, from 0 to 1, that mining gave a turn of belonging to a trouble.
_SURE_TROUBLE, IN_TROUBLE, _TAKEN_AS_A_FAULT, _POSSIBLE_TROUBLE = 0.9, 0.65, 0.6, 0.5
COMPLAINT, _CLEAR_STATEMENT = 0.55, 0.7
# How much a text has to name.
_SOMETHING, A_NAMED_THING = 0.5, 2.0
_LONGEST_STATEMENT_BYTES, _CHARACTERS_READ = 240, 200
_RUN = re.compile(f"([{HAN}]+)|[a-z][a-z0-9]*")


def stands_alone(item: Item) -> bool:
    """Return whether a reader could tell what the item is about without opening its conversation."""
    if item.basis != Basis.GUESS:
        return True
    if item.sort == Sort.TROUBLE:
        return any(tells_a_trouble(exchange, item) for exchange in item.said)
    if item.sort == Sort.RULE and item.state != State.DOUBTED:
        return True  # mining makes no rule of words that lean on others; see judge/rule_lines.py
    if item.kind in ("todo", "remember"):
        return naming(item.wording) >= _SOMETHING
    if picked_option(item):
        return False  # most picks from a menu only steer the conversation
    if item.kind in RULES:
        # In the midst of a trouble, 不是，用那个 corrects the assistant and decides nothing.
        is_settled = any(x.hurt < IN_TROUBLE and not x.shows(Sign.BARE) for x in item.said)
        is_short = len(item.wording.encode(errors="replace")) <= _LONGEST_STATEMENT_BYTES
        return item.confidence >= _CLEAR_STATEMENT and is_settled and is_short and fold(item.wording)[-1:] != "?"
    return True


def tells_a_trouble(exchange: Exchange, trouble: Item) -> bool:
    """Return whether the turn names something and says that it goes wrong for the person.

    A remark on somebody else's product has the words of a complaint too. It differs in that the reply does not take it
    as a fault, and that the person does not come back to it.
    """
    if exchange.shows(Sign.BARE):
        return False
    needed = _POSSIBLE_TROUBLE if exchange.shows(Sign.AGAIN) else _TAKEN_AS_A_FAULT
    is_own = len(trouble.said) > 1 or exchange.hurt >= needed
    return exchange.hurt >= _SURE_TROUBLE or (exchange.pain >= COMPLAINT and is_own)


def picked_option(item: Item) -> str:
    """Return what was picked, if the item is a guess at a turn such as "2" that only answers a menu."""
    if item.basis != Basis.GUESS or not item.about:
        return ""
    from convkb.judge.quoting import is_bare_choice  # it loads the cues, which few questions need

    return item.about if is_bare_choice(fold(item.wording)) else ""


def words_in(text: str) -> Iterator[str]:
    """Yield the words at the start of a text. The full cutter would double the time that a question takes."""
    for run in _RUN.finditer(fold(text[:_CHARACTERS_READ])):
        yield from lexicon.cut_short(run[0]) if run[1] else [run[0]]


def naming(text: str) -> float:
    """Return how much a text names: the sum of the weights of its words, where a rare noun weighs 1."""
    return similarity.mass(set(words_in(text)))
