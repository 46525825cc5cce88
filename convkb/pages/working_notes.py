"""The pages of the notes folder. Each reads a bounded stretch of the history, however long that is."""

from bisect import bisect_right
from collections.abc import Callable

from convkb.config.environment import Environment
from convkb.kinds import STATEMENTS, Sort, State
from convkb.knowledge import cards
from convkb.pages.writing import render
from convkb.store import episodes, insights, items
from convkb.store.connection import Store
from convkb.text.times import Period

_RECENT_DAYS, _DONE_DAYS, _FRESH_DAYS = 30, 14, 7
_LOGGED, _READ = 50, 300
_SIGNALS = ("question", "spark", "disagreement", "thread", "pace")
# 3 KB, less the block's markers, front matter and Windows line ends.
_LESSON_BYTES = 2800


def session_state(store: Store, env: Environment) -> str:
    recent = Period.last_days(_RECENT_DAYS, env.now)
    log = {
        kind: insights.within(store, recent, (kind,), latest=_LOGGED)[::-1]
        for kind in ("money", "decision", "system", "todo")
    }
    return render(env, "session-state.md.j2", log=log, days=_RECENT_DAYS, most=_LOGGED)


def taskboard(store: Store, env: Environment) -> str:
    finished = items.changed_in(store, Sort.WORK, Period.last_days(_DONE_DAYS, env.now))
    fresh, faded = cards.in_hand(store, env.now)
    return render(
        env,
        "taskboard.md.j2",
        todos=[(card.work, card.remarks(env.now.date())) for card in fresh],
        faded=faded and cards.faded_note(len(faded)),
        done=sorted(
            (item for item in finished if item.state == State.DONE), key=lambda item: item.changed_at, reverse=True
        ),
        days=_DONE_DAYS,
    )


def lessons(store: Store, env: Environment) -> str:
    """Return the page of lessons. When not all fit, those without fresh evidence leave first, the weakest first."""
    found = items.of_sorts(store, STATEMENTS, None, (State.OPEN, State.DOUBTED, State.DONE), _READ, ["lesson"])
    fresh = Period.last_days(_FRESH_DAYS, env.now).stamps[0]

    ranked = sorted(found, key=lambda item: (item.last_seen >= fresh, item.occasions, item.confidence), reverse=True)

    def page(count: int) -> str:
        kept = sorted(ranked[:count], key=lambda item: item.last_seen, reverse=True)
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
