"""Joining neighbouring time words into phrases (去年 + 5月), and finding which of them can be trusted."""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise

from convkb.text.periods import chinese, english, numeric
from convkb.text.periods.days import DAY, MONTH, WEEK
from convkb.text.periods.rules import SURE, Piece, Rule, find_pieces
from convkb.text.periods.steps import Step

_GLUE = {"", "的", "(", ",", "-", "/", "of", "in", "on", "the", "of the", "in the", "on the", ", the"}
_LONGEST_GLUE = 9
# Spaces or punctuation marks on either side of a phrase that is the whole text.
_MOST_PADDING = 2
_PREPOSITIONS = ("in", "on", "during", "since", "from", "between", "by", "until", "before", "after", "自从", "从", "自")


def find_phrases(text: str, more_rules: Sequence[Rule] = ()) -> list[Piece]:
    """Return the longest phrase at each place, from left to right. Doubtful ones stay: a range may vouch for them."""
    pieces = find_pieces(text, [*_rules_for(text), *more_rules])
    phrases: list[Piece] = []
    for start in sorted(pieces):
        if phrases and start < phrases[-1].end and (phrases[-1].trust >= SURE or not text.isascii()):
            continue
        joined = (_joined(text, chain) for piece in pieces[start] for chain in _chains(text, pieces, [piece]))
        best = max(filter(None, joined), key=lambda phrase: _merit(text, phrase), default=None)
        if not best:
            continue
        if not phrases or start >= phrases[-1].end:
            phrases.append(best)
        elif best.trust >= SURE and best.end >= phrases[-1].end and not is_trusted(text, phrases[-1]):
            phrases[-1] = best
    return phrases


def is_trusted(text: str, phrase: Piece) -> bool:
    start, preposition = lead_in(text, phrase.start)
    stands_alone = max(start, len(text) - phrase.end) <= _MOST_PADDING and not (
        text[:start] + text[phrase.end :]
    ).strip(" ?.。!")
    return phrase.trust + bool(preposition) + 2 * stands_alone >= SURE


def lead_in(text: str, start: int) -> tuple[int, str]:
    """Return where a phrase starts once it has its article and preposition, and that preposition."""
    start = word_before(text, start, ("the",))[0]
    return word_before(text, start, _PREPOSITIONS)


def word_before(text: str, place: int, words: Sequence[str]) -> tuple[int, str]:
    """Return the start and text of the first of `words` that ends at `place`; if none does, `place` and ""."""
    end = place - text.endswith(" ", 0, place)
    for word in words:
        start = end - len(word)
        if text.endswith(word, 0, end) and not _splits_a_word(text, start):
            return start, word
    return place, ""


def word_after(text: str, place: int, words: Sequence[str]) -> tuple[int, str]:
    """Return the end and text of the first of `words` that starts at `place`; if none does, `place` and ""."""
    start = place + text.startswith(" ", place)
    for word in words:
        end = start + len(word)
        if text.startswith(word, start) and not _splits_a_word(text, end):
            return end, word
    return place, ""


def _splits_a_word(text: str, place: int) -> bool:
    return place > 0 and bool(re.fullmatch("[a-z]{2}", text[place - 1 : place + 1]))


def _rules_for(text: str) -> Iterator[Rule]:
    """Yield only the rules that could match the text, so that no other pattern is compiled or tried."""
    if re.search("[0-9]", text):
        yield from numeric.RULES
    if any(sign in text for sign in chinese.SIGNS):
        yield from chinese.RULES
    if re.search("[a-z]", text):
        yield from english.RULES


def _merit(text: str, phrase: Piece) -> tuple[bool, int, int]:
    return is_trusted(text, phrase), phrase.end, phrase.trust


def _chains(text: str, pieces: dict[int, list[Piece]], chain: list[Piece]) -> Iterator[list[Piece]]:
    """Yield `chain` and every longer one. No kind of step comes twice, which keeps them few and short."""
    yield chain
    end = chain[-1].end
    kinds = {(step.size, step.cycle) for piece in chain for step in piece.steps}
    for start in range(end, end + _LONGEST_GLUE):
        if start in pieces and text[end:start].strip() in _GLUE:
            for piece in pieces[start]:
                if kinds.isdisjoint((step.size, step.cycle) for step in piece.steps):
                    yield from _chains(text, pieces, [*chain, piece])


def _joined(text: str, chain: list[Piece]) -> Piece | None:
    if len(chain) == 1:
        return chain[0]
    start, end = chain[0].start, chain[-1].end
    steps = [step for piece in chain for step in piece.steps]
    if any(_is_day_of(MONTH, step) for step in steps):
        # In "Monday 12 January" the weekday adds nothing.
        steps = [step for step in steps if not _is_day_of(WEEK, step)]
    if text[start:end].isascii():
        # Chinese goes from large to small by itself.
        steps.sort(key=lambda step: -step.size)
    if not all(outer.size in inner.within for outer, inner in pairwise(steps)):
        return None
    if text.count("(", start, end) and text.startswith(")", end):
        end += 1
    return Piece(start, end, sum(piece.trust for piece in chain) + 1, steps)


def _is_day_of(unit: int, step: Step) -> bool:
    return step.size == DAY and step.within == (unit,)
