"""HTML from the dashboard's templates. Every value is escaped, and no template marks transcript text as safe."""

import re
from collections.abc import Sequence
from datetime import date, datetime
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import parse_qsl, urlencode, urlsplit

import jinja2

from convkb.assistant.review_advice import review_advice
from convkb.config.environment import Environment
from convkb.kinds import basis_label, kind_label, status_label
from convkb.language import tr
from convkb.pages.dashboard.paging import Paged, paged
from convkb.pages.dashboard.prose import span_of
from convkb.store import messages
from convkb.store.connection import Store
from convkb.text.display import as_prose, day_label, one_line, printable
from convkb.text.times import Period, local

STATIC = Path(__file__).with_name("static")
# Signs between Latin letters or digits are part of a formula or a command, as in 1.05**3.
_LAYOUT = re.compile(
    r"(?!(?<=[A-Za-z0-9)/])(?:\*\*|\|)[A-Za-z0-9(/])(?:(?<![*\[])\*\*(?![*\]])|[`|─-╿]+|-{3,}|(?<!\S)#{2,6} |<br ?/?>)"
)
_SENTENCE = re.compile(r"(?<=。)|(?<=\.)(?= )")
_COMMAND = re.compile(r"(?:运行|用|从|：|[Rr]un|from|Consider|:) ?convkb [a-z]+|convkb [a-z]+ --")


class Site(NamedTuple):
    """Where a page is shown. The default is the read-only file, which has no addresses and no forms."""

    root: str = ""
    csrf: str = ""
    here: str = ""
    """The page's own address, to come back to after a change."""
    store: Store | None = None

    @property
    def live(self) -> bool:
        return bool(self.root)

    def url(self, page: str, /, **query: object) -> str:
        return f"{self.root}/{page}" + (f"?{urlencode(query)}" if query else "")

    def page_of(self, entries: Sequence[object], name: str) -> Paged[object]:
        """Return the page of a list that the address asks for under `name`, where a page has several lists."""
        number = dict(parse_qsl(urlsplit(self.here).query)).get(name, "")
        return paged(entries, int(number) if re.fullmatch("[0-9]{1,9}", number) else 1, lambda entry: entry)

    def show(self, id_: str, words: str = "", **query: object) -> str:
        """Return the address of an id. Of a passage's `words` it has only the place, since a browser records it."""
        message = messages.by_key(self.store, id_) if self.store and words else None
        if span := message and span_of(words, message.text):
            query["at"] = "{}-{}".format(*span)
        return self.url("show", id=id_, **query) + "#passage"


def render(env: Environment, site: Site, template: str, **data: Any) -> str:
    def day(moment: date | str) -> str:
        return day_label(_local_day(moment, env.now), env.now.date())

    def clock(stamped: str) -> str:
        return f"{local(stamped, env.zone):%H:%M}"

    def advice(period: Period | None) -> str:
        return review_advice(site.store, env, period) if site.store else ""

    page = _templates().get_template(f"{template}.html")
    return printable(page.render(site=site, today=env.now.date(), day=day, clock=clock, advice=advice, **data))


def unmarked(excerpt: str) -> str:
    """Return a piece of a reply without its Markdown signs, since a piece cannot be rendered."""
    return _LAYOUT.sub(" ", excerpt)


def without_commands(message: str) -> str:
    """Return a message without the sentences that say what to type in a terminal."""
    return "".join(part for part in _SENTENCE.split(message) if not _COMMAND.search(part)).strip() or message


def weekday_label(day: date) -> str:
    return tr("周" + "一二三四五六日"[day.weekday()], f"{day:%a}")


def _local_day(moment: date | str, now: datetime) -> date:
    if isinstance(moment, date):
        return moment
    return local(moment, now.tzinfo).date() if "T" in moment else date.fromisoformat(moment)


@cache
def _templates() -> jinja2.Environment:
    templates = jinja2.Environment(
        loader=jinja2.FileSystemLoader(Path(__file__).with_name("templates")),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.globals.update(
        tr=tr, kind_label=kind_label, status_label=status_label, basis_label=basis_label, weekday=weekday_label
    )
    templates.filters.update(one_line=one_line, as_prose=as_prose, unmarked=unmarked, without_commands=without_commands)
    return templates
