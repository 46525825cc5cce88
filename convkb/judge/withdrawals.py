"""Whether later words withdraw or replace a rule or a decision.

It takes little: a rule that is missed is soon said again, and a stale one does harm daily.
"""

import re
from collections.abc import Iterator
from functools import lru_cache
from itertools import filterfalse
from typing import NamedTuple

from convkb.judge.comparing import contradicts, says
from convkb.judge.cues import Cues
from convkb.judge.own_words import speech_in
from convkb.text import lexicon, similarity, vocabulary
from convkb.text.fold import HAN, fold, is_han
from convkb.text.synonyms import RIVALS
from convkb.text.words import content_words

_ENDS = re.compile(
    r"作废|废[除掉止]|不[算作]数|不算了|取消|撤[了回掉销]|收回|推翻|当我?没[说提]|忘[掉了]吧|删[了掉]|去掉|拿掉|换掉|下线|停[了掉]"
    r"|放弃|到此为止|后悔|说错了|别再|不再|不用再|再也不"
    r"|(?:不|别|甭|莫|唔使)(?![对行好见错少到起了过])(?=[^了啦]{1,12}[了啦](?:$|[吧哈啊]))"
    r"|\b(?:scrap|drop|forget|no longer|no more|stop|gone off|never mind|a mistake|any ?more)\b"
)
_CHANGES = re.compile(
    r"改[到成为用回走按]|换[成回用到]?|退回|转[回返]|[迁搬挪调][到去]|恢复|照旧"
    r"|\b(?:(?:switch|mov|chang)\w* (?:\w+ )?to|instead|back to)\b"
)
_AHEAD = re.compile(r"以后|今后|往后|从现在起|从今|即日起|从此|一律|统一|\b(?:from now on|going forward|for good)\b")
_NO_SUBJECT = re.compile(
    f"{_ENDS.pattern}|{_CHANGES.pattern}|{_AHEAD.pattern}|这个?(?:项目|课题|节目|仓库)|[那这][条句套个]|都|之前|必须|可以|要求|规[矩则]"
)
_CLAUSE_END = re.compile(rf"[,。;!?\n]|\. |(?<=[{HAN}]) +(?![a-z\d])| +(?=[{HAN}]{{2}})")
_ONE_THING = re.compile(r"[昨前今明后][天晚]|[那这][张组期单篇份次笔]|[吗呢]$|\b(?:yesterday|today|tomorrow)")
_POINTS_AT_A_RULE = re.compile(r"那[条句套]|你那个|之前|先前|上[次回]|前[两几]天|\b(?:that|earlier|thing|i asked)\b")
_A_REQUEST = re.compile(
    r"(?:之前|先前|上[次回]|前[两几]天|原来|我)[^,。 ]{0,3}(?:让|叫你|要你|[提定立]的|交代)"
    r"|[那这][个条](?:要求|规矩|规则|设定|约定)|\bi (?:asked (?:you|for)|told you|said)\b"
)
_WHAT_WAS_SAID = re.compile("(?:之前|先前|上[次回]|前面)[说讲定]的")
_AGREES = re.compile(r"好|明白|收到|了解|知道|行|已|没问题|ok|got it|understood|sure|noted|will do")
_A_JOKE = re.compile(r"开玩笑|逗你|说着玩|别当真|莫当真|当我?没说|\b(?:kidding|jk|joking)\b")
_A_VALUE = re.compile(
    r"(?P<day>(?:周|星期|礼拜)[一二三四五六日天]|(?:mon|tues|wednes|thurs|fri|satur|sun)day)"
    rf"|(?<=[{HAN}]) ?(?P<name>[a-z][a-z/]+)|\d[\d.]* ?(?P<unit>[^\d ])"
)
_CUES = Cues()
_READ, _REPLY_READ = 300, 80
_POINTED, _ABOUT = 6.5, 0.3
"""Beyond this weight of words in turn and rule together, they must have this share in common. From real histories."""
_NAMING, _RARE = 0.45, 0.5
"""From this weight a word, and from this rarity a character, tells one rule from another."""
_NEARLY_AS_WELL, _MOSTLY = 0.8, 0.5
_IF_ENDED, _IF_POINTED_AT, _IF_CHANGED = 0.55, 0.2, 0.6
"""The share of a clause's words that a rule must have to be the one that is meant."""


class InForce(NamedTuple):
    """A rule or decision that still holds."""

    text: str
    """Its wording, folded."""
    quote: str
    """The words that it was made from, folded."""
    message_id: int | None
    said_at: str
    project: str | None
    """None when it holds everywhere."""
    is_rule: bool


class Stated(NamedTuple):
    """A rule or decision that a turn lays down."""

    line: str
    is_rule: bool


def may_retract(own: str, reply: str) -> bool:
    """Return whether a turn is worth the slow test of what it takes back."""
    own = own[:_READ]
    if _ENDS.search(own) or _CHANGES.search(own) or _AHEAD.search(own) or _A_JOKE.search(own[:20]):
        return True
    return bool(own.strip() and _agreed_in(reply))


def key_words(said: str, reply: str) -> frozenset[str]:
    """Return the words by which to look for what a turn takes back."""
    return _words(f"{fold(said[:_READ])} {_agreed_in(reply)}")


def ended_by(
    said: str, reply: str, previous_id: int | None, stated: list[Stated], earlier: list[InForce]
) -> list[InForce]:
    """Return what a turn ends, by retracting it or by stating the opposite.

    `previous_id` is the person's turn before this one, and `stated` are the turn's own rules and decisions.
    """

    def is_restated(each: InForce) -> bool:
        # Saying it again more sharply takes nothing back.
        return any(says(each.text, line) for line, _ in stated)

    own, quoted = speech_in(said[:_READ]).own if said else "", []
    ended = {each for each in earlier if each.message_id == previous_id and _A_JOKE.search(own[:20])}
    if own.strip() and not _CUES.shows(own, "one-off"):
        targets = [*_targets(own), *(() if _ONE_THING.search(own) else _targets(_agreed_in(reply)))]
        named = {each for target in targets for each in target.meant_among(earlier)}
        ended.update(filterfalse(is_restated, named or _meant_in_other_words(own, earlier)))
        quoted = list(filterfalse(is_restated, _quoted_back(own, any(is_rule for _, is_rule in stated), earlier)))[:1]
    for line, is_rule in stated:
        # A decision settles one matter, and leaves a rule for all such matters alone.
        ended.update(each for each in earlier if is_rule >= each.is_rule and contradicts(each.text, line))
    if not ended:
        return quoted
    meant = _aimed_at(said or " ".join(line for line, _ in stated), [each for each in earlier if each in ended])
    return list(dict.fromkeys(meant + quoted))


def _aimed_at(said: str, ended: list[InForce]) -> list[InForce]:
    """Return those that the turn is really about. Among many words, one in common is chance."""
    words, shares = _words(fold(said[:_READ])), {}
    for each in ended:
        mass = similarity.mass(words) + similarity.mass(_words(each.text))
        shares[each] = 2 * _shared(words, each.text) / (mass or 1), mass > _POINTED
    least = _NEARLY_AS_WELL * max((share for share, _ in shares.values()), default=0)
    return [each for each, (share, is_long) in shares.items() if share >= least and (share >= _ABOUT or not is_long)]


def nearest_in_wording(said: str, lines: list[str]) -> int | None:
    """Return the place of the one line that has most of the turn's pairs of characters."""
    pairs = similarity.wording(fold(said[:_READ]))
    shared = [len(pairs & similarity.wording(fold(line))) for line in lines]
    return shared.index(max(shared)) if lines and shared.count(max(shared)) == 1 else None


def _agreed_in(reply: str) -> str:
    """Return a reply that agrees to a change. It often names what the person only hinted at: 好，以后不再用表格."""
    reply = fold(reply[:_REPLY_READ])
    return reply if _AGREES.match(reply) and (_ENDS.search(reply) or _CHANGES.search(reply)) else ""


class _Target(NamedTuple):
    """What one clause ends, or gives a new value."""

    words: frozenset[str]
    share_needed: float
    value: str = ""
    is_rival_needed: bool = False

    def meant_among(self, rules: list[InForce]) -> list[InForce]:
        fitting = {rule: _shared(self.words, rule.text) for rule in rules if self._is_in(rule.text)}
        return [rule for rule, shared in fitting.items() if shared >= _NEARLY_AS_WELL * max(fitting.values())]

    def _is_in(self, rule: str) -> bool:
        if self.value and not self.words:
            return any(_each_has_one(group, self.value, rule) for group in RIVALS)  # 换回简体吧
        shared = _shared(self.words, rule)
        if shared < _NAMING or shared < self.share_needed * similarity.mass(self.words):
            return False
        if not self.value:
            return True
        says_the_same = _shared(new := _words(self.value), rule) > _MOSTLY * similarity.mass(new)
        return _are_rivals(self.value, rule) or not (says_the_same or self.is_rival_needed)


def _targets(folded: str) -> Iterator[_Target]:
    clauses = list(filter(None, map(str.strip, _CLAUSE_END.split(folded))))
    for place, clause in enumerate(clauses):
        leading = " ".join(clauses[max(0, place - 2) : place + 1])
        if _ONE_THING.search(clause):
            continue  # 昨天那张单子撤回 is about a thing, not about the rule for such things
        if _ENDS.search(clause):
            yield _Target(_words(clause), _IF_ENDED)
            if (_POINTS_AT_A_RULE.search(leading) or not _words(clause)) and not _ONE_THING.search(leading):
                yield _Target(_words(leading), _IF_POINTED_AT)
        elif (mark := _CHANGES.search(clause) or _AHEAD.search(clause)) and (value := clause[mark.end() :]):
            subject, is_change = _words(clause[: mark.start()]), mark.re is _CHANGES
            if not subject and (verb := re.search("都|一律|统一", value)):
                subject, value = _words(value[: verb.start()]), value[verb.end() :]
            # 表格换个颜色 and a second rule on 表格 both leave the first standing, unless they give a rival value.
            is_for_good = (is_change and _AHEAD.search(folded)) or re.search("从现在起|即日起|从此", clause)
            if value and (subject or is_change):
                yield _Target(subject, _IF_CHANGED, value, is_rival_needed=not is_for_good)


def _quoted_back(own: str, lays_down_a_rule: bool, earlier: list[InForce]) -> list[InForce]:
    """Return those whose very characters a retraction has, as 周更作废 does, if the turn is meant to last."""
    ending = [clause for clause in _CLAUSE_END.split(own) if _ENDS.search(clause)]
    if not (lays_down_a_rule or any(map(_WHAT_WAS_SAID.search, ending))):
        return []
    pieces = (piece for clause in ending for piece in _NO_SUBJECT.sub(" ", clause).replace("那", " ").split())
    names = [name for name in pieces if len(name) > 2 or (len(name) == 2 and vocabulary.weight(name) >= _NAMING)]
    return [each for each in earlier if any(name in each.text or name in each.quote for name in names)]


def _meant_in_other_words(own: str, earlier: list[InForce]) -> list[InForce]:
    """Return what a turn ends without naming it in the clause that ends it."""
    if not earlier or not (ended := " ".join(clause for clause in _CLAUSE_END.split(own) if _ENDS.search(clause))):
        return []
    nearest = max(earlier, key=lambda each: (_shared(_words(own), each.text), each.is_rule, each.said_at))
    # 之前让你那个就算了 means the one that it is most like, or else the last.
    if _A_REQUEST.search(own) or (_WHAT_WAS_SAID.search(ended) and _shared(_words(own), nearest.text) >= _NAMING):
        return [nearest]
    # 往后不用注音啦 ends something for good, and has only a character of 标拼音.
    rare = {character for character in filter(is_han, _NO_SUBJECT.sub("", ended)) if lexicon.rarity(character) >= _RARE}
    alike = [each for each in earlier if each.is_rule and each.project and not rare.isdisjoint(each.text)]
    return alike[:1] if _AHEAD.search(own) else []


def _are_rivals(value: str, rule: str) -> bool:
    """Return whether they hold values of one sort: two weekdays, two amounts, two product names, 宋体 and 楷体."""
    ours, theirs = (
        {(match["unit"] or match.lastgroup, match[0].strip()) for match in _A_VALUE.finditer(f"用{text}")}
        for text in (value, rule)
    )
    if {sort for sort, _ in ours - theirs} & {sort for sort, _ in theirs - ours}:
        return True
    sorts = {word[-1] for word in _words(value) if word not in rule and is_han(word[-1])}.difference(
        "上下出来去好到成子"
    )
    return any(word[-1] in sorts and word not in value for word in _words(rule))


def _each_has_one(rivals: tuple[str, ...], value: str, rule: str) -> bool:
    ours, theirs = ({word for word in rivals if word in text} for text in (value, rule))
    return bool(ours and theirs and not ours & theirs)


@lru_cache(maxsize=4096)
def _words(folded: str) -> frozenset[str]:
    return similarity.outermost({word for word in content_words(_NO_SUBJECT.sub(" ", folded)) if len(word) > 1})


def _shared(words: frozenset[str], rule: str) -> float:
    """Return the weight of the words that the rule has, also where its characters are cut otherwise."""
    return sum(vocabulary.weight(word) for word in words if word in rule or word in _words(rule))
