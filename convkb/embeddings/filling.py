"""Giving new exchanges their vectors, when [semantic] is on."""

from collections.abc import Callable
from pathlib import Path

from convkb.embeddings.encoder import encoder_in, packed
from convkb.language import tr
from convkb.store import embeddings, state
from convkb.store.connection import Store

_MODEL = "embedding model"
_MESSAGES_A_COMMIT = 128


def embed(store: Store, folder: Path, step: Callable[[str, int, int], None], warn: Callable[[str], None]) -> None:
    """The caller holds the lock. An interrupted run loses one batch at most."""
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
