"""Cutting a long list into pages."""

from collections.abc import Callable, Sequence
from typing import Generic, NamedTuple, TypeVar

Entry = TypeVar("Entry")
Listed = TypeVar("Listed")
_ON_A_PAGE = 20


class Paged(NamedTuple, Generic[Listed]):
    entries: Sequence[Listed]
    number: int
    pages: int
    total: int


def paged(entries: Sequence[Entry], number: int, make: Callable[[Entry], Listed]) -> Paged[Listed]:
    """Return page `number`, or the last if there are fewer. `make` is called only for that page's entries."""
    pages = max(1, -(-len(entries) // _ON_A_PAGE))
    number = min(max(1, number), pages)
    shown = entries[(number - 1) * _ON_A_PAGE : number * _ON_A_PAGE]
    return Paged(list(map(make, shown)), number, pages, len(entries))
