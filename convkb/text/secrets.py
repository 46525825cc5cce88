"""Masking secrets. Each pattern has the example that tests it, and all of them run in linear time."""

import re
from collections.abc import Callable
from functools import cache
from itertools import groupby
from typing import NamedTuple

MASK = "[***]"


class Secret(NamedTuple):
    hints: tuple[str, ...]
    """The pattern is tried only on text that has one of these, in lower case."""
    pattern: str
    """Its group `secret` is masked."""
    example: str
    confirms: Callable[[re.Match[str]], bool] = lambda _: True


def _passes_luhn(match: re.Match[str]) -> bool:
    digits = [int(digit) for digit in reversed(match["secret"]) if digit.isdigit()]
    # One order number in ten passes by chance, and its owner needs it.
    named_otherwise = re.search(r"(单号|單號|订单|訂單|编号|流水|order)\D{0,8}$", _before(match).lower())
    return not named_otherwise and (sum(digits[::2]) + sum(sum(divmod(2 * d, 10)) for d in digits[1::2])) % 10 == 0


def _is_password(match: re.Match[str]) -> bool:
    value, link = match["secret"].strip("\"'`.,;:!?()*"), (match["link"] or "").strip().lower()
    if len(value) < 3 or re.fullmatch(_PLAIN_WORD, value.lower()) or re.match(_REFERENCE, value):
        return False
    if not link:
        return len(value) > 3 and any(character.isdigit() or character in "!@#$%^&*" for character in value)
    is_english_prose = link in ("is", "was", "to") and value.isalpha() and value.endswith(("ed", "ing", "ly"))
    return not is_english_prose and not (link == "to" and value.isalpha() and value.islower())


def _is_key(match: re.Match[str]) -> bool:
    value = match["secret"].strip("\"'`,;.")
    if value.startswith("http") or re.match(_REFERENCE, value) or value.isdigit():
        return value.isdigit() and len(value) >= 12
    has_digit = any(character.isdigit() for character in value)
    return (has_digit and len(value) >= (8 if match["link"] else 16)) or (value.isalpha() and len(value) >= 20)


def _before(match: re.Match[str]) -> str:
    return match.string[max(0, match.start() - 16) : match.start()]


_PLAIN_WORD = (
    "wrong|incorrect|correct|invalid|valid|empty|blank|not|the|too|still|now|also|none|null|true|false|str|string|"
    "reset|set|weak|strong|long|short|same|different|right|fine|okay|there|here|what|where|for|from|only|just|being|"
    "never|always|case|unknown|lost|safe|secure|optional|mandatory|visible|hidden|shown|sent|that|this|your|password"
)
# A variable, a call, a file's path, or a length such as 8-16.
_REFERENCE = r"\$\{|os\.|process\.env|[a-z_]+(?:\.[a-z_]+)+[(\[]|/(?:home|Users|tmp|root|var)\b|\d\d?[-~]\d\d?$"
_START = r"(?<![A-Za-z0-9])"
_LINK = (
    r"(?:(?:[_-][A-Za-z0-9]{1,12}+){1,3}+(?=[\"']? ?[:=])|(?![_./-]))"  # PASSWORD_DB=…, but not password_v2.py
    r"[\"'*`]{0,3}(?:[（(][^（()）\n]{1,12}[）)]| (?:for|of) [\w .@-]{1,30}?(?= (?:is|was) ))?[ \t]{0,3}"
    r"(?P<link>(?:(?:就|还|還|应该|已经|已|现在|我|都|也|默认){0,2}"
    r"(?:是|为|為|(?:修改|改|换|換|设置|設定|设|設|重置)了?[成为為]?了?)[ \t]?[:：]?"
    r"|[:：=]>?|(?<= )(?:is|was|to)\b:?))?"
    r"(?:就?用)?\*{0,2}[ \t]{0,3}(?:(?<=[:：])\r?\n)?[“‘「【]?"
)
_VALUE = r"(?P<secret>\"[^\"\n]{3,200}\"|'[^'\n]{3,200}'|[!-~！-＋－-９＠-～]++)"

SECRETS = (
    Secret(
        ("private key",),
        r"(?P<secret>-----BEGIN [A-Z ]{0,30}PRIVATE KEY(?: BLOCK)?-----"
        r"(?:[A-Za-z0-9+/=\s\\:,.]|-(?!----))*+(?:-----END [A-Z ]{0,40}-----)?)",
        "-----BEGIN RSA PRIVATE KEY-----\nMIIBvorpal\n-----END RSA PRIVATE KEY-----",
    ),
    Secret(
        ("sk-", "sk_", "rk_", "gsk_", "xai-"),
        _START + r"(?P<secret>(?:sk-|[sr]k_(?:live|test)_|gsk_|xai-)[A-Za-z0-9_-]{16,}+)",
        "用 sk-proj-4vorpal7Hq2LmN8xR5tY1 调用",
        lambda match: not match["secret"].replace("-", "").isalpha() or not match["secret"].islower(),
    ),
    Secret(
        ("ghp_", "gho_", "ghu_", "ghs_", "ghr_", "github_pat_", "glpat-", "xox", "hf_", "npm_", "pypi-", "tvly-"),
        _START + r"(?P<secret>(?:gh[pousr]_|github_pat_|glpat-|xox[abeprs]-|pypi-Ag|tvly-)[A-Za-z0-9_-]{16,}+"
        r"|(?:hf|npm)_[A-Za-z0-9]{30,}+)",
        "已使用ghp_vorpal0123456789abcdefABCDEF连接",
    ),
    Secret(
        ("akia", "asia", "akid", "ltai", "aiza"),
        _START + r"(?P<secret>(?:AKIA|ASIA)[A-Z0-9]{16}|(?:AKID|LTAI)[A-Za-z0-9]{12,}+|AIza[A-Za-z0-9_-]{30,}+)",
        "腾讯云 AKIDvorpal0123456789abcdef",
    ),
    Secret(
        ("eyj",),
        r"(?<![\w-])(?P<secret>eyJ[\w-]{8,}+\.[\w-]{8,}+\.[\w-]*+)",
        "eyJhbGciOiJIUzI1NiJ9.eyJzdWIiOiIxIn0.vorpal",
    ),
    Secret((":aa",), r"(?<![0-9])(?P<secret>[0-9]{8,10}:AA[\w-]{30,}+)", "123456789:AAvorpal" + "x1" * 14),
    Secret(
        ("bearer ", "basic "),
        r"(?i:bearer|authorization: basic) (?P<secret>[A-Za-z0-9._~+/=-]{16,}+)",
        "Authorization: Bearer vorpal0123456789abc",
    ),
    Secret(("://",), r"://[^\s/:@]{0,100}+:(?P<secret>[^\s/]{1,200})@(?=[\w\[])", "mysql://root:p@ss-vorpal@db/shop"),
    Secret(
        ("mysql", "sshpass", "curl "),
        r"(?:mysql\w{0,8} [^\n]{0,120}?(?<= )-p|sshpass -p ?|curl [^\n]{0,120}?(?<= )(?:-u|--user) [^\s:]{1,60}:)"
        r"(?P<secret>[!-~]{3,}+)",
        "mysql -u root -pvorpal91x shop",
    ),
    Secret(
        ("cookie: ",),
        r"(?i:cookie): (?P<secret>[\w.-]{1,80}=[!-:<-~]*+(?:; ?[\w.-]{1,80}=[!-:<-~]*+)++)",
        "Cookie: lang=zh; sid=vorpal8Hq2",
    ),
    Secret(
        ("key=", "token=", "secret=", "sig=", "signature=", "/hook/"),
        r"(?:[?&](?:key|sig|signature|\w{0,20}(?:token|secret))=|/bot/v2/hook/)(?P<secret>[A-Za-z0-9%._~+/=-]{12,}+)",
        "https://chat.example/webhook/send?key=693a-vorpal-4bc4-97a0",
    ),
    Secret(
        ("密码", "密碼", "口令", "授权码", "授權碼", "验证码", "驗證碼", "pass", "pwd"),
        r"(?:密[码碼]|口令|授[权權][码碼]|[验驗][证證][码碼]|(?i:pass(?:word|wd|phrase|code)|pwd|(?<=_)pass)(?![a-z]))"
        + _LINK
        + _VALUE,
        "数据库密码是Zq7#vorpal91x，别外传",
        _is_password,
    ),
    Secret(
        ("密码", "密碼", "口令"),
        r"(?:密[码碼]|口令)(?:[是为為][:：]?|[:：]) ?[“「]?(?P<secret>[\u4e00-\u9fff]{2,8}+[!-~]*+)(?![\u4e00-\u9fff])",
        "无线密码是芝麻开门vorpal",
        lambda match: (
            not re.search(
                "[什啥多错錯对對不没沒的吗嗎哪谁我你他她这這那空否已必需在怎几个了位请]|明文|加密|随机|默认|数字|字母",
                match["secret"],
            )
        ),
    ),
    Secret(
        ("key", "token", "secret", "cookie", "密钥", "秘钥", "密鑰", "金鑰", "令牌"),
        r"(?:[密秘金][钥鑰]|令牌|_KEY(?![A-Z_])"
        r"|(?i:(?:api|access|secret|private|app)[ _-]?key|token|secret|cookie)(?![a-z]))" + _LINK + _VALUE,
        'app_secret: "vorpal8Hq2LmN"',
        _is_key,
    ),
)

# These need a long number, which one quick search rules out.
NUMBERS = (
    Secret(
        (),
        _START + r"(?P<secret>[1-8][0-9]{5}(?:19|20)[0-9]{2}(?:0[1-9]|1[0-2])[0-3][0-9]{4}[0-9Xx])(?![A-Za-z0-9])",
        "身份证 11010519491231002X",
    ),
    Secret(
        (),
        r"(?:卡[号號]|银行卡|銀行卡|信用卡|身份[证證]|(?<![a-z])(?i:card))[^0-9\n]{0,12}+"
        r"(?P<secret>[0-9](?:[ -]?[0-9]){12,18}[Xx]?)",
        "工资卡号是 6222 0212 3456 7890 123",
    ),
    Secret(
        (),
        r"(?<![A-Za-z0-9.-])(?P<secret>(?:62|4[0-9]|5[1-5])[0-9]{2}(?:[ -]?[0-9]{4}){3}(?: ?[0-9]{3})?|3[47][0-9]{13})"
        r"(?![A-Za-z0-9])",
        "打到 4111 1111 1111 1111",
        _passes_luhn,
    ),
)
_LONG_NUMBER = re.compile(r"[0-9][0-9 -]{12}")


def mask(text: str) -> str:
    lowered = text.lower()
    for secret in SECRETS if _any_hint().search(lowered) else ():
        for hint in secret.hints:
            if hint in lowered:
                text = _masked(secret, text)
                break
    if _LONG_NUMBER.search(text):
        for secret in NUMBERS:
            text = _masked(secret, text)
    return text


@cache
def _any_hint() -> re.Pattern[str]:
    """Grouped by first character, which makes it four times as fast as trying each hint."""
    hints = sorted(hint for secret in SECRETS for hint in secret.hints)
    groups = (
        (first, "|".join(re.escape(hint[1:]) for hint in group)) for first, group in groupby(hints, lambda h: h[0])
    )
    return re.compile("|".join(f"{re.escape(first)}(?:{rests})" for first, rests in groups))


def _masked(secret: Secret, text: str) -> str:
    def replace(match: re.Match[str]) -> str:
        if match["secret"] == MASK or not secret.confirms(match):
            return match[0]
        return text[match.start() : match.start("secret")] + MASK + text[match.end("secret") : match.end()]

    # ASCII, or a Chinese character beside a token would count as a part of it.
    return re.sub(secret.pattern, replace, text, flags=re.ASCII)
