"""Secrets that show by their own form, or by their place in a command or address. All run in linear time."""

import re
from collections.abc import Callable, Iterator
from functools import cache
from itertools import groupby
from typing import NamedTuple

from convkb.text.secrets.values import Look, Span, look_of


def _is_given(match: re.Match[str]) -> bool:
    """Return whether the secret is a value, and not a variable or a placeholder."""
    return look_of(match["secret"]) > Look.ORDINARY


class Shape(NamedTuple):
    name: str
    hints: tuple[str, ...]
    """The pattern is tried only on text that has one of these, in lower case. With no hints, it needs a long number."""
    pattern: str
    """A regular expression, whose group `secret` is masked."""
    example: str
    """An invented text, with the secret between « and »."""
    confirms: Callable[[re.Match[str]], bool] = _is_given


def _always(_: re.Match[str]) -> bool:
    return True


def _is_random(match: re.Match[str]) -> bool:
    return look_of(match["secret"]) == Look.RANDOM


def _is_no_phrase(match: re.Match[str]) -> bool:
    return _is_given(match) and not re.fullmatch(r"[a-z]+(?:[-_](?:[a-z]{1,12}|v?\d{1,4}))+", match["secret"])


def _is_no_order_number(match: re.Match[str]) -> bool:
    before = match.string[max(0, match.start() - 16) : match.start()].lower()
    return not re.search(r"(?:单号|單號|订单|訂單|编号|流水|order|(?<![a-z])(?:[a-z]+_)?id(?! card))\D{0,8}$", before)


def _passes_luhn(match: re.Match[str]) -> bool:
    digits = [int(digit) for digit in reversed(match["secret"]) if digit.isdigit()]
    # One order number in ten passes by chance, and its owner needs it.
    total = sum(digits[::2]) + sum(sum(divmod(2 * digit, 10)) for digit in digits[1::2])
    return total % 10 == 0 and _is_no_order_number(match)


_START = r"(?<![A-Za-z0-9])"
_ARGUMENT = r"""(?:\\?["'])?(?P<secret>(?<=["'])[^"'\n\\]{3,200}+|[!#-&(-\[\]-_a-~]{3,200}+)"""
_OPTIONS = r"[^\n|;&]{0,160}?(?<= )"
_PREFIXES = (
    *("sk-", "sk_", "rk_live_", "rk_test_", "gsk_", "xai-", "pplx-", "nvapi-", "tvly-", "jina_", "bce-v3/", "r8_"),
    *("ghp_", "gho_", "ghu_", "ghs_", "ghr_", "github_pat_", "glpat-", "dckr_pat_", "pypi-Ag", "whsec_", "GOCSPX-"),
    *("xoxa-", "xoxb-", "xoxp-", "xoxs-", "xoxe-", "xapp-"),
    *("shpat_", "dop_v1_", "lin_api_", "ya29.", "AGE-SECRET-KEY-"),
)

SHAPES = (
    Shape(
        "private key",
        ("private key",),
        r"(?P<secret>-----BEGIN [A-Z ]{0,30}PRIVATE KEY(?: BLOCK)?-----"
        r"(?:[A-Za-z0-9+/=\s\\:,.]|-(?!----))*+(?:-----END [A-Z ]{0,40}-----)?)",
        "«-----BEGIN RSA PRIVATE KEY-----\nMIIBvorpal\n-----END RSA PRIVATE KEY-----»",
        _always,
    ),
    Shape(
        "key with its issuer's prefix",
        tuple(prefix.lower() for prefix in _PREFIXES),
        _START + rf"(?P<secret>(?:{'|'.join(map(re.escape, _PREFIXES))})[\w-]{{16,}}+(?:[./][\w-]{{16,}}+)*+)",
        "用«sk-proj-4vorpal7Hq2LmN8xR5tY1»调用",
        _is_no_phrase,
    ),
    Shape(
        "key with a prefix that names have too",
        ("hf_", "npm_", "ntn_", "secret_", "pat_", "sbp_", "sg.", "sct"),
        _START + r"(?P<secret>(?:(?:hf|npm|ntn|secret|pat|sbp)_|SCT\d)[A-Za-z0-9]{24,}+|SG\.[\w-]{20,}+\.[\w-]{20,}+)",
        "«hf_vorpal7Hq2LmN8xR5tY1bK3cW9dZ0e»",
        _is_random,
    ),
    Shape(
        "cloud access key",
        ("akia", "asia", "akid", "aklt", "ltai", "aiza"),
        _START + r"(?P<secret>(?:AKIA|ASIA)[A-Z0-9]{16}|(?:AKID|AKLT|LTAI)[A-Za-z0-9]{12,}+|AIza[\w-]{30,}+)",
        "腾讯云 «AKIDvorpal0123456789abcdef»",
    ),
    Shape(
        "JSON web token",
        ("eyj",),
        r"(?<![\w-])(?P<secret>eyJ[\w-]{8,}+\.[\w-]{8,}+\.[\w-]*+)",
        "«eyJhbGciOiJIUzI1NiJ9.eyJzdWIiOiIxIn0.vorpal»",
        _always,
    ),
    Shape(
        "Telegram bot token",
        (":aa",),
        r"(?<![0-9])(?P<secret>[0-9]{8,10}:AA[\w-]{30,}+)",
        "/bot«123456789:AAvorpal7Hq2LmN8xR5tY1bK3cW9dZ0eF4g»/getMe",
    ),
    Shape(
        "Zhipu key or DingTalk signing secret",
        (),
        _START + r"(?P<secret>[0-9a-f]{32}\.[A-Za-z0-9]{16}|SEC[0-9a-f]{64})(?!\w)",
        "«0a1b2c3d4e5f60718293a4b5c6d7e8f9.vorpal7Hq2LmN8xR»",
    ),
    Shape(
        "authorization header",
        ("bearer ", "authorization"),
        r"(?i:bearer|authorization[\"']?: ?[\"']?(?:basic|token|bot)) (?P<secret>[A-Za-z0-9._~+/=-]{8,}+)",
        "Authorization: Bearer «vorpal0123456789abc»",
        lambda match: look_of(match["secret"]) > Look.WORD or bool(re.search("[A-Z].*[A-Z].*[A-Z]", match["secret"])),
    ),
    Shape(
        "cookies",
        ("cookie",),
        r"(?i:cookies?)[\"']? ?[:：是为] ?[\"']?(?P<secret>[\w.-]{1,80}=[!#-&(-:<-~]{2,}+"
        r"(?:; ?[\w.-]{1,80}=[!#-&(-:<-~]*+)*+)",
        "Cookie: «lang=zh; sid=vorpal8Hq2»",
        lambda match: bool(re.search(r"=[^;]*\d", match["secret"])),
    ),
    Shape(
        "password in an address",
        ("://",),
        r"://[^\s/:@]{0,100}+:(?P<secret>[^\s/]{1,200})@(?=[\w\[])",
        "mysql://root:«p@ss-vorpal»@db/shop",
        lambda match: _is_given(match) and match["secret"].lower() not in ("password", "pass", "密码"),
    ),
    Shape(
        "key in a query string",
        ("key=", "token=", "secret=", "sig=", "signature=", "sign=", "code=", "ticket="),
        r"[?&](?i:sig|sign|code|ticket|[\w-]{0,20}(?:key|token|secret|signature))=(?P<secret>[\w%.~+/=-]{12,}+)",
        "https://chat.example/webhook/send?key=«693a-vorpal-4bc4-97a0»&to=all",
        lambda match: _is_no_phrase(match) and bool(re.search(r"\d|[A-Z]{2}", match["secret"])),
    ),
    Shape(
        "webhook address",
        ("hook", "api.day.app/", "ftqq.com/"),
        r"(?:hooks\.slack\.com/\w+|hooks/(?:catch/)?\d{5,20}|/(?:web)?hook(?:s|b2)?(?:/[a-z]{1,12}|/\d{5,20}){0,3}"
        r"|api\.day\.app|ftqq\.com)/(?P<secret>[\w@-]{4,}+(?:/[\w@-]{4,}+)*+)",
        "https://chat.example/bot/v2/hook/«vorpal7Hq2LmN8xR5tY1»",
        lambda match: _is_random(match) or (look_of(match["secret"]) > Look.WORD and len(match["secret"]) >= 30),
    ),
    Shape(
        "proxy link",
        ("vmess://", "vless://", "trojan://", "ss://", "ssr://", "hysteria2://"),
        _START + r"(?:vmess|vless|trojan|ssr?|hysteria2)://(?P<secret>[\w+/=-]{12,}+)",
        "trojan://«vorpal7Hq2LmN8»@proxy.example:443",
    ),
    Shape(
        "user of a proxy",
        ("vmess", "vless", "tuic"),
        r"(?:vmess|vless|tuic)(?s:.{1,300}?)(?<![a-z])(?:uu)?id\"?: ?[\"']?(?P<secret>[0-9a-f-]{36})",
        "type: vless\nuuid: «0a1b2c3d-4e5f-4071-8293-a4b5c6d7e8f9»",
    ),
    Shape(
        "password option",
        ("mysql", "mariadb", "sshpass", "redis-cli", "login ", "mongo", "zip ", "7z ", "rar ", "sqlcmd", "plink"),
        rf"(?:(?:mysql\w{{0,8}}|mariadb|7z|rar) {_OPTIONS}-p|sshpass -p ?|redis-cli {_OPTIONS}-a |plink {_OPTIONS}-pw "
        rf"|(?:login|mongo\w{{0,8}}) {_OPTIONS}-p |(?:zip|sqlcmd) {_OPTIONS}-P )" + _ARGUMENT,
        "mysql -u root -p«vorpal91x» shop",
    ),
    Shape(
        "user and password option",
        ("curl",),
        rf"curl(?:\.exe)? [^\n]{{0,200}}?(?<= )(?:-u|--user) [\"']?[^\s:]{{1,60}}:{_ARGUMENT}",
        "curl -s -u admin:«vorpal91» https://example.com",
    ),
    Shape(
        "password piped to a command",
        ("sudo -s", "chpasswd", "stdin"),
        rf"echo (?:[\"']?\w{{1,30}}:)?{_ARGUMENT}[\"']? ?\| ?"
        r"(?:sudo -S|(?:sudo )?chpasswd|[^\n|]{0,80}--(?:password-)?stdin)",
        "echo '«vorpal91»' | sudo -S apt update",
    ),
    Shape(
        "password in a statement",
        ("identified ", "securestring", "net user ", ".login(", "requirepass", "auth=("),
        r"(?i:identified (?:with \w{1,30} )?by (?=[\"'])|convertto-securestring (?:-string )?(?=[\"'])|requirepass "
        r"|net user [!-~]{1,40} (?![/*])|(?:\.login|auth=)\([^,()\n]{1,80}, ?(?=[\"']))" + _ARGUMENT,
        "CREATE USER app IDENTIFIED BY '«vorpal91»';",
    ),
    Shape(
        "account and password as a pair",
        ("root", "admin"),
        r"(?<![\w/.:\\-])(?i:root|admin|administrator) ?[/:] ?(?P<secret>[\w!@#$%^&*]{6,40}+)(?![./:\\-])",
        "服务器 10.0.0.8 root/«Vorpal#91»",
        lambda match: (
            look_of(match["secret"]) in (Look.CONTRIVED, Look.MIXED, Look.NUMBER)
            and bool(re.search(r"\d{3}|[!@#$%^&*].*\d|\d.*[!@#$%^&*]", match["secret"]))
        ),
    ),
    Shape(
        "recovery phrase",
        ("助记词", "助記詞", "mnemonic", "seed phrase", "recovery phrase"),
        r"(?i:助[记記][词詞]|mnemonic|(?:seed|recovery) phrase)(?: is)?[^A-Za-z]{1,12}+"
        r"(?P<secret>[a-z]{3,8}+(?: [a-z]{3,8}+){11,23})",
        "助记词：«vorpal river stone cloud tiger lemon paper night ocean glass horse seven»",
        lambda match: not {"the", "and", "your", "for"}.intersection(match["secret"].split()),
    ),
    Shape(
        "password in groups of four",
        ("password", "密码", "授权码"),
        r"(?i:password(?: is)?|密码|授权码)[^A-Za-z]{1,8}+(?P<secret>[a-z]{4}(?: [a-z]{4}){3})(?! ?[a-z])",
        "app password: «vorp alqz hxkw mnop»",
        lambda match: (
            not {"that", "this", "with", "must", "will", "does", "have"}.intersection(match["secret"].split())
        ),
    ),
    Shape(
        "ID card number",
        (),
        _START + r"(?P<secret>[1-8][0-9]{5}(?:19|20)[0-9]{2}(?:0[1-9]|1[0-2])[0-3][0-9]{4}[0-9Xx])(?![A-Za-z0-9])",
        "身份证 «11010519491231002X»",
        _is_no_order_number,
    ),
    Shape(
        "card number with its label",
        (),
        r"(?:卡[号號]|银行卡|銀行卡|信用卡|身份[证證]|(?<![a-z])(?i:card)(?![A-Za-z_]))[^0-9\n]{0,12}+"
        r"(?!20\d\d-)(?P<secret>[0-9](?:[ -]?[0-9]){14,18}[Xx]?)",
        "工资卡号是 «6222 0212 3456 7890 123»",
        lambda match: not re.search("单号|订单|流水", match[0]),
    ),
    Shape(
        "card number with its check digit",
        (),
        r"(?<![\w./=-])(?P<secret>(?:62|4[0-9]|5[1-5])[0-9]{2}(?:[ -]?[0-9]{4}){3}(?: ?[0-9]{3})?|3[47][0-9]{13})"
        r"(?![A-Za-z0-9])",
        "打到 «4111 1111 1111 1111»",
        _passes_luhn,
    ),
)
_LONG_NUMBER = re.compile(r"[0-9][0-9a-f -]{12}")


def spans(text: str, lowered: str) -> Iterator[Span]:
    tried = [shape for shape in SHAPES if not shape.hints] if _LONG_NUMBER.search(text) else []
    if _any_hint().search(lowered):
        tried += (shape for shape in SHAPES if any(hint in lowered for hint in shape.hints))
    for shape in tried:
        # ASCII, or a Chinese character beside a token would count as a part of it.
        yield from (m.span("secret") for m in re.finditer(shape.pattern, text, re.ASCII) if shape.confirms(m))


@cache
def _any_hint() -> re.Pattern[str]:
    """Return a pattern for all hints. Grouping them by first character is four times as fast as trying each."""
    hints = sorted(hint for shape in SHAPES for hint in shape.hints)
    groups = (
        (first, "|".join(re.escape(hint[1:]) for hint in group)) for first, group in groupby(hints, lambda h: h[0])
    )
    return re.compile("|".join(f"{re.escape(first)}(?:{rests})" for first, rests in groups))
