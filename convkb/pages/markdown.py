"""Transcript text inside Markdown: it stays text, in CommonMark and in Obsidian."""

import html
import os
import re
from pathlib import Path
from urllib.parse import quote

from convkb.config.environment import Environment
from convkb.text.display import one_line, printable

# Obsidian adds #tags, $maths$, ==marks==, %%comments%% and ^anchors. Inside a word, _ is harmless.
_MEANINGFUL = re.compile(r"[\\`*\[\]#|~$^>]|(?<![^\W_])_|_(?![^\W_])|&(?=#?\w+;)|(?<==)=|=(?==)|(?<=%)%|%(?=%)")
VAULT_LINK = re.compile(r"(?<!\\)\[\[([^\]|\n]*)(?:\|([^\]\n]*))?\]\]")
"""Its target and label. Brackets from a transcript are escaped, so it never finds those."""
_OPENS_BLOCK = re.compile(r"^(\d+(?=[.)](?:\s|$))|(?=[-+=]))")
_NOT_IN_LABEL = re.compile(r"[\[\]|#^<>`*$%=&\\]")
_ESCAPE_OR_LINK = re.compile(
    r"\\([!-/:-@\[-`{-~])|&lt;|\[\[[^\]|]*\|([^\]]*)\]\]|\[((?:\\.|[^\]\\])*)\]\([^)\s]*\)|\*\*"
)


def inline(text: object, limit: int = 300) -> str:
    """Return one line that is safe in a heading, a list item or a table cell."""
    return _escaped(one_line(str(text), limit))


def quoted(text: str) -> str:
    """Return the whole text as a block quote that keeps its lines."""
    lines = re.sub(r"\n\s*\n", "\n\n", "\n".join(printable(text).strip().splitlines())).split("\n")
    broken = (
        _escaped(line.strip()) + "  " * bool(line and after)
        for line, after in zip(lines, [*lines[1:], ""], strict=True)
    )
    return "\n".join(f"> {line}" if line else ">" for line in broken)


def link(env: Environment, page: Path, target: Path, label: str) -> str:
    """Return a link from `page` to `target`.

    It is a [[link]] when both are in the vault, and only the label when there is no such file.
    """
    if not target.exists():
        return inline(label)
    vault = env.vault
    if vault and page.is_relative_to(vault) and target.is_relative_to(vault):
        name = target.relative_to(vault).as_posix().removesuffix(".md")
        if not re.search(r"[\[\]|#^]", name):
            # Nothing can be escaped inside a [[link]], so its label does without these.
            return f"[[{name}|{one_line(_NOT_IN_LABEL.sub(' ', label))}]]"
    try:
        # Chinese stays readable.
        address = re.sub(r"[^\w/]", lambda sign: quote(sign[0]), Path(os.path.relpath(target, page.parent)).as_posix())
    except ValueError:  # on another drive
        address = target.as_uri()
    return f"[{inline(label)}]({address})"


def plain(page: str) -> str:
    """Return a page for a terminal, without escapes, bold marks and the addresses of links."""
    return _ESCAPE_OR_LINK.sub(
        lambda found: found[1] or found[2] or (plain(found[3]) if found[3] else html.unescape(found[0].strip("*"))),
        page,
    )


def _escaped(line: str) -> str:
    return _OPENS_BLOCK.sub(r"\1\\", _MEANINGFUL.sub(r"\\\g<0>", line).replace("<", "&lt;"))
