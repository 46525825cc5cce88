from datetime import datetime

import click

from convkb.assistant.review_advice import review_advice
from convkb.cli.base import Help, caught_up, confirm, define, json_option, yes_option
from convkb.cli.findings import print_advice, print_quote
from convkb.cli.output import print_diff, say, say_done, say_json, styled, warn
from convkb.errors import BadInput
from convkb.kinds import basis_label
from convkb.knowledge.findings import Quote
from convkb.language import tr
from convkb.memory import promotion
from convkb.memory.follow_up import Outcome, outcomes
from convkb.memory.proposals import DAYS, Proposal, proposals
from convkb.store import exchanges
from convkb.text.display import one_line
from convkb.text.keys import short
from convkb.text.secrets import mask
from convkb.text.times import Period

_WORKING_SHOWN = 5


@define(
    "promote",
    Help(
        "看看哪些话值得写进助手的记忆。不加 --apply 只是预览，什么都不改。",
        "See what is worth adding to your assistant's memory. Without --apply nothing changes.",
    ),
    "convkb promote",
    "convkb promote --apply ID",
    "convkb mark ID dismiss",
)
@click.argument("ids", nargs=-1, metavar="[ID]...")
@click.option("--apply", "applies", is_flag=True, help=Help("确认后写入这几条。", "Write these, after you confirm."))
@click.option(
    "--scope",
    type=click.Choice(["user", "workspace"]),
    help=Help("改为写给所有项目（user），或只写给当时的工作区。", "Write for all projects, or only for its workspace."),
)
@click.option("--keep-old", is_flag=True, help=Help("保留与它矛盾的旧记忆。", "Keep the lines that it contradicts."))
@yes_option
@json_option
def command(ids: tuple[str, ...], applies: bool, scope: str | None, keep_old: bool, yes: bool, as_json: bool) -> None:
    if applies:
        _apply(ids, scope, keep_old, yes, as_json)
        return
    if ids:
        raise BadInput(tr("要写入这几条，请加上 --apply。", "Add --apply to write these."))
    with caught_up() as (store, env, stale):
        found, followed = proposals(store, env, scope), outcomes(store, env)
        period = Period.last_days(DAYS, env.now)
        unreviewed, advice = exchanges.unreviewed(store, period), review_advice(store, env, period)
    if as_json:
        listed = {"proposals": [p.as_json() for p in found], "promoted": [o.as_json() for o in followed]}
        say_json(listed | {"unreviewed": unreviewed}, stale)
        return
    if found:
        say(tr(f"有 {len(found)} 条可以写进记忆（只是预览）。", f"{len(found)} lines could go into memory."), bold=True)
    else:
        say(tr(f"最近 {DAYS} 天没有新的内容需要写进记忆。", f"Nothing new for memory in the last {DAYS} days."))
    for number, proposal in enumerate(found, 1):
        _print_proposal(number, proposal, env.now)
    if found:
        example = short(found[0].id)
        say(tr("\n写入：", "\nTo write one: ") + f"convkb promote --apply {example}")
        say(tr("不要：", "To decline it: ") + f"convkb mark {example} dismiss")
    _print_outcomes(followed, env.now)
    print_advice(advice)


def _apply(ids: tuple[str, ...], scope: str | None, keep_old: bool, yes: bool, as_json: bool) -> None:
    with caught_up() as (store, env, stale):
        planned = promotion.preview(store, env, ids, scope, keep_old)
        print_diff(planned.diff, as_json)
        for warning in planned.warnings:
            warn(warning)
        confirm(tr("就这样写入吗？", "Write this?"), yes)
        change = promotion.apply(store, env, ids, planned.token, scope, keep_old)
    if as_json:
        applied = [proposal.as_json() for proposal in planned.proposals]
        say_json({"change": change.as_json(), "applied": applied, "diff": planned.diff}, stale)
    else:
        say_done(tr(f"已写入 {len(planned.proposals)} 条。", f"Wrote {len(planned.proposals)}."), change)


def _print_proposal(number: int, proposal: Proposal, now: datetime) -> None:
    click.echo(f"\n{number}. {styled(proposal.title, bold=True)} {styled(short(proposal.id), dim=True)}")
    shows_room = proposal.room is not None and (proposal.scope == "user" or not proposal.fits)
    room = tr(f"（还剩 {proposal.room} 字）", f" ({proposal.room} characters left)") if shows_room else ""
    say(f"   {proposal.reach} → {proposal.target}{room}")
    say(f"   {tr('理由：', 'Why: ')}{' · '.join(filter(None, (proposal.reason, basis_label(proposal.basis))))}")
    for insight in proposal.quotes[-3:]:
        print_quote(Quote.of_exchange(insight), now)
    for entry in proposal.replaces:
        old, name = one_line(mask(entry.text), 200), entry.place.path.name
        say(tr(f"   将替换 {name} 第 {entry.line} 行：{old}", f"   Replaces line {entry.line} of {name}: {old}"))
    if not proposal.fits:
        place = proposal.place
        say(
            tr(
                f"   放不下：{place.reader} 只读前 {place.cut} 字。请先运行 convkb memory tidy。",
                f"   No room: {place.reader} reads only {place.cut} characters. Run convkb memory tidy first.",
            )
        )


def _print_outcomes(followed: list[Outcome], now: datetime) -> None:
    working = [outcome for outcome in followed if outcome.state in ("held", "untested")]
    if followed:
        say(tr("\n之前写入的，管用吗？", "\nDid the earlier ones work?"), bold=True)
    for outcome in [outcome for outcome in followed if outcome not in working] + working[:_WORKING_SHOWN]:
        say(f"- {one_line(outcome.promotion.text, 40)} → {outcome.label}")
        for insight in outcome.said_again[-2:]:
            print_quote(Quote.of_exchange(insight), now)
