"""Grouping the episodes that open a sitting by subject. Routines, topics and troubles told briefly come from these.

The index names the latest episodes that share a word with a new one, BM25 keeps the likeliest of those, and the groups
that they are in are joined where they are alike on average. No step looks at more as the years pile up.
"""

import math
from collections import defaultdict
from collections.abc import Iterable
from functools import cache

from convkb.mining import clustering
from convkb.mining.likeness import Subject, likeness, subject_of
from convkb.store import episodes, exchanges, sessions
from convkb.store.connection import Store
from convkb.store.episodes import Episode
from convkb.store.word_index import WordIndex, terms_of
from convkb.text.times import shifted

# On the tuning stories (docs/quality.md), 0.155 to 0.17 find most planted pains; below that, pains run together.
_ALIKE = 0.16
_WORTH_TRYING = 0.7
# Routine work shares many words with the trouble it runs into, and a long history has more chance resemblances.
_WHEN_NEITHER_HURTS, _WHEN_ONE_HURTS, _IN_A_LONG_HISTORY = 1.4, 1.35, 1.35
# Someone who meets many troubles a fortnight has many that resemble each other. Chosen on the real histories.
_CROWD_DAYS, _FEW_TROUBLES, _IN_A_CROWD = 14, 40, 2.5
# 那个毛病 and 上回 say that there is an earlier episode to find. They lower the bar, and link nothing by themselves.
_WHEN_MET_BEFORE = 1.3
_KEY_WORDS, _WORDS_SCORED, _RARE, _FOUND, _SHORTLIST = 12, 4, 10, 10, 8
# To compare this many episodes in full takes less time than to import rank_bm25, and with it NumPy.
_WORTH_SHORTLISTING = 100
_REMEMBERED, _COUNTS_REMEMBERED = 1600, 100_000


class Linker:
    """Lives for one run, and remembers the episodes that it has read."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._index = WordIndex(store, "episode_index", _FOUND)
        self._words: dict[int, dict[str, float]] = {}
        self._subjects: dict[int, Subject] = {}
        self._counts: dict[str, int] = {}

    def link(self) -> None:
        """Give each new episode its subject. The caller holds a transaction."""
        store, new = self._store, episodes.unlinked(self._store)
        if not new:
            return
        self._make_room()
        self._read(new)
        episodes.mark_linked(store, (episode.id for episode in new))
        total = episodes.total(store)
        # Only the words of new episodes can have been counted again.
        self._counts |= episodes.word_counts(store, {word for episode in new for word in self._words[episode.id]})
        keys = {episode.id: self._key_words(episode.id, total) for episode in new}
        found = {}
        for id_, words in keys.items():
            found[id_] = self._sharing_words(words)
            self._index.add(id_, terms_of(self._words[id_]))
        self._index.write()
        pool = {e.id: e for e in episodes.by_id(store, {other for others in found.values() for other in others})}
        self._read(pool.values())
        found = {id_: [other for other in others if other in pool] for id_, others in found.items()}
        if len(pool) > _WORTH_SHORTLISTING:
            found = {id_: self._likeliest(keys[id_], others) for id_, others in found.items()}
        pairs = [(id_, other) for id_, others in found.items() for other in others]
        pool = {other: pool[other] for _, other in pairs} | {episode.id: episode for episode in new}
        items = {episode.subject for episode in pool.values() if episode.subject}
        pool |= {e.id: e for e in episodes.latest_on_subjects(store, items, clustering.MEMBERS_COMPARED)}
        self._describe(pool, total)
        self._join(pool, pairs, total)

    def _make_room(self) -> None:
        if len(self._words) > _REMEMBERED:
            self._words = {}
        if len(self._counts) >= _COUNTS_REMEMBERED:
            self._counts = {}
        self._subjects = dict(list(self._subjects.items())[-_REMEMBERED:])

    def _read(self, found: Iterable[Episode]) -> None:
        self._words.update((episode.id, episode.words()) for episode in found if episode.id not in self._words)

    def _key_words(self, episode_id: int, total: int) -> list[str]:
        words, counts = self._words[episode_id], self._counts
        shared = (word for word in words if counts.get(word, 0) > 1)
        return sorted(shared, key=lambda word: -words[word] * math.log(2 + total / counts[word]))[:_KEY_WORDS]

    def _sharing_words(self, words: list[str]) -> list[int]:
        """Return the latest episodes with any of the words.

        Rare words are asked for apart, or the matches of a common one would crowd them out.
        """
        counts = self._counts
        rare, common = [w for w in words if counts[w] <= _RARE], [w for w in words if counts[w] > _RARE]
        return sorted({other for part in (rare, common) for other in self._index.latest_with(terms_of(part))})

    def _likeliest(self, keys: list[str], others: list[int]) -> list[int]:
        # One minor word in common is chance, and a long history is full of it.
        shared = {other: [word for word in keys if word in self._words[other]] for other in others}
        major = set(keys[:_WORDS_SCORED])
        shared = {other: words for other, words in shared.items() if len(words) > 1 or major.intersection(words)}
        if len(shared) <= _SHORTLIST:
            return list(shared)
        from rank_bm25 import BM25L  # Okapi gives no weight to a word in half the documents, and those are what recurs

        scores = BM25L(list(shared.values())).get_scores(keys[:_WORDS_SCORED]).tolist()
        ranked = sorted(zip(scores, map(len, shared.values()), shared, strict=True), reverse=True)
        return [other for _, _, other in ranked[:_SHORTLIST]]

    def _describe(self, pool: dict[int, Episode], total: int) -> None:
        self._subjects |= {id_: self._subjects.pop(id_) for id_ in pool if id_ in self._subjects}  # the last to go
        missing = [episode for episode in pool.values() if episode.id not in self._subjects]
        self._read(missing)
        counts = self._counts
        counts |= episodes.word_counts(self._store, {w for e in missing for w in self._words[e.id] if w not in counts})
        usual = sessions.usual_project(self._store)
        self._subjects.update(
            (e.id, subject_of(self._words[e.id], None if e.project == usual else e.project, counts, total))
            for e in missing
        )

    def _join(self, pool: dict[int, Episode], pairs: list[tuple[int, int]], total: int) -> None:
        needed = _ALIKE * min(_IN_A_LONG_HISTORY, max(1, total / 50) ** 0.12)
        latest = max(episode.started_at for episode in pool.values())
        crowd = exchanges.count_troubled(self._store, shifted(latest, -_CROWD_DAYS), latest) / _FEW_TROUBLES
        by_pain = [max(bar, min(_IN_A_CROWD, crowd)) for bar in (_WHEN_NEITHER_HURTS, _WHEN_ONE_HURTS, 1)]

        @cache
        def fit(one: int, other: int) -> float:
            alike = likeness(self._subjects[one], self._subjects[other])
            alike *= _WHEN_MET_BEFORE if pool[max(one, other)].refers_back else 1
            return alike / needed / by_pain[pool[one].hurts + pool[other].hurts]

        groups: defaultdict[int, list[int]] = defaultdict(list)
        for id_ in sorted(pool):
            groups[pool[id_].subject or -id_].append(id_)
        for group in clustering.joined(groups.values(), [pair for pair in pairs if fit(*pair) >= _WORTH_TRYING], fit):
            known = sorted({subject for id_ in group if (subject := pool[id_].subject)})
            loose = [id_ for id_ in group if pool[id_].subject is None]
            if len(known) + len(loose) > 1:
                episodes.join(self._store, loose, known[1:], (known or loose)[0])
