"""Having the operating system, or WorkBuddy, run `cycle` every night."""

import sys

from convkb.upkeep.schedule.cron import Cron
from convkb.upkeep.schedule.launchd import Launchd
from convkb.upkeep.schedule.scheduler import Scheduler
from convkb.upkeep.schedule.task_scheduler import TaskScheduler
from convkb.upkeep.schedule.workbuddy import WorkBuddyAutomation

SCHEDULERS: dict[str, type[Scheduler]] = {
    "cron": Cron,
    "launchd": Launchd,
    "windows": TaskScheduler,
    "workbuddy": WorkBuddyAutomation,
}
NATIVE = {"win32": "windows", "darwin": "launchd"}.get(sys.platform, "cron")
