"""What waits for the person's word: memory proposals, strategies, and what was mined lately."""

from typing import NamedTuple

from convkb.config.environment import Environment
from convkb.knowledge import statements, strategies
from convkb.knowledge.findings import Finding, Quote
from convkb.knowledge.recurring import DEFAULT_DAYS, recurring_in
from convkb.knowledge.strategies import Strategy
from convkb.memory.proposals import PROPOSAL, Proposal, proposals
from convkb.mining.items import item_key
from convkb.pages.dashboard.history import evidence_of
from convkb.pages.dashboard.merging import item_finding
from convkb.store import insights, promotions, verdicts
from convkb.store.connection import Store
from convkb.store.insights import KNOWLEDGE
from convkb.text import keys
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


def inbox(store: Store, env: Environment) -> Inbox:
    period, offered = Period.last_days(DEFAULT_DAYS, env.now), proposals(store, env)
    accepted = {verdict.target for verdict in verdicts.on_keys_of(store, keys.RECURRING) if verdict.verdict == "accept"}
    items = [
        entry.item
        for entry in recurring_in(store, period, env.now)
        if entry.item.kind != "topic" and accepted.isdisjoint(item_key(episode) for episode in entry.episodes)
    ]
    groups = _unreviewed(store, period, _proposed_messages(store, period, offered))
    return Inbox(
        [(proposal, [Quote.of_insight(said) for said in proposal.quotes[::-1]]) for proposal in offered[:_PROPOSALS]],
        len(offered[_PROPOSALS:]),
        [(strategy, evidence_of(strategy)) for strategy in strategies.current(store) if strategy.status == "pending"],
        [item_finding(store, item) for item in items[:_ITEMS]],
        len(items[_ITEMS:]),
        [statements.finding(store, group, env.now.date()) for group in groups[:_INSIGHTS]],
        len(groups[_INSIGHTS:]),
        {group[-1].key for group in groups if group[-1].confidence < KNOWLEDGE},
    )


def _proposed_messages(store: Store, period: Period, offered: list[Proposal]) -> set[str | None]:
    """Behind a proposal that waits, was written or was declined. A proposal is named after its first message."""
    settled = [verdict.target for verdict in verdicts.on_keys_of(store, PROPOSAL)]
    settled += (promotion.proposal for promotion in promotions.within(store, period))
    return {said.message for proposal in offered for said in proposal.quotes} | {keys.MESSAGE + p[1:] for p in settled}


def _unreviewed(store: Store, period: Period, proposed: set[str | None]) -> list[list[insights.Insight]]:
    """Latest first. Words that already stand behind a proposal are not asked about twice."""
    found = insights.within(store, period, _LASTING, _WORTH_ASKING, ("open",), _LATEST_READ)
    # Of two readings of the same words, only the surer is asked about.
    surest = {(i.message, i.quote): i for i in sorted(found, key=lambda insight: insight.confidence)}
    judged = {v.target for v in verdicts.on(store, (i.key for i in found)) if v.verdict in ("accept", "kind")}
    return [
        group
        for group in statements.merged(insight for insight in surest.values() if insight.origin != "person")
        if not any(insight.key in judged or (insight.message and insight.message in proposed) for insight in group)
    ]
