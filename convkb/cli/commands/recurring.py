from datetime import datetime

import click

from convkb.assistant.review_advice import review_advice
from convkb.cli.base import Help, caught_up, define, json_option, period_of, when_argument
from convkb.cli.findings import print_advice, print_findings
from convkb.cli.output import say, say_json
from convkb.knowledge import troubles
from convkb.knowledge.findings import Finding
from convkb.knowledge.recurring import DEFAULT_DAYS, SCHEMA, Tally, priority_label, recurring_in
from convkb.language import tr
from convkb.recall.coverage import nothing_in
from convkb.store import exchanges
from convkb.store.connection import Store
from convkb.text.times import Period

_SHOWN = 10


@define(
    "recurring",
    Help(
        "反复出现的痛点、需求和话题，默认最近 30 天。",
        "Pains, needs and topics that keep coming back; 30 days by default.",
    ),
    "convkb recurring",
    "convkb recurring 上个月",
)
@when_argument
@click.option(
    "--all",
    "show_all",
    is_flag=True,
    help=Help("列出全部，拿不准的推测也列出。", "List everything, vague guesses too."),
)
@json_option
def command(when: tuple[str, ...], show_all: bool, as_json: bool) -> None:
    period = period_of(when, DEFAULT_DAYS)
    with caught_up() as (store, env, stale):
        found = troubles.returning(store, period, env.now, vague_too=show_all)
        vague = len(recurring_in(store, period, env.now)) - len(found)
        shown = [
            _finding(store, entry, period, env.now) for entry in (found if show_all or as_json else found[:_SHOWN])
        ]
        heading = tr(f"{period.label} 有 {len(found)} 件事反复出现。", f"{period.label}: {len(found)} things recur.")
        heading = heading if found or vague else nothing_in(store, period)
        unreviewed, advice = exchanges.unreviewed(store, period), review_advice(store, env, period)
    if as_json:
        quoted = ({name: finding.as_json()[name] for name in ("quotes", "fix")} for finding in shown)
        items = [entry.as_json() | quotes for entry, quotes in zip(found, quoted, strict=True)]
        say_json({"schema": SCHEMA, "range": period.as_json(), "items": items, "unreviewed": unreviewed}, stale)
        return
    say(heading, bold=bool(found))
    print_findings(shown, env.now)
    if more := len(found) - len(shown) + vague:
        say(tr(f"\n还有 {more} 条，加 --all 看全部。", f"\n{more} more; --all lists them."))
    print_advice(advice)


def _finding(store: Store, tally: Tally, period: Period, now: datetime) -> Finding:
    found = troubles.finding(store, tally, now, period, explains=True)
    priority = tr("优先级{}", "{} priority").format(priority_label(tally.priority)) if tally.priority != "low" else ""
    return found._replace(remark=tr("，", ", ").join(filter(None, (found.remark, priority))))
