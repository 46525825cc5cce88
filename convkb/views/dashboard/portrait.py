"""The profile and the strategies in force, each with the words that it rests on."""

from typing import NamedTuple

from convkb.config.environment import Environment
from convkb.mining import strategies
from convkb.mining.profile import CONFIDENT, profile
from convkb.mining.strategies import Strategy
from convkb.mining.traits import Trait, aspect_label
from convkb.recall.answer import Quote
from convkb.store.connection import Store
from convkb.views.dashboard.history import evidence_of


class Line(NamedTuple):
    trait: Trait
    is_tentative: bool
    quotes: list[Quote]


class Portrait(NamedTuple):
    aspects: dict[str, list[Line]]
    """By their headings."""
    strategies: list[tuple[Strategy, list[Quote]]]


def portrait(store: Store, env: Environment) -> Portrait:
    aspects: dict[str, list[Line]] = {}
    for trait in profile(store, env):
        quotes = [Quote(seen.message, seen.session, seen.sent_at, "user", seen.text) for seen in trait.evidence]
        aspects.setdefault(aspect_label(trait.aspect), []).append(Line(trait, trait.confidence < CONFIDENT, quotes))
    return Portrait(aspects, [(s, evidence_of(s)) for s in strategies.current(store) if s.status == "active"])
