"""Stringing troubled exchanges together: each joins the strand that it most likely continues, or begins one.

The full-text index names earlier exchanges that share a key word, BM25 keeps the likeliest, and a fitted model weighs
each pair. No step looks at more as the years pile up.
"""

import heapq
import math
from collections import Counter, defaultdict, deque
from collections.abc import Iterator
from datetime import tzinfo

from convkb.judge.exchanges import chance
from convkb.kinds import Sign
from convkb.mining.likeness import cosine, unit
from convkb.store import exchanges
from convkb.store.connection import Store
from convkb.store.exchanges import Troubled
from convkb.store.word_index import WordIndex, terms_of
from convkb.text.times import days_between, local
from convkb.text.vocabulary import weight

# Chosen on the real histories, each scored by models that were fitted without it (docs/quality.md).
_SAME_OCCASION, _OTHER_OCCASION = 0.72, 0.55
_PAIRS_AVERAGED = 3
_REMEMBERED = 300
"""The latest troubled exchanges, by which a word's rarity is judged."""
_ASSUMED, _ASSUMED_HAVING = 60, 2
_KEY_WORDS, _FOUND_A_WORD, _NEIGHBOURS = 10, 8, 6
_SHORTLIST, _WORTH_SHORTLISTING = 30, 50
_AT_ONCE = 1500
_HOUR = 1 / 24
_ONLY_IN_REPLY = 0.8
"""Between the share of a word that only the reply has and that of one which the person said."""


def link(store: Store, zone: tzinfo | None) -> None:
    """Inside the caller's transaction."""
    while new := exchanges.unlinked(store, _AT_ONCE):
        linker = Linker(store)
        exchanges.link(store, [linker.add(exchange, zone) for exchange in new])
        linker.index.write()


def pair_features(later: Troubled, earlier: Troubled) -> dict[str, float]:
    alike, days = cosine(later.vector, earlier.vector), abs(days_between(earlier.said_at, later.said_at))
    is_same_session = later.session_id == earlier.session_id
    is_apart = not is_same_session or days > 6 * _HOUR
    follows = later.previous == earlier.id and days < _HOUR
    return {
        "alike": alike**0.5,
        "gap": math.log(1 + days * 24 * 60) / 10,
        "same session": is_same_session,
        "same project": later.project == earlier.project,
        "hurt": min(later.hurt, earlier.hurt),
        "bare": follows and Sign.BARE in later.signs,
        "still": follows and Sign.STILL in later.signs,
        "shift": is_same_session and days < _HOUR and Sign.SHIFT in later.signs,
        "again": alike * (Sign.AGAIN in later.signs),
        "apart": is_apart,
        "alike, apart": alike * is_apart,
        "hurt, apart": later.hurt * earlier.hurt * is_apart,
        "gap, apart": math.log(1 + days) * is_apart,
    }


def _names_the_same(one: Troubled, other: Troubled) -> bool:
    """Replies alone can be alike in their stock phrases, so one of the person's own words must be in both."""
    shared = one.words.keys() & other.words.keys()
    return any(max(one.words[word], other.words[word]) > _ONLY_IN_REPLY * weight(word) ** 0.5 for word in shared)


class Linker:
    def __init__(self, store: Store) -> None:
        self._store, self.index = store, WordIndex(store, "trouble_index", _FOUND_A_WORD)
        self._recent = deque(exchanges.latest_linked(store, _REMEMBERED))
        self._known = {exchange.place: exchange for exchange in self._recent}
        self._having = Counter(word for exchange in self._recent for word in exchange.words)
        self._sizes = Counter(exchange.strand for exchange in self._recent)

    def add(self, exchange: Troubled, zone: tzinfo | None) -> Troubled:
        exchange = self.weighed(exchange)
        strand = max(self._fits(exchange, zone), default=(0, 0))
        return self.remember(exchange._replace(strand=strand[1] if strand[0] >= 1 else exchange.id))

    def weighed(self, exchange: Troubled) -> Troubled:
        total, having = len(self._recent) + _ASSUMED, self._having
        weights = {w: x * math.log(total / (having[w] + 1 + _ASSUMED_HAVING)) for w, x in exchange.words.items()}
        place = (self._recent[-1].place or 0) + 1 if self._recent else 1
        return exchange._replace(place=place, vector={word: round(x, 3) for word, x in unit(weights).items()})

    def remember(self, exchange: Troubled) -> Troubled:
        self._recent.append(exchange)
        self._having.update(exchange.words.keys())
        if len(self._recent) > _REMEMBERED:
            self._having.subtract(self._recent.popleft().words.keys())
        self._known[exchange.place] = exchange
        self._sizes[exchange.strand] += 1
        self.index.add(exchange.place or 0, terms_of(exchange.words))
        return exchange

    def candidates(self, exchange: Troubled) -> list[Troubled]:
        shared = (word for word in exchange.vector if self._having[word] or len(self._recent) >= _REMEMBERED)
        words = heapq.nlargest(_KEY_WORDS, shared, key=exchange.vector.__getitem__)
        sharing: defaultdict[int, list[str]] = defaultdict(list)
        for word in words:
            for place in self.index.latest_with(terms_of([word])):
                sharing[place].append(word)
        places = sorted(sharing)
        if len(places) > _WORTH_SHORTLISTING:
            from rank_bm25 import BM25L  # Okapi gives no weight to a word in half the documents, and those recur

            scores = BM25L([sharing[place] for place in places]).get_scores(words)
            places = [places[rank] for rank in (-scores).argsort(kind="stable")[:_SHORTLIST]]
        older = {other.place: other for other in exchanges.at_places(self._store, set(places) - self._known.keys())}
        found = [other for place in places if (other := self._known.get(place) or older.get(place))]
        beside = [other for other in self._recent if other.session_id == exchange.session_id][-_NEIGHBOURS:]
        return list({other.id: other for other in (*found, *beside)}.values())

    def _fits(self, exchange: Troubled, zone: tzinfo | None) -> Iterator[tuple[float, int]]:
        """Each strand, with a fit that is 1 where it is just close enough."""
        by_strand: defaultdict[int, list[Troubled]] = defaultdict(list)
        for other in self.candidates(exchange):
            if other.session_id == exchange.session_id or _names_the_same(exchange, other):
                by_strand[other.strand or 0].append(other)
        day = local(exchange.said_at, zone).date()
        for strand, others in by_strand.items():
            chances = heapq.nlargest(_PAIRS_AVERAGED, (chance("same", pair_features(exchange, o)) for o in others))
            last = max(others, key=lambda other: other.said_at)
            is_going_on = last.session_id == exchange.session_id and local(last.said_at, zone).date() == day
            counted = min(_PAIRS_AVERAGED, max(len(chances), self._sizes[strand]))
            yield sum(chances) / counted / (_SAME_OCCASION if is_going_on else _OTHER_OCCASION), strand
