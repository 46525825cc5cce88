"""Where each plan stands: plan against actual, what to read next, hooks and terms."""

from datetime import date, timedelta
from typing import Any, NamedTuple

from convkb.config.environment import Environment
from convkb.jsonable import jsonable
from convkb.language import tr
from convkb.plans import pace
from convkb.plans.events import OVERRUN, Concept, Event, PlanHistory, histories_of, progress_by_day
from convkb.plans.pace import NextReading
from convkb.plans.reading_hooks import Hook, hooks_from
from convkb.plans.schedule import Schedule
from convkb.store import plans
from convkb.store.connection import Store
from convkb.store.plans import Plan
from convkb.text.display import one_line
from convkb.text.keys import short

_DAY = timedelta(days=1)
_LATELY = timedelta(days=7)
_IN_CONTEXT, _LONGEST_LINE = 5, 400
_BARE_REPORT_LENGTH = 16


class Point(NamedTuple):
    """The units planned and finished by the end of a day."""

    day: date
    planned: int
    actual: int | None
    """None for a day still to come."""
    is_rest: bool


class PlanState(NamedTuple):
    plan: Plan
    schedule: Schedule
    today: date
    status: str
    """upcoming, running, resting, paused, overdue or finished."""
    done: int
    planned: int
    """The units due by the end of yesterday, or of today once today's share is read."""
    quiet_days: int
    suggestion: NextReading | None
    late_finish: date | None
    """When it can end at the earliest, if that is after its last day."""
    points: list[Point]
    events: list[Event]
    hooks: list[Hook]
    concepts: list[Concept]

    @property
    def status_label(self) -> str:
        return {
            "upcoming": tr("还没开始", "not begun"),
            "running": tr("进行中", "under way"),
            "resting": tr("休息中", "resting"),
            "paused": tr("已暂停", "paused"),
            "overdue": tr("已过结束日期", "past its last day"),
            "finished": tr("已完成", "finished"),
        }[self.status]

    @property
    def summary(self) -> str:
        """The state in a line, such as 进行中，Day 8，进度 6/24 章，落后 1 章."""
        number, gap = self.schedule.number_of(self.today), self.done - self.planned
        amount, whole = self.schedule.amount(abs(gap)), self.schedule.amount(self.plan.units)
        pace = tr(f"领先 {amount}", f"{amount} ahead") if gap > 0 else tr(f"落后 {amount}", f"{amount} behind")
        parts = [self.status_label, f"Day {number}" if number and self.status != "finished" else ""]
        parts.append(tr(f"进度 {self.done}/{whole}", f"{self.done}/{whole}"))
        if self.status not in ("upcoming", "finished"):
            parts.append(pace if gap else tr("与计划一致", "on schedule"))
        return tr("，", ", ").join(filter(None, parts))

    @property
    def advice(self) -> str:
        """What to read next, as a sentence. Empty for a plan that is finished."""
        if not self.suggestion:
            return ""
        day, units, text, reason = self.suggestion
        when = tr("今天", "Today") if day == self.today else tr(f"{day} ", str(day))
        load = tr(f"建议 {self.schedule.amount(units)}：{text}", f"{self.schedule.amount(units)}, {text}")
        load = load if units else tr("不安排新内容", "nothing new")
        advice = tr(f"{when}{load}（{reason}）。", f"{when}: {load} ({reason}).")
        if self.late_finish:
            late = self.late_finish
            advice += tr(f"每天按最高量也要到 {late} 才能完成。", f" Even at the daily maximum it ends on {late}.")
        return advice

    @property
    def remarks(self) -> list[Event]:
        """Return what was said or noted beyond a bare report such as 第 6 章 完成, oldest first."""
        said = {event.id: event for event in self.events}.values()
        return [event for event in said if event.kind != "done" or not _is_bare(event)]

    @property
    def quiet_rule(self) -> str:
        days = self.plan.quiet_days
        return {
            "ease": tr(f"{days} 天没有消息就减到最低量", f"ease off after {days} quiet days"),
            "pause": tr(f"{days} 天没有消息就暂停", f"pause after {days} quiet days"),
            "keep": tr("没有消息也照常", "carry on when quiet"),
        }[self.plan.when_quiet]

    def as_json(self) -> dict[str, Any]:
        own = ("status", "summary", "done", "planned", "quiet_days", "suggestion", "late_finish", "points", "events")
        fields = {name: getattr(self, name) for name in (*own, "hooks", "concepts")}
        settings = self.plan._asdict() | {"last_day": self.schedule.last_day, "rests": self.schedule.rests()}
        plain: dict[str, Any] = jsonable({"name": self.plan.name, "settings": settings} | fields)
        return plain


def plan_states(store: Store, env: Environment) -> list[PlanState]:
    """Return the state of every plan, the earliest first."""
    schedules = [Schedule(plan) for plan in plans.everything(store)]
    return [_state(history, env) for history in histories_of(store, env, schedules)]


def context_lines(store: Store, env: Environment) -> list[str]:
    """Return plain single lines for the context pack, on the plans that are running or have just ended."""
    today, schedules = env.now.date(), map(Schedule, plans.everything(store))
    recent = [schedule for schedule in schedules if today <= schedule.last_day + OVERRUN]
    states = (_state(history, env) for history in histories_of(store, env, recent))
    current = (state for state in states if state.status != "finished" or today - state.events[-1].day <= _LATELY)
    return [one_line(line, _LONGEST_LINE) for state in current for line in _context(state)]


def _is_bare(report: Event) -> bool:
    return len(report.words) <= _BARE_REPORT_LENGTH if report.is_quote else report.words.endswith((" 完成", " done"))


def _state(history: PlanHistory, env: Environment) -> PlanState:
    schedule, plan, today = history.schedule, history.plan, env.now.date()
    events = [event for event in history.events if event.day <= today]
    by_day = progress_by_day(events)
    done = next(reversed(by_day.values()), 0)
    quiet = pace.quiet_days(schedule, events, today) if done < plan.units else 0
    suggestion = pace.suggestion(schedule, events, done, today)
    finish = pace.earliest_finish(schedule, done, suggestion.day) if suggestion else None
    return PlanState(
        plan,
        schedule,
        today,
        _status(schedule, done, quiet, today),
        done,
        max(schedule.planned_by(today - _DAY), min(done, schedule.planned_by(today))),
        quiet,
        suggestion,
        finish if finish and finish > schedule.last_day else None,
        _points(schedule, by_day, today),
        events,
        hooks_from(history.hooks, schedule, done, today, env.zone),
        history.concepts,
    )


def _status(schedule: Schedule, done: int, quiet: int, today: date) -> str:
    plan = schedule.plan
    applies = {
        "finished": done >= plan.units,
        "upcoming": today < plan.first_day,
        "resting": today in plan.rests,
        "paused": plan.when_quiet == "pause" and pace.is_quiet(schedule, quiet),
        "overdue": today > schedule.last_day,
    }
    return next((status for status, holds in applies.items() if holds), "running")


def _points(schedule: Schedule, by_day: dict[date, int], today: date) -> list[Point]:
    first, last = schedule.plan.first_day, max([schedule.last_day, *by_day])
    actual, points = next((done for day, done in reversed(by_day.items()) if day < first), 0), []
    for day in (first + offset * _DAY for offset in range((last - first).days + 1)):
        actual = by_day.get(day, actual)
        is_rest = day in schedule.plan.rests
        points.append(Point(day, schedule.planned_by(day), actual if day <= today else None, is_rest))
    return points


def _context(state: PlanState) -> list[str]:
    plan, dates = state.plan, f"{state.plan.first_day} ~ {state.schedule.last_day}"
    limits = f"{plan.daily_min}-{state.schedule.amount(plan.daily_max)}"
    settings = [tr(f"每天 {limits}", f"{limits} a day"), state.quiet_rule]
    settings += [tr(f"语气：{plan.tone}", f"tone: {plan.tone}")] if plan.tone else []
    settings += [tr(f"发送时间 {plan.send_time}", f"send at {plan.send_time}")] if plan.send_time else []
    settings += state.schedule.rests_since(state.today - _LATELY)[:3]
    lines = [
        tr(f"计划「{plan.name}」（{dates}）：{state.summary}。", f"Plan “{plan.name}” ({dates}): {state.summary}."),
        state.advice,
        tr("设置：", "Settings: ") + tr("；", "; ").join(settings),
    ]
    # Bare reports say nothing that the summary has not; remarks are what an assistant can come back to.
    shown = {event.id: event for event in (*state.remarks, *state.events[-1:])}
    for event in list(shown.values())[-_IN_CONTEXT:]:
        words = one_line(event.words)
        quote = tr(f"{event.day} 说：「{words}」", f"{event.day} said: “{words}”")
        lines.append(quote if event.is_quote else tr(f"{event.day} 记录：{words}", f"{event.day} noted: {words}"))
    for hook in sorted((h for h in state.hooks if h.status != "paid"), key=lambda h: h.status != "due")[:_IN_CONTEXT]:
        about = tr("，", ", ").join(filter(None, (hook.label, hook.due_text or str(hook.due_on or ""), short(hook.id))))
        lines.append(tr(f"钩子（{about}）：", f"Hook ({about}): ") + one_line(hook.question))
    for explained, heading in ((True, tr("已解释的概念：", "Explained: ")), (False, tr("还没解释：", "Unexplained: "))):
        if terms := [concept.term for concept in state.concepts if bool(concept.definition) == explained]:
            lines.append(heading + tr("、", ", ").join(terms[-2 * _IN_CONTEXT :]))
    return list(filter(None, lines))
