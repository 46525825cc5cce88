import threading
import webbrowser
from importlib.util import find_spec

import click

from convkb.cli.base import Help, define, environment, json_option
from convkb.cli.output import say, say_json, warn
from convkb.cli.progress import TerminalProgress
from convkb.errors import ConvkbError
from convkb.failures import how_to_add
from convkb.language import tr


@define(
    "serve",
    Help(
        "在浏览器里打开看板：提问、回顾、确认，新对话自动跟进。\n只有这台电脑打得开，按 Ctrl+C 停止。",
        "Open the dashboard in a browser: ask, look back and review, with new turns followed.\n"
        "Only this machine can reach it. Ctrl+C stops it.",
    ),
    "convkb serve",
    "convkb serve --port 9000 --no-open",
)
@click.option(
    "--port",
    type=click.IntRange(0, 65535),
    metavar="N",
    help=Help("从这个端口起找空闲的；0 表示让系统挑。", "The first port to try; 0 takes any free one."),
)
@click.option("--no-open", is_flag=True, help=Help("只显示地址，不打开浏览器。", "Print the address; open no browser."))
@json_option
def command(port: int | None, no_open: bool, as_json: bool) -> None:
    env = environment()
    if not (find_spec("flask") and find_spec("waitress")):
        without = tr(
            "不想装的话，convkb cycle 会在日记文件夹里生成只读的 dashboard.html，双击就能看。",
            "Without it, convkb cycle writes a read-only dashboard.html into the diary folder.",
        )
        raise ConvkbError(f"{how_to_add('web')}\n{without}")
    from convkb.web.server import serve

    wanted = env.settings["web.port"] if port is None else port

    def ready(address: str, single_use: str, taken: int) -> None:
        if wanted not in (0, taken):
            warn(tr(f"端口 {wanted} 被占用了，改用 {taken}。", f"Port {wanted} is busy; using {taken}."))
        if as_json:
            say_json({"url": address, "port": taken})
        else:
            say(tr(f"看板地址：{address}", f"The dashboard is at {address}"), bold=True)
            say(tr("看的时候别关这个窗口；按 Ctrl+C 停止。", "Keep this window open; Ctrl+C stops it."))
        if not no_open:
            # Some browsers return only when they are closed.
            threading.Thread(target=webbrowser.open, args=(single_use,), daemon=True).start()

    serve(env, wanted, TerminalProgress(), ready)
