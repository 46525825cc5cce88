"""Links worth following from a diary in an Obsidian vault. Only files that are in the vault now are suggested."""

import os
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from datetime import date, timedelta
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

from convkb.config.environment import Environment
from convkb.kinds import STATEMENTS, State
from convkb.language import tr
from convkb.money.books import Books, is_set_up, read_books, snapshot_folder
from convkb.money.cross_check import said_in
from convkb.money.overview import QUOTE_LENGTH, amount_label, described, moves_between, row_of, touches
from convkb.money.snapshots import changes_between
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
    kinds: list[Iterable[Link]] = [_own_notes(env, period), _lessons(store, env, period, reach)]
    if is_set_up(env):
        books = read_books(env)
        kinds += _same_date(books, period), _effects(store, env, books, period, reach)
        kinds.append(_receipts(env, books, period, reach))
    usable = ([link for link in dict.fromkeys(kind) if _can_be_linked(env, link.target)] for kind in kinds)
    return [link for kind in usable for link in kind[-_MOST_OF_A_KIND:]]


def _can_be_linked(env: Environment, path: Path) -> bool:
    if not env.vault or not path.is_relative_to(env.vault) or not path.is_file():
        return False
    return not _BREAKS_A_LINK.search(path.relative_to(env.vault).as_posix())


def diary_of(env: Environment, day: date) -> Path:
    return env.diary / f"{day}.md"


def _own_notes(env: Environment, period: Period) -> list[Link]:
    """Return links to the person's daily notes, wherever they keep them. Snapshots are linked by `_same_date`."""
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
            elif _within(period, day):
                reason = tr(f"那天的经验「{quote}」和 {day} 的事有关", f"that day's lesson “{quote}” bears on {day}")
                yield Link(diary_of(env, learnt), reason)


def _within(period: Period, day: date) -> bool:
    return period.first_day <= day <= period.last_day


def _same_date(books: Books, period: Period) -> Iterator[Link]:
    for snapshot in books.snapshots:
        if _within(period, snapshot.day):
            reason = tr(f"同一天（{snapshot.day}）的资产快照", f"asset snapshot of the same day, {snapshot.day}")
            yield from (Link(balance.place.path, reason) for balance in snapshot.balances)
    for path, rows in Counter(entry.place.path for entry in books.entries if _within(period, entry.day)).items():
        yield Link(path, tr(f"账本里有 {period.label} 的 {rows} 笔记录", f"ledger rows of {period.label}: {rows}"))


def _effects(store: Store, env: Environment, books: Books, period: Period, reach: Period) -> Iterator[Link]:
    """Yield the ledger row of each thing said, and the next snapshot in which that row's account had moved."""
    for said in said_in(store, books.entries, reach, env.zone):
        if not (entry := said.entry):
            continue
        quote = one_line(said.insight.quote, QUOTE_LENGTH)
        words = tr(f"{said.day} 说的「{quote}」", f"“{quote}”, said on {said.day},")
        if is_current := _within(period, said.day) or _within(period, entry.day):
            row = f"{described(entry)}{tr('，', ', ')}{row_of(entry.place)}"
            yield Link(entry.place.path, tr(f"{words}对应账本里的 {row}", f"{words} matches {row}"))
        for earlier, later in pairwise(books.snapshots):
            is_shown = is_current or period.days >= WEEK or _within(period, later.day)
            for change in changes_between(earlier, later) if is_shown and earlier.day < entry.day <= later.day else ():
                is_in_both = None not in (change.before, change.after)
                if is_in_both and change.currency == entry.currency and touches(entry, change.account):
                    moved = amount_label(change.difference, change.currency, signed=True)
                    reason = tr(
                        f"{words}走的是{change.account}，这个账户在 {earlier.day} ~ {later.day} 共变动 {moved}",
                        f"{words} went through {change.account}, which moved {moved} from {earlier.day} to {later.day}",
                    )
                    yield Link(later.balances[0].place.path, reason)


def _receipts(env: Environment, books: Books, period: Period, reach: Period) -> Iterator[Link]:
    for earlier, later in pairwise(books.snapshots):
        if not _within(reach if period.days >= WEEK else period, later.day):
            continue
        for change, entry in moves_between(earlier, later, books.entries):
            if entry:
                moved, row = amount_label(change.difference, change.currency, signed=True), row_of(entry.place)
                reason = tr(
                    f"{change.account}在 {later.day} 的快照里变动 {moved}，金额正好是 {described(entry)}（{row}）",
                    f"{change.account} moved {moved} by {later.day}, exactly {described(entry)} ({row})",
                )
                # Bills are often kept outside the vault; the reason then names the row.
                in_vault = env.vault and entry.place.path.is_relative_to(env.vault)
                yield Link(entry.place.path if in_vault else later.balances[0].place.path, reason)
