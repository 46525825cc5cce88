"""Understanding a question: its period, what is wanted, and its subject."""

import re
from datetime import datetime
from typing import NamedTuple

from convkb.errors import BadInput
from convkb.language import tr
from convkb.recall.subject import Term, terms_in
from convkb.text.fold import fold
from convkb.text.periods import find_period
from convkb.text.times import Period

LONGEST = 2000

# In order: the first that matches says what is wanted. What any of them matches is no part of the subject.
_CHINESE = {
    "stalled": "(?:一直|迟迟|还|老是?)?[没未]有?(?:落地|落实|兑现|下文|动手)|光说不[做练]|一直拖",
    "often": "[犯出发闹坏来遇碰提问][现生到]?[过了]?(?:多少|几)[次回遍趟]|(?:多少|几)[次回遍趟]了?$|(?:哪天|什么时候|啥时候|几时|何时|几号)开始"
    "|(?:第一[次回]|最早|头一[次回]).{0,10}(?:哪天|时候|几号|几时)|多久了|多长时间了",
    "recurring": "反复|老是|总是|经常|一再|老毛病|老问题|重复出现|又犯|复发",
    "fixed": "(?:怎么|咋个?|如何|啷个|点样?|怎样)样?(?:给?解决|[修弄整搞治]好|搞[定掂]|修复|处理|修的|弄的|整的)|解决(?:办法|方法|方案)|什么原因|啥原因|啥毛病"
    "|(?:解决|[修弄整搞治]好|搞[定掂]|修复|好)[了咗]?(?:吗|没有?|未|么)|(?:解决|搞定|修好)了?(?:哪些|什么|啥)",
    "todos": "待办|todo|[没未]有?(?:办完?|做完?|干完?|完成|交)的?|[要得该](?:办|做|干|交)的|[要得该](?:办|做|干|交)(?:什么|啥|哪些)|到期|截止"
    "|提醒(?:过)?我|[啥么些]事[儿情]?[要得]|欠着",
    "open": "(?:还|仍然?|仲)?[没未]有?(?:解决|搞[定掂]|[弄整修搞]好|处理|着落)|悬着|遗留|还卡着|还挂着|搞不定",
    "stuck": "卡(?:在|住|壳|点|到|哪|了)|(?:碰|遇|撞|出)[到上见了现过]{0,2}.{0,3}(?:问题|麻烦|困难|毛病|状况|坑)|(?:什么|啥子?|哪些|咩)(?:问题|麻烦|困难|毛病|报错|故障)"
    "|踩[了过]?.{0,3}坑|痛点|不顺|头[疼痛大]|烦心|糟心|闹心|恼火|折腾|难题|的(?:问题|报错)$|的报错是",
    "remembered": "(?:让|叫|要|喊)你记[住下着得过的]*|记[住下]?[了过](?:哪些|什么|啥)|备忘|交代过",
    "disagreed": "不太?(?:同意|认同|赞[同成]|服气?)|反驳|反对|质疑|不同(?:意见|看法)|有意见",
    "learned": "学到|学[了会]了?(?:什么|啥|哪些|些)|教训|经验|心得|收获|感悟|悟[出到]|总结出",
    "likes": "偏好|喜好|习惯|不?喜欢|讨厌|不?爱[吃喝用看]|忌口|(?:什么|啥|哪些)要求",
    "decided": "决[定策]|拍板|敲定|定[了下过的]+来?|规[矩则定]|(?:到底|最后|最终|现在|后来)[^,]{0,6}?(?:用|选|定|找|买|订|走|换)的?了?(?=哪|什么|啥|谁|是|边)"
    "|选[了的]|(?:为什么|为啥子?|为何|怎么|咋|点解)又?(?:不用|不要|不做|不找|不去|不买|换|改|选|用|放弃)[成了掉用]?",
    "ideas": "想法|点子|灵感|主意|脑洞",
    "threads": "想?[深细]聊|(?:以后|改天|回头|有空)再?聊|没聊完",
    "questions": "疑问|[没不](?:搞|弄)?(?:懂|明白)",
    "did": "[干做忙聊问谈弄搞整讨说摆][论活]?[了过咗]?[些点的]?(?:什么|啥子?|哪些|咩|乜)(?:事情?|活儿?|工作)?|总结|回顾|进展|对话",
}
_ENGLISH = {
    "stalled": "never (?:followed through|acted on|got done)|keep putting off",
    "often": "how (?:often|many times)|since when|when did .{1,40} (?:start|begin)",
    "recurring": "recurring|keeps? (?:coming back|happening|breaking)|again and again",
    "fixed": "how (?:did|was|do) .{0,40}?(?:fix|solve|resolve)e?d?|(?:was|is) .{1,40} (?:fixed|solved|resolved)",
    "todos": "to-?dos?|(?:left|need|have|still) to do|due|outstanding",
    "open": "still (?:open|broken|stuck)|unresolved|unsolved|not (?:yet )?(?:fixed|solved)",
    "stuck": "stuck|struggl\\w+|went wrong|blocked|(?:what|which|any) (?:problems?|issues?|errors?)|^errors|pain points?",
    "remembered": "(?:ask|tell|told|asked) you to remember",
    "disagreed": "disagreed?|push(?:ed)? back",
    "learned": "(?:i|we) learn(?:ed|t)?|lessons?",
    "likes": "i (?:like|prefer|dislike|hate)|my preferences?",
    "decided": "(?:i|we) (?:decide|choose|chose|pick|settle on|drop|switch)d?|decisions?|(?:my|standing) rules",
    "ideas": "ideas (?:did|have) i|my ideas",
    "did": "(?:i|we) (?:do|did|done|work(?:ed|ing)? on|talk(?:ed)? about|ask(?:ed)?|discuss(?:ed)?)(?! \\w+ing)|what happened|summary",
}
_ABOUT_ANYTHING = re.compile(
    "问题|毛病|麻烦|事情|事儿|东西|任务|工作|项目|原因|哪些|方面|情况|总共|主要|挖掘|价值|一下"
)


class Question(NamedTuple):
    text: str
    period: Period | None
    is_period_vague: bool
    want: str
    """A key of the tables above, or `fact`."""
    terms: list[Term]
    rest: str
    """The folded question without its period."""

    @property
    def has_subject(self) -> bool:
        return any(term.distinctness >= 0.2 for term in self.terms)


def understand(text: str, now: datetime) -> Question:
    if len(text) > LONGEST:
        raise BadInput(tr(f"问题太长了，请缩短到 {LONGEST} 字以内。", f"Shorten the question to {LONGEST} characters."))
    found, rest = find_period(text, now), fold(text)
    if found:
        rest = f"{rest[: found.start]} {rest[found.end :]}"
    rest = rest.strip(" ?。!.")
    want, subject = _want(rest)
    if want != "fact":
        subject = _ABOUT_ANYTHING.sub(" ", subject)
    return Question(text, found and found.period, bool(found and found.vague), want, terms_in(subject), rest)


def _want(rest: str) -> tuple[str, str]:
    """What is wanted, and the question without the words that say so."""
    is_english = rest.isascii()
    for want, pattern in (_ENGLISH if is_english else _CHINESE).items():
        if match := re.search(rf"\b(?:{pattern})\b" if is_english else pattern, rest):
            # A long match has the subject inside it.
            return want, rest if len(match[0]) > (18 if is_english else 8) else rest.replace(match[0], " ")
    return "fact", rest
