import webbrowser
from pathlib import Path

import click

from convkb.cli.base import (
    GivenPath,
    Help,
    caught_up,
    day_of,
    define,
    environment,
    json_option,
    period_of,
    when_argument,
)
from convkb.cli.commands.ask import print_brief
from convkb.cli.output import say, say_json, warn
from convkb.cli.progress import TerminalProgress
from convkb.cli.review_first import review_first
from convkb.config.environment import Environment
from convkb.errors import BadInput
from convkb.ingest.run import ingest
from convkb.language import tr
from convkb.pages import reporting
from convkb.pages.markdown import plain
from convkb.pages.remaking import refresh_judged
from convkb.pages.reporting import Report
from convkb.store.connection import Store
from convkb.upkeep.catch_up import open_store

_TRAJECTORY_DAYS = 90
_PATIENCE_SECONDS = 2


@define(
    "report",
    Help(
        "写一天、一周或一段时间的对话纪要，默认今天。\n同时更新任务板、经验教训等工作笔记。",
        "Write the diary of a day, a week or a range; today by default.\nAlso refreshes the working notes.",
    ),
    "convkb report today",
    "convkb report 上周 --open",
    "convkb report week --brief",
    "convkb report 2026-07-01 2026-07-15",
    "convkb report --trajectory 最近三个月",
)
@when_argument
@click.option("--date", "day", metavar="DATE", help=Help("只写这一天。", "Only this day."))
@click.option("--out", metavar="DIR", type=GivenPath(), help=Help("写到这个文件夹。", "Write to this folder."))
@click.option(
    "--proj",
    metavar="DIR",
    type=GivenPath(),
    help=Help(
        "只写这个文件夹里的对话记录；另存一处，不覆盖平时的纪要。",
        "Only the transcripts in this folder; written apart from the usual diary.",
    ),
)
@click.option(
    "--trajectory",
    is_flag=True,
    help=Help("改为写思考轨迹，默认最近 90 天。", "Write how your thinking moved instead; 90 days by default."),
)
@click.option(
    "--brief",
    is_flag=True,
    help=Help("改为写可以直接发出去的周报或日报，不存文件。", "Print a short work report to send instead; no file."),
)
@click.option("--project", metavar="NAME", help=Help("周报只写这个项目。", "With --brief, only this project."))
@click.option("--open", "in_browser", is_flag=True, help=Help("在浏览器里打开。", "Show the page in the browser."))
@json_option
def command(
    when: tuple[str, ...],
    day: str | None,
    out: Path | None,
    proj: Path | None,
    trajectory: bool,
    brief: bool,
    project: str | None,
    in_browser: bool,
    as_json: bool,
) -> None:
    if day and when:
        raise BadInput(tr("时间和 --date 只能给一个。", "Give either a period or --date, not both."))
    if proj and trajectory:
        raise BadInput(
            tr("--trajectory 总是看全部对话，不能加 --proj。", "--trajectory covers everything; drop --proj.")
        )
    if brief and (out or proj or trajectory or in_browser):
        raise BadInput(
            tr(
                "--brief 只显示文字，不能加 --out、--proj、--trajectory 或 --open。只写一个项目请用 --project。",
                "--brief only prints, so drop --out, --proj, --trajectory and --open. For one project use --project.",
            )
        )
    if project and not brief:
        raise BadInput(tr("--project 要和 --brief 一起用。", "--project goes with --brief."))
    period = period_of((str(day_of(day)),) if day else when, _TRAJECTORY_DAYS if trajectory else 1)
    if brief:
        print_brief(period, project, as_json)
        return
    if not trajectory:
        reporting.check_length(environment(), period)
    if proj:
        _take_in(proj)
    with caught_up() as (store, env, stale):
        review_first(store, env, period, as_json)
        if trajectory:
            made = reporting.report_trajectory(store, env, period, out)
        else:
            made = reporting.report(store, env, period, out, as_json, _PATIENCE_SECONDS, proj)
        if in_browser and made.path:
            shown = reporting.write_preview(store, env, made.path, made.text)
            if not webbrowser.open(shown.as_uri()):
                warn(tr(f"没能打开浏览器，请自己打开 {shown}", f"No browser could be started; open {shown} yourself."))
    for warning in made.warnings:
        warn(warning)
    if as_json:
        say_json(made.as_json(), stale or made.is_stale)
    else:
        _print(made, in_browser)


def refresh_pages(store: Store, env: Environment) -> None:
    """Make the pages again after a mark or a review."""
    for notice in refresh_judged(store, env):
        warn(notice)


def print_page(text: str) -> None:
    for line in text.rstrip().split("\n"):
        say(plain(line).rstrip(), bold=line.startswith("#"), dim=line.startswith("  - "))


def _print(made: Report, in_browser: bool) -> None:
    if not (in_browser and made.path):
        print_page(made.text)
    if (count := made.facts.get("unreviewed")) and (in_browser or tr("还没整理", "await review") not in made.text):
        say(tr(f"\n{count} 轮对话还没整理。", f"\n{count} exchanges await review."))
    if made.path:
        say(tr(f"\n已写到 {made.path}", f"\nWritten to {made.path}"), bold=True)


def _take_in(folder: Path) -> None:
    if not folder.exists():
        raise BadInput(
            tr(f"找不到 {folder}，请检查 --proj 的路径。", f"{folder} does not exist; check the path of --proj.")
        )
    env, progress = environment(), TerminalProgress()
    with open_store(env, progress) as store:
        if not ingest(store, env, progress, [folder]).files_found:
            warn(
                tr(f"{folder} 里没有对话记录（.jsonl 文件）。", f"There are no transcripts (.jsonl files) in {folder}.")
            )
