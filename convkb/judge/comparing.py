"""Whether two rules say the same or exclude each other. BM25 finds the likely pairs, and their parts decide."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import lru_cache
from typing import Generic, NamedTuple, TypeVar

from rank_bm25 import BM25L

from convkb.text.fold import fold
from convkb.text.lexicon import look_up
from convkb.text.similarity import coverage, likeness, mass, outermost
from convkb.text.synonyms import RIVALS
from convkb.text.vocabulary import weight
from convkb.text.words import content_words

Thing = TypeVar("Thing")

_CANDIDATES = 8
# Words that make a sentence a rule, and do not tell one rule from another.
_FRAME = re.compile(
    r"从今往后|从现在起|从今以后|以后|今后|往后|下次|下回|一律|永远|每次|任何|不管|无论|甭管|所有|凡是|统一|默认|始终|总是|必须|务必|一定"
    r"|记住|记一下|记得|[这本该]个?(?:项目|仓库|工作区|课题)里?|用户|喜欢|偏好|习惯|希望|要求|回答|回复|答复|使用|采用|改用|改成|换成|时候|禁止|严禁"
    r"|避免|不许|不准|讨厌|直接|尽量|规矩|规则"
    r"|\b(?:from now on|going forward|always|never|remember|prefers?|users?|must|use|please"
    r"|repl(?:y|ies)|answers?|respon(?:d|ses?)|this (?:project|repo)|avoid|instead|don'?t|do not|stop)\b"
)
_ALIASES = {
    "表情": re.compile(r"emojis?|表情符号|表情包|颜文字"),
    "简洁": re.compile(r"简短|精简|简练|短一?点"),
    "中文": re.compile(r"简体中文|汉语|chinese"),
    "英文": re.compile(r"英语|english"),
    "理由": re.compile(r"原因|依据"),
    "称呼": re.compile(r"[叫喊]我|称呼(?:我|用户)?为?|call (?:me|the user)"),
}
_CLAUSE = re.compile(
    r"[,。;!?:]|\. |(?<=[\u3400-\u9fff]) +(?=[\u3400-\u9fff])| (?=别|不[要许准])|(?=而不是|instead of)"
)
_NEGATOR = re.compile(
    r"不(?![管论过然同错仅少])|(?<![分特区识级类性个告])别(?![人的名])|勿|禁止|严禁|避免|讨厌|无需|莫"
    r"|\b(?:never|not|no|don'?t|avoid|without|stop|instead of)\b"
)
_TAKES_BACK = re.compile(r"作废|不算数?了|取消|推翻|收回|不再|弃用|不[^,。]{1,14}了$|no longer|scrap|forget about")
_CHOOSES = re.compile(
    r"改用|换成|改成|[用走选]|放[在到]|存[在到成为]|导出?[成为]|称呼|都发|一律发|\b(?:use|with|via)\b"
)
_FIRST = re.compile(r"先(.+?)(?:再|然后|后)(.+)")
_AMOUNT = re.compile(r"(\d+(?:\.\d+)?|[一二两三四五六七八九十]+) ?([位个条轮天字页号点%倍次行张元]|[a-z]+\b)")
_DIGITS = str.maketrans("一二两三四五六七八九", "1223456789")


class Meaning(NamedTuple):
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
    amounts: frozenset[tuple[str, str]]
    order: tuple[frozenset[str], frozenset[str]]
    """What comes first, and what after it."""


@lru_cache(maxsize=4096)
def meaning_of(text: str) -> Meaning:
    folded = _CLAUSE.sub(",", fold(text[:600]))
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
        before = clause
    amounts = frozenset((unit, number.translate(_DIGITS)) for number, unit in _AMOUNT.findall(folded))
    steps = _FIRST.search(folded)
    order = (_words(steps[1]), _words(steps[2])) if steps else (frozenset[str](), frozenset[str]())
    return Meaning(_words(folded), refused, retracted, _topic(folded), subject, choice, chosen_by, amounts, order)


def says(old: str, new: str) -> bool:
    """Whether `old` already says what `new` does."""
    one, other = meaning_of(old), meaning_of(new)
    if _bare(new) == _bare(old):
        return True
    shared = outermost(one.words & other.words)
    ours, theirs = shared | outermost(one.words - other.words), shared | outermost(other.words - one.words)
    is_alike = coverage(theirs, ours) >= 0.75 or likeness(ours, theirs) >= 0.62
    # 注释用中文 does not say 都用中文, and 周报用表格 does not say 合同用表格.
    is_narrower = _is_beside(one, other) and (other.words < one.words or _is_beside(other, one))
    return is_alike and not is_narrower and not _are_opposed(one, other) and not contradicts(old, new)


def contradicts(old: str, new: str) -> bool:
    one, other = meaning_of(old), meaning_of(new)
    alike = likeness(one.words, other.words)
    taken_back = (one.words - one.refused - one.retracted) & other.retracted
    if any(weight(word) >= 0.6 for word in taken_back) and (alike >= 0.2 or len(taken_back) == len(other.retracted)):
        return True
    # A rule on a narrower topic is an exception, and both can hold.
    return not _is_beside(one, other) and not _is_beside(other, one) and _are_opposed(one, other)


def _are_opposed(one: Meaning, other: Meaning) -> bool:
    shared, alike = one.words & other.words, likeness(one.words, other.words)
    flipped = shared & (one.refused ^ other.refused)
    if alike >= 0.5 and mass(flipped) >= 0.4 * mass(shared) > 0 and not shared & one.refused & other.refused:
        return True
    if _choose_otherwise(one, other):
        return True
    ours, theirs = dict(one.amounts), dict(other.amounts)
    differs = any(ours[unit] != theirs[unit] for unit in ours.keys() & theirs.keys())
    is_swapped = one.order[0] & other.order[1] and one.order[1] & other.order[0]
    return bool(alike >= 0.5 and (differs or is_swapped)) or _are_rivals(one, other)


class Index(Generic[Thing]):
    """Things with a text each, to be asked which of them bear on another text."""

    def __init__(self, things: Iterable[tuple[str, Thing]]) -> None:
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
    words = meaning_of(text).words
    rivals = (group[0] for group in RIVALS if words.intersection(group))
    return sorted(words.union(rivals)) or [_bare(text)]


def _words(folded: str) -> frozenset[str]:
    return frozenset(word for word in content_words(_NEGATOR.sub(" ", _FRAME.sub(" ", folded))) if len(word) > 1)


def _bare(text: str) -> str:
    return re.sub(r"[\s,。.;!*`]", "", fold(text))


def _choose_otherwise(one: Meaning, other: Meaning) -> bool:
    """周报用中文 and 周报用表格 can both hold. Two choices exclude each other only if they are of one sort."""
    ours, theirs = one.choice - other.words, other.choice - one.words
    if not ours or not theirs:
        return False
    if not one.subject and not other.subject:  # use npm for packages
        return len(ours) == len(theirs) == 1 and _is_name(*ours) and _is_name(*theirs) and len(one.choice) > 1
    if likeness(one.subject, other.subject) < 0.6:
        return False
    if other.verb[0] in "改换" or (one.verb[0] in "放存称" and one.verb[0] == other.verb[0]):
        return True
    are_names = any(map(_is_name, ours)) and any(map(_is_name, theirs))
    # 蓝色 and 红色, 宋体 and 黑体
    return are_names or any(word[-1] == rival[-1] for word in ours for rival in theirs)


def _is_name(word: str) -> bool:
    entry = look_up(word)
    return entry is None or entry.part_of_speech[:2] in ("nr", "ns", "nt", "nz", "j")


def _topic(folded: str) -> frozenset[str]:
    """All that stands before the verb or negation, or else a noun in first place."""
    opening, *rest = re.split(f"{_NEGATOR.pattern}|{_CHOOSES.pattern}|先", folded, maxsplit=1)
    words = [word for word in content_words(_FRAME.sub(" ", opening)) if len(word) > 1]
    entry = look_up(words[0]) if words else None
    opens_with_noun = entry is None or entry.part_of_speech[0] in "njl"
    return frozenset(words if rest else words[:opens_with_noun]).difference(*RIVALS)


def _is_beside(one: Meaning, other: Meaning) -> bool:
    """Whether the first has a topic that the second does not mention."""
    return bool(one.topic) and not one.topic & other.words


def _are_rivals(one: Meaning, other: Meaning) -> bool:
    for group in map(frozenset, RIVALS):
        ours, theirs = (one.words - one.refused) & group, (other.words - other.refused) & group
        rest, other_rest = one.words - group, other.words - group
        if ours and theirs and not ours & theirs and (rest == other_rest or likeness(rest, other_rest) >= 0.6):
            return True
    return False
