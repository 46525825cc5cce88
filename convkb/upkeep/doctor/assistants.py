"""Whether what `setup` put into each assistant still works, and whether conversations are being reviewed."""

from collections.abc import Iterator
from functools import cache

from convkb.assistant.setup.installed import entered_commands, update_notices
from convkb.config.environment import Environment
from convkb.errors import ConvkbError
from convkb.hosts.assistants import app_options, installed
from convkb.hosts.descriptions import NAMES
from convkb.hosts.programs import run_program
from convkb.language import tr
from convkb.review.reviewers import agreed_duties
from convkb.review.running import RECENT_DAYS, last_failure, spent_today
from convkb.sources.registry import SOURCES
from convkb.store import exchanges
from convkb.store.connection import Store
from convkb.text.display import when
from convkb.text.times import Period, days_between, stamp
from convkb.upkeep.doctor.check import FAULT, OK, WARNING, Check
from convkb.upkeep.schedule.workbuddy import last_run

_DAYS_AN_AUTOMATION_MAY_REST = 3


def of_setup(env: Environment) -> Iterator[Check]:
    @cache
    def failure_of(command: tuple[str, ...]) -> str:
        """Return why a command fails. With no input, the server and the hook end as soon as they have started."""
        try:
            run_program(env, command).checked()
        except (ConvkbError, OSError) as error:
            return str(error)
        return ""

    for assistant in installed(env, NAMES):
        commands, label = entered_commands(assistant), assistant.label
        if failures := [f"{path}: {why}" for path, command in commands if (why := failure_of(tuple(command)))]:
            summary = tr(f"{label} 启动不了 convkb。", f"{label} cannot start convkb.")
            yield Check("assistant", FAULT, summary, tr("请运行 convkb setup。", "Run convkb setup."), failures)
        elif commands:
            yield Check("assistant", OK, tr(f"装在 {label} 里的 convkb 能启动。", f"convkb starts inside {label}."))
    for notice in update_notices(env):
        yield Check("assistant_update", WARNING, notice)


def of_review(store: Store, env: Environment) -> Iterator[Check]:
    """Yield a finding on what awaits review, and who could do it."""
    waiting = exchanges.awaiting_by_app(store, Period.last_days(RECENT_DAYS, env.now))
    hosts = [found for found in installed(env, NAMES) if found.skill_file.is_file()]
    automatic = {app: duty.reviewer.label for duty in agreed_duties(env) for app in duty.apps}
    lines = []
    for app, count in waiting.items():
        able = [host.label for host in hosts if host.name == app or not app_options(env, host.name)]
        if app in automatic:
            who = tr("{} 会在 convkb cycle 时整理", "{} reviews them during convkb cycle").format(automatic[app])
        elif able:
            who = tr(
                f"对 {able[0]} 说“整理对话”就行；想让它自动进行：convkb setup --review",
                f'tell {able[0]} "review my conversations", or make it automatic: convkb setup --review',
            )
        elif hosts:
            allowing = f"convkb config review.all_apps {hosts[0].name}"
            who = tr(
                f"助手默认只整理自己的对话；要让 {hosts[0].label} 来做，运行 {allowing}，再运行 convkb setup",
                f"an assistant reviews only its own; to let {hosts[0].label} do it, run {allowing}, then convkb setup",
            )
        else:
            who = tr("还没有助手装了 convkb，请运行 convkb setup", "no assistant has the skill; run convkb setup")
        lines.append(tr("{}：{} 轮，{}", "{}: {}; {}").format(SOURCES[app].label, count, who))
    if total := sum(waiting.values()):
        summary = tr(
            f"最近 {RECENT_DAYS} 天有 {total} 轮对话还没整理。",
            f"{total} exchanges of the last {RECENT_DAYS} days await review.",
        )
        yield Check("review", OK, summary, "", lines)


def of_reviewers(store: Store, env: Environment) -> Iterator[Check]:
    """Yield findings on whether review has been happening by itself. No reviewer is started to find that out."""
    duties = agreed_duties(env)
    for reviewer, _ in duties:
        if failure := last_failure(store, reviewer):
            remedy = tr("处理好后运行 convkb review --run 再试。", "Mend that, then run convkb review --run.")
            yield Check("reviewer", FAULT, f"{when(failure.at, env.now)} {failure.error}", remedy)
        else:
            summary = tr(
                "{} 会自动整理；今天一共发了 {:,} 字，上限 {:,}。",
                "{} reviews by itself; {:,} of {:,} characters went today.",
            )
            budget = env.settings["review.daily_characters"]
            yield Check("reviewer", OK, summary.format(reviewer.label, spent_today(store, env), budget))
    if env.settings["review.auto"] and not duties:
        summary = tr("开了自动整理，但找不到能整理的程序。", "Review is automatic, but no program for it was found.")
        yield Check("reviewer", WARNING, summary, tr("请运行 convkb setup --review。", "Run convkb setup --review."))
    if at := last_run(store, env):
        summary = tr("WorkBuddy 的自动整理上次运行在 {}。", "WorkBuddy's automation last ran {}.").format(
            when(at, env.now)
        )
        remedy = tr(
            "它只在 WorkBuddy 开着时运行。请看看它的自动化页面；要重建，运行 convkb schedule --for workbuddy。",
            "It runs only while WorkBuddy is open. See its automations, or run convkb schedule --for workbuddy.",
        )
        has_stopped = days_between(at, stamp(env.now)) > _DAYS_AN_AUTOMATION_MAY_REST
        yield Check("automation", WARNING, summary, remedy) if has_stopped else Check("automation", OK, summary)
    elif installed(env, ["workbuddy"]) and not any("workbuddy" in duty.apps for duty in duties):
        summary = tr(
            "WorkBuddy 里最近没有运行过自动整理。想要的话：convkb schedule --for workbuddy",
            "No automation has reviewed in WorkBuddy lately. To have one: convkb schedule --for workbuddy",
        )
        yield Check("automation", OK, summary)
