"""Each recurring pain as a line through time: first seen, returns and fixes, all on one axis."""

from datetime import date, datetime, timedelta
from typing import NamedTuple

from convkb.knowledge.findings import Finding, Quote
from convkb.knowledge.recurring import DEFAULT_DAYS, Tally, tallies_of
from convkb.knowledge.troubles import returning, stages
from convkb.store.connection import Store
from convkb.text.times import Period, local

_MOST_LINES = 8
_MOST_RETURNS = 15
_SHORTEST_AXIS_DAYS, _LONGEST_AXIS_DAYS = 14, 180
_TICKS = 4


class Mark(NamedTuple):
    kind: str
    """first, return or fix."""
    at: float
    """Percent of the axis. What lies before the axis stands at its start."""
    quote: Quote


class Stretch(NamedTuple):
    start: float
    end: float
    hurts: bool


class PainLine(NamedTuple):
    entry: Tally
    marks: list[Mark]
    stretches: list[Stretch]
    advice: Quote | None
    """What worked the last time that it was fixed."""


class PainChart(NamedTuple):
    lines: list[PainLine]
    ticks: list[tuple[float, date]]
    more: int


def pain_chart(store: Store, last_day: date, now: datetime) -> PainChart:
    """Return the chart of the pains that came up in the 30 days ending with `last_day`."""
    zone = now.tzinfo
    recent = Period.of_days(last_day - timedelta(days=DEFAULT_DAYS - 1), last_day, zone)
    pains = [entry for entry in returning(store, recent, now) if entry.item.kind == "pain"]
    # Whole, so that a pain has the same count in every week and on its own page.
    shown = tallies_of((entry.item for entry in pains[:_MOST_LINES]), now)
    first_day = min((local(entry.item.first_seen, zone).date() for entry in shown), default=last_day)
    days = min(max((last_day - first_day).days + 1, _SHORTEST_AXIS_DAYS), _LONGEST_AXIS_DAYS)
    axis = Period.of_days(last_day - timedelta(days=days - 1), last_day, zone)
    offsets = (round(number * (days - 1) / (_TICKS - 1)) for number in range(_TICKS))
    ticks = [(round(100 * (offset + 0.5) / days, 2), axis.first_day + timedelta(days=offset)) for offset in offsets]
    return PainChart([_line(store, entry, axis) for entry in shown], ticks, len(pains) - len(shown))


def _line(store: Store, entry: Tally, axis: Period) -> PainLine:
    first, *returns = (occasion for occasion in entry.occasions if occasion[0].said_at < axis.stamps[1])
    told = stages(store, entry.item, [first, *returns[-_MOST_RETURNS:]])
    marks = sorted(_marks(told, axis), key=lambda mark: mark.quote.sent_at)
    ends = [mark.at for mark in marks[1:]] + [100.0]
    stretches = [Stretch(mark.at, end, mark.kind != "fix") for mark, end in zip(marks, ends, strict=True)]
    if len(returns) + 1 == entry.frequency:
        stretches[-1] = stretches[-1]._replace(hurts=entry.item.is_open)
    return PainLine(entry, marks, stretches, next((stage.fix[0] for stage in reversed(told) if stage.fix), None))


def _marks(told: list[Finding], axis: Period) -> list[Mark]:
    def mark(kind: str, quote: Quote) -> Mark:
        share = (datetime.fromisoformat(quote.sent_at) - axis.start) / (axis.end - axis.start)
        return Mark(kind, round(100 * min(1.0, max(0.0, share)), 2), quote)

    marks = [mark("return" if number else "first", stage.quotes[0]) for number, stage in enumerate(told)]
    return marks + [mark("fix", stage.fix[-1]) for stage in told if stage.fix and stage.status == "resolved"]
