"""Text as the full-text index sees it: a token per Chinese character, so any word is found as a phrase."""

import re
from collections.abc import Iterable

from convkb.text.fold import HAN, fold

# A private-use character is a token to FTS5. It stands for punctuation, so that no phrase matches across it.
_BREAK = "\ue000"
_UNSPACED = f"{HAN}\u3040-\u30ff"


def index_tokens(text: str) -> str:
    folded = re.sub(rf"[^\w\s][\W_]*|_[\W_]*|\s(?<=[{_UNSPACED}]\s)\s*(?=[{_UNSPACED}])", f" {_BREAK} ", fold(text))
    if folded.isascii():
        return folded
    pieces = re.split(f"([{_UNSPACED}]+)", folded)
    pieces[1::2] = map(" ".join, pieces[1::2])
    return " ".join(pieces)


def phrase(text: str) -> str:
    """An FTS5 phrase that matches `text` and can be nothing else; empty when `text` has nothing searchable."""
    tokens = index_tokens(text).strip(f" \t\r\n{_BREAK}")
    return f'"{tokens}"' if tokens else ""


def spellings(word: str) -> str:
    """An FTS5 query for a word, also where it was written apart: powerbi finds Power BI."""
    if not (word.isascii() and word.isalpha() and 5 <= len(word) <= 16):
        return phrase(word)
    apart = (phrase(f"{word[:cut]} {word[cut:]}") for cut in range(2, len(word) - 1))
    return f"({' OR '.join((phrase(word), *apart))})"


def word_tokens(words: Iterable[str], family: str = "") -> str:
    """For the indexes of whole words: each becomes one token, whatever is in it. Families do not meet."""
    return " ".join(f"{family}x{word}".encode(errors="replace").hex() for word in words)


def any_word(words: Iterable[str], family: str = "") -> str:
    return word_tokens(words, family).replace(" ", " OR ")
