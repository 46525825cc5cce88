from datetime import datetime

import click

from convkb.cli.base import Help, caught_up, define, json_option, period_of
from convkb.cli.findings import print_findings, print_insight
from convkb.cli.output import say, say_json
from convkb.knowledge.scores import Scored, scored
from convkb.language import tr
from convkb.recall.show import Shown, show
from convkb.text.display import one_line
from convkb.text.display import when as moment
from convkb.text.keys import short

_BESIDE_THE_FOCUS = 600


@define(
    "show",
    Help(
        "看一段对话，或某条消息、洞察的上下文。\nID 是 convkb 印出的任何编号，也可以是人名、项目名或工具名。",
        "Show a session, or a message or insight in its context.\n"
        "ID is any id that convkb printed, or the name of a person, project or tool.",
    ),
    "convkb show 周姐",
)
@click.argument("id_", metavar="ID")
@click.option(
    "--context",
    type=click.IntRange(0, 10_000),
    default=3,
    metavar="N",
    help=Help("前后各看几条，默认 3。", "Messages on either side; 3 by default."),
)
@click.option(
    "--score", "explain", is_flag=True, help=Help("说明这段对话的得分是怎么来的。", "Explain the session's score.")
)
@click.option("--when", metavar="WHEN", help=Help("只看这段时间里的部分。", "Only the part in this period."))
@json_option
def command(id_: str, when: str | None, context: int, explain: bool, as_json: bool) -> None:
    with caught_up() as (store, env, stale):
        shown = show(store, env, id_, context, period_of([when], 1) if when else None)
        score = scored(store, env.settings, shown.session) if explain and shown.session else None
    if as_json:
        say_json(shown.as_json() | {"score": score and score.as_json()}, stale)
    elif score:
        _print_score(score)
    else:
        _print(shown, env.now)


def _print(shown: Shown, now: datetime) -> None:
    say(shown.title if shown.type in ("note", "proposal", "strategy") else one_line(shown.title), bold=True)
    if session := shown.session:
        say(" · ".join(filter(None, (session.source, session.place, session.session))), dim=True)
    for message in shown.messages:
        is_focus = message.key == shown.focus
        say(
            f"\n{'> ' if is_focus else ''}{moment(message.sent_at, now)} {message.speaker} {short(message.key)}",
            bold=is_focus,
            dim=not is_focus,
        )
        is_cut = shown.focus and not is_focus and len(message.text) > _BESIDE_THE_FOCUS
        say("  " + (message.text[:_BESIDE_THE_FOCUS] + "…" if is_cut else message.text).replace("\n", "\n  "))
    if shown.insights:
        say()
    for insight in shown.insights:
        print_insight(insight, now, with_kind=True)
    print_findings(shown.findings, now)
    if shown.neighbours:
        say(
            tr("\n一起出现的：", "\nNamed along with: ")
            + tr("、", ", ").join(entity.name for entity in shown.neighbours)
        )


def _print_score(score: Scored) -> None:
    tiers = {
        "detailed": tr("纪要里详写", "detailed in reports"),
        "listed": tr("纪要里只列出", "only listed"),
        "skipped": tr("纪要里略过", "skipped"),
    }
    say(f"{one_line(score.session.title)}  {score.score:.2f}  {tiers[score.tier]}", bold=True)
    for signal in score.signals:
        say(f"  +{signal.points:.2f}  {signal.label} × {signal.times}  (score.{signal.name})")
