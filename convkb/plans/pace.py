"""How much to read next, within the person's own limits."""

from datetime import date, timedelta
from itertools import islice, takewhile
from math import ceil
from typing import NamedTuple

from convkb.language import tr
from convkb.plans.events import Event
from convkb.plans.schedule import Schedule

_DAY = timedelta(days=1)
_REMARK_LASTS = timedelta(days=2)


class NextReading(NamedTuple):
    day: date
    """Today, or the next reading day once today's share is read or today is off."""
    units: int
    text: str
    reason: str


def quiet_days(schedule: Schedule, events: list[Event], today: date) -> int:
    """Count the reading days before today since the person last spoke of the plan. Days off are not silence."""
    since = events[-1].day + _DAY if events else schedule.plan.first_day
    return sum(1 for _ in takewhile(lambda day: day < today, schedule.reading_days(since)))


def is_quiet(schedule: Schedule, quiet: int) -> bool:
    """Return whether the silence is long enough to count. In a plan of a chapter a week, six days are not."""
    return quiet >= max(schedule.plan.quiet_days, ceil(len(schedule.days) / schedule.plan.units))


def suggestion(schedule: Schedule, events: list[Event], done: int, today: date) -> NextReading | None:
    plan = schedule.plan
    if done >= plan.units:
        return None
    # Catching up on yesterday in the morning leaves today's share to read.
    is_late_report = done == schedule.planned_by(today - _DAY) < schedule.planned_by(today)
    has_read = not is_late_report and any(event.kind == "done" and event.day == today for event in events)
    day = next(schedule.reading_days(today + _DAY if has_read else today))
    units, reason = _load(schedule, events, done, today, day)
    units = min(units, plan.units - done)
    return NextReading(day, units, schedule.text(done + 1, done + units), reason)


def earliest_finish(schedule: Schedule, done: int, day: date) -> date:
    """Return the day on which the plan ends, if the daily maximum is read from `day` on."""
    needed = ceil((schedule.plan.units - done) / schedule.plan.daily_max)
    return next(islice(schedule.reading_days(day), needed - 1, None))


def _load(schedule: Schedule, events: list[Event], done: int, today: date, day: date) -> tuple[int, str]:
    """Return how many units to read on `day`, and why."""
    plan, quiet = schedule.plan, quiet_days(schedule, events, today)
    if is_quiet(schedule, quiet) and plan.when_quiet != "keep":
        if plan.when_quiet == "pause":
            return 0, tr(f"已有 {quiet} 天没有消息，按你的设置先暂停", f"{quiet} quiet days: paused, as you set it")
        reason = tr(f"已有 {quiet} 天没有消息，按你的设置减到最低量", f"{quiet} quiet days: eased, as you set it")
        # With a minimum of none, easing off would be a pause.
        return max(plan.daily_min, int(done < schedule.planned_by(day))), reason
    behind = schedule.planned_by(day - _DAY) - done
    share = schedule.planned_by(day) - schedule.planned_by(day - _DAY)
    days_left = schedule.days_from(day)
    if not days_left:
        needed, reason = plan.daily_max, tr("已过结束日期，按最高量收尾", "past the last day: the most you allow")
    elif behind > 0:
        needed, reason = share + ceil(behind / days_left), tr("把落下的分摊到剩下的日子", "spreads the backlog")
    else:
        needed, reason = schedule.planned_by(day) - done, tr("按计划", "as planned")
    needed = max(plan.daily_min, min(plan.daily_max, needed))
    remark = next((event for event in reversed(events) if event.kind in ("heavy", "light")), None)
    if remark and today - remark.day <= _REMARK_LASTS:
        if remark.kind == "heavy":
            return plan.daily_min, tr(f"你 {remark.day} 说太满，先按最低量", f"too much, you said on {remark.day}")
        more = min(plan.daily_max, needed + max(1, needed // 4))
        if more > needed:
            return more, tr(f"你 {remark.day} 说太轻松，加一点", f"too light, you said on {remark.day}")
    return needed, reason
