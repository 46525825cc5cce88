"""Matching by meaning: giving new messages their vectors, and finding those nearest to a question."""

from collections.abc import Callable
from pathlib import Path

import numpy

from convkb.embeddings.encoder import encoder_in, packed, unpacked
from convkb.language import tr
from convkb.store import embeddings, state
from convkb.store.connection import Store
from convkb.store.search_index import Scope
from convkb.text.times import Period

_MODEL = "embedding model"
_MESSAGES_A_COMMIT = 128
# Bounds memory and time; older messages are found by their words, or by naming their period.
_COMPARED, _COMPARED_IN_PERIOD, _KEPT = 40_000, 10_000, 300


def embed(store: Store, folder: Path, step: Callable[[str, int, int], None], warn: Callable[[str], None]) -> None:
    """Give new messages their vectors, under the caller's lock. An interrupted run loses one batch at most."""
    if state.get(store, _MODEL) != folder.name:
        with store.transaction():
            embeddings.drop(store)
            state.put(store, _MODEL, folder.name)
    total, done = len(embeddings.missing(store)), 0
    while waiting := embeddings.missing(store, _MESSAGES_A_COMMIT):
        try:
            vectors = encoder_in(folder).encode([text for _, text in waiting])
        except Exception as error:  # tokenizers raises plain Exception
            warn(
                tr(
                    f"{folder} 里的模型用不了（{error}），这次只按字面匹配。请删掉它，再运行 convkb ingest。",
                    f"The model in {folder} cannot be used ({error}); matching by words only. Delete it and run convkb "
                    "ingest.",
                )
            )
            return
        with store.transaction():
            embeddings.add(store, ((id_, packed(vector)) for (id_, _), vector in zip(waiting, vectors, strict=True)))
        done += len(waiting)
        step(tr("理解语义", "Embedding"), done, total)


def closeness_to(store: Store, model: Path, question: str, period: Period | None, scope: Scope) -> dict[int, float]:
    """Return the cosines, from 0 to 1, of the messages nearest to the question, by index entry."""
    rows = embeddings.latest(store, scope, _COMPARED)
    if period and len(rows) == _COMPARED:
        start, end = period.stamps
        rows += embeddings.latest(store, scope._replace(start=start, end=end), _COMPARED_IN_PERIOD)
    if not rows:
        return {}
    try:
        cosines = unpacked([vector for _, vector in rows]) @ encoder_in(model).encode([question])[0]
    except Exception:  # a damaged model, of which ingest warns; tokenizers raises plain Exception
        return {}
    return {rows[place][0]: max(0.0, float(cosines[place])) for place in numpy.argsort(-cosines)[:_KEPT]}
