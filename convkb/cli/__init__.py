"""The command line. Each command is a file that loads only when it is used."""

from convkb.cli.group import main

__all__ = ["main"]
