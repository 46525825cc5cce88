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
_SUREST = 0.99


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
    doubted: bool = False
    """Whether it is a reviewer's wording that the person's own words do not carry."""

    def as_json(self) -> dict[str, Any]:
        return self._asdict() | {"evidence": [quote._asdict() for quote in self.evidence]}


def trait(id_: str | None, aspect: str, text: str, seen: Iterable[Quote], weight: float, now: datetime) -> Trait:
    """Return a trait with its confidence. Each day that it showed removes `weight` of the doubt, less if long ago."""
    by_day = {local(quote.sent_at, now.tzinfo).date(): quote for quote in seen}
    fading = [0.5 ** (max(0, (now.date() - day).days) / _HALF_LIFE_DAYS) for day in by_day]
    doubt = math.prod(1 - weight * left for left in fading)
    # Without the second factor, a habit of many days would stay certain for years after it ended.
    confidence = min(_SUREST, 1 - doubt) * math.sqrt(max(fading, default=0))
    evidence = [by_day[day] for day in sorted(by_day, reverse=True)[:_QUOTES]]
    return Trait(id_, aspect, text, round(confidence, 2), len(by_day), evidence)


def aspect_label(aspect: str) -> str:
    return {
        "preference": tr("偏好", "Preferences"),
        "interest": tr("常聊的事", "Interests"),
        "speaking": tr("说话方式", "Way of speaking"),
        "deciding": tr("做决定的方式", "Way of deciding"),
        "hours": tr("活跃时段", "Active hours"),
        "observed": tr("关于你的事", "Facts about you"),
    }[aspect]
