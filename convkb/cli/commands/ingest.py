import glob
from pathlib import Path

import click

from convkb.cli.base import GivenPath, Help, define, environment, json_option
from convkb.cli.output import say, say_json, warn
from convkb.cli.progress import TerminalProgress
from convkb.config.environment import Environment
from convkb.errors import BadInput
from convkb.ingest import planning
from convkb.ingest.progress import Summary, describe
from convkb.language import tr
from convkb.recall.coverage import stored_dates
from convkb.sources.discovery import Found
from convkb.sources.registry import enabled_sources
from convkb.store import cursors
from convkb.store.connection import Store
from convkb.store.cursors import Skipped
from convkb.upkeep.catch_up import open_store


@define(
    "ingest",
    Help(
        "读入新的对话。其他命令也会先自动读入。\n不写路径时，自己去找各个助手的记录。\n"
        "也能读 DeepSeek、ChatGPT、Claude.ai 导出的压缩包。",
        "Take in new conversations; other commands do so by themselves.\n"
        "With no paths, finds every assistant's transcripts.\n"
        "Also takes the zip that DeepSeek, ChatGPT or Claude.ai exports.",
    ),
    "convkb ingest",
    "convkb ingest --rebuild",
)
@click.argument("paths", nargs=-1, type=GivenPath())
@click.option(
    "--watch", is_flag=True, help=Help("一直跟进新对话，按 Ctrl+C 停止。", "Keep following new turns until Ctrl+C.")
)
@click.option(
    "--rebuild",
    is_flag=True,
    help=Help(
        "重建索引和洞察；对话和你的标记都保留。", "Make the index and insights anew; conversations and your marks stay."
    ),
)
@json_option
def command(paths: tuple[Path, ...], watch: bool, rebuild: bool, as_json: bool) -> None:
    env, progress = environment(), TerminalProgress()
    paths = tuple(match for path in paths for match in _existing(path))
    with open_store(env, progress) as store:
        if env.settings["semantic.enabled"]:
            from convkb.upkeep.semantic import fetch_model

            fetch_model(env, progress)

        def report(summary: Summary) -> None:
            say_json(summary._asdict()) if as_json else say(_line(store, env, summary))

        plan = planning.plan(store, env, paths)
        summary = Summary(len(plan.found))
        if plan.has_work or rebuild:
            from convkb.ingest.run import ingest

            summary = ingest(store, env, progress, paths, rebuild)
        if not summary.files_found:
            warn(_where_it_looked(env, paths))
        lost = _not_read(store, plan.found) if paths else []
        for entry in lost:
            if entry.path not in (file.path for file in plan.files):  # else it was just said
                warn(f"[WARN-E01] {describe(entry)}")
        report(summary)
        if watch:
            from convkb.upkeep.watch import follow

            follow(store, env, progress, paths, report)
        elif any(Path(entry.path).suffix.lower() in (".zip", ".json") for entry in lost):
            raise click.exceptions.Exit(1)  # or someone might delete an export that they take to be stored


def _not_read(store: Store, given: list[Found]) -> list[Skipped]:
    """Return the given files that failed as a whole, so that whoever names one again is told again."""
    paths = {file.path for file in given}
    return [entry for entry in cursors.skipped_between(store) if not entry.line and entry.path in paths]


def _existing(path: Path) -> list[Path]:
    """Return the files that a path names, expanding the wildcards that Windows shells leave to the program."""
    if path.exists():
        return [path]
    pattern = str(path).replace("[", "[[]")
    if matches := sorted(glob.glob(pattern)):
        return [Path(match) for match in matches]
    raise BadInput(tr(f"找不到 {path}，请检查路径。", f"{path} does not exist; check the path."))


def _line(store: Store, env: Environment, summary: Summary) -> str:
    sessions, turns, skipped = summary.sessions_updated, summary.new_messages, summary.skipped
    read = tr(f"读入 {sessions} 段对话的 {turns} 条新消息", f"Read {turns} new messages in {sessions} conversations")
    line = read if turns else tr("没有新消息", "No new messages")
    line += tr(f"，跳过 {skipped} 处。", f", {skipped} skipped. ") if skipped else tr("。", ". ")
    return line + (stored_dates(store, env.zone) if summary.files_found else "")


def _where_it_looked(env: Environment, paths: tuple[Path, ...]) -> str:
    places = paths or [root for source in enabled_sources(env) for root in source.roots(env)]
    return (
        tr("没找到对话记录。找过这些地方：\n", "No transcripts found. Looked in:\n")
        + "".join(f"  {place}\n" for place in places)
        + tr(
            "记录在别处的话：convkb ingest 文件夹；要一直跟进它：convkb config sources.paths 文件夹\n"
            "用的是 DeepSeek、ChatGPT 或 Claude.ai：先在网页的设置里导出，再运行 convkb ingest 下载的压缩包",
            "If they are elsewhere: convkb ingest FOLDER; to keep following it: convkb config sources.paths FOLDER\n"
            "For DeepSeek, ChatGPT or Claude.ai, export in the site's settings, then: convkb ingest ZIP",
        )
    )
