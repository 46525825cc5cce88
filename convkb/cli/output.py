"""Printing. Results go to stdout and the rest to stderr, and no transcript can drive the terminal."""

import json
import sys
from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING

import click

from convkb.language import tr
from convkb.text.display import printable
from convkb.text.keys import short

if TYPE_CHECKING:
    from convkb.pages.writing import Written
    from convkb.store.changes import Change


def say(text: str = "", bold: bool = False, dim: bool = False) -> None:
    click.echo(styled(text, bold=bold, dim=dim))


def styled(text: str, bold: bool = False, dim: bool = False, colour: str | None = None) -> str:
    """Return the text made safe and styled, for a line that is put together from parts for `click.echo`."""
    text = printable(text)
    return click.style(text, fg=colour, bold=bold or None, dim=dim or None) if bold or dim or colour else text


def warn(text: str) -> None:
    click.echo(printable(text), err=True)


def warn_of_edits(written: Iterable["Written | None"]) -> None:
    """Say where each page went whose generated part the person had edited."""
    for page in written:
        if page and page.notice:
            warn(page.notice)


def say_json(result: Mapping[str, object], stale: bool = False) -> None:
    # Escaped where the output is not UTF-8, so that nothing is lost in a GBK pipe.
    is_utf8 = (getattr(sys.stdout, "encoding", None) or "").lower().replace("-", "") == "utf8"
    text = json.dumps({**result, "stale": stale}, ensure_ascii=not is_utf8, indent=2)
    click.echo(text.translate({code: f"\\u{code:04x}" for code in range(0x7F, 0xA0)}))


def print_diff(diff: str, as_json: bool) -> None:
    """Print a diff in colour. With --json it goes to stderr, so that stdout stays one object."""
    for line in diff.split("\n"):
        colour = None if line.startswith(("+++ ", "--- ")) else {"+": "green", "-": "red"}.get(line[:1])
        click.echo(styled(line, dim=line.startswith("@@"), colour=colour), err=as_json)
    click.echo(err=as_json)


def say_done(what: str, change: "Change") -> None:
    say(f"{what}{tr('想撤销：', ' To take it back: ')}convkb undo {short(change.key)}")
