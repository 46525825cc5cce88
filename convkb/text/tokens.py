"""Text as the full-text index sees it: a token per Chinese character, so any word is found as a phrase."""

import re
from functools import cache

from convkb.text.fold import HAN, fold, is_han

# A private-use character is a token to FTS5. It stands for punctuation, so that no phrase matches across it.
_BREAK = "\ue000"
_UNSPACED = f"{HAN}\u3040-\u30ff"


def index_tokens(text: str) -> str:
    pieces = _spaced_run().split(_punctuation().sub(_BREAK, fold(text)))
    pieces[::2] = [piece.replace("", " ") for piece in pieces[::2]]
    return "".join(pieces)


def phrase(text: str) -> str:
    """An FTS5 phrase that matches `text` and can be nothing else; empty when `text` has nothing searchable."""
    folded = fold(text)
    # A question's words are nearly all plain, and compiling the patterns below is a twentieth of `ask`.
    if folded.isalnum() and all(map(is_han, folded)):
        tokens = " ".join(folded)
    elif folded.isalnum() and folded.isascii():
        tokens = folded
    else:
        tokens = index_tokens(text).strip(f" \t\r\n{_BREAK}")
    return f'"{tokens}"' if tokens else ""


def spellings(word: str) -> str:
    """An FTS5 query for a word, also where it was written apart: powerbi finds Power BI."""
    if not (word.isascii() and word.isalpha() and 5 <= len(word) <= 16):
        return phrase(word)
    apart = (phrase(f"{word[:cut]} {word[cut:]}") for cut in range(2, len(word) - 1))
    return f"({' OR '.join((phrase(word), *apart))})"


@cache
def _punctuation() -> re.Pattern[str]:
    """Also a space between two Chinese characters. The leading set lets the search skip quickly over the rest."""
    after_punctuation, between_characters = r"(?<=[^\w\s]|_)[\W_]*", rf"(?<=[{_UNSPACED}]\s)\s*(?=[{_UNSPACED}])"
    return re.compile(rf"[\W_](?:{after_punctuation}|{between_characters})")


@cache
def _spaced_run() -> re.Pattern[str]:
    return re.compile(f"([^{_UNSPACED}{_BREAK}][^{_UNSPACED}{_BREAK}]*)")
