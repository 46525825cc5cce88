"""Links worth following from a diary in an Obsidian vault. Only files that are in the vault now are suggested."""

import os
import re
from collections.abc import Iterator
from datetime import date, timedelta
from pathlib import Path
from typing import NamedTuple

from convkb.config.environment import Environment
from convkb.kinds import STATEMENTS, State
from convkb.language import tr
from convkb.money.books import snapshot_folder
from convkb.pages.money_links import money_links
from convkb.store import episodes, items
from convkb.store.connection import Store
from convkb.text.display import one_line
from convkb.text.periods.days import WEEK
from convkb.text.similarity import coverage
from convkb.text.times import Period, local
from convkb.text.words import content_words

# How many days before its period a diary looks for lessons and for events that touched an account.
_DAILY_REACH, _WEEKLY_REACH = 14, 90
_MOST_OF_A_KIND = 8
_MOST_LESSONS = 200
# Chosen by judgement, not measured: the share of a lesson's words that a later episode must use.
_SAME_SUBJECT = 0.5
_BREAKS_A_LINK = re.compile(r"[\[\]|#^]|(?:^|/)\.")


class Link(NamedTuple):
    target: Path
    """A file in the vault; `markdown.link` spells it."""
    reason: str
    """Plain text that may quote a transcript or a ledger, so it still needs escaping."""


def suggested_links(store: Store, env: Environment, period: Period) -> list[Link]:
    """Return the links for a period's diary, or none without a vault. A week or more looks further back."""
    if not env.vault or not env.vault.is_dir():
        return []
    days = _WEEKLY_REACH if period.days >= WEEK else _DAILY_REACH
    reach = Period(period.start - timedelta(days=days), period.end)
    kinds = [_own_notes(env, period), _lessons(store, env, period, reach), *money_links(store, env, period, reach)]
    usable = ([Link(*link) for link in dict.fromkeys(kind) if _can_be_linked(env, link[0])] for kind in kinds)
    return [link for kind in usable for link in kind[-_MOST_OF_A_KIND:]]


def _can_be_linked(env: Environment, path: Path) -> bool:
    if not env.vault or not path.is_relative_to(env.vault) or not path.is_file():
        return False
    return not _BREAKS_A_LINK.search(path.relative_to(env.vault).as_posix())


def diary_of(env: Environment, day: date) -> Path:
    return env.diary / f"{day}.md"


def _own_notes(env: Environment, period: Period) -> list[Link]:
    """Return links to the person's daily notes, wherever they keep them. Snapshots are linked by `money_links`."""
    days = {f"{day}.md": day for day in (period.first_day + timedelta(days=n) for n in range(period.days))}
    passed_over, found = (env.diary, env.notes, snapshot_folder(env)), []
    for parent, folders, names in os.walk(env.vault or ""):
        folders[:] = [name for name in folders if name[0] != "." and Path(parent, name) not in passed_over]
        found += [(days[name], Path(parent, name)) for name in names if name in days]
    return [
        Link(path, tr(f"同一天（{day}）你自己的笔记", f"your own note of the same day, {day}"))
        for day, path in sorted(found)
        if path != diary_of(env, day)
    ]


def _lessons(store: Store, env: Environment, period: Period, reach: Period) -> Iterator[Link]:
    """Yield links from a day on a lesson's subject back to the lesson, and from the lesson to the days since."""
    lessons = items.of_sorts(
        store, STATEMENTS, reach, (State.OPEN, State.DONE, State.DOUBTED), _MOST_LESSONS, ["lesson"]
    )
    since = Period(period.start, period.end + (period.start - reach.start))
    later = [(episode, set(episode.words())) for episode in episodes.within(store, since)] if lessons else []
    for lesson in lessons:
        learnt, words = local(lesson.first_seen, env.zone).date(), set(content_words(lesson.wording))
        moments = [again.said_at for again in lesson.said]
        moments += [
            episode.started_at
            for episode, its_words in later
            if len(words & its_words) > 1 and coverage(words, its_words) >= _SAME_SUBJECT
        ]
        quote = one_line(lesson.wording, 60)
        for day in sorted({local(moment, env.zone).date() for moment in moments}):
            if day <= learnt:
                continue
            if learnt >= period.first_day:
                reason = tr(f"经验「{quote}」在 {day} 又遇到了", f"the lesson “{quote}” came up again on {day}")
                yield Link(diary_of(env, day), reason)
            elif period.first_day <= day <= period.last_day:
                reason = tr(f"那天的经验「{quote}」和 {day} 的事有关", f"that day's lesson “{quote}” bears on {day}")
                yield Link(diary_of(env, learnt), reason)
