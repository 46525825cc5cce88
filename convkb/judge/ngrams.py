"""A text as tokens and pairs of tokens. The model weighs them, and they say which cues are worth trying."""

import re
from itertools import pairwise

from convkb.text.fold import HAN

_TOKEN = re.compile(rf"[{HAN}?!,。.;\n]|[a-z][a-z']*|[0-9]+")
LATIN_WORD = re.compile("[a-z][a-z']*")


def wording(folded: str) -> set[str]:
    """Return a text's tokens and pairs of tokens.

    A token is a Chinese character, an English word, a number or a stop, and a pair is written with a space.
    """
    tokens = _TOKEN.findall(folded)
    return {*tokens, *map(" ".join, pairwise(["^", *tokens, "$"]))}
