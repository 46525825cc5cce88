"""The person's lasting rules, and those that they had to repeat."""

from datetime import datetime
from itertools import pairwise

from convkb.kinds import Basis, Sort, State
from convkb.knowledge import statements
from convkb.knowledge.findings import Finding
from convkb.language import tr
from convkb.store import entries, items, promotions
from convkb.store.connection import Store
from convkb.store.items import Item
from convkb.store.promotions import Promotion
from convkb.text import similarity
from convkb.text.times import Period, days_between
from convkb.text.words import content_words

_A_CLARIFICATION_DAYS = 30 / 24 / 60
"""Said again within half an hour, a rule is being explained and was not broken."""
_SAME_RULE = 0.7
"""The share of a new wording's words that the old one must have had, or else the rule was extended."""


def in_force(store: Store, period: Period | None = None) -> list[Item]:
    """Return the rules in force, the latest first; with a period, those said in it."""
    return items.of_sorts(store, [Sort.RULE], period, [State.OPEN])


def promotions_of(store: Store, rule: Item) -> list[Promotion]:
    """Return the times that it was written to a memory, and not taken out again by `undo`."""
    keys = [rule.key, *items.keys_of(store, [rule.key])]
    return [promotion for promotion in promotions.within(store, None) if promotion.proposal in keys]


def repeated(store: Store, period: Period | None, now: datetime) -> list[Finding]:
    """Return the rules that had to be said again in the period, with whether writing them into memory helped."""
    found = []
    for rule in in_force(store, period):
        repeats = _repeated_at(store, rule)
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


def _repeated_at(store: Store, rule: Item) -> list[str]:
    """Return the moments at which the rule was said again, leaving out those that explain it or add to it."""
    again = [b for a, b in pairwise(rule.said) if days_between(a.said_at, b.said_at) > _A_CLARIFICATION_DAYS]
    told = entries.of_items(store, [rule.key, *items.keys_of(store, [rule.key])]) if again else []
    worded = sorted((entry for entry in told if entry.basis == Basis.REVIEWED and entry.wording), key=lambda e: e.at)
    extended = {
        new.message_key
        for old, new in pairwise(worded)
        if similarity.coverage(set(content_words(new.wording or "")), set(content_words(old.wording or "")))
        < _SAME_RULE
    }
    return [said.said_at for said in again if said.key not in extended]
