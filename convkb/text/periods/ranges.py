"""The days that phrases stand for: one phrase, from one to another, or from one until today."""

from collections.abc import Iterator
from datetime import date, datetime
from typing import NamedTuple

from convkb.text.fold import fold
from convkb.text.periods.days import DAY, IMPOSSIBLE, MONTH, Days, moved
from convkb.text.periods.phrases import find_phrases, is_trusted, lead_in, word_after, word_before
from convkb.text.periods.rules import BARE, LIKELY, Piece
from convkb.text.periods.steps import BACKWARD, FORWARD, STRETCH, Step, resolve
from convkb.text.times import Period

_TO = ("到", "至", "一直到", "直到", "-", "--", "–", "—", "——", "~", "..", "to", "through", "thru", "till", "until")
_AND = ("和", "与", "跟", "、", "and")
_ONWARD = ("以来", "至今", "到现在", "到目前为止", "到目前", "之后", "以后")
_ONWARD_IN_ENGLISH = ("to now", "until now", "till now", "onwards", "onward")
_STARTING = ("开始到现在", "开始至今", "起至今", "开始", "起")
_NOT_YET = ("之前", "以前")
# 最近2000年 is no period to search, and dates near year 1 overflow when moved to UTC.
_EARLIEST_YEAR = 1900


class Found(NamedTuple):
    """A period, and the characters that name it, with their 从, 以来, "since" or "in"."""

    period: Period
    start: int
    end: int
    # The edges are a guess (最近, "two weeks ago"): better for ranking than for leaving things out.
    vague: bool = False


class Mention(NamedTuple):
    # None for a date that does not exist. In a range written backwards, `last` is before `first`.
    days: Days | None
    start: int
    end: int
    vague: bool


def find_period(text: str, now: datetime) -> Found | None:
    """Return the period that a question names, if it has begun: the first exact one, or else the first vague one."""
    today = now.date()
    found = [
        Found(Period.of_days(*days, now.tzinfo), start, end, vague)
        for days, start, end, vague in find_mentions(fold(text), today)
        if days and days.first.year >= _EARLIEST_YEAR and days.first <= min(today, days.last)
    ]
    return min(found, key=lambda each: each.vague, default=None)


def find_mentions(text: str, today: date) -> Iterator[Mention]:
    """Yield the periods that a folded text names."""
    phrases = find_phrases(text)
    index = 0
    while index < len(phrases):
        phrase = phrases[index]
        index += 1
        if index < len(phrases) and (whole := _range(text, phrase, phrases[index], today)):
            index += 1
            yield whole
        elif is_trusted(text, phrase) and (single := _single(text, phrase, today)):
            yield single


def is_range(text: str, left: Piece, right: Piece, links: tuple[str, ...] = _TO) -> bool:
    if text[left.end : right.start].strip().removesuffix(" the") not in links:
        return False
    weaker, stronger = sorted((left, right), key=lambda phrase: phrase.trust)
    if weaker.trust == BARE:
        # A lone number takes its meaning from the other end: "4 to 22 January", 3到5月.
        own, other = weaker.steps[-1], stronger.steps[-1]
        return own.size in (DAY, MONTH) and own.within == other.within and stronger.trust > LIKELY
    return stronger.trust >= LIKELY


def _single(text: str, phrase: Piece, today: date) -> Mention | None:
    start, preposition = lead_in(text, phrase.start)
    # "Before July" has no start, and July is just what it leaves out.
    if preposition == "before" or (word_after(text, phrase.end, _NOT_YET)[1] and phrase.steps[0].size != STRETCH):
        return None
    starting = _STARTING if preposition.endswith(("从", "自")) else ()
    end, onward = word_after(text, phrase.end, starting + _ONWARD + _ONWARD_IN_ENGLISH)
    vague = any(step.vague for step in phrase.steps)
    try:
        days = resolve(phrase.steps, today, BACKWARD)
    except IMPOSSIBLE:
        return Mention(None, start, end, vague)
    if onward or preposition in ("since", "after", "自从"):
        start = word_before(text, start, ("ever",))[0]
        first = days.last if preposition == "after" or onward in ("之后", "以后") else days.first
        days = Days(min(first, max(days.first, today)), max(days.first, today))
    return Mention(days, start, end, vague)


def _range(text: str, left: Piece, right: Piece, today: date) -> Mention | None:
    is_list = is_range(text, left, right, _AND)
    if not is_list and not is_range(text, left, right):
        return None
    start, preposition = lead_in(text, left.start)
    end, between = word_after(text, right.end, ("之间", "期间", "为止"))
    try:
        if is_list and not between and preposition != "between":
            days = _side_by_side(left.steps, right.steps, today)
            if not days:
                return None
        else:
            days = _from_to(left.steps, right.steps, today)
    except IMPOSSIBLE:
        days = None
    return Mention(days, start, end, any(step.vague for step in left.steps + right.steps))


def _from_to(left: list[Step], right: list[Step], today: date) -> Days:
    """Return the days between two phrases. The one that says more is placed first, the other as near as it fits."""
    left_cycle, right_cycle = left[0].cycle, right[0].cycle
    if left_cycle and (not right_cycle or right_cycle > left_cycle):
        last = resolve(right, today, BACKWARD).last
        if right_cycle:
            # A range that has begun is the one meant, even though its end is still to come.
            coming = resolve(right, today, FORWARD).last
            last = coming if resolve(left, coming, BACKWARD).first <= today else last
        return Days(resolve(left, last, BACKWARD).first, last)
    opening = resolve(left, today, BACKWARD)
    return Days(opening.first, resolve(right, opening.last if right_cycle else today, FORWARD).last)


def _side_by_side(left: list[Step], right: list[Step], today: date) -> Days | None:
    """Return the days of two phrases if they touch: 昨天和今天 is one period, but 周一和周五 is not."""
    earlier, later = sorted(resolve(steps, today, BACKWARD) for steps in (left, right))
    return Days(earlier.first, later.last) if moved(earlier.last, 1, DAY) == later.first else None
