"""The line of memory in a quote: the person's own words, less the chatter around them. Nothing is reworded."""

import re
from typing import NamedTuple

from convkb.judge.comparing import meaning_of
from convkb.judge.cues import Cues
from convkb.judge.instructions import instruction_at, looks_ahead
from convkb.text.display import one_line
from convkb.text.fold import HAN, fold
from convkb.text.secrets import MASK

LONGEST = 200
_A_WHOLE_SENTENCE = 8  # Chinese characters

_CLAUSE_END = re.compile(rf"[。!?;\n]+\s*|\.(?: +|$)|,(?!\d)\s*|:(?![\d\\/])\s*|(?<=[{HAN}”」]) +(?=[{HAN}])")
_RULE_CUES = ("standing", "project", "preference", "remember")
_ASKS_TO_KEEP = re.compile(
    r"(?:对了|还有|另外|请|麻烦|这[条点]|你|要|得|也|帮我|给我|先|please |and )*"
    r"(?:记(?:住|着|到起?|好|牢|上|一下|下来?|一笔|录一下)|牢记|备忘|别忘了|[有定立]个规矩"
    r"|remember(?: that| this)?|keep in mind(?: that)?|note that)"
    r"(?:这[一个]?[点条]|[了啊哈喽哦呀吧]|没有?|吗)*"
)
# Clauses about keeping the rule or about being understood, which are no part of it.
_ABOUT_KEEPING = re.compile(
    r".*(?:(?:写|加|存|记|放|改|更新|沉淀)[^,。]{0,12}(?:记忆|准则|注意事项|全局|核心文件|memory|soul|\.md)"
    r"|记[到进入在][^,。]{0,10}[里中]|记录?下来|内化)[^,。]{0,8}"
    r"|.{0,4}(?:(?:明白|懂|知道|记住|听到)了?(?:没有?|吗|不)|好不好|行不行|好[吧吗伐]|对吧|很重要)"
    r"|(?:add|save|write|put) .{0,30}(?:memory|\.md)|got it|understood|ok"
)
# What a line cannot begin with: the end of another sentence, or people and things that were named before.
_MID_SENTENCE = re.compile(
    r"导致|以便|也不?是|再[^也]|但|而且?|并且|或者|否则|不然|[他她它]们?[^人]|那(?!个|些|种|条)|\d[.、]|(?:but|or|they|it)\b"
)
_LINKS = re.compile(r"(?:然后|所以|还有|另外|不过|就是|就(?=你)|我[的说]的?(?:意思)?是|(?:so|and|also|then),? )*")
# It breaks off, or leans on something that stood beside it.
_UNFINISHED = re.compile(
    r"(?:[都只就]在|的都用|[按把是]|里面)$|(?<![\d元万岁度字])以下|如下|上[面述]|这些|这[句段]话|本次|刚[刚才]"
    r"|\bthe (?:above|following)\b"
)
_KEEP_THIS = re.compile(r"这一?[条点个]你?(?:务必|一定|千万|给我|要|得)*记[住着好牢下]了?")
_LIMITS = re.compile(
    r"(?:时候?|的话|里面?|方面|以外|之外|除外|例外)$|^(?:如果|要是|假如|只要|只有|只在|仅|凡是|除[了非]|但|不过|对于|关于|遇到|涉及|[给跟对][^我你了])"
    r"|^(?:if|when|whenever|for|in|on|unless|except|but|only)\b"
)
_CHATTER = re.compile(
    r"[我你您]|[了吧嘛哦啊呀呢哈啦喽]$|作废|^(?:还有|另外|再|顺便|对了|好的|可以|就是|就这|不对|不错|谢谢|行$)|^[^a-z]{0,2}$"
    r"|^(?:ok(?:ay)?|yes|no|also|and|thanks|great|good|nice|right|btw)\b|\b(?:i|you)\b"
)
# 我是色弱 is why the rule holds, and says more than the rule does.
_ABOUT_ONESELF = re.compile(
    r"^我(?:本人|这人)?[^你了]{0,3}(?:是|有|住|没装|不吃|不会|过敏)[^你]{0,12}(?<![了吧嘛哦啊呀呢哈啦喽])$"
    r"|^i(?:'m| am| use| have| live) "
)
_MOVES_ON = re.compile(
    r"^(?:另外|对了|顺便|现在|接着|然后)?(?:帮我|再帮我|继续)|^(?:对了|顺便|现在先?|谢谢|另外$|去[^掉除])|^(?:now|thanks)\b"
)
_POINTS_BACK = re.compile(
    r"这样|这么|那样|那么[办做]|[按照用]着?(?:这|那|此|它|刚才|上面)|这[种类]的?(?:$|[就都别不])"
    r"|\b(?:like (?:this|that)|(?:this|that) way|do (?:it|that))\b"
)
_QUESTION = re.compile(r"\?|(?:吗|呢|啥|什么|怎样|[,。 ](?:怎么|咋)\w{1,2}|怎么办|咋办)\W*$")
_POLITE = re.compile(r"能不能|可不可以|能否|[好行]吗|可以吗|\b(?:can|could|would) you\b")
_OPENER = re.compile(
    r"(?:(?:先?不管了|不错|好的?|嗯+|对了|还有|另外|谢谢|记一下|记住"
    r"|(?:都|跟你)?说[了过]多少[遍次]了|ok(?:ay)?|thanks|btw)[,。!:.]+ *)*"
)
# A sign before a number is part of it, as in -1 度.
_LEADING_SIGNS = re.compile(r"^(?:[>+~-](?!\.?\d)|[#*=| ，,：:])+")
_MARKUP = re.compile(r"(?<!`)(?:</?[a-zA-Z][^<>`]*>|<!--|(?<!\S)@[\w~./\\-]+)")


class _Clause(NamedTuple):
    start: int
    end: int
    sentence: int
    text: str
    """Folded, without its punctuation."""


def line_in(quote: str, cues: Cues) -> str | None:
    """Return the rule's line; None if it holds a secret, asks a question, is too long or does not stand alone."""
    folded = fold(quote)
    clauses = _clauses(folded)
    kept = [place for place, clause in enumerate(clauses) if not _is_about_keeping(clause.text)]
    if not kept:
        return None
    cued = [hit.start for hit in cues.hits(folded, _RULE_CUES)] + [instruction_at(folded)]
    anchors = [p for p in kept if any(clauses[p].start <= at < clauses[p].end for at in cued)]
    # In 别用英文 记住 以后都说大白话 the rule is what follows 记住.
    announced = (p for p in kept if p and p - 1 not in kept and (looks_ahead(clauses[p].text) or not anchors))
    anchor = next(announced, next(iter(anchors), None))
    first, last = (kept[0], kept[-1]) if anchor is None else _extent(clauses, anchor)
    first = next((place + 1 for place in range(anchor or first, first - 1, -1) if place not in kept), first)
    last = next((place - 1 for place in range((anchor or first) + 1, last + 1) if place not in kept), last)
    sentences = range(clauses[first].sentence, clauses[last].sentence + 1)
    start, end = clauses[first].start, clauses[last].end
    if any(MASK in clause.text for clause in clauses if clause.sentence in sentences):
        return None
    if _QUESTION.search(folded[start:end]) and not _POLITE.search(folded[start:end]):
        return None
    for opening in (_ASKS_TO_KEEP, _LINKS):
        start = lead.end() if (lead := opening.match(folded, start)) else start
    line = as_line(quote[start:end])
    is_whole = not (_MID_SENTENCE.match(fold(line)) or _UNFINISHED.search(fold(line)))
    return line if len(line) <= LONGEST and is_whole and _stands_alone(fold(line)) else None


def _is_about_keeping(clause: str) -> bool:
    """Return whether a clause only asks to keep the rule. 以后记忆都写在项目里 is itself a rule, about memory."""
    return bool(_ASKS_TO_KEEP.fullmatch(clause) or (_ABOUT_KEEPING.fullmatch(clause) and not looks_ahead(clause)))


def without_opener(quote: str) -> str:
    """Return the quote without the words that only close the last subject or call for attention."""
    opener = _OPENER.match(fold(quote))
    return quote[opener.end() if opener else 0 :] or quote


def is_complaint(line: str, cues: Cues) -> bool:
    """Return whether a seeming rule only says how often something hurts, as 每次导出都乱码 does."""
    clauses = [clause.text for clause in _clauses(fold(line))]
    lasting = [text for text in clauses if cues.shows(text, "standing")] or [fold(line)]
    return all(cues.shows(text, "pain") and not cues.shows(text, "preference") for text in lasting)


def as_line(text: str) -> str:
    """Return the text as one line that adds no Markdown structure, HTML or file import of its own."""
    line = one_line(text, 10 * LONGEST).rstrip("，,：:；;。. ").replace("```", "`")
    line = _LEADING_SIGNS.sub("", line)
    return _MARKUP.sub(lambda match: f"`{match[0]}`", line)


def _clauses(folded: str) -> list[_Clause]:
    clauses, start, sentence = [], 0, 0
    for match in _CLAUSE_END.finditer(folded + "\n"):
        if text := folded[start : match.start()].strip():
            clauses.append(_Clause(start, match.end(), sentence, text))
        start, sentence = match.end(), sentence + (match[0][0] in "。!?.\n")
    return clauses


def _extent(clauses: list[_Clause], anchor: int) -> tuple[int, int]:
    """Return the first and last clause of the rule. In doubt a clause stays, since it may limit the rule."""
    last = anchor
    for place in range(anchor + 1, len(clauses)):
        clause = clauses[place]
        is_begun = _stands_alone(" ".join(c.text for c in clauses[anchor:place]))
        is_remark = clause.sentence != clauses[last].sentence and _is_remark(clauses, clause.sentence)
        if is_begun and (is_remark or _MOVES_ON.match(clause.text)):
            break
        last = place
    last = max([last, *(p for p in range(last + 1, len(clauses)) if _LIMITS.search(clauses[p].text))])
    first = anchor
    if first and _KEEP_THIS.fullmatch(clauses[first].text):
        # 这条你务必记住 is about the sentence before it.
        first = next(place for place, clause in enumerate(clauses) if clause.sentence == clauses[first - 1].sentence)
    while first:
        earlier, rule = clauses[first - 1], " ".join(clause.text for clause in clauses[first : last + 1])
        leads_in = earlier.sentence == clauses[first].sentence and not _is_chatter(earlier.text)
        if not (leads_in or _LIMITS.search(earlier.text) or not _stands_alone(rule)):
            break
        first -= 1
    return first, last


def _is_chatter(clause: str) -> bool:
    matters = clause.startswith(("别", "不要", "不许", "don't")) or _ABOUT_ONESELF.search(clause)
    return not matters and bool(_CHATTER.search(clause) or _MID_SENTENCE.match(clause))


def _is_remark(clauses: list[_Clause], sentence: int) -> bool:
    """Return whether a sentence is only talk around the rule, as one of several that gives no instruction is."""
    texts = [clause.text for clause in clauses if clause.sentence == sentence]
    is_talk = clauses[-1].sentence > 1 and instruction_at(" ".join(texts)) < 0 and not looks_ahead(" ".join(texts))
    return is_talk or bool(re.search(r"[了吧啊呀呢吗]$", texts[-1]))


def _stands_alone(folded: str) -> bool:
    """Return whether the words need no others. 以后都按这个来 does, unless what 这个 stands for comes before it."""
    folded = _ASKS_TO_KEEP.sub(" ", folded)
    pointer = _POINTS_BACK.search(folded)
    if not pointer:
        # 以后都直接说问题 has only everyday words, and is clear.
        return bool(meaning_of(folded).words) or len(re.findall(f"[{HAN}]", folded)) >= _A_WHOLE_SENTENCE
    clauses = _clauses(folded)
    others = [clause.text for clause in clauses if not clause.start <= pointer.start() < clause.end]
    return len(meaning_of(" ".join(others)).words) >= 2
