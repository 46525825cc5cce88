"""Stringing troubled exchanges together. A strand is the exchanges that seem to be about one trouble.

The exchanges are taken in order. Each is compared with the few before it in its conversation, and with the earlier ones
that have most of its rare words. A fitted model gives each pair's chance of being one trouble, and the exchange joins
the strand that fits best or else begins one. No step looks at more as the years pile up.
"""

import heapq
import math
from collections import Counter, defaultdict, deque
from collections.abc import Iterator
from datetime import tzinfo
from itertools import islice

from convkb.judge.exchanges import chance
from convkb.kinds import Sign
from convkb.mining.likeness import cosine, unit
from convkb.store import exchanges
from convkb.store.connection import Store
from convkb.store.exchanges import Exchange, Troubled
from convkb.store.word_index import WordIndex, terms_of
from convkb.text.times import days_between, local
from convkb.text.vocabulary import weight

SURE, _SURE_COMPLAINT = 0.8, 0.7
# The chance of being one trouble from which an exchange joins a strand. Chosen on the real histories.
_SAME_OCCASION, _OTHER_OCCASION = 0.72, 0.6
_PAIRS_AVERAGED = 3
_REMEMBERED = 300
"""The latest troubled exchanges, by which a word's rarity is judged."""
_ASSUMED, _ASSUMED_HAVING = 60, 2
_KEY_WORDS, _FOUND_A_WORD, _NEIGHBOURS = 10, 8, 6
_SHORTLIST = 12
_AT_ONCE = 1500
_HOUR = 1 / 24
_ONLY_IN_REPLY = 0.8
"""Between the share of a word that only the reply has and that of one which the person said."""


def link(store: Store, zone: tzinfo | None) -> None:
    """Give each new troubled exchange its strand. The caller holds a transaction."""
    while new := exchanges.unlinked(store, _AT_ONCE):
        linker = Linker(store)
        exchanges.link(store, [linker.add(exchange, zone) for exchange in new])
        linker.index.write()


def is_sure(exchange: Exchange | Troubled) -> bool:
    """Return whether it is clear enough to be shown as a trouble with no other exchange to back it."""
    return exchange.hurt >= SURE or exchange.pain >= _SURE_COMPLAINT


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
    """Return whether one of the person's own words is in both, since replies are alike in their stock phrases."""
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
        """Return the exchanges just before it, and the earlier ones that have most of its key words."""
        in_session = (other for other in reversed(self._recent) if other.session_id == exchange.session_id)
        beside = list(islice(in_session, _NEIGHBOURS))
        shared = (word for word in exchange.vector if self._having[word] or len(self._recent) >= _REMEMBERED)
        sharing: defaultdict[int, float] = defaultdict(float)
        for word in heapq.nlargest(_KEY_WORDS, shared, key=exchange.vector.__getitem__):
            for place in self.index.latest_with(terms_of([word])):
                sharing[place] += exchange.vector[word]
        places = heapq.nlargest(_SHORTLIST, sorted(sharing), key=sharing.__getitem__)
        older = {other.place: other for other in exchanges.at_places(self._store, {*places} - self._known.keys())}
        found = [other for place in places if (other := self._known.get(place) or older.get(place))]
        return list({other.id: other for other in (*found, *beside)}.values())

    def _fits(self, exchange: Troubled, zone: tzinfo | None) -> Iterator[tuple[float, int]]:
        """Yield each strand, with a fit that is 1 where it is just close enough."""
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
