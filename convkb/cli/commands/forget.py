from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING

import click

from convkb.cli.base import Help, caught_up, confirm, define, json_option, period_of, yes_option
from convkb.cli.output import say, say_json, warn
from convkb.cli.progress import TerminalProgress
from convkb.config.environment import Environment
from convkb.errors import BadInput, ConvkbError
from convkb.language import tr
from convkb.store import erasing
from convkb.store.connection import Store
from convkb.store.erasing import Doomed
from convkb.text import display

if TYPE_CHECKING:
    from convkb.app.forget.traces import Copies

_SHOWN = 10


@define(
    "forget",
    Help(
        "彻底删掉一段对话、一条消息、一个项目或一段时间。\n先给你看会删什么，确认后才删；以后也不会再读回来。",
        "Erase a conversation, a message, a project or a period for good.\n"
        "Shows what would go and asks first; it is never read in again.",
    ),
    "convkb forget ID",
    "convkb forget --project NAME",
    "convkb forget --when yesterday",
)
@click.argument("ids", nargs=-1, metavar="[ID]...")
@click.option("--project", metavar="NAME", help=Help("这个项目的全部对话。", "Every conversation of this project."))
@click.option("--when", metavar="WHEN", help=Help("这段时间里说过的一切。", "Everything said in this period."))
@yes_option
@json_option
def command(ids: tuple[str, ...], project: str | None, when: str | None, yes: bool, as_json: bool) -> None:
    from convkb.app.forget import choosing, erasure, traces

    if bool(project) == bool(ids or when):
        raise BadInput(
            tr(
                "请指明忘掉什么，三选一：对话或消息的编号、--project 项目名、--when 时间。",
                "Say what to forget, as one of: ids of sessions or messages, --project NAME, --when WHEN.",
            )
        )
    period = period_of([when, *ids], 0) if when else None  # the second of two dates arrives as an id
    with caught_up() as (store, env, stale):
        if period:
            named = choosing.by_period(period)
        else:
            named = choosing.by_project(store, env, project) if project else choosing.by_ids(store, ids)
        choice = choosing.choose(store, named)
        copies = traces.Copies([], [], [])
        if period:
            (warn if as_json else say)(tr(f"时间范围：{period.label}", f"Period: {period.label}"))
        if not choice.is_empty:
            _preview(store, env, choice.doomed, warn if as_json else say)
            confirm(tr("删掉后无法恢复。确定吗？", "This cannot be undone. Go on?"), yes)
            sought = traces.traces_of(store, choice.doomed)
            erasure.forget(store, env, TerminalProgress(), choice)
            copies = traces.copies_of(store, env, sought)
        obstacles = erasure.finish(store, env)
    if as_json:
        doomed = choice.doomed
        counts = {"messages": len(doomed.messages), "tool_calls": len(doomed.calls), "notes": len(doomed.notes)}
        places = {name: list(map(str, paths)) for name, paths in copies._asdict().items()}
        say_json({"sessions": doomed.sessions, **counts, "complete": not obstacles, "copies": places}, stale)
    elif choice.is_empty:
        say(tr("库里没有这些内容，不用再删。", "None of this is stored; there is nothing to erase."))
    else:
        _report(copies, is_complete=not obstacles)
    if obstacles:
        raise ConvkbError("\n".join(obstacles))


def _preview(store: Store, env: Environment, doomed: Doomed, show: Callable[[str], None]) -> None:
    counts = (
        (len(doomed.messages), tr("{} 条消息", "{} messages")),
        (len(doomed.calls), tr("{} 条助手的操作记录", "{} tool calls")),
        (len(doomed.notes), tr("{} 条笔记", "{} notes")),
    )
    amounts = tr("、", ", ").join(label.format(count) for count, label in counts if count) or tr("0 条消息", "nothing")
    show(tr(f"将删掉 {amounts}：", f"To be erased: {amounts}."))
    touched = erasing.touched(store, doomed)
    for entry in touched[:_SHOWN]:
        day = display.when(entry.first_at, env.now) if entry.first_at else ""
        share = tr(f"{entry.held} 条中的 {entry.lost} 条", f"{entry.lost} of {entry.held}")
        share = tr("整段", "all") if entry.lost == entry.held else share
        if entry.session in doomed.sessions and entry.lost < entry.held:
            share += tr("，其余来自原对话，会保留", "; the rest was copied from another conversation and stays")
        title = display.one_line(entry.title, 30) or tr("没有标题的对话", "An untitled conversation")
        show(f"  {day}  {title}{tr('（{}）', ' ({})').format(share)}")
        if words := erasing.first_lost(store, entry.session, doomed):
            show(f"    {display.one_line(words, 60)}")
    if more := len(touched[_SHOWN:]):
        show(tr(f"  还有 {more} 段对话", f"  and {more} more conversations"))
    for text in erasing.note_texts(store, doomed)[:_SHOWN]:
        show(f"  {tr('笔记：', 'Note: ')}{display.one_line(text, 60)}")
    if any(entry.lost < entry.held and entry.session not in doomed.sessions for entry in touched):
        show(
            tr(
                "对话里的其他消息会保留，助手的回答可能复述过这些内容。",
                "The other messages of a conversation stay, and the assistant's replies may repeat these words.",
            )
        )


def _report(copies: "Copies", is_complete: bool) -> None:
    if is_complete:
        say(tr("已彻底删掉，以后也不会再读回来。", "Erased for good; it will not be read in again."), bold=True)
    else:
        say(tr("已经查不到了，但还没清理完。", "It is out of all queries, but the cleaning up is not done."), bold=True)
    _list(tr("这些备份里还有，不需要的话请自己删掉：", "These backups still hold a copy:"), copies.backups)
    _list(
        tr("这些记忆或技能文件里还有，请自己修改：", "These memory or skill files still hold a copy:"),
        copies.memory_files,
    )
    _list(
        tr("助手自己的记录没有动，要删请在助手里删：", "The assistant's own transcripts are untouched:"),
        copies.transcripts[:_SHOWN],
    )
    if more := len(copies.transcripts[_SHOWN:]):
        say(tr(f"  还有 {more} 个文件", f"  and {more} more"))


def _list(heading: str, paths: Sequence[object]) -> None:
    if paths:
        say("\n".join([heading, *(f"  {path}" for path in paths)]))
