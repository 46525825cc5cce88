"""What a string could be, judged by itself."""

import re
from enum import IntEnum
from functools import lru_cache

MASK = "[***]"
Span = tuple[int, int]


class Look(IntEnum):
    """How secret a string looks. The later the member, the less else it takes to believe that it is one."""

    ORDINARY = 0
    WORD = 1
    NUMBER = 2
    NAME = 3
    """Words and numbers joined as in qwen3-max."""
    MIXED = 4
    """Letters with digits, as in admin123."""
    CONTRIVED = 5
    """Text with a symbol that names do not have, as in Tiger#2025."""
    RANDOM = 6


_ORDINARY = {
    "variable": r"\$[A-Z_]+\d?|\$[a-z_]+|\$[({].*|\$env:.*|%\w+%|%[sdr(](?!\w).*|[<{\[(].*"
    r"|[A-Z]+\d?(?:_[A-Z]+\d?)+|--?[a-z][a-z-]*",
    "code": r"[A-Za-z_][\w.]*[(\[](?:[\w.]*(?:[)\],(=:].*)?)|[A-Za-z_]+(?:[.:?]+[A-Za-z_]+)+!?|[A-Za-z_]+(?:=.?|:)"
    r"|[A-Za-z_]\w*(?:[._][a-z]\w+)+[(\[].*|\d?[<>].*|(?i:ctrl|alt|shift|cmd|win)\+.*",
    "address": r"\w+://.*|www\..*|[\w.+-]+@[\w-]+(?:\.[\w-]+)*\.[a-z]{2,6}|\d{1,3}(?:\.\d{1,3}){3}(?:[:/]\d+)?"
    r"|[\w.-]+\.(?:com|cn|net|org|io|ai|dev)(?:[:/].*)?|[\w.-]+@\d+(?:\.\d+){3}(?::.*)?|localhost.*|@[a-z_./-]+",
    "path": r"(?:~|\.\.?|[A-Za-z]:|\\)[/\\].*|/[a-z][a-z0-9._-]*(?:/.*)?|/(?:Users|Volumes)/.*|\.[a-z][\w.-]*"
    r"|[a-z.-]+(?:/[\w.-]+)*/[a-z._-]*|.*\.(?:py|[jt]sx?|json[l5]?|ya?ml|toml|ini|conf|env|txt|md|sh|pem|key|pub|log"
    r"|html|xml|csv|xlsx?|docx?|pdf|png|jpe?g|zip|exe|db|kdbx|java|go|rs|vue)(?::\d+)*",
    "time": r"(?:19|20)\d\d[-/.]\d\d?(?:[-/.]\d\d?(?:T.*)?)?|\d\d?[-/.]\d\d?[-/.]\d{2,4}|\d\d?(?::\d\d){1,2}"
    r"|20\d\d-?[QHW]\d+",
    "quantity": r"[vV]?\d+(?:\.\d+)+(?:-\w+)?|\d{1,4}[-~/]\d{1,4}|\d{1,3}(?:,\d{3})+|\d{1,3}\+?"
    r"|(?i:[\d.]{1,5}-?(?:[kmgwshd%]|[kmg]b|ms|min|bits?|bytes?|chars?|characters?|digits?|days?|hours?))",
    "placeholder": r"(?i:.*(?:\*\*\*|xxxx|\.\.\.|redacted|placeholder).*|(?:[a-z]+[-_])*(?:x+|your(?:[-_]?[a-z]+)?)"
    r"(?:[-_][a-z]+)*|\W+)",
    "method": r"(?i:(?:aes|3?des|rsa|sha|md|sm|hmac|[bs]crypt|argon|pbkdf|base|utf|gbk|pkcs|oauth|jwt|wpa|wep|tls|ssl"
    r"|ssh|ntlm|ldap|sso|totp|[2m]fa|ecdsa|ed|[her]s|x|chacha|varchar|char|u?int|ascii|unicode|uuid|hex|1password)"
    r"(?:[-_/.+]?(?:[0-8]|1[26]|20|32|64|128|192|25[56]|384|509|512|1024|2048|4096|25519|id|v\d|gcm|cbc|ecb|psk|sha|md"
    r"|salt|url|wpa)){0,4})",
}
_ANY_ORDINARY = "|".join(_ORDINARY.values())
_UUID = r"[0-9a-fA-F]{8}(?:-[0-9a-fA-F]{4}){3}-[0-9a-fA-F]{12}"
_LONGEST_JUDGED = 300
_LEAST_SPOKEN_SHARE = 0.6


@lru_cache(maxsize=1024)
def look_of(value: str) -> Look:
    value = value[:_LONGEST_JUDGED]
    if len(value) < 3 or re.fullmatch(_ANY_ORDINARY, value, re.ASCII):
        return Look.ORDINARY
    if value.isdigit():
        return Look.NUMBER
    if _is_random(value):
        return Look.RANDOM
    if re.fullmatch(r"[A-Za-z]+(?:[-_'/][A-Za-z]+)*", value):
        return Look.WORD
    if re.search(r"[!@#$%^&*?~+]", value):
        return Look.CONTRIVED
    return Look.MIXED if value.isalnum() else Look.NAME


def looks_random(text: str) -> bool:
    """Return whether the text is only a key, password, code or id, and so cannot serve as a title or quote."""
    words = [word.strip("`\"'“”*,.;:，。") for word in text.split(None, 4)]
    if not 0 < len(words) < 5 or not all(word.isascii() for word in words):
        return False
    return all(word in ("", MASK) or _is_meaningless(word) for word in words)


def _is_meaningless(word: str) -> bool:
    look = look_of(word)
    if look == Look.MIXED:  # admin123 or x7k2m9, but not python3
        return len(word) >= 6 and bool(re.search(r"\d{3}|\d\D+\d", word))
    if look == Look.CONTRIVED:
        return len(word) >= 6 and bool(re.search(r"\d", word))
    return look == Look.RANDOM or (look == Look.NUMBER and len(word) >= 6)


def _is_random(value: str) -> bool:
    """Return whether a long part of the value falls into pieces too short, or too hard to say, to be words."""
    if re.search(_UUID, value) or re.fullmatch(r"(?=.*\d.*[A-Za-z])(?:[A-Za-z0-9]{4}-){3,}\w{4}", value):
        return True
    for run in re.findall(r"[A-Za-z0-9]{12,}", re.sub("[-_+/]", "", value) if _has_both_cases(value) else value):
        pieces = re.findall(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|\d+", run)
        spoken = sum(len(piece) for piece in pieces if _can_be_said(piece.lower()))
        if re.fullmatch(r"(?:0x)?[0-9a-f]{16,}", run.lower()) and not run.isdigit():
            return True
        if spoken < _LEAST_SPOKEN_SHARE * len(run) and (len(pieces) >= 5 or (run.isalpha() and len(run) >= 16)):
            return True
    return False


def _has_both_cases(value: str) -> bool:
    return len(re.findall("[a-z0-9][A-Z]", value)) >= 3


def _can_be_said(piece: str) -> bool:
    vowels = sum(map(piece.count, "aeiouy"))
    return len(piece) >= 3 and 4 * vowels >= len(piece) - 1 and not re.search("[^aeiouy]{5}|q[^uil]|j[^aeious]", piece)
