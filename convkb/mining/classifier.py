"""A small linear model over characters, words and cues, for the wordings that no cue foresaw.

training/insight_model.py fits it to the project's own sentences.
"""

import json
import math
import re
from collections.abc import Iterable
from functools import cache
from itertools import pairwise
from typing import NamedTuple

from convkb.mining.cues import DATA, Hit
from convkb.text.fold import HAN

MODEL_FILE = DATA / "model.json"
_TOKEN = re.compile(rf"[{HAN}?!]|[a-z][a-z']*|[0-9]+|[,。.;\n]")
_LANE_BITS = 20


class Model(NamedTuple):
    """A feature's weights for all kinds are packed into one integer, so a turn is scored by a single sum."""

    kinds: list[str]
    bias: int
    weights: dict[str, int]


def packed(hundredths: Iterable[int]) -> int:
    return sum(weight << (_LANE_BITS * lane) for lane, weight in enumerate(hundredths))


def _unpacked(total: int, lanes: int) -> list[int]:
    half = 1 << (_LANE_BITS - 1)
    total += _halves(lanes)
    return [((total >> shift) & (2 * half - 1)) - half for shift in range(0, lanes * _LANE_BITS, _LANE_BITS)]


@cache
def _halves(lanes: int) -> int:
    """Added before unpacking, so that a negative lane borrows nothing from the next."""
    return packed([1 << (_LANE_BITS - 1)] * lanes)


def wording(folded: str) -> set[str]:
    """Tokens and their pairs; a token is a Chinese character, an English word, a number or a stop."""
    tokens = _TOKEN.findall(folded)
    return {*tokens, *map(" ".join, pairwise(["^", *tokens, "$"]))}


def cue_features(hits: Iterable[Hit]) -> set[str]:
    return {f"#{hit.cue.kind}/{hit.cue.name}" for hit in hits}


def wording_scale(count: int) -> float:
    """Keeps a long turn from piling up evidence by its length alone."""
    return 4 / math.sqrt(count + 8)


def probabilities(folded: str, hits: list[Hit]) -> dict[str, float]:
    model, features = _model(), wording(folded)
    scale, lanes, weight_of = wording_scale(len(features)), len(model.kinds), model.weights.get
    from_wording = _unpacked(sum(filter(None, map(weight_of, features))), lanes)
    from_cues = _unpacked(sum(filter(None, map(weight_of, cue_features(hits))), model.bias), lanes)
    return {
        kind: 1 / (1 + math.exp(-(scale * words + cues) / 100))
        for kind, words, cues in zip(model.kinds, from_wording, from_cues, strict=True)
    }


def kinds() -> list[str]:
    return _model().kinds


def strongest(folded: str, kind: str, count: int = 3) -> list[str]:
    """The words that speak most for a kind, as they stand in the text."""
    model = _model()
    column = model.kinds.index(kind)
    pairs = (feature for feature in wording(folded) & model.weights.keys() if feature.replace(" ", "").isalpha())
    ranked = sorted((-_unpacked(model.weights[pair], column + 1)[column], pair) for pair in pairs if len(pair) > 2)
    return [pair if pair.isascii() else pair.replace(" ", "") for weight, pair in ranked[:count] if weight < 0]


@cache
def _model() -> Model:
    return Model(**json.loads(MODEL_FILE.read_bytes()))
