"""The five pages of plans."""

from datetime import date
from itertools import groupby
from typing import NamedTuple

from convkb.config.environment import Environment
from convkb.language import tr
from convkb.pages.writing import render
from convkb.plans.events import Event
from convkb.plans.progress import PlanState, Point

PAGES = ("reading-log.md", "concept-ledger.md", "hook-ledger.md", "pace-state.md", "settings.md")


class LogRow(NamedTuple):
    day: date
    number: int | None
    kind: str
    text: str
    completion: str
    hooks: list[str]
    said: list[Event]


def plan_pages(env: Environment, states: list[PlanState]) -> dict[str, str]:
    return {name: render(env, f"plan/{name}.j2", states=states, log=log, weeks=weeks) for name in PAGES}


def log(state: PlanState) -> list[LogRow]:
    """Return a row for each day so far. After the plan's end, only days on which something happened have one."""
    reached = {point.day: point.actual or 0 for point in state.points if point.day <= state.today}
    ended = next((day for day, done in reached.items() if done == state.done == state.plan.units), date.max)
    events = {day: list(found) for day, found in groupby(state.events, lambda event: event.day)}
    hooks: dict[date, list[str]] = {}
    for hook in state.hooks:
        hooks.setdefault(hook.planted_on, []).append(tr("埋下：", "planted: ") + hook.question)
        if hook.paid_on:
            hooks.setdefault(hook.paid_on, []).append(tr("回收：", "paid off: ") + hook.question)
    rows, before = [], 0
    for day in sorted({*(day for day in reached if day <= min(ended, state.schedule.last_day)), *events, *hooks}):
        today = events.get(day, [])
        done = reached.get(day, max([before, *(event.reached or 0 for event in today if event.kind == "done")]))
        said = list({event.id: event for event in today}.values())
        number = state.schedule.number_of(day)
        rows.append(LogRow(day, number, *_day(state, day, before, done, today), hooks.get(day, []), said))
        before = done
    return rows


def weeks(state: PlanState) -> list[tuple[date, Point, int]]:
    """Return each week's first day, its last day so far, and how many days were off."""
    by_week = (list(days) for _, days in groupby(state.points, lambda point: point.day.isocalendar()[:2]))
    return [
        (days[0].day, ([day for day in days if day.actual is not None] or days)[-1], sum(day.is_rest for day in days))
        for days in by_week
    ]


def _day(state: PlanState, day: date, before: int, done: int, events: list[Event]) -> tuple[str, str, str]:
    """Return the type, text and completion of a day in the reading log."""
    schedule, number = state.schedule, state.schedule.number_of(day)
    first, last = (schedule.units_after(number - 1) + 1, schedule.units_after(number)) if number else (1, 0)
    total = f"{done}/{state.plan.units}"
    if done > before:
        planned = tr("补读", "catch-up") if before + 1 < first else tr("阅读", "reading")
        kind = tr("加读", "extra") if last < first else planned
        return kind, schedule.text(before + 1, done), tr(f"完成（{total}）", f"done ({total})")
    if done < before:
        return tr("更正", "correction"), "", tr(f"改为 {total}", f"set to {total}")
    if begun := next((event.reached for event in reversed(events) if event.kind == "partly"), None):
        return tr("阅读", "reading"), schedule.text(begun, begun), tr("读了一部分", "partly read")
    if day in state.plan.rests:
        return tr("休息", "rest"), "", ""
    if last < first:
        return tr("没有安排", "free"), "", ""
    # Silence is not failure: the person may have read and not said so.
    unread = tr("待读", "to read") if day == state.today else tr("没有记录", "no record")
    return tr("阅读", "reading"), schedule.text(first, last), tr("已提前读完", "read early") if done >= last else unread
