"""How the person speaks and decides, and when. Each habit is a count, and says so."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator
from datetime import datetime

from convkb.judge import own_words
from convkb.knowledge.findings import Quote
from convkb.language import tr
from convkb.profile.traits import Trait, trait
from convkb.store.insights import Insight
from convkb.store.own_turns import OwnTurn
from convkb.text.fold import HAN, fold
from convkb.text.times import local

_FEWEST_TURNS, _FEWEST_DECISIONS, _FEWEST_DAYS = 10, 4, 3
_TURN_WEIGHT, _DECISION_WEIGHT = 0.12, 0.25
_WINDOW_HOURS, _BUSY_SHARE = 3, 0.3
_HAN = re.compile(f"[{HAN}]")
_UNIT = re.compile(f"[{HAN}]|[a-z0-9']+")
_POLITE = re.compile(
    r"(?:^|[,。 ])(?:请(?![假客求柬])|麻烦(?:你|帮))|谢谢|多谢|辛苦[了啦]|\b(?:please|thanks|thank you)\b"
)
_ASKS_WHY = re.compile(r"为什么|为啥|什么原因|原理|\bwhy\b")
_ASKS_EXAMPLE = re.compile(r"举个?例|打个比方|给个例子|\ban example\b")
_COMPARES = re.compile(
    r"哪个更?(?:好|合适|划算)|对比一下|比较一下|利弊|优缺点|\b(?:pros and cons|which is better|trade-?offs?)\b"
)
_GIVES_REASON = re.compile(r"因为|毕竟|省得|免得|\b(?:because|since|so that)\b")
_TRIES_FIRST = re.compile(r"先[^,。]{0,10}(?:试|看看|再说)|暂时|\b(?:for now|try)\b")
_FOLLOWS_ADVICE = re.compile(r"[按照听依]你|\byour (?:suggestion|plan|way)\b")

PREFIX = "habit:"
Habit = tuple[str, str, float, Callable[[str], object]]
"""Its name, its label, the share from which it is one, and its test on folded text."""


def habits_in(turns: list[OwnTurn], decisions: list[Insight], now: datetime) -> Iterator[Trait]:
    said = [
        (Quote(turn.key, turn.session, turn.sent_at, "user", turn.beginning), fold(turn.beginning)) for turn in turns
    ]
    said = [(quote, folded) for quote, folded in said if not _is_mechanical(folded)]
    if len(said) >= _FEWEST_TURNS:
        unit = tr("{}（{} 条发言里有 {} 条）", "{0} ({2} of {1} turns)")
        yield from _counted("speaking", _ways_of_speaking(), said, unit, _TURN_WEIGHT, now)
        weighing = ("compares", tr("喜欢先比较几个方案", "Compares options first"), 0.04, _COMPARES.search)
        yield from _counted("deciding", [weighing], said, unit, _DECISION_WEIGHT, now)
        yield from _active_hours([quote for quote, _ in said], now)
    if len(decisions) >= _FEWEST_DECISIONS:
        unit = tr("{}（{} 个决定里有 {} 个）", "{0} ({2} of {1} decisions)")
        decided = [(Quote.of_insight(decision), fold(decision.quote)) for decision in decisions]
        revised = {fold(decision.quote) for decision in decisions if decision.has("reversal")}
        yield from _counted("deciding", _ways_of_deciding(revised), decided, unit, _DECISION_WEIGHT, now)


def _ways_of_speaking() -> list[Habit]:
    return [
        ("chinese", tr("主要用中文", "Writes mostly in Chinese"), 0.7, _HAN.search),
        ("english", tr("主要用英文", "Writes mostly in English"), 0.7, str.isascii),
        ("short", tr("说话简短", "Keeps it short"), 0.6, lambda text: _length(text) <= 15),
        ("background", tr("习惯把背景交代清楚", "Gives plenty of background"), 0.35, lambda text: _length(text) >= 50),
        ("polite", tr("说话客气", "Says please and thanks"), 0.2, _POLITE.search),
        ("why", tr("爱问为什么", "Asks why"), 0.1, _ASKS_WHY.search),
        ("examples", tr("喜欢听例子", "Asks for examples"), 0.04, _ASKS_EXAMPLE.search),
    ]


def _ways_of_deciding(revised: set[str]) -> list[Habit]:
    return [
        ("decisive", tr("拍板干脆，一句话就定", "Decides in a few words"), 0.6, lambda text: _length(text) <= 15),
        ("reasons", tr("做决定时会说明理由", "Gives reasons for decisions"), 0.3, _GIVES_REASON.search),
        ("tries", tr("倾向先试试再定", "Tries before committing"), 0.3, _TRIES_FIRST.search),
        ("advice", tr("常采纳助手的建议", "Often takes the assistant's advice"), 0.3, _FOLLOWS_ADVICE.search),
        ("revises", tr("定了之后也愿意改", "Is ready to revise a decision"), 0.3, revised.__contains__),
    ]


def _counted(
    aspect: str, habits: list[Habit], said: list[tuple[Quote, str]], wording: str, weight: float, now: datetime
) -> Iterator[Trait]:
    for name, label, share, shows in habits:
        seen = [(quote, weight) for quote, folded in said if shows(folded)]
        if len(seen) >= share * len(said):
            found = trait(None, aspect, wording.format(label, len(said), len(seen)), seen, now)
            if found.days >= _FEWEST_DAYS:
                yield found._replace(habit=PREFIX + name)


def _active_hours(said: list[Quote], now: datetime) -> Iterator[Trait]:
    """An hour counts once a day, so that one long night makes no habit."""
    by_hour: defaultdict[int, dict[object, Quote]] = defaultdict(dict)
    for quote in said:
        moment = local(quote.sent_at, now.tzinfo)
        by_hour[moment.hour].setdefault(moment.date(), quote)
    total = sum(map(len, by_hour.values()))
    while by_hour:
        windows = ([(start + step) % 24 for step in range(_WINDOW_HOURS)] for start in sorted(by_hour))
        busiest = max(windows, key=lambda hours: sum(len(by_hour.get(hour, ())) for hour in hours))
        hours = [hour for hour in busiest if hour in by_hour]
        seen = [(quote, _TURN_WEIGHT) for hour in hours for quote in by_hour.pop(hour).values()]
        if len(seen) < _BUSY_SHARE * total:
            return
        span, share = f"{hours[0]:02}:00–{hours[-1] + 1:02}:00", f"{len(seen) / total:.0%}"
        text = tr(f"常在 {span} 对话（占 {share}）", f"Usually active {span} ({share} of the time)")
        if (found := trait(None, "hours", text, seen, now)).days >= _FEWEST_DAYS:
            # By the quarter of the day, since the hours drift.
            yield found._replace(habit=f"{PREFIX}hours-{hours[0] // 6}")


def _length(folded: str) -> int:
    """The number of Chinese characters and English words."""
    return len(_UNIT.findall(folded))


def _is_mechanical(folded: str) -> bool:
    return own_words.is_continuation(folded) or own_words.runs_convkb(folded) or own_words.is_own_output(folded)
