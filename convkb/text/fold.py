"""One spelling for comparing text: lower case, half width, Simplified."""

import os
from functools import cache

HAN = "\u3400-\u9fff"
_LONG = 100


def fold(text: str) -> str:
    """The result has the same length, so a place found in it is the same place in the original."""
    if text.isascii():
        return text.lower()
    return text.translate(_table() if len(text) < _LONG else _whole_table()).lower()


def is_han(character: str) -> bool:
    return "\u3400" <= character <= "\u9fff"


@cache
def _table() -> dict[int, int]:
    with open(os.path.join(os.path.dirname(__file__), "data", "traditional.txt"), encoding="utf-8") as file:
        traditional, simplified = file.read().split()
    full_width = {code: code - 0xFEE0 for code in range(0xFF01, 0xFF5F)}
    # İ is the one letter whose lower case is longer.
    return str.maketrans(traditional + "\u3000\u00a0İ’", simplified + "  i'") | full_width


@cache
def _whole_table() -> list[int]:
    """Twice as fast to use, as no look-up misses, but not worth making for a question."""
    whole = list(range(0x10000))
    for old, new in _table().items():
        whole[old] = new
    return whole
