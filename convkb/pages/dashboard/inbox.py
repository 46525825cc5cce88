"""What waits for the person's word: memory proposals, strategies, and what was mined lately."""

from typing import NamedTuple

from convkb.config.environment import Environment
from convkb.kinds import KNOWLEDGE, Basis
from convkb.knowledge import statements, strategies, troubles
from convkb.knowledge.findings import Finding, Quote
from convkb.knowledge.recurring import DEFAULT_DAYS, recurring_in
from convkb.knowledge.strategies import Strategy
from convkb.memory.proposals import Proposal, proposals
from convkb.pages.dashboard.history import evidence_of
from convkb.store import exchanges, insights
from convkb.store.connection import Store
from convkb.text.times import Period

# What later answers, proposals and the profile are built from. Todos and questions have a page of their own.
_LASTING = ("decision", "preference", "remember", "lesson", "idea", "reflection", "need")
_WORTH_ASKING = 0.5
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
    """Insights that count as knowledge only once they are accepted."""
    unreviewed: int


def inbox(store: Store, env: Environment) -> Inbox:
    period, offered = Period.last_days(DEFAULT_DAYS, env.now), proposals(store, env)
    recurring = recurring_in(store, period, env.now)
    items = [life for life in recurring if life.item.kind != "topic" and life.item.basis != Basis.CONFIRMED]
    groups = _unconfirmed(store, period, {proposal.id for proposal in offered})
    return Inbox(
        [(proposal, [Quote.of_insight(said) for said in proposal.quotes[::-1]]) for proposal in offered[:_PROPOSALS]],
        len(offered[_PROPOSALS:]),
        [(strategy, evidence_of(strategy)) for strategy in strategies.current(store) if strategy.status == "pending"],
        [troubles.finding(store, life, env.now) for life in items[:_ITEMS]],
        len(items[_ITEMS:]),
        [statements.finding(store, group, env.now.date()) for group in groups[:_INSIGHTS]],
        len(groups[_INSIGHTS:]),
        {group[-1].key for group in groups if group[-1].confidence < KNOWLEDGE},
        exchanges.unreviewed(store, period),
    )


def _unconfirmed(store: Store, period: Period, proposed: set[str]) -> list[list[insights.Insight]]:
    """Latest first. Words that already stand behind a proposal are not asked about twice."""
    found = insights.within(store, period, _LASTING, _WORTH_ASKING, ("open",), _LATEST_READ)
    # Of two readings of the same words, only the surer is asked about.
    surest = {(i.message, i.quote): i for i in sorted(found, key=lambda insight: insight.confidence)}
    return [
        group
        for group in statements.merged(insight for insight in surest.values() if insight.origin != "person")
        if not any(insight.basis == Basis.CONFIRMED or insight.rule in proposed for insight in group)
    ]
