"""The WHEN of a command: unlike a question, it has to be a period and nothing else."""

import re
from collections.abc import Sequence
from datetime import date, datetime

from convkb.errors import BadInput
from convkb.language import tr
from convkb.text.fold import fold
from convkb.text.periods.days import DAY, IMPOSSIBLE, MONTH, QUARTER, WEEK, YEAR, Days, one_day, unit_around
from convkb.text.periods.ranges import find_mentions
from convkb.text.times import Period

_KEYWORDS = {
    "today": (DAY, 0),
    "yesterday": (DAY, -1),
    "week": (WEEK, 0),
    "month": (MONTH, 0),
    "quarter": (QUARTER, 0),
    "year": (YEAR, 0),
}
# Nearer to the ends of the calendar, moving a moment to UTC overflows.
_YEARS = range(1000, 9000)
_BEFORE_ANY_ASSISTANT = date(2020, 1, 1)


def parse_when(words: Sequence[str], now: datetime) -> Period:
    """Return the period that a keyword, a date, two dates or a phrase names. Anything else raises `BadInput`."""
    written = " ".join(" ".join(words).split())
    try:
        days = _read(fold(written), now.date())
    except IMPOSSIBLE:
        raise BadInput(
            tr(
                f"没有这个日期：{written!r}。请检查年、月、日，写法如 2026-07-10。",
                f"There is no such date: {written!r}. Check the year, month and day, as in 2026-07-10.",
            )
        ) from None
    if not days:
        raise BadInput(
            tr(
                f"看不懂时间 {written!r}。可以写 today、yesterday、week、month、2026-07-10、两个日期，"
                "或“上周”“最近三天”这样的说法。",
                f"Cannot read {written!r} as a time. Try today, yesterday, week, month, 2026-07-10, two dates, "
                'or a phrase such as "last week".',
            )
        )
    if days.last < days.first:
        raise BadInput(
            tr(
                f"结束日期 {days.last} 早于开始日期 {days.first}。请把较早的日期写在前面。",
                f"The end, {days.last}, is before the start, {days.first}. Put the earlier date first.",
            )
        )
    return Period.of_days(*days, now.tzinfo)


def _read(text: str, today: date) -> Days | None:
    words = text.split()
    ends = [_plain(word, today) for word in words]
    if len(ends) in (1, 2) and ends[0] and ends[-1]:
        days: Days | None = Days(ends[0].first, ends[-1].last)
    else:
        days = _phrase(text, today) or (_phrase(" ~ ".join(words), today) if len(words) == 2 else None)
    if days and not (days.first.year in _YEARS and days.last.year in _YEARS):
        raise ValueError("year out of range")
    return days


def _plain(word: str, today: date) -> Days | None:
    """Read a keyword, 2026-07-10 or 20260710."""
    if word in _KEYWORDS:
        return unit_around(today, *_KEYWORDS[word])
    if word in ("all", "全部", "所有"):
        return Days(_BEFORE_ANY_ASSISTANT, today)
    return one_day(date.fromisoformat(word)) if re.fullmatch(r"\d{4}-\d\d-\d\d|\d{8}", word, re.ASCII) else None


def _phrase(text: str, today: date) -> Days | None:
    for mention in find_mentions(text, today):
        if (mention.start, mention.end) == (0, len(text)):
            if not mention.days:
                raise ValueError("no such date")
            return mention.days
    return None
