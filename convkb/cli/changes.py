"""Showing a change to an assistant's files before it is made, and saying how to take it back."""

from typing import TYPE_CHECKING

import click

from convkb.cli.output import say, styled
from convkb.language import tr
from convkb.text.keys import short

if TYPE_CHECKING:
    from convkb.store.changes import Change


def print_diff(diff: str, as_json: bool) -> None:
    """With --json it goes to stderr, so that stdout stays one object."""
    for line in diff.split("\n"):
        colour = None if line.startswith(("+++ ", "--- ")) else {"+": "green", "-": "red"}.get(line[:1])
        click.echo(styled(line, dim=line.startswith("@@"), colour=colour), err=as_json)
    click.echo(err=as_json)


def say_done(what: str, change: "Change") -> None:
    say(f"{what}{tr('想撤销：', ' To take it back: ')}convkb undo {short(change.key)}")
