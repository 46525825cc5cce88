import click

from convkb.cli.base import Help, define, environment, json_option
from convkb.cli.commands.ask import print_answer
from convkb.cli.output import say, say_json
from convkb.language import tr
from convkb.pages.brief import brief
from convkb.pages.reporting import report
from convkb.recall.ask import ask
from convkb.text.periods import parse_when
from convkb.text.times import Period
from convkb.upkeep.catch_up import current
from convkb.upkeep.demo import invented_machine, review_history


@define(
    "demo",
    Help(
        "用一段虚构的对话试一试，不碰你自己的数据。", "Try convkb on an invented history; your own data is not touched."
    ),
    "convkb demo",
)
@json_option
def command(as_json: bool) -> None:
    own = environment()
    questions = tr("上周卡在哪", "where was I stuck last week"), "报销流程做到哪了"
    with invented_machine(own.now, own.settings["language"]) as invented, current(invented) as (store, env, _):
        review_history(store, env)
        answers = [ask(store, env, question, None) for question in questions]
        if as_json:
            today = report(store, env, Period.last_days(1, env.now)).as_json()
            say_json({"ask": answers[0].as_json(), "report": today | {"path": None, "files": []}})
            return
        weekly = brief(store, env, parse_when(["week"], env.now))
    say(
        tr(
            "演示：一位茶叶公司行政和 AI 助手的对话，全是虚构的，已经由助手整理过。你的数据不会被读到。",
            "Demo: an office worker's invented, reviewed conversations, in Chinese. Your own data is not read.",
        )
    )
    for question, answer in zip(questions, answers, strict=True):
        _prompt(f'convkb ask "{question}"')
        print_answer(answer, env.now)
    _prompt("convkb report week --brief")
    say(weekly.text)
    say(tr("\n用在你自己的对话上：convkb setup", "\nFor your own conversations: convkb setup"), bold=True)


def _prompt(line: str) -> None:
    click.secho(f"\n$ {line}", fg="cyan", bold=True)
