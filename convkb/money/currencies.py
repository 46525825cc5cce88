"""The names and signs of currencies."""

import re
from functools import lru_cache

from convkb.text.fold import fold

DEFAULT_CURRENCY = "CNY"
"""The currency of an amount that names none."""
_NAMES = {
    "CNY": "rmb 人民币 人民币元 元 块 块钱 yuan ¥ ￥ cn¥",
    "USD": "美元 美金 美刀 us$ $ dollar dollars bucks",
    "EUR": "欧元 € euro euros",
    "GBP": "英镑 £ ￡",
    "JPY": "日元 日币 円 jp¥ yen",
    "HKD": "港币 港元 hk$",
    "TWD": "台币 新台币 nt$",
    "MOP": "澳门元 澳门币",
    "KRW": "韩元 韩币 ₩",
    "SGD": "新加坡元 新币 s$",
    "AUD": "澳元 澳币 a$ au$",
    "CAD": "加元 加币 c$ ca$",
    "NZD": "纽币 新西兰元 nz$",
    "CHF": "瑞士法郎",
    "THB": "泰铢 ฿",
    "MYR": "马币 林吉特",
    "INR": "₹",
    "RUB": "卢布 ₽",
    "VND": "越南盾 ₫",
}
CODES = {name: code for code, names in _NAMES.items() for name in (code.lower(), *names.split())}
# Matches folded text. A name in letters must be a whole word.
CURRENCY = "|".join(
    ("(?<![a-z])" if "a" <= name[0] <= "z" else "") + re.escape(name) + ("(?![a-z])" if "a" <= name[-1] <= "z" else "")
    for name in sorted(CODES, key=len, reverse=True)
)
_SHARED_SIGNS = {
    "$": ("HKD", "TWD", "SGD", "AUD", "CAD", "NZD", "MOP"),
    "¥": ("JPY",),
    "￥": ("JPY",),
    "元": tuple(_NAMES),
}


@lru_cache
def currency_within(text: str) -> str:
    """Return the first name or sign of a currency in the text, folded, or "" if there is none."""
    match = re.search(CURRENCY, fold(text))
    return match[0] if match else ""


def currency_code(name: str, expected: str = "") -> str:
    """Return a currency's ISO code, or "" for an unknown name. `expected` settles a sign that several share."""
    name = fold(name).strip()
    if expected in _SHARED_SIGNS.get(name, ()):
        return expected
    if re.fullmatch("[a-z]{3}", name):
        return CODES.get(name, name.upper())
    return CODES.get(currency_within(name), "") if name in CODES or currency_within(name) != "元" else ""
