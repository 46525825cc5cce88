import click

from convkb.cli.base import Help, caught_up, define, json_option, period_of, warn_if_unknown
from convkb.cli.output import say, say_json, styled
from convkb.language import tr
from convkb.recall.coverage import stored_dates
from convkb.recall.search import Hit, search
from convkb.sources.registry import SOURCES
from convkb.store.search_index import Scope
from convkb.text.display import one_line, when
from convkb.text.keys import short


@define(
    "search",
    Help("按字面搜索对话，几个词要同时出现。", "Search conversations for words; all of them must occur."),
    "convkb search 发票",
    "convkb search 发票 报销 --when 上周 --role user",
)
@click.argument("words", nargs=-1, required=True)
@click.option(
    "--when", "period", metavar="WHEN", help=Help("只看这段时间，如 上周。", "Only this period, such as week.")
)
@click.option("--project", metavar="NAME", help=Help("只看这个项目。", "Only this project."))
@click.option("--source", type=click.Choice(list(SOURCES)), help=Help("只看这个助手。", "Only this assistant."))
@click.option(
    "--role",
    type=click.Choice(["user", "assistant", "tool"]),
    help=Help("只看你的话、助手的话或工具的报错。", "Only your words, the assistant's, or failures of tools."),
)
@click.option(
    "--limit",
    type=click.IntRange(1, 10_000),
    default=10,
    metavar="N",
    help=Help("最多几条，默认 10。", "At most this many; 10 by default."),
)
@json_option
def command(
    words: tuple[str, ...],
    period: str | None,
    project: str | None,
    source: str | None,
    role: str | None,
    limit: int,
    as_json: bool,
) -> None:
    start, end = period_of([period], 0).stamps if period else Scope()[:2]
    with caught_up() as (store, env, stale):
        warn_if_unknown(store, project)
        results = search(store, " ".join(words), Scope(start, end, project, source, role), limit)
        if as_json:
            say_json(results.as_json(), stale)
            return
        if not results.items:
            say(tr("没找到。", "Nothing found. ") + stored_dates(store, env.zone))
    speakers = {
        "user": tr("我", "me"),
        "assistant": tr("助手", "assistant"),
        "tool": tr("工具", "tool"),
        "program": tr("自动发送", "sent automatically"),
        "title": tr("标题", "title"),
    }
    for hit in results.items:
        name = short(hit.message) if hit.message else hit.session
        say(f"{when(hit.sent_at, env.now)} {speakers[hit.role]} · {one_line(hit.title, 40)} · {name}", dim=True)
        click.echo(f"  {_highlighted(hit)}")
    if results.has_more:
        say(tr("还有更多，用 --limit 多看几条。", "There are more; raise --limit."), dim=True)


def _highlighted(hit: Hit) -> str:
    parts: list[str] = []
    done = 0
    for start, end in hit.marks:
        if start >= done:
            parts += (styled(hit.snippet[done:start]), styled(hit.snippet[start:end], bold=True, colour="red"))
            done = end
    return "".join(parts) + styled(hit.snippet[done:])
