"""Tasks worth automating, and problems worth settling for good."""

from datetime import datetime
from typing import Any, NamedTuple

from convkb.config.environment import Environment
from convkb.kinds import RULES
from convkb.knowledge.findings import Quote
from convkb.knowledge.recurring import Life, recurring_in
from convkb.language import tr
from convkb.profile.rhythm import rhythm_of
from convkb.store import insights
from convkb.store.connection import Store
from convkb.text.times import Period, local

DAYS = 120
"""Long enough to see a monthly task four times."""
_MOST, _QUOTES, _FEWEST_TO_AUTOMATE = 10, 3, 3


class Suggestion(NamedTuple):
    id: str
    """That of the recurring item, so `mark ID dismiss` silences it."""
    title: str
    action: str
    """schedule (it has a rhythm), skill (it is asked for the same way) or solve (an open pain or need)."""
    rhythm: str
    frequency: int
    confidence: float
    regularity: float
    evidence: list[Quote]

    @property
    def score(self) -> float:
        return round(self.frequency * self.confidence * self.regularity, 2)

    @property
    def text(self) -> str:
        return tr("，", ", ").join(filter(None, (self.title, self.rhythm)))

    @property
    def advice(self) -> str:
        return {
            "schedule": tr("可以让助手定时自动做", "could run on a schedule"),
            "skill": tr("可以做成技能，一句话就办", "could become a skill"),
            "solve": tr("一再出现，值得专门处理一次", "keeps returning, and is worth settling for good"),
        }[self.action]

    def as_json(self) -> dict[str, Any]:
        evidence = [quote._asdict() for quote in self.evidence]
        return self._asdict() | {"text": self.text, "advice": self.advice, "score": self.score, "evidence": evidence}


def suggestions(store: Store, env: Environment) -> list[Suggestion]:
    """Best first, by frequency × confidence × regularity."""
    period, least = Period.last_days(DAYS, env.now), env.settings["evolution.min_confidence_to_act"]
    sure = [
        found
        for entry in recurring_in(store, period, env.now)
        if (found := _suggestion(entry, period, env.now))
        and found.confidence >= least
        and not is_only_a_rule(store, entry)
    ]
    return sorted(sure, key=lambda suggestion: (-suggestion.score, suggestion.id))[:_MOST]


def is_only_a_rule(store: Store, entry: Life) -> bool:
    """Whether what recurs is just a rule being laid down again, which is neither an interest nor a task."""
    firsts = [occasion[0].id for occasion in entry.occasions[:3] + entry.occasions[3:][-5:]]
    said = insights.of_messages(store, firsts, statuses=insights.ANY_STATUS)
    return 2 * len({insight.message for insight in said if insight.kind in RULES}) >= len(firsts)


def _suggestion(entry: Life, period: Period, now: datetime) -> Suggestion | None:
    item, start = entry.item, period.stamps[0]
    times = [exchange for exchange in entry.times_asked() if exchange.ended_at >= start]
    # That no ending was said is too little to call a trouble open.
    if not item.is_open or len(times) < (_FEWEST_TO_AUTOMATE if item.status == "unknown" else 2):
        return None
    moments = [local(exchange.said_at, now.tzinfo) for exchange in times]
    rhythm = rhythm_of(moments)
    is_routine = item.signal == "first_query_intent" and len(times) >= _FEWEST_TO_AUTOMATE
    if item.kind != "pain" and rhythm.label:
        action = "schedule"
    elif item.kind != "pain" and is_routine:
        action = "skill"
    elif item.kind in ("pain", "need"):
        action = "solve"
    else:
        return None
    # What has stopped happening needs no automating: after two missed rounds, confidence starts to fade.
    patience = max(7.0, 2 * rhythm.usual_gap)
    overdue = max(0.0, (now.date() - moments[-1].date()).days - patience)
    confidence = round(item.confidence * 0.5 ** (overdue / patience / 2), 2)
    evidence = [Quote.of_exchange(exchange) for exchange in reversed(times[-_QUOTES:])]
    return Suggestion(item.key, item.wording, action, rhythm.label, len(times), confidence, rhythm.regularity, evidence)
