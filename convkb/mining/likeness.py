"""How alike the subjects of two episodes are."""

import math
from collections.abc import Mapping
from functools import lru_cache
from typing import NamedTuple

from convkb.text import lexicon

# Characters catch what words miss: 印不出 and 速印机, 掉盘 and 硬盘. Chosen with the weights in `episodes`.
_SHARE_OF_CHARACTERS = 0.46
_SAME_PROJECT = 0.048
# In a short history a word in four episodes is not common: it is what recurs.
_NOT_YET_COMMON, _EPISODES_ASSUMED = 4, 20


class Subject(NamedTuple):
    """Vectors of length 1."""

    words: dict[str, float]
    characters: dict[str, float]
    project: str | None
    """None also for a folder in which the person does everything."""


def subject_of(words: Mapping[str, float], project: str | None, counts: Mapping[str, int], total: int) -> Subject:
    """Return an episode's vectors. `counts` says in how many of the `total` episodes each word occurs."""
    weighted = {word: weight * _rarity(counts.get(word, 1), total) for word, weight in words.items()}
    squares: dict[str, float] = {}
    for word, weight in weighted.items():
        for character, share in _characters(word):
            squares[character] = squares.get(character, 0) + share * weight * weight
    length = sum(squares.values()) or 1
    characters = {character: (square / length) ** 0.5 for character, square in squares.items()}
    return Subject(unit({word: x for word, x in weighted.items() if len(word) > 1}), characters, project)


def likeness(one: Subject, other: Subject) -> float:
    by_words = cosine(one.words, other.words)
    by_characters = cosine(one.characters, other.characters) if one.characters and other.characters else by_words
    alike = by_words + _SHARE_OF_CHARACTERS * (by_characters - by_words)
    return alike + (min(_SAME_PROJECT, alike) if one.project and one.project == other.project else 0)


@lru_cache(maxsize=4096)
def _rarity(count: int, total: int) -> float:
    # What stands in most episodes is the assistant's stock phrasing, whatever the dictionary thinks of it.
    stock = min(1, max(0.05, 2.3 - 4 * count / total)) if count > _NOT_YET_COMMON + 1 else 1
    return stock * math.sqrt(math.log(1 + (total + _EPISODES_ASSUMED) / max(count, _NOT_YET_COMMON)))


@lru_cache(maxsize=100_000)
def _characters(word: str) -> tuple[tuple[str, float], ...]:
    distinct = () if word.isascii() else dict.fromkeys(word)
    return tuple(_share(character, len(word)) for character in distinct)


@lru_cache(maxsize=1 << 14)
def _share(character: str, word_length: int) -> tuple[str, float]:
    """Return a character's share of a word.

    It is cached to save memory, as all words of one length then hold the same pair.
    """
    return character, (0.35 + 0.65 * lexicon.rarity(character)) ** 2 / word_length


def unit(vector: dict[str, float]) -> dict[str, float]:
    length = math.hypot(*vector.values()) or 1
    return {name: value / length for name, value in vector.items()}


def cosine(one: dict[str, float], other: dict[str, float]) -> float:
    return math.fsum([one[name] * other[name] for name in one.keys() & other.keys()])
