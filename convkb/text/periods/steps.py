"""What time words mean, in any language: each is a step that narrows the days before it (去年, 5月, 第一周)."""

from collections.abc import Callable, Sequence
from datetime import date
from typing import NamedTuple

from convkb.text.periods.days import (
    DAY,
    HALF_YEAR,
    IMPOSSIBLE,
    MONTH,
    QUARTER,
    WEEK,
    YEAR,
    Days,
    ending_with,
    months_from,
    moved,
    nth_unit,
    nth_weekday,
    one_day,
    share,
    starting_with,
    unit_around,
)

# The size of a step that gives no calendar unit. Being the smallest, it comes last.
STRETCH = 0
LONG_UNITS = (WEEK, MONTH, QUARTER, HALF_YEAR, YEAR)
BACKWARD, FORWARD = -1, 1
RECENT_DAYS = 14
# Two 29ths of February can be eight years apart.
_CYCLES_TRIED = 9
# A year of two digits is the latest such year that is at most this far ahead.
_MOST_YEARS_AHEAD = 10
_SEVERAL = 7
_SATURDAY = 5


class Step(NamedTuple):
    size: int
    # Given the days of the step before. A first step is given one turn of its cycle, or else today.
    pick: Callable[[Days], Days]
    # Sizes of the steps that it can follow.
    within: tuple[int, ...] = ()
    # The unit in which it comes round again, if any: a year for 5月, a week for 周三.
    cycle: int = 0
    vague: bool = False


def resolve(steps: Sequence[Step], today: date, direction: int) -> Days:
    """Return the days that the steps name.

    Steps that fit many times, as 周三 does, give the nearest fit: going `BACKWARD` the last to have begun, and going
    `FORWARD` the first not to have ended.
    """
    cycle = steps[0].cycle
    if not cycle:
        return _narrow(one_day(today), steps)
    for turn in range(_CYCLES_TRIED):
        try:
            found = _narrow(unit_around(today, cycle, turn * direction), steps)
        except IMPOSSIBLE:
            continue
        if found.first <= today if direction == BACKWARD else found.last >= today:
            return found
    raise ValueError("no such date")


def _narrow(scope: Days, steps: Sequence[Step]) -> Days:
    for step in steps:
        scope = step.pick(scope)
    return scope


def current(unit: int, offset: int = 0) -> Step:
    """Pick the unit `offset` units from today's: this week, last month, the day before yesterday."""
    return Step(unit, lambda today: unit_around(today.first, unit, offset))


def in_another_year(unit: int, offset: int) -> Step:
    """Pick today's day or month, `offset` years away."""
    return Step(unit, lambda today: unit_around(moved(today.first, offset, YEAR), unit))


def year(number: int, *, short: bool = False) -> Step:
    def pick(today: Days) -> Days:
        horizon = today.first.year + _MOST_YEARS_AHEAD
        return months_from(horizon - (horizon - number) % 100 if short else number, 1, 12)

    return Step(YEAR, pick)


def of_year(unit: int, place: int) -> Step:
    """Pick a month, quarter, half or week by its number."""
    return Step(unit, lambda scope: nth_unit(scope, unit, place), (YEAR,), YEAR)


def day_of_month(number: int) -> Step:
    return Step(DAY, lambda month: one_day(month.first.replace(day=number)), (MONTH,), MONTH)


def weekday(index: int) -> Step:
    return Step(DAY, lambda week: one_day(moved(week.first, index, DAY)), (WEEK,), WEEK)


def weekend() -> Step:
    return Step(STRETCH, lambda week: Days(moved(week.last, -1, DAY), week.last), (WEEK,), WEEK)


def season(index: int) -> Step:
    """Pick a season. Spring is 0, March to May, and a winter belongs to the year in which it begins."""
    return Step(QUARTER, lambda scope: months_from(scope.first.year, 3 + 3 * index, 3), (YEAR,), YEAR)


def nth(unit: int, place: int) -> Step:
    """Pick a unit of something longer by its place: the second week, or with -1 the last day."""
    longer = tuple(size for size in LONG_UNITS if size > unit)
    return Step(unit, lambda scope: nth_unit(scope, unit, place), longer, YEAR)


def nth_named_day(index: int, place: int) -> Step:
    """Pick a weekday of something longer by its place: the first Friday."""
    return Step(DAY, lambda scope: one_day(nth_weekday(scope, index, place)), LONG_UNITS[1:], MONTH)


def part(index: int, parts: int, cycle: int = 0) -> Step:
    """Pick the early, middle or late third, or the first or second half."""
    return Step(STRETCH, lambda scope: share(scope, index, parts), (cycle,) if cycle else LONG_UNITS, cycle)


def opening(count: float, unit: int) -> Step:
    return Step(STRETCH, lambda scope: starting_with(scope.first, count, unit), LONG_UNITS)


def closing(count: float, unit: int) -> Step:
    return Step(STRETCH, lambda scope: ending_with(scope.last, count, unit), LONG_UNITS)


def latest(count: float, unit: int, *, vague: bool = False) -> Step:
    """Pick `count` units that end with today."""
    return Step(STRETCH, lambda today: ending_with(today.last, count, unit), vague=vague)


def latest_hours(count: int) -> Step:
    """Pick every day that the last `count` hours could reach into, whatever the time now."""
    return latest(1 + (count + 23) // 24, DAY, vague=True)


def ago(count: float, unit: int) -> Step:
    """Pick the time `count` units ago. Only days are exact: "two weeks ago" is the week around that day."""
    margin = int(unit * min(count, 1)) // 2

    def pick(today: Days) -> Days:
        middle = moved(today.first, -count, unit)
        return Days(moved(middle, -margin, DAY), moved(middle, margin, DAY))

    return Step(STRETCH, pick, vague=unit != DAY)


def several_ago(unit: int) -> Step:
    return Step(
        STRETCH, lambda today: Days(moved(today.first, -_SEVERAL, unit), moved(today.first, -1, unit)), vague=True
    )


def beside(count: float, unit: int, direction: int) -> Step:
    """Pick the time before or after a date. The week before it is seven days, but two days before it is one day."""

    def pick(scope: Days) -> Days:
        edge = scope.first if direction == BACKWARD else scope.last
        if unit == DAY:
            return one_day(moved(edge, count * direction, DAY))
        reach = ending_with if direction == BACKWARD else starting_with
        return reach(moved(edge, direction, DAY), count, unit)

    return Step(STRETCH, pick, (DAY, *LONG_UNITS))


def around(unit: int) -> Step:
    """Pick the week or month that holds a date."""
    return Step(STRETCH, lambda day: unit_around(day.first, unit), (DAY,))


def named_days_beside(first_index: int, count: int, direction: int) -> Step:
    """Pick named days next to a date: the Friday before it, the weekend after it."""

    def pick(scope: Days) -> Days:
        edge = moved(scope.first, -WEEK - count + 1, DAY) if direction == BACKWARD else moved(scope.last, 1, DAY)
        return starting_with(nth_weekday(starting_with(edge, 1, WEEK), first_index, 1), count, DAY)

    return Step(STRETCH, pick, (DAY, *LONG_UNITS))


def last_finished(step: Step) -> Step:
    """Pick the latest fit of `step` that is over. Said in August, "last summer" is not the one still going on."""

    def pick(today: Days) -> Days:
        found = resolve([step], today.first, BACKWARD)
        return found if found.last < today.first else resolve([step], moved(found.first, -1, DAY), BACKWARD)

    return Step(step.size, pick)


def nth_weekend(place: int) -> Step:
    return Step(STRETCH, lambda scope: starting_with(nth_weekday(scope, _SATURDAY, place), 2, DAY), LONG_UNITS[1:])


def so_far(unit: int) -> Step:
    return Step(STRETCH, lambda today: Days(unit_around(today.first, unit).first, today.last))
