"""How alike two short texts are, by their content words or their wording."""

from collections.abc import Collection, Set
from itertools import pairwise

from convkb.text.fold import fold
from convkb.text.vocabulary import weight

_SHORTEST_STEM, _LONGEST_ENDING = 4, 3


def mass(words: Collection[str]) -> float:
    return sum(map(weight, words))


def likeness(one: Set[str], other: Set[str]) -> float:
    """Return the share of their words, by weight, that two texts have in common."""
    return 2 * mass(one & other) / (mass(one) + mass(other) or 1)


def coverage(part: Set[str], whole: Set[str]) -> float:
    """Return the share of `part`, by weight, that `whole` has too."""
    return mass(part & whole) / (mass(part) or 1)


def outermost(words: Set[str]) -> frozenset[str]:
    """Return the words that are not inside longer ones, so that 报价单 does not count three times."""
    return frozenset(word for word in words if sum(word in other for other in words) == 1)


def stem(word: str) -> str:
    """Return the beginning of an English word, which its other forms share. Any other word is returned whole."""
    return word[: max(_SHORTEST_STEM, len(word) - _LONGEST_ENDING)] if word.isascii() and word.isalpha() else word


def wording(text: str) -> set[tuple[str, str]]:
    """Return the text's pairs of neighbouring characters, for `wording_likeness`."""
    return set(pairwise(fold(text)))


def wording_likeness(one: Set[tuple[str, str]], other: Set[tuple[str, str]]) -> float:
    return 2 * len(one & other) / (len(one) + len(other) or 1)
