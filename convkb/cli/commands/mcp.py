import sys

from convkb.cli.base import Help, define, environment
from convkb.cli.output import warn
from convkb.errors import ConvkbError
from convkb.language import tr


@define(
    "mcp",
    Help(
        "供助手调用的 MCP 服务，走标准输入输出。\n不用自己运行：convkb setup 会让助手来启动它。",
        "Serve MCP tools to an assistant over stdio.\nNo need to run it: convkb setup has the assistant start it.",
    ),
    "convkb mcp",
)
def command() -> None:
    env = environment()
    try:
        from convkb.mcp.server import serve
    except ImportError as error:
        if (error.name or "").partition(".")[0] != "mcp":
            raise
        install = f'"{sys.executable}" -m pip install "mcp>=2.4,<3"'
        raise ConvkbError(
            tr(
                f"没有装 MCP 组件（可选组件 [mcp]），或它的版本太旧。请运行 {install}，再运行 convkb setup。",
                f"The [mcp] extra is missing or too old. Run {install}, then convkb setup.",
            )
        ) from error
    if sys.stdin.isatty():
        warn(tr("正在等助手连接，按 Ctrl+C 退出。", "Waiting for an assistant; Ctrl+C quits."))
    serve(env)
