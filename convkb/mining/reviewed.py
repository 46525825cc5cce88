"""Making what reviews said take effect on derived rows."""

from collections import Counter
from collections.abc import Collection
from datetime import tzinfo

from convkb.judge.criteria import Criteria
from convkb.language import tr
from convkb.store import exchanges, insight_updates, insights, matters, reviews, rules
from convkb.store.connection import Store
from convkb.store.exchanges import Exchange
from convkb.store.insight_updates import Closure, NewInsight
from convkb.store.reviews import Judgement
from convkb.text import keys
from convkb.text.periods import find_due
from convkb.text.times import local
from convkb.text.words import content_words

DOUBTED = "doubted"
"""In place of a scope: the rule does not rest on the person's own words."""
_CONFIDENCE = 0.9


def take_effect(store: Store, criteria: Criteria, zone: tzinfo | None, exchange_ids: Collection[int]) -> None:
    """Inside the caller's transaction."""
    covered = {exchange.key: exchange for exchange in exchanges.by_id(store, reviews.take_effect(store, exchange_ids))}
    if not covered:
        return
    ids = [exchange.id for exchange in covered.values()]
    judgements = reviews.of_exchanges(store, ids, ("rule", "insight", "finished"))
    guesses = {insight.key: insight for insight in insights.of_messages(store, ids, 0)}
    places: Counter[tuple[str, str]] = Counter()
    new = []
    for said in (judgement for judgement in judgements if judgement.kind != "finished"):
        kind = "preference" if said.kind == "rule" else said.state
        key = keys.make_key(keys.INSIGHT, said.message_key, kind, places[said.message_key, kind])
        places[said.message_key, kind] += 1
        qualifiers = guesses[key].qualifiers if key in guesses and said.kind == "insight" else ""
        if kind in criteria.kinds:
            new.append(_insight(key, kind, said, covered[said.message_key], qualifiers, criteria, zone))
    insight_updates.replace_reviewed(store, ids, new)
    finished = [Closure(j.item, covered[j.message_key].id, "done") for j in judgements if j.kind == "finished"]
    insight_updates.close(store, finished)
    insight_updates.settle(store, insight_updates.keys_on(store, ids) + insight_updates.keys_closed_by(store, ids))
    matters.regroup_later(store, covered)
    rules.owe(store, min(exchange.said_at for exchange in covered.values()))


def _insight(
    key: str, kind: str, said: Judgement, exchange: Exchange, qualifiers: str, criteria: Criteria, zone: tzinfo | None
) -> NewInsight:
    if said.kind == "rule":
        qualifiers = {"workspace": "standing project", DOUBTED: "standing pasted"}.get(said.state, "standing")
    due = find_due(f"{said.text} {said.quote}", local(exchange.said_at, zone)) if kind == "todo" else None
    return NewInsight(
        key,
        exchange.id,
        exchange.said_at,
        kind,
        _CONFIDENCE,
        said.quote or exchange.quote,
        said.text,
        tr("助手整理时记下的", "from a review"),
        qualifiers,
        due.isoformat() if due else None,
        "review",
        " ".join(dict.fromkeys(content_words(f"{said.quote}\n{said.text}", criteria.user_dictionary))),
        said.item if said.kind == "rule" else None,
    )
