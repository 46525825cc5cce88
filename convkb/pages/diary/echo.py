"""One callback to an earlier day: something settled, said again or met again."""

from collections.abc import Iterator
from typing import NamedTuple

from convkb.judge.quoting import is_bare_choice
from convkb.kinds import Basis, Sort, State
from convkb.knowledge.findings import Quote
from convkb.language import tr
from convkb.pages.diary.entries import stands_alone
from convkb.pages.diary.material import Material
from convkb.store import exchanges, items
from convkb.text.fold import fold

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
    store, recent = material.store, list(filter(stands_alone, material.insights[-_INSIGHTS_TRIED:]))
    for insight in recent:
        for old in items.ended_by(store, [insight.source]):
            if old.sort != Sort.TROUBLE and not is_bare_choice(fold(old.wording)):
                changed, settled = (
                    tr("这次改了主意", "Now you changed your mind"),
                    tr("这次有了结果", "Now it is settled"),
                )
                yield Echo(
                    Quote.of_exchange(old.said[-1]),
                    changed if old.state == State.SUPERSEDED else settled,
                    insight.quote,
                )
    for problem in material.problems:
        if problem.fix and not problem.is_open and material.period.holds(problem.fix[-1].sent_at):
            began = Quote.of_exchange(exchanges.by_key(store, problem.messages)[0])
            yield Echo(began, tr("这次有了结果", "Now it is settled"), problem.fix[-1].text)
    for insight in recent:
        for item in items.by_key(store, [insight.item] * (insight.sort != Sort.TROUBLE)):
            yield Echo(Quote.of_exchange(item.said[0]), tr("这次又说到了", "Now you said it again"), insight.quote)
    for entry in material.recurring:
        if entry.item.basis != Basis.GUESS or entry.suggested_use == "skill":
            said = [Quote.of_exchange(asked) for asked in entry.times_asked() if material.covers(asked.session)]
            if (count := len(said)) > 1:
                yield Echo(said[0], tr(f"到现在是第 {count} 次了", f"That makes {count} times now"), "")
