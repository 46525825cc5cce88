"""周报 and 日报: a period's work in about fifteen lines of plain text, for someone else to read."""

import re
from collections import Counter
from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

from convkb.config.environment import Environment
from convkb.kinds import Basis, Status, status_label
from convkb.knowledge import outcomes, troubles, work
from convkb.knowledge.findings import Quote
from convkb.language import tr
from convkb.pages.writing import render
from convkb.sources.projects import exclusions, is_excluded
from convkb.store import exchanges, reviews, sessions
from convkb.store.connection import Store
from convkb.store.exchanges import Exchange
from convkb.store.sessions import Session
from convkb.text.display import one_line
from convkb.text.times import Period

_PARTS = ("done", "doing", "problem", "next")
_ROOM = 15
"""Lines below the title, with the names of projects."""
_MOST_GUESSES, _MOST_OF_A_PART = 8, 3
_TURNS_OF_A_PROBLEM = 3
# Asking an assistant for the brief is itself a turn that no review has seen.
_UNREVIEWED_TOLERATED = 2
_NO_PROJECT = re.compile(
    r"(?i)(?:[\\/](?:users|home)[\\/][^\\/]+|^/root|[\\/](?:desktop|downloads|documents|桌面))[\\/]?$"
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
        self._wanted = sessions.in_project(store, project) if project else None
        self._private = exclusions(env, "report.private_projects")
        self._session = cache(lambda session_id: sessions.by_id(store, [session_id])[session_id])

    def wants(self, exchange: Exchange) -> bool:
        return self.period.holds(exchange.said_at) and (self._wanted is None or exchange.session in self._wanted)

    def is_private(self, exchange: Exchange) -> bool:
        places = (self._session(exchange.session_id).cwd, exchange.project, exchange.agent)
        return any(is_excluded(place, self._private) for place in places)

    def line(self, key: str, part: str, text: str, basis: str, held: list[Exchange]) -> Iterator[Line]:
        """The line, unless the thing ever came up in a private project: its words may be from there."""
        if (wanted := list(filter(self.wants, held))) and not any(map(self.is_private, held)):
            [(project, _)] = Counter(_project(self._session(x.session_id)) for x in wanted).most_common(1)
            yield Line(key, part, one_line(text, 200).rstrip("。."), basis, project, wanted)


def brief(store: Store, env: Environment, period: Period, project: str | None = None) -> Brief:
    scope = _Scope(store, env, period, project)
    found = [*_work(scope), *_problems(scope)]
    if len({line.project for line in found} - {""}) == 1:
        # Someone who does everything with one agent has no project of that name.
        found = [line._replace(project="") if line.exchanges[-1].agent else line for line in found]
    lines = _fitting(found)
    held = [x for x in exchanges.within(store, period) if scope.wants(x) and not scope.is_private(x)]
    unreviewed = sum(exchange.awaits for exchange in held)
    is_draft = any(line.basis == Basis.GUESS for line in lines) or unreviewed > _UNREVIEWED_TOLERATED * bool(lines)
    sizes = Counter(line.project for line in lines)
    order = sorted(sizes, key=lambda name: (not name, -sizes[name]))
    lines.sort(key=lambda line: (order.index(line.project), _PARTS.index(line.part)))
    projects = {name: [line for line in lines if line.project == name] for name in order}
    text = render(env, "brief.txt.j2", period=period, projects=projects, is_draft=is_draft).strip()
    return Brief(period, text, lines, [line for line in found if line not in lines], is_draft, unreviewed)


def _project(session: Session) -> str:
    """A home folder or the default agent is nothing to head a report with."""
    is_nameless = session.agent == "main" if session.agent else _NO_PROJECT.search(session.cwd or "")
    return "" if is_nameless else one_line(session.place or "", 40)


def _work(scope: _Scope) -> Iterator[Line]:
    for each in outcomes.in_period(scope.store, scope.period):
        yield from scope.line(each.key, each.state, each.line, each.basis, each.exchanges)


def _problems(scope: _Scope) -> Iterator[Line]:
    """What is open, then what took several turns and has no ending. A guess has only a quote for a title."""
    lives, beside_the_point = troubles.lives_in(scope.store, scope.period, scope.env.now), _no_news(scope)
    for life in sorted(lives, key=lambda life: life.item.status != Status.OPEN):
        item, held = life.item, list(filter(scope.wants, life.exchanges))
        is_open = item.status == Status.OPEN
        is_unsettled = item.status == Status.UNKNOWN and len(held) >= _TURNS_OF_A_PROBLEM
        if item.basis == Basis.GUESS or not (is_open or is_unsettled):
            continue
        if not held or held[-1].key in beside_the_point:
            continue
        text = item.title if is_open else item.title + tr("（结果待确认）", " (outcome not confirmed)")
        yield from scope.line(item.key, "problem", text, item.basis, life.exchanges)


def _no_news(scope: _Scope) -> set[str]:
    """Exchanges whose trouble is nothing to report: a review called it minor, or its work has since ended."""
    ended = (each for each in work.in_any_state(scope.store, scope.period) if each.state in ("done", "dismissed"))
    overtaken = {exchange.key for each in ended for exchange in each.exchanges[:-1]}
    return overtaken | {said.message_key for said in reviews.of_kind(scope.store, "minor", scope.period)}


def _rank(line: Line) -> tuple[bool, int]:
    """A turn that got something done counts double: trouble takes many turns, and a report is about results."""
    return line.basis == Basis.GUESS, -len(line.exchanges) * (2 if line.part == "done" else 1)


def _fitting(found: list[Line]) -> list[Line]:
    """The first of each part, then the rest by the turns that they took."""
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
