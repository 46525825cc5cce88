"""One line of the profile, and how sure it is."""

import math
from collections.abc import Iterable
from datetime import datetime
from typing import Any, NamedTuple

from convkb.knowledge.findings import Quote
from convkb.language import tr
from convkb.text.times import local

_HALF_LIFE_DAYS = 180
_QUOTES = 3


class Trait(NamedTuple):
    id: str | None
    """What `mark` and `show` take; None for a habit that is counted afresh each time."""
    aspect: str
    """preference, interest, speaking, deciding, hours or observed."""
    text: str
    confidence: float
    days: int
    """On how many days it showed."""
    evidence: list[Quote]
    """The latest few, newest first."""
    habit: str = ""
    """A habit's name, which stays the same in every language and as its counts change."""

    def as_json(self) -> dict[str, Any]:
        return self._asdict() | {"evidence": [quote._asdict() for quote in self.evidence]}


def trait(id_: str | None, aspect: str, text: str, seen: Iterable[tuple[Quote, float]], now: datetime) -> Trait:
    """Each day on which a trait showed removes a share of the doubt: the quote's weight, less as that day recedes."""
    by_day = {local(q.sent_at, now.tzinfo).date(): (q, w) for q, w in sorted(seen, key=lambda pair: pair[1])}
    fading = {day: 0.5 ** (max(0, (now.date() - day).days) / _HALF_LIFE_DAYS) for day in by_day}
    doubt = math.prod(1 - weight * fading[day] for day, (_, weight) in by_day.items())
    # Without this, a habit of many days would stay certain for years after it ended.
    confidence = min(0.99, 1 - doubt) * math.sqrt(max(fading.values()))
    evidence = [by_day[day][0] for day in sorted(by_day, reverse=True)[:_QUOTES]]
    return Trait(id_, aspect, text, round(confidence, 2), len(by_day), evidence)


def aspect_label(aspect: str) -> str:
    return {
        "preference": tr("偏好", "Preferences"),
        "interest": tr("常聊的事", "Interests"),
        "speaking": tr("说话方式", "Way of speaking"),
        "deciding": tr("做决定的方式", "Way of deciding"),
        "hours": tr("活跃时段", "Active hours"),
        "observed": tr("补记的特点", "Noted traits"),
    }[aspect]
