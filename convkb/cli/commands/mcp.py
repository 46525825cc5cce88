import os
import sys

import click

from convkb.cli.base import Help, define
from convkb.cli.output import warn
from convkb.language import tr
from convkb.sources.registry import SOURCES


@define(
    "mcp",
    Help(
        "供助手调用的 MCP 服务，走标准输入输出。\n不用自己运行：convkb setup 会让助手来启动它。",
        "Serve MCP tools to an assistant over stdio.\nNo need to run it: convkb setup has the assistant start it.",
    ),
    "convkb mcp",
)
@click.option(
    "--app",
    "apps",
    multiple=True,
    type=click.Choice(list(SOURCES)),
    metavar="NAME",
    help=Help(
        "只让它整理和这个助手的对话，可以写多次。", "Let it review only this app's conversations; may be repeated."
    ),
)
def command(apps: tuple[str, ...]) -> None:
    from convkb.mcp.server import serve

    if sys.stdin.isatty():
        warn(tr("正在等助手连接，按 Ctrl+C 退出。", "Waiting for an assistant; Ctrl+C quits."))
    serve(os.environ, apps)
