"""Reading plans: plan against actual as two lines, hooks, and what the person said along the way."""

from collections.abc import Iterable
from datetime import date
from typing import NamedTuple

from convkb.config.environment import Environment
from convkb.plans.events import Event
from convkb.plans.progress import PlanState, plan_states
from convkb.plans.reading_hooks import Hook
from convkb.store.connection import Store

_PLANS = 4
_LISTED = 5
_BARE_REPORT_LENGTH = 16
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
    hooks: list[Hook]
    summaries: list[Event]


def plan_charts(store: Store, env: Environment) -> list[PlanChart]:
    """The one being read comes first: of those under way, the one last spoken of."""

    def place(state: PlanState) -> tuple[int, str, date]:
        return _NEARNESS.get(state.status, 3), state.events[-1].at if state.events else "", state.plan.first_day

    states = sorted(plan_states(store, env), key=place, reverse=True)
    return [_chart(state) for state in states[:_PLANS]]


def _chart(state: PlanState) -> PlanChart:
    width = 100 / max(1, len(state.points))

    def line(units: Iterable[int]) -> str:
        corners = enumerate((0, *units))
        return " ".join(f"{day * width:.2f},{100 - 100 * done / state.plan.units:.2f}" for day, done in corners)

    whole = state.plan.units
    said = {event.id: event for event in state.events}.values()
    telling = [event for event in said if event.kind == "note" or len(event.words) > _BARE_REPORT_LENGTH]
    return PlanChart(
        state,
        line(point.planned for point in state.points),
        line(point.actual for point in state.points if point.actual is not None),
        [(round(day * width, 2), round(width, 2)) for day, point in enumerate(state.points) if point.is_rest],
        [(round(100 - 100 * units / whole, 2), units) for units in sorted({0, whole // 2, whole})],
        next((round((n + 1) * width, 2) for n, point in enumerate(state.points) if point.day == state.today), None),
        sorted(state.hooks, key=lambda hook: (_URGENCY[hook.status], hook.planted_on), reverse=True)[:_LISTED],
        telling[::-1][:_LISTED],
    )
