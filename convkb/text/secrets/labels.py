"""Secrets that show by a word such as 密码 or token. The looser the tie to that word, the odder the value must look."""

import re
from collections.abc import Callable, Iterator
from enum import Enum
from typing import NamedTuple

from convkb.text.secrets.values import MASK, Look, Span, look_of


class Kind(Enum):
    """A kind of secret. Its value is a pattern for the words that name it, in lower case."""

    PASSWORD = (
        r"密[码碼](?![学學])(?:[/、和][账帐]号)?|口令(?!红包)|(?:授[权權]|激活|恢复|备用|解[锁压]|访问|提取)[码碼](?!模式)|[账帐]密"
        r"|pass(?:word|wd|phrase|code)s?|pwd|psk|credentials?|(?:recovery|backup|activation|authorization) codes?"
        r"|(?:wifi|denglu|zhifu|kaiji|zhanghao|de|xin)?mi ?ma(?: ?shi)?|kou ?ling|zhangmi|creds|登[录陆]信息"
        r"|(?<![a-z0-9\u4e00-\u9fff-])(?:mm|密(?= ?[:：]))"
    )
    CODE = (
        r"(?:[验驗][证證]|校验|动态|短信)[码碼]|pin ?[码碼]|otp|yan ?zheng ?ma|yzm"
        r"|(?:verification|one-time|login|sms|2fa|auth|confirmation|pin|digit) code"
    )
    CARD_CODE = (
        r"安全[码碼]|security code|cv[vcn]2?[码碼]?|[后後末]三[码碼]|digits on the back(?: of (?:my|the|your) card)?"
        r"|(?:背[面后後]|卡背|卡[片的]?[后後]面|[签簽]名[栏欄条])[的上那最后後末尾]{0,4}[三3] ?[位个個](?:[数數]字?)?"
    )
    DOCUMENT = (
        r"(?:[护護]照|(?:通行|台胞|回乡|旅行)[证證])(?:编?[号號][码碼]?)?|[证證]件[号號][码碼]?"
        r"|passport(?: (?:number|no\b\.?|#))?"
    )
    KEY = (
        r"[密秘金私][钥鑰匙]|令牌|凭[证据]|(?:api|access|secret|private|app|license|auth|master|send)[ _-]?keys?"
        r"|(?:api|access|auth|refresh|bot|app)[ _-]?token|secrets?|authorization|mi ?yao"
    )
    # These mostly mean something else.
    MAYBE_PASSWORD = r"pass|pw|pin|auth"
    MAYBE_KEY = r"keys?|tokens?|cookies?|sessdata|[as]k"


class Label(NamedTuple):
    kind: Kind
    start: int
    end: int


class Value(NamedTuple):
    text: str
    start: int
    end: int
    look: Look


_LABEL = re.compile(f"(?:{'|'.join(f'(?P<{kind.name}>{kind.value})' for kind in Kind)})(?!(?<=[a-z])[a-z])")
_STEM = re.compile(
    "密|码|碼|钥|鑰|匙|令|凭|p(?:ass|w|in|sk)|c(?:red|ode|v|ookie)|otp|key|token|s(?:ecret|essdata|k(?![a-z]))"
    "|a(?:uth|k(?![a-z]))|[护護]照|[证證][件号號]|[行胞乡][证證]|背|卡[片的后後]|名[栏欄条]|[录陆]信息"
    "|digits|m(?:i ?(?:ma|yao)|m[ :：])|kou ?ling|zh(?:eng ?ma|angmi)|yzm"
)
"""Matches a part of every label. Looking for these parts first is ten times as fast as trying `_LABEL`."""
_FIGURE_OF_SPEECH = re.compile(
    "(?:流量|财富|財富|致富|爆款|爆单|涨粉|增长|成功|幸福|快乐|长寿|健康|基因|遗传|生命|文化|情绪|赚钱|高分|通关"
    "|爆火|出圈|变现|成长|人生|爱情|青春|美丽|摩斯|摩尔斯|莫尔斯|凯撒|芬奇)的?$"
)
_NO_SECRET = re.compile(
    r"(?:(?:sheet|doc|file|folder|node|wiki|base|obj|page|next|xsec|表格|文档)[ _-]?token|boarding pass"
    r"|(?:primary|foreign|public|host|cache|idempotency|sort|partition|row|object|file|image)[ _-]?keys?)$"
)
_TOKEN = re.compile(
    r"\[\*\*\*\]|[A-Za-z0-9!#$%&+./<@^_{~\[-](?:(?!\\[nt\"'])[!#-&(-+\--:=?-_a-{}~]|[,;<>](?=\w*\d)){0,4096}+"
)
_QUOTED = re.compile(r"(?<=[\"'`“‘「])[^\"'`“”‘’「」\n\\]{3,200}+(?=\\?[\"'`”’」])")
_LINK = re.compile(
    r"(?:(?:[_-](?:[a-z]{0,4}\d{1,2}|prod|dev|test|base|value|db)){1,2}(?=[\"']? ?[:=]))?"  # PASSWORD_DB2=
    r"\\?[\"'*`]{0,3}(?: ?[(（][^()（）\n]{1,20}[)）]"
    r"| (?:for|of|on|to) [\w .@'-]{1,40}?(?= (?:is|was) |:))?\*{0,2}[ \t]{0,9}"
    r"(?:(?P<said>(?:就|还|還|应该|已经|已|现在|我|都|也|默认|统一|一律){0,3}"
    r"(?:是|为|為|就用|(?:修改|改|换|換|设置|設定|设|設|重置|更新)了?[成为為]了?)"
    r"|(?<= )(?:is(?: now| still)?|was|to)\b)"
    r" ?[:：]?|(?P<set>[:：=]=?>?|->|→|>(?=[^<\n]{3,80}</)|value=))?"
    r"(?:\*\*)?[ \t]{0,9}(?:\*\*)?\\?[\"'`“‘「【]?",
    re.IGNORECASE,
)
_UNIT = re.compile(
    r" ?(?:[年月日号位个個元块秒次分天条张行人万种遍%]|小时"
    r"|(?:times|char|digit|sec|min|day|user|bit|token))"
)
_CLAUSE_ENDS = re.compile(
    r"[ \t]*(?:$|[\r\n\"'`”’」】*|,，。;；!！、)）<\\]|\.(?!\w)|[吧啊哦呀哈了帮你请别记再试]"
    r"|然后|用户|[账帐]号|(?:and|but|please)\b|--?\w|\w+=)"
)
_PLAIN_WORD = re.compile(
    r"(?i:(?:new|old|db|user)?_?(?:pass(?:word|wd)?|pwd|token|key|hash)|required|undefined|wrong|(?:in)?correct"
    r"|(?:in)?valid|empty|blank|none|null|true|false|string|text|bytes|bool(?:ean)?|number|reset|weak|strong|long|short"
    r"|same|different|right|fine|okay|good|there|here|what|where|unknown|lost|gone|safe|(?:in)?secure|optional|yours"
    r"|mandatory|hidden|shown|sent|that|this|mine|random|default|private|public|plain(?:text)?|simple|easy|known|below"
    r"|above|case-\w+|forgotten|stolen|broken|unset|temporary|necessary|important|ready|fail|error|incomplete|unique"
    r"|enough|again|login|manager|input|value|keychain|bitwarden|keepass|lastpass|self|await|async)"
)
_CHINESE_PASSWORD = re.compile(r"[\u4e00-\u9fff]{2,8}+(?P<tail>[!#-&*+\-0-9@-Z_a-z]*+)(?![\u4e00-\u9fff])")
_CHINESE_PROSE = re.compile(
    "[什啥多错錯对對不没沒的吗嗎哪谁我你他她这這那空否已必需在怎几个了位请用是和或后同旧新]|明文|密文|加密|随机|默认|初始"
    "|数字|字母|生日|号|拼音|密码|哈希|问题|安全|敏感|隐私|关键|秘密|一样|正确|过期|选填|设置|输入|无|见|长度|至少|以上"
)
_NAMES_ANOTHER = re.compile(
    r"(?i:commit|sha-?\d*|md5|hash|(?<![a-z])(?:\w*_|app|client|open|u|uu)?id|(?-i:Id)|user(?:name)?|account|model|port"
    r"|version|branch|ssid|提交|哈希|[单编账帐型卡]号|手机号?|电话|用户名?|模型|端口|版本|会话|分支|名[字称]|叫|错误码?|报错)"
    r"(?:[\W是为]|is|in){0,6}$"
)
_ID = re.compile(r"(?:cli|o[umcn]|img|file|msg|req|call|toolu|resp|chatcmpl|tbl|rec)[_-]|wx[0-9a-f]{16}$")
_SENTENCE_END = re.compile(r"[\n。]|[.?!] ")
_SMALL_TALK = re.compile(
    r"[\W我你的话是为成就还也都已经现在改了过设置定换新原来那个这放给发一样用先刚才收到应该好像可能记得如下]*"
    r"|.*(?:[,，]|\b(?:for|of|on)\b|改).*(?:[是为成:：]|\b(?:is|to))\W*|(?:\W|\b(?:is|are|now|still|here|it|s|the|same)\b)*"
)
"""What may stand between a label and a value that is not odd enough to speak for itself."""
_ATTRIBUTE = re.compile(r"[_./-][A-Za-z0-9]|框|策略|规则|文件|字段| ?(?:地址|指纹|address|hash|field|fingerprint)")
_ACCOUNT = re.compile(r"(?i)[账帐][号户]|用户|user|account|login|wi-?fi|zhang ?hao")
_GIVES_ACCOUNT = re.compile(r"(?i)(?:[账帐][号户]|用户名|zhang ?hao|\bzh)[是:： ]*[\w.@-]+\W{1,3}$", re.ASCII)
_NAMES_BOTH = re.compile(
    r"(?i)(?:(?:[账帐賬帳][号户號戶]名?|用[户戶]名?|登[录陆]名|邮箱|手机号"
    r"|user ?(?:name)?|account|login|email|zhang ?hao)"
    r"(?:[ /、,，:&+和与及跟-]|and|登[录陆]){0,4}(?:密[码碼]|口令|pass\w*|pwd?|mi ?ma)|[账帐]密|zhangmi"
    r"|creds|credentials|登[录陆]信息)$"
)
"""A label for an account and its password together, such as 账号/密码."""
_PAIR = re.compile(
    r"(?![_./-]\w)(?:[(（][^()（）\n]{1,20}[)）])?"
    r"(?:[^\w\[]|[是为我你的给发就分别依次如下在面这个里改成了]|is\b|are\b){0,16}"
    r"(?P<account>\[\*\*\*\]|[A-Za-z0-9_.@+]++(?:-[A-Za-z0-9_.@+]++)*+"
    r"|(?<=[:：是 ])[\u4e00-\u9fff]{2,4}(?= ?/))"
    r"(?:[\s/|,，、;；:：和与跟`\"'“”-]|and\b){1,6}"
)
_DOCUMENT_NUMBER = re.compile(
    r"[A-Za-z]{1,2}\d{6,10}|(?!20\d\d[01]\d[0-3]\d$)\d{8,9}|[A-Z](?=(?:[A-Z]*\d){3})[A-Z0-9]{8}"
)
"""The number of a passport or a travel permit, but not a date."""
_REACH = 40


def labels_in(text: str, lowered: str) -> list[Label]:
    found, end = [], 0
    for stem in _STEM.finditer(lowered):
        match = _LABEL.search(lowered, max(end, stem.start() - 16), stem.end() + 24)
        if not match or match.start() > stem.start():
            continue
        start, end = match.span()
        kind = Kind[str(match.lastgroup)]
        if match[0] in ("mm", "密") and not _GIVES_ACCOUNT.search(_before(text, start, 40)):
            continue  # They are short for 密码 only right after an account.
        if match[0].isascii():
            before = text[start - 1 : start]
            is_joined = before.isascii() and before.isalpha() and text[start:end].islower()
            if (is_joined and end - start < 5) or _NO_SECRET.search(lowered, max(0, start - 13), end):
                continue
            is_field = before == "_" or (before == '"' and _ACCOUNT.search(_before(text, start, 60)))
            if match[0] in ("pass", "pw") and is_field:
                kind = Kind.PASSWORD
        elif _FIGURE_OF_SPEECH.search(text, max(0, start - 4), start):
            continue
        found.append(Label(kind, start, end))
    return found


def values_in(text: str, start: int, end: int) -> Iterator[Value]:
    """Yield the strings that could be secrets and begin between `start` and `end`."""
    while start < end and (match := _TOKEN.search(text, start, end + 4096)) and match.start() < end:
        name = re.match(r"[A-Za-z_][\w.-]*[:=](?=[^/\\=:])", match[0])
        yield from [] if name else [_value(match)]
        start = match.start() + name.end() if name else match.end()


def fits(kind: Kind, value: Value, least: Look) -> bool:
    """Return whether the value could be a secret of this kind. A password must look at least as odd as `least`."""
    text, look = value.text, value.look
    if is_id(text):
        return False
    if kind == Kind.DOCUMENT:
        return bool(_DOCUMENT_NUMBER.fullmatch(text))
    if kind == Kind.CARD_CODE and re.fullmatch(r"\d{3}", text):
        return True
    if kind in (Kind.CODE, Kind.CARD_CODE):
        return look >= Look.NUMBER and bool(re.fullmatch(r"(?=.*\d)[A-Za-z0-9]{4,8}|\d{3}-\d{3}", text))
    if kind == Kind.MAYBE_KEY or look == Look.RANDOM:
        return look == Look.RANDOM
    if kind == Kind.KEY:
        is_jumbled = look >= Look.MIXED or len(re.findall(r"[a-z][A-Z]|\d[A-Za-z]", text)) >= 4
        return least <= Look.NUMBER and is_jumbled and len(text) >= 8 and bool(re.search(r"\d", text))
    if kind == Kind.MAYBE_PASSWORD:
        least = max(least, Look.NUMBER)
    if look == Look.WORD and (_PLAIN_WORD.fullmatch(text) or (text.isupper() and len(text) < 6)):
        return False
    return look >= least and len(text) >= (4 if least <= Look.NUMBER else 6)


def is_id(value: str) -> bool:
    """Return whether the value has a prefix that apps give to ids, which are no secret."""
    return bool(_ID.match(value))


def stands_free(text: str, value: Value) -> bool:
    """Return whether a value is neither a count, as in 2025年, nor named as something else, as in 端口 8080."""
    is_counted = value.text.isdigit() and _UNIT.match(text, value.end)
    return not (is_counted or _NAMES_ANOTHER.search(text, max(0, value.start - 16), value.start))


def _before(text: str, end: int, length: int = 12) -> str:
    return text[max(0, end - length) : end]


def _value(match: re.Match[str]) -> Value:
    text = match[0]
    if text != MASK:
        text = text.removesuffix("**").rstrip(".:?\\")
        for opening, closing in ("()", "[]", "{}"):
            text = text.rstrip(closing) if opening not in text else text
        text = text.partition("</")[0]
    return Value(text, match.start(), match.start() + len(text), look_of(text))


def _right_after(text: str, label: Label) -> Iterator[Span]:
    link = _LINK.match(text, label.end)
    if not link or (link.end() == label.end and text[label.start].isascii()):
        return
    is_tied = bool(link["said"] or link["set"]) or text[label.start - 2 : label.start] == "--"
    quoted = _QUOTED.match(text, link.end()) if link[0].strip("\"'`*\\ ") or link[0][:1] == " " else None
    if quoted and label.kind == Kind.PASSWORD and not _TOKEN.fullmatch(quoted[0]):
        if (is_tied or " " not in quoted[0]) and _is_passphrase(quoted[0]):
            yield quoted.span()
        return
    if not (token := _TOKEN.match(text, link.end())):
        if link["said"] or link["set"] in (":", "："):
            yield from _chinese_password(text, label, link.end())
        return
    value = _value(token)
    if _is_said_of_it(text, value, is_tied):
        return
    if value.look == Look.WORD and not quoted and _is_prose_or_variable(text, label, value):
        return
    if _is_its_value(text, label, value, is_tied, may_be_word=bool(is_tied or quoted) and link["said"] != "to"):
        yield value.start, value.end


def _is_said_of_it(text: str, value: Value, is_tied: bool) -> bool:
    """Return whether the words only describe the secret, as in 密码是2025年改的 and 密码是Excel2016设的."""
    if value.text.isdigit():
        is_year = re.fullmatch(r"20[0-3]\d", value.text) and not (is_tied or _CLAUSE_ENDS.match(text, value.end))
        return bool(is_year or _UNIT.match(text, value.end))
    return bool(re.match(r"[A-Za-z]*[A-Z][a-z]+\d{0,4} ?[\u4e00-\u9fff]{0,4}的", text[value.start : value.end + 6]))


def _is_its_value(text: str, label: Label, value: Value, is_tied: bool, may_be_word: bool) -> bool:
    name, kind, look = text[label.start : label.end], label.kind, value.look
    is_whole = bool(_CLAUSE_ENDS.match(text, value.end))
    is_setting = is_tied and is_whole and name.isupper() and "_" in _before(text, label.end)
    if kind == Kind.KEY and is_setting and look > Look.ORDINARY and len(value.text) >= 12:
        return True
    if kind == Kind.MAYBE_PASSWORD and (look in (Look.NUMBER, Look.NAME) or value.text.isupper()):
        form = r"^\d+$" if name.lower() == "pin" else r"\d{6}|[a-z].*\d\d"
        return fits(
            kind, value, Look.NUMBER if is_tied and is_whole and re.search(form, value.text) else Look.CONTRIVED
        )
    if not is_tied and kind in (Kind.KEY, Kind.MAYBE_PASSWORD):
        return fits(kind, value, Look.MIXED)
    if not is_tied and look == Look.NAME and (name.isascii() or not re.search(r"\d", value.text)):
        return False
    if name.lower() == "token" and is_tied and look >= Look.MIXED:
        kind = Kind.KEY
    follows_account = not name.isascii() and _ACCOUNT.search(_before(text, label.start, 30))
    return fits(kind, value, Look.WORD if (may_be_word or follows_account) and is_whole else Look.NUMBER)


def _is_prose_or_variable(text: str, label: Label, value: Value) -> bool:
    is_in_code = text[label.end : value.start] == " = " or text[value.end : value.end + 1] in (")", "(")
    is_prose = text[label.start].isascii() and not re.search("[=_]", text[max(0, label.start - 1) : value.start])
    if is_prose and re.search("(?:ed|ing|ly|ble|less|ive|ion|[it]al|[ae]nt|ous|ary|ful)$", value.text):
        return True
    return is_in_code or bool(re.fullmatch(r"[a-z]+(?:_[a-z]+|[A-Z][a-z]+)+|(?:[A-Z][a-z]+)+Str", value.text))


def _is_passphrase(quoted: str) -> bool:
    is_message = re.search(r"(?i)\b(?:pass\w*|enter|your|is|must|not|the|invalid|required)\b|[${<*]|^\W", quoted)
    return not (is_message or _CHINESE_PROSE.search(quoted))


def _chinese_password(text: str, label: Label, start: int) -> Iterator[Span]:
    match = _CHINESE_PASSWORD.match(text, start)
    if match and label.kind == Kind.PASSWORD and not _CHINESE_PROSE.search(match[0]):
        # Few logins take Chinese, so without digits it is a password only where one is usual.
        is_usual = re.search("(?i)(?:wi-?fi|无线|解压|压缩包)的? ?密码$", _before(text, label.end))
        tail = match["tail"]
        if (tail.isdigit() and len(tail) > 2) or look_of(tail) > Look.WORD or (is_usual and len(match[0]) > 3):
            yield match.span()


def _later_in_sentence(text: str, label: Label) -> Iterator[Span]:
    if _ATTRIBUTE.match(text, label.end):
        return  # it speaks of something else, such as token_url or 密码框
    stop = _SENTENCE_END.search(text, label.end, label.end + _REACH)
    for value in values_in(text, label.end, stop.start() if stop else label.end + _REACH):
        between = text[label.end : value.start]
        if value.text == MASK or (value.look == Look.ORDINARY and "://" in value.text):
            return
        is_given = _SMALL_TALK.fullmatch(between)
        if label.kind in (Kind.CODE, Kind.CARD_CODE):
            least, is_meant = Look.NUMBER, value.text.isdigit() and bool(is_given or len(value.text) == 6)
        elif label.kind == Kind.DOCUMENT:
            least, is_meant = Look.NUMBER, bool(is_given) or not value.text.isdigit()
        elif label.kind != Kind.PASSWORD:
            least, is_meant = Look.RANDOM, len(value.text) >= 16
        elif Look.NUMBER <= value.look <= Look.MIXED:
            has_digits = re.search(r"\d{3}|\d[A-Za-z]+\d", value.text) and len(value.text) >= 6
            is_meant = bool(has_digits and is_given and _CLAUSE_ENDS.match(text, value.end))
            least = Look.NUMBER
        else:
            least, is_meant = Look.CONTRIVED, bool(re.search(r"\d", value.text)) or value.look == Look.RANDOM
        if is_meant and fits(label.kind, value, least) and stands_free(text, value):
            account = re.match(r"[A-Za-z]+/", value.text) if label.kind == Kind.PASSWORD else None
            yield value.start + (account.end() if account else 0), value.end
            return


def _second_of_pair(text: str, label: Label) -> Iterator[Span]:
    pair = _NAMES_BOTH.search(_before(text, label.end, 30)) and _PAIR.match(text, label.end)
    if pair and (token := _TOKEN.match(text, pair.end())) and not any(_in_table(text, label)):
        value = _value(token)
        may_be_word = not text[label.start].isascii() and _CLAUSE_ENDS.match(text, value.end)
        is_password = fits(Kind.PASSWORD, value, Look.WORD if may_be_word else Look.NUMBER)
        if value.text == MASK or (is_password and stands_free(text, value)):
            yield value.start, value.end
            if look_of(pair["account"]) > Look.MIXED:  # They may have been given the other way round.
                yield pair.span("account")


def _just_before(text: str, label: Label) -> Iterator[Span]:
    start = max(0, label.start - 24)
    link = re.search(
        r"[`\"'”]?[\s，,]{0,3}(?:(?:这个?|就|才|上面|以上)?是[\u4e00-\u9fff ]{0,8}(?:[A-Za-z]{2,10} ?的? ?)?|这个 ?"
        r"|(?:(?:this|that) )?(?<= )(?:is|as) (?:my|your|the)(?: [\w-]{1,12}){0,2} |[(（])$",
        text[start : label.start],
    )
    if link and (token := re.search(r"[!#-&*+\--9=?-Z^_a-z~]{4,200}$", _before(text, start + link.start(), 200))):
        end = start + link.start()
        value = Value(token[0], end - len(token[0]), end, look_of(token[0]))
        ends_there = re.match(r"[ \t]*(?:$|[^\w\s]|[你帮请试吧]|for|and)", text[label.end : label.end + 6])
        if ends_there and fits(label.kind, value, Look.MIXED if value.look == Look.NAME else Look.NUMBER):
            yield from [(value.start, value.end)] if stands_free(text, value) else []


def _on_next_line(text: str, label: Label) -> Iterator[Span]:
    gap = re.compile(r"([^\n]{0,16})(?:\n[ \t\r]{0,9}(?:```\w{0,12}\r?)?){1,4}[->*` \"']{0,4}").match(text, label.end)
    if gap and (token := _TOKEN.match(text, gap.end())):
        value = _value(token)
        is_heading = re.fullmatch(r"(?:如下|在下面|是|为| is| below|[\W_])*", gap[1])
        is_alone = re.match(r"[`\"'*,]{0,3}[ \t\r]*(?:\n|$)", text[value.end : value.end + 12])
        is_announced = is_heading and re.search("[:：是为]", gap[1]) and "```" not in gap[0]
        least = Look.WORD if is_announced else Look.NUMBER if is_heading else Look.CONTRIVED
        if is_alone and "=" not in value.text.rstrip("=") and fits(label.kind, value, least):
            yield value.start, value.end


def _in_table(text: str, label: Label) -> Iterator[Span]:
    """Yield the secrets in the cell beside the label and in the cells below it."""
    start = text.rfind("\n", max(0, label.start - 300), label.start) + 1
    if label.start - start > 300:
        return
    head = text[start : label.end + 300].partition("\n")[0]
    divider = next((mark for mark in ("|", "\t", ",", "  ") if mark in head), None)
    if not divider:
        return
    cell = re.compile(r"(?:^|(?<=  ))\S+(?: \S+)*" if divider == "  " else rf"(?:^|(?<=[{divider}]))[^{divider}]*")
    cells = list(cell.finditer(head))
    column = next((n for n, one in enumerate(cells) if one.start() <= label.start - start < one.end()), None)
    if column is None or len(cells[column][0].strip()) > 30 or re.search(r"\w", head[label.end - start :][:1]):
        return

    def secret_in(one: re.Match[str], offset: int, least: Look) -> Iterator[Span]:
        inner = one[0].strip(" \r`*\"'")
        begins = offset + one.start() + one[0].find(inner)
        value = Value(inner, begins, begins + len(inner), look_of(inner))
        if re.fullmatch("[!-~]+", inner) and fits(label.kind, value, least):
            yield value.start, value.end

    if divider in "|\t" and column + 1 < len(cells):
        yield from secret_in(cells[column + 1], start, Look.NUMBER)
    if MASK in head or any(value.look > Look.WORD for value in values_in(head, 0, len(head))):
        return  # a row, not a heading
    has_accounts = _ACCOUNT.search(head)
    offset = start + len(head) + 1
    while offset < len(text):
        end = text.find("\n", offset)
        row = text[offset : end if end >= 0 else None]
        if len(below := list(cell.finditer(row))) != len(cells) or _LABEL.search(below[column][0].lower()[-8:]):
            return
        yield from secret_in(below[column], offset, Look.WORD if has_accounts and divider != "  " else Look.NUMBER)
        offset += len(row) + 1


class Place(NamedTuple):
    name: str
    find: Callable[[str, Label], Iterator[Span]]
    example: str
    """An invented text, with the secret between « and »."""


PLACES = (
    Place("the second of a pair", _second_of_pair, "账号/密码：suhe01 «vorpal91»"),
    Place("right after its label", _right_after, "数据库密码是«Zq7#vorpal91x»，别外传"),
    Place("on the next line", _on_next_line, "API Key:\n«vorpal7Hq2LmN8xR5tY1»"),
    Place("in a table", _in_table, "| 账号 | 密码 |\n|---|---|\n| su | «vorpal91» |"),
    Place("later in the sentence", _later_in_sentence, "授权码我刚生成了，是 «vorpal7Hq2LmN8xR»"),
    Place("just before its label", _just_before, "«482913» 是你的验证码"),
)


def spans(text: str, labels: list[Label]) -> Iterator[Span]:
    """Yield where each label's value stands. Only the first of `PLACES` that has one counts."""
    for label in labels:
        # What is masked close to a label is its value, unless it is only the first of a pair.
        places = PLACES[:1] if MASK in text[label.end : label.end + 12] else PLACES
        found: list[Span] = next(filter(None, (list(place.find(text, label)) for place in places)), [])
        yield from ((start, end) for start, end in found if text[start:end] != MASK)
