"""周报 and 日报: a period's work in about fifteen lines of plain text, for someone else to read."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from functools import cache
from typing import NamedTuple

from convkb.assistant.review_advice import review_advice
from convkb.config.environment import Environment
from convkb.kinds import Basis, State, status_label
from convkb.knowledge import troubles, work
from convkb.knowledge.findings import Quote
from convkb.language import tr
from convkb.pages.writing import render
from convkb.sources.projects import exclusions, is_excluded, repository_of
from convkb.store import exchanges, sessions
from convkb.store.connection import Store
from convkb.store.exchanges import Exchange
from convkb.store.items import Item
from convkb.store.sessions import Session
from convkb.text.display import one_line
from convkb.text.times import Period

_PARTS = ("done", "doing", "problem", "next")
_ROOM = 15
"""Lines below the title, with the names of projects."""
_MOST_GUESSES, _MOST_OF_A_PART = 8, 3
_TURNS_OF_A_TROUBLE = 3
# Asking an assistant for the brief is itself a turn that no review has seen.
_UNREVIEWED_TOLERATED = 2
_LEFT_OUT_NAMED, _LONGEST_LINE, _LONGEST_NAME = 3, 200, 40
# A home folder, one that every machine has, or one inside an app's own.
_NO_PROJECT = re.compile(
    r"(?i)(?:/(?:users|home)/[^/]+|^/root|/(?:desktop|downloads|documents|桌面|system32|workbuddy/claw))/?$"
    r"|/\.(?!codex/worktrees/[^/]+/.)[^/]"
)


class Line(NamedTuple):
    id: str
    part: str
    """done, doing, problem or next."""
    text: str
    basis: str
    project: str
    """Empty for conversations outside any project."""
    exchanges: list[Exchange]

    @property
    def label(self) -> str:
        return tr("问题", "problem") if self.part == "problem" else status_label("work", self.part)

    def as_json(self) -> dict[str, object]:
        named = {"id": self.id, "project": self.project or None, "part": self.part, "text": self.text}
        return named | {"basis": self.basis, "evidence": [Quote.of_exchange(x)._asdict() for x in self.exchanges]}


class Brief(NamedTuple):
    period: Period
    text: str
    lines: list[Line]
    left_out: list[Line]
    """What there was no room for."""
    is_draft: bool
    unreviewed: int
    advice: str
    """For a draft, the step that has it reviewed."""
    minor: list[Line]
    """The work that a review found to be private or mere tinkering."""

    @property
    def omissions(self) -> Iterator[str]:
        """Yield what the writer should know is missing. It is no part of the text, which somebody else reads."""
        if self.left_out:
            count, named = len(self.left_out), _named(self.left_out)
            yield tr(f"还有 {count} 件没写进去：{named}", f"{count} more were left out: {named}")
        if self.minor:
            count, named = len(self.minor), _named(self.minor)
            yield tr(f"有 {count} 件像是私事或折腾工具，没写进去：{named}", f"{count} seem private or minor: {named}")
        if self.is_draft:
            yield tr(
                "没整理的对话里，只写了助手自己说做成的事；遇到的问题、没做完的和只是聊过的都没有写。",
                "Of unreviewed conversations, this has only what the assistant said it made. Problems, unfinished "
                "work and what was only talked through are missing.",
            )

    def as_json(self) -> dict[str, object]:
        return {
            "range": self.period.as_json(),
            "text": self.text,
            "draft": self.is_draft,
            "items": [line.as_json() for line in self.lines],
            "not_shown": [line.as_json() for line in self.left_out],
            "unreviewed": self.unreviewed,
        }


class _Scope:
    """Which conversations a brief may tell of."""

    def __init__(self, store: Store, env: Environment, period: Period, project: str | None) -> None:
        self.store, self.env, self.period = store, env, period
        self._project = project
        self._wanted = sessions.in_project(store, project) if project else None
        self._private = exclusions(env, "report.private_projects")
        self._session = cache(lambda session_id: sessions.by_id(store, [session_id])[session_id])

    def wants(self, exchange: Exchange) -> bool:
        return bool(exchange.id) and self.period.holds(exchange.said_at) and self._is_in_project(exchange)

    def _is_in_project(self, exchange: Exchange) -> bool:
        return self._wanted is None or exchange.session in self._wanted

    def is_private(self, exchange: Exchange) -> bool:
        places = (self._session(exchange.session_id).cwd, exchange.project, exchange.agent)
        return any(is_excluded(place, self._private) for place in places)

    def line(self, item: Item, part: str, text: str) -> Iterator[Line]:
        """Yield the item's line, unless it ever came up in a private project: its words may be from there."""
        # Work that the person marked done may have had no conversation in the period.
        held = [x for x in item.said if self.period.holds(x.said_at)] or item.said[-1:]
        is_named = bool(item.project) and item.project == self._project
        wanted = [x for x in held if x.id and (is_named or self._is_in_project(x))]
        if wanted and not any(self.is_private(x) for x in item.said if x.id):
            [(folder, _)] = Counter(_project(self._session(x.session_id)) for x in wanted).most_common(1)
            project = one_line(folder or item.project, _LONGEST_NAME)
            yield Line(item.key, part, one_line(text, _LONGEST_LINE).rstrip("。."), item.basis, project, wanted)


def brief(store: Store, env: Environment, period: Period, project: str | None = None) -> Brief:
    """Return the period's brief, of one project or of all that are not private."""
    scope = _Scope(store, env, period, project)
    pieces = work.in_period(store, period)
    found = [*_work(scope, (item for item in pieces if not item.is_minor)), *_troubles(scope)]
    minor = list(_work(scope, (item for item in pieces if item.is_minor)))
    lines = _fitting(found)
    held = [x for x in exchanges.within(store, period) if scope.wants(x) and not scope.is_private(x)]
    unreviewed = sum(exchange.awaits for exchange in held)
    guessed = sum(line.basis == Basis.GUESS for line in lines)
    is_draft = guessed > 0 or unreviewed > _UNREVIEWED_TOLERATED * bool(lines)
    sizes = Counter(line.project for line in lines)
    order = sorted(sizes, key=lambda name: (not name, -sizes[name]))
    lines.sort(key=lambda line: (order.index(line.project), _PARTS.index(line.part)))
    projects = {name: [line for line in lines if line.project == name] for name in order}
    is_mixed = 0 < guessed < len(lines)
    text = render(env, "brief.txt.j2", period=period, projects=projects, is_draft=is_draft, is_mixed=is_mixed).strip()
    advice = review_advice(store, env, period) if is_draft else ""
    left_out = [line for line in found if line not in lines]
    return Brief(period, text, lines, left_out, is_draft, unreviewed, advice, minor)


def _named(lines: list[Line]) -> str:
    named = tr("；", "; ").join(one_line(line.text, _LONGEST_NAME) for line in lines[:_LEFT_OUT_NAMED])
    return named + "…" * (len(lines) > _LEFT_OUT_NAMED)


def _project(session: Session) -> str:
    """Return the project that the session's folder stands for, or nothing. An agent's folder is no project."""
    folder = repository_of(session.cwd or "").replace("\\", "/")
    return "" if session.agent or _NO_PROJECT.search(folder) else session.project or ""


def _work(scope: _Scope, pieces: Iterable[Item]) -> Iterator[Line]:
    for item in pieces:
        yield from scope.line(item, item.status, item.wording)


def _troubles(scope: _Scope) -> Iterator[Line]:
    """Yield what is open, then what took several turns and has no ending. A guess has only a quote for a title."""
    tallies = troubles.tallies_in(scope.store, scope.period, scope.env.now, as_it_ended=True)
    ended = [each for each in work.named_in(scope.store, scope.period) if not each.is_open]
    for item in sorted((tally.item for tally in tallies), key=lambda item: item.state != State.OPEN):
        is_open, turns = item.state == State.OPEN, sum(map(scope.wants, item.said))
        is_unsettled = item.state == State.UNKNOWN and turns >= _TURNS_OF_A_TROUBLE
        is_news = turns and not item.is_minor and not any(_overtakes(each, item) for each in ended)
        if item.basis != Basis.GUESS and (is_open or is_unsettled) and is_news:
            text = item.wording if is_open else item.wording + tr("（结果待确认）", " (outcome not confirmed)")
            yield from scope.line(item, "problem", text)


def _overtakes(ended: Item, trouble: Item) -> bool:
    """Return whether a trouble was part of work that has since ended, so that a report need not tell of both."""
    turns, last = [exchange.key for exchange in ended.said], trouble.said[-1]
    if last.key == turns[-1] and trouble.state == State.OPEN:
        return turns == [exchange.key for exchange in trouble.said]  # otherwise it is what was still wrong at the end
    return last.key in turns or (trouble.part_of == ended.key and last.said_at <= ended.changed_at)


def _rank(line: Line) -> tuple[bool, int]:
    """Return a sort key. A turn that got something done counts double, since a report is about results."""
    return line.basis == Basis.GUESS, -len(line.exchanges) * (2 if line.part == "done" else 1)


def _fitting(found: list[Line]) -> list[Line]:
    """Return the lines that there is room for: the first of each part, then the rest by the turns they took."""
    firsts = list({line.part: line for line in reversed(found)}.values())
    rest = (line for line in found if line not in firsts)
    chosen: list[Line] = []
    for line in [*firsts, *sorted(rest, key=_rank)]:
        tried = [*chosen, line]
        if (
            len(tried) + len({each.project for each in tried}) <= _ROOM
            and sum(each.basis == Basis.GUESS for each in tried) <= _MOST_GUESSES
            and (line.part == "done" or sum(each.part == line.part for each in tried) <= _MOST_OF_A_PART)
        ):
            chosen = tried
    return chosen
