"""Requests that keep coming back and are done by the same run of steps: the material of a skill."""

import re
from collections.abc import Iterator
from difflib import SequenceMatcher
from itertools import groupby
from typing import NamedTuple

from convkb.config.environment import Environment
from convkb.judge import own_words
from convkb.judge.instructions import instructs, teaches
from convkb.judge.lasting import NOT_LASTING
from convkb.knowledge.recurring import recurring_in
from convkb.store import episodes, exchanges, insights, messages, tool_calls
from convkb.store.connection import Store
from convkb.store.exchanges import Exchange
from convkb.store.items import Item
from convkb.store.tool_calls import ToolCall
from convkb.text.display import without_markup
from convkb.text.secrets import MASK
from convkb.text.times import Period

DAYS = 90
_LATEST_RUNS = 8
_LONGEST_RUN = 60
_BOOKKEEPING = re.compile(
    r"(?i)task(?:create|update|list|get)|todo|update_plan|askuser|toolsearch|process$|write_stdin|wait|sessions?_|memory_|message$|cron$"
)
_SHELL = re.compile(r"(?i)bash|shell|exec|command|terminal")
_INTERPRETER = re.compile(r"python[\d.]*|py|node|bash|sh|git|npm|pnpm|npx|uv|rscript|powershell|pwsh")


class Step(NamedTuple):
    tool: str
    example: str
    """Its target in the latest run."""
    varies: bool


class Mishap(NamedTuple):
    tool: str
    error: str
    fix: ToolCall | None
    """The call that worked next."""


class Routine(NamedTuple):
    item: Item
    sessions: list[str]
    requests: list[str]
    steps: list[Step]
    mishaps: list[Mishap]
    corrections: list[insights.Insight]


class _Run(NamedTuple):
    request: Exchange
    calls: list[ToolCall]
    steps: list[ToolCall]
    """Those that succeeded, one for each stretch of the same kind."""


def routines(store: Store, env: Environment) -> list[Routine]:
    least = max(2, env.settings["memory.skill_min_sessions"])
    found = []
    for entry in recurring_in(store, Period.last_days(DAYS, env.now), env.now):
        if entry.frequency < least or entry.item.kind == "pain":
            continue
        runs = [_run(store, request) for request in entry.times_asked()[-max(least, _LATEST_RUNS) :]]
        common, following = _common_steps(runs, least)
        if common:
            found.append(_routine(store, entry.item, common, following))
    return found


def _run(store: Store, request: Exchange) -> _Run:
    starts = (other.started_at for other in episodes.of_sessions(store, [request.session_id]))
    end = min((start for start in starts if start > request.said_at), default="~")
    calls = [
        call
        for call in tool_calls.of_session(store, request.session_id)
        if request.said_at <= call.called_at < end and not _BOOKKEEPING.match(call.name)
    ]
    worked = (call for call in calls if call.outcome == "ok")
    return _Run(request, calls, [list(same)[-1] for _, same in groupby(worked, _kind)][:_LONGEST_RUN])


def _kind(call: ToolCall) -> str:
    """What stays the same from run to run: the program or the type of file, not this week's file name."""
    target = call.target.lower()
    if _SHELL.search(call.name):
        words = [re.split(r"[\\/]", word)[-1] for word in re.sub(r"^cd [^&;]*[&;]+", "", target).split()] or [""]
        return f"{call.name} {' '.join(words[: 2 if _INTERPRETER.fullmatch(words[0]) else 1])}"
    extension = re.search(r"\.[a-z]\w{0,4}$", target)
    return f"{call.name} {extension[0] if extension else ''}"


def _common_steps(runs: list[_Run], least: int) -> tuple[list[str], list[_Run]]:
    """The run of two or more kinds of step that accounts for most of the work, and the runs that follow it."""
    kinds = [[_kind(call) for call in run.steps] for run in runs]
    best: tuple[list[str], list[_Run]] = [], []
    for common in kinds:
        following = []
        for place in sorted(range(len(runs)), key=lambda place: -len(_shared(common, kinds[place]))):
            common = _shared(common, kinds[place])
            following.append(place)
            if (
                len(common) >= 2
                and len(following) >= least
                and len(common) * len(following) > len(best[0]) * len(best[1])
            ):
                best = common, [runs[place] for place in sorted(following)]
    return best


def _shared(one: list[str], other: list[str]) -> list[str]:
    blocks = SequenceMatcher(None, one, other, autojunk=False).get_matching_blocks()
    return [kind for start, _, size in blocks for kind in one[start : start + size]]


def _routine(store: Store, item: Item, common: list[str], runs: list[_Run]) -> Routine:
    columns = zip(*(_following(run, common) for run in runs), strict=True)
    steps = [Step(calls[-1].name, calls[-1].target, len({call.target for call in calls}) > 1) for calls in columns]
    mishaps = {(mishap.tool, mishap.error): mishap for run in runs for mishap in _mishaps(run)}
    openings = {run.request.key for run in runs}
    corrections = {
        insight.quote: insight
        for insight in insights.of_messages(
            store, (x.id for x in exchanges.of_episodes(store, (run.request.episode or "" for run in runs)))
        )
        if _says_how(insight)
        and insight.message not in openings
        and insight.status != "superseded"
        and not any(map(insight.has, NOT_LASTING))
        and MASK not in insight.quote
        and len(insight.words.split()) > 1
    }
    requests = [
        text for text in dict.fromkeys(_request(store, run.request) for run in runs) if text and MASK not in text
    ]
    sessions = [run.request.session for run in runs]
    return Routine(item, sessions, requests, steps, list(mishaps.values())[-6:], list(corrections.values())[-8:])


def _says_how(insight: insights.Insight) -> bool:
    """A complaint corrects only if it says what to do instead; any other is just a trouble met on the way."""
    if insight.kind in ("pain", "disagreement"):
        return instructs(insight.quote)
    return insight.kind in ("preference", "remember") or (insight.kind == "lesson" and teaches(insight.quote))


def _request(store: Store, request: Exchange) -> str:
    """The first line that the person typed, without the material that they pasted along with it."""
    message = messages.by_key(store, request.key)
    text = message.text if message else request.quote
    typed = re.search(r"\S.*", own_words.speech_in(text).own)
    return without_markup(text[slice(*typed.span())]).strip("：: ") if typed else ""


def _following(run: _Run, common: list[str]) -> list[ToolCall]:
    calls = iter(run.steps)
    return [next(call for call in calls if _kind(call) == kind) for kind in common]


def _mishaps(run: _Run) -> Iterator[Mishap]:
    for place, call in enumerate(run.calls):
        if call.outcome == "failed" and call.error:
            worked = (later for later in run.calls[place + 1 : place + 4] if later.outcome == "ok")
            # A traceback names its cause last.
            lines = call.error.strip().split("\n")
            yield Mishap(call.name, lines[-1 if lines[0].startswith("Traceback") else 0], next(worked, None))
