from collections.abc import Callable
from typing import TYPE_CHECKING

import click

from convkb.cli.base import Help, caught_up, confirm, define, json_option, period_of, yes_option
from convkb.cli.leftovers import print_leftovers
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
    from convkb.upkeep.forget.traces import Copies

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
@click.option(
    "--keep-replies",
    is_flag=True,
    help=Help("删消息时，留下复述了它的回答。", "When erasing a message, keep the replies that repeat it."),
)
@yes_option
@json_option
def command(
    ids: tuple[str, ...], project: str | None, when: str | None, keep_replies: bool, yes: bool, as_json: bool
) -> None:
    from convkb.upkeep.forget import choosing, erasure, traces

    if bool(project) == bool(ids or when):
        raise BadInput(
            tr(
                "请指明忘掉什么，三选一：对话或消息的编号、--project 项目名、--when 时间。",
                "Say what to forget, as one of: ids of sessions or messages, --project NAME, --when WHEN.",
            )
        )
    tell = warn if as_json else say
    period = period_of([when, *ids], 0) if when else None  # the second of two dates arrives as an id
    with caught_up(salvages=True) as (store, env, stale):
        if period:
            named = choosing.by_period(period)
        else:
            named = choosing.by_project(store, env, project) if project else choosing.by_ids(store, ids)
        repeating = choosing.replies_repeating(store, named)
        replies, kept = ([], repeating) if keep_replies else (repeating, [])
        choice, sought = choosing.choose(store, named + replies), traces.Traces.joined([])
        if period:
            tell(tr(f"时间范围：{period.label}", f"Period: {period.label}"))
        if not choice.is_empty:
            _preview(store, env, choice.doomed, [reply.value for reply in replies], tell)
            confirm(tr("删掉后无法恢复。确定吗？", "This cannot be undone. Go on?"), yes)
            sought = erasure.forget(store, env, TerminalProgress(), choice)
        obstacles = erasure.finish(store, env)
        copies = traces.copies_of(store, env, sought)
        copies = copies._replace(messages=sorted({*copies.messages, *(reply.value for reply in kept)}))
    if as_json:
        doomed = choice.doomed
        counts = {"messages": len(doomed.messages), "tool_calls": len(doomed.calls), "notes": len(doomed.notes)}
        say_json({"sessions": doomed.sessions, **counts, "complete": not obstacles, "copies": copies.as_json()}, stale)
    elif choice.is_empty:
        say(tr("库里没有这些内容，不用再删。", "None of this is stored; there is nothing to erase."))
    else:
        _report(copies, is_complete=not obstacles)
    if obstacles:
        raise ConvkbError("\n".join(obstacles))


def _preview(store: Store, env: Environment, doomed: Doomed, replies: list[str], show: Callable[[str], None]) -> None:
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
    if replies:
        show(
            tr(
                f"其中 {len(replies)} 条是复述了这些话的回答，想留下它们请加 --keep-replies：",
                f"{len(replies)} of them are replies that repeat these words; --keep-replies keeps them:",
            )
        )
    for text in erasing.message_texts(store, replies)[:_SHOWN]:
        show(f"    {display.one_line(text, 60)}")


def _report(copies: "Copies", is_complete: bool) -> None:
    if not is_complete:
        outcome = tr("已经查不到了，但还没清理完。", "It is out of all queries, but the cleaning up is not done.")
    elif copies.are_gone:
        outcome = tr(
            "已彻底删掉 convkb 里的这些内容，以后也不会再读回来。",
            "Erased from convkb for good; it will not be read in again.",
        )
    else:
        outcome = tr(
            "已从库里删掉，以后也不会再读回来；但下面这些地方还有。",
            "Erased from the store, and it will not be read in again; but copies remain.",
        )
    say(outcome, bold=True)
    print_leftovers(copies)
