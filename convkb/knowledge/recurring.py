"""Recurring items as they stand at a moment: how recent, how frequent, how urgent."""

from collections import defaultdict
from datetime import datetime
from typing import NamedTuple

from convkb.language import tr
from convkb.store import episodes, recurring_items
from convkb.store.connection import Store
from convkb.store.episodes import Episode
from convkb.store.recurring_items import Item
from convkb.text.times import Period, days_between, shifted, stamp

SCHEMA = "recurring-need/v1"
DEFAULT_DAYS = 30
_HALF_LIFE_DAYS = 14
_PRIORITIES = ("high", "medium", "low")


class Recurring(NamedTuple):
    item: Item
    episodes: list[Episode]
    """Its occurrences up to the end of the period, oldest first."""
    sessions: list[str]
    in_seven_days: int
    """Sessions in the last seven days of the period."""
    recency_weight: float
    priority: str

    @property
    def score(self) -> float:
        return round(self.recency_weight * len(self.sessions), 2)

    @property
    def suggested_use(self) -> str:
        if self.item.kind == "pain":
            return "memory" if self.item.status == "resolved" else "watch"
        return "skill" if self.item.kind == "need" or self.item.signal == "first_query_intent" else "watch"

    def as_json(self) -> dict[str, object]:
        item = self.item
        return {
            "id": item.key,
            "signal": item.signal,
            "text": item.title,
            "frequency": len(self.sessions),
            "source_sessions": self.sessions,
            "first_seen": item.first_seen,
            "last_seen": self.episodes[-1].ended_at,
            "recency_weight": self.recency_weight,
            "vfm_hint": self.suggested_use,
            "confidence": item.confidence,
            "kind": item.kind,
            "status": item.status,
            "priority": self.priority,
            "score": self.score,
            "comebacks": item.comebacks,
        }


def recurring_in(store: Store, period: Period, now: datetime) -> list[Recurring]:
    """Those that came up in the period, most pressing first."""
    items = recurring_items.seen_in(store, period)
    end = period.stamps[1]
    # By whole days, so that a report has the same bytes all day.
    as_of = min(end, stamp(Period.last_days(1, now).end))
    members = defaultdict(list)
    for episode in episodes.of_items(store, (item.id for item in items)):
        if episode.counted and episode.started_at < end:
            members[episode.item_id].append(episode)
    found = [_standing(item, members[item.id], as_of) for item in items]
    found = [entry for entry in found if len(entry.sessions) > 1]
    return sorted(found, key=lambda r: (_PRIORITIES.index(r.priority), r.item.kind != "pain", -r.score, r.item.key))


def priority_label(priority: str) -> str:
    return {"high": tr("高", "high"), "medium": tr("中", "medium"), "low": tr("低", "low")}[priority]


def _standing(item: Item, members: list[Episode], as_of: str) -> Recurring:
    sessions = list(dict.fromkeys(episode.session for episode in members))
    week_ago = shifted(as_of, -7)
    in_seven_days = len({episode.session for episode in members if episode.ended_at >= week_ago})
    idle_days = max(0, int(days_between(members[-1].ended_at, as_of)))
    if item.status == "resolved" or item.kind == "topic":
        priority = "low"
    else:
        priority = "high" if _three_in_a_week(members, shifted(as_of, -DEFAULT_DAYS)) else "medium"
    return Recurring(item, members, sessions, in_seven_days, round(0.5 ** (idle_days / _HALF_LIFE_DAYS), 2), priority)


def _three_in_a_week(members: list[Episode], since: str) -> bool:
    starts = sorted({episode.session: episode.started_at for episode in members if episode.ended_at >= since}.values())
    return any(days_between(first, third) <= 7 for first, third in zip(starts, starts[2:], strict=False))
