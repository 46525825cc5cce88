"""Whether something happens daily, weekly or monthly, and how regularly."""

import calendar
from collections import Counter
from datetime import datetime
from itertools import pairwise
from statistics import mean, median, pstdev
from typing import NamedTuple

from convkb.language import tr

_FEWEST_DAYS, _WEEK_DAYS, _MONTH_DAYS = 3, 7, range(26, 36)
_MOST_OF_THEM = 0.7
_IRREGULAR = 0.2
"""The regularity of what has no rhythm at all. It is above 0, so that frequency still ranks it."""


class Rhythm(NamedTuple):
    label: str
    """Such as 每周一上午; empty when there is no rhythm to name."""
    regularity: float
    usual_gap: float
    """In days."""


def rhythm_of(moments: list[datetime]) -> Rhythm:
    """Return the rhythm of local moments, which are given oldest first."""
    days = list({moment.date(): moment for moment in reversed(moments)}.values())[::-1]
    gaps = [(later.date() - earlier.date()).days for earlier, later in pairwise(days)]
    if len(days) < _FEWEST_DAYS:
        return Rhythm("", _IRREGULAR, gaps[0] if gaps else 1)
    gap, evenness = median(gaps), max(_IRREGULAR, 1 - pstdev(gaps) / mean(gaps))
    weekday, part = _usual([_weekday(day) for day in days]), _usual([_part_of_day(day) for day in days])
    # Three days in a row are one job, and not yet a daily one.
    if gap == 1 and len(days) > _FEWEST_DAYS:
        skips_weekends = max(gaps) > 1 and all(day.weekday() < calendar.SATURDAY for day in days)
        label = (tr("每个工作日", "every weekday") if skips_weekends else tr("每天", "every day")) + part
    elif weekday and gap == _WEEK_DAYS:
        label = weekday + part
    elif all(step in _MONTH_DAYS for step in gaps):
        label = tr("每月", "every month")
    elif gap > 1 and evenness >= _MOST_OF_THEM and (len(gaps) > _FEWEST_DAYS or gap % _WEEK_DAYS == 0):
        label = tr(f"大约每 {gap:.0f} 天", f"about every {gap:.0f} days")
    else:
        label = ""
    return Rhythm(label, round(evenness, 2), gap)


def _usual(names: list[str]) -> str:
    name, count = Counter(names).most_common(1)[0]
    return name if count >= _MOST_OF_THEM * len(names) else ""


def _weekday(moment: datetime) -> str:
    return tr("每周" + "一二三四五六日"[moment.weekday()], f"every {moment:%A}")


def _part_of_day(moment: datetime) -> str:
    if 5 <= moment.hour < 12:
        return tr("上午", " morning")
    return tr("下午", " afternoon") if 12 <= moment.hour < 18 else tr("晚上", " evening")
