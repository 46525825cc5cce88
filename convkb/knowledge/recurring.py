"""Troubles and routines as they stand at the end of a period: how recent, how frequent, how urgent."""

from collections.abc import Iterable
from datetime import datetime
from typing import NamedTuple

from convkb.kinds import Basis, Sort, State
from convkb.knowledge.findings import Quote, status_json
from convkb.language import tr
from convkb.ledger.fold import occasions_of
from convkb.store import items, own_turns
from convkb.store.connection import Store
from convkb.store.exchanges import Exchange
from convkb.store.items import Item
from convkb.text.times import END_OF_TIME, Period, days_between, shifted, stamp

SCHEMA = "recurring-need/v1"
DEFAULT_DAYS = 30
_HALF_LIFE_DAYS = 14
_PRIORITIES = ("high", "medium", "low")
_WEEK_DAYS = 7


class Tally(NamedTuple):
    """A trouble or routine, with its occasions counted up to a moment."""

    item: Item
    occasions: list[list[Exchange]]
    """Those that began by `as_of`."""
    as_of: str

    @property
    def frequency(self) -> int:
        return len(self.occasions)

    @property
    def sessions(self) -> list[str]:
        return list(dict.fromkeys(x.session for occasion in self.occasions for x in occasion if x.session))

    @property
    def openings(self) -> list[Quote]:
        """Return the words with which each occasion began."""
        return [Quote.of_exchange(occasion[0]) for occasion in self.occasions]

    @property
    def in_seven_days(self) -> int:
        return sum(occasion[-1].said_at >= shifted(self.as_of, -_WEEK_DAYS) for occasion in self.occasions)

    @property
    def recency_weight(self) -> float:
        idle_days = max(0, int(days_between(self.occasions[-1][-1].ended_at, self.as_of)))
        return float(round(0.5 ** (idle_days / _HALF_LIFE_DAYS), 2))

    @property
    def priority(self) -> str:
        if self.item.state == State.DONE or self.item.kind == "topic" or self.frequency < 2:
            return "low"
        since = shifted(self.as_of, -DEFAULT_DAYS)
        starts = [occasion[0].said_at for occasion in self.occasions if occasion[-1].ended_at >= since]
        thrice = (days_between(first, third) <= _WEEK_DAYS for first, third in zip(starts, starts[2:], strict=False))
        return "high" if any(thrice) else "medium"

    @property
    def score(self) -> float:
        return round(self.recency_weight * self.frequency, 2)

    @property
    def suggested_use(self) -> str:
        if self.item.sort == Sort.TROUBLE:
            return "memory" if self.item.state == State.DONE else "watch"
        return "skill" if self.item.kind == "need" or self.item.signal == "first_query_intent" else "watch"

    def within(self, period: Period | None) -> list[list[Exchange]]:
        return [occasion for occasion in self.occasions if not period or period.holds(occasion[0].said_at)]

    def as_json(self) -> dict[str, object]:
        item = self.item
        return {
            "id": item.key,
            "signal": item.signal,
            "text": item.wording,
            "frequency": self.frequency,
            "source_sessions": self.sessions,
            "messages": [exchange.key for exchange in item.said if exchange.id],
            "first_seen": item.first_seen,
            "last_seen": self.occasions[-1][-1].ended_at,
            "recency_weight": self.recency_weight,
            "vfm_hint": self.suggested_use,
            "confidence": item.confidence,
            "kind": "pain" if item.sort == Sort.TROUBLE else item.kind,
            "basis": item.basis,
            **status_json(item.status),
            "priority": self.priority,
            "score": self.score,
            "comebacks": item.comebacks,
        }


def tallies_of(found: Iterable[Item], now: datetime, period: Period | None = None) -> list[Tally]:
    end = period.stamps[1] if period else END_OF_TIME
    # By whole days, so that a report has the same bytes all day.
    as_of = min(end, stamp(Period.last_days(1, now).end))
    tallies = (
        Tally(item, occasions_of((x for x in item.said if x.said_at < end), now.tzinfo), as_of) for item in found
    )
    return [tally for tally in tallies if tally.occasions]


def recurring_in(store: Store, period: Period, now: datetime) -> list[Tally]:
    """Return those that came up in the period and not for the first time, most pressing first."""
    seen = items.of_sorts(store, (Sort.TROUBLE, Sort.ROUTINE), period)
    found = [tally for tally in tallies_of(seen, now, period) if tally.frequency > 1]
    return sorted(found, key=lambda r: (_PRIORITIES.index(r.priority), r.item.kind != "pain", -r.score, r.item.key))


def routines_in(store: Store, period: Period, now: datetime) -> list[Tally]:
    """Return the requests and subjects that the person came back to, without the turns that nobody typed."""
    found, untyped = items.of_sorts(store, [Sort.ROUTINE], period), own_turns.untyped(store)
    guessed = (said.id for item in found if item.basis == Basis.GUESS for said in item.said)
    rules = {said.key for rule in items.holding(store, guessed, [Sort.RULE]) for said in rule.said}
    # A rule that is laid down again and again looks like a routine to a guess, and is none.
    found = [item for item in found if 2 * sum(said.key in rules for said in item.said) < len(item.said)]
    typed = (item._replace(said=[said for said in item.said if said.key not in untyped]) for item in found)
    return [tally for tally in tallies_of(typed, now, period) if tally.frequency > 1]


def priority_label(priority: str) -> str:
    return {"high": tr("高", "high"), "medium": tr("中", "medium"), "low": tr("低", "low")}[priority]
