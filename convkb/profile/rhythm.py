"""Whether something happens daily, weekly or monthly, and how regularly."""

from collections import Counter
from datetime import datetime
from itertools import pairwise
from statistics import mean, median, pstdev
from typing import NamedTuple

from convkb.language import tr

_FEWEST_DAYS = 3
_MOST_OF_THEM = 0.7
_IRREGULAR = 0.2
"""The regularity of what has no rhythm at all. Above 0, so that frequency still ranks it."""


class Rhythm(NamedTuple):
    label: str
    """Such as 每周一上午; empty when there is no rhythm to name."""
    regularity: float
    usual_gap: float
    """In days."""


def rhythm_of(moments: list[datetime]) -> Rhythm:
    """`moments` are local, oldest first."""
    firsts = list({moment.date(): moment for moment in reversed(moments)}.values())[::-1]
    gaps = [(later.date() - earlier.date()).days for earlier, later in pairwise(firsts)]
    if len(firsts) < _FEWEST_DAYS:
        return Rhythm("", _IRREGULAR, gaps[0] if gaps else 1)
    gap, evenness = median(gaps), max(0.0, 1 - pstdev(gaps) / mean(gaps))
    name, share = _calendar_pattern(firsts, gaps)
    if share < _MOST_OF_THEM:
        is_even = evenness >= _MOST_OF_THEM and len(gaps) >= _FEWEST_DAYS
        label = tr(f"大约每 {gap:.0f} 天", f"about every {gap:.0f} days") if is_even else ""
        return Rhythm(label, round(_IRREGULAR + 0.5 * evenness, 2), gap)
    part, count = Counter(map(_part_of_day, firsts)).most_common(1)[0]
    label = name + (part if count >= _MOST_OF_THEM * len(firsts) and gap < 26 else "")
    return Rhythm(label, round(0.7 * share + 0.3 * evenness, 2), gap)


def _calendar_pattern(days: list[datetime], gaps: list[int]) -> tuple[str, float]:
    """The pattern that the gaps suggest, and the share of them that keep to it."""
    gap = median(gaps)
    if gap < 2 and len(days) > _FEWEST_DAYS:
        if len(days) >= 5 and all(day.weekday() < 5 for day in days):
            kept = [step == 1 or (step == 3 and day.weekday() == 4) for day, step in zip(days, gaps, strict=False)]
            return tr("每个工作日", "every weekday"), mean(kept)
        return tr("每天", "every day"), gaps.count(1) / len(gaps)
    if 26 <= gap <= 35:
        return tr("每月", "every month"), mean(26 <= step <= 35 for step in gaps)
    weekday, count = Counter(day.weekday() for day in days).most_common(1)[0]
    english = ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday")[weekday]
    chinese = "一二三四五六日"[weekday]
    if 13 <= gap <= 15:
        return tr(f"隔周的周{chinese}", f"every other {english}"), count / len(days)
    return tr(f"每周{chinese}", f"every {english}"), count / len(days) if gap <= 11 else 0


def _part_of_day(moment: datetime) -> str:
    if 5 <= moment.hour < 12:
        return tr("上午", " morning")
    return tr("下午", " afternoon") if 12 <= moment.hour < 18 else tr("晚上", " evening")
