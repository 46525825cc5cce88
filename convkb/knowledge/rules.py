"""The person's lasting rules, and those that they had to repeat."""

from datetime import datetime
from itertools import pairwise

from convkb.kinds import Sort, State
from convkb.knowledge import statements
from convkb.knowledge.findings import Finding
from convkb.language import tr
from convkb.store import items, promotions
from convkb.store.connection import Store
from convkb.store.items import Item
from convkb.store.promotions import Promotion
from convkb.text.times import Period, days_between

_A_CLARIFICATION_DAYS = 10 / 24 / 60
"""Said again within ten minutes, a rule is being explained and was not broken."""


def in_force(store: Store, period: Period | None = None) -> list[Item]:
    """Return them, the latest first; with a period, those said in it."""
    return items.of_sorts(store, [Sort.RULE], period, [State.OPEN])


def promotions_of(store: Store, rule: Item) -> list[Promotion]:
    """Return the times that it was written to a memory, and not taken out again by `undo`."""
    keys = [rule.key, *items.keys_of(store, [rule.key])]
    return [promotion for promotion in promotions.within(store, None) if promotion.proposal in keys]


def repeated(store: Store, period: Period | None, now: datetime) -> list[Finding]:
    """Return the rules that had to be said again in the period, with whether writing them into memory helped."""
    found = []
    for rule in in_force(store, period):
        pairs = pairwise(said.said_at for said in rule.said)
        repeats = [later for earlier, later in pairs if days_between(earlier, later) > _A_CLARIFICATION_DAYS]
        if not any(period.holds(moment) if period else True for moment in repeats):
            continue
        since = next((promotion.promoted_at for promotion in promotions_of(store, rule)), "")
        again = sum(moment > since for moment in repeats)
        if not since:
            outcome = tr("还没写进记忆", "not in memory yet")
        elif again:
            outcome = tr(f"写进记忆后又说了 {again} 次", f"{again} of them after it went into memory")
        else:
            outcome = tr("写进记忆后没再说过", "not since it went into memory")
        times = len(repeats) + 1
        remark = tr(f"说了 {times} 遍，{outcome}", f"said {times} times, {outcome}")
        found.append(statements.finding(store, rule, now)._replace(remark=remark, frequency=times))
    return sorted(found, key=lambda each: -each.frequency)
