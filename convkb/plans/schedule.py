"""A plan laid out on the calendar. Day N is the Nth reading day: days off have no number."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from datetime import date, timedelta
from itertools import count, islice

from convkb.language import tr
from convkb.store.plans import Plan

_DAY = timedelta(days=1)


class Schedule:
    def __init__(self, plan: Plan) -> None:
        self.plan = plan
        shared = sum(plan.first_day <= day <= plan.last_day and not later for day, later in plan.rests.items())
        # A rest that postpones keeps the number of reading days, so Day 6 stays the same text.
        length = (plan.last_day - plan.first_day).days + 1 - shared
        self.days = list(islice(self.reading_days(plan.first_day), max(0, length)))

    @property
    def last_day(self) -> date:
        return self.days[-1] if self.days else self.plan.last_day

    def reading_days(self, first: date) -> Iterator[date]:
        """Yield the reading days from `first` on. They never end, since a plan may overrun."""
        days = (max(first, self.plan.first_day) + offset * _DAY for offset in count())
        return (day for day in days if day not in self.plan.rests)

    def number_of(self, day: date) -> int | None:
        number = self.days_through(day)
        return number if number and self.days[number - 1] == day else None

    def days_through(self, day: date) -> int:
        return bisect_right(self.days, day)

    def days_from(self, day: date) -> int:
        return len(self.days) - bisect_left(self.days, day)

    def units_after(self, number: int) -> int:
        """Return how many units are finished when Day `number` is done."""
        units, days = self.plan.units, max(1, len(self.days))
        # A near-daily plan has something for Day 1; a chapter a week falls due at the end of its week.
        return -(-units * number // days) if 2 * units > days else units * number // days

    def planned_by(self, day: date) -> int:
        return self.units_after(self.days_through(day))

    def day_of_unit(self, unit: int) -> date:
        return next((day for number, day in enumerate(self.days, 1) if self.units_after(number) >= unit), self.last_day)

    def rests(self) -> list[tuple[date, date]]:
        """Return the first and last day of each unbroken rest."""
        spans: list[tuple[date, date]] = []
        for day in sorted(self.plan.rests):
            first = spans.pop()[0] if spans and spans[-1][1] + _DAY == day else day
            spans.append((first, day))
        return spans

    def rests_since(self, day: date) -> list[str]:
        spans = (str(first) if first == last else f"{first} ~ {last}" for first, last in self.rests() if last >= day)
        return [tr(f"{span} 休息", f"rest {span}") for span in spans]

    def amount(self, units: int) -> str:
        unit = self.plan.unit
        return f"{units} {unit}{'s' if unit.isascii() and units != 1 and not unit.endswith('s') else ''}"

    def text(self, first: int, last: int) -> str:
        """Return the name of a range of units, such as 第 6 章 损失厌恶, or "" for an empty range."""
        if last < first:
            return ""
        numbers = str(first) if first == last else f"{first}-{last}"
        titles = self.plan.titles[first - 1 : last]
        named = tr("、", ", ").join(titles) if len(titles) <= 3 else f"{titles[0]} … {titles[-1]}"
        unit = self.plan.unit
        return f"{f'{unit} {numbers}' if unit.isascii() else f'第 {numbers} {unit}'} {named}".strip()
