"""What an insight or a recurring item could be merged with."""

from typing import NamedTuple

from convkb.config.environment import Environment
from convkb.errors import BadInput
from convkb.knowledge import statements, troubles
from convkb.knowledge.findings import Finding
from convkb.knowledge.identify import identify
from convkb.knowledge.recurring import lives_of
from convkb.language import tr
from convkb.store import insights, matters
from convkb.store.connection import Store
from convkb.store.insights import Insight
from convkb.store.matters import Matter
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
    if isinstance(thing, Matter):
        return _among_items(store, env, thing)
    if isinstance(thing, Insight):
        return _among_insights(store, env, thing)
    raise BadInput(tr("只有洞察和反复出现的事可以合并。", "Only insights and recurring items can be merged."))


def _among_items(store: Store, env: Environment, item: Matter) -> Choice:
    others = [other for other in matters.seen_in(store, None) if other.id != item.id][:_COMPARED]
    words = set(content_words(item.title))
    others.sort(key=lambda other: (-likeness(words, set(content_words(other.title))), other.kind != item.kind))
    found = [troubles.finding(store, life, env.now) for life in lives_of(store, [item, *others[:_OFFERED]], env.now)]
    return Choice(found[0], found[1:])


def _among_insights(store: Store, env: Environment, insight: Insight) -> Choice:
    latest = insights.within(store, None, (insight.kind,), latest=_COMPARED)
    groups = statements.merged(other for other in latest if other.group_key != insight.group_key)
    words, today = set(insight.words.split()), env.now.date()
    groups.sort(key=lambda group: -likeness(words, set(group[-1].words.split())))
    return Choice(
        statements.finding(store, [insight], today), [statements.finding(store, g, today) for g in groups[:_OFFERED]]
    )
