"""A small linear model over characters, words and cues, for the wordings that no cue foresaw.

training/insight_model.py fits it to the project's own sentences.
"""

import json
import math
from collections.abc import Iterable
from functools import cache
from itertools import islice
from typing import NamedTuple

from convkb.judge.cues import DATA, Hit

MODEL_FILE = DATA / "model.json"


class Model(NamedTuple):
    """Weights are hundredths of log-odds. Each list has one for each of `kinds`."""

    kinds: list[str]
    bias: list[int]
    weights: dict[str, list[int]]


def cue_features(hits: Iterable[Hit]) -> set[str]:
    return {f"#{hit.cue.kind}/{hit.cue.name}" for hit in hits}


def wording_scale(count: int) -> float:
    """Return the factor that keeps a long turn from piling up evidence by its length alone."""
    return 4 / math.sqrt(count + 8)


def scores_of(wording: set[str]) -> list[float]:
    """Return what the wording says for each kind, in hundredths."""
    scale = wording_scale(len(wording))
    return [scale * total for total in _summed(wording, [0] * len(_model().kinds))]


def log_odds(scores: list[float], hits: list[Hit]) -> list[tuple[str, float]]:
    model = _model()
    from_cues = _summed(cue_features(hits), model.bias)
    return [(kind, (words + cues) / 100) for kind, words, cues in zip(model.kinds, scores, from_cues, strict=True)]


def strongest(wording: set[str], kind: str, count: int = 3) -> list[str]:
    """Return the words that speak most for a kind, as they stand in the text."""
    kinds, _, weights = _model()
    if kind not in kinds:
        return []
    column = kinds.index(kind)
    ranked = sorted((-weights[pair][column], pair) for pair in wording if len(pair) > 2 and pair in weights)
    in_favour = (pair for against, pair in ranked if against < 0 and pair.replace(" ", "").isalpha())
    return [pair if pair.isascii() else pair.replace(" ", "") for pair in islice(in_favour, count)]


def _summed(features: set[str], start: list[int]) -> Iterable[int]:
    return map(sum, zip(start, *filter(None, map(_model().weights.get, features)), strict=True))


@cache
def _model() -> Model:
    return Model(**json.loads(MODEL_FILE.read_bytes()))
