"""Telling where forgotten words still stand, after `forget` or a merge that forgot."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from convkb.cli.output import say
from convkb.language import tr
from convkb.text.keys import short

if TYPE_CHECKING:
    from convkb.upkeep.forget.traces import Copies

_SHOWN = 10


def print_leftovers(copies: "Copies") -> None:
    _list(tr("这些备份里还有，不需要的话请自己删掉：", "These backups still hold a copy:"), copies.backups)
    _list(
        tr("这些记忆或技能文件里还有，请自己修改：", "These memory or skill files still hold a copy:"),
        copies.memory_files,
    )
    _list(tr("这些文件里还有，请自己修改或删掉：", "These files still hold a copy:"), copies.other_files)
    _list(
        tr("库里还有别的消息或笔记说过同样的话，可以先看再删：", "Other stored messages or notes say the same:"),
        [f"convkb show {short(key)}    convkb forget {short(key)}" for key in copies.messages],
        _SHOWN,
    )
    _list(
        tr("助手自己的记录没有动，要删请在助手里删：", "The assistant's own transcripts are untouched:"),
        copies.transcripts,
        _SHOWN,
    )


def _list(heading: str, places: Sequence[object], limit: int | None = None) -> None:
    if shown := places[:limit]:
        say("\n".join([heading, *(f"  {place}" for place in shown)]))
    if more := len(places) - len(shown):
        say(tr(f"  还有 {more} 处", f"  and {more} more"))
