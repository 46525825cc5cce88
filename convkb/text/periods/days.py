"""Calendar arithmetic on whole days. A date that does not exist raises one of `IMPOSSIBLE`."""

from datetime import date, timedelta
from typing import NamedTuple

# A unit is its usual length in days, so that units sort by size.
DAY, WEEK, MONTH, QUARTER, HALF_YEAR, YEAR = 1, 7, 30, 90, 180, 365
MONTHS_IN = {MONTH: 1, QUARTER: 3, HALF_YEAR: 6, YEAR: 12}
_THURSDAY = 3
IMPOSSIBLE = (ValueError, OverflowError)


class Days(NamedTuple):
    """A run of days, with both ends included."""

    first: date
    last: date


def one_day(day: date) -> Days:
    return Days(day, day)


def moved(day: date, count: float, unit: int) -> date:
    """Return the day `count` units later. A month after 31 January is the last day of February."""
    if unit not in MONTHS_IN:
        return day + timedelta(days=int(count * unit))
    months = count * MONTHS_IN[unit]
    target = months_from(day.year, day.month + int(months))
    same_day = target.first.replace(day=min(day.day, target.last.day))
    return same_day + timedelta(days=int((months - int(months)) * MONTH))


def months_from(year: int, month: int, count: int = 1) -> Days:
    """Return the days of `count` months. `month` may run over either end of the year."""
    return Days(_first_of(year, month), _first_of(year, month + count) - timedelta(days=1))


def unit_around(day: date, unit: int, offset: int = 0) -> Days:
    """Return the calendar unit that holds `day`, or the one `offset` units from it."""
    if unit == DAY:
        return one_day(moved(day, offset, DAY))
    if unit == WEEK:
        monday = moved(day, offset * WEEK - day.weekday(), DAY)
        return Days(monday, moved(monday, 6, DAY))
    length = MONTHS_IN[unit]
    return months_from(day.year, ((day.month - 1) // length + offset) * length + 1, length)


def ending_with(day: date, count: float, unit: int) -> Days:
    return Days(min(day, moved(moved(day, -count, unit), 1, DAY)), day)


def starting_with(day: date, count: float, unit: int) -> Days:
    return Days(day, max(day, moved(moved(day, count, unit), -1, DAY)))


def working_days_after(day: date, count: int) -> date:
    """Return the day `count` weekdays later. Public holidays are not skipped, as they change from year to year."""
    weeks, weekday = divmod(min(day.weekday(), 4) + count, 5)
    return moved(day, weeks * WEEK + weekday - day.weekday(), DAY)


def nth_weekday(scope: Days, weekday: int, place: int) -> date:
    """Return the first, second or, with a `place` of -1, last such weekday in `scope`. Monday is 0."""
    if place == -1:
        day = moved(scope.last, -((scope.last.weekday() - weekday) % WEEK), DAY)
    else:
        day = moved(scope.first, (weekday - scope.first.weekday()) % WEEK + (place - 1) * WEEK, DAY)
    return _inside(scope, day)


def nth_unit(scope: Days, unit: int, place: int) -> Days:
    """Return the first, second or, with a `place` of -1, last such unit in `scope`."""
    if unit == WEEK:
        # As in ISO 8601, a week belongs to the month or year that holds its Thursday.
        return unit_around(nth_weekday(scope, _THURSDAY, place), WEEK)
    found = unit_around(scope.last, unit) if place == -1 else unit_around(scope.first, unit, place - 1)
    _inside(scope, found.first)
    return found


def share(scope: Days, index: int, parts: int) -> Days:
    """Return one of two or three parts, counted from 0: whole months of a year, 10 or 15 days of a month."""
    length = (scope.last - scope.first).days + 1
    if length > 2 * MONTH:
        months = round(length / MONTH) // parts
        return months_from(scope.first.year, scope.first.month + index * months, months)
    each = (MONTH if length > 2 * WEEK else length) // parts
    if not each:
        return scope
    first = moved(scope.first, index * each, DAY)
    return Days(first, scope.last if index == parts - 1 else moved(first, each - 1, DAY))


def _first_of(year: int, month: int) -> date:
    return date(year + (month - 1) // 12, (month - 1) % 12 + 1, 1)


def _inside(scope: Days, day: date) -> date:
    if not scope.first <= day <= scope.last:
        raise ValueError(f"{day} is not between {scope.first} and {scope.last}")
    return day
