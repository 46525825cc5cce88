"""周报 and 日报: a period's work in about fifteen lines of plain text, for someone else to read."""

import re
from collections import Counter
from collections.abc import Iterator
from datetime import datetime
from typing import NamedTuple

from convkb.config.environment import Environment
from convkb.kinds import KNOWLEDGE, Basis, Status, status_label
from convkb.knowledge import outcomes, troubles
from convkb.knowledge.findings import Quote
from convkb.language import tr
from convkb.sources.projects import is_excluded
from convkb.store import exchanges, sessions
from convkb.store.connection import Store
from convkb.store.exchanges import Exchange
from convkb.store.sessions import Session
from convkb.text.display import one_line
from convkb.text.fold import fold
from convkb.text.periods import find_period, parse_when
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
_REQUEST = (
    r"(?:请|麻烦|你|帮我|给我|替我|帮忙|我要|我想)*(?:写|生成|整理|起草|出|做|来)(?:一?[下份个篇])?(?:我?的)?(?:工作)?"
    r"([周日月])报(?:吧|呗|谢谢)*|(?:please)?(?:write|draft|make)(?:me)?(?:my|an?|the)?(?:s|for)?"
    r"(weekly|daily|monthly)(?:status|work)?(?:report|update|brief)(?:for)?(?:please)?"
)
_USUAL_PERIOD = {"周": "week", "weekly": "week", "月": "本月", "monthly": "本月"}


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


def brief(store: Store, env: Environment, period: Period, project: str | None = None) -> Brief:
    from convkb.pages.writing import render  # `ask` imports this module, and Jinja is slow to load

    names = _projects(store, env, period, project)
    found = [*_work(store, period, names), *_problems(store, env, period, names)]
    lines = _fitting(found)
    held = [exchange for exchange in exchanges.within(store, period) if exchange.session in names]
    unreviewed = sum(exchange.awaits for exchange in held)
    is_draft = any(line.basis == Basis.GUESS for line in lines) or unreviewed > _UNREVIEWED_TOLERATED * bool(lines)
    sizes = Counter(line.project for line in lines)
    order = sorted(sizes, key=lambda name: (not name, -sizes[name]))
    lines.sort(key=lambda line: (order.index(line.project), _PARTS.index(line.part)))
    projects = {name: [line for line in lines if line.project == name] for name in order}
    text = render(env, "brief.txt.j2", period=period, projects=projects, is_draft=is_draft).strip()
    return Brief(period, text, lines, [line for line in found if line not in lines], is_draft, unreviewed)


def period_asked(question: str, now: datetime) -> Period | None:
    """For 帮我写周报 and the like. A question about some report is no request for one."""
    if not re.search(r"(?i)[周週日月][报報]|(?:week|dai|month)ly", question):
        return None
    named = find_period(question, now)
    for found in (None, named):
        rest = question[: found.start] + question[found.end :] if found else question
        if request := re.fullmatch(_REQUEST, re.sub(r"\W", "", fold(rest))):
            return found.period if found else parse_when([_USUAL_PERIOD.get(request[1] or request[2], "today")], now)
    return None


def _projects(store: Store, env: Environment, period: Period, project: str | None) -> dict[str, str]:
    """The project of each session that may be told of."""
    private = [
        str(env.path(name)) if name.startswith("~") else name for name in env.settings["report.private_projects"]
    ]
    wanted = sessions.in_project(store, project) if project else None
    return {
        session.session: _project(session)
        for session in sessions.active_in(store, period)
        if (wanted is None or session.session in wanted)
        and not any(is_excluded(name, private) for name in (session.cwd, session.project, session.agent))
    }


def _project(session: Session) -> str:
    """A home folder or the default agent is nothing to head a report with."""
    is_nameless = session.agent == "main" if session.agent else _NO_PROJECT.search(session.cwd or "")
    return "" if is_nameless else one_line(session.place or "", 40)


def _line(key: str, part: str, text: str, basis: str, held: list[Exchange], names: dict[str, str]) -> Iterator[Line]:
    """Nothing if it also came up where the brief must not look, since its words may be from there."""
    if held and all(exchange.session in names for exchange in held):
        [(project, _)] = Counter(names[exchange.session] for exchange in held).most_common(1)
        yield Line(key, part, one_line(text, 200).rstrip("。."), basis, project, held)


def _work(store: Store, period: Period, names: dict[str, str]) -> Iterator[Line]:
    for work in outcomes.in_period(store, period):
        held = [exchange for exchange in work.exchanges if period.holds(exchange.said_at)]
        yield from _line(work.key, work.state, work.line, work.basis, held, names)


def _problems(store: Store, env: Environment, period: Period, names: dict[str, str]) -> Iterator[Line]:
    """What is known to be open, then what took several turns and has no ending."""
    for life in sorted(troubles.lives_in(store, period, env.now), key=lambda life: life.item.status != Status.OPEN):
        item, held = life.item, [exchange for occasion in life.within(period) for exchange in occasion]
        is_guess, is_open = item.basis == Basis.GUESS, item.status == Status.OPEN
        if item.status == Status.RESOLVED or (len(held) < _TURNS_OF_A_PROBLEM and (is_guess or not is_open)):
            continue
        # A guessed title is cut from one turn, and says what is wrong only if that turn complains.
        if is_guess and not any(x.title == item.title and x.pain >= KNOWLEDGE for x in held):
            continue
        text = item.title if is_open else item.title + tr("（结果待确认）", " (outcome not confirmed)")
        yield from _line(item.key, "problem", text, item.basis, held, names)


def _fitting(found: list[Line]) -> list[Line]:
    """The first of each part, then the rest by the turns that they took."""
    firsts = list({line.part: line for line in reversed(found)}.values())
    rest = (line for line in found if line not in firsts)
    chosen: list[Line] = []
    for line in [*firsts, *sorted(rest, key=lambda line: (line.basis == Basis.GUESS, -len(line.exchanges)))]:
        tried = [*chosen, line]
        if (
            len(tried) + len({each.project for each in tried}) <= _ROOM
            and sum(each.basis == Basis.GUESS for each in tried) <= _MOST_GUESSES
            and (line.part == "done" or sum(each.part == line.part for each in tried) <= _MOST_OF_A_PART)
        ):
            chosen = tried
    return chosen
