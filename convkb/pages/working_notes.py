"""The pages of the notes folder. Each reads a bounded stretch of the history, however long that is."""

from bisect import bisect_right
from collections.abc import Callable
from typing import NamedTuple

from convkb.config.environment import Environment
from convkb.knowledge import statements
from convkb.pages.writing import render
from convkb.store import episodes, insights, messages, verdicts
from convkb.store.connection import Store
from convkb.store.insights import Insight
from convkb.text.times import Period

_RECENT_DAYS, _DONE_DAYS, _FRESH_DAYS = 30, 14, 7
_LOGGED, _READ = 50, 300
_SIGNALS = ("question", "spark", "disagreement", "thread", "pace")
# 3 KB, less the block's markers, front matter and Windows line ends.
_LESSON_BYTES = 2800


class Done(NamedTuple):
    done_at: str
    todo: Insight


def session_state(store: Store, env: Environment) -> str:
    recent = Period.last_days(_RECENT_DAYS, env.now)
    log = {
        kind: insights.within(store, recent, (kind,), latest=_LOGGED)[::-1]
        for kind in ("money", "decision", "system", "todo")
    }
    return render(env, "session-state.md.j2", log=log, days=_RECENT_DAYS, most=_LOGGED)


def taskboard(store: Store, env: Environment) -> str:
    still_open = statements.merged(insights.within(store, None, ("todo",), statuses=("open",), latest=_READ))
    closed = statements.merged(insights.within(store, None, ("todo",), statuses=("done",), latest=_READ))
    since = Period.last_days(_DONE_DAYS, env.now).stamps[0]
    done = (Done(_done_at(store, group[-1]), group[-1]) for group in closed)
    return render(
        env,
        "taskboard.md.j2",
        todos=[
            (group[-1], list(statements.remarks(group, env.now.date())))
            for group in sorted(still_open, key=lambda group: group[-1].due or "~")
        ],
        done=sorted((entry for entry in done if entry.done_at >= since), key=lambda e: e.done_at, reverse=True),
        days=_DONE_DAYS,
        is_cut=sum(map(len, still_open)) >= _READ,
    )


def lessons(store: Store, env: Environment) -> str:
    """When they do not all fit, those without fresh evidence leave first, and of these the weakest."""
    groups = statements.merged(insights.within(store, None, ("lesson",), statuses=("open", "done"), latest=_READ))
    fresh = Period.last_days(_FRESH_DAYS, env.now).stamps[0]

    def strength(group: list[Insight]) -> tuple[bool, int, float]:
        return group[-1].said_at >= fresh, len({i.session for i in group}), max(i.confidence for i in group)

    ranked = sorted(groups, key=strength, reverse=True)

    def page(count: int) -> str:
        kept = sorted(ranked[:count], key=lambda group: group[-1].said_at, reverse=True)
        return render(env, "lessons.md.j2", lessons=kept, left_out=len(ranked) - count)

    if len((whole := page(len(ranked))).encode()) <= _LESSON_BYTES:
        return whole
    return page(bisect_right(range(1, len(ranked)), _LESSON_BYTES, key=lambda count: len(page(count).encode())))


def reflection_digest(store: Store, env: Environment) -> str:
    signals = insights.within(store, Period.last_days(_RECENT_DAYS, env.now), _SIGNALS, latest=_READ)[::-1]
    subjects = {episode.key: episode.title for episode in episodes.by_key(store, (i.episode for i in signals))}
    return render(env, "reflection-digest.md.j2", signals=signals, subjects=subjects, days=_RECENT_DAYS)


NOTES: dict[str, Callable[[Store, Environment], str]] = {
    "SESSION-STATE.md": session_state,
    "taskboard.md": taskboard,
    "LESSONS.md": lessons,
    "reflection-digest.md": reflection_digest,
}


def _done_at(store: Store, todo: Insight) -> str:
    marked = [verdict.decided_at for verdict in verdicts.on(store, [todo.key]) if verdict.verdict == "done"]
    if marked:
        return marked[-1]
    closing = messages.by_id(store, [insights.closing_message_id(store, todo) or 0])
    return next((message.sent_at for message in closing.values()), todo.said_at)
