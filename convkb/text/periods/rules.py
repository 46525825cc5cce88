"""How a language describes its time words, and how they are found in a text."""

import re
from collections.abc import Callable, Iterable
from typing import NamedTuple

from convkb.text.periods.steps import Step

# How far words can be trusted to be about time. A phrase needs SURE: its words add up, and so does its setting.
BARE = 0  # only beside other time words: 底, "early"
FAINT = 1  # also as the whole text: 4-22
LIKELY = 2  # also after a preposition: "may", 2016
SURE = 3

Match = re.Match[str]
# The trust and the steps, or None when the words turn out to mean something else.
Reading = tuple[int, list[Step]] | None
Reader = Callable[[Match], Reading]
Rule = tuple[str, Reader]

# How many characters a rule sees on each side of its match. Looking no further keeps the whole search linear.
_CONTEXT = 24
_FUNCTION_WORDS = (
    " a about after and at before between but by did do does for from had he how i if in is it last my next of on or"
    " our she so that the they this through thru till to until was we were what when where which who why with you"
    " morning afternoon evening night "
)


class Piece(NamedTuple):
    """A time word or a whole phrase: where it stands, how far it can be trusted, and what it means."""

    start: int
    end: int
    trust: int
    steps: list[Step]


def rule(rules: list[Rule], pattern: str) -> Callable[[Reader], Reader]:
    """Add the decorated function to `rules`, as the reader of what `pattern` matches."""

    def add(reader: Reader) -> Reader:
        rules.append((pattern, reader))
        return reader

    return add


def find_pieces(text: str, rules: Iterable[Rule]) -> dict[int, list[Piece]]:
    """Return every reading, overlapping or not, keyed by where it starts."""
    pieces: dict[int, list[Piece]] = {}
    for pattern, reader in rules:
        for match in re.finditer(pattern, text):
            if reading := reader(match):
                pieces.setdefault(match.start(), []).append(Piece(*match.span(), *reading))
    return pieces


def before(match: Match) -> str:
    return match.string[max(0, match.start() - _CONTEXT) : match.start()]


def after(match: Match) -> str:
    return match.string[match.end() : match.end() + _CONTEXT]


def next_word(match: Match) -> str:
    """Return the English word that follows the match, or "" if punctuation comes first."""
    rest = after(match).lstrip(" ")
    return rest[: len(rest) - len(rest.lstrip("abcdefghijklmnopqrstuvwxyz"))]


def leads_a_word(match: Match) -> bool:
    """Return whether the match may count or govern the next word, as in "2nd attempt", "8/10 tests" and "may fail"."""
    word = next_word(match)
    return bool(word) and f" {word} " not in _FUNCTION_WORDS
