from typing import BinaryIO

import click

from convkb.cli.base import Help, caught_up, day_of, define, json_option
from convkb.cli.output import say, say_json, warn_of_edits
from convkb.errors import BadInput
from convkb.knowledge.note_input import CRITIQUE_KINDS, NewNote, notes_from_json
from convkb.knowledge.noting import add_notes, is_known, listed_id, note_json
from convkb.language import tr
from convkb.pages.critique import write_critique
from convkb.text.decoding import decode
from convkb.text.display import one_line
from convkb.text.keys import short


@define(
    "note",
    Help(
        "补记一条 convkb 没看出来的内容，以后重建也不会丢。\n"
        "KIND 可以是任何一种洞察（待办、偏好、经验教训……），或者：\n"
        "特点 trait，标题 title，摘要 summary，下一步 next_step，\n"
        "反证 counter_evidence，作废条件 void_condition，视觉误区 blind_spot，更好实现 better_way，错误检测 mistake，\n"
        "以及计划用的 progress、hook、concept。",
        "Record what convkb could not see; it lasts through every rebuild.\n"
        "KIND is any kind of insight (todo, preference, lesson…), or trait, title, summary, next_step,\n"
        "counter_evidence, void_condition, blind_spot, better_way, mistake, or for plans progress, hook, concept.",
    ),
    'convkb note todo "周五前把报销单交了"',
    'convkb note title "排查导出乱码" --session ID',
    "convkb note --file notes.json",
)
@click.argument("kind", default="")
@click.argument("text", nargs=-1)
@click.option("--message", metavar="ID", help=Help("引用的消息。", "The message that it cites."))
@click.option("--quote", help=Help("那条消息里的原话。", "Words of that message, exactly."))
@click.option("--session", metavar="ID", help=Help("说的是哪段对话。", "The session that it is about."))
@click.option("--about", metavar="ID", help=Help("针对哪条结论。", "The conclusion that it is about."))
@click.option(
    "--date", "day", metavar="DATE", help=Help("记在哪一天，默认今天。", "The day it is for; today by default.")
)
@click.option(
    "--detail",
    "details",
    multiple=True,
    metavar="NAME=VALUE",
    help=Help("附加信息，如 due=8月1号，可以写多次。", "A further field, as due=2026-08-01; may be repeated."),
)
@click.option(
    "--by",
    type=click.Choice(("person", "assistant")),
    metavar="WHO",
    help=Help(
        "谁记的：person（你）或 assistant（助手）。默认是你，用 --file 时默认是助手。",
        "person or assistant. By default the person, and with --file the assistant.",
    ),
)
@click.option(
    "--file",
    type=click.File("rb"),
    metavar="PATH",
    help=Help("从 JSON 文件读入多条，- 表示标准输入。", "Read several notes from a JSON file; - is standard input."),
)
@json_option
def command(
    kind: str,
    text: tuple[str, ...],
    details: tuple[str, ...],
    by: str | None,
    file: BinaryIO | None,
    as_json: bool,
    **cited: str | None,
) -> None:
    if bool(file) == bool(kind) or (file and (details or any(cited.values()))):
        raise BadInput(
            tr(
                '请写类型和内容，如 convkb note 待办 "周五交报销单"；或者只用 --file。',
                'Give a kind and a text, as in convkb note todo "file the claim", or else just --file.',
            )
        )
    if day := cited["day"]:
        cited["day"] = day_of(day).isoformat()
    if file:
        new = notes_from_json(decode(file.read(), "--file").text, by or "assistant")
    else:
        new = [NewNote(kind, " ".join(text), by or "person", **cited, details=dict(map(_detail, details)))]
    with caught_up() as (store, env, stale):
        added = add_notes(store, env, new)
        page = write_critique(store, env) if any(note.kind in CRITIQUE_KINDS for note in added) else None
    if as_json:
        say_json({"notes": [note_json(note) for note in added], "page": str(page.path) if page else None}, stale)
    else:
        for note in added:
            outcome = tr("已经有了，不再重复记", "already known") if is_known(note) else tr("已记下", "noted")
            say(f"{short(listed_id(note))} {outcome}{tr('：', ': ')}{one_line(note.text, 60)}")
        if page:
            say(tr(f"分析已写到 {page.path}", f"The critique is in {page.path}"))
    warn_of_edits([page])


def _detail(written: str) -> tuple[str, object]:
    name, equals, value = written.partition("=")
    if not name or not equals:
        raise BadInput(tr("--detail 要写成 名称=内容。", "Write --detail as NAME=VALUE."))
    if value in ("true", "false"):
        return name, value == "true"
    if value.isascii() and len(value) < 12 and value.replace(".", "", 1).isdecimal():
        return name, float(value) if "." in value else int(value)
    return name, value
