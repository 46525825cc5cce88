from typing import BinaryIO

import click

from convkb.cli.base import Group, Help, caught_up, confirm, define, json_option, yes_option
from convkb.cli.output import print_diff, say, say_done, say_json, warn
from convkb.edits import safe_edit
from convkb.errors import ConvkbError
from convkb.hosts.descriptions import NAMES
from convkb.language import tr
from convkb.memory import routines, skills
from convkb.pages.skill_drafts import draft_skills, write_draft
from convkb.text.decoding import decode

command = Group(
    "skill",
    help=Help("把反复让助手做的事整理成技能。", "Turn a request that keeps coming back into a skill."),
    examples=("convkb skill draft", "convkb skill install NAME"),
)


@define(
    "draft",
    Help(
        "把反复出现的请求，或者用编号、名字指定的一件事或一段对话，整理成技能草稿。你改过的草稿不会被覆盖。",
        "Draft a skill for each request that keeps coming back, or for the routine or conversation with this id or "
        "name. An edited draft is never overwritten.",
    ),
    "convkb skill draft",
    "convkb skill draft 销售周报",
)
@click.argument("what", required=False)
@json_option
def draft(what: str | None, as_json: bool) -> None:
    with caught_up() as (store, env, stale):
        drafts = (
            draft_skills(store, env) if what is None else [write_draft(store, env, routines.named(store, env, what))]
        )
    if as_json:
        say_json({"drafts": [entry.as_json() for entry in drafts]}, stale)
        return
    if not drafts:
        least = env.settings["memory.skill_min_sessions"]
        say(
            tr(
                f"最近 {routines.DAYS} 天里，没有哪件事做过 {least} 次。可以指定：convkb skill draft 名字或编号",
                f"No request came {least} times in {routines.DAYS} days. Name one: convkb skill draft NAME-OR-ID",
            )
        )
        return
    states = {
        "new": tr("新草稿", "new"),
        "updated": tr("已更新", "updated"),
        "unchanged": tr("没有变化", "unchanged"),
        "edited": tr("你改过，没有动它", "edited by you, left alone"),
    }
    for number, entry in enumerate(drafts, 1):
        count, state = len(entry.sessions), states[entry.state]
        say(f"{number}. {entry.title}" + tr(f"（{count} 次，{state}）", f" ({count} sessions, {state})"), bold=True)
        say(f"   {entry.path}\n   convkb skill install {entry.name}")
    say(
        tr(
            "\n草稿只是当时的记录。对助手说“把这个做成技能”，它会照着写好再装。",
            "\nA draft is only a record. Ask your assistant to write the skill from it.",
        ),
        dim=True,
    )


@define(
    "install",
    Help("检查一份草稿，确认后装进助手。", "Check a draft and, after you confirm, install it."),
    "convkb skill install NAME",
)
@click.argument("name")
@click.option(
    "--app",
    type=click.Choice(NAMES),
    help=Help(
        "装给哪个助手，默认是做过这件事的那个。", "Which assistant gets it; by default the one that did the work."
    ),
)
@click.option(
    "--file",
    type=click.File("rb"),
    metavar="FILE",
    help=Help("改装助手照这份草稿写的 SKILL.md。", "Install the SKILL.md that an assistant wrote from this draft."),
)
@yes_option
@json_option
def install(name: str, app: str | None, file: BinaryIO | None, yes: bool, as_json: bool) -> None:
    wording = decode(file.read(), "--file").text if file else None
    with caught_up() as (store, env, stale):
        planned = skills.preview_install(store, env, name, app, wording)
        if planned.edit:
            print_diff(planned.edit.diff, as_json)
        for check in planned.checks:
            verdict = tr("通过", "ok") if check.passed else tr("没通过", "failed")
            (warn if as_json else say)(f"[{verdict}] {tr('：', ': ').join(filter(None, (check.name, check.detail)))}")
        if not planned.edit:
            failed = tr("；", "; ").join(check.detail for check in planned.checks if not check.passed)
            raise ConvkbError(tr(f"没有安装：{failed}。", f"Not installed: {failed}."))
        confirm(tr("安装这个技能吗？", "Install this skill?"), yes)
        change = safe_edit.apply(store, env, [planned.edit], "skill")
    if as_json:
        checks = [check._asdict() for check in planned.checks]
        say_json({"name": planned.name, "checks": checks, "change": change.as_json()}, stale)
    else:
        say_done(tr(f"已安装 {planned.name}。", f"Installed {planned.name}."), change)


command.add_command(draft)
command.add_command(install)
