"""Any period's diary as HTML, made from the store, with a way from each line to the words that it rests on."""

import re
from collections.abc import Iterator
from datetime import date
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple
from urllib.parse import quote

from markdown_it import MarkdownIt
from markdown_it.token import Token
from markupsafe import Markup

from convkb.config.environment import Environment
from convkb.errors import ConvkbError
from convkb.knowledge import rules, work
from convkb.language import tr
from convkb.pages.block import Document
from convkb.pages.dashboard.activity import activity
from convkb.pages.dashboard.days import days_beside, sittings_in
from convkb.pages.dashboard.prose import letters_of
from convkb.pages.dashboard.rendering import Site
from convkb.pages.diary.material import Material, page_name
from convkb.pages.diary.page import diary_text
from convkb.pages.markdown import VAULT_LINK
from convkb.pages.recipes import DIARY, maker_of, period_of
from convkb.store import messages, pages
from convkb.store.connection import Store
from convkb.text.times import Period

_LONGER_ONES = 8
_FRONT_MATTER = re.compile(r"\A---\r?\n.*?\n---\r?\n", re.DOTALL)
_MARKER = re.compile(r"<!-- convkb.*?-->")
_CLOSING_ID = re.compile(r" · ([imrpkn][0-9a-f]{8})$")
_QUOTED = re.compile(r"[「“]([^」”]+)")
_SHORTEST_NAME, _NAME_COMPARED, _SHORTEST_QUOTE = 3, 18, 6


class Diary(NamedTuple):
    last_day: date
    first_day: date
    path: Path

    @property
    def name(self) -> str:
        return self.path.stem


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
    """Those that were written, latest first. A period that is not over yet comes after today's."""
    found, folder, today = [], env.diary, env.now.date()
    for page in pages.everything(store):
        if maker_of(page.recipe) == DIARY and page.path.parent == folder and page.path.is_file():
            period = period_of(page.recipe, env.zone)
            found.append(Diary(period.last_day, period.first_day, page.path))
    return sorted(found, key=lambda diary: (min(diary.last_day, today), diary.first_day, diary.name), reverse=True)


def period_named(store: Store, env: Environment, name: str) -> Period:
    """`name` is only looked up, never made into a path."""
    for diary in diaries(store, env):
        if diary.name == name:
            return Period.of_days(diary.first_day, diary.last_day, env.zone)
    raise ConvkbError(tr("没有这篇日记，可能已经被移走了。", "There is no such diary; it may have been moved."))


def shelf_of(store: Store, env: Environment, period: Period) -> Shelf:
    week = Period.week_of(period.first_day, env.zone)
    days = [day.date for day in activity(store, week, week.last_day).weeks[-1] if day.turns]
    longer = [diary for diary in diaries(store, env) if "_" in diary.name][:_LONGER_ONES]
    return Shelf(period, week, days, *days_beside(store, period), longer)


def made_now(store: Store, env: Environment, period: Period, site: Site) -> Markup:
    """Nothing is written. Lines that the person added to its file stand around it, as they do there."""
    material, path = Material(store, env, period, env.diary), env.diary / page_name(period)
    text = diary_text(material, path) or ""
    if path.is_file():
        own = Document.read(path.read_bytes())
        text = f"{_FRONT_MATTER.sub('', own.before)}\n\n{text}\n\n{own.after}".encode(errors="replace").decode()
    return html_of(text, _Sources(material, site))


def html_of(markdown: str, sources: "_Sources | None" = None) -> Markup:
    """No raw HTML, no images, and links are only their labels: a diary loads nothing and leads nowhere else."""
    parser = MarkdownIt("commonmark", {"html": False}).enable("table").disable("image")
    markdown = VAULT_LINK.sub(lambda link: f"[{link[2] or link[1]}]({quote(link[1])})", _MARKER.sub("", markdown))
    tokens = parser.parse(markdown)
    for opening, token in pairwise(tokens):
        token.attrs.pop("style", None)
        if not token.children:
            continue
        token.children = [child for child in token.children if child.type not in ("link_open", "link_close")]
        id_ = _CLOSING_ID.search(token.children[-1].content) if token.children else None
        if id_:
            token.children[-1].content = id_.string[: id_.start()]
        if sources and opening.tag not in ("h1", "h2", "th"):
            line = "".join(child.content for child in token.children)
            if address := sources.site.show(id_[1]) if id_ else sources.of(line):
                link = Markup(' <a class="source" href="{}">{}</a>').format(address, tr("看原话", "source"))
                token.children.append(Token("html_inline", "", 0, content=link))
    return Markup(parser.renderer.render(tokens, parser.options, {}))


class _Sources:
    """Finds a line's conversation by its words, since the person may have their own template for the diary."""

    def __init__(self, material: Material, site: Site) -> None:
        self.site = site
        names = ((letters_of(name)[:_NAME_COMPARED], id_) for name, id_ in _names(material))
        self._names = [(name, id_) for name, id_ in names if len(name) >= _SHORTEST_NAME]
        said = sorted(messages.within(material.store, material.period), key=lambda message: not message.is_own)
        self._said = [(letters_of(message.text), message.key) for message in said]

    def of(self, line: str) -> str | None:
        letters = letters_of(line)
        # What a line is about stands at its beginning.
        named = [((place, -len(name)), name, id_) for name, id_ in self._names if (place := letters.find(name)) >= 0]
        if named:
            _, name, id_ = min(named, key=lambda found: found[0])
            return self.site.show(id_, name)
        for words in (line, *_QUOTED.findall(line), line.partition(tr("：", ": "))[2]):
            wanted = letters_of(words)
            for said, key in self._said if len(wanted) >= _SHORTEST_QUOTE else ():
                if wanted in said:
                    return self.site.show(key, words)
        return None


def _names(material: Material) -> Iterator[tuple[str, str]]:
    store, period = material.store, material.period
    yield from ((problem.title, problem.id) for problem in material.problems)
    yield from ((each.line, each.key) for each in work.in_period(store, period))
    yield from ((rule.line, rule.key) for rule in rules.in_force(store, period))
    yield from ((insight.quote, insight.key) for insight in material.insights)
    for sitting in reversed(sittings_in(store, period)):
        yield from ((subject.title, subject.key) for subject in sitting.subjects)
        yield sitting.session.title, sitting.exchanges[0].key
