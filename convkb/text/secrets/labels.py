"""The words that name a secret, such as 密码 or token, and the values that each kind of secret can have."""

import re
from collections.abc import Iterator
from enum import Enum
from typing import NamedTuple

from convkb.text.secrets.values import MASK, Look, look_of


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


LABEL = re.compile(f"(?:{'|'.join(f'(?P<{kind.name}>{kind.value})' for kind in Kind)})(?!(?<=[a-z])[a-z])")
_STEM = re.compile(
    "密|码|碼|钥|鑰|匙|令|凭|p(?:ass|w|in|sk)|c(?:red|ode|v|ookie)|otp|key|token|s(?:ecret|essdata|k(?![a-z]))"
    "|a(?:uth|k(?![a-z]))|[护護]照|[证證][件号號]|[行胞乡][证證]|背|卡[片的后後]|名[栏欄条]|[录陆]信息"
    "|digits|m(?:i ?(?:ma|yao)|m[ :：])|kou ?ling|zh(?:eng ?ma|angmi)|yzm"
)
"""Matches a part of every label. Looking for these parts first is ten times as fast as trying `LABEL`."""
_FIGURE_OF_SPEECH = re.compile(
    "(?:流量|财富|財富|致富|爆款|爆单|涨粉|增长|成功|幸福|快乐|长寿|健康|基因|遗传|生命|文化|情绪|赚钱|高分|通关"
    "|爆火|出圈|变现|成长|人生|爱情|青春|美丽|摩斯|摩尔斯|莫尔斯|凯撒|芬奇)的?$"
)
_NO_SECRET = re.compile(
    r"(?:(?:sheet|doc|file|folder|node|wiki|base|obj|page|next|xsec|表格|文档)[ _-]?token|boarding pass"
    r"|(?:primary|foreign|public|host|cache|idempotency|sort|partition|row|object|file|image)[ _-]?keys?)$"
)
TOKEN = re.compile(
    r"\[\*\*\*\]|[A-Za-z0-9!#$%&+./<@^_{~\[-](?:(?!\\[nt\"'])[!#-&(-+\--:=?-_a-{}~]|[,;<>](?=\w*\d)){0,4096}+"
)
UNIT = re.compile(
    r" ?(?:[年月日号位个個元块秒次分天条张行人万种遍%]|小时"
    r"|(?:times|char|digit|sec|min|day|user|bit|token))"
)
_PLAIN_WORD = re.compile(
    r"(?i:(?:new|old|db|user)?_?(?:pass(?:word|wd)?|pwd|token|key|hash)|required|undefined|wrong|(?:in)?correct"
    r"|(?:in)?valid|empty|blank|none|null|true|false|string|text|bytes|bool(?:ean)?|number|reset|weak|strong|long|short"
    r"|same|different|right|fine|okay|good|there|here|what|where|unknown|lost|gone|safe|(?:in)?secure|optional|yours"
    r"|mandatory|hidden|shown|sent|that|this|mine|random|default|private|public|plain(?:text)?|simple|easy|known|below"
    r"|above|case-\w+|forgotten|stolen|broken|unset|temporary|necessary|important|ready|fail|error|incomplete|unique"
    r"|enough|again|login|manager|input|value|keychain|bitwarden|keepass|lastpass|self|await|async)"
)
_NAMES_ANOTHER = re.compile(
    r"(?i:commit|sha-?\d*|md5|hash|(?<![a-z])(?:\w*_|app|client|open|u|uu)?id|(?-i:Id)|user(?:name)?|account|model|port"
    r"|version|branch|ssid|提交|哈希|[单编账帐型卡]号|手机号?|电话|用户名?|模型|端口|版本|会话|分支|名[字称]|叫|错误码?|报错)"
    r"(?:[\W是为]|is|in){0,6}$"
)
_ID = re.compile(r"(?:cli|o[umcn]|img|file|msg|req|call|toolu|resp|chatcmpl|tbl|rec)[_-]|wx[0-9a-f]{16}$")
ACCOUNT = re.compile(r"(?i)[账帐][号户]|用户|user|account|login|wi-?fi|zhang ?hao")
_GIVES_ACCOUNT = re.compile(r"(?i)(?:[账帐][号户]|用户名|zhang ?hao|\bzh)[是:： ]*[\w.@-]+\W{1,3}$", re.ASCII)
_DOCUMENT_NUMBER = re.compile(
    r"[A-Za-z]{1,2}\d{6,10}|(?!20\d\d[01]\d[0-3]\d$)\d{8,9}|[A-Z](?=(?:[A-Z]*\d){3})[A-Z0-9]{8}"
)
"""The number of a passport or a travel permit, but not a date."""


def labels_in(text: str, lowered: str) -> list[Label]:
    found, end = [], 0
    for stem in _STEM.finditer(lowered):
        match = LABEL.search(lowered, max(end, stem.start() - 16), stem.end() + 24)
        if not match or match.start() > stem.start():
            continue
        start, end = match.span()
        kind = Kind[str(match.lastgroup)]
        if match[0] in ("mm", "密") and not _GIVES_ACCOUNT.search(text_before(text, start, 40)):
            continue  # They are short for 密码 only right after an account.
        if match[0].isascii():
            before = text[start - 1 : start]
            is_joined = before.isascii() and before.isalpha() and text[start:end].islower()
            if (is_joined and end - start < 5) or _NO_SECRET.search(lowered, max(0, start - 13), end):
                continue
            is_field = before == "_" or (before == '"' and ACCOUNT.search(text_before(text, start, 60)))
            if match[0] in ("pass", "pw") and is_field:
                kind = Kind.PASSWORD
        elif _FIGURE_OF_SPEECH.search(text, max(0, start - 4), start):
            continue
        found.append(Label(kind, start, end))
    return found


def values_in(text: str, start: int, end: int) -> Iterator[Value]:
    """Yield the strings that could be secrets and begin between `start` and `end`."""
    while start < end and (match := TOKEN.search(text, start, end + 4096)) and match.start() < end:
        name = re.match(r"[A-Za-z_][\w.-]*[:=](?=[^/\\=:])", match[0])
        yield from [] if name else [value_of(match)]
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
    is_counted = value.text.isdigit() and UNIT.match(text, value.end)
    return not (is_counted or _NAMES_ANOTHER.search(text, max(0, value.start - 16), value.start))


def text_before(text: str, end: int, length: int = 12) -> str:
    return text[max(0, end - length) : end]


def value_of(match: re.Match[str]) -> Value:
    text = match[0]
    if text != MASK:
        text = text.removesuffix("**").rstrip(".:?\\")
        for opening, closing in ("()", "[]", "{}"):
            text = text.rstrip(closing) if opening not in text else text
        text = text.partition("</")[0]
    return Value(text, match.start(), match.start() + len(text), look_of(text))
