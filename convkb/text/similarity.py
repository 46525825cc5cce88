"""How alike two short texts are, by their content words."""

from collections.abc import Collection, Set

from convkb.text.vocabulary import weight


def mass(words: Collection[str]) -> float:
    return sum(map(weight, words))


def likeness(one: Set[str], other: Set[str]) -> float:
    """From 0 to 1: the share of both that they have in common."""
    return 2 * mass(one & other) / (mass(one) + mass(other) or 1)


def coverage(part: Set[str], whole: Set[str]) -> float:
    """From 0 to 1: the share of `part` that `whole` has too."""
    return mass(part & whole) / (mass(part) or 1)


def outermost(words: Set[str]) -> frozenset[str]:
    """Without the words inside longer ones, which would make 报价单 count three times."""
    return frozenset(word for word in words if sum(word in other for other in words) == 1)
