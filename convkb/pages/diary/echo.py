"""One callback to an earlier day: something settled, said again or met again."""

from collections.abc import Iterator
from typing import NamedTuple

from convkb.kinds import Basis, State
from convkb.knowledge.findings import Quote
from convkb.knowledge.guesses import stands_alone
from convkb.knowledge.troubles import clearest
from convkb.language import tr
from convkb.pages.diary.material import Material
from convkb.store import items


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
    """Yield the possible callbacks, best first."""
    store, said = material.store, {exchange.key: exchange.quote for exchange in material.exchanges}
    for old in filter(stands_alone, items.ended_by(store, said)):
        changed, settled = tr("这次改了主意", "Now you changed your mind"), tr("这次有了结果", "Now it is settled")
        remark = changed if old.state == State.SUPERSEDED else settled
        yield Echo(Quote.of_exchange(old.said[0]), remark, said[old.changed_by or ""])
    for statement in material.statements:
        for whole in items.by_key(store, [statement.key] * (statement.occasions > 1)):
            yield Echo(
                Quote.of_exchange(whole.said[0]), tr("这次又说到了", "Now you said it again"), statement.said[0].quote
            )
    for tally in material.recurring:
        is_sure = tally.item.basis != Basis.GUESS or tally.suggested_use == "skill"
        times = [clearest(occasion) for occasion in tally.occasions if material.covers(occasion[0].session)]
        if is_sure and tally.item.kind != "topic" and (count := len(times)) > 1:
            yield Echo(Quote.of_exchange(times[0]), tr(f"到现在是第 {count} 次了", f"That makes {count} times now"), "")
