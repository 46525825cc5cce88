from collections.abc import Callable
from typing import Any, BinaryIO

import click

from convkb.cli.base import Group, Help, caught_up, confirm, day_of, define, environment, json_option, yes_option
from convkb.cli.output import say, say_json, warn_of_edits
from convkb.errors import BadInput
from convkb.language import tr
from convkb.pages.life_pages import write_plan_pages
from convkb.plans import editing
from convkb.plans.progress import plan_states
from convkb.store.plans import Plan
from convkb.text.decoding import READABLE, decode
from convkb.text.display import one_line
from convkb.upkeep.catch_up import Current


def _option(*names: str, zh: str, en: str, **options: Any) -> Callable[[Callable[..., Any]], Any]:
    return click.option(*names, help=Help(zh, en), **options)


_which = _option(
    "--plan", "name", metavar="NAME", zh="有几个计划时，指定哪一个。", en="Which plan, if there are several."
)


@click.group(
    "plan",
    cls=Group,
    invoke_without_command=True,
    help=Help(
        "阅读或学习计划：进度、节奏、问过的概念和埋下的钩子。\n"
        "对助手说“Day 6 完成”“今天太满了”也会记进来。convkb 自己不发消息。",
        "Reading and study plans: progress, pace, terms asked about and hooks.\n"
        "Telling your assistant “Day 6 done” or “too much today” counts too. convkb sends nothing.",
    ),
    examples=("convkb plan set 国富论 --units 24 --days 30", "convkb plan done 6", "convkb plan"),
)
@json_option
def command(as_json: bool) -> None:
    context = click.get_current_context()
    if context.invoked_subcommand:
        context.default_map = {context.invoked_subcommand: {"as_json": as_json}}  # --json may stand before it
        return
    with caught_up() as current:
        _show(current, as_json)


@define(
    "set",
    Help("新建一个计划，或修改它的设置。", "Make a plan, or change its settings."),
    "convkb plan set 国富论 --units 24 --days 30 --min 1 --max 2 --send-time 08:30",
    "convkb plan set 国富论 --when-quiet pause",
)
@click.argument("name")
@_option("--units", type=int, metavar="N", zh="一共多少章（页、课……）。", en="How many units there are.")
@_option("--unit", metavar="WORD", zh="单位，默认是“章”。", en="What one is called; chapter by default.")
@_option(
    "--titles", type=click.File("rb"), metavar="PATH", zh="目录文件，一行一个标题。", en="A file of titles, one a line."
)
@_option("--start", metavar="DATE", zh="哪天开始，默认今天。", en="The first day; today by default.")
@_option("--end", metavar="DATE", zh="哪天结束，默认每天一个单位。", en="The last day; by default, a unit a day.")
@_option("--days", type=int, metavar="N", zh="一共几天，可以代替 --end。", en="How many days, instead of --end.")
@_option("--min", "daily_min", type=int, metavar="N", zh="每天最少多少。", en="The least for a day.")
@_option("--max", "daily_max", type=int, metavar="N", zh="每天最多多少。", en="The most for a day.")
@_option("--tone", metavar="TEXT", zh="希望助手用什么语气。", en="The tone for your assistant.")
@_option("--send-time", metavar="HH:MM", zh="希望助手几点发来。", en="When your assistant should write.")
@_option(
    "--when-quiet",
    type=click.Choice(("ease", "pause", "keep")),
    metavar="HOW",
    zh="你没有消息时：ease 减量（默认），pause 暂停，keep 照常。",
    en="When you go quiet: ease (the default), pause or keep.",
)
@_option("--quiet-days", type=int, metavar="N", zh="几天算没有消息，默认 3。", en="Days that count as quiet; 3.")
@json_option
def set_plan(
    name: str,
    titles: BinaryIO | None,
    start: str | None,
    end: str | None,
    days: int | None,
    as_json: bool,
    **given: Any,
) -> None:
    if end and days is not None:
        raise BadInput(tr("--end 和 --days 只写一个就行。", "Give --end or --days, not both."))
    given["first_day"] = editing.days_ahead(environment(), [start]).first_day if start else None
    given["last_day"] = editing.days_ahead(environment(), [end]).last_day if end else None
    with caught_up() as current:
        lines = decode(titles.read(), "--titles", READABLE).text.splitlines() if titles else None
        plan = editing.set_plan(current.store, current.env, name, days, titles=lines, **given)
        _show(current, as_json, plan)


@define(
    "done",
    Help(
        "记下读完了第几章；不写数字就是完成了当天的安排。记错了再记一次即可。",
        "Record the last unit that you finished, or without one the day's share. Record again to correct it.",
    ),
    "convkb plan done",
    'convkb plan done 6 --date yesterday --remark "分工那段很有意思"',
)
@click.argument("unit", type=int, required=False)
@_option("--date", "day", default="today", metavar="DATE", zh="哪天读的，默认今天。", en="The day; today by default.")
@_option("--remark", default="", metavar="TEXT", zh="顺便记一句。", en="Something to note with it.")
@_which
@json_option
def done(unit: int | None, day: str, remark: str, name: str | None, as_json: bool) -> None:
    with caught_up() as current:
        store, env, _ = current
        plan = editing.chosen(store, env, name)
        editing.record_done(store, env, plan, unit, day_of(day), remark)
        _show(current, as_json, plan)


@define(
    "pace",
    Help(
        "记一句关于节奏的话，接下来两天的建议量会跟着调整。",
        "Note how the load feels; suggestions follow for two days.",
    ),
    "convkb plan pace 今天太满了",
)
@click.argument("remark", nargs=-1, required=True)
@_which
@json_option
def pace(remark: tuple[str, ...], name: str | None, as_json: bool) -> None:
    with caught_up() as current:
        plan = editing.chosen(current.store, current.env, name)
        editing.record_remark(current.store, current.env, plan, " ".join(remark))
        _show(current, as_json, plan)


@define(
    "rest",
    Help(
        "安排休息，结束日期随之顺延。WHEN 是一天或起止两天。",
        "Take days off; the end moves back. WHEN is a day or two dates.",
    ),
    "convkb plan rest today",
    "convkb plan rest 2026-08-10 2026-08-16",
)
@click.argument("when", nargs=-1, required=True)
@_option(
    "--keep-end", is_flag=True, zh="结束日期不变，其余的日子多读一点。", en="Keep the end; other days take the load."
)
@_option("--cancel", is_flag=True, zh="取消这几天的休息。", en="Make these reading days again.")
@_which
@json_option
def rest(when: tuple[str, ...], keep_end: bool, cancel: bool, name: str | None, as_json: bool) -> None:
    period = editing.days_ahead(environment(), when)
    with caught_up() as current:
        plan = editing.chosen(current.store, current.env, name)
        editing.set_rest(current.store, plan, period, None if cancel else not keep_end)
        _show(current, as_json, plan)


@define(
    "remove",
    Help("删除一个计划。对话和笔记都还在。", "Remove a plan. Conversations and notes stay."),
    "convkb plan remove 国富论",
)
@click.argument("name")
@yes_option
@json_option
def remove(name: str, yes: bool, as_json: bool) -> None:
    with caught_up() as (store, env, stale):
        plan = editing.chosen(store, env, name)
        confirm(tr(f"删除计划「{plan.name}」？", f"Remove the plan “{plan.name}”?"), yes)
        editing.remove_plan(store, env, plan)
        written = write_plan_pages(store, env, plan_states(store, env))
    warn_of_edits(written)
    if as_json:
        say_json({"removed": plan.name}, stale)
    else:
        say(tr(f"已删除计划「{plan.name}」。", f"Removed the plan “{plan.name}”."))


for _subcommand in (set_plan, done, pace, rest, remove):
    command.add_command(_subcommand)


def _show(current: Current, as_json: bool, only: Plan | None = None) -> None:
    store, env, stale = current
    states = plan_states(store, env)
    # Only looking must not wait for another convkb that is writing.
    written = write_plan_pages(store, env, states) if states and (only or not stale) else []
    warn_of_edits(written)
    shown = [state for state in states if not only or state.plan.name == only.name]
    if as_json:
        say_json({"plans": [state.as_json() for state in shown], "pages": [str(page.path) for page in written]}, stale)
        return
    for state in shown:
        say(f"{state.plan.name}  {state.plan.first_day} ~ {state.schedule.last_day}", bold=True)
        rests = state.schedule.rests_since(state.today)
        hooks = (tr("该回收的钩子：", "Hook due: ") + one_line(h.question) for h in state.hooks if h.status == "due")
        for line in filter(None, (state.summary, state.advice, *rests, *hooks)):
            say(f"  {line}")
    if states:
        say(tr(f"阅读记录、概念、钩子、节奏和设置五页在 {env.notes}", f"The five pages are in {env.notes}"), dim=True)
    else:
        say(editing.no_plan_yet())
