"""What is still open: todos, subjects to come back to, sparks and questions."""

from typing import NamedTuple

from convkb.config.environment import Environment
from convkb.knowledge import statements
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
    piles = []
    for kind in _KINDS:
        groups = statements.merged(insights.within(store, None, (kind,), latest=_LATEST_READ))
        groups = sorted((g for g in groups if g[-1].status == "open"), key=lambda group: group[-1].due or "~")
        shown = [statements.finding(store, group, env.now.date()) for group in groups[:_SHOWN]]
        piles.append(Pile(kind, shown, len(groups) - len(shown)))
    return piles
