"""A WorkBuddy automation. Only WorkBuddy's own tool may make one, so the assistant is given a request for it."""

from convkb.assistant.launcher import launch_command, shell_line
from convkb.config.environment import Environment
from convkb.hosts.assistants import app_options, is_inside_workbuddy
from convkb.language import tr
from convkb.review.reviewers import agreed_duties
from convkb.store import messages, state
from convkb.store.connection import Store
from convkb.text.times import Period
from convkb.upkeep.cycle_times import DAILY_HOUR, SUNDAY_HOUR
from convkb.upkeep.schedule.scheduler import Scheduler

_OFFERED = "automation offered"
_DAYS_LOOKED_BACK = 60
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
            f"[convkb] 用 convkb 的 review 和 submit_review 工具整理对话（没有这两个工具就运行 {review} ），"
            "照它的说明整理并提交，重复到没有为止（最多 10 批）。"
            f"再运行 {command} ，用三五行告诉我有什么变化、什么在等我决定。不要改动任何记忆文件。\n",
            "[convkb] Use automation_update to make two automations (scheduleType=recurring; update existing ones):\n"
            f'1. "convkb daily", rrule {_DAILY}\n'
            f'2. "convkb weekly", rrule {_WEEKLY}\n'
            "The prompt of both is:\n"
            f"[convkb] Review with convkb's tools review and submit_review (without them, run {review} ), "
            "following its instructions until nothing remains (ten batches at most). "
            f"Then run {command} and tell me in a few lines what changed and what awaits me. "
            "Change no memory file.\n",
        )


def last_run(store: Store, env: Environment) -> str | None:
    """Return when the automation last ran, going by its prompt in the transcripts."""
    prompts = messages.scheduled_within(store, Period.last_days(_DAYS_LOOKED_BACK, env.now))
    own = (prompt for prompt in prompts if "convkb" in prompt.text and "review" in prompt.text)
    return max((prompt.sent_at for prompt in own), default=None)


def offer_once(store: Store, env: Environment) -> str:
    """Return the request for WorkBuddy's assistant after its first review, unless review is already automatic."""
    if not is_inside_workbuddy(env) or state.get(store, _OFFERED) or last_run(store, env):
        return ""
    if any("workbuddy" in duty.apps for duty in agreed_duties(env)):
        return ""
    with store.transaction():
        state.put(store, _OFFERED, "1")
    opening = tr(
        "\n还没有每晚的自动整理。先问用户要不要（会用 WorkBuddy 的额度），同意了才照下面做：\n",
        "\nThere is no nightly review yet. Ask the person, as it uses WorkBuddy's quota. Only after a yes:\n",
    )
    return opening + WorkBuddyAutomation(env).definition()
