from itertools import groupby

import click

from convkb.cli.base import Help, caught_up, define, json_option, period_of, when_argument
from convkb.cli.findings import print_insight
from convkb.cli.output import say, say_json
from convkb.judge.criteria import Criteria, known_kind
from convkb.kinds import kind_label, kind_order
from convkb.knowledge.statements import merged, remarks_on
from convkb.recall.coverage import nothing_in
from convkb.store import insights


@define(
    "insights",
    Help(
        "列出对话里的痛点、决定、偏好、待办等，默认最近 7 天。",
        "List pains, decisions, preferences, todos and more; 7 days by default.",
    ),
    "convkb insights",
    "convkb insights 上周 --kind decision",
)
@when_argument
@click.option(
    "--kind",
    "kinds",
    multiple=True,
    metavar="KIND",
    help=Help("只看这一类，可以写多次。", "Only this kind; may be repeated."),
)
@click.option(
    "--all",
    "show_all",
    is_flag=True,
    help=Help("把握不到 0.6 的和已忽略的也列出。", "Also those below 0.6, and dismissed ones."),
)
@json_option
def command(when: tuple[str, ...], kinds: tuple[str, ...], show_all: bool, as_json: bool) -> None:
    period = period_of(when, 7)
    with caught_up() as (store, env, stale):
        wanted = [known_kind(kind, Criteria.of(env).own_cues) for kind in kinds]
        if show_all:
            found = insights.within(store, period, wanted, 0, insights.ANY_STATUS)
        else:
            found = insights.within(store, period, wanted)
        if as_json:
            say_json({"range": period.as_json(), "items": [insight.as_json() for insight in found]}, stale)
            return
        say(period.label if found else nothing_in(store, period), bold=bool(found))
        for kind, of_kind in groupby(sorted(found, key=lambda i: (kind_order(i.kind), i.kind)), lambda i: i.kind):
            groups = merged(of_kind)
            say(f"\n{kind_label(kind)} ({len(groups)})", bold=True)
            for *_, latest in reversed(groups):
                print_insight(latest, env.now, remarks_on(store, latest, env.now.date()))
