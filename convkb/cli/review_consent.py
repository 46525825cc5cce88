"""Asking whether convkb may start a reviewer by itself, once the person has been told what would go where."""

import click

from convkb.cli.base import agrees
from convkb.cli.output import warn
from convkb.config.editing import set_value
from convkb.config.environment import Environment
from convkb.errors import ConvkbError
from convkb.language import tr
from convkb.review.model_server import ModelServer, keep_key
from convkb.review.reviewers import Duty, Reviewer, duties, programs
from convkb.sources.registry import SOURCES
from convkb.upkeep.schedule import NATIVE, SCHEDULERS
from convkb.upkeep.schedule.scheduler import SystemScheduler

_HOSTED_CONTEXT_TOKENS, _HOSTED_SECONDS = 32_768, 600


def what_goes_where(env: Environment, planned: list[Duty]) -> str:
    lines = []
    for reviewer, apps in planned:
        whose = tr("、", ", ").join(SOURCES[app].label for app in apps)
        lines.append(
            tr("你和 {} 的对话摘录会发给 {}。", "Excerpts of what you said to {} go to {}.").format(
                whose, reviewer.label
            )
        )
    terms = tr(
        "这会用掉你在那家的套餐或额度，并受那家条款的约束；每天最多发 {:,} 字。convkb 不读取你的登录信息。",
        "That uses your plan there, under that vendor's terms, for at most {:,} characters a day. "
        "convkb never reads your login.",
    )
    return "\n".join([*lines, terms.format(env.settings["review.daily_characters"])])


def offer_automatic_review(env: Environment, apps: list[str], yes: bool) -> None:
    """Ask about a reviewer for `apps`, and write the answers to the settings. `yes` never widens who sees what."""
    agreed = False
    if planned := duties(env, apps):
        warn(f"\n{what_goes_where(env, planned)}")
        agreed = yes or agrees(
            tr(
                "要不要让 convkb 在每晚（会加一个定时任务）和你提问时，自己这样整理？"
                "以后新装的助手，也会这样整理它自己的对话。",
                "May convkb review like that by itself, each night (it adds a scheduled task) and when you ask? "
                "An assistant that you install later would review its own conversations too.",
            )
        )
        for duty in planned if agreed else ():
            _answers(duty.reviewer)
    left = [app for app in apps if not duties(env, [app])]
    if left and not yes and (agreed or not planned):
        agreed = _offer_for_the_rest(env, left) or agreed
    if agreed or not yes:
        set_value(env.home / "config.toml", "review.auto", str(agreed))
    if agreed:
        _schedule(env.again())
    elif yes:
        warn(tr("没找到能自动整理的程序，所以没有开启。", "No program that could review was found, so that stays off."))


def _offer_for_the_rest(env: Environment, apps: list[str]) -> bool:
    """Return whether the apps that convkb cannot call, WorkBuddy above all, were given a reviewer."""
    file, whose = env.home / "config.toml", tr("、", ", ").join(SOURCES[app].label for app in apps)
    warn(tr(f"\nconvkb 没法自己调用 {whose} 来整理。", f"\nconvkb cannot call {whose} to review."))
    everything = tr(
        "这些对话，以及以后其他没人整理的对话（如网页导出）的摘录，每晚（会加一个定时任务）和你提问时会发给它，"
        "用你在那家的额度，受那家条款的约束。",
        "Excerpts of those conversations, and of any others with no reviewer such as web exports, would go there each "
        "night (a scheduled task is added) and when you ask, on your plan and under that vendor's terms. ",
    )
    for name, program in programs(env).items():
        question = tr(f"要不要交给已登录的 {program.label}？", f"Let {program.label} do it, if it is logged in? ")
        if agrees(question + everything) and _answers(program):
            set_value(file, "review.all_apps", ",".join([*env.settings["review.all_apps"], name]))
            return True
    if not agrees(tr("要不要交给一个你有密钥的模型服务？", "Let a hosted model do it, with your key? ") + everything):
        return False
    url = click.prompt(
        tr("它兼容 OpenAI 的接口地址（https://…）", "Its OpenAI-compatible address (https://…)"), err=True
    )
    hosted = {
        "local_model.url": url.strip(),
        "local_model.model": click.prompt(tr("模型的名字", "The model's name"), err=True).strip(),
        "local_model.allow_remote": url.strip().startswith("https://"),
        "local_model.key_variable": "",
        "local_model.context_tokens": _HOSTED_CONTEXT_TOKENS,
        "local_model.timeout_seconds": _HOSTED_SECONDS,
        "local_model.enabled": True,
    }
    key = click.prompt(tr("密钥（输入时不显示）", "The key (it is not shown)"), hide_input=True, err=True).strip()
    if not _answers(ModelServer(env._replace(settings=env.settings | hosted), key)):
        return False
    keep_key(env, url.strip(), key)
    for name, value in hosted.items():
        set_value(file, name, str(value))
    return True


def _answers(reviewer: Reviewer) -> bool:
    """Return whether it answers a request that holds no conversation, which is how a login is found out."""
    warn(tr(f"正在试着调用 {reviewer.label}…", f"Trying {reviewer.label}…"))
    try:
        reviewer.ask("Answer only in JSON.", '[convkb] This is a test. Answer {"batch": "test"}.')
    except (ConvkbError, OSError) as error:
        warn(f"{error}\n" + tr("处理好后可以再试：", "To try again afterwards: ") + "convkb setup --review")
        return False
    return True


def _schedule(env: Environment) -> None:
    scheduler = SCHEDULERS[NATIVE](env)
    assert isinstance(scheduler, SystemScheduler)
    warn(tr("已开启自动整理。想关掉：", "Review is now automatic. To stop it: ") + "convkb setup --no-review")
    try:
        scheduler.install()
    except ConvkbError as error:
        warn(tr("但每晚的定时任务没装上：", "But the nightly task could not be added: ") + str(error))
