"""A correction or lesson as "when X, do Y". The words are cut and put in order, never rewritten."""

import re

from convkb.language import tr
from convkb.text.display import one_line
from convkb.text.fold import fold

_LONGEST = 300
_PREAMBLE = re.compile(
    r"(?:(?:不对|不是这样|错了|又错了|又忘了|记住|记一下|注意|教训是?|再说一[遍次]"
    r"|我?都?(?:跟你|和你)?(?:不是)?说[过了]+(?:多少|好几|几)?[遍次]?[了吗]?"
    r"|no|again|remember|lesson learned|i (?:already )?told you(?: before)?)[,:!。?.]+ *"
    r"|(?:以后|今后|往后|下次|下回|from now on|in future|next time),? *)*"
)
_CONDITIONS = (
    re.compile(r"(?P<when>(?:如果|要是|凡是|只要|遇到|碰到|每次)[^,。]{2,24}),\s*(?P<do>.{3,})"),
    re.compile(
        r"(?P<when>[^,。]{2,24}?(?:的时候|之前|之后|(?<![小按及准同暂临平随有])时(?![间候长区刻段])|(?<![提目以之当])前(?=[,先要一必记都])))"
        r",?\s*(?P<do>.{3,})"
    ),
    re.compile(r"(?P<when>(?:when|whenever|if|before|after|every time) [^,]{3,60}),\s*(?P<do>.{3,})"),
    re.compile(r"(?P<do>.{6,}?),? (?P<when>(?:when|whenever|before|after|every time) [^,.]{3,60})\.?$"),
)
_INSTRUCTS = re.compile(
    r"说[过了][^,。]{0,4}[遍次]|跟你说过|不是说[过了]|(?<![分特区类级性告识个])别(?![的人处])|不要|不许|应该[用是先写按]|必须|一定要|只需要|优先|要[用先写按]"
    r"|\b(?:i told you|don't (?:use|add|write|put)|do not|never|always|stop \w+ing|should (?:be|use))\b"
)
_LOOKS_AHEAD = re.compile(
    r"(?<![点半钟时完开了])以后|今后|(?<!越)往后|从今|从现在|下[次回]|(?<!别)每[次回天周月]|一律|永远|始终|凡是|任何|一概|但凡|向来|一向|铁律|[底红]线|长期"
    r"|一直[这那][么样](?!了)"
    r"|(?:之后|后续|后面|接下来)都"
    r"|(?:不管|无论|甭管|不论)[^。]{1,16}都|别再|不要再|[作设]为默认|规矩"
    r"|\b(?:always|never|from now on|going forward|in (?:the )?future|(?:next|every|each) time|whenever|by default)\b"
)
_PASSING = re.compile(
    r"(?:^|[,。;!] ?)(?:请|你|再|先|现在)*(?:帮我|为我)|[看查找搜改试考理]一下|(?<!再说)一遍"
    r"|刚[刚才]|现在告诉我|[明后]天|^[到等][^,。]{0,6}点半?[以之]后"
    r"|是什么|[在是]哪[里儿]|多少(?![遍次回])|\b(?:let me|real quick|what (?:will|would|is))\b"
)


def looks_ahead(text: str) -> bool:
    """Return whether it speaks of later times. The 不管 of 先不管了 and the 以后 of 八点以后 do not."""
    return bool(_LOOKS_AHEAD.search(fold(text)))


def is_for_now(text: str) -> bool:
    """Return whether it opens with an errand, a question or what just happened, before anything that looks ahead."""
    folded = fold(text)
    passing, ahead = _PASSING.search(folded), _LOOKS_AHEAD.search(folded)
    if not passing or not ahead:
        return bool(passing)
    return bool(re.search("[,。;!]", folded[passing.end() : ahead.start()]))


def teaches(lesson: str) -> bool:
    """Return whether a lesson is a way of working, and does not only tell what went wrong."""
    says_how = instructs(lesson) or looks_ahead(lesson) or bool(_parts(lesson)[0])
    return says_how or bool(re.search(r"要|得先|最好|\b(?:should|must|need to)\b", fold(lesson)))


def instructs(complaint: str) -> bool:
    """Return whether a complaint also says what to do instead, which makes it a correction."""
    return bool(_INSTRUCTS.search(fold(complaint)))


def instruction_at(folded: str) -> int:
    """Return where it first says what to do or not to do, or -1."""
    found = _INSTRUCTS.search(folded)
    return found.start() if found else -1


def when_and_do(line: str, project: str | None) -> tuple[str, str]:
    when, do = _parts(line)
    parts = [tr(f"在 {project} 项目里", f"In {project}") if project else "", when[:1].upper() + when[1:]]
    return tr("，", ", ").join(filter(None, parts)) or tr("平时", "As a rule"), do


def _parts(line: str) -> tuple[str, str]:
    said = one_line(line, _LONGEST)
    preamble = _PREAMBLE.match(fold(said))
    said = said[preamble.end() if preamble else 0 :] or said
    for pattern in _CONDITIONS:
        if found := pattern.match(fold(said)):
            return said[slice(*found.span("when"))], said[slice(*found.span("do"))]
    return "", said
