"""Grouping episodes by subject. Whether a group hurts is asked afterwards, in `items`."""

import heapq
import math
from collections import Counter

from convkb.config.environment import Environment
from convkb.store import episodes, recurring_items
from convkb.store.connection import Store
from convkb.text.tokens import any_word, word_tokens


def link(store: Store, env: Environment) -> None:
    new = episodes.unlinked(store)
    if not new:
        return
    episodes.mark_linked(store, [(e.id, word_tokens(list(e.words())[:20])) for e in new])
    for e in new:
        w = e.words()
        counts, total = episodes.word_counts(store, w), episodes.total(store)
        others = episodes.by_id(store, episodes.latest_with(store, any_word(list(w)[:12]), e.id, 20)) if w else []

        def sim(o):
            v = o.words()
            return sum(w[k] * v[k] for k in w.keys() & v.keys()) / math.sqrt(
                sum(x * x for x in w.values()) * sum(x * x for x in v.values())
            )

        best = max(others, key=sim, default=None)
        if best and sim(best) > 0.15:
            recurring_items.assign(store, [e.id, best.id], best.item_id or recurring_items.new_group(store))
