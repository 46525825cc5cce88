import click

from convkb.cli.base import Help, define, environment, json_option
from convkb.cli.commands.ask import print_answer
from convkb.cli.commands.report import print_page
from convkb.cli.output import say, say_json
from convkb.language import tr
from convkb.pages.brief import brief
from convkb.pages.reporting import report
from convkb.recall.ask import ask
from convkb.recall.coverage import stored_dates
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
    question = tr("上周卡在哪", "where was I stuck last week")
    with invented_machine(own.now, own.settings["language"]) as invented, current(invented) as (store, env, _):
        review_history(store, env)
        coverage, answer = stored_dates(store, env.zone), ask(store, env, question, None)
        today = report(store, env, Period.last_days(1, env.now))
        weekly = brief(store, env, parse_when(["week"], env.now))
    if as_json:
        say_json({"ask": answer.as_json(), "report": today.as_json() | {"path": None, "files": []}})
        return
    say(
        tr(
            f"演示：一位茶叶公司行政和 AI 助手的对话，全是虚构的。{coverage}",
            f"Demo: an invented history, in Chinese, of an office worker at a tea company. {coverage}",
        )
    )
    say(
        tr(
            "这些对话已经由助手整理过。整理之前，问题和规矩只是 convkb 的推测：标题是截取的原话，常有分错和漏掉的。",
            "An assistant has reviewed it. Before a review, troubles and rules are convkb's guesses: their titles are "
            "cut from your words, and many are missed or grouped wrongly.",
        )
    )
    _prompt(f'convkb ask "{question}"')
    print_answer(answer, env.now)
    _prompt("convkb report week --brief")
    say(weekly.text)
    _prompt("convkb report today")
    print_page(today.text)
    say(tr("\n换成你自己的对话", "\nNow on your own history"), bold=True)
    say(
        tr(
            "演示用的临时文件夹已经删掉，你的数据没有被读过或改过。下面的命令会自己找到这台电脑上的对话记录：",
            "The demo's temporary folder is gone, and your conversations were neither read nor changed. "
            "These commands find the transcripts on this machine by themselves:",
        )
    )
    say(f'  convkb ingest\n  convkb ask "{question}"\n  convkb report today')


def _prompt(line: str) -> None:
    click.secho(f"\n$ {line}\n", fg="cyan", bold=True)
