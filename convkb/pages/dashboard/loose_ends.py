"""What is still open: todos, work, troubles, subjects to come back to, sparks and questions."""

from typing import NamedTuple

from convkb.config.environment import Environment
from convkb.kinds import STILL_OPEN, Sort, State
from convkb.knowledge import work
from convkb.knowledge.findings import Finding
from convkb.recall.listing import RECENT_DAYS
from convkb.recall.show import finding_of
from convkb.store import items
from convkb.store.connection import Store
from convkb.text.times import Period

FINISHABLE = ("thread", "spark", "question")
_LATEST_READ = 500
_SHOWN = 30


class Pile(NamedTuple):
    kind: str
    findings: list[Finding]
    more: int


def loose_ends(store: Store, env: Environment) -> list[Pile]:
    """Return a pile for each kind: work by its deadline, and everything else latest first."""
    # As in `ask`, a trouble of which no ending was said counts as open while it is recent.
    since = Period.last_days(RECENT_DAYS, env.now).stamps[0]
    hurting = items.of_sorts(store, [Sort.TROUBLE], None, STILL_OPEN, _LATEST_READ)
    unfinished = work.unfinished(store)
    found = {kind: [item for item in unfinished if item.kind == kind] for kind in ("todo", "work")}
    found["pain"] = [item for item in hurting if item.state == State.OPEN or item.last_seen >= since]
    found |= {kind: items.of_sorts(store, [Sort.REMARK], None, STILL_OPEN, _LATEST_READ, [kind]) for kind in FINISHABLE}
    return [
        Pile(kind, [finding_of(store, item, env.now) for item in listed[:_SHOWN]], len(listed[_SHOWN:]))
        for kind, listed in found.items()
    ]
