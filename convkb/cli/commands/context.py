import click

from convkb.cli.base import Help, caught_up, json_option
from convkb.cli.hook import HookCommand, run_hook
from convkb.cli.output import say, say_json, warn, warn_of_edits
from convkb.language import tr


@click.command(
    "context",
    cls=HookCommand,
    help=Help(
        "给助手看的背景：你的规矩、做法、没解决的问题、待办和习惯。",
        "Background for an assistant: your rules, strategies, open problems, todos and habits.",
    ),
    examples=("convkb context", "convkb context --depth quick", 'convkb context --for "导出的表格又乱码了"'),
)
@click.option(
    "--depth",
    type=click.Choice(("quick", "standard", "deep")),
    default="standard",
    metavar="DEPTH",
    help=Help(
        "quick 最多 800 字，standard（默认）2000 字，deep 6000 字。",
        "At most 800 characters for quick, 2,000 for standard (the default), 6,000 for deep.",
    ),
)
@click.option(
    "--for",
    "text",
    metavar="TEXT",
    help=Help(
        "“继续做 X”给出那件事做到哪了；一个问题则给出以前怎么解决的。没有就不输出。",
        "For “continue X”, where that work stands; for a problem, what fixed it before. Or nothing.",
    ),
)
@click.option(
    "--hook",
    is_flag=True,
    help=Help(
        "供助手自动调用（由 setup 安装）：从标准输入读事件，只读不写，从不报错。",
        "For an assistant's hook (see setup): reads the event on stdin, writes nothing and never fails.",
    ),
)
@json_option
@click.pass_obj
def command(env: object, depth: str, text: str | None, hook: bool, as_json: bool) -> None:
    if hook:
        run_hook(env, depth)
    elif text is None:
        _pack(depth, as_json)
    else:
        _reminder(text, as_json)


def _pack(depth: str, as_json: bool) -> None:
    from convkb.assistant.context_pack import context_pack
    from convkb.pages.profile_pages import write_context_digest

    with caught_up() as (store, env, stale):
        pack = context_pack(store, env, depth)
        if not stale:
            warn_of_edits([write_context_digest(store, env, pack)])
    if as_json:
        say_json(pack.as_json(), stale)
    elif pack.text:
        say(pack.text)
    else:
        warn(tr("还没有值得告诉助手的内容，多聊几次就有了。", "Nothing to tell an assistant yet."))


def _reminder(prompt: str, as_json: bool) -> None:
    from convkb.assistant.context_pack import reminder

    with caught_up() as (store, env, stale):
        text, found = reminder(store, env, prompt)
    if as_json:
        say_json({"callback": found.as_json() if found else None, "text": text}, stale)
    elif text:
        say(text)
