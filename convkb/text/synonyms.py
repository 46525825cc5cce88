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


@cache
def _groups() -> dict[str, tuple[str, ...]]:
    with open(os.path.join(os.path.dirname(__file__), "data", "synonyms.txt"), encoding="utf-8") as file:
        groups = [tuple(line.split()) for line in file if not line.startswith("#")]
    return {word: group for group in groups for word in group}
