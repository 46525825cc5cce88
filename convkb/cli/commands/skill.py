from typing import BinaryIO

import click

from convkb.cli.base import Group, Help, caught_up, confirm, define, json_option, yes_option
from convkb.cli.output import print_diff, say, say_done, say_json, warn
from convkb.edits import safe_edit
from convkb.errors import ConvkbError
from convkb.hosts.descriptions import NAMES
from convkb.language import tr
from convkb.memory import routines, skills
from convkb.pages.skill_drafts import draft_skills
from convkb.text.decoding import decode

command = Group(
    "skill",
    help=Help("把反复让助手做的事整理成技能。", "Turn a request that keeps coming back into a skill."),
    examples=("convkb skill draft", "convkb skill install NAME"),
)


@define(
    "draft",
    Help(
        "为反复出现、做法相同的请求起草技能。你改过的草稿不会被覆盖。",
        "Draft a skill for each request that returns with the same steps. An edited draft is never overwritten.",
    ),
    "convkb skill draft",
)
@json_option
def draft(as_json: bool) -> None:
    with caught_up() as (store, env, stale):
        drafts = draft_skills(store, env)
    if as_json:
        say_json({"drafts": [entry.as_json() for entry in drafts]}, stale)
        return
    if not drafts:
        least = env.settings["memory.skill_min_sessions"]
        say(
            tr(
                f"最近 {routines.DAYS} 天里，还没有哪件事在 {least} 段以上的对话里用相同的步骤做过。",
                f"In the last {routines.DAYS} days no request was done by the same steps in {least} or more sessions.",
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
        say(f"   {entry.path}\n   {tr('看过后安装：', 'Read it, then: ')}convkb skill install {entry.name}")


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
