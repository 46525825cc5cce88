from datetime import datetime

import click

from convkb.cli.base import Help, confirm, define, environment, json_option, yes_option
from convkb.cli.output import print_diff, say, say_json, warn
from convkb.cli.progress import TerminalProgress
from convkb.edits import safe_edit
from convkb.edits.backups import backups_of
from convkb.language import tr
from convkb.store import changes
from convkb.store.changes import Change
from convkb.text.display import when
from convkb.text.keys import short
from convkb.upkeep.catch_up import open_store


@define(
    "undo",
    Help(
        "撤销 convkb 对助手的记忆、技能或设置做的上一次改动。别人后来改的内容会保留。",
        "Take back convkb's last change to an assistant's memory, skills or settings. Later edits by others stay.",
    ),
    "convkb undo",
    "convkb undo --list",
    "convkb undo ID",
)
@click.argument("id_", metavar="[ID]", required=False)
@click.option(
    "--list", "lists", is_flag=True, help=Help("列出可以撤销的改动。", "List the changes that can be undone.")
)
@yes_option
@json_option
def command(id_: str | None, lists: bool, yes: bool, as_json: bool) -> None:
    env = environment()
    with open_store(env, TerminalProgress()) as store:
        undoable = changes.undoable(store)
        if lists or not (undoable or id_):
            _list(undoable, env.now, as_json)
            return
        planned = safe_edit.preview_undo(store, env, id_)
        diff = safe_edit.diff_of(planned.edits)
        print_diff("\n".join(filter(None, (_described(planned.change, env.now), diff))), as_json)
        folder = backups_of(env, planned.change.key)
        for path in planned.partly:
            warn(
                tr(
                    f"{path} 里有些相关的内容后来被改过或删了，那些地方保持现状。改动前后的备份在 {folder}",
                    f"Parts of this change in {path} were edited or removed since, and stay so. Backups: {folder}",
                )
            )
        confirm(tr("撤销这次改动吗？", "Undo this change?"), yes)
        change = safe_edit.undo(store, env, planned.change.key, planned.token)
    if as_json:
        say_json({"change": change.as_json(), "diff": diff, "partly": list(map(str, planned.partly))})
    else:
        say(planned.outcome)


def _list(undoable: list[Change], now: datetime, as_json: bool) -> None:
    if as_json:
        say_json({"changes": [change.as_json() for change in undoable]})
        return
    for change in undoable:
        say("\n   ".join([_described(change, now), *(file.path for file in change.files)]))
    if not undoable:
        say(tr("没有可以撤销的改动。", "There is no change to undo."))


def _described(change: Change, now: datetime) -> str:
    purposes = {
        "promote": tr("写入记忆", "added to memory"),
        "tidy": tr("整理记忆", "tidied memory"),
        "skill": tr("安装技能", "installed a skill"),
        "setup --remove": tr("从助手里卸掉", "took convkb out of an assistant"),
        "setup": tr("接入助手", "set up an assistant"),
    }
    cut_short = tr("（中途被打断）", " (cut short)") if change.state == "begun" else ""
    return f"{short(change.key)} {when(change.made_at, now)} {purposes.get(change.purpose, change.purpose)}{cut_short}"
