"""Any period's diary as HTML, made from the store, with a way from each line to the words that it rests on."""

import re
from collections.abc import Iterator, Mapping, Sequence
from datetime import date
from pathlib import Path
from typing import NamedTuple
from urllib.parse import quote

from markdown_it import MarkdownIt
from markupsafe import Markup, escape

from convkb.config.environment import Environment
from convkb.errors import ConvkbError
from convkb.language import tr
from convkb.pages.block import Document
from convkb.pages.dashboard.days import days_beside
from convkb.pages.dashboard.prose import letters_of, scrolling
from convkb.pages.dashboard.rendering import Site
from convkb.pages.diary.conclusion import conclusion
from convkb.pages.diary.echo import echo
from convkb.pages.diary.material import Material, page_name
from convkb.pages.diary.subjects import subjects
from convkb.pages.diary.texts import diary_text, insights_of_day
from convkb.pages.markdown import VAULT_LINK
from convkb.pages.recipes import DIARY, maker_of, period_of
from convkb.store import own_turns, pages
from convkb.store.connection import Store
from convkb.text.times import Period, local

Sources = Sequence[tuple[str, str]]
"""Words, each with the id that they lead to."""
Meant = Mapping[str, tuple[str, str]]
"""Words that name another page, each with the label and address of its link."""
_LONGER_ONES = 8
_FRONT_MATTER = re.compile(r"\A---\r?\n.*?\n---\r?\n", re.DOTALL)
_MARKER = re.compile(r"<!-- convkb.*?-->")
_CLOSING_ID = re.compile(r" · ([imrpkn][0-9a-f]{8})$")
_PIECE = re.compile(r"(?=；|; )")
# The lines of diary.md.j2 that count something and say where to see it all.
_POINTS_ELSEWHERE = re.compile(r"(?:全部|还有|较长的发言共|All) \d+ |\d+ more; ")
_COMPARED = 18


class Diary(NamedTuple):
    period: Period
    path: Path

    @property
    def name(self) -> str:
        return self.path.stem


class DiaryHtml(NamedTuple):
    diary: Markup
    in_full: Markup
    """All of a day's subjects, troubles and insights."""


class Shelf(NamedTuple):
    """What is offered beside a period."""

    period: Period
    week: Period
    days: list[date]
    """Those of its week with conversations."""
    earlier: date | None
    later: date | None
    longer: list[Diary]
    """Written diaries of other periods, such as a month."""


def diaries(store: Store, env: Environment) -> list[Diary]:
    """Return the diaries that were written, latest first. A period that is not over yet comes after today's."""
    found, folder, today = [], env.diary, env.now.date()
    for page in pages.everything(store):
        if maker_of(page.recipe) == DIARY and page.path.parent == folder and page.path.is_file():
            found.append(Diary(period_of(page.recipe, env.zone), page.path))
    return sorted(found, key=lambda d: (min(d.period.last_day, today), d.period.first_day, d.name), reverse=True)


def period_named(store: Store, env: Environment, name: str) -> Period:
    """Return the period of a written diary. `name` is only looked up, never made into a path."""
    for diary in diaries(store, env):
        if diary.name == name:
            return diary.period
    raise ConvkbError(tr("没有这篇日记，可能已经被移走了。", "There is no such diary; it may have been moved."))


def shelf_of(store: Store, env: Environment, period: Period) -> Shelf:
    week = Period.week_of(period.first_day, env.zone)
    days = sorted({local(at, env.zone).date() for at in own_turns.times(store, week)})
    longer = [diary for diary in diaries(store, env) if "_" in diary.name][:_LONGER_ONES]
    return Shelf(period, week, days, *days_beside(store, period), longer)


def diary_html(store: Store, env: Environment, period: Period, site: Site) -> DiaryHtml:
    """Return the period's diary, made now and not saved, amid any lines that the person added to its file."""
    material, path = Material(store, env, period, env.diary), env.diary / page_name(period)
    text = diary_text(material, path) or ""
    if path.is_file():
        own = Document.read(path.read_bytes())
        text = f"{_FRONT_MATTER.sub('', own.before)}\n\n{text}\n\n{own.after}".encode(errors="replace").decode()
    in_full = insights_of_day(material, path) if period.days == 1 else None
    busiest = sorted(subjects(material), key=lambda subject: -subject.turns)
    talked = [(subject.title, subject.exchanges[0].key) for subject in busiest]
    diary = html_of(text, site, [*_quotable(material), *talked], talked, _pages_meant(store, period, site))
    return DiaryHtml(diary, html_of(in_full or "", site))


def _pages_meant(store: Store, period: Period, site: Site) -> dict[str, tuple[str, str]]:
    """Return the label and address that take the place of each file or command that a diary sends its reader to."""
    days = {local(at, period.start.tzinfo).date() for at in own_turns.times(store, period)}
    recurring, inbox = tr("反复出现的事", "what keeps coming back"), site.url("inbox")
    return {f"{day:%m-%d}": (f"{day:%m-%d}", site.url("diaries", day=day) + "#everything") for day in days} | {
        recurring: (recurring, f"{inbox}#recurring"),
        "convkb insights": (tr("待确认", "Review"), inbox),
        "convkb highlights": (tr("对话", "Conversations"), site.url("conversations", until=period.last_day)),
    }


def html_of(
    markdown: str, site: Site, quotable: Sources = (), talked: Sources = (), meant: Meant | None = None
) -> Markup:
    """Return a diary with no raw HTML, images or links of its own, so that it loads nothing and leads nowhere else.

    A line leads to the id that it ends with. The opening lines have none, so `quotable` gives ids by their words.
    The line 聊了 takes its id from `talked` alone, since a trouble or rule of another day can have the same words.
    """
    parser = MarkdownIt("commonmark", {"html": False}).enable("table").disable("image")
    markdown = VAULT_LINK.sub(lambda link: f"[{link[2] or link[1]}]({quote(link[1])})", _MARKER.sub("", markdown))
    tokens, sections = parser.parse(markdown), 0
    for token in tokens:
        token.attrs.pop("style", None)
        sections += token.type == "heading_open" and token.tag == "h2"
        token.children = [child for child in token.children or () if child.type not in ("link_open", "link_close")]
        if meant and _POINTS_ELSEWHERE.match(token.content):
            for child in token.children:
                child.type, child.content = "html_inline", _pointing(child.content, meant)
        is_talk = token.content.startswith(tr("**聊了**", "**Talked**"))
        sources = () if sections != 1 else talked if is_talk else quotable
        for child in (child for child in token.children if child.type == "text"):
            if closing := _CLOSING_ID.search(child.content):
                linked = escape(child.content[: closing.start()]) + _source(site, closing[1])
            else:
                pieces = _PIECE.split(child.content)
                linked = Markup().join(_with_source(site, piece, sources) for piece in pieces)
            child.type, child.content = "html_inline", linked
    return Markup(scrolling(parser.renderer.render(tokens, parser.options, {})))


def _pointing(text: str, meant: Meant) -> Markup:
    """Return the text with a link for each page that it names. The dates after a command are dropped with it."""
    link, pieces = Markup('<a href="{1}">{0}</a>'), re.split(f"({'|'.join(meant)})(?: [0-9-]{{10}})*", text)
    return Markup().join(link.format(*meant[piece]) if piece in meant else piece for piece in pieces)


def _with_source(site: Site, piece: str, quotable: Sources) -> Markup:
    letters = letters_of(piece)
    beginnings = ((letters_of(words)[:_COMPARED], words, id_) for words, id_ in quotable)
    _, words, id_ = max((b for b in beginnings if b[0] in letters), key=lambda b: len(b[0]), default=("", "", ""))
    return escape(piece) + (_source(site, id_, words) if letters_of(words) else "")


def _source(site: Site, id_: str, words: str = "") -> Markup:
    link = Markup(' <a class="source" href="{}">{}</a>')
    return link.format(site.show(id_, words), tr("看原话", "source")) if site.live else Markup()


def _quotable(material: Material) -> Iterator[tuple[str, str]]:
    yield from ((trouble.title, trouble.id) for trouble in material.problems)
    yield from ((work.wording, work.said[-1].key) for work in material.work)
    if (closing := conclusion(material)) and closing.evidence:
        yield closing.step, closing.evidence.message
    if earlier := echo(material):
        yield earlier.earlier.text, earlier.earlier.message
