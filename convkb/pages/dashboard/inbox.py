"""What waits for the person's word: memory proposals, strategies, and what was mined lately."""

from typing import NamedTuple

from convkb.config.environment import Environment
from convkb.kinds import STATEMENTS, Basis, Sort, State
from convkb.knowledge import statements, strategies, troubles
from convkb.knowledge.findings import Finding, Quote
from convkb.knowledge.recurring import DEFAULT_DAYS, recurring_in
from convkb.knowledge.strategies import Strategy
from convkb.memory.proposals import Proposal, proposals
from convkb.store import exchanges, items
from convkb.store.connection import Store
from convkb.text.times import Period

# What later answers, proposals and the profile are built from. Todos and questions have a page of their own.
_LASTING = ("decision", "preference", "remember", "lesson", "idea", "reflection", "need")
_LATEST_READ = 500
_PROPOSALS, _ITEMS, _INSIGHTS = 20, 8, 15


class Inbox(NamedTuple):
    proposals: list[tuple[Proposal, list[Quote]]]
    more_proposals: int
    strategies: list[tuple[Strategy, list[Quote]]]
    items: list[Finding]
    more_items: int
    insights: list[Finding]
    more_insights: int
    unsure: set[str]
    """Rules that count only once they are accepted."""
    unreviewed: int


def inbox(store: Store, env: Environment) -> Inbox:
    period, offered = Period.last_days(DEFAULT_DAYS, env.now), proposals(store, env)
    recurring = recurring_in(store, period, env.now)
    returning = [life for life in recurring if life.item.kind != "topic" and life.item.basis != Basis.CONFIRMED]
    # Words that already stand behind a proposal are not asked about twice.
    proposed = {proposal.id for proposal in offered}
    said = items.of_sorts(store, STATEMENTS, period, (State.OPEN, State.DOUBTED), _LATEST_READ, _LASTING)
    said = [item for item in said if item.challenged_by or (item.basis != Basis.CONFIRMED and item.key not in proposed)]
    said.sort(key=lambda item: not (item.challenged_by or (item.sort == Sort.RULE and item.doubts)))
    return Inbox(
        [(proposal, [Quote.of_exchange(x) for x in proposal.quotes[::-1]]) for proposal in offered[:_PROPOSALS]],
        len(offered[_PROPOSALS:]),
        [(each, each.evidence[::-1]) for each in strategies.current(store, env) if each.status == "pending"],
        [troubles.finding(store, life, env.now) for life in returning[:_ITEMS]],
        len(returning[_ITEMS:]),
        [statements.finding(store, item, env.now) for item in said[:_INSIGHTS]],
        len(said[_INSIGHTS:]),
        {item.id for item in said if item.state == State.DOUBTED},
        exchanges.unreviewed(store, period),
    )
