"""Long lists, a page at a time: what a search finds, and what is finished or dismissed."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

from convkb.config.environment import Environment
from convkb.kinds import Sort, State
from convkb.knowledge.findings import Finding, Quote
from convkb.memory.proposals import declined_imports
from convkb.pages.dashboard.loose_ends import FINISHABLE
from convkb.pages.dashboard.paging import Paged, paged
from convkb.profile.portrait import habits
from convkb.recall.search import Hit, search
from convkb.recall.show import finding_of
from convkb.store import items, notes
from convkb.store.connection import Store
from convkb.store.search_index import Scope

_MOST_HITS = 1000
_LATEST_READ = 2000


class SearchHits(NamedTuple):
    paged: Paged[Hit]
    conversations: int
    is_cut: bool
    """Whether there are more hits than were counted."""


def search_hits(store: Store, words: str, number: int = 1) -> SearchHits:
    results = search(store, words, Scope(), _MOST_HITS)
    hits = sorted(results.items, key=lambda hit: hit.sent_at, reverse=True)
    return SearchHits(paged(hits, number, lambda hit: hit), len({hit.session for hit in hits}), results.has_more)


def closed(store: Store, env: Environment, dismissed: bool, number: int = 1) -> Paged[Finding]:
    """Return what was dismissed, or else what is finished. The latest to have ended comes first."""
    ended = items.of_sorts(store, tuple(Sort), None, [State.DISMISSED if dismissed else State.DONE], _LATEST_READ)
    made: list[tuple[str, Callable[[], Finding]]] = [
        (item.changed_at, partial(finding_of, store, item, env.now))
        for item in ended
        if dismissed or item.sort in (Sort.TROUBLE, Sort.ROUTINE, Sort.WORK) or item.kind in FINISHABLE
    ]
    if dismissed:
        wrong = habits(store, env, dismissed=True)
        made += ((h.evidence[0].sent_at, partial(_line, h.habit, h.text, h.evidence[:1])) for h in wrong)
        made += ((note.about_at, partial(_line, note.key, note.text, [])) for note in notes.dismissed(store, "trait"))
        made += ((line.imported_at, partial(_line, line.key, line.text, [])) for line in declined_imports(store))
    return paged(sorted(made, key=lambda pair: pair[0], reverse=True), number, lambda pair: pair[1]())


def _line(id_: str, text: str, quotes: list[Quote]) -> Finding:
    return Finding(id_, "line", text, State.DISMISSED, [], quotes, basis="")
