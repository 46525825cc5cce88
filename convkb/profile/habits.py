"""How the person speaks and decides, and when. Each habit is a plain count, and its text says so."""

import re
from collections.abc import Iterator
from datetime import datetime

from convkb.kinds import State
from convkb.knowledge.findings import Quote
from convkb.language import tr
from convkb.profile.traits import Trait, trait
from convkb.store.items import Item
from convkb.store.own_turns import OwnTurn
from convkb.text.fold import HAN, fold
from convkb.text.times import local

PREFIX = "habit:"
_FEWEST_TURNS, _FEWEST_DECISIONS, _FEWEST_DAYS = 10, 4, 3
_TURN_WEIGHT, _DECISION_WEIGHT = 0.12, 0.25
_MOSTLY, _OFTEN = 0.7, 0.3
"""The shares of turns or decisions from which something is a habit."""
_WINDOW_HOURS, _HOURS_OF_A_QUARTER = 3, 6
_HAN = re.compile(f"[{HAN}]")
_GIVES_REASON = re.compile(r"因为|毕竟|省得|免得|\b(?:because|since|so that)\b")


def habits_in(turns: list[OwnTurn], decisions: list[Item], now: datetime) -> Iterator[Trait]:
    """Yield the habits that showed on several days."""
    said = [Quote(turn.key, turn.session, turn.sent_at, "user", turn.beginning) for turn in turns]
    found: list[Trait] = []
    if len(said) >= _FEWEST_TURNS:
        found += [*_speaking(said, now), *_hours(said, now)]
    if len(decisions) >= _FEWEST_DECISIONS:
        found += _deciding(decisions, now)
    return (habit for habit in found if habit.days >= _FEWEST_DAYS)


def _speaking(said: list[Quote], now: datetime) -> Iterator[Trait]:
    for name, label, seen in (
        ("chinese", tr("主要用中文", "Writes mostly in Chinese"), [q for q in said if _HAN.search(q.text)]),
        ("english", tr("主要用英文", "Writes mostly in English"), [q for q in said if fold(q.text).isascii()]),
    ):
        if len(seen) >= _MOSTLY * len(said):
            text = tr("{}（{} 条发言里有 {} 条）", "{0} ({2} of {1} turns)").format(label, len(said), len(seen))
            yield trait(None, "speaking", text, seen, _TURN_WEIGHT, now)._replace(habit=PREFIX + name)


def _deciding(decisions: list[Item], now: datetime) -> Iterator[Trait]:
    reasoned = [each for each in decisions if _GIVES_REASON.search(fold(each.said[0].quote))]
    revised = [each for each in decisions if each.state == State.SUPERSEDED]
    for name, label, shown in (
        ("reasons", tr("做决定时会说明理由", "Gives reasons for decisions"), reasoned),
        ("revises", tr("定了之后也愿意改", "Is ready to revise a decision"), revised),
    ):
        if len(shown) >= _OFTEN * len(decisions):
            wording = tr("{}（{} 个决定里有 {} 个）", "{0} ({2} of {1} decisions)")
            text, seen = (
                wording.format(label, len(decisions), len(shown)),
                [Quote.of_exchange(d.said[0]) for d in shown],
            )
            yield trait(None, "deciding", text, seen, _DECISION_WEIGHT, now)._replace(habit=PREFIX + name)


def _hours(said: list[Quote], now: datetime) -> Iterator[Trait]:
    """Yield the busiest hours, if any stand out. An hour counts once a day, so one long night is no habit."""
    moments = ((local(quote.sent_at, now.tzinfo), quote) for quote in said)
    active = {(moment.date(), moment.hour): quote for moment, quote in moments}
    used = sorted({hour for _, hour in active})
    windows = ([(start + step) % 24 for step in range(_WINDOW_HOURS)] for start in used)
    hours = [hour for hour in max(windows, key=lambda window: sum(h in window for _, h in active)) if hour in used]
    seen = [quote for (_, hour), quote in active.items() if hour in hours]
    if len(seen) >= _OFTEN * len(active):
        span, share = f"{hours[0]:02}:00–{hours[-1] + 1:02}:00", f"{len(seen) / len(active):.0%}"
        text = tr(f"常在 {span} 对话（占 {share}）", f"Usually active {span} ({share} of the time)")
        # It is named by the quarter of the day, so that a dismissal outlasts a drift of the hours.
        name = f"{PREFIX}hours-{hours[0] // _HOURS_OF_A_QUARTER}"
        yield trait(None, "hours", text, seen, _TURN_WEIGHT, now)._replace(habit=name)
