import sqlite3
import sys

import click

from convkb.cli.base import Help, define, environment, json_option
from convkb.cli.output import say, say_json, warn
from convkb.cli.progress import TerminalProgress
from convkb.config.environment import Environment
from convkb.ingest.progress import Progress
from convkb.language import tr
from convkb.store.connection import Store
from convkb.text.display import one_line
from convkb.text.keys import short
from convkb.upkeep.catch_up import open_store
from convkb.upkeep.cycle import cycle
from convkb.upkeep.cycle_digest import Digest, Entry
from convkb.upkeep.cycle_times import is_due

_SHOWN = 3


@define(
    "cycle",
    Help(
        "完整整理一遍：读入对话、补写纪要、更新笔记、备份。\n可以反复运行，从不改动助手的记忆。",
        "Do the whole round: ingest, missed reports, notes, profile and a snapshot.\n"
        "Safe to repeat; it never changes an assistant's memory.",
    ),
    "convkb cycle",
    "convkb cycle --quick",
)
@click.option(
    "--quick",
    is_flag=True,
    help=Help(
        "自动整理、总结做法、看板、备份和同步留到晚上再做。",
        "Leave the review, strategies, dashboard, snapshot and sync for the night.",
    ),
)
@click.option(
    "--if-due",
    is_flag=True,
    help=Help("只在错过了自动整理时才运行。", "Run only if a planned run has come since the last one."),
)
@json_option
def command(quick: bool, if_due: bool, as_json: bool) -> None:
    # Started by Task Scheduler with no window, there is no stderr.
    env, progress = environment(), TerminalProgress() if sys.stderr else Progress()
    if if_due and not _is_due(env):
        say_json({"ran": False}) if as_json else say(tr("还没到整理的时间。", "No run is due."))
        return
    with open_store(env, progress, salvages=not quick) as store:
        digest = cycle(store, env, progress, quick)
    for notice in digest.notices:
        warn(notice)
    if as_json:
        say_json(digest.as_json(), stale=any(failure.step == "ingest" for failure in digest.failed))
    else:
        _print_changes(digest)
        _print_awaiting(digest)
    for failure in digest.failed:
        warn(tr(f"“{failure.label}”没做成：{failure.error}", f"The step {failure.label} failed: {failure.error}"))
    if digest.failed:
        raise click.exceptions.Exit(1)


def _is_due(env: Environment) -> bool:
    try:
        with Store(env.home) as store:
            return is_due(store, env.now)
    except sqlite3.DatabaseError:
        return True  # the run salvages a damaged store


def _print_changes(digest: Digest) -> None:
    count, comma = digest.new_messages, tr("、", ", ")
    done = tr("整理完了，有的步骤没做成。", "Done in part. ") if digest.failed else tr("整理完了。", "Done. ")
    # Not "new": another command may have read them in long before.
    covered = tr(f"这次处理了 {count} 条消息。", f"It covered {count} messages.")
    say(done + (covered if count else tr("没有新消息。", "No new messages.")), bold=True)
    if reports := digest.reports:
        latest = ("…" if len(reports) > _SHOWN else "") + comma.join(path.stem for path in reports[-_SHOWN:])
        folder = reports[-1].parent
        say(tr(f"写了 {len(reports)} 篇纪要（{latest}）：{folder}", f"{len(reports)} reports ({latest}): {folder}"))
    if pages := digest.pages:
        say(tr(f"更新了 {len(pages)} 份笔记：{pages[0].parent}", f"{len(pages)} notes updated: {pages[0].parent}"))
    if digest.model_notes:
        say(tr(f"自动整理记下了 {digest.model_notes} 条。", f"The review noted {digest.model_notes} items."))
    for change in digest.strategy_changes:
        if change.change != "proposed":
            text, id_ = one_line(change.text, 60), short(change.id)
            label, undo = change.change_label, f"convkb mark {id_} {change.undone_by}"
            say(tr(f"做法{label}：{text}（撤销：{undo}）", f"Strategy {label}: {text} (undo: {undo})"))
    if digest.snapshot:
        say(tr("已备份：", "Snapshot: ") + str(digest.snapshot))
    if digest.synced:
        say(tr("已同步。", "Synced."))


def _print_awaiting(digest: Digest) -> None:
    waiting: list[tuple[str, str, list[Entry]]] = [
        (tr("可以写进记忆", "Could go into memory"), "convkb promote", digest.proposals),
        (tr("等你采纳的做法", "Strategies to approve"), "convkb mark ID accept", digest.pending_strategies),
        (tr("技能草稿", "Skill drafts"), "convkb skill draft", digest.drafts),
        (tr("值得做的事", "Worth doing"), "convkb suggest", digest.suggestions),
    ]
    if any(entries for _, _, entries in waiting):
        say(tr("\n等你决定", "\nAwaiting you"), bold=True)
    for heading, next_command, entries in waiting:
        if entries:
            say(tr(f"{heading} {len(entries)} 条：{next_command}", f"{heading} ({len(entries)}): {next_command}"))
        for entry in entries[:_SHOWN]:
            say(f"  - {one_line(entry.text, 60)}" + (f" {short(entry.id)}" if " ID " in next_command else ""))
