"""Work that is done, under way or planned. Only a review names it."""

from collections import defaultdict
from typing import NamedTuple

from convkb.kinds import Basis
from convkb.knowledge.findings import Finding, Quote, sessions_of
from convkb.store import exchanges, reviews, verdicts
from convkb.store.connection import Store
from convkb.store.exchanges import Exchange
from convkb.store.reviews import Judgement
from convkb.store.verdicts import Standing
from convkb.text.times import Period


class Work(NamedTuple):
    key: str
    line: str
    state: str
    """done, doing, next, or dismissed: by the person, or by a review that saw it given up."""
    basis: str
    exchanges: list[Exchange]

    @property
    def project(self) -> str | None:
        return self.exchanges[-1].agent or self.exchanges[-1].project

    def finding(self) -> Finding:
        quotes = [Quote.of_exchange(exchange) for exchange in self.exchanges[::-1]]
        keys = tuple(exchange.key for exchange in self.exchanges)
        about = (self.key, "work", self.line, self.state, sessions_of(quotes), quotes[:3], self.project or "")
        return Finding(*about, basis=self.basis, messages=keys)


def in_period(store: Store, period: Period | None, dismissed: bool = False) -> list[Work]:
    """As each stood at the end of the period, oldest first."""
    found = _described(store, reviews.of_kind(store, "work", period), period.stamps[1] if period else "~")
    return [work for work in found if (work.state == "dismissed") == dismissed]


def in_any_state(store: Store, period: Period) -> list[Work]:
    return _described(store, reviews.of_kind(store, "work", period), period.stamps[1])


def starting_with(store: Store, key_prefix: str) -> list[Work]:
    return _described(store, reviews.on_items(store, key_prefix), "~")


def _described(store: Store, judgements: list[Judgement], end: str) -> list[Work]:
    by_key = {exchange.key: exchange for exchange in exchanges.by_key(store, (j.message_key for j in judgements))}
    by_item: defaultdict[str, list[Judgement]] = defaultdict(list)
    going_on = set()
    for judgement in judgements:
        if by_key[judgement.message_key].said_at < end:
            by_item[judgement.item].append(judgement)
        else:
            going_on.add((judgement.item, judgement.review))
    said, found = verdicts.on(store, by_item), []
    for key, told in by_item.items():
        standing, state = Standing.after(verdict for verdict in said if verdict.target == key), told[-1].state
        if (key, told[-1].review) in going_on and state != "next":
            state = "doing"  # the review told how it stood later
        if standing.ruling:
            state = "done" if standing.ruling.verdict == "done" else "doing"
        basis = Basis.CONFIRMED if standing.is_accepted else Basis.REVIEWED
        held = [by_key[judgement.message_key] for judgement in told]
        state = "dismissed" if standing.is_dismissed or state == "dropped" else state
        found.append(Work(key, told[-1].text, state, basis, held))
    return found
