"""Different names for the same thing."""

import os
from functools import cache

RIVALS = (
    ("中文", "英文"),
    ("简洁", "详细"),
    ("正式", "随意"),
    ("横版", "竖版"),
    ("简体", "繁体"),
    ("升序", "降序"),
    ("tab", "空格", "space"),
    ("npm", "pnpm", "yarn"),
)
"""Of each group, a rule can ask for only one."""


def canonical(word: str) -> str:
    return names_of(word)[0]


def names_of(word: str) -> tuple[str, ...]:
    return _groups().get(word, (word,))


def other_words_for(word: str) -> list[str]:
    """Also words that are only near in meaning."""
    near = (other for group in _read("other_words.txt") if word in group for other in group)
    return list(dict.fromkeys((*names_of(word), *near)))


@cache
def _groups() -> dict[str, tuple[str, ...]]:
    return {word: group for group in _read("synonyms.txt") for word in group}


@cache
def _read(name: str) -> list[tuple[str, ...]]:
    with open(os.path.join(os.path.dirname(__file__), "data", name), encoding="utf-8") as file:
        return [tuple(line.split()) for line in file if not line.startswith("#")]
