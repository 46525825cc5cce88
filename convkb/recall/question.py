"""Understanding a question: its period, what is wanted, and its subject."""

import re
from datetime import datetime
from typing import NamedTuple

from convkb.errors import BadInput
from convkb.language import tr
from convkb.recall.subject import Term, terms_in
from convkb.text.fold import fold
from convkb.text.periods import find_due, find_period, parse_when
from convkb.text.times import Period
from convkb.text.tokens import spellings, with_full_kana

LONGEST = 2000
_A_SUBJECT, _A_PLAIN_SUBJECT = 0.25, 0.05
"""The distinctness from which a word names a subject."""

# In order: the first that matches says what is wanted. What it matches is no part of the subject.
_WHAT = "(?:什么|啥子?|么子|哪些|哪几[件个样]|咩|乜)"
_MENDED = "(?:解决|[修弄整搞治调]好|搞[定掂]|修复|处理|fix|整利索|弄完)"
_RULES = "(?:规[矩则]|要求)"
_WHICH_DAY = "(?:哪一?天|什么时候|啥时候|几时|何时|几号)"
_SCHEDULED = "(?:自动化|定时|自动)任务|自动化"
_CHINESE = {
    "close": "(?:^|,) *(?:帮?我)?(?:准备|要)?(?:结束 ?的?工作|收个?[工尾]|下班)[了啦吧]?$",
    "in_hand": f"手[上头里]上?[都还]*[有在]?[做忙]?着?的?{_WHAT}(?:事[情儿]?|活儿?|工作|项目|任务)?"
    "(?:在[做忙]|没.完)?$"
    f"|^我? *我?(?:现在|接下来|明天|下周)?我?要?(?:应?该|先|接着|继续)+[干做忙]点?{_WHAT}$"
    f"|^我?(?:现在|目前)?在[做忙]{_WHAT}(?:事|项目)$",
    # Only if nothing else is named: 定时任务不触发是怎么修好的 is about a trouble.
    "automations": f"^(?:[我的都有没了过在跑 ]|现在|一共|设置?|建|列出|看看|哪个|几个|多少个?|{_WHAT})*(?:{_SCHEDULED})"
    f"(?:[都还有在没跑了得的过吗呢么, ]|运行|执行|成功|正常|失败|[出报]错"
    f"|出?问题|停|情况|状态|列表|[怎咋]么?样|哪个|几个|{_WHAT})*$",
    "progress": "(?:[做干弄搞写改聊办谈]|进行|开发|推进)到哪[儿里]?一?步?了?"
    "|(?:进[展度])(?:如何|[怎咋]么?样|到哪)了?|^(?:接着|继续)上次"
    f"|(?:还差|下一步[是该要做干]*){_WHAT}$|项目.{{0,3}}{_WHAT}(?:状态|情况)",
    "repeated": f"(?:{_RULES}.{{0,4}})?(?:说[过了]?.{{0,3}}[又还][犯忘不没]|屡教不改"
    "|(?:反复|重复|一再|老是?)(?:交代|叮嘱|强调|纠正)|[说讲]了(?:[好很]多|好几|不止一)[遍次])"
    f"(?:.{{0,4}}{_RULES})?|{_RULES}.{{0,6}}(?:[好很]多|几|不止一)[遍次]",
    "rules": f"(?:[定立][了过下]*|有){_WHAT}规[矩则]|^我的规[矩则]",
    "stalled": "(?:一直|迟迟|还|老是?)?[没未]有?(?:落地|落实|兑现|下文|动手)|光说不[做练]|一直拖",
    "often": "(?:前后|念叨|抱怨|[犯出发闹坏来遇碰提问][现生到]?)*[过了]?(?:多少|几|好多)[次回遍趟]了?(?:$|[,? ])"
    "|多久(?:坏|犯|出|来)?一[次回]|多久了|多长时间了|(?:出现得)?多频繁|频率"
    f"|[从打]?{_WHICH_DAY}(?:开始|起|又犯|发现)|(?:第一[次回]|最早|头一[次回])(?=.*{_WHICH_DAY})",
    "recurring": "反复|老是|总是|经常|一再|老毛病|老问题|重复出现|又犯|复发",
    "fixed": f"(?:怎么|咋个?|如何|啷个|点样?|怎样|靠什么|靠啥)样?(?:给?{_MENDED}|[修弄整搞治]的|好的)"
    f"|解决(?:办法|方法|方案)|{_WHAT}(?:原因|毛病)$|(?:{_MENDED}|好)[了咗]?(?:吗|没[有得]?|未|么)"
    f"|(?:解决|修好|搞定)了{_WHAT}",
    "todos": "待办|todo|[没未]有?(?:办完?|做完?|干完?|完成|交)的?"
    f"|(?:[要得该]|等着?我)去?(?:办|做|干|交|处理)(?:的|$|{_WHAT})"
    "|等着?我(?:来|去)?(?:拍板|决定|确认|审核|回复)|到期|截止|deadline|ddl|提醒过?我|[啥么些]事[儿情]?[要得等]|欠着",
    "open": f"(?:还|仍然?|仲)?[没未]有?(?:{_MENDED}|着落|了结|结果|收尾|摆平|弄明白|整明白|好(?:$|[的,? ]))"
    "|悬着|悬而未决|遗留|还[卡挂拖僵]着|搞不定|烂尾|烂摊子|尾巴$|坑?没填",
    "stuck": "卡(?:在|住|壳|点|到|哪|了)|[绊难困]住|困扰|栽|翻车|掉链子|幺蛾子|拦路|障碍|瓶颈"
    "|[碰遇撞出][到上见了现过]{0,2}.{0,3}(?:问题|麻烦|困难|毛病|状况|坑|岔子)|踩[了过]?.{0,3}坑"
    f"|{_WHAT}(?:问题|麻烦|困难|毛病|报错|故障)|痛点|[不唔]顺[利心]?|头[疼痛大]|[烦糟闹]心|恼火|难[题处事]|[犯为]难|发愁"
    "|的(?:问题|报错)(?:$|是)",
    "remembered": f"[让叫要喊]你记[住下着得过的]*|记[住下]?[了过]{_WHAT}|备忘|交[代待]过|嘱咐|叮嘱|提过.{{0,3}}要求",
    "disagreed": "不太?(?:同意|认同|认可|赞[同成]|服气?|买账)|反驳|反对|质疑|不同(?:意见|看法)|有意见|抬杠"
    "|意见不[一合同][样致]?|分歧",
    "learned": f"学到|学[了会]了?些?{_WHAT}|教训|经验|心得|体会|收获|感悟|悟[出到]|长记性|总结[出过]{_WHAT}?"
    f"|明白了个?{_WHAT}",
    "likes": f"偏好|喜好|习惯|不?喜欢|[中钟]意|讨厌|受不了|反感|看不惯|不?爱[吃喝用看听]|忌口|顺手"
    f"|{_WHAT}(?:要求|讲究)",
    "reversed": f"改[过了]?{_WHAT}?(?:主意|决定)|变[过了]?卦|(?:推翻|反悔|作废|撤回)[过了]?的?{_WHAT}?(?:决定)?"
    f"|{_WHAT}决定.{{0,3}}[改变][了过]",
    "decided": "决[定策]|拍板|敲定|拿了?.{0,3}主意|定[了下过的]+来?|规[矩则定]|选[了的]"
    "|(?:到底|最后|最终|现在|后来)(?:到底)?是?(?:用|选|定|找|买|订|走|换|去)的?了?(?=哪|什么|啥|谁|是|边)"
    "|(?:为什么|为啥子?|为何|怎么|咋|点解)[又就]?(?:不[用要做找去买走搞弄干办]|换|改|选|用|放弃|取消)[成了掉用]?",
    "ideas": "想法|点子|灵感|主意|脑洞",
    "threads": "想?[深细]聊|(?:以后|改天|回头|有空)再?聊|没聊完",
    "questions": "疑问|[没不][搞弄]?(?:懂|明白)",
    "did": f"找?你?(?:折腾|处理|讨论|忙活|鼓捣|[干做忙聊问谈弄搞整说摆唠想倾])[了过咗]?[些点的]?{_WHAT}"
    "(?:事情?|活儿?|工作)?|找?你?干[嘛吗]|[干做聊问]过?的(?:事|$)|捋|总结|回顾|盘点|进展|对话",
    "status": "(?:[做干弄搞写改]完)?[了咗](?:吗|吧|没[有得]?|未|么)$|到哪一?步了?|怎么?样了$|咋样了$",
}
_ENGLISH = {
    "close": "^wrap up$",
    "in_hand": "what am i working on|on my plate|^what should i (?:do|work on)(?: next| now)?$",
    "automations": "^(?:(?:what|which|list|are|did|is|any|all|of|my) )*(?:automations?|scheduled (?:task|run|job)s?)"
    "(?: (?:do|i|have|are|still|all|run|running|working|failing|fail|failed|succeed|ok))*$",
    "progress": "where (?:did (?:i|we) (?:leave off|get to|stop)|(?:are|were) we|am i)"
    "|how far (?:did|have|am) i(?: get| got)?",
    "repeated": "(?:had|have) to repeat|keep (?:repeating|telling)|repeated rules",
    "rules": "(?:what|which) rules (?:have|did) i (?:set|lay down|laid down)|what are my rules",
    "stalled": "never (?:followed through|acted on|got done)|keep putting off",
    "often": "how (?:often|many times)|since when|when did(?= .{1,40} (?:start|begin)$)",
    "recurring": "recurring|keeps? (?:coming back|happening|breaking)|again and again",
    "fixed": "how (?:did|was|do) .{0,40}?(?:fix|solve|resolve)e?d?|(?:was|is) .{1,40} (?:fixed|solved|resolved)",
    "todos": "(?:open |pending )?(?:to-?do|task)s?$|to-?dos?(?: list)?"
    "|(?:left|still|(?:i|we) (?:still )?(?:need|have)) to do|is due|outstanding",
    "open": "still (?:open|broken|stuck)|unresolved|unsolved|not (?:yet )?(?:fixed|solved)",
    "stuck": "stuck|struggl\\w+|went wrong|blocked|(?:what|which|any) (?:problem|issue|error)s?|^errors|pain points?",
    "remembered": "(?:ask|tell|told|asked) (?:you )?to remember",
    "disagreed": "disagreed?|push(?:ed)? back",
    "learned": "(?:i|we) learn(?:ed|t)?|lessons?",
    "likes": "i (?:like|prefer|dislike|hate)|my preferences?",
    "reversed": "changed? (?:my|our) minds?|(?:decisions? (?:did i |have i |were )?)?reversed?(?: decisions?)?",
    "decided": "(?:i|we) (?:decide|choose|chose|pick|settle on|drop|switch)d?|decisions?|(?:my|standing) rules",
    "ideas": "ideas (?:did|have) i|my ideas",
    "did": "(?:i|we) (?:do|did|done|work(?:ed|ing)? on|talk(?:ed)? about|ask(?:ed)?|discuss(?:ed)?)"
    "|what happened|summary",
    "status": "^(?:did|have) i(?! ever)",
}
ABOUT_TROUBLES = ("stuck", "open", "fixed", "recurring")
_CAUSE = "为[什啥何]|原因|[怎咋]么?(?:办|回事)|毛病|问题|[错败]|不[了上到出进开动]|^why "
_CHOICE = "(?:最后|最终|现在|后来)[^,]*(?:[定选设改用]|还)|还要不要|以后"
_ABOUT_ANYTHING = re.compile(
    "问题|毛病|麻烦|事情|事儿|东西|任务|工作|项目|原因|哪些|方面|情况|总共|主要|挖掘|价值|一下|说法|观点|意见|内容|总结|请|帮|那事|现在|手头|还剩|剩下|来着|过去|那几天|前前后后|地方|有没有|手[里上]|[店厂所]里|老毛病|[窍诀][门窍]|技巧"
)
_BRIEF_REQUEST = (
    r"(?:请|麻烦|你|帮我|给我|替我|帮忙|我要|我想)*(?:把?我?的?(?:工作|事情?))?"
    r"(?:(?:写|生成|整理|总结|起草|出|做|来)成?)?(?:一?[下份个篇])?(?:我?的)?(?:工作)?"
    r"([周日月])报(?:吧|呗|谢谢)*|(?:please)?(?:write|draft|make)?(?:me)?(?:my|an?|the)?(?:s|for)?"
    r"(weekly|daily|monthly)(?:status|work)?(?:report|update|brief)(?:for)?(?:please)?"
)
_RESUME = (
    r"(?:请|帮我|我们|咱们|我[想要]|现在|今天|好的?|[, ])*(?:继续|接着)(?:帮我)?"
    # 继续安装 only urges the assistant on, so there must be a word for working, for an earlier time or for a project.
    r"(?=[做干弄搞写改聊上昨前之]|处理|完成|完善|推进|开发|[^,]+(?:方案|报告|项目|计划)$)"
    r"(?:[做干弄搞写改聊]|处理|完成|完善|推进|开发|一下|[上昨前][次回天]|之前|没[做写]完)*(?P<a>[^,。这]{2,30})(?:,.*)?"
    r"|(?P<b>[^,。这]{2,30}?)(?:,? ?(?:继续|接着)[做干弄搞写改]吧?|[做干弄搞写改]到哪[儿里]?一?步?了?)"
    r"|(?:please |let'?s )?(?:continue|resume|pick up|get back to)(?: work(?:ing)?)?(?: with| on)? (?P<c>[^,]{3,60})"
)
_LONGEST_RESUMING = 100
_A_FILE = (
    r"版|文件|文档|方案|报告|[周日月]报|表格|[表稿图单书册]|图片|脚本|合同|简历|纪要|ppt|pdf|word|excel|\.[a-z]{2,4}"
)
_WHERE_A_FILE_IS = (
    rf"(?:(?P<file>{_A_FILE})本?(?:是哪[个份]|[存放在到了去]+哪|的?(?:路径|位置))|(?:保存|导出|存|放)[在到]?哪)"
    r"[儿里了呢啊是在哪什么]*$|^where(?: is|'s| are| did you (?:save|put))(?=.*(?P<named>version|file|doc|report|\.\w))"
)
_ANY_FILE = r"最[新终后]的?一?个?版?本?|版本?|那[个份张]|文[件档]|[生做写]成?的|\b(?:latest|final|version|file)s?\b"
_USUAL_PERIOD = {"周": "week", "weekly": "week", "月": "本月", "monthly": "本月"}


class Question(NamedTuple):
    text: str
    period: Period | None
    is_period_vague: bool
    want: str
    """A key of the tables above, or `fact`."""
    terms: list[Term]
    rest: str
    """The folded question without its period."""
    without_period: str

    @property
    def has_subject(self) -> bool:
        """Whether it names a subject. What is counted or mended may have only plain words, as in 这周练了几次."""
        is_about_one_thing = self.want == "often" or (self.want == "fixed" and not self.period)
        least = _A_PLAIN_SUBJECT if is_about_one_thing else _A_SUBJECT
        return any(term.distinctness >= least and not term.is_guessed for term in self.terms)

    @property
    def wants_a_cause(self) -> bool:
        return self.want in ABOUT_TROUBLES or (not self.wants_a_decision and bool(re.search(_CAUSE, self.rest)))

    @property
    def wants_a_decision(self) -> bool:
        return self.want in ("decided", "rules", "reversed", "remembered", "likes") or (
            self.want not in ABOUT_TROUBLES and bool(re.search(_CHOICE, self.rest))
        )

    @property
    def end(self) -> str | None:
        """`first` or `last`, if only that time is asked for. 上次那个报错 merely points at something."""
        if re.search("第一[次回]|最早|头一?[次回]|first time|i first", self.rest):
            return "first"
        is_last = re.search("(?:最[后近]|上)一[次回]|last time|i last", self.rest)
        return "last" if is_last or (self.wants_a_date and re.search("上[次回]", self.rest)) else None

    @property
    def wants_a_date(self) -> bool:
        return bool(re.search(f"{_WHICH_DAY}|^when ", self.rest))


def understand(text: str, now: datetime) -> Question:
    if len(text) > LONGEST:
        raise BadInput(tr(f"问题太长了，请缩短到 {LONGEST} 字以内。", f"Shorten the question to {LONGEST} characters."))
    found = find_period(text, now)
    plain = f"{text[: found.start]} {text[found.end :]}" if found else text
    rest = fold(with_full_kana(plain)).strip(" ?。!.")
    want, subject = _want(rest)
    if want == "fact" and (resumed := subject_to_resume(plain)):
        want, subject = "progress", resumed
    subject = re.sub("(?:第|头|上|最后|最近)一[次回]|最早|[头上][次回]", " ", subject)
    terms = terms_in(subject if want == "fact" else _ABOUT_ANYTHING.sub(" ", subject))
    if any(term.distinctness for term in terms) and want != "fact":
        # The words that say what is wanted may still be part of the subject, as 对话 is in 对话记录存在哪.
        known = {term.text for term in terms}
        terms += (
            Term(t.text, t.query, t.boost / 2) for t in terms_in(rest) if t.text not in known and not t.stands_for
        )
    period = found and found.period
    if found and want == "todos" and found.period.first_day == found.period.last_day < now.date():
        # Asked about todos, 周一 is the coming Monday.
        due = find_due(text[found.start : found.end], now)
        period = Period.of_days(due, due, now.tzinfo) if due and not re.search("[了过]", rest) else period
    return Question(text, period, bool(found and found.vague), want, terms, rest, plain)


def period_of_brief(question: str, now: datetime) -> Period | None:
    """Return the period of 周报 or 帮我写周报, and None for any other question, even one about some report."""
    if not re.search(r"(?i)[周週日月][报報]|(?:week|dai|month)ly", question):
        return None
    named = find_period(question, now)
    for found in (None, named):
        rest = question[: found.start] + question[found.end :] if found else question
        if request := re.fullmatch(_BRIEF_REQUEST, re.sub(r"\W", "", fold(rest))):
            return found.period if found else parse_when([_USUAL_PERIOD.get(request[1] or request[2], "today")], now)
    return None


def subject_to_resume(prompt: str) -> str:
    """Return the X of a prompt such as 继续做 X, folded, and nothing for any other prompt."""
    found = len(prompt) <= _LONGEST_RESUMING and re.fullmatch(_RESUME, fold(prompt).strip(" ?。!."))
    return _ABOUT_ANYTHING.sub(" ", found["a"] or found["b"] or found["c"]) if found else ""


def file_asked_for(question: Question) -> tuple[list[Term], bool] | None:
    """Return the subject of a question such as 方案最新版在哪, and whether it says that this is a file."""
    found = re.search(_WHERE_A_FILE_IS, question.rest)
    if not found:
        return None
    subject = question.rest[found.end() :] or question.rest[: found.start()] + (found["file"] or "")
    return terms_in(re.sub(_ANY_FILE, " ", subject)), bool(found["file"] or found["named"])


def as_a_word(question: Question) -> Question | None:
    """Return the question as a search for one word such as 报错, which names no subject but may have been said."""
    if question.text.isdigit():  # 20260721 reads as a date, and may be part of an order number.
        question = question._replace(rest=question.text, period=None)
    word = question.rest
    is_lone = word.isalnum() and 2 <= len(word) <= (20 if word.isascii() else 4)
    if not is_lone or question.period or question.want == "todos":
        return None
    return question._replace(want="fact", terms=[Term(word, spellings(word), 1, 1)])


def _want(rest: str) -> tuple[str, str]:
    """Return what is wanted, and the question without the words that say so."""
    is_english = rest.isascii()
    for want, pattern in (_ENGLISH if is_english else _CHINESE).items():
        if match := re.search(rf"\b(?:{pattern})\b" if is_english else pattern, rest):
            has_the_subject_inside = want == "fixed" and is_english
            return want, rest if has_the_subject_inside else re.sub(match.re, " ", rest)
    return "fact", rest
