"""Remembering what a function says of a word. Mining asks millions of times, and `lru_cache` spends most of a hit on
keeping its order."""

from collections.abc import Callable
from typing import Generic, TypeVar

Value = TypeVar("Value")
_MOST_WORDS = 1 << 17


class _Answers(dict[str, Value], Generic[Value]):
    def __init__(self, function: Callable[[str], Value]) -> None:
        self._function = function

    def __missing__(self, word: str) -> Value:
        if len(self) >= _MOST_WORDS:
            self.clear()
        answer = self[word] = self._function(word)
        return answer


def remembered(function: Callable[[str], Value]) -> Callable[[str], Value]:
    return _Answers(function).__getitem__
