"""The diaries that convkb has written, as HTML."""

import re
from datetime import date
from pathlib import Path
from typing import NamedTuple
from urllib.parse import quote, unquote

from markdown_it import MarkdownIt
from markupsafe import Markup

from convkb.config.environment import Environment
from convkb.errors import ConvkbError
from convkb.language import tr
from convkb.pages.block import Document
from convkb.pages.dashboard.rendering import Site
from convkb.pages.markdown import VAULT_LINK
from convkb.pages.recipes import DIARY, TRANSCRIPT, maker_of, period_of, subject_of
from convkb.store import pages
from convkb.store.connection import Store

_ON_A_SHELF = 14
_FRONT_MATTER = re.compile(r"\A---\r?\n.*?\n---\r?\n", re.DOTALL)
_MARKER = re.compile(r"<!-- convkb.*?-->")
_CLOSING_ID = re.compile(r" · ([imr][0-9a-f]{8})(?=</li>|</p>|\n)")


class Diary(NamedTuple):
    last_day: date
    first_day: date
    path: Path

    @property
    def name(self) -> str:
        return self.path.stem


class Shelf(NamedTuple):
    """The diaries offered beside one, and where the shelves on either side begin."""

    diaries: list[Diary]
    newer: Diary | None
    older: Diary | None


def diaries(store: Store, env: Environment) -> list[Diary]:
    """Latest first. A period that is not over yet comes after today's."""
    found, folder, today = [], env.diary, env.now.date()
    for page in pages.everything(store):
        if maker_of(page.recipe) == DIARY and page.path.parent == folder and page.path.is_file():
            period = period_of(page.recipe, env.zone)
            found.append(Diary(period.last_day, period.first_day, page.path))
    return sorted(found, key=lambda diary: (min(diary.last_day, today), diary.first_day, diary.name), reverse=True)


def pick(written: list[Diary], name: str) -> tuple[Diary, Shelf]:
    """`name` is only looked up, never made into a path."""
    place = next((place for place, diary in enumerate(written) if diary.name == name), None)
    if place is None:
        raise ConvkbError(tr("没有这篇日记，可能已经被移走了。", "There is no such diary; it may have been moved."))
    start = place - place % _ON_A_SHELF
    end = start + _ON_A_SHELF
    newer, older = written[start - 1] if start else None, written[end] if end < len(written) else None
    return written[place], Shelf(written[start:end], newer, older)


def text_of(diary: Diary) -> str:
    """As it lies on disk, with the person's own lines."""
    text = Document.read(diary.path.read_bytes()).saved.text
    return _FRONT_MATTER.sub("", text.encode(errors="replace").decode())


def html_of(store: Store, markdown: str, site: Site) -> Markup:
    html = _prose(_MARKER.sub("", markdown), _conversations(store, site) if site.live else {})
    link = Markup(' · <a href="{}">{}</a>') if site.live else Markup()
    return Markup(_CLOSING_ID.sub(lambda id_: link.format(site.show(id_[1]), tr("看原话", "source")), html))


def _conversations(store: Store, site: Site) -> dict[str, str]:
    """The address of each conversation, by the name of the transcript file to which diaries link."""
    transcripts = (page for page in pages.everything(store) if maker_of(page.recipe) == TRANSCRIPT)
    return {page.path.name: site.show(subject_of(page.recipe)) for page in transcripts}


def _prose(markdown: str, addresses: dict[str, str]) -> str:
    """No raw HTML, no images, and other links are only their labels: a diary loads nothing and leads nowhere else."""
    parser = MarkdownIt("commonmark", {"html": False}).enable("table").disable("image")
    tokens = parser.parse(VAULT_LINK.sub(lambda link: f"[{link[2] or link[1]}]({quote(link[1])})", markdown))
    for token in tokens:
        token.attrs.pop("style", None)
        address = None
        for child in token.children or ():
            if child.type == "link_open":
                address = addresses.get(unquote(str(child.attrs["href"])).rpartition("/")[2])
                child.attrs = {"href": address} if address else {}
            if child.type in ("link_open", "link_close") and not address:
                child.tag = "span"
    return str(parser.renderer.render(tokens, parser.options, {}))
