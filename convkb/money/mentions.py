"""Amounts of money in a sentence, and the ledger row that each may refer to. They never join a total."""

import re
from collections.abc import Iterable
from datetime import date
from decimal import Decimal
from typing import NamedTuple

from convkb.money.currencies import CURRENCY, DEFAULT_CURRENCY, currency_code
from convkb.money.model import Transaction
from convkb.text.fold import fold, is_han
from convkb.text.numbers import chinese_number, chinese_value

_DIGIT = "[1-9一二两三四五六七八九]"
_HAN_NUMBER = "[零〇一二两三四五六七八九十百千万亿]"
_NUMBER = (
    r"(?:\d{1,3}(?:,\d{3}){1,4}|\d{1,12})(?:\.\d{1,4})?(?!\d|\.\d)"
    r"(?: ?[百千万亿]{1,2}(?:\d[百千]|\d{1,4}(?!\d))?|[kw](?![a-z]))?"
    rf"|{_HAN_NUMBER}{{1,16}}(?:点[零一二三四五六七八九]{{1,2}}[万亿]?)?"
)
_NO_ONE_NUMBER = re.compile("[百千万亿]|[^点]*[一二两三四五六七八九]{2}")  # 万一, 千万, 两三百
_MENTION = re.compile(
    rf"(?:(?P<before>(?![元块])(?:{CURRENCY})) ?|(?<![a-z\d._#/几]))(?P<number>{_NUMBER})(?P<more>[多来几])?"
    rf"(?: ?(?P<after>(?:{CURRENCY})(?<![$¥￥£])|刀|毛钱?|角钱))?"
    rf"(?:(?<=[块元])(?:零(?P<only_fen>{_DIGIT})分?|(?P<jiao>{_DIGIT})(?:[毛角](?:(?P<fen>{_DIGIT})分?)?|(?P<cents>\d))?)"
    r"(?![\d个件次斤份瓶杯张本人天月年位只碗盒十百千万]))?"
)
_ROUGHLY = "大概|大约|差不多|将近|约|近|about|around|roughly|nearly"
_MONEY_WORD_BEFORE = re.compile(
    r"(?:花了?|花掉了?|花费了?|[付交赚亏扣借欠充存省]了|转了|退了|还了|退款|退我|退回|付款|支付|转账|报销|充值|消费|收入|支出|到账"
    r"|工资|月薪|年薪|奖金|房租|租金|押金|定金|预算|存款|余额|价格|售价|红包|[房车]贷|费用?"
    r"|\b(?:spent|spend|paid|pay|costs?|charged|refunded|refund of|owed?|salary|rent|price|budget)(?: me| is| was)?)"
    rf"(?:了|是|要|有|为|我|一共|总共|{_ROUGHLY}|[ :])*$"
)
# What may follow a bare number that is money. Anything else is taken for what it counts: 三天, 2 hours.
_PHRASE_ENDS = re.compile(
    r" ?(?:$|[,;!?)。、…~\n\"”]|\.(?!\d)|左右|上下|[的了吧啊呢呀哦买给在就才还但去到]"
    r"|(?:on|for|at|to|in|and|but|yesterday|today|last|this|per|each|a|an)\b)"
)
_COUNTED_BEFORE = re.compile(
    r"(?:粉丝|播放|阅读|点赞|用户|人口|[字行步次人]数|[量率]|里程|数据|上下文|tokens?|qps)\D{0,4}$"
)
_NOT_YUAN = re.compile("旦|宵|组|素|数据|函数|方程|运算|表达式|[一二三]次|论|化")
_CODE = re.compile(r"[`{}\\]|\b(?:awk|sed|echo|select|where|bash|shell)\b|正则|参数|变量")
# The share by which a ledger row may differ from 三百多, from 1.2万, and from a whole number.
_ROUGH_MARGIN, _ROUNDED_MARGIN, _WHOLE_MARGIN = Decimal("0.2"), Decimal("0.04"), Decimal("0.05")


class Mention(NamedTuple):
    amount: Decimal
    currency: str
    text: str  # as it was written
    start: int
    approximate: bool  # 三百多, 大概两千, about $50


def amounts_in(text: str) -> list[Mention]:
    """Return the numbers that a currency, a word such as 花了, or 万 marks as money."""
    folded = fold(text)
    mentions = []
    for match in _MENTION.finditer(folded):
        before, after = folded[max(0, match.start() - 24) : match.start()], folded[match.end() : match.end() + 12]
        amount = _amount(match)
        if amount and _is_money(match, before, after):
            unit = match["before"] or match["after"] or ""
            currency = "USD" if unit == "刀" else currency_code(unit) or DEFAULT_CURRENCY
            is_hedged = re.search(rf"(?:{_ROUGHLY}) ?\D{{0,2}}$", before) or re.match("多|左右|上下", after)
            written = text[match.start() : match.end()]
            mentions.append(Mention(amount, currency, written, match.start(), bool(match["more"] or is_hedged)))
    return mentions


def matching_entry(entries: Iterable[Transaction], mention: Mention, day: date) -> Transaction | None:
    """Return the entry that is closest to the mention in amount, and then to `day`, if any is close enough."""
    margin = _margin(mention)
    close = (e for e in entries if e.currency == mention.currency and abs(e.amount - mention.amount) <= margin)
    return min(close, key=lambda entry: (abs(entry.amount - mention.amount), abs(entry.day - day)), default=None)


def _margin(mention: Mention) -> Decimal:
    if mention.approximate:
        return mention.amount * _ROUGH_MARGIN
    if re.search(r"\d ?[万wk]|万", fold(mention.text)):
        return mention.amount * _ROUNDED_MARGIN
    # People drop the cents, but someone who gives them means them.
    return min(Decimal("0.99"), mention.amount * _WHOLE_MARGIN) if mention.amount % 1 == 0 else Decimal(0)


def _amount(match: re.Match[str]) -> Decimal | None:
    amount = None if _NO_ONE_NUMBER.match(match["number"]) else chinese_value(match["number"])
    if amount is None:
        return None
    if (match["after"] or "").startswith(("毛", "角")):
        return amount / 10
    for group, parts in (("jiao", 10), ("fen", 100), ("only_fen", 100), ("cents", 100)):
        if digit := match[group]:
            amount += Decimal(chinese_number(digit)) / parts
    return amount


def _is_money(match: re.Match[str], before: str, after: str) -> bool:
    number, unit = match["number"], match["after"]
    cued = bool(_MONEY_WORD_BEFORE.search(before))
    ends = bool(_PHRASE_ENDS.match(after))
    if match["before"]:
        return not (match["before"] == "$" and len(number) == 1 and _CODE.search(match.string))
    if before.endswith("第"):
        return False
    if unit in ("块", "刀", "毛"):
        # Each is also an everyday word: 一块去, 两块硬盘, 切一刀.
        if match["jiao"] or (cued and (ends or number != "一")):
            return True
        large = len(number) > 1 or number == "十"
        return large and (ends or not is_han(after[:1]) or after[0] in "一多")
    if unit:
        return not (unit == "元" and _NOT_YUAN.match(after))
    if cued:
        return ends and (number[0].isdigit() or len(number) > 1)
    return ends and "万" in number and not _COUNTED_BEFORE.search(before)
