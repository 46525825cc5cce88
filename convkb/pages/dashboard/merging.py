"""What an insight or a recurring item could be merged with."""

from functools import partial
from typing import NamedTuple

from convkb.config.environment import Environment
from convkb.errors import BadInput
from convkb.knowledge import statements
from convkb.knowledge.findings import Finding
from convkb.knowledge.identify import identify
from convkb.language import tr
from convkb.pages.dashboard.lists import Paged, paged, whole_finding
from convkb.store import insights, matters
from convkb.store.connection import Store
from convkb.store.insights import Insight
from convkb.store.matters import Matter
from convkb.text.similarity import likeness
from convkb.text.words import content_words

_COMPARED = 300


class MergeChoice(NamedTuple):
    subject: Finding
    paged: Paged[Finding]
    """Those of its own kind first, and the most alike first."""


def merge_choice(store: Store, env: Environment, id_: str, number: int = 1) -> MergeChoice:
    thing = identify(store, id_)
    if isinstance(thing, Matter):
        return _among_items(store, env, thing, number)
    if isinstance(thing, Insight):
        return _among_insights(store, env, thing, number)
    raise BadInput(tr("只有洞察和反复出现的事可以合并。", "Only insights and recurring items can be merged."))


def _among_items(store: Store, env: Environment, item: Matter, number: int) -> MergeChoice:
    finding = partial(whole_finding, store, env)
    others = [other for other in matters.seen_in(store, None) if other.id != item.id][:_COMPARED]
    words = set(content_words(item.title))
    others.sort(key=lambda other: (other.kind != item.kind, -likeness(words, set(content_words(other.title)))))
    return MergeChoice(finding(item), paged(others, number, finding))


def _among_insights(store: Store, env: Environment, insight: Insight, number: int) -> MergeChoice:
    def finding(group: list[Insight]) -> Finding:
        return statements.finding(store, group, env.now.date())

    latest = insights.within(store, None, (insight.kind,), latest=_COMPARED)
    groups = statements.merged(other for other in latest if other.group_key != insight.group_key)
    words = set(insight.words.split())
    groups.sort(key=lambda group: -likeness(words, set(group[-1].words.split())))
    return MergeChoice(finding([insight]), paged(groups, number, finding))
