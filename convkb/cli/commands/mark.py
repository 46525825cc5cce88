from typing import Any

import click

from convkb.cli.base import Help, caught_up, define, json_option
from convkb.cli.commands.report import refresh_pages
from convkb.cli.output import say, say_json
from convkb.kinds import kind_label
from convkb.knowledge.marking import IN_CHINESE, VERDICTS, mark
from convkb.language import tr
from convkb.memory.proposals import amendments
from convkb.text.keys import NOTICED, bare, short


class _Verdict(click.Choice):  # type: ignore[type-arg]
    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Any:
        return super().convert(IN_CHINESE.get(value, value), param, ctx)


@define(
    "mark",
    Help(
        "纠正 convkb 的判断，以后重建也不会丢。\n"
        "编号后面写：认可 accept，忽略 dismiss，完成 done，重开 reopen，改类型 kind（再写新类型），\n"
        "合并 same（再写另一个编号），拆开 split，改名 rename（再写新的说法），撤销 undo（收回上一次标记）。\n"
        "中英文都行。",
        "Correct what convkb made of something; it lasts through every rebuild.\n"
        "accept, dismiss, done, reopen, kind KIND (change it), same ID (one thing), split (off from its group, or\n"
        "take a merge back), rename WORDS (a new title or wording), undo (the last mark on it).",
    ),
    "convkb mark ID done",
    "convkb mark ID kind decision",
)
@click.argument("id_", metavar="ID")
@click.argument("verdict", type=_Verdict(VERDICTS), metavar="VERDICT")
@click.argument("value", default="")
@json_option
def command(id_: str, verdict: str, value: str, as_json: bool) -> None:
    with caught_up() as (store, env, stale):
        decided = mark(store, env, id_, verdict, value)
        refresh_pages(store, env)
        outdated = [each for each in amendments(store, env) if each.id == decided.target]
    if as_json:
        say_json({"id": decided.target, "verdict": decided.verdict, "value": decided.value}, stale)
        return
    done = {
        "accept": tr("已认可", "accepted"),
        "dismiss": tr("已忽略，用 reopen 可以恢复", "dismissed; reopen brings it back"),
        "done": tr("已标为完成", "marked done"),
        "reopen": tr("已重新打开", "reopened"),
        "kind": tr(f"类型已改为{kind_label(decided.value)}", f"is now of kind {decided.value}"),
        "same": tr("已合为同一件事", "merged"),
        "split": tr("已拆出", "split off"),
        "undo": tr("上一次标记已撤销", "has its last mark undone"),
        "rename": tr(f"已改为：{decided.value}", f"now reads: {decided.value}"),
    }
    if decided.target.startswith(NOTICED):
        done = dict.fromkeys(done, tr("不再算作你说的话", "is no longer taken as yours"))
        done["dismiss"] = tr("已算作你说的话", "is now taken as yours")
    say(f"{short(bare(id_))} {done[verdict]}{tr('。', '.')}")
    for each in outdated:
        offer = tr("助手的记忆里还是原来那句。要一起改：", "Memory still has the old line. To change that too: ")
        say(f"{offer}convkb promote --apply {short(each.id)}")
