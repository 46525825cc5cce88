"""Answers about everything at once: the work in hand, the close of the day, and the scheduled tasks."""

import re
from datetime import datetime, timedelta

from convkb.knowledge import cards, rules, statements, troubles
from convkb.knowledge.automations import automations
from convkb.knowledge.cards import Card
from convkb.knowledge.findings import Finding
from convkb.language import tr
from convkb.recall.activity import done_in
from convkb.recall.question import Question
from convkb.store import exchanges, sessions
from convkb.store.connection import Store
from convkb.store.exchanges import Exchange
from convkb.store.items import Item
from convkb.text.display import one_line
from convkb.text.fold import fold
from convkb.text.times import Period

_RECENT_DAYS, _LATEST_TALKS, _NAMED_IN_A_LINE, _LONGEST_NAME = 7, 3, 4, 60
_NIGHT = timedelta(hours=4)
"""Someone who stops this long after midnight is still closing the day before."""


def in_hand(store: Store, project: str | None, now: datetime) -> tuple[str, list[Finding]]:
    """Return the cards, then the latest conversations that no review has seen, then the tasks that need a look."""
    (fresh, faded), lately = cards.in_hand(store, now), Period.last_days(_RECENT_DAYS, now)
    talk: dict[str | None, list[Exchange]] = {}
    for exchange in reversed(exchanges.within(store, lately)):
        if exchange.awaits and exchange.episode and exchange.answer:
            talk.setdefault(exchange.episode, []).insert(0, exchange)
    unreviewed = [cards.card_of(store, None, said) for said in list(talk.values())[:_LATEST_TALKS]]
    allowed = sessions.in_project(store, project) if project else None

    def told(some: list[Card]) -> list[Finding]:
        kept = (card for card in some if allowed is None or any(x.session in allowed for x in card.said))
        return [cards.finding(store, card, now) for card in kept]

    parts = {
        tr("手上有 {} 件事。", "In hand: {}."): told(fresh),
        tr("最近聊的 {} 件事还没整理，不知道做完没有。", "Talked of lately and not yet reviewed: {}."): told(
            unreviewed
        ),
        tr("有 {} 个定时任务要看一下。", "Scheduled tasks that need a look: {}."): []
        if project
        else _faulty(store, now),
    }
    counts = [sentence.format(len(found)) for sentence, found in parts.items() if found]
    counts += [cards.faded_note(len(faded))] if faded and not project else []
    return tr("", " ").join(counts), [finding for found in parts.values() for finding in found]


def close_of_day(store: Store, period: Period | None, now: datetime) -> tuple[str, list[Finding]]:
    """Return the day for the person's own eyes, so with the private and small things that a brief leaves out."""
    period = period or Period.of_days((now - _NIGHT).date(), now.date(), now.tzinfo)
    met, in_work = troubles.in_period(store, period, now), cards.in_hand(store, now)[0]
    upcoming = tr("下一步", "Next")
    parts = {
        tr("做了", "Done"): done_in(store, period, now),
        tr("解决了", "Settled"): [trouble for trouble in met if not trouble.is_open],
        tr("还卡着", "Stuck"): [trouble for trouble in met if trouble.is_open],
        upcoming: [cards.finding(store, card, now) for card in in_work],
        tr("要看一下的定时任务", "Scheduled tasks to look at"): _faulty(store, now),
        tr("新规矩", "New rules"): [
            statements.finding(store, rule, now)
            for rule in rules.in_force(store, period)
            if period.holds(rule.first_seen)
        ],
    }
    # The line for what comes next names the step, where a review gave one.
    steps = [each._replace(title=_with_step(card.work)) for card, each in zip(in_work, parts[upcoming], strict=True)]
    lines = [label + tr("：", ": ") + _named(found) for label, found in (parts | {upcoming: steps}).items() if found]
    return "\n".join(lines), list({finding.id: finding for found in parts.values() for finding in found}.values())


def scheduled(store: Store, question: Question, now: datetime) -> tuple[str, list[Finding]]:
    """Return the scheduled tasks that a question names, or all of them if it asks about them in general."""
    known = automations(store, question.period or Period.last_days(_RECENT_DAYS, now), now)
    asked = re.sub(r"\s", "", question.rest)
    named = [each for each in known if re.sub(r"\s", "", fold(each.name)) in asked]
    found = named or (known if question.want == "automations" else [])
    faulty = [each.finding for each in found if each.faults]
    health = (
        tr("要看一下：", "Look at: ") + _named(faulty) if faulty else tr("没看到出错或停跑。", "No fault was seen.")
    )
    return tr(f"有 {len(found)} 个定时任务。", f"Scheduled tasks: {len(found)}. ") + health, [e.finding for e in found]


def _with_step(work: Item | None) -> str:
    return " → ".join(filter(None, (work.wording.rstrip("。."), work.next_step))) if work else ""


def _faulty(store: Store, now: datetime) -> list[Finding]:
    return [each.finding for each in automations(store, Period.last_days(_RECENT_DAYS, now), now) if each.faults]


def _named(found: list[Finding]) -> str:
    names = [one_line(finding.title, _LONGEST_NAME).rstrip("。.") for finding in found[:_NAMED_IN_A_LINE]]
    more = tr(f" 等 {len(found)} 件", f", {len(found)} in all") if found[_NAMED_IN_A_LINE:] else ""
    return tr("；", "; ").join(names) + more + tr("。", ".")
