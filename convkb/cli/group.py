"""The top-level command: which commands there are, the language, and how failures reach the person."""

import atexit
import gc
import os
import sys
from importlib import import_module
from typing import Any

import click

from convkb import __version__
from convkb.cli.base import Group, Help, said
from convkb.cli.output import warn
from convkb.cli.usage import describe
from convkb.config.environment import Environment
from convkb.errors import BadInput, ConvkbError
from convkb.failures import explain
from convkb.language import speaking, tr

SECTIONS = {
    Help("日常", "Daily"): ("ask", "report", "search", "show", "ingest", "serve", "demo"),
    Help("回顾", "Review"): (
        "review",
        "recurring",
        "highlights",
        "insights",
        "topics",
        "mark",
        "note",
        "plan",
        "money",
    ),
    Help("复用", "Reuse"): ("promote", "memory", "skill", "undo", "profile", "suggest", "context"),
    Help("维护", "Upkeep"): ("setup", "mcp", "cycle", "schedule", "config", "doctor", "forget", "backup", "merge"),
}
_ABOUT = Help(
    "把你和 AI 助手的对话存成本地知识库：能问、能回顾、能沉淀。数据不离开这台电脑。",
    "A local knowledge base of your conversations with AI assistants. Nothing leaves this machine.",
)
_HELP_OPTIONS = {"help_option_names": ["-h", "--help"]}
_OBJECTS_BETWEEN_COLLECTIONS = 50_000
_EXAMPLES = (
    "convkb demo",
    Help('convkb ask "上周卡在哪"', 'convkb ask "where was I stuck last week"'),
    "convkb report today",
)


class Convkb(Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return [name for names in SECTIONS.values() for name in names]

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in self.list_commands(ctx):
            return None
        command: click.Command = import_module(f"convkb.cli.commands.{cmd_name}").command
        return command

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        return super().parse_args(ctx, [*args[1:], "--help"] if args[:1] in (["help"], ["帮助"]) else args)

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        for heading, names in SECTIONS.items():
            self.list_section(ctx, formatter, said(heading), names)

    def __call__(self, *args: Any, **options: Any) -> Any:
        """Run as a process of its own, with less garbage collection, which would cost a tenth of a command."""
        gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
        atexit.register(gc.freeze)
        return self.main(*args, **options)

    def main(self, *args: Any, **options: Any) -> Any:
        _tolerate_any_character()
        try:
            env: Environment | ConvkbError = Environment.read(os.environ)
        except ConvkbError as error:
            env = error  # help and `config` must work with broken settings
        except OSError as error:
            env = ConvkbError(explain(error))
        with speaking(env.settings["language"] if isinstance(env, Environment) else "zh"):
            # On Windows click would expand 周报? as a file pattern.
            options |= {"obj": env, "windows_expand_args": False, "standalone_mode": False}
            sys.exit(self._exit_status(args, options))

    def _exit_status(self, args: tuple[Any, ...], options: dict[str, Any]) -> int:
        try:
            status = super().main(*args, **options)
            return status if isinstance(status, int) else 0
        except click.UsageError as error:
            warn(describe(error))
            return 2
        except (click.Abort, KeyboardInterrupt):
            warn(tr("已取消。", "Cancelled."))
            return 1
        except Exception as error:
            if os.environ.get("CONVKB_DEBUG"):
                raise
            warn(explain(error))
            return 2 if isinstance(error, BadInput) else 1


def _tolerate_any_character() -> None:
    """Print a question mark for what a GBK console or pipe cannot hold, such as an emoji, instead of crashing."""
    for stream in (sys.stdout, sys.stderr):
        if reconfigure := getattr(stream, "reconfigure", None):
            reconfigure(errors="replace")


@click.group("convkb", cls=Convkb, help=_ABOUT, examples=_EXAMPLES, context_settings=_HELP_OPTIONS)
@click.version_option(__version__, message="convkb %(version)s", help=Help("显示版本。", "Show the version."))
def main() -> None:
    pass
