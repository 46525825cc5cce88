"""The words of a question that say what it is about, as queries for the index."""

import re
from itertools import chain, pairwise
from typing import NamedTuple

from convkb.text import lexicon, synonyms, vocabulary
from convkb.text.fold import HAN
from convkb.text.tokens import phrase, spellings

_MOST_TERMS = 40
# Apart, since each mention of the Chinese range takes milliseconds to compile.
_CHINESE_RUN = re.compile(f"([{HAN}]{{1,60}})")
_WORD = re.compile(r"[^\W_]+(?:[.+#'-][^\W_]+)*")
_ASKING = (
    "请问 曾经 提到 提过 说过 聊过 聊到 聊了 问过 讲过 谈到 谈过 告诉 记得 来着 有关 关于 那位 那人 哪位 哪天 哪家 "
    "哪种 "
    "哪本 几点 几号 多久 好多 好多钱 多少钱 叫啥 名字 啥子 咋个 啷个 咋样 如何 为何 何时 当时 后来 那件 那次 那本 那天 "
    "一共 总共 事儿 对话 "
    "mention mentioned talk talked discuss discussed kind type"
)
_QUESTION_WORDS = frozenset(_ASKING.split())
_GRAMMAR = frozenset(
    [
        "an",
        "and",
        "any",
        "are",
        "as",
        "at",
        "be",
        "been",
        "by",
        "can",
        "could",
        "did",
        "do",
        "does",
        "for",
        "from",
        "had",
        "has",
        "have",
        "he",
        "her",
        "hers",
        "him",
        "his",
        "how",
        "if",
        "in",
        "into",
        "is",
        "it",
        "its",
        "many",
        "me",
        "much",
        "my",
        "of",
        "on",
        "or",
        "our",
        "she",
        "should",
        "some",
        "that",
        "the",
        "their",
        "them",
        "there",
        "these",
        "they",
        "this",
        "those",
        "to",
        "us",
        "was",
        "we",
        "were",
        "what",
        "when",
        "where",
        "which",
        "who",
        "whom",
        "whose",
        "why",
        "will",
        "with",
        "would",
        "you",
        "your",
        "about",
    ]
)
_COMMON_WORD, _CHARACTER_ALONE, _PAIR, _CHARACTER, _PHRASE = 0.5, 0.5, 0.45, 0.15, 0.3
_PARTICLES = frozenset(
    "我你他她它咱们的了吗呢吧啊呀嘛哦是不没就都也还又再很太这那哪啥咋个把被给让在有要得着过和跟与及或么什谁几些事说问聊请帮"
)


class Term(NamedTuple):
    text: str
    query: str
    boost: float
    """How much a match counts in ranking."""
    distinctness: float = 0.0
    """How much an answer is lacking without it; 0 for a term that only helps to rank."""
    is_guessed: bool = False
    """Two characters that may or may not be a word."""


def terms_in(folded: str) -> list[Term]:
    """Words; and for Chinese also pairs and single characters, as the cut may differ from how it was written."""
    terms: dict[str, Term] = {}
    latin: list[str] = []
    for piece in chain.from_iterable(map(_WORD.findall, _CHINESE_RUN.split(folded))):
        is_chinese = "\u3400" <= piece[0] <= "\u9fff"
        found = _chinese_terms(piece) if is_chinese else _latin_terms(piece.removesuffix("'s"))
        latin.append(found[0].text if found and not is_chinese else "")
        for term in found:
            if term.boost > terms.get(term.text, term._replace(boost=0)).boost:
                terms[term.text] = term
    for one, other in pairwise(latin):
        if one and other and f"{one} {other}" in folded:
            terms[f"{one} {other}"] = Term(
                f"{one} {other}", f"({phrase(f'{one} {other}')} OR {phrase(one + other)})", _PHRASE
            )
    return sorted(terms.values(), key=lambda term: (-term.distinctness, -term.boost))[:_MOST_TERMS]


def _latin_terms(word: str) -> list[Term]:
    if word in _QUESTION_WORDS or "'" in word or (len(word) == 1 and not word.isdigit()):
        return []
    if word in vocabulary.stopwords():
        return [] if word in _GRAMMAR else [Term(word, phrase(word), _COMMON_WORD)]
    return [Term(word, _any_name(word), 1.0, vocabulary.weight(word) or 0.3)]


def _chinese_terms(run: str) -> list[Term]:
    words, stretches = lexicon.cut_short(run), [""]
    halves = (
        one + other for one, other in pairwise(words) if len(one + other) == 2 and _PARTICLES.isdisjoint(one + other)
    )
    terms = [Term(word, phrase(word), 0.7, 0.5, True) for word in halves]
    for word in words:
        weight = vocabulary.weight(word)
        if word in _QUESTION_WORDS or word in _PARTICLES or (len(word) > 1 and not weight and _is_empty(word)):
            stretches.append("")
            continue
        stretches[-1] += word
        if len(word) > 1:
            terms.append(Term(word, _any_name(word), 1.0 if weight else 0.4, weight))
        else:
            terms.append(Term(word, phrase(word), _CHARACTER_ALONE, weight))
    for stretch in stretches:
        terms += (Term(one + other, phrase(one + other), _PAIR) for one, other in pairwise(stretch))
        terms += (
            Term(character, phrase(character), _CHARACTER) for character in stretch if character not in _PARTICLES
        )
    return terms


def _is_empty(word: str) -> bool:
    entry = lexicon.look_up(word)
    is_grammar = entry is not None and entry.part_of_speech[0] in "rcpuyed"
    return is_grammar or word in vocabulary.stopwords() or not _PARTICLES.isdisjoint(word)


def _any_name(word: str) -> str:
    return f"({' OR '.join(map(spellings, synonyms.names_of(word)))})"
