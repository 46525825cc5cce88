"""Long lists, a page at a time: what a search finds, and what is finished or dismissed."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Generic, NamedTuple, TypeVar

from convkb.config.environment import Environment
from convkb.kinds import HURTING, KNOWLEDGE, RuleState, Status
from convkb.knowledge import rules, statements, troubles, work
from convkb.knowledge.findings import Finding, Quote
from convkb.knowledge.recurring import lives_of
from convkb.memory.proposals import declined_imports
from convkb.pages.dashboard.loose_ends import FINISHABLE
from convkb.profile.portrait import habits
from convkb.recall.search import Hit, search
from convkb.store import insights, matters, notes
from convkb.store import rules as stored_rules
from convkb.store.connection import Store
from convkb.store.matters import Matter
from convkb.store.search_index import Scope

Entry = TypeVar("Entry")
Listed = TypeVar("Listed")
_ON_A_PAGE = 20
_MOST_HITS = 1000
_LATEST_READ = 2000


class Paged(NamedTuple, Generic[Listed]):
    entries: Sequence[Listed]
    number: int
    pages: int
    total: int


class SearchHits(NamedTuple):
    paged: Paged[Hit]
    conversations: int
    is_cut: bool
    """Whether there are more hits than were counted."""


def paged(entries: Sequence[Entry], number: int, make: Callable[[Entry], Listed]) -> Paged[Listed]:
    """Page `number`, or the last if there are fewer. `make` is called only for that page's entries."""
    pages = max(1, -(-len(entries) // _ON_A_PAGE))
    number = min(max(1, number), pages)
    shown = entries[(number - 1) * _ON_A_PAGE : number * _ON_A_PAGE]
    return Paged(list(map(make, shown)), number, pages, len(entries))


def whole_finding(store: Store, env: Environment, item: Matter) -> Finding:
    """An item with all of its occasions, so that it has the same count on every page."""
    return troubles.finding(store, lives_of(store, [item], env.now)[0], env.now)


def search_hits(store: Store, words: str, number: int = 1) -> SearchHits:
    results = search(store, words, Scope(), _MOST_HITS)
    hits = sorted(results.items, key=lambda hit: hit.sent_at, reverse=True)
    return SearchHits(paged(hits, number, lambda hit: hit), len({hit.session for hit in hits}), results.has_more)


def closed(store: Store, env: Environment, dismissed: bool, number: int = 1) -> Paged[Finding]:
    """What was dismissed, or else what is finished. What was last spoken of comes first."""
    items = [item for item in matters.seen_in(store, None, dismissed) if dismissed or item.status == Status.RESOLVED]
    kinds, status = ((), "dismissed") if dismissed else (FINISHABLE, "done")
    said = insights.within(store, None, kinds, 0 if dismissed else KNOWLEDGE, (status,), _LATEST_READ)
    # A rule or a trouble stands for its insights.
    gone = {x.id for held in matters.members(store, (item.id for item in items)).values() for x in held}
    own = (i for i in said if not i.rule and not (i.kind in HURTING and i.message_id in gone))
    made: list[tuple[str, Callable[[], Finding]]] = [
        (item.last_seen, partial(whole_finding, store, env, item)) for item in items
    ]
    made += ((g[-1].said_at, partial(statements.finding, store, g, env.now.date())) for g in statements.merged(own))
    ended = (each for each in work.in_period(store, None, dismissed) if dismissed or each.state == "done")
    made += ((each.exchanges[-1].said_at, each.finding) for each in ended)
    if dismissed:
        declined = stored_rules.in_states(store, [RuleState.DISMISSED])
        made += ((rule.last_said, partial(rules.finding, store, rule, env.now)) for rule in declined)
        wrong = habits(store, env, dismissed=True)
        made += ((h.evidence[0].sent_at, partial(_line, h.habit, h.text, h.evidence[:1])) for h in wrong)
        made += ((note.about_at, partial(_line, note.key, note.text, [])) for note in notes.dismissed(store, "trait"))
        made += ((line.imported_at, partial(_line, line.key, line.text, [])) for line in declined_imports(store))
    return paged(sorted(made, key=lambda pair: pair[0], reverse=True), number, lambda pair: pair[1]())


def _line(id_: str, text: str, quotes: list[Quote]) -> Finding:
    return Finding(id_, "line", text, Status.DISMISSED, [], quotes, basis="")
