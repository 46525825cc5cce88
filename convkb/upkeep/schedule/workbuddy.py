"""A WorkBuddy automation. Only WorkBuddy's own tool may make one, so the person pastes a request for it."""

from convkb.assistant.launcher import launch_command, shell_line
from convkb.hosts.assistants import app_options
from convkb.language import tr
from convkb.upkeep.cycle_times import DAILY_HOUR, SUNDAY_HOUR
from convkb.upkeep.schedule.scheduler import Scheduler

_DAILY = f"FREQ=DAILY;BYHOUR={DAILY_HOUR};BYMINUTE=0"
_WEEKLY = f"FREQ=WEEKLY;BYDAY=SU;BYHOUR={SUNDAY_HOUR};BYMINUTE=0"


class WorkBuddyAutomation(Scheduler):
    def place(self) -> str:
        return tr("WorkBuddy 的自动化", "WorkBuddy's automations")

    def definition(self) -> str:
        command = shell_line(launch_command(self.env, "cycle"))
        review = shell_line(launch_command(self.env, "review", *app_options(self.env, "workbuddy")))
        return tr(
            "[convkb] 请用 automation_update 建两个自动化（scheduleType=recurring；已有同名的就更新它）：\n"
            f"1. 名称“convkb 每日整理”，rrule {_DAILY}\n"
            f"2. 名称“convkb 每周整理”，rrule {_WEEKLY}\n"
            "两个的提示词都是：\n"
            f"[convkb] 运行 {review} ，照它的说明整理并提交，重复到没有为止（最多 10 批）。"
            f"再运行 {command} ，用三五行告诉我有什么变化、什么在等我决定。不要改动任何记忆文件。\n",
            "[convkb] Use automation_update to make two automations (scheduleType=recurring; update existing ones):\n"
            f'1. "convkb daily", rrule {_DAILY}\n'
            f'2. "convkb weekly", rrule {_WEEKLY}\n'
            "The prompt of both is:\n"
            f"[convkb] Run {review} and follow its instructions, until nothing remains (ten batches at most). "
            f"Then run {command} and tell me in a few lines what changed and what awaits me. "
            "Change no memory file.\n",
        )
