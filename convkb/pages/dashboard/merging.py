"""What an insight or a recurring item could be merged with."""

from typing import NamedTuple

from convkb.config.environment import Environment
from convkb.errors import BadInput
from convkb.knowledge import statements
from convkb.knowledge.findings import Finding
from convkb.knowledge.identify import identify
from convkb.language import tr
from convkb.recall.show import life_of
from convkb.store import episodes, insights, recurring_items
from convkb.store.connection import Store
from convkb.store.insights import Insight
from convkb.store.recurring_items import Item
from convkb.text.similarity import likeness
from convkb.text.words import content_words

_COMPARED = 300
_OFFERED = 12


class Choice(NamedTuple):
    subject: Finding
    candidates: list[Finding]
    """The most alike first."""


def merge_choice(store: Store, env: Environment, id_: str) -> Choice:
    thing = identify(store, id_)
    if isinstance(thing, Item):
        return _among_items(store, thing)
    if isinstance(thing, Insight):
        return _among_insights(store, env, thing)
    raise BadInput(tr("只有洞察和反复出现的事可以合并。", "Only insights and recurring items can be merged."))


def item_finding(store: Store, item: Item) -> Finding:
    """With the words of its first and its latest occurrence."""
    members = [episode for episode in episodes.of_items(store, [item.id]) if episode.counted]
    quotes = [stage.quotes[0] for stage in life_of(store, item, members[:1] + members[1:][-1:])]
    remark = tr(f"出现过 {item.session_count} 次", f"in {item.session_count} conversations")
    return Finding(item.key, item.kind, item.title, item.status, [], quotes, remark)


def _among_items(store: Store, item: Item) -> Choice:
    others = [other for other in recurring_items.seen_in(store, None) if other.id != item.id]
    others = sorted(others, key=lambda other: other.last_seen, reverse=True)[:_COMPARED]
    words = set(content_words(item.title))
    others.sort(key=lambda other: (-likeness(words, set(content_words(other.title))), other.kind != item.kind))
    return Choice(item_finding(store, item), [item_finding(store, other) for other in others[:_OFFERED]])


def _among_insights(store: Store, env: Environment, insight: Insight) -> Choice:
    latest = insights.within(store, None, (insight.kind,), latest=_COMPARED)
    groups = statements.merged(other for other in latest if other.first_key != insight.first_key)
    words, today = set(insight.words.split()), env.now.date()
    groups.sort(key=lambda group: -likeness(words, set(group[-1].words.split())))
    return Choice(
        statements.finding(store, [insight], today), [statements.finding(store, g, today) for g in groups[:_OFFERED]]
    )
