"""A model server as the reviewer. It gets the same batches as an assistant, sized to its context."""

import json
import re
from typing import NamedTuple

import msgspec

from convkb.config.environment import Environment
from convkb.errors import BadInput
from convkb.ingest.progress import Progress
from convkb.language import tr
from convkb.review.answers import Answer, answer_in
from convkb.review.batches import CHARACTERS, Batch, next_batch
from convkb.review.model_server import Server, Unusable
from convkb.review.submitting import Stale, Submitted, submit
from convkb.store import exchanges, lock
from convkb.store.connection import Store
from convkb.text.times import Period

DAYS = 14
"""How far back `cycle` has it look."""
BATCHES_A_CYCLE = 40
# Chinese takes up to a token a character, and the answer and any thinking need room too.
_SHARE_OF_CONTEXT, _SMALLEST = 0.6, 3200


class Reviewed(NamedTuple):
    exchanges: int = 0
    items: int = 0


def review_with_model(store: Store, env: Environment, period: Period, progress: Progress, most: int = -1) -> Reviewed:
    """Raises ConvkbError if the server fails. What was done by then is kept, and the failed batch stays unreviewed."""
    server = Server.of(env)
    size = min(CHARACTERS, max(_SMALLEST, int(env.settings["local_model.context_tokens"] * _SHARE_OF_CONTEXT)))
    total, done = exchanges.unreviewed(store, period), Reviewed()
    # Not the store's lock: an answer can take minutes, and other commands must go on meanwhile.
    with lock.alone(env.home / "local_model.lock"):
        try:
            while most and (batch := next_batch(store, env, period, size=size)):
                most -= 1
                progress.step(tr("模型整理对话", "Reviewing"), done.exchanges, total)
                try:
                    stored = _reviewed(store, env, server, batch)
                except Stale:
                    continue  # an assistant was faster
                except Unusable:
                    if size == _SMALLEST:
                        raise
                    size = max(_SMALLEST, size // 2)  # less to read leaves more room to think
                    continue
                items = len(stored.troubles) + len(stored.rules) + len(stored.work)
                done = Reviewed(done.exchanges + len(batch.excerpts), done.items + items)
        finally:
            progress.finish()
    return done


def _reviewed(store: Store, env: Environment, server: Server, batch: Batch) -> Submitted:
    """The model is told once what was wrong with its answer."""
    said = [
        {"role": "system", "content": batch.instructions + tr("只回答 JSON。", "Answer with JSON only.")},
        {"role": "user", "content": f"[convkb]\n{batch.data}"},
    ]
    fault = ""
    for _ in range(2):
        reply = server.complete(said, msgspec.json.schema(Answer))
        try:
            return submit(store, env, answer_in(_object_in(reply) | {"batch": batch.token}), "model")
        except Stale:
            raise
        except BadInput as error:
            fault = str(error)
            said += [{"role": "assistant", "content": reply[-2000:]}, {"role": "user", "content": fault}]
    raise server.unusable(fault.split("\n- ", 1)[-1])


def _object_in(reply: str) -> dict[str, object]:
    """The last JSON object that is an answer: thinking and code fences may stand around it."""
    decoder, reply = json.JSONDecoder(), re.sub(r"(?s)^.*</think>", "", reply)
    for start in reversed([found.start() for found in re.finditer(r'\{\s*"', reply)]):
        try:
            found: dict[str, object] = decoder.raw_decode(reply, start)[0]
        except (ValueError, RecursionError):
            continue
        if "batch" in found or "troubles" in found:
            return found
    raise BadInput(tr("回答里没有要求的 JSON。", "The answer holds no JSON of the form that was asked for."))
