"""One callback to an earlier day: something settled, said again or met again."""

from collections.abc import Iterator
from typing import NamedTuple

from convkb.kinds import HURTING
from convkb.knowledge.findings import Quote
from convkb.language import tr
from convkb.pages.diary.entries import openings
from convkb.pages.diary.material import Material
from convkb.profile.suggestions import times_asked
from convkb.store import insights

_INSIGHTS_TRIED = 100


class Echo(NamedTuple):
    earlier: Quote
    remark: str
    """How the period takes it up."""
    later: str


def echo(material: Material) -> Echo | None:
    start = material.period.stamps[0]
    earlier = (found for found in _echoes(material) if found.earlier.sent_at < start)
    return next((found for found in earlier if material.covers(found.earlier.session)), None)


def _echoes(material: Material) -> Iterator[Echo]:
    store, recent = material.store, material.insights[-_INSIGHTS_TRIED:]
    for insight in recent:
        for old in insights.closed_by(store, insight.message_id) if insight.message_id else ():
            if old.confidence >= insights.KNOWLEDGE:
                is_reversed = old.status == "superseded"
                remark = (
                    tr("这次改了主意", "Now you changed your mind")
                    if is_reversed
                    else tr("这次有了结果", "Now it is settled")
                )
                yield Echo(Quote.of_insight(old), remark, insight.quote)
    for insight in recent:
        first = insights.by_key(store, insight.repeats) if insight.repeats and insight.kind not in HURTING else None
        if first and first.status != "dismissed":
            yield Echo(Quote.of_insight(first), tr("这次又说到了", "Now you said it again"), insight.quote)
    for entry in material.recurring:
        if entry.item.kind != "topic":
            asked = {episode.key for episode in times_asked(entry) if episode.started_at < material.period.stamps[1]}
            said = [opening for opening in openings(material, entry) if opening.message in asked]
            if (count := len({opening.session for opening in said})) > 1:
                yield Echo(said[0], tr(f"到现在是第 {count} 次了", f"That makes {count} times now"), "")
