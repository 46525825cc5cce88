"""The messages nearest in meaning to a question."""

from pathlib import Path

import numpy

from convkb.embeddings.encoder import encoder_in, unpacked
from convkb.store import embeddings
from convkb.store.connection import Store
from convkb.store.search_index import Scope
from convkb.text.times import Period

# Bounds memory and time; older messages are found by their words, or by naming their period.
_COMPARED, _KEPT = 40_000, 300


def closeness_to(store: Store, model: Path, question: str, period: Period | None, scope: Scope) -> dict[int, float]:
    """Cosines from 0 to 1, by index entry."""
    rows = embeddings.latest(store, scope, _COMPARED)
    if period and len(rows) == _COMPARED:
        start, end = period.stamps
        rows += embeddings.latest(store, scope._replace(start=start, end=end), _COMPARED // 4)
    if not rows:
        return {}
    try:
        cosines = unpacked([vector for _, vector in rows]) @ encoder_in(model).encode([question])[0]
    except Exception:  # a damaged model, of which ingest warns; tokenizers raises plain Exception
        return {}
    return {rows[place][0]: max(0.0, float(cosines[place])) for place in numpy.argsort(-cosines)[:_KEPT]}
