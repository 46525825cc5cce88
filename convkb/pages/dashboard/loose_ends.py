"""What is still open: todos, work, subjects to come back to, sparks and questions."""

from typing import NamedTuple

from convkb.config.environment import Environment
from convkb.knowledge import statements, work
from convkb.knowledge.findings import Finding
from convkb.store import insights
from convkb.store.connection import Store

_KINDS = ("todo", "thread", "spark", "question")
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
    for kind in _KINDS:
        groups = statements.merged(insights.within(store, None, (kind,), latest=_LATEST_READ))
        groups = sorted((g for g in groups if g[-1].status == "open"), key=lambda group: group[-1].due or "~")
        shown = [statements.finding(store, group, env.now.date()) for group in groups[:_SHOWN]]
        piles.append(Pile(kind, shown, len(groups) - len(shown)))
    return [piles[0], Pile("work", unfinished[:_SHOWN], len(unfinished[_SHOWN:])), *piles[1:]]
