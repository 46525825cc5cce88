"""Tasks worth automating, and problems worth settling for good."""

from datetime import datetime
from typing import Any, NamedTuple

from convkb.config.environment import Environment
from convkb.kinds import Basis, Sort, State
from convkb.knowledge.findings import Quote
from convkb.knowledge.recurring import Tally, routines_in, tallies_of
from convkb.knowledge.troubles import clearest
from convkb.language import tr
from convkb.profile.rhythm import rhythm_of
from convkb.store import items
from convkb.store.connection import Store
from convkb.text.times import Period, local

DAYS = 120
"""Long enough to see a monthly task four times."""
_MOST, _QUOTES, _FEWEST_FOR_A_SKILL, _LEAST_PATIENCE_DAYS = 10, 3, 3, 7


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
    """Return them best first, by frequency × confidence × regularity."""
    period, least = Period.last_days(DAYS, env.now), env.settings["evolution.min_confidence_to_act"]
    # A trouble of which no ending was said may be over, so only one that is known to be open counts.
    unsolved = tallies_of(items.of_sorts(store, [Sort.TROUBLE], period, [State.OPEN]), env.now, period)
    found = (_suggestion(tally, period, env.now) for tally in (*routines_in(store, period, env.now), *unsolved))
    sure = [suggestion for suggestion in found if suggestion and suggestion.confidence >= least]
    return sorted(sure, key=lambda suggestion: (-suggestion.score, suggestion.id))[:_MOST]


def _suggestion(tally: Tally, period: Period, now: datetime) -> Suggestion | None:
    item, times = tally.item, [clearest(occasion) for occasion in tally.within(period)]
    # A reviewer tells a subject from a routine, where a guessed topic may be either.
    if not item.is_open or len(times) < 2 or (item.kind == "topic" and item.basis != Basis.GUESS):
        return None
    moments = [local(exchange.said_at, now.tzinfo) for exchange in times]
    rhythm = rhythm_of(moments)
    rhythm = rhythm if item.sort == Sort.ROUTINE else rhythm._replace(label="")
    if rhythm.label:
        action = "schedule"
    elif item.sort == Sort.ROUTINE and item.signal == "first_query_intent" and len(times) >= _FEWEST_FOR_A_SKILL:
        action = "skill"
    elif item.kind not in ("intent", "topic"):
        action = "solve"
    else:
        return None
    # What has stopped happening needs no automating: after two missed rounds, confidence starts to fade.
    patience = max(_LEAST_PATIENCE_DAYS, 2 * rhythm.usual_gap)
    overdue = max(0.0, (now.date() - moments[-1].date()).days - patience)
    confidence = round(item.confidence * 0.5 ** (overdue / patience / 2), 2)
    evidence = [Quote.of_exchange(exchange) for exchange in reversed(times[-_QUOTES:])]
    return Suggestion(item.key, item.wording, action, rhythm.label, len(times), confidence, rhythm.regularity, evidence)
