"""Look-ups in jieba's dictionary without loading it: the file is sorted, and loading would double the time of `ask`."""

import math
import mmap
import os
from bisect import bisect_right
from functools import cache, lru_cache
from importlib.util import find_spec
from typing import NamedTuple

_TOTAL_COUNT = 60_101_967
# The counts in the dictionary at which a word has a rarity of 0 and of 1.
_COMMON, _RARE = 200_000, 200
_BLOCK, _LONGEST_LINE = 2048, 200
_LONGEST_WORD = 6


class DictionaryWord(NamedTuple):
    frequency: int
    part_of_speech: str

    @property
    def rarity(self) -> float:
        return min(1.0, max(0.0, math.log(_COMMON / self.frequency, _COMMON / _RARE)))


@lru_cache(maxsize=100_000)
def look_up(word: str) -> DictionaryWord | None:
    data, wanted = _dictionary(), word.encode(errors="replace")
    start = max(0, bisect_right(range(len(data) // _BLOCK), wanted, key=_first_word) - 1) * _BLOCK
    found = data.find(b"\n" + wanted + b" ", start, start + 2 * _BLOCK + _LONGEST_LINE)
    if found < 0:
        return None
    _, count, tag = data[found + 1 : data.find(b"\n", found + 1)].split()
    return DictionaryWord(int(count), tag.decode())


def rarity(word: str) -> float:
    """Return a figure from 0 for the commonest Chinese words to 1 for rare and unknown ones."""
    entry = look_up(word)
    return 1.0 if entry is None else entry.rarity


def cut_short(characters: str) -> list[str]:
    """Cut a short run of Chinese into words as jieba would, without its guessing of unknown words."""
    best: dict[int, tuple[float, int]] = {len(characters): (0.0, 0)}
    for start in reversed(range(len(characters))):
        options = []
        for end in range(start + 1, min(len(characters), start + _LONGEST_WORD) + 1):
            entry = look_up(characters[start:end])
            if entry or end == start + 1:
                options.append((math.log((entry.frequency if entry else 1) / _TOTAL_COUNT) + best[end][0], end))
        best[start] = max(options)
    words, start = [], 0
    while start < len(characters):
        words.append(characters[start : best[start][1]])
        start = best[start][1]
    return words


def jieba_file(*parts: str) -> str:
    """Return the path of one of jieba's files. Importing jieba is slow, logs to stderr and raises SyntaxWarnings."""
    spec = find_spec("jieba")
    if spec is None or spec.origin is None:
        raise ModuleNotFoundError("jieba")
    return os.path.join(os.path.dirname(spec.origin), *parts)


@cache
def _dictionary() -> mmap.mmap:
    with open(jieba_file("dict.txt"), "rb") as file:
        return mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)


@cache
def _first_word(block: int) -> bytes:
    data = _dictionary()
    start = data.find(b"\n", block * _BLOCK) + 1
    return data[start : data.find(b" ", start)]
