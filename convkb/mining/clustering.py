"""Joining groups by average likeness, the surest join first, so that one stray resemblance chains nothing together."""

import heapq
from collections.abc import Callable, Iterable
from itertools import product

MEMBERS_COMPARED = 4
"""Of each group, the latest; so a join costs the same however large the groups have grown."""
# Many moderate resemblances say more than one, when a single episode joins a group. Not so between two groups: two
# troubles with one tool resemble each other moderately throughout.
_SIZE_BONUS = 0.22


def joined(
    groups: Iterable[list[int]], pairs: Iterable[tuple[int, int]], fit: Callable[[int, int], float]
) -> list[list[int]]:
    """Return the groups after joining.

    Only those with a pair between them are tried, and `fit` is 1 for two members that are just alike
    enough.
    """
    members = {group[0]: list(group) for group in groups}
    leader = {member: first for first, group in members.items() for member in group}
    neighbours: dict[int, set[int]] = {first: set() for first in members}
    for one, other in pairs:
        if leader[one] != leader[other]:
            neighbours[leader[one]].add(leader[other])
            neighbours[leader[other]].add(leader[one])
    waiting: list[tuple[float, int, int, int]] = []

    def offer(one: int, other: int) -> None:
        fits = [fit(*pair) for pair in product(members[one][-MEMBERS_COMPARED:], members[other][-MEMBERS_COMPARED:])]
        are_groups = len(members[one]) > 1 and len(members[other]) > 1
        score = sum(fits) / len(fits) * (1 if are_groups else len(fits) ** _SIZE_BONUS)
        if score >= 1:
            heapq.heappush(waiting, (-score, one, other, len(members[one]) + len(members[other])))

    for one in members:
        for other in neighbours[one]:
            if one < other:
                offer(one, other)
    while waiting:
        _, one, other, size = heapq.heappop(waiting)
        if one in members and other in members and size == len(members[one]) + len(members[other]):
            members[one] = sorted(members[one] + members.pop(other))
            neighbours[one] = (neighbours[one] | neighbours[other]) - {one, other}
            for neighbour in neighbours[one] & members.keys():
                neighbours[neighbour].add(one)
                offer(one, neighbour)
    return list(members.values())
