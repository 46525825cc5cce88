"""The person's lasting rules, and those that they had to repeat."""

from datetime import datetime, tzinfo
from itertools import pairwise

from convkb.kinds import Basis, RuleState
from convkb.knowledge.findings import Finding, Quote
from convkb.knowledge.statements import replaced_by
from convkb.language import tr
from convkb.store import exchanges, messages, promotions, rules
from convkb.store.connection import Store
from convkb.store.insights import Insight
from convkb.store.rules import Rule
from convkb.text.times import Period, days_between, local

_QUOTES = 3
_A_CLARIFICATION = 10 / 24 / 60
"""In days. Said again within ten minutes, a rule is being explained and was not broken."""
_AS_STATUS = {RuleState.WITHDRAWN: "superseded", RuleState.DISMISSED: "dismissed"}


def in_force(store: Store, period: Period | None = None) -> list[Rule]:
    """The latest first; with a period, those said in it."""
    found = rules.in_states(store, [RuleState.IN_FORCE], period.stamps[0] if period else "")
    return [rule for rule in found if not period or any(period.holds(said.said_at) for said in rule.said)]


def checked(store: Store) -> list[Rule]:
    """The only ones that may instruct an assistant: guesses never do."""
    return [rule for rule in in_force(store) if rule.basis != Basis.GUESS]


def seemingly_withdrawn(store: Store) -> list[Rule]:
    """Reviewed rules that were ended by words which no review has seen yet."""
    ended = [rule for rule in rules.in_states(store, [RuleState.WITHDRAWN]) if rule.basis != Basis.GUESS]
    unseen = {x.id for x in exchanges.by_id(store, (rule.withdrawn_by or 0 for rule in ended)) if not x.review}
    return [rule for rule in ended if rule.withdrawn_by in unseen]


def occasions(rule: Rule, zone: tzinfo | None) -> list[Insight]:
    """Saying it thrice in one conversation on one day is one occasion."""
    firsts = {(said.session, local(said.said_at, zone).date()): said for said in reversed(rule.said)}
    return sorted(firsts.values(), key=lambda said: said.said_at)


def finding(store: Store, rule: Rule, now: datetime) -> Finding:
    quotes, times = [Quote.of_insight(said) for said in reversed(rule.said)], len(occasions(rule, now.tzinfo))
    remarks = [
        tr(f"只限 {rule.project}", f"only in {rule.project}") if rule.project and rule.said[-1].has("project") else "",
        tr(f"说过 {times} 次", f"said {times} times") if times > 1 else "",
    ]
    return Finding(
        rule.key,
        rule.said[-1].kind if rule.said[-1].kind in ("decision", "remember", "lesson") else "preference",
        rule.line,
        _AS_STATUS.get(RuleState(rule.state), "open"),
        rule.sessions[::-1],
        quotes[:_QUOTES],
        tr("，", ", ").join(filter(None, remarks)),
        tuple(map(Quote.of_message, messages.by_id(store, [rule.withdrawn_by or 0]).values())),
        replaced_by(store, rule.said),
        rule.basis,
        tuple(said.message for said in rule.said if said.message),
        times,
    )


def repeated(store: Store, period: Period | None, now: datetime) -> list[Finding]:
    """Rules that had to be said again in the period, with whether writing them into memory helped."""
    promoted = promotions.within(store, None)
    found = []
    for rule in in_force(store, period):
        pairs = pairwise(said.said_at for said in rule.said)
        repeats = [later for earlier, later in pairs if days_between(earlier, later) > _A_CLARIFICATION]
        if not any(period.holds(moment) if period else True for moment in repeats):
            continue
        cited = {said.message for said in rule.said}
        since = next((p.promoted_at for p in promoted if p.proposal == rule.key or (p.message_key or "") in cited), "")
        again = sum(moment > since for moment in repeats)
        if not since:
            outcome = tr("还没写进记忆", "not in memory yet")
        elif again:
            outcome = tr(f"写进记忆后又说了 {again} 次", f"{again} of them after it went into memory")
        else:
            outcome = tr("写进记忆后没再说过", "not since it went into memory")
        times = len(repeats) + 1
        remark = tr(f"说了 {times} 遍，{outcome}", f"said {times} times, {outcome}")
        found.append(finding(store, rule, now)._replace(remark=remark, frequency=times))
    return sorted(found, key=lambda each: -each.frequency)
