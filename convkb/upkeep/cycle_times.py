"""When `cycle` is meant to run."""

import json
from datetime import datetime, timedelta

from convkb.store import state
from convkb.store.connection import Store
from convkb.text.times import stamp

LAST_CYCLE = "last cycle"
DAILY_HOUR = 23
SUNDAY_HOUR = 21
SUNDAY = 6


def latest_planned_run(now: datetime) -> datetime:
    today = now.replace(minute=0, second=0, microsecond=0)
    runs = [today.replace(hour=DAILY_HOUR), today.replace(hour=DAILY_HOUR) - timedelta(days=1)]
    if now.weekday() == SUNDAY:
        runs.append(today.replace(hour=SUNDAY_HOUR))
    return max(run for run in runs if run <= now)


def is_due(store: Store, now: datetime) -> bool:
    """Return whether a planned run has come since the last cycle. One dated in the future had a wrong clock."""
    last = state.get(store, LAST_CYCLE)
    return last is None or not stamp(latest_planned_run(now)) <= json.loads(last)["at"] <= stamp(now)
