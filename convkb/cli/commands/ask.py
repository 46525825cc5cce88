from datetime import datetime

import click

from convkb.assistant.review_advice import review_advice
from convkb.cli.base import Help, caught_up, define, environment, json_option, warn_if_unknown
from convkb.cli.findings import print_advice, print_findings, print_quote
from convkb.cli.output import say, say_json, warn
from convkb.cli.review_first import review_first
from convkb.knowledge.findings import Answer
from convkb.language import tr
from convkb.recall.ask import ask
from convkb.recall.question import period_of_brief
from convkb.text.times import Period

_ON_ONE_SCREEN, _REPLACED_SHOWN = 6, 2
_DAYS_REVIEWED = 7
"""How far back a question that names no period is reviewed first."""


@define(
    "ask",
    Help("问自己的过去，用你的原话回答。", "Ask about your past; the answer is in your own words."),
    Help('convkb ask "上周卡在哪"', 'convkb ask "where was I stuck last week"'),
    Help('convkb ask "我还有啥事没办"', 'convkb ask "what is left to do"'),
    Help('convkb ask "发票那个问题最后怎么解决的"', 'convkb ask "how did I fix the invoice problem"'),
)
@click.argument("question", nargs=-1, required=True)
@click.option("--project", metavar="NAME", help=Help("只看这个项目。", "Only this project."))
@click.option(
    "--all",
    "show_all",
    is_flag=True,
    help=Help("列出全部，拿不准的推测也列出。", "List everything, vague guesses too."),
)
@json_option
def command(question: tuple[str, ...], project: str | None, show_all: bool, as_json: bool) -> None:
    if period := period_of_brief(" ".join(question), environment().now):
        print_brief(period, project, as_json, question=" ".join(question), related=[], left_out=0)
        return
    with caught_up() as (store, env, stale):
        warn_if_unknown(store, project)
        answer = ask(store, env, " ".join(question), project)
        if review_first(store, env, answer.period or Period.last_days(_DAYS_REVIEWED, env.now), as_json):
            answer = ask(store, env, " ".join(question), project)
        is_judged = answer.period or any(item.messages for item in answer.items)
        advice = review_advice(store, env, answer.period) if is_judged and not as_json else ""
    if as_json:
        say_json((answer if show_all else answer.without_vague()).as_json(), stale)
    else:
        print_answer(answer, env.now, show_all)
        print_advice(advice)


def print_answer(answer: Answer, now: datetime, show_all: bool = False) -> None:
    say(answer.conclusion, bold=True)
    shown = answer.items
    if not show_all:
        first = answer.without_vague().items[:_ON_ONE_SCREEN]
        shown = [item._replace(replaced=item.replaced[:_REPLACED_SHOWN]) for item in first]
    print_findings(shown, now, most_quotes=6 if show_all or len(shown) == 1 else 3 if len(shown) < 4 else 2)
    if more := len(answer.items) - len(shown) + answer.left_out:
        remedy = (
            tr("把时间范围缩小些再问", "ask about a shorter period")
            if show_all
            else tr("加 --all 看全部", "--all lists them")
        )
        say(tr(f"\n还有 {more} 条，{remedy}。", f"\n{more} more; {remedy}."))
    if answer.related and (show_all or not answer.items):
        say(tr("\n不是答案，只是最接近的线索：", "\nNot an answer, only the nearest leads:"))
        for lead in answer.related[:3]:
            print_quote(lead.quotes[0], now)
    if shown:
        say(tr("\n看上下文：convkb show 编号", "\nFor the context: convkb show ID"), dim=True)


def print_brief(period: Period, project: str | None, as_json: bool, **more_json: object) -> None:
    """Print a brief. Remarks go to stderr, so that what is piped or copied can be sent as it is."""
    from convkb.pages.brief import brief  # Jinja would slow every question

    with caught_up() as (store, env, stale):
        warn_if_unknown(store, project)
        review_first(store, env, period, as_json)
        made = brief(store, env, period, project)
    if as_json:
        say_json(made.as_json() | ({"conclusion": made.text, **more_json} if more_json else {}), stale)
        return
    say(made.text)
    for remark in filter(None, (*made.omissions, made.advice)):
        warn(remark)
