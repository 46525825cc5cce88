"""Reading and study plans, with their days off."""

import json
from datetime import date
from typing import Any, NamedTuple

from convkb.store.connection import Store, listed


class Plan(NamedTuple):
    name: str
    units: int
    unit: str
    titles: tuple[str, ...]
    first_day: date
    last_day: date
    daily_min: int
    daily_max: int
    tone: str
    send_time: str
    when_quiet: str
    quiet_days: int
    rests: dict[date, bool]
    """Each day off, and whether it postpones the end."""


_COLUMNS = Plan._fields[:-1]


def everything(store: Store) -> list[Plan]:
    rows = store.tuples(f"SELECT {', '.join(_COLUMNS)} FROM plans ORDER BY first_day, name")
    return [_plan(store, dict(zip(_COLUMNS, row, strict=True))) for row in rows]


def save(store: Store, plan: Plan) -> None:
    spelled = {"titles": listed(plan.titles), "first_day": str(plan.first_day), "last_day": str(plan.last_day)}
    remove(store, plan.name)
    store.run(f"INSERT INTO plans VALUES (:{', :'.join(_COLUMNS)})", plan._asdict() | spelled)
    rests = ((plan.name, str(day), postpones) for day, postpones in plan.rests.items())
    store.run_many("INSERT INTO plan_rests VALUES (?, ?, ?)", rests)


def remove(store: Store, name: str) -> None:
    store.run("DELETE FROM plans WHERE name = ?", (name,))


def _plan(store: Store, row: dict[str, Any]) -> Plan:
    rests = store.tuples("SELECT day, postpones FROM plan_rests WHERE plan = ? ORDER BY day", (row["name"],))
    row["rests"] = {date.fromisoformat(day): bool(postpones) for day, postpones in rests}
    row["titles"] = tuple(json.loads(row["titles"]))
    row["first_day"], row["last_day"] = date.fromisoformat(row["first_day"]), date.fromisoformat(row["last_day"])
    return Plan(**row)
