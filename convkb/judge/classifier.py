"""A small linear model over characters, words and cues, for the wordings that no cue foresaw.

training/insight_model.py fits it to the project's own sentences.
"""

import json
import math
from collections.abc import Iterable
from functools import cache
from itertools import islice
from struct import Struct
from typing import NamedTuple

from convkb.judge.cues import DATA, Hit

MODEL_FILE = DATA / "model.json"
# A lane holds up to 32,767. The strongest complaints of the training set, strung together, come to 23,000.
_LANE_BITS = 16


class Model(NamedTuple):
    """A feature's weights for all kinds are packed into one integer, so a turn is scored by a single sum."""

    kinds: list[str]
    bias: int
    weights: dict[str, int]


def packed(hundredths: Iterable[int]) -> int:
    return sum(weight << (_LANE_BITS * lane) for lane, weight in enumerate(hundredths))


def _unpacked(total: int, lanes: int) -> tuple[int, ...]:
    signs, layout = _layout(lanes)
    # Adding the sign bits pays back what negative lanes borrowed, and flipping them leaves each lane a signed integer.
    return layout.unpack_from(((total + signs) ^ signs).to_bytes(layout.size + 1, "little", signed=True))


@cache
def _layout(lanes: int) -> tuple[int, Struct]:
    return packed([1 << (_LANE_BITS - 1)] * lanes), Struct(f"<{lanes}h")


def cue_features(hits: Iterable[Hit]) -> set[str]:
    return {f"#{hit.cue.kind}/{hit.cue.name}" for hit in hits}


def wording_scale(count: int) -> float:
    """Keeps a long turn from piling up evidence by its length alone."""
    return 4 / math.sqrt(count + 8)


def scores_of(wording: set[str]) -> list[float]:
    """What the wording says for each kind, in hundredths."""
    model, scale = _model(), wording_scale(len(wording))
    total = sum(filter(None, map(model.weights.get, wording)))
    return [scale * score for score in _unpacked(total, len(model.kinds))]


def log_odds(scores: list[float], hits: list[Hit]) -> list[tuple[str, float]]:
    model = _model()
    from_cues = _unpacked(sum(filter(None, map(model.weights.get, cue_features(hits))), model.bias), len(scores))
    return [(kind, (words + cues) / 100) for kind, words, cues in zip(model.kinds, scores, from_cues, strict=True)]


def strongest(wording: set[str], kind: str, count: int = 3) -> list[str]:
    """The words that speak most for a kind, as they stand in the text."""
    model = _model()
    if kind not in model.kinds:
        return []
    # Masking one lane is much faster than unpacking them all.
    weights, signs, shift = model.weights, _layout(len(model.kinds))[0], _LANE_BITS * model.kinds.index(kind)
    lane = ((1 << _LANE_BITS) - 1) << shift
    zero = signs & lane
    pairs = (pair for pair in filter(weights.__contains__, wording) if len(pair) > 2)
    ranked = sorted([(zero - ((weights[pair] + signs) & lane), pair) for pair in pairs])
    telling = (pair for against, pair in ranked if against < 0 and pair.replace(" ", "").isalpha())
    return [pair if pair.isascii() else pair.replace(" ", "") for pair in islice(telling, count)]


@cache
def _model() -> Model:
    return Model(**json.loads(MODEL_FILE.read_bytes()))
