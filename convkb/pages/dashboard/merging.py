"""What an insight or a recurring item could be merged with."""

from typing import NamedTuple

from convkb.config.environment import Environment
from convkb.errors import BadInput
from convkb.kinds import STATEMENTS, Sort
from convkb.knowledge.findings import Finding
from convkb.knowledge.identify import identify
from convkb.language import tr
from convkb.pages.dashboard.paging import Paged, paged
from convkb.recall.show import finding_of
from convkb.store import items
from convkb.store.connection import Store
from convkb.store.insights import Insight
from convkb.store.items import Item
from convkb.text.similarity import likeness
from convkb.text.words import content_words

_COMPARED = 300


class MergeChoice(NamedTuple):
    subject: Finding
    paged: Paged[Finding]
    """Those of its own kind first, and the most alike first."""


def merge_choice(store: Store, env: Environment, id_: str, number: int = 1) -> MergeChoice:
    thing = identify(store, id_)
    item = next(iter(items.by_key(store, [thing.item])), None) if isinstance(thing, Insight) else thing
    if not isinstance(item, Item):
        raise BadInput(tr("只有洞察和反复出现的事可以合并。", "Only insights and recurring items can be merged."))
    sorts = [item.sort] if item.sort in STATEMENTS else [Sort.TROUBLE, Sort.ROUTINE]
    kinds, words = [item.kind] * (item.sort == Sort.REMARK), set(content_words(item.wording))
    others = [other for other in items.of_sorts(store, sorts, limit=_COMPARED, kinds=kinds) if other.key != item.key]
    others.sort(key=lambda other: (other.kind != item.kind, -likeness(words, set(content_words(other.wording)))))
    return MergeChoice(
        finding_of(store, item, env.now), paged(others, number, lambda other: finding_of(store, other, env.now))
    )
