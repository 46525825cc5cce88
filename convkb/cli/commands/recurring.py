import click

from convkb.cli.base import Help, caught_up, define, json_option, period_of, when_argument
from convkb.cli.findings import print_findings
from convkb.cli.output import say, say_json
from convkb.knowledge.findings import Finding
from convkb.knowledge.problems import comeback_label
from convkb.knowledge.recurring import DEFAULT_DAYS, SCHEMA, Recurring, priority_label, recurring_in
from convkb.language import tr
from convkb.recall.coverage import nothing_in
from convkb.recall.show import life_of
from convkb.store.connection import Store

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
    "--all", "show_all", is_flag=True, help=Help("列出全部，不止前十项。", "List everything, not just the first ten.")
)
@json_option
def command(when: tuple[str, ...], show_all: bool, as_json: bool) -> None:
    period = period_of(when, DEFAULT_DAYS)
    with caught_up() as (store, env, stale):
        found = recurring_in(store, period, env.now)
        shown = [_finding(store, entry) for entry in (found if show_all or as_json else found[:_SHOWN])]
        heading = tr(f"{period.label} 有 {len(found)} 件事反复出现。", f"{period.label}: {len(found)} things recur.")
        heading = heading if found else nothing_in(store, period)
    if as_json:
        quoted = ({name: finding.as_json()[name] for name in ("quotes", "fix")} for finding in shown)
        items = [entry.as_json() | quotes for entry, quotes in zip(found, quoted, strict=True)]
        say_json({"schema": SCHEMA, "range": period.as_json(), "items": items}, stale)
        return
    say(heading, bold=bool(found))
    print_findings(shown, env.now)
    if more := len(found) - len(shown):
        say(tr(f"\n还有 {more} 条，加 --all 看全部。", f"\n{more} more; --all lists them."))


def _finding(store: Store, entry: Recurring) -> Finding:
    item, count = entry.item, len(entry.sessions)
    life = life_of(store, item, entry.episodes[:1] + entry.episodes[1:][-5:])
    remarks = [tr(f"{count} 次", f"{count} sessions")]
    if entry.priority != "low":
        remarks.append(tr("优先级{}", "{} priority").format(priority_label(entry.priority)))
    if item.comebacks:
        remarks.append(comeback_label(item))
    quotes, fix = [stage.quotes[0] for stage in life], next((stage.fix for stage in reversed(life) if stage.fix), ())
    return Finding(
        item.key, item.kind, item.title, item.status, entry.sessions, quotes, tr("，", ", ").join(remarks), fix
    )
