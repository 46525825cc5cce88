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


class Model(NamedTuple):
    kinds: list[str]
    bias: list[int]
    weights: dict[str, list[int]]
    """In hundredths, for each kind."""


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
    scale, nothing = wording_scale(len(features)), [0] * len(model.kinds)
    from_wording = map(sum, zip(nothing, *filter(None, map(model.weights.get, features)), strict=False))
    from_cues = map(sum, zip(model.bias, *filter(None, map(model.weights.get, cue_features(hits))), strict=False))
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
    ranked = sorted((-model.weights[feature][column], feature) for feature in wording(folded) & model.weights.keys())
    spelled = (feature if feature.isascii() else feature.replace(" ", "") for weight, feature in ranked if weight < 0)
    chosen: list[str] = []
    for words in spelled:
        if len(words) > 1 and words in folded and words.replace(" ", "").isalpha():
            chosen.append(words)
            if len(chosen) == count:
                break
    return chosen


@cache
def _model() -> Model:
    return Model(**json.loads(MODEL_FILE.read_bytes()))
