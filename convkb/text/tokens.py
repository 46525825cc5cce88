"""Text as the full-text index sees it: a token per Chinese character, so any word is found as a phrase."""

import re
import unicodedata
from functools import cache

from convkb.text.fold import HAN, fold, is_han

# A private-use character is a token to FTS5. It stands for punctuation, so that no phrase matches across it.
_BREAK = "\ue000"
_UNSPACED = f"{HAN}\u3040-\u30ff"
# The lengths at which a number may have been written with commas, and a word as two.
_GROUPED_DIGITS, _COMPOUND_LETTERS = range(4, 16), range(5, 17)


def index_tokens(text: str) -> str:
    """Return the text as it is indexed. A name in camelCase stands whole in its place, and in parts at the end."""
    names = (word for word in dict.fromkeys(re.findall("[A-Za-z]{4,}", text)) if not word[1:].islower())
    parts = (re.findall("[A-Z]?[a-z]+|[A-Z]+(?![a-z])", name) for name in names)
    return f" {_BREAK} ".join([_tokens(text), *(" ".join(words) for words in parts if len(words) > 1)])


def phrase(text: str) -> str:
    """Return an FTS5 phrase that matches `text` and can mean nothing else, or "" if nothing in it is searchable."""
    folded = fold(text)
    # A question's words are nearly all plain, and compiling the patterns below is a twentieth of `ask`.
    if folded.isalnum() and all(map(is_han, folded)):
        tokens = " ".join(folded)
    elif folded.isascii() and (folded.isalpha() or folded.isdigit()):
        tokens = folded
    else:
        tokens = _tokens(text).strip(f" \t\r\n{_BREAK}")
    return f'"{tokens}"' if tokens else ""


def spellings(word: str) -> str:
    """Return an FTS5 query that also finds a word written apart: Power BI for powerbi, GPT-4, 12,800."""
    word = without_separators(word)
    if word.isascii() and word.isdigit() and len(word) in _GROUPED_DIGITS and word[0] != "0":
        return f"({phrase(word)} OR {phrase(f'{int(word):,}')})"
    if numbered := word.isascii() and re.fullmatch("([a-zA-Z]{2,})-?([0-9][0-9.]*)", word):
        return f"({phrase(''.join(numbered.groups()))} OR {phrase('-'.join(numbered.groups()))})"
    if not (word.isascii() and word.isalpha() and len(word) in _COMPOUND_LETTERS):
        return phrase(word)
    apart = (phrase(f"{word[:cut]} {word[cut:]}") for cut in range(2, len(word) - 1))
    return f"({' OR '.join((phrase(word), *apart))})"


def without_separators(word: str) -> str:
    return word.replace(",", "") if "," in word and re.fullmatch("[1-9][0-9]{0,2}(,[0-9]{3}){1,4}", word) else word


def with_full_kana(text: str) -> str:
    """Widen half-width kana. `fold` cannot, since it keeps the length and ﾊﾞ becomes one character."""
    return re.sub("[\uff66-\uff9f]+", lambda run: unicodedata.normalize("NFKC", run[0]), text)


def _tokens(text: str) -> str:
    pieces = _spaced_run().split(_punctuation().sub(_BREAK, fold(with_full_kana(text))))
    pieces[::2] = [piece.replace("", " ") for piece in pieces[::2]]
    # Digits stand apart from letters, so that WPS2019 has both WPS and 2019.
    return " ".join(re.split("([0-9]+)", "".join(pieces)))


@cache
def _punctuation() -> re.Pattern[str]:
    """Return the pattern of a run of punctuation, or of spaces between two Chinese characters."""
    # The leading set lets the search skip quickly over all other characters.
    after_punctuation, between_characters = r"(?<=[^\w\s]|_)[\W_]*", rf"(?<=[{_UNSPACED}]\s)\s*(?=[{_UNSPACED}])"
    return re.compile(rf"[\W_](?:{after_punctuation}|{between_characters})")


@cache
def _spaced_run() -> re.Pattern[str]:
    return re.compile(f"([^{_UNSPACED}{_BREAK}][^{_UNSPACED}{_BREAK}]*)")
