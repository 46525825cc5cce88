"""When the person spoke: half a year by day, and one week by hour."""

import math
from collections import Counter
from datetime import date, timedelta
from typing import NamedTuple

from convkb.store import own_turns
from convkb.store.connection import Store
from convkb.text.times import Period, local

_CALENDAR_WEEKS = 26
_SHADES = 4


class Day(NamedTuple):
    date: date
    turns: int
    shade: int
    """From 0 for a silent day to 4 for the busiest."""


class Activity(NamedTuple):
    weeks: list[list[Day]]
    """Oldest first, ending with the week asked for. Days still to come are left out."""
    hours: list[int]
    """That week's turns in each hour of the day."""

    @property
    def turns(self) -> int:
        return sum(self.hours)

    @property
    def active_days(self) -> int:
        return sum(day.turns > 0 for day in self.weeks[-1])

    @property
    def busiest_hour(self) -> int:
        return self.hours.index(max(self.hours))


def activity(store: Store, week: Period, today: date) -> Activity:
    zone, first = week.start.tzinfo, week.first_day - timedelta(weeks=_CALENDAR_WEEKS - 1)
    moments = [local(at, zone) for at in own_turns.times(store, Period.of_days(first, week.last_day, zone))]
    by_day = Counter(moment.date() for moment in moments)
    by_hour = Counter(moment.hour for moment in moments if moment.date() >= week.first_day)
    most = max(by_day.values(), default=1)
    dates = (first + timedelta(days=number) for number in range(_CALENDAR_WEEKS * 7))
    # The square root keeps one very long day from washing out all the others.
    days = [Day(day, by_day[day], math.ceil(_SHADES * math.sqrt(by_day[day] / most))) for day in dates if day <= today]
    return Activity([days[start : start + 7] for start in range(0, len(days), 7)], [by_hour[h] for h in range(24)])
