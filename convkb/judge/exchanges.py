"""The first guess about an exchange: does it belong to a trouble, and does it lay down a rule?

Both are linear models over the turn, the reply's opening and what went before. training/exchange_models.py fits them.
"""

import json
import math
import re
from collections.abc import Mapping
from functools import cache
from typing import Any, NamedTuple

from convkb.judge.classifier import cue_features, wording_scale
from convkb.judge.cues import DATA
from convkb.judge.ngrams import wording
from convkb.judge.turns import Turn
from convkb.text import similarity
from convkb.text.fold import fold
from convkb.text.times import days_between

MODELS_FILE = DATA / "exchanges.json"
BIAS = "#"
OF_THE_REPLY = ">"
_TURN_READ, _REPLY_READ, _TURNS_COMPARED = 300, 100, 6
_JUST_BEFORE_DAYS = 0.5 / 24
_LONGEST_NUDGE = 5
_MOVES = ("relief", "again", "known", "shift", "order", "aside", "reversal")
_KINDS = ("pain", "resolved", "blocked", "preference", "remember", "decision", "lesson", "question", "todo")
_MEMORY_FILE = re.compile(r"(?i)(?:memory|soul|user|agents|claude|identity|tools)\.md")


class Features(NamedTuple):
    said: set[str]
    answered: set[str]
    """Like `said`, pieces of wording."""
    named: dict[str, float]
    """These begin with #."""

    def flat(self) -> dict[str, float]:
        said = dict.fromkeys(self.said, _worth_of_each(self.said))
        return said | {OF_THE_REPLY + piece: _worth_of_each(self.answered) for piece in self.answered} | self.named


def chance(model: str, named: Mapping[str, float], from_wording: float = 0) -> float:
    """Return a model's probability. The models are hurt, instructs, and same (two exchanges are one trouble)."""
    weights = _models()[model]
    odds = weights[BIAS] + from_wording + math.fsum([weights.get(name, 0) * value for name, value in named.items()])
    return 1 / (1 + math.exp(-odds))


def guess(turn: Turn) -> None:
    """Set the turn's two chances."""
    said, answered, named = features_of(turn)
    (said_hurt, said_rule), (reply_hurt, reply_rule) = _odds(said, "said"), _odds(answered, "answered")
    turn.hurt = chance("hurt", named, said_hurt + reply_hurt)
    turn.instructs = chance("instructs", named, said_rule + reply_rule)


def features_of(turn: Turn) -> Features:
    openings = (wording(fold(reply.text[:_REPLY_READ])) for reply in {*turn.replies[:1], *turn.replies[-1:]})
    hits = [*turn.evidence.hits, *(hit for move in _MOVES for hit in turn.moves(move))]
    features = dict.fromkeys(cue_features(hits), 0.5)
    features |= {f"#{kind}": 2 * turn.evidence.of(kind) for kind in _KINDS}
    features |= {
        "#error pasted": bool(turn.speech.error),
        "#diagnosed": turn.is_diagnosed,
        "#failures": _failures(turn),
        "#no reply": not turn.replies,
        "#short": len(turn.message.text) <= _LONGEST_NUDGE,
        "#length": math.log(1 + len(turn.own.strip())) / 3,
        "#first": turn.previous is None,
        "#sent again": _sent_again(turn),
        "#wrote memory": any(call.writes and _MEMORY_FILE.search(call.target) for call in turn.calls),
    }
    before = turn.previous
    if before and days_between(before.message.sent_at, turn.message.sent_at) < _JUST_BEFORE_DAYS:
        features |= {
            "#straight after": 1,
            "#pain before": 2 * before.evidence.of("pain"),
            "#fix before": before.evidence.of("resolved"),
            "#diagnosed before": before.is_diagnosed,
            "#failures before": _failures(before),
            "#no reply before": not before.replies,
            "#pain earlier": 2 * sum(earlier.evidence.of("pain") for earlier in turn.earlier[1:4]) / 3,
        }
    return Features(wording(turn.own.strip()[:_TURN_READ]), set().union(*openings), features)


def _worth_of_each(pieces: set[str]) -> float:
    return wording_scale(len(pieces)) / 2


def _odds(pieces: set[str], side: str) -> list[float]:
    """Return the log-odds that these pieces add to each of the two models."""
    weights = filter(None, map(_models()[side].get, pieces))
    return [_worth_of_each(pieces) * math.fsum(column) for column in zip((0, 0), *weights, strict=True)]


def _failures(turn: Turn) -> float:
    return min(3, sum(call.outcome == "failed" for call in turn.calls)) / 3


def _sent_again(turn: Turn) -> float:
    earlier = turn.earlier[:_TURNS_COMPARED] if len(turn.message.text) > _LONGEST_NUDGE else []
    return max((similarity.wording_likeness(turn.pairs, other.pairs) for other in earlier), default=0)


@cache
def _models() -> dict[str, dict[str, Any]]:
    """Return each model's named weights and, under `said` and `answered`, both models' weights of each piece."""
    models: dict[str, dict[str, Any]] = json.loads(MODELS_FILE.read_bytes())
    return models
