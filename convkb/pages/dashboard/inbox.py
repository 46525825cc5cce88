"""What waits for the person's word: memory proposals, strategies, and what was mined lately."""

from typing import NamedTuple

from convkb.config.environment import Environment
from convkb.kinds import STATEMENTS, Basis, Sort, State
from convkb.knowledge import statements, strategies, troubles
from convkb.knowledge.findings import Finding, Quote
from convkb.knowledge.guesses import stands_alone
from convkb.knowledge.recurring import DEFAULT_DAYS
from convkb.knowledge.strategies import Strategy
from convkb.memory.proposals import Proposal, proposals
from convkb.store import exchanges, items
from convkb.store.connection import Store
from convkb.store.items import Item
from convkb.text.times import Period

# What later answers, proposals and the profile are built from. Todos and questions have a page of their own.
_LASTING = ("decision", "preference", "remember", "lesson", "idea", "reflection", "need")
_LATEST_READ = 500


class Inbox(NamedTuple):
    period: Period
    questions: list[tuple[Item, Finding]]
    """Rules that are doubted, or that later words seem to take back."""
    proposals: list[tuple[Proposal, list[Quote]]]
    strategies: list[tuple[Strategy, list[Quote]]]
    items: list[Finding]
    insights: list[Finding]
    unreviewed: int


def inbox(store: Store, env: Environment) -> Inbox:
    """Return all that waits for the person. The page shows each list a part at a time."""
    period, offered = Period.last_days(DEFAULT_DAYS, env.now), proposals(store, env)
    recurring = troubles.returning(store, period, env.now)
    returning = [tally for tally in recurring if tally.item.kind != "topic" and tally.item.basis != Basis.CONFIRMED]
    rules = items.of_sorts(store, [Sort.RULE], None, (State.OPEN, State.DOUBTED), _LATEST_READ)
    unsure = [rule for rule in rules if _is_a_question(rule, period)]
    # Nothing is asked about twice.
    asked = {proposal.id for proposal in offered} | {rule.key for rule in unsure}
    said = items.of_sorts(store, STATEMENTS, period, [State.OPEN], _LATEST_READ, _LASTING)
    said = [item for item in said if item.basis != Basis.CONFIRMED and item.key not in asked and stands_alone(item)]
    return Inbox(
        period,
        [
            (rule, statements.finding(store, rule, env.now))
            for rule in sorted(unsure, key=lambda r: r.basis == Basis.GUESS)
        ],
        [(proposal, [Quote.of_exchange(x) for x in proposal.quotes[::-1]]) for proposal in offered],
        [(each, each.evidence[::-1]) for each in strategies.current(store, env) if each.status == "pending"],
        [troubles.finding(store, tally, env.now) for tally in returning],
        [statements.finding(store, item, env.now) for item in said],
        exchanges.unreviewed(store, period),
    )


def _is_a_question(rule: Item, lately: Period) -> bool:
    """Return whether the person has to settle a rule. One that was only said in passing is soon let go."""
    if rule.state != State.DOUBTED:
        return bool(rule.challenged_by)
    return rule.basis != Basis.GUESS or rule.last_seen >= lately.stamps[0]
