"""Writing insights, and working out their state from later messages, reviews and the person's verdicts."""

from collections import defaultdict
from collections.abc import Collection, Iterable
from typing import NamedTuple

from convkb.kinds import HURTING, KNOWLEDGE, Basis, RuleState, Status
from convkb.store import verdicts
from convkb.store.connection import IN, Store, listed
from convkb.store.verdicts import Standing, Verdict

REVIEWED_KINDS = ("decision", "todo", "lesson", "idea")
"""A review that lists insights replaces the guesses of these kinds."""
_ACCEPTED, _OVERRULED = 0.95, 0.5
_BASES = {"person": Basis.CONFIRMED, "assistant": Basis.REVIEWED, "review": Basis.REVIEWED}


class NewInsight(NamedTuple):
    key: str
    message_id: int | None
    said_at: str
    kind: str
    confidence: float
    quote: str
    subject: str
    rationale: str
    qualifiers: str
    due: str | None
    origin: str
    words: str
    item: str | None = None


class Closure(NamedTuple):
    insight_key: str
    message_id: int
    status: str


class _Facts(NamedTuple):
    key: str
    kind: str
    confidence: float
    origin: str
    repeats: str | None
    closed_as: str | None
    closed_at: str | None
    rule_state: str | None
    rule_basis: str | None
    trouble_status: str | None
    trouble_basis: str | None
    review_has_insights: bool | None
    """None if no review covers it."""


def add(store: Store, insights: Iterable[NewInsight]) -> None:
    store.run_many(
        """INSERT OR IGNORE INTO insights (key, message_id, said_at, kind, confidence, quote, subject, rationale,
            qualifiers, due, origin, words, item, basis, mined_kind, mined_confidence)
        VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9, ?10, ?11, ?12, ?13, ?14, ?4, ?5)""",
        ((*insight, _BASES.get(insight.origin, Basis.GUESS)) for insight in insights),
    )


def replace_reviewed(store: Store, message_ids: Collection[int], insights: list[NewInsight]) -> None:
    """A reviewed insight takes the key of the guess that it stands in for, and so the marks on it."""
    sql = f"DELETE FROM insights WHERE (message_id {IN} AND origin = 'review') OR key {IN}"
    store.run(sql, (listed(message_ids), listed(insight.key for insight in insights)))
    add(store, insights)


def close(store: Store, closures: Iterable[Closure]) -> None:
    store.run_many("INSERT OR REPLACE INTO closures VALUES (?, ?, ?)", closures)


def mark_linked(store: Store, rows: Iterable[tuple[str | None, int]]) -> None:
    """Each row is the key of the first insight that said the same, if any, and the insight's id."""
    store.run_many("UPDATE insights SET linked = 1, repeats = ? WHERE id = ?", rows)


def keys_on(store: Store, message_ids: Iterable[int], kinds: Collection[str] = ()) -> list[str]:
    sql = f"SELECT key FROM insights WHERE message_id {IN} AND (? OR +kind {IN})"
    return store.column(sql, (listed(message_ids), not kinds, listed(kinds)))


def keys_closed_by(store: Store, message_ids: Iterable[int]) -> list[str]:
    return store.column(f"SELECT insight_key FROM closures WHERE message_id {IN}", (listed(message_ids),))


def settle(store: Store, keys: Collection[str]) -> None:
    """The one place that decides an insight's kind, confidence, status and basis."""
    said: defaultdict[str, list[Verdict]] = defaultdict(list)
    for verdict in verdicts.on(store, keys):
        said[verdict.target].append(verdict)
    found = store.rows(
        _Facts,
        f"""SELECT i.key, i.mined_kind, i.mined_confidence, i.origin, i.repeats, c.status, m.sent_at, rules.state,
            rules.basis, t.status, t.basis, r.has_insights
        FROM insights i LEFT JOIN live_closures c ON c.insight_key = i.key LEFT JOIN messages m ON m.id = c.message_id
        LEFT JOIN sayings ON sayings.insight_key = i.key LEFT JOIN rules ON rules.key = sayings.rule
        LEFT JOIN exchanges x ON x.id = i.message_id LEFT JOIN reviews r ON r.key = x.review
        LEFT JOIN members ON members.exchange_id = x.id
        LEFT JOIN matters t ON t.id = members.matter_id AND t.kind = 'pain'
        WHERE i.key {IN} ORDER BY t.status IN ('open', 'unknown'), t.status = 'resolved', m.sent_at""",
        (listed(keys),),
    )
    # Of several rows the last counts: the latest closure, and the trouble that is least over.
    store.run_many(
        "UPDATE insights SET kind = ?, confidence = ?, status = ?, basis = ?, repeats = ? WHERE key = ?",
        (_settled(facts, said[facts.key]) for facts in {facts.key: facts for facts in found}.values()),
    )


def having_state(store: Store, keys: Iterable[str]) -> list[str]:
    """Those of the keys that a verdict, closure or rule points at: the others need no settling."""
    return store.column(
        """SELECT wanted.value FROM json_each(?) wanted
        WHERE EXISTS (SELECT 1 FROM verdicts WHERE target = wanted.value)
        OR EXISTS (SELECT 1 FROM closures WHERE insight_key = wanted.value)
        OR EXISTS (SELECT 1 FROM sayings WHERE insight_key = wanted.value)""",
        (listed(keys),),
    )


def _settled(facts: _Facts, said: list[Verdict]) -> tuple[object, ...]:
    standing = Standing.after(said)
    kind, confidence = standing.kind or facts.kind, facts.confidence
    inherited = facts.trouble_basis if kind in HURTING else facts.rule_basis
    basis = inherited or _BASES.get(facts.origin, Basis.GUESS)
    if standing.is_accepted or standing.kind:
        confidence, basis = max(confidence, _ACCEPTED), Basis.CONFIRMED
    elif confidence >= KNOWLEDGE and _is_overruled(facts) and not standing.ruling:
        confidence = _OVERRULED
    repeats = next((v.value or None for v in reversed(said) if v.verdict in ("same", "split")), facts.repeats)
    return kind, confidence, _status(kind, facts, standing), basis, repeats, facts.key


def _is_overruled(facts: _Facts) -> bool:
    if facts.origin != "rules" or facts.review_has_insights is None or facts.rule_basis == Basis.CONFIRMED:
        return False
    if facts.kind in HURTING:
        return facts.trouble_status is None
    return facts.kind == "preference" or bool(facts.review_has_insights and facts.kind in REVIEWED_KINDS)


def _status(kind: str, facts: _Facts, standing: Standing) -> str:
    """A rule or trouble has taken the verdicts on its insights into account already."""
    if kind in HURTING and facts.trouble_status and not standing.is_dismissed:
        return {Status.RESOLVED: "done", Status.DISMISSED: "dismissed"}.get(Status(facts.trouble_status), "open")
    if facts.rule_state in (RuleState.DISMISSED, RuleState.WITHDRAWN):
        return "dismissed" if facts.rule_state == RuleState.DISMISSED else "superseded"
    if standing.is_dismissed and not facts.rule_state:
        return "dismissed"
    if standing.ruling and standing.ruling.verdict == "done":
        return "done"
    # What the person reopened can be closed again by a later message.
    is_closed = (facts.closed_at or "") > (standing.ruling.decided_at if standing.ruling else "")
    is_only_repeated = facts.rule_state and facts.closed_as == "superseded"
    return facts.closed_as if facts.closed_as and is_closed and not is_only_repeated else "open"
