"""Turning the insights of each turn into entries: a rule, a todo, a decision or a remark. No other turn is read.

A review takes the place of these guesses, with two exceptions. What the person explicitly asked to have remembered
stays, since a reviewer's silence must not erase it, and so does whatever somebody has marked.
"""

from collections import defaultdict
from collections.abc import Iterator
from datetime import tzinfo

from convkb.judge import lasting
from convkb.judge.criteria import Criteria
from convkb.judge.instructions import instructs
from convkb.kinds import HURTING, KNOWLEDGE, RULES, Basis, State
from convkb.store import entries, exchanges, insights, promotions
from convkb.store.connection import Store
from convkb.store.entries import Entry, Stage
from convkb.store.exchanges import Exchange
from convkb.store.insights import Insight
from convkb.text import keys
from convkb.text.times import local

_NO_ITEM = (*HURTING, "resolved", "money")
"""A complaint belongs to its trouble, and the others have no state to keep."""
_REVIEWED_KINDS = ("decision", "todo", "lesson", "idea")
"""A review that lists insights takes the place of the guesses of these kinds."""
_BASES = {"person": Basis.CONFIRMED, "assistant": Basis.REVIEWED}


def make(store: Store, sources: list[str], criteria: Criteria, zone: tzinfo | None) -> set[str]:
    """Make the claims on these exchanges and notes, and return the keys of their items."""
    by_source: defaultdict[str, list[Insight]] = defaultdict(list)
    for insight in insights.as_mined(store, sources):
        by_source[insight.source].append(insight)
    held = {exchange.key: exchange for exchange in exchanges.by_key(store, by_source)}
    marked = entries.acted_on(
        store, (key for found in by_source.values() for i in found for key in (i.key, _rule_key(i)))
    )
    recorded: defaultdict[str, list[Entry]] = defaultdict(list)
    for entry in entries.on_sources(store, (key for key, exchange in held.items() if exchange.reviewed_at)):
        if entry.cites and entry.basis == Basis.REVIEWED:
            recorded[entry.source].append(entry)
    new = list(_promoted(store, set(sources)))
    for source, found in by_source.items():
        new += _claims(found, held.get(source), {entry.item[0] for entry in recorded[source]}, marked, criteria, zone)
    return entries.add_mined(store, Stage.CLAIMS, new)


def claim_of(insight: Insight) -> Entry:
    """Return the entry that makes an insight an item of its own."""
    basis = _BASES.get(insight.origin, Basis.GUESS)
    details = {
        "about": insight.subject,
        "qualifiers": insight.qualifiers,
        "due": insight.due,
        "confidence": insight.confidence,
    }
    return Entry(
        insight.key,
        basis,
        insight.message or "",
        insight.key,
        made_at="" if basis == Basis.GUESS else insight.said_at,
        dated=None if insight.message else insight.said_at,
        cites=True,
        quote=insight.quote,
        kind=insight.kind,
        wording=insight.quote,
        state=State.DONE if insight.has("answered") else None,
        details={name: value for name, value in details.items() if value},
    )


def _claims(
    found: list[Insight],
    exchange: Exchange | None,
    reviewed: set[str],
    marked: set[str],
    criteria: Criteria,
    zone: tzinfo | None,
) -> Iterator[Entry]:
    """Yield the claims of one turn. `reviewed` has the first letters of the keys that reviews cite it for."""
    known = [insight for insight in found if insight.confidence >= KNOWLEDGE or insight.key in marked]
    statement = _statement(known, exchange, criteria, zone)
    is_guess = statement and statement.insight.origin not in _BASES and _rule_key(statement.insight) not in marked
    if statement and is_guess and exchange and exchange.reviewed_at:
        statement = statement if statement.reason == "asked" and keys.RULE not in reviewed else None
    if statement:
        yield _rule(statement, known)
    for insight in found:
        is_in_rule = insight.kind in RULES and (statement or keys.RULE in reviewed)
        if statement and (is_in_rule or insight is statement.insight) and insight.kind not in HURTING:
            if insight.key in marked:
                yield Entry(insight.key, Basis.GUESS, insight.message or "", insight.key, joins=_rule_key(insight))
        elif insight.key in marked or (insight.origin in _BASES and not is_in_rule):
            yield claim_of(insight)
        elif insight in known and insight.kind not in _NO_ITEM and not is_in_rule:
            is_work = insight.kind == "todo" and keys.WORK in reviewed
            if not (is_work or _is_overruled(insight, exchange)):
                yield claim_of(insight)


def _statement(
    known: list[Insight], exchange: Exchange | None, criteria: Criteria, zone: tzinfo | None
) -> lasting.Statement | None:
    group = [i for i in known if i.kind in lasting.KINDS or (i.kind in lasting.CORRECTIONS and instructs(i.quote))]
    if not group:
        return None
    likely, kinds = exchange.instructs if exchange else 0, {insight.kind for insight in known}
    return lasting.statement_in(group, kinds, likely, criteria, local(group[0].said_at, zone))


def _rule(statement: lasting.Statement, known: list[Insight]) -> Entry:
    insight = statement.insight
    is_a_wish = insight.kind != "lesson" and any(other.kind in ("preference", *lasting.CORRECTIONS) for other in known)
    details: dict[str, object] = {
        "scope": lasting.scope_of(statement),
        "reason": statement.reason,
        "qualifiers": insight.qualifiers,
    }
    details["confidence"] = insight.confidence
    return claim_of(insight)._replace(
        item=_rule_key(insight),
        insight_key=insight.key if insight.kind not in HURTING else "",
        kind="preference" if is_a_wish else insight.kind,
        wording=statement.line,
        state=None,
        details=details,
    )


def _rule_key(insight: Insight) -> str:
    return keys.RULE + insight.source[1:]


def _is_overruled(insight: Insight, exchange: Exchange | None) -> bool:
    if not exchange or not exchange.reviewed_at:
        return False
    return insight.kind == "preference" or (exchange.insights_reviewed and insight.kind in _REVIEWED_KINDS)


def _promoted(store: Store, sources: set[str]) -> Iterator[Entry]:
    """Yield the person's yes to each line that they had written to memory."""
    for promotion in promotions.within(store, None):
        if (promotion.message_key or promotion.insight_key) in sources:
            yield Entry(
                promotion.proposal,
                Basis.CONFIRMED,
                promotion.message_key or "",
                "" if promotion.message_key else promotion.insight_key or "",
                made_at=promotion.promoted_at,
                cites=bool(promotion.message_key) or None,
                wording=promotion.text,
                details={"scope": promotion.scope},
            )
