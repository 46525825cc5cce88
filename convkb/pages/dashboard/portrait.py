"""The profile and the strategies in force, each with the words that it rests on."""

from typing import NamedTuple

from convkb.config.environment import Environment
from convkb.knowledge import strategies
from convkb.knowledge.findings import Quote
from convkb.knowledge.strategies import Strategy
from convkb.profile.portrait import CONFIDENT, profile
from convkb.profile.traits import Trait, aspect_label
from convkb.store import items
from convkb.store.connection import Store


class Line(NamedTuple):
    trait: Trait
    is_tentative: bool
    quotes: list[Quote]
    basis: str
    """That of its item; empty for a count or a note."""


class Portrait(NamedTuple):
    aspects: dict[str, list[Line]]
    """By their headings."""
    strategies: list[tuple[Strategy, list[Quote]]]


def portrait(store: Store, env: Environment) -> Portrait:
    aspects: dict[str, list[Line]] = {}
    for trait in profile(store, env):
        said = next(iter(items.by_key(store, [trait.id])), None)
        line = Line(trait, trait.confidence < CONFIDENT, trait.evidence, said.basis if said else "")
        aspects.setdefault(aspect_label(trait.aspect), []).append(line)
    return Portrait(aspects, [(s, s.evidence[::-1]) for s in strategies.current(store, env) if s.status == "active"])
