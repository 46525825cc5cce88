import tomllib

import click

from convkb.assistant.setup.installed import entered_commands
from convkb.assistant.setup.planning import Plan, carry_out, plan_install, plan_removal
from convkb.cli.base import Help, agrees, can_ask, caught_up, confirm, define, environment, json_option, yes_option
from convkb.cli.output import say, say_json, warn
from convkb.cli.progress import TerminalProgress
from convkb.cli.review_consent import offer_automatic_review
from convkb.config.editing import set_value
from convkb.config.environment import Environment
from convkb.config.settings import read_own
from convkb.errors import BadInput, ConvkbError
from convkb.hosts.assistants import installed
from convkb.hosts.descriptions import NAMES
from convkb.language import tr
from convkb.recall.coverage import stored_dates
from convkb.sources.registry import APPS, enabled_apps
from convkb.store import exchanges
from convkb.upkeep.catch_up import open_store


@define(
    "setup",
    Help(
        "把 convkb 装进这台电脑上的各个助手，以后对助手说话就能用。\n先列出要改什么，你确认了才改。",
        "Put convkb inside each assistant on this machine, so that you can just ask them.\n"
        "It lists the changes and waits for your yes.",
    ),
    "convkb setup",
    "convkb setup --app workbuddy --hooks",
    "convkb setup --remove",
)
@click.option(
    "--app",
    "apps",
    multiple=True,
    type=click.Choice(NAMES),
    metavar="NAME",
    help=Help("只管这个助手，如 workbuddy，可以写多次。", "Only this assistant, such as workbuddy; may be repeated."),
)
@click.option(
    "--hooks/--no-hooks",
    default=None,
    help=Help("要不要在对话里自动带上过去的要点。", "Whether conversations get the context pack by themselves."),
)
@click.option(
    "--allow/--no-allow",
    default=True,
    help=Help(
        "助手查询和整理对话时，要不要免去每次的询问。", "Whether the assistant may look up and review with no question."
    ),
)
@click.option(
    "--review/--no-review",
    default=None,
    help=Help(
        "要不要让 convkb 自己调用助手来整理对话，会用你的额度。",
        "Whether convkb starts a reviewer by itself, on your plan.",
    ),
)
@click.option("--remove", is_flag=True, help=Help("从助手里卸掉；已存的对话都保留。", "Take it out; the store stays."))
@click.option("--preview", is_flag=True, help=Help("只看会改什么。", "Only show the changes."))
@yes_option
@json_option
def command(
    apps: tuple[str, ...],
    hooks: bool | None,
    allow: bool,
    review: bool | None,
    remove: bool,
    preview: bool,
    yes: bool,
    as_json: bool,
) -> None:
    if remove and (hooks is not None or review):
        raise BadInput(
            tr(
                "--remove 会全部卸掉。只想关掉自动带上要点的话：convkb setup --no-hooks",
                "--remove takes out everything. To drop just the hooks: convkb setup --no-hooks",
            )
        )
    if review and not (yes or preview or can_ask()):
        confirm("", yes)  # with nobody to ask, this refuses
    env = environment()
    names = apps or [app.name for app in (APPS if remove else enabled_apps(env)) if app.name in NAMES]
    plans = plan_removal(env, names) if remove else plan_install(env, names, hooks, allow)
    if not plans and not remove:
        raise _no_assistant(env, list(names))
    preview = preview or (as_json and not yes)
    if not (remove or preview or yes) and can_ask():
        env = _asked_about_other_apps(env, plans)
        wants_hooks = hooks is None and _could_have_hooks(plans) and agrees(_hooks_question())
        plans = plan_install(env, names, wants_hooks or hooks, allow)
    if not as_json:
        _print_plans(plans)
        if not remove:
            say(_privacy())
    change = None
    if any(plan.steps for plan in plans) and not preview:
        confirm(tr("就这样改？改之前会先备份。", "Make these changes? Each file is backed up first."), yes)
        with open_store(env, TerminalProgress()) as store:
            change = carry_out(store, env, plans, "setup --remove" if remove else "setup")
    stored, stale = "", False
    if not preview and (review is False or (remove and not apps and env.settings["review.auto"])):
        set_value(env.home / "config.toml", "review.auto", "false")
        warn(tr("convkb 不会再自己调用助手来整理。", "convkb no longer starts an assistant to review."))
    if not (preview or remove):
        with caught_up() as (store, _, stale):
            stored = stored_dates(store, env.zone)
            in_use = [*(found.name for found in installed(env)), *exchanges.awaiting_by_app(store, None)]
        if review or (review is None and not yes and can_ask() and not _was_asked(env, "auto")):
            offer_automatic_review(env, list(dict.fromkeys(in_use)), yes)
            _update_if_widened(env, allow)
    restart = list(dict.fromkeys(plan.assistant.label for plan in plans if plan.steps and change))
    if as_json:
        result = {"assistants": [plan.as_json() for plan in plans], "change": change and change.as_json()}
        say_json(result | {"restart": restart, "mcp_available": True, "notice": _privacy()}, stale)
    elif preview:
        say(tr("\n只是预览，没有做任何改动。", "\nOnly a preview; nothing changed."))
    elif remove:
        _print_removed(env, restart)
    else:
        _print_first_steps(env.again(), stored, restart, plans, offer_hooks=hooks is None and _could_have_hooks(plans))


def _update_if_widened(before: Environment, allow: bool) -> None:
    """Offer new commands to an assistant that may now review other apps, since its old ones name only its own."""
    env = before.again()
    widened = set(env.settings["review.all_apps"]) - set(before.settings["review.all_apps"])
    plans = [plan for plan in plan_install(env, widened, None, allow) if entered_commands(plan.assistant)]
    _print_plans(plans)
    question = tr("它的设置也要跟着改，就这样改？", "Its settings have to follow. Make these changes?")
    if any(plan.steps for plan in plans) and agrees(question):
        with open_store(env, TerminalProgress()) as store:
            carry_out(store, env, plans, "setup")


def _was_asked(env: Environment, setting: str) -> bool:
    return setting in tomllib.loads(read_own(env.home / "config.toml")).get("review", {})


def _asked_about_other_apps(env: Environment, plans: list[Plan]) -> Environment:
    """Ask which assistants may review the others, and return the new settings. It is asked only once."""
    file, apps = env.home / "config.toml", [found.name for found in installed(env, NAMES)]
    if len(set(apps)) < 2 or _was_asked(env, "all_apps"):
        return env
    question = tr(
        "要不要让 {} 也整理你和其他助手的对话？那些对话的摘录会发给它的模型。",
        "May {} also review your conversations with other assistants? Excerpts of them would reach its model.",
    )
    labels = {plan.assistant.name: plan.assistant.label for plan in plans}
    allowed = [name for name, label in labels.items() if agrees(question.format(label))]
    set_value(file, "review.all_apps", ",".join(allowed))
    return env.again()


def _could_have_hooks(plans: list[Plan]) -> bool:
    return any(plan.assistant.hooks_file for plan in plans) and not any(plan.has_hooks for plan in plans)


def _hooks_question() -> str:
    return tr(
        "要不要让助手在对话开始时自动知道你的规矩、待办和没解决的问题，并在老问题再出现时提醒你？",
        "Should conversations start with your rules, todos and open problems, and recall a fix when one returns?",
    )


def _print_plans(plans: list[Plan]) -> None:
    for plan in plans:
        say(f"{plan.assistant.label}  {plan.assistant.root}", bold=True)
        for step in plan.steps:
            say(f"  {step.edit.path}\n    {step.summary}")
            # An update may undo the person's own lines, so its diff is always shown.
            is_update = step.edit.before is not None and step.edit.after is not None
            if step.part == "skill" and is_update:
                say("    " + step.edit.diff.replace("\n", "\n    "), dim=True)
        for line in plan.manual:
            say(f"  {line}")
        if not plan.steps:
            say(tr("  没有要改的。", "  Nothing to change."))
        say()


def _privacy() -> str:
    return tr(
        "请留意：不开自动整理，convkb 自己不上传任何东西，"
        "但助手通过它查到的内容（也包括你和其他助手的对话）会发给这个助手的模型。",
        "Without automatic review convkb uploads nothing, but what an assistant reads through it, your conversations "
        "with other assistants included, reaches that assistant's model.",
    )


def _print_first_steps(env: Environment, stored: str, restart: list[str], plans: list[Plan], offer_hooks: bool) -> None:
    say(tr("\n装好了。", "\nReady. ") + stored, bold=True)
    for line in dict.fromkeys(line for plan in plans for line in plan.afterwards):
        say(line, bold=True)
    apps = tr("、", ", ").join(restart)
    first = tr(f"请完全退出并重新打开 {apps}，然后", f"Quit and reopen {apps}, then ") if restart else tr("", "Now ")
    say(first + tr("对它说：“整理对话”。收工时说：“准备结束工作”。", 'say "review my conversations", or "wrap up".'))
    if offer_hooks:
        purpose = tr("想让每次对话自动带上过去的要点：", "To start conversations with the context pack: ")
        say(purpose + "convkb setup --hooks")
    if not env.settings["review.auto"]:
        say(tr("想让对话每晚自动整理好：", "To have conversations reviewed each night: ") + "convkb setup --review")
        say(tr("只想每晚写纪要、做备份：", "For only the nightly diary and snapshot: ") + "convkb schedule --install")


def _print_removed(env: Environment, restart: list[str]) -> None:
    apps = tr("、", ", ").join(restart)
    say(
        tr(f"已卸掉，重新打开 {apps} 后生效。", f"Removed; reopen {apps}.")
        if restart
        else tr("本来就没有装。", "Not installed.")
    )
    say(
        tr(
            f"已存的对话还在 {env.home}。每晚的自动整理要另外取消：convkb schedule --remove",
            f"The store stays in {env.home}. A nightly run is removed apart: convkb schedule --remove",
        )
    )


def _no_assistant(env: Environment, names: list[str]) -> ConvkbError:
    places = "".join(f"  {app.roots(env)[0]}\n" for app in APPS if app.name in names)
    return ConvkbError(
        tr(
            f"没找到助手。找过这些地方：\n{places}"
            "请先安装并打开一次助手，再运行 convkb setup。想先看看效果：convkb demo",
            f"No assistant found. Looked in:\n{places}Install one and open it once, then run convkb setup. "
            "To look around first: convkb demo",
        )
    )
