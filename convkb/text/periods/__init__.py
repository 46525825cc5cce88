"""Time phrases in Chinese and English. Modules load and patterns compile only once a text needs them."""

from collections.abc import Sequence
from datetime import date, datetime
from typing import NamedTuple

from convkb.text.fold import fold
from convkb.text.times import Period

__all__ = ["Found", "find_due", "find_period", "parse_when"]

# 最近2000年 is no period to search, and dates near year 1 overflow when moved to UTC.
_EARLIEST_YEAR = 1900


class Found(NamedTuple):
    """A period, and the characters that name it, with their 从, 以来, "since" or "in"."""

    period: Period
    start: int
    end: int
    # The edges are a guess (最近, "two weeks ago"): better for ranking than for leaving things out.
    vague: bool = False


def find_period(text: str, now: datetime) -> Found | None:
    """The period that a question names, if it has begun: the first exact one, or else the first vague one."""
    from convkb.text.periods.ranges import find_mentions

    today = now.date()
    found = [
        Found(Period.of_days(*days, now.tzinfo), start, end, vague)
        for days, start, end, vague in find_mentions(fold(text), today)
        if days and days.first.year >= _EARLIEST_YEAR and days.first <= min(today, days.last)
    ]
    return min(found, key=lambda each: each.vague, default=None)


def parse_when(words: Sequence[str], now: datetime) -> Period:
    """A keyword, a date, two dates or a phrase, with nothing left over. Anything else raises `BadInput`."""
    from convkb.text.periods.arguments import parse

    return parse(words, now)


def find_due(text: str, said_at: datetime) -> date | None:
    """The day, not before that of `said_at`, by which a todo is due. A week or month is due on its last day."""
    from convkb.text.periods.due import due_day

    return due_day(fold(text), said_at.date())
