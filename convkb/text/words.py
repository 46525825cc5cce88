"""Cutting text into words, with jieba's Rust port."""

from collections.abc import Callable
from functools import lru_cache
from itertools import chain, pairwise

from convkb.text import lexicon, synonyms, vocabulary
from convkb.text.fold import fold, is_han


def cut(text: str, user_dictionary: str = "") -> list[str]:
    """Return the text's words. `user_dictionary` is in jieba's format: a word a line, perhaps with its frequency."""
    return _cutter(user_dictionary)(text)


def content_words(text: str, user_dictionary: str = "") -> list[str]:
    """Return the words that say what a text is about, folded and with repeats."""
    return words_of_folded(fold(text), user_dictionary)


def words_of_folded(folded: str, user_dictionary: str = "") -> list[str]:
    pieces = cut(folded, user_dictionary)
    words = list(chain.from_iterable(map(_meanings, pieces)))
    # jieba guesses an unknown word in one sentence and leaves it in halves in the next.
    for first, second in pairwise(pieces):
        if len(first) == len(second) == 1 and vocabulary.can_join(first) and vocabulary.can_join(second):
            words += _meanings(first + second)
    return words


@lru_cache(maxsize=100_000)
def _meanings(word: str) -> tuple[str, ...]:
    """Return the words that this one counts as. A long word also counts as those in it, so 订单号 meets 单号."""
    if word.isascii() and len(word) > 4 and word.endswith("s") and word.isalpha() and not word.endswith("ss"):
        word = word if word in vocabulary.stopwords() else word[:-1]
    if not vocabulary.weight(word):
        return ()
    if len(word) <= 2 or not is_han(word[0]):
        return (synonyms.canonical(word),)
    parts = (word[start : start + 2] for start in range(len(word) - 1))
    inner = (part for part in parts if lexicon.look_up(part) and vocabulary.weight(part))
    return tuple(dict.fromkeys(map(synonyms.canonical, (word, *inner))))


@lru_cache(maxsize=1)
def _cutter(user_dictionary: str) -> Callable[[str], list[str]]:
    import rjieba  # 0.1 s and 60 MB, which the process that only writes a large ingest can do without

    if not user_dictionary:
        return rjieba.cut
    cutter = rjieba.Jieba()
    for word, *rest in filter(None, map(str.split, fold(user_dictionary).splitlines())):
        cutter.add_word(word, int(rest[0]) if rest and rest[0].isdecimal() and len(rest[0]) < 10 else None, None)
    return cutter.cut
