"""What commands are made of: help in two languages, common options, and the store, caught up."""

import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from datetime import date
from difflib import get_close_matches
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

import click

from convkb.cli.output import warn
from convkb.config.environment import Environment
from convkb.errors import BadInput, ConvkbError
from convkb.language import tr
from convkb.text.times import Period

if TYPE_CHECKING:
    from click.shell_completion import CompletionItem

    from convkb.store.connection import Store
    from convkb.upkeep.catch_up import Current

_BETWEEN = "\x1f"
_WIDEST_COLUMN = 24


class Help(str):
    """Help in both languages. It is chosen when shown, since a command outlives one call's settings."""

    def __new__(cls, chinese: str, english: str) -> Self:
        return super().__new__(cls, f"{chinese}{_BETWEEN}{english}")


def said(help_text: str | None) -> str:
    """Return the half of a `Help` that is in the person's language."""
    chinese, _, english = (help_text or "").partition(_BETWEEN)
    return tr(chinese, english or chinese)


class Command(click.Command):
    def __init__(self, *args: Any, examples: Sequence[str] = (), **options: Any) -> None:
        super().__init__(*args, **options)
        self.examples = examples

    def get_short_help_str(self, limit: int = 45) -> str:
        return said(self.help).partition("\n")[0]

    def shell_complete(self, ctx: click.Context, incomplete: str) -> "list[CompletionItem]":
        items = super().shell_complete(ctx, incomplete)
        for item in items:
            item.help = said(item.help)
        return items

    def format_usage(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        formatter.write_usage(ctx.command_path, " ".join(self.collect_usage_pieces(ctx)), tr("用法：", "Usage: "))

    def format_help(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        self.format_usage(ctx, formatter)
        formatter.write(f"\n{said(self.help)}\n")
        if isinstance(self, click.Group):
            self.format_commands(ctx, formatter)
        _write_table(formatter, tr("选项", "Options"), self.option_rows(ctx))
        _write_table(formatter, tr("例子", "Examples"), [(said(example), "") for example in self.examples])

    def option_rows(self, ctx: click.Context) -> list[tuple[str, str]]:
        options = (param for param in self.params if isinstance(param, click.Option) and not param.hidden)
        return [((option.get_help_record(ctx) or ("",))[0], said(option.help)) for option in options]


class Group(Command, click.Group):
    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        self.list_section(ctx, formatter, tr("命令", "Commands"), self.list_commands(ctx))

    def list_section(
        self, ctx: click.Context, formatter: click.HelpFormatter, heading: str, names: Sequence[str]
    ) -> None:
        commands = ((name, self.get_command(ctx, name)) for name in names)
        _write_table(formatter, heading, [(name, found.get_short_help_str()) for name, found in commands if found])


def _write_table(formatter: click.HelpFormatter, heading: str, rows: list[tuple[str, str]]) -> None:
    # Not write_dl: it wraps at spaces, which Chinese does not have.
    if rows:
        width = min(_WIDEST_COLUMN, max(len(name) for name, _ in rows))
        lines = (f"  {name.ljust(width)}  {text}".rstrip() for name, text in rows)
        formatter.write(f"\n{heading}{tr('：', ':')}\n" + "\n".join(lines) + "\n")


def define(name: str, help_text: Help, *examples: str) -> Callable[[Callable[..., Any]], Command]:
    return click.command(name, cls=Command, help=help_text, examples=examples)


json_option = click.option("--json", "as_json", is_flag=True, help=Help("输出 JSON。", "Print JSON."))
yes_option = click.option("--yes", "-y", is_flag=True, help=Help("不再询问，直接执行。", "Do not ask first."))
when_argument = click.argument("when", nargs=-1)


class GivenPath(click.Path):
    """A path with ~ expanded, which Windows shells leave undone. The command says whether it can be used."""

    def __init__(self) -> None:
        super().__init__(readable=False)

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Any:
        path, env = Path(value), ctx and ctx.obj
        return env.path(str(path)) if path.parts[:1] == ("~",) and isinstance(env, Environment) else path


def environment() -> Environment:
    env: Environment | ConvkbError = click.get_current_context().obj
    if isinstance(env, ConvkbError):
        raise env
    return env


@contextmanager
def caught_up(salvages: bool = False) -> Iterator["Current"]:
    """Open the store, and take in what is new before the command reads it."""
    from convkb.cli.progress import TerminalProgress
    from convkb.upkeep.catch_up import current

    env, progress = environment(), TerminalProgress()
    if env.settings["semantic.enabled"]:
        from convkb.upkeep.semantic import warn_if_missing

        warn_if_missing(env, progress)
    with current(env, progress, salvages) as opened:
        yield opened


def period_of(when: Sequence[str], default_days: int) -> Period:
    from convkb.text.periods import parse_when

    now = environment().now
    return parse_when(when, now) if when else Period.last_days(default_days, now)


def day_of(written: str) -> date:
    period = period_of([written], 1)
    if period.first_day != period.last_day:
        raise BadInput(tr(f"--date 只能是一天，{written} 不止一天。", f"--date takes one day; {written} is more."))
    return period.first_day


def warn_if_unknown(store: "Store", project: str | None) -> None:
    """Warn of a mistyped project, which would otherwise look like one in which nothing happened."""
    from convkb.store import sessions

    if project and not sessions.in_project(store, project):
        near = ", ".join(get_close_matches(project, sessions.projects(store), n=5, cutoff=0))
        warn(
            tr(f"没有叫 {project} 的项目。", f"No project is called {project}. ")
            + (near and tr("最接近的有：", "The nearest: ") + near)
        )


def confirm(question: str, yes: bool) -> None:
    """Return only on a yes, and raise otherwise. With nobody to ask, the answer is no."""
    if yes:
        return
    if not can_ask():
        raise ConvkbError(
            tr(
                "没有做任何改动：这里没法询问你。确认无误请加上 --yes。",
                "Nothing changed: there is no terminal to ask in. Add --yes to confirm.",
            )
        )
    if not agrees(question):
        raise click.Abort


def can_ask() -> bool:
    return bool(sys.stdin and sys.stdin.isatty())


def agrees(question: str) -> bool:
    answer: str = click.prompt(f"{question} [y/N]", default="", show_default=False, err=True)
    return answer.strip().lower() in ("y", "yes", "是", "好", "确认")
