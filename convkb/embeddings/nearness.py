"""What the vectors of [semantic] add to linking."""

from collections import defaultdict
from collections.abc import Iterable

import numpy

from convkb.embeddings.encoder import Vectors, unit, unpacked
from convkb.store import embeddings
from convkb.store.connection import Store

_RECENT, _NEAREST = 200, 4


class Meanings:
    """Of episodes, by their first exchange."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._vectors: dict[int, Vectors] = {}

    def nearest(self, episode_id: int) -> list[int]:
        """Among those just before it."""
        self.read(range(max(1, episode_id - _RECENT), episode_id + 1))
        earlier = [other for other in range(episode_id - _RECENT, episode_id) if other in self._vectors]
        if episode_id not in self._vectors or not earlier:
            return []
        cosines = numpy.array([self._vectors[other] for other in earlier]) @ self._vectors[episode_id]
        return [earlier[place] for place in numpy.argsort(-cosines)[:_NEAREST]]

    def read(self, episode_ids: Iterable[int]) -> None:
        rows = defaultdict(list)
        for episode_id, vector in embeddings.of_openings(self._store, set(episode_ids) - self._vectors.keys()):
            rows[episode_id].append(vector)
        self._vectors.update((id_, unit(unpacked(vectors).sum(axis=0))) for id_, vectors in rows.items())

    def cosine(self, one: int, other: int) -> float | None:
        known = one in self._vectors and other in self._vectors
        return float(self._vectors[one] @ self._vectors[other]) if known else None


def cosine_of_messages(store: Store, one: int | None, other: int | None) -> float:
    vectors = list(embeddings.of_messages(store, filter(None, (one, other))).values())
    return float(numpy.dot(*unpacked(vectors))) if len(vectors) == 2 else 0.0
