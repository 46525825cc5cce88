import click

from convkb.cli.base import Help, caught_up, define, json_option, period_of, when_argument
from convkb.cli.output import say, say_json
from convkb.knowledge.highlights import SCHEMA, candidates, reason_label
from convkb.language import tr
from convkb.recall.coverage import nothing_in
from convkb.text import display
from convkb.text.keys import short


@define(
    "highlights",
    Help(
        "对话精选：你自己较长的或说了要记下的发言，默认最近 7 天。",
        "Your own longer or marked turns; 7 days by default.",
    ),
    "convkb highlights",
    "convkb highlights 上周 --dropped",
)
@when_argument
@click.option(
    "--dropped",
    is_flag=True,
    help=Help("改为列出被滤掉的发言和原因。", "List the turns that were filtered out, and why."),
)
@json_option
def command(when: tuple[str, ...], dropped: bool, as_json: bool) -> None:
    period = period_of(when, 7)
    with caught_up() as (store, env, stale):
        found = [turn for turn in candidates(store, env.settings, period) if bool(turn.dropped_by) == dropped]
        if as_json:
            say_json({"schema": SCHEMA, "range": period.as_json(), "items": [turn.as_json() for turn in found]}, stale)
            return
        heading = tr(f"{period.label} 共 {len(found)} 条", f"{period.label}: {len(found)} turns")
        say(heading if found else nothing_in(store, period), bold=bool(found))
    for message, reason, dropped_by in found:
        say(
            f"\n{display.when(message.sent_at, env.now)} · {reason_label(dropped_by or reason)} · {short(message.key)}",
            dim=True,
        )
        say("  " + (display.one_line(message.text) if dropped else message.text.replace("\n", "\n  ")))
