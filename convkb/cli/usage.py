"""click's complaints about a call, in the person's language."""

from collections.abc import Sequence
from difflib import get_close_matches

import click

from convkb.language import tr

_PERIOD_OPTIONS = ("--when", "--since", "--from", "--date", "--day", "--days", "--period")


def describe(error: click.UsageError) -> str:
    if isinstance(error, click.exceptions.NoArgsIsHelpError):
        return error.format_message()
    path = error.ctx.command_path if error.ctx else "convkb"
    complaint = _about_the_period(error, path) or tr(_in_chinese(error), error.format_message())
    return f"{complaint}\n" + tr(f"用法见 {path} --help", f"See {path} --help")


def _about_the_period(error: click.UsageError, path: str) -> str:
    if not (isinstance(error, click.NoSuchOption) and error.option_name in _PERIOD_OPTIONS and error.ctx):
        return ""
    if error.ctx.command.name == "ask":
        example = tr('"上周卡在哪"', '"where was I stuck last week"')
    elif any(isinstance(param, click.Argument) and param.name == "when" for param in error.ctx.command.params):
        example = tr("上周", "last week")
    else:
        return ""
    return tr(
        f"不用加 {error.option_name}，时间直接写就行，如：{path} {example}",
        f"There is no {error.option_name}; write the period directly, as in: {path} {example}",
    )


def _in_chinese(error: click.UsageError) -> str:
    if isinstance(error, click.NoSuchOption):
        near = [option for option in error.possibilities or () if option != "--help"]
        return f"没有 {error.option_name} 这个选项。{_perhaps(near)}"
    if isinstance(error, click.BadOptionUsage):
        return f"{error.option_name} 的写法不对：少了值，或者多了值。"
    if isinstance(error, click.BadParameter) and error.param:
        name = error.param.opts[-1] if isinstance(error.param, click.Option) else error.param.human_readable_name
        choices = getattr(error.param.type, "choices", ())
        if isinstance(error, click.MissingParameter):
            return f"少了 {name}。" + (f"可选：{'、'.join(choices)}。" if choices else "")
        kind = error.param.type
        if isinstance(kind, click.IntRange):
            limits = "，".join(f"{word} {n}" for word, n in (("最小", kind.min), ("最大", kind.max)) if n is not None)
            return f"{name} 应该是一个数：{limits}。"
        if kind is click.INT:
            return f"{name} 应该是一个数。"
        return f"{name} 的值不对，" + (f"可选：{'、'.join(choices)}。" if choices else error.message)
    message, group = error.format_message(), error.ctx and error.ctx.command
    if message.startswith("No such command") and error.ctx and isinstance(group, click.Group):
        name = message.split("'")[1] if "'" in message else ""
        return f"没有 {name} 这个命令。" + _perhaps(get_close_matches(name, group.list_commands(error.ctx), n=1))
    if "unexpected extra argument" in message:
        return f"多了用不上的参数 {message[message.find('(') :]}。"
    return message


def _perhaps(options: Sequence[str]) -> str:
    return f"是不是想用 {'、'.join(options)}？" if options else ""
