"""The words of a question that say what it is about, as queries for the index."""

import re
from itertools import chain, pairwise
from typing import NamedTuple

from convkb.text import lexicon, synonyms, vocabulary
from convkb.text.fold import HAN, is_han
from convkb.text.tokens import phrase, spellings

_MOST_TERMS, _SHORTEST_PART = 60, 4
# Apart, since each mention of the Chinese range takes milliseconds to compile.
_CHINESE_RUN = re.compile(f"([{HAN}]{{1,60}})")
_WORD = re.compile(r"[0-9]{1,3}(?:,[0-9]{3})+|[^\W_]+(?:[.+#'-][^\W_]+)*")
# How a question is put, which says nothing of what it is about.
_ASKING = (
    "请问 曾经 提到 提过 说过 聊过 聊到 聊了 问过 讲过 谈到 谈过 告诉 记得 来着 有关 关于 那位 那人 哪位 哪天 "
    "哪家 哪种 哪本 几点 几号 多久 多大 多长 好多 好多钱 多少钱 叫啥 啥子 咋个 啷个 咋样 咋办 如何 为何 何时 "
    "当时 后来 那件 那次 那本 那天 那回 一共 总共 事儿 最后 最终 最迟 到头来 到底 究竟 其实 时候 回事 道理 "
    "窍门 诀窍 办法 毛病 问题 查出来 查明 老是 总是 发生 造成 出于 交代 碰上 "
    "原先 起初 干脆 偶尔 时常 "
    "mention mentioned talk talked discuss discussed kind type"
)
_QUESTION_WORDS = frozenset(_ASKING.split())
_GRAMMAR = (
    " an and any are as at be been by can could did do does for from had has have he her hers him his how if in into is"
    " it its many me much my of on or our she should some that the their them there these they this those to us was we"
    " were what when where which who whom whose why will with would you your about "
)
_COMMON_WORD, _CHARACTER_ALONE, _PAIR, _CHARACTER, _PHRASE = 0.5, 0.5, 0.45, 0.25, 0.3
_PLAIN = 0.2
"""The distinctness of a word such as 文件 or 提醒, which is no subject alone."""
_LETTER_AND_CHARACTER, _TWO_HALVES, _A_NUMBER = 0.7, 0.5, 0.3  # distinctness too
_UNCOMMON, _TAG_IN_DOUBT = 0.35, 0.7  # rarities
_PLAINEST, _GUESSED, _ANOTHER_WORD, _KIND_ASKED_FOR = 0.4, 0.5, 0.7, 0.5
_PARTICLES = frozenset(
    "我你他她它咱们的了吗呢吧啊呀嘛哦是不没就都也还又再很太这那哪啥咋个把被给让在有要得着过和跟与及或么什谁几些事说问聊请帮却从往到"
)


class Term(NamedTuple):
    text: str
    query: str
    boost: float
    """How much a match counts in ranking."""
    distinctness: float = 0.0
    """How much an answer is lacking without it; 0 for a term that only helps to rank."""
    is_guessed: bool = False
    """It may be no word, or none that names a subject."""
    stands_for: str = ""
    """The question's word, if this is another word for it."""

    @property
    def names_a_time(self) -> bool:
        """Return whether it is a word such as 春节 or 暑假."""
        entry = lexicon.look_up(self.text) if self.distinctness else None
        return entry is not None and entry.part_of_speech == "t"

    @property
    def may_be_a_part(self) -> bool:
        """Return whether it is Latin or a number, and too long to stand inside another word by chance."""
        return self.distinctness > 0 and self.text.isascii() and len(self.text) >= _SHORTEST_PART


def terms_in(folded: str) -> list[Term]:
    """Return the words. Chinese also gives pairs and single characters, since its cut may be wrong."""
    terms: dict[str, Term] = {}
    latin: list[str] = []
    for piece in chain.from_iterable(map(_WORD.findall, _CHINESE_RUN.split(folded))):
        is_chinese = "\u3400" <= piece[0] <= "\u9fff"
        found = _chinese_terms(piece) if is_chinese else _latin_terms(piece.removesuffix("'s"), folded)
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


def _latin_terms(word: str, question: str) -> list[Term]:
    is_amid_chinese = any(map(is_han, question))
    if len(word) == 1 and word.isalpha() and is_amid_chinese:
        joined = question[question.index(word) :][:2]  # A股, U盘
        return _word(joined, 1.0, _LETTER_AND_CHARACTER) if is_han(joined[-1]) and joined[-1] not in _PARTICLES else []
    if word in _QUESTION_WORDS or "'" in word or (len(word) == 1 and not word.isdigit()):
        return []
    if word in vocabulary.stopwords():
        is_grammar = f" {word} " in _GRAMMAR and not is_amid_chinese
        return [] if is_grammar else [Term(word, phrase(word), 1.0 if is_amid_chinese else _COMMON_WORD)]
    return _word(word, 1.0, vocabulary.weight(word) or _A_NUMBER)


def _chinese_terms(run: str) -> list[Term]:
    words, stretches = [part for word in lexicon.cut_short(run) for part in _halved(word)], [""]
    halves = (
        one + other for one, other in pairwise(words) if len(one + other) == 2 and _PARTICLES.isdisjoint(one + other)
    )
    terms = [Term(word, phrase(word), _GUESSED, _TWO_HALVES, not _looks_like_a_name(word)) for word in halves]
    for word in words:
        weight = vocabulary.weight(word)
        if (
            word in _QUESTION_WORDS
            or word in _PARTICLES
            or "怎" in word
            or (len(word) > 1 and not weight and _is_empty(word))
        ):
            stretches.append("")
            continue
        stretches[-1] += word
        if not weight and _may_be_mistagged(word):
            terms.append(Term(word, phrase(word), _GUESSED, _TWO_HALVES, is_guessed=True))
        elif len(word) > 1:
            terms += _word(word, _PLAINEST + (1 - _PLAINEST) * weight, _distinctness(word, weight))
        else:
            terms.append(Term(word, phrase(word), _CHARACTER_ALONE, weight))
    terms = [
        term._replace(distinctness=term.distinctness * _KIND_ASKED_FOR) if _is_asked_for(term.text, run) else term
        for term in terms
    ]
    for stretch in stretches:
        terms += (Term(one + other, phrase(one + other), _PAIR) for one, other in pairwise(stretch))
        terms += (
            Term(character, phrase(character), _CHARACTER) for character in stretch if character not in _PARTICLES
        )
    return terms


def _looks_like_a_name(pair: str) -> bool:
    """Return whether both characters are uncommon and no verbs. Such a pair seldom stands together by accident."""
    entries = [lexicon.look_up(character) for character in pair]
    return all(entry and entry.part_of_speech[0] in "naj" and entry.rarity > _UNCOMMON for entry in entries)


def _may_be_mistagged(word: str) -> bool:
    """Return whether a word that the dictionary calls an adverb or a time may be a subject, as 同步 and 过期 are."""
    entry = lexicon.look_up(word) if len(word) > 1 and word not in vocabulary.stopwords() else None
    return entry is not None and entry.part_of_speech in ("d", "t") and entry.rarity > _TAG_IN_DOUBT


def _distinctness(word: str, weight: float) -> float:
    """Return little for places and times: 夜里 is often put differently, and 书上 may be a wrong cut of 飞书上."""
    entry = lexicon.look_up(word)
    return min(weight, _PLAIN) if entry and entry.part_of_speech[0] in "sft" else weight or _PLAIN


def _is_asked_for(word: str, run: str) -> bool:
    """Return whether the word names the kind of answer, which need not repeat it: 什么颜色 is answered by 蓝色."""
    before = run.partition(word)[0].removesuffix("的").removesuffix("样")
    return before.endswith(("什么", "啥", "哪个", "哪种", "哪家", "哪些")) and not before.endswith(("为什么", "为啥"))


def _halved(word: str) -> tuple[str, ...]:
    """Return the halves of a compound such as 股票行情, since a conversation may have only 行情."""
    halves = word[:2], word[2:]
    return halves if len(word) == 4 and all(map(lexicon.look_up, halves)) else (word,)


def _is_empty(word: str) -> bool:
    entry = lexicon.look_up(word)
    is_grammar = entry is not None and entry.part_of_speech[0] in "rcpuye"
    return is_grammar or any(character in word for character in "什么哪啥咋几是这那")


def _word(word: str, boost: float, distinctness: float) -> list[Term]:
    others = [other for other in synonyms.other_words_for(word) if other != word]
    stand_ins = (Term(other, phrase(other), _ANOTHER_WORD * boost, stands_for=word) for other in others)
    return [Term(word, spellings(word), boost, distinctness), *stand_ins]
