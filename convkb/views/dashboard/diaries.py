"""The diaries that convkb has written, as HTML."""

import re
from pathlib import Path
from typing import NamedTuple

from markdown_it import MarkdownIt
from markupsafe import Markup

from convkb.config.environment import Environment
from convkb.errors import ConvkbError
from convkb.language import tr
from convkb.store import pages
from convkb.store.connection import Store
from convkb.views.block import Document

_ON_A_SHELF = 14
_FRONT_MATTER = re.compile(r"\A---\r?\n.*?\n---\r?\n", re.DOTALL)
_MARKER = re.compile(r"<!-- convkb.*?-->")
_VAULT_LINK = re.compile(r"(?<!\\)\[\[(?:[^\]|\n]*\|)?([^\]\n]*)\]\]")


class Diary(NamedTuple):
    name: str
    html: Markup


class Shelf(NamedTuple):
    """The names offered beside one diary, and where the shelves on either side begin."""

    names: list[str]
    newer: str | None
    older: str | None


def shelf_with(names: list[str], name: str) -> Shelf:
    start = names.index(name) // _ON_A_SHELF * _ON_A_SHELF
    end = start + _ON_A_SHELF
    return Shelf(names[start:end], names[start - 1] if start else None, names[end] if end < len(names) else None)


def diary_names(store: Store, env: Environment) -> list[str]:
    """Latest first."""
    return sorted(_files(store, env), reverse=True)


def diary(store: Store, env: Environment, name: str, with_own_lines: bool = True) -> Diary:
    """`name` is only looked up, never made into a path."""
    path = _files(store, env).get(name)
    if path is None:
        raise ConvkbError(tr("没有这篇日记，可能已经被移走了。", "There is no such diary; it may have been moved."))
    data = path.read_bytes()
    document = Document.read(data)
    text = data.decode(document.encoding, "surrogateescape")
    if not with_own_lines:
        text = text[len(document.before) : len(text) - len(document.after)]
    return Diary(name, prose(_MARKER.sub("", _FRONT_MATTER.sub("", text)).encode(errors="replace").decode()))


def prose(markdown: str) -> Markup:
    """No raw HTML and no images, and links are only their labels: a diary can load nothing and lead nowhere."""
    parser = MarkdownIt("commonmark", {"html": False}).enable("table").disable("image")
    tokens = parser.parse(_VAULT_LINK.sub(r"\1", markdown))
    for token in tokens:
        token.attrs.pop("style", None)
        if token.children:
            token.children = [child for child in token.children if not child.type.startswith("link_")]
    return Markup(parser.renderer.render(tokens, parser.options, {}))


def _files(store: Store, env: Environment) -> dict[str, Path]:
    folder = env.diary
    written = (page.path for page in pages.everything(store) if page.path.suffix == ".md")
    return {path.stem: path for path in written if path.parent == folder and path.is_file()}
