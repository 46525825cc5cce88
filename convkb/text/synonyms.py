"""Different names for the same thing."""

from functools import cache
from pathlib import Path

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
"""Groups of choices that exclude each other: a rule can ask for only one of a group."""


def canonical(word: str) -> str:
    return _groups().get(word, (word,))[0]


def other_words_for(word: str) -> list[str]:
    """Return a word's synonyms, and the words that are only near it in meaning."""
    near = (other for group in word_groups("other_words.txt") if word in group for other in group)
    return list(dict.fromkeys((*_groups().get(word, (word,)), *near)))


@cache
def _groups() -> dict[str, tuple[str, ...]]:
    return {word: group for group in word_groups("synonyms.txt") for word in group}


@cache
def word_groups(name: str) -> list[tuple[str, ...]]:
    """Return the words on each line of a file in data/."""
    lines = (Path(__file__).parent / "data" / name).read_text("utf-8").splitlines()
    return [tuple(line.split()) for line in lines if not line.startswith("#")]
