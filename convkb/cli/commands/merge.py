from pathlib import Path

import click

from convkb.cli.base import GivenPath, Help, define, environment, json_option
from convkb.cli.leftovers import print_leftovers
from convkb.cli.output import say, say_json
from convkb.cli.progress import TerminalProgress
from convkb.errors import ConvkbError
from convkb.language import tr
from convkb.recall.coverage import stored_dates
from convkb.upkeep.catch_up import open_store


@define(
    "merge",
    Help(
        "并入另一台电脑的数据库，或从备份恢复。\n笔记和标记一起并入；那边忘掉的，这边也会删掉。对方的文件不会被改动。",
        "Take in another machine's store, or restore a backup.\n"
        "Notes and marks come too, and what was forgotten there is erased here. The other file is never changed.",
    ),
    "convkb merge laptop.db",
)
@click.argument("file", type=GivenPath())
@json_option
def command(file: Path, as_json: bool) -> None:
    from convkb.upkeep.merge import merge

    env, progress = environment(), TerminalProgress()
    # Not caught up first: in a restore, the backup's tombstones must be here before the transcripts are read.
    with open_store(env, progress, salvages=True) as store:
        merged = merge(store, env, progress, file)
        stored = stored_dates(store, env.zone)
    taken = merged.taken
    if as_json:
        counts = {"erased": taken.erased, "kept": merged.kept, "excluded": taken.excluded}
        copies = {kind: places for kind, places in merged.left.as_json().items() if places}
        say_json(taken.added._asdict() | counts | {"copies": copies})
    else:
        added = taken.added.label
        say((tr(f"新增 {added}。", f"Added {added}. ") if added else tr("没有新消息。", "No new messages. ")) + stored)
        if erased := taken.erased:
            say(tr(f"那边忘掉的 {erased} 条，这边也删掉了。", f"Erased {erased} entries that were forgotten there."))
        print_leftovers(merged.left)
        if kept := merged.kept:
            say(
                tr(
                    f"那边忘掉过一段时间或一个项目；只有这边才有的 {kept} 条没有删，要删请运行 convkb forget。",
                    f"Kept {kept} entries that only this side has, in a period or project that was forgotten there. "
                    "To erase them, run convkb forget here.",
                )
            )
        if left := taken.excluded:
            say(tr(f"{left} 段对话属于设置里排除的项目，没有并入。", f"Left out {left} from excluded projects."))
    if merged.obstacles:
        raise ConvkbError("\n".join(merged.obstacles))
