"""What is still open: todos, work, troubles, subjects to come back to, sparks and questions."""

from typing import NamedTuple

from convkb.config.environment import Environment
from convkb.kinds import Status
from convkb.knowledge import statements, troubles, work
from convkb.knowledge.findings import Finding
from convkb.knowledge.recurring import lives_of
from convkb.store import insights, matters
from convkb.store.connection import Store

FINISHABLE = ("todo", "thread", "spark", "question")
_LATEST_READ = 500
_SHOWN = 30


class Pile(NamedTuple):
    kind: str
    findings: list[Finding]
    more: int


def loose_ends(store: Store, env: Environment) -> list[Pile]:
    """Todos by due date, everything else latest first."""
    unfinished = [each.finding() for each in work.in_period(store, None) if each.state != "done"]
    unfinished.sort(key=lambda found: found.quotes[0].sent_at, reverse=True)
    piles = []
    for kind in FINISHABLE:
        groups = statements.merged(insights.within(store, None, (kind,), latest=_LATEST_READ))
        groups = sorted((g for g in groups if g[-1].status == "open"), key=lambda group: group[-1].due or "~")
        shown = [statements.finding(store, group, env.now.date()) for group in groups[:_SHOWN]]
        piles.append(Pile(kind, shown, len(groups) - len(shown)))
    unsolved = [item for item in matters.seen_in(store, None) if item.kind == "pain" and item.status == Status.OPEN]
    hurting = [troubles.finding(store, life, env.now) for life in lives_of(store, unsolved[:_SHOWN], env.now)]
    in_hand = Pile("work", unfinished[:_SHOWN], len(unfinished[_SHOWN:]))
    return [piles[0], in_hand, Pile("pain", hurting, len(unsolved[_SHOWN:])), *piles[1:]]
