"""When `cycle` is meant to run."""

from datetime import datetime, timedelta

DAILY_HOUR = 23
SUNDAY_HOUR = 21
SUNDAY = 6


def latest_planned_run(now: datetime) -> datetime:
    today = now.replace(minute=0, second=0, microsecond=0)
    runs = [today.replace(hour=DAILY_HOUR), today.replace(hour=DAILY_HOUR) - timedelta(days=1)]
    if now.weekday() == SUNDAY:
        runs.append(today.replace(hour=SUNDAY_HOUR))
    return max(run for run in runs if run <= now)
