"""What plain remarks say about a plan: progress, load, and terms asked about. All take folded text."""

import re
from typing import Literal, NamedTuple

from convkb.text.numbers import NUMERALS, chinese_number

Load = Literal["heavy", "light", "pace"]

_NUMBER = f"[{NUMERALS}]{{1,6}}"
_RANGE = rf"(?:{_NUMBER} ?(?:[-~、和到至]|and|to) ?第? ?)?(?P<number>{_NUMBER})(?![\d.]\d)"
_DAY = re.compile(rf"(?:(?<![a-z])days? ?|第 ?(?=[^天]{{1,14}}天)){_RANGE}(?: ?天|(?! ?[章页课节]))")
_TODAYS_SHARE = re.compile(r"今[天日]的(?:份|量|内容|阅读|书)?(?:已经?|都|也)?[读看学背]完|today's reading")
_DONE = re.compile(r"完成|[读看学背听练啃刷]完|打卡|[✅✔☑]|\b(?:done|finished|completed?)\b")
_REACHED = re.compile(r"[读看学背]到|\b(?:up to|got to|reached|am on)\b")
_HALF = re.compile(r"一半|没[读看学背]完|没完成|\bhalf(?:way)?\b")
_NOT_A_REPORT = re.compile(
    r"[没未不别]|明天|后天|下周|今晚|打算|计划[在要]|准备|争取|希望|想|要|得|"
    r"如果|假如|等|快|才能|再|之?[前后]|的话|吗|么|\?|帮我|请|你|[他她]|学生|同学|孩子|同事|朋友|老[公婆师]|儿子|女儿"
    r"|\b(?:not|never|will|going|gonna|if|when|once|after|before|until|tomorrow|should|need|want|hope|almost|you|he|she|they)\b"
    r"|n't|'ll"
)
_ASKING_OR_PLANNING = re.compile(r"明天|打算|如果|吗|\?|[他她]|\b(?:will|if|tomorrow)\b")
# 第 3 章完成了 may be a chapter that the person wrote.
_WRITING = re.compile(r"论文|[初二终]稿|报告|标书|写|翻译|修改|\b(?:thesis|draft\w*|writing|editing)\b")
_READING = re.compile(r"[读看学背听][完到]|\bread")
_COMMA_BEFORE_DONE = re.compile(r"(?<=[\d天]),(?= ?(?:已?完成|打卡|done))")
_CLAUSE = re.compile(r"(?:[^,。!?;\n.]|\.(?=\d))+\??")
# Every report that `progress_in` understands has one of these, or the plan's unit.
PROGRESS_WORDS = ("第", "今天的", "今日的", "day", "today")
MAY_BE_PROGRESS = re.compile("|".join(each.pattern for each in (_DONE, _REACHED, _HALF)))

_LIGHT = re.compile(
    r"太(?:少|轻松|闲|松|慢|简单)|加点?量|加快|不过瘾|多[读来]一?点|too (?:light|little|easy|slow)|speed up"
)
_HEAVY = re.compile(
    r"太(?:满|多|赶|快|紧|重|忙|累|难)|跟不上|吃不消|不过来|[读看学]不完|消化不了|不过气"
    r"|放慢|慢一?点|减点?量|歇|休息|没时间|连轴转"
    r"|too (?:much|packed|busy|fast|heavy)|keep up|behind|slow (?:it )?down|overwhelmed"
)

_OPEN, _CLOSE = "[“「『\"'《]?", "[”」』\"'》]?"
_TERM = rf"{_OPEN}(?P<term>[^\s,。?!;:“”「」『』\"《》][^,。?!;:\n“”「」『』\"《》]{{0,38}}?){_CLOSE}"
_ASKS = tuple(
    re.compile(pattern)
    for pattern in (
        rf"(?:(?<![为凭])什么[是叫]|啥[是叫]|何为|解释一?下|\bwhat(?: is(?: an?)?|'s an?| are) |\bdefine ) ?"
        rf"{_TERM}[啊呀呢]?\??$",
        rf"\bwhat does {_TERM} mean\b",
        rf"^(?:.*(?:[里中]的|说的|提到的|这个|那个|请问|问一?下|所谓的?|不懂|还有|另外)|那)? ?"
        rf"{_TERM} ?(?:这个(?:词|概念|说法))?"
        r"(?:到底|究竟|具体|又)?(?:是?个?(?:代表)?(?:什么|啥)意思|是?指的?是?(?:什么|啥)|是(?:什么|啥)|怎么理解)[啊呀呢]?\??$",
    )
)
_NOT_A_TERM = re.compile(
    r"^(?:[这那它他她你我]|今天|明天|下一|为什么|怎么|(?:this|that|it|my|your|next|today|tomorrow|up|wrong)\b)"
    r"|(?:^个|^词|意思|东西|原理|原因|区别|差别)$|\b(?:the|in|on|for|left|missing)\b|(?:\S+ ){3}|^\W+$"
)
# Every question that `terms_in` understands has one of these.
ASKING_WORDS = ("什么", "啥", "何为", "解释", "怎么理解", "what", "define")
_DEFINES = re.compile(r"是|指|意思|即|称为|表示|意味|:|——|\b(?:is|are|means?|refers?|describes?)\b")
_OPENS_WITH_DEFINITION = re.compile(
    r"\W*(?:它|这个词|简单说,?)?(?:就是|是指|指的?是?|意思是|it (?:means|refers to|is)\b)"
)
_PUTS_OFF = re.compile(
    r"不(?:太)?(?:确定|清楚|知道)|(?:明天|下次|后面|以后)[^,。]{0,8}[讲说聊]|好问题|not sure|don't know|good question"
)
_SENTENCE = re.compile(r"(?:[^。!?\n.]|\.(?! |$))+[。!?.]?")


class Reported(NamedTuple):
    counts: Literal["day", "unit", "today"]
    number: int
    finished: bool
    start: int


def progress_in(own: str, unit: str) -> list[Reported]:
    """Reports only: not questions, intentions, denials, or what somebody else has read."""
    name = re.escape(unit)
    of_units = re.compile(rf"\b{name}s? ?{_RANGE}" if unit.isascii() else rf"(?:第|(?<=到)) ?{_RANGE} ?{name}")
    found = []
    for clause in _CLAUSE.finditer(_COMMA_BEFORE_DONE.sub(" ", own)):
        text = clause[0]
        if _WRITING.search(own) and not _READING.search(text) and unit in text:
            continue
        half, reached = _HALF.search(text), _REACHED.search(text)
        if not MAY_BE_PROGRESS.search(text) or (_ASKING_OR_PLANNING if half else _NOT_A_REPORT).search(text):
            continue
        # "读到第 80 页" is as good as having read it; someone at chapter 6 is still in it.
        finished = not half and (not reached or unit in ("页", "page"))
        if units := list(of_units.finditer(text)):
            found.append(Reported("unit", chinese_number(units[-1]["number"]), finished, clause.start()))
        elif days := [day for day in _DAY.finditer(text) if day[0][0] != "第" or day[0][-1] == "天"]:
            found.append(Reported("day", chinese_number(days[-1]["number"]), finished, clause.start()))
        elif _TODAYS_SHARE.search(text) and not ("背" in text and unit in ("章", "页")):
            found.append(Reported("today", 0, finished, clause.start()))
    return found


def load_in(remark: str) -> Load:
    return "light" if _LIGHT.search(remark) else "heavy" if _HEAVY.search(remark) else "pace"


def terms_in(own: str) -> list[tuple[int, int]]:
    """Return the spans of the terms whose meaning is asked for."""
    spans = []
    for clause in _CLAUSE.finditer(own):
        text = clause[0].rstrip()
        asked = next(filter(None, (ask.search(text) for ask in _ASKS)), None) if len(text) <= 80 else None
        if asked and not _NOT_A_TERM.search(asked["term"]) and (asked["term"].isascii() or len(asked["term"]) <= 12):
            spans.append((clause.start() + asked.start("term"), clause.start() + asked.end("term")))
    return spans


def definition_in(reply: str, term: str) -> tuple[int, int] | None:
    """Return the span of the sentence that says what the term is."""
    sentences = [each for each in _SENTENCE.finditer(reply) if not _PUTS_OFF.search(each[0]) and each[0][-1] != "?"]
    for sentence in sentences:
        _, named, rest = sentence[0].partition(term)
        if named and _DEFINES.search(rest[:30]) and len(rest.strip()) > 6:
            return sentence.span()
    return next((each.span() for each in sentences[:1] if _OPENS_WITH_DEFINITION.match(each[0])), None)
