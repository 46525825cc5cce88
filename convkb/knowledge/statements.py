"""Insights as findings: said once or many times, with what they replaced and what closed them."""

from collections.abc import Iterable
from datetime import date

from convkb.kinds import Basis, kind_order
from convkb.knowledge.findings import Finding, Quote, sessions_of
from convkb.language import tr
from convkb.store import insights, messages, rules
from convkb.store.connection import Store
from convkb.store.insights import Insight
from convkb.text.display import one_line

_QUOTES = 3
_LONGEST_CHAIN = 10


def merged(found: Iterable[Insight]) -> list[list[Insight]]:
    """One group for each thing said, latest first. A turn that is both a rule and a request to remember counts once."""
    groups: dict[str, list[Insight]] = {}
    quoted = set()
    for insight in sorted(found, key=lambda insight: (insight.said_at, kind_order(insight.kind))):
        if (said := (insight.message, insight.rule or insight.quote)) not in quoted:
            quoted.add(said)
            groups.setdefault(insight.group_key, []).append(insight)
    return sorted(groups.values(), key=lambda group: group[-1].said_at, reverse=True)


def finding(store: Store, group: list[Insight], today: date) -> Finding:
    latest = group[-1]
    quotes = [Quote.of_insight(insight) for insight in reversed(group)]
    closing = _closing(store, latest)
    line = next((rule.line for rule in rules.by_key(store, [latest.rule])), "") if latest.rule else ""
    return Finding(
        latest.key,
        latest.kind,
        line or one_line(latest.subject or latest.quote, 60),
        latest.status,
        sessions_of(quotes),
        quotes[:_QUOTES],
        tr("，", ", ").join(remarks(group, today)),
        closing,
        replaced_by(store, [latest]) if latest.kind != "resolved" else (),
        latest.basis,
    )


def replaced_by(store: Store, said: list[Insight]) -> tuple[Quote, ...]:
    """The last wording of each thing that these words took back. Once they are reviewed, guesses are left out."""
    ended = (
        old
        for insight in said
        if insight.message_id
        for old in insights.closed_by(store, insight.message_id)
        if old.status == "superseded" and (old.basis != Basis.GUESS or insight.origin != "review")
    )
    return tuple(dict.fromkeys(map(Quote.of_insight, {old.group_key: old for old in ended}.values())))


def in_force(store: Store, insight: Insight) -> Insight:
    """The statement that stands today in place of one that was reversed."""
    for _ in range(_LONGEST_CHAIN):
        message_id = insights.closing_message_id(store, insight) if insight.status == "superseded" else None
        later = insights.of_messages(store, [message_id]) if message_id else []
        successor = next((i for i in later if i.kind == "decision"), None) or next(iter(later), None)
        if successor is None:
            break
        insight = successor
    return insight


def _closing(store: Store, insight: Insight) -> tuple[Quote, ...]:
    message_id = insights.closing_message_id(store, insight) if insight.status != "open" else None
    return tuple(map(Quote.of_message, messages.by_id(store, [message_id]).values())) if message_id else ()


def remarks(group: list[Insight], today: date) -> Iterable[str]:
    latest, sessions = group[-1], len({insight.session for insight in group})
    if latest.due and latest.status == "open":
        is_late = latest.due < today.isoformat()
        yield tr(f"{latest.due} 到期", f"due {latest.due}") + (tr("，已过期", ", overdue") if is_late else "")
    if latest.has("one-off"):
        yield tr("只是这一次", "this time only")
    if latest.has("project") and latest.project:
        yield tr(f"只限 {latest.project}", f"only in {latest.project}")
    if sessions > 1:
        yield tr(f"说过 {sessions} 次", f"said {sessions} times")
        if latest.kind == "question":
            yield tr("需要专门重讲", "needs explaining afresh")
