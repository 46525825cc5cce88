"""Whether two rules say the same or exclude each other. BM25 finds the likely pairs, and their parts decide."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from enum import Enum
from functools import lru_cache
from typing import Generic, NamedTuple, TypeVar

from convkb.text.fold import fold
from convkb.text.lexicon import look_up
from convkb.text.numbers import NUMERALS, chinese_number
from convkb.text.similarity import coverage, likeness, outermost
from convkb.text.synonyms import RIVALS, canonical
from convkb.text.vocabulary import weight
from convkb.text.words import content_words, cut

Thing = TypeVar("Thing")

_CANDIDATES = 8
# Shares of word weight, set by hand on the pairs in tests/judge/test_comparing.py.
_A_LITTLE, _SOME, _HALF, _MOST = 0.2, 0.25, 0.5, 0.75
_DISTINCTIVE = 0.6
"""The weight from which a word names something."""
# Words that make a sentence a rule, and do not tell one rule from another.
_FRAME = re.compile(
    r"从今往后|从现在起|从今以后|以后|今后|往后|下次|下回|一律|永远|每次|任何|不管|无论|甭管|所有|凡是|统一|默认|始终|总是|必须|务必|一定"
    r"|记住|记一下|记得|[这本该]个?(?:项目|仓库|工作区|课题)里?|用户|喜欢|偏好|习惯|希望|要求|回答|回复|答复|使用|采用|改用|改成|换成|时候|禁止|严禁"
    r"|避免|不许|不准|讨厌|直接|尽量|规矩|规则|(?<![至最])多(?=[用写举加说给放])|(?<=不)要(?=超)|(?<![上下午晨])一[点些](?![半钟])"
    r"|\b(?:from now on|going forward|always|never|remember|prefers?|users?|must|use|please"
    r"|repl(?:y|ies)|answers?|respon(?:d|ses?)|this (?:project|repo)|avoid|instead|don'?t|do not|stop)\b"
)
_ALIASES = {
    "表情": re.compile(r"emojis?|表情符号|表情包|颜文字"),
    "简洁": re.compile(r"简短|精简|简练|短一?点|concise|brief"),
    "详细": re.compile(r"详尽|detailed"),
    "中文": re.compile(r"简体中文|汉语|chinese"),
    "英文": re.compile(r"英语|english"),
    " 译成 ": re.compile(r"翻译成"),
    "理由": re.compile(r"原因|依据"),
    "称呼": re.compile(r"[叫喊]我|称呼(?:我|用户)?为?|call (?:me|the user)"),
}
_CLAUSE = re.compile(
    r"[,。;!?]|:(?!\d)|\. |(?<=[\u3400-\u9fff]) +(?=[\u3400-\u9fff])| (?=别|不[要许准])|(?=而不是|instead of)"
)
_NEGATOR = re.compile(
    r"不(?![管论过然同错仅少]|要?超)|(?<![分特区识级类性个告])别(?![人的名])|勿|禁止|严禁|避免|讨厌|无需|莫|(?<![至最多不])少(?=[用写举加说给放])"
    r"|\b(?:never|not|no|don'?t|avoid|without|stop|instead of)\b"
)
_TAKES_BACK = re.compile(r"作废|不算数?了|取消|推翻|收回|不再|弃用|不[^,。]{1,14}了$|no longer|scrap|forget about")
_CHOOSES = re.compile(
    r"改用|换成|改成|[用走选是]|[放住][在到]|存[在到成为]|导出?[成为]|称呼|都发|一律发|发给|\b(?:use|with|via)\b"
)
_PIVOT = re.compile(r"再|然后|之[前后]|译成|转换?成|优先于|\b(?:over|than|then|before|into)\b")
_UNIT = "[位个条轮天字页号点倍次行张元句分年岁级%]"
_VALUE = re.compile(
    rf"(?:周|星期|礼拜)(?P<weekday>[一二三四五六日天])|(?P<hour>[早晚])[上晨]|(?P<noon>[上下])午"
    rf"|(?P<surname>[^\W的给])(?:经理|老师|总监|主任)|(?P<day>(?:mon|tues|wednes|thurs|fri|satur|sun)day)"
    rf"|(?P<number>\d+(?:[.:/-]\d+)*|[{NUMERALS}]+(?={_UNIT})) ?(?P<unit>{_UNIT})?"
)


class Relation(Enum):
    SAME = "same"
    OPPOSED = "opposed"
    UNRELATED = "unrelated"


class Meaning(NamedTuple):
    bare: str
    """The text without spaces and punctuation."""
    words: frozenset[str]
    refused: frozenset[str]
    """Those that stand after a negation."""
    retracted: frozenset[str]
    topic: frozenset[str]
    """What it opens with, which limits where it holds."""
    subject: frozenset[str]
    choice: frozenset[str]
    """In 快递都用顺丰, 快递 is the subject and 顺丰 the choice."""
    verb: str
    values: frozenset[tuple[str, str]]
    """Numbers, days and the like, each after its sort. A rule can ask for only one of a sort."""
    nouns: frozenset[str]
    """Also those too common to be among the words, such as 文件."""
    sides: tuple[frozenset[str], frozenset[str]]
    """The words before and after a word of order, such as 再."""


@lru_cache(maxsize=4096)
def meaning_of(text: str) -> Meaning:
    folded = _CLAUSE.sub(",", fold(text[:600]).replace("*", ""))
    for name, pattern in _ALIASES.items():
        folded = pattern.sub(name, folded)
    refused, retracted, subject, choice = (frozenset[str]() for _ in range(4))
    before = chosen_by = ""
    for clause in filter(None, map(str.strip, folded.split(","))):
        if _TAKES_BACK.search(clause):
            retracted |= _words(clause)
        if negation := _NEGATOR.search(clause):
            # In 表格就别用了 the thing refused comes first.
            refused |= _words(clause[negation.end() :]) or _words(clause)
        elif not choice and (verb := _CHOOSES.search(clause)):
            chosen_by = verb[0]
            named = verb.end() if verb[0] == "称呼" else verb.start()
            subject, choice = _words(clause[:named]) or _words(before), _words(clause[verb.end() :])
            choice = choice or frozenset(content_words(clause[verb.end() :]) if chosen_by == "称呼" else ())
        before = clause
    rivals = {(group[0], word) for group in RIVALS for word in group if word not in refused and _has(folded, word)}
    plain = _FRAME.sub(" ", folded)
    values = frozenset(map(_value, _VALUE.finditer(plain))) | rivals
    words = _words(folded).union(word for _, word in rivals)
    nouns = frozenset(canonical(word) for word in cut(plain) if len(word) > 1 and _tag(word) == "n")
    first, *then = _PIVOT.split(folded, maxsplit=1)
    sides = _words(first), _words("".join(then))
    bare = re.sub(r"[\s,。.;!*`]", "", fold(text))
    return Meaning(bare, words, refused, retracted, _topic(folded), subject, choice, chosen_by, values, nouns, sides)


def compare(old: str, new: str) -> Relation:
    """Return SAME if `old` says what `new` does, and perhaps more; OPPOSED if `new` would replace it."""
    one, other = meaning_of(old), meaning_of(new)
    if one.bare == other.bare:
        return Relation.SAME
    if one.words.isdisjoint(other.words) and not (one.values and other.values) and not (one.choice and other.choice):
        return Relation.UNRELATED
    if _takes_back(one, other):
        return Relation.OPPOSED
    if _is_flipped(one, other) or _is_flipped(other, one) or _differ(one, other) or _choose_otherwise(one, other):
        # A rule on a narrower topic is an exception, and both can hold.
        return Relation.UNRELATED if _is_beside(one, other) or _is_beside(other, one) else Relation.OPPOSED
    return Relation.SAME if _covers(one, other) else Relation.UNRELATED


def says(old: str, new: str) -> bool:
    return compare(old, new) is Relation.SAME


def contradicts(old: str, new: str) -> bool:
    return compare(old, new) is Relation.OPPOSED


class Index(Generic[Thing]):
    """Things with a text each, to be asked which of them bear on another text."""

    def __init__(self, things: Iterable[tuple[str, Thing]]) -> None:
        from rank_bm25 import BM25L  # with NumPy it would be a fifth of taking in a new turn

        self._things: Sequence[tuple[str, Thing]] = list(things)
        corpus = [_terms(text) for text, _ in self._things]
        self._ranking = BM25L(corpus) if corpus else None
        self._having: defaultdict[str, list[int]] = defaultdict(list)
        for place, terms in enumerate(corpus):
            for term in terms:
                self._having[term].append(place)

    def saying(self, text: str) -> list[Thing]:
        return [thing for old, thing in self.nearest(text) if says(old, text)]

    def contradicted_by(self, text: str) -> list[Thing]:
        return [thing for old, thing in self.nearest(text) if contradicts(old, text)]

    def nearest(self, text: str) -> list[tuple[str, Thing]]:
        terms = _terms(text)
        places = sorted({place for term in terms for place in self._having.get(term, ())[:100]})
        if not self._ranking or not places:
            return []
        scores = dict(zip(places, self._ranking.get_batch_scores(terms, places), strict=True))
        return [self._things[place] for place in sorted(places, key=lambda place: -scores[place])[:_CANDIDATES]]


def _terms(text: str) -> list[str]:
    meaning = meaning_of(text)
    return sorted(meaning.words.union(dict(meaning.values), meaning.verb.split())) or [meaning.bare]


def _words(folded: str) -> frozenset[str]:
    return frozenset(_in_order(_NEGATOR.sub(" ", _FRAME.sub(" ", folded))))


def _in_order(unframed: str) -> list[str]:
    return [word for word in content_words(_VALUE.sub(" ", unframed)) if len(word) > 1]


def _tag(word: str) -> str:
    entry = look_up(word)
    return entry.part_of_speech if entry else ""


def _has(folded: str, word: str) -> bool:
    return word in folded and (not word.isascii() or word in content_words(folded))


def _value(match: re.Match[str]) -> tuple[str, str]:
    if number := match["number"]:
        return match["unit"] or "number", str(chinese_number(number)) if number.isalpha() else number
    return match.lastgroup or "", match[match.lastgroup or 0]


def _covers(one: Meaning, other: Meaning) -> bool:
    if not other.values <= one.values or coverage(other.words, one.words) < _SOME:
        return False
    if other.words <= other.topic and not (other.refused or other.values):
        return False  # only its topic was understood, as in 这个栏目都按周更
    shared = outermost(one.words & other.words)
    dropped, added = outermost(one.words - other.words), outermost(other.words - one.words)
    is_replaced = all(any(weight(word) >= _DISTINCTIVE for word in words) for words in (dropped, added))
    is_replaced |= bool(one.nouns - other.nouns and other.nouns - one.nouns)
    # 注释用中文 does not say 都用中文, and 周报用表格 does not say 合同用表格.
    is_narrower = _is_beside(one, other) and (not added or _is_beside(other, one))
    agree = not shared & (one.refused ^ other.refused)
    return agree and coverage(shared | added, shared) >= _MOST and not is_replaced and not is_narrower


def _takes_back(one: Meaning, other: Meaning) -> bool:
    taken = (one.words - one.refused - one.retracted) & other.retracted
    is_named = any(weight(word) >= _DISTINCTIVE for word in taken)
    return is_named and (taken == other.retracted or likeness(one.words, other.words) >= _A_LITTLE)


def _is_flipped(one: Meaning, other: Meaning) -> bool:
    """Return whether the first refuses what the second asks for."""
    asked = other.words - other.refused
    is_all = coverage(one.refused, asked) >= _MOST or asked <= one.words
    return bool(one.refused & asked) and is_all and likeness(one.words, other.words) >= _HALF


def _differ(one: Meaning, other: Meaning) -> bool:
    """Return whether they are the same rule with another value, or with its two sides swapped."""
    changed = dict(one.values - other.values).keys() & dict(other.values - one.values).keys()
    # 周一不营业 and 周二不营业 both hold, and so do 一级标题18号 and 二级标题14号.
    is_changed = len(changed) == 1 and not one.refused & other.refused
    (first, last), (other_first, other_last) = one.sides, other.sides
    is_swapped = (first - last) & (other_last - other_first) and (last - first) & (other_first - other_last)
    rest, other_rest = one.words.difference(*RIVALS), other.words.difference(*RIVALS)
    return bool(is_changed or is_swapped) and (rest == other_rest or likeness(rest, other_rest) >= _MOST)


def _choose_otherwise(one: Meaning, other: Meaning) -> bool:
    """Return whether they make rival choices of one sort. 周报用中文 and 周报用表格 can both hold."""
    ours, theirs = one.choice - other.words, other.choice - one.words
    if not ours or not theirs:
        return False
    # There is one place to put a thing, one name to be called by and one home.
    if one.verb[0] == other.verb[0] and one.verb[0] in "放存称住" and one.subject == other.subject:
        return True
    if not one.subject and not other.subject:  # use npm for packages
        return len(ours) == len(theirs) == 1 and _is_name(*ours) and _is_name(*theirs) and len(one.choice) > 1
    if likeness(one.subject, other.subject) < _MOST:
        return False
    if other.verb[0] in "改换":
        return True
    are_names = any(map(_is_name, ours)) and any(map(_is_name, theirs))
    # 蓝色 and 红色, 宋体 and 黑体
    return are_names or any(word[-1] == rival[-1] for word in ours for rival in theirs)


def _is_name(word: str) -> bool:
    return _tag(word)[:2] in ("", "nr", "ns", "nt", "nz", "j")


def _topic(folded: str) -> frozenset[str]:
    """Return the words before the verb or negation, or else a noun in first place."""
    opening, *rest = re.split(f"{_NEGATOR.pattern}|{_CHOOSES.pattern}|先", folded, maxsplit=1)
    words = _in_order(_FRAME.sub(" ", opening))
    opens_with_noun = bool(words) and _tag(words[0])[:1] in ("", "n", "j", "l")
    return frozenset(words if rest else words[:opens_with_noun]).difference(*RIVALS)


def _is_beside(one: Meaning, other: Meaning) -> bool:
    """Return whether the first has a topic that the second does not mention."""
    return bool(one.topic) and not one.topic & other.words
