"""One spelling for comparing text: lower case, half width, Simplified."""

import re
from functools import cache
from pathlib import Path

HAN = "\u3400-\u9fff"
_LONG_TEXT = 24
_PUNCTUATION = tuple(zip("，：；？！（）", ",:;?!()", strict=True))


def fold(text: str) -> str:
    """Return the text in lower case, half width and Simplified. Every character keeps its position."""
    if text.isascii():
        return text.lower()
    if len(text) < _LONG_TEXT:
        return text.translate(_table()).lower()
    # Translating costs 50 ns a character, and Simplified text has little to change but its punctuation.
    for wide, narrow in _PUNCTUATION:
        text = text.replace(wide, narrow)
    return _anything_to_fold().sub(_folded_run, text).lower()


def is_han(character: str) -> bool:
    return "\u3400" <= character <= "\u9fff"


def _folded_run(match: re.Match[str]) -> str:
    return match[0].translate(_table())


@cache
def _table() -> dict[int, int]:
    traditional, simplified = (Path(__file__).parent / "data" / "traditional.txt").read_text("utf-8").split()
    full_width = {code: code - 0xFEE0 for code in range(0xFF01, 0xFF5F)}
    # İ is the one letter whose lower case is longer.
    return str.maketrans(traditional + "\u3000\u00a0İ’", simplified + "  i'") | full_width


@cache
def _anything_to_fold() -> re.Pattern[str]:
    return re.compile(f"[{''.join(map(chr, _table()))}].{{0,20}}")
