"""Having the operating system, or WorkBuddy, run `cycle` every night."""

import sys

from convkb.app.schedule.cron import Cron
from convkb.app.schedule.launchd import Launchd
from convkb.app.schedule.scheduler import Scheduler
from convkb.app.schedule.task_scheduler import TaskScheduler
from convkb.app.schedule.workbuddy import WorkBuddyAutomation

SCHEDULERS: dict[str, type[Scheduler]] = {
    "cron": Cron,
    "launchd": Launchd,
    "windows": TaskScheduler,
    "workbuddy": WorkBuddyAutomation,
}
NATIVE = {"win32": "windows", "darwin": "launchd"}.get(sys.platform, "cron")
