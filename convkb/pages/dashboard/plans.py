"""Reading plans: plan against actual as two lines, hooks, and what the person said along the way."""

from collections.abc import Iterable
from datetime import date, timedelta
from typing import NamedTuple

from convkb.config.environment import Environment
from convkb.plans.events import Event
from convkb.plans.progress import PlanState, plan_states
from convkb.plans.reading_hooks import Hook
from convkb.store.connection import Store

_LISTED = 5
_NEARNESS = {"finished": 0, "upcoming": 1, "paused": 2}
_URGENCY = {"paid": 0, "planted": 1, "due": 2}


class PlanChart(NamedTuple):
    state: PlanState
    planned: str
    """The points of an SVG line, in a box of 100 by 100."""
    actual: str
    rests: list[tuple[float, float]]
    """Where each day off starts, and how wide it is."""
    scale: list[tuple[float, int]]
    """Heights in the box, and the units that they stand for."""
    today: float | None
    last_day: date
    hooks: list[Hook]
    summaries: list[Event]


def plan_charts(store: Store, env: Environment) -> list[PlanChart]:
    """Return each plan's chart. Of those under way, the one last spoken of comes first."""

    def place(state: PlanState) -> tuple[int, str, date]:
        return _NEARNESS.get(state.status, 3), state.events[-1].at if state.events else "", state.plan.first_day

    states = sorted(plan_states(store, env), key=place, reverse=True)
    return [_chart(state) for state in states]


def _chart(state: PlanState) -> PlanChart:
    plan, whole = state.plan, state.plan.units
    last_day = state.points[-1].day if state.status == "finished" else max(state.points[-1].day, state.today)
    days = (last_day - plan.first_day).days + 1
    width = 100 / days

    def line(corners: Iterable[tuple[float, int]]) -> str:
        return " ".join(f"{day * width:.2f},{100 - 100 * done / whole:.2f}" for day, done in [(0, 0), *corners])

    # Today stands where the dashed line is as high as the summary's figure, which grows as today's share is read.
    before, due = (state.schedule.planned_by(state.today - timedelta(days=back)) for back in (1, 0))
    now = (state.today - plan.first_day).days + ((state.planned - before) / (due - before) if due > before else 1)
    shows_today = plan.first_day <= state.today <= last_day
    past = [(day, point.actual or 0) for day, point in enumerate(state.points, 1) if point.day < state.today]
    return PlanChart(
        state,
        line([*enumerate((point.planned for point in state.points), 1), (days, whole)]),
        line([*past, (now, state.done)] if shows_today else past),
        [(round(day * width, 2), round(width, 2)) for day, point in enumerate(state.points) if point.is_rest],
        [(round(100 - 100 * units / whole, 2), units) for units in sorted({0, whole // 2, whole})],
        round(now * width, 2) if shows_today else None,
        last_day,
        sorted(state.hooks, key=lambda hook: (_URGENCY[hook.status], hook.planted_on), reverse=True)[:_LISTED],
        state.remarks[::-1][:_LISTED],
    )
