from datetime import date
from decimal import Decimal as D
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from convkb.money.bills import read_ledger
from convkb.money.mentions import amounts_in, matching_entry

BILLS = Path(__file__).parents[2] / "fixtures" / "ledger" / "bills"


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("今天花了三百五", "350 CNY"),
        ("花了三百零五买书", "305 CNY"),
        ("午饭¥38.5，打车２６元", "38.5 CNY, 26 CNY"),
        ("1.2万", "12000 CNY"),
        ("房租两千三，押金1万2", "2300 CNY, 12000 CNY"),
        ("年终奖十二万五千元", "125000 CNY"),
        ("一点五万块", "15000 CNY"),
        ("三块五一斤", "3.5 CNY"),
        ("十二块八毛五", "12.85 CNY"),
        ("9块9包邮", "9.9 CNY"),
        ("38块一个", "38 CNY"),
        ("五毛钱", "0.5 CNY"),
        ("会员20刀，机票3万日元", "20 USD, 30000 JPY"),
        ("月薪15k", "15000 CNY"),
        ("I paid $1,299.99 and 15 euros.", "1299.99 USD, 15 EUR"),
        ("spent 45 on lunch, HK$30 on tea", "45 CNY, 30 HKD"),
    ],
)
def test_amounts_are_found(text, expected):
    pairs = [pair.split() for pair in expected.split(", ")]
    assert [(found.amount, found.currency) for found in amounts_in(text)] == [(D(a), code) for a, code in pairs]


@pytest.mark.parametrize(
    "text",
    [
        *("花了三天", "花了3个小时", "花了一点时间", "花了 2.5 小时", "spent 3 hours", "一块去吃饭", "两块硬盘"),
        *("1.2万行代码", "粉丝涨到3万", "千万别删", "万一呢", "三元运算", "2026元旦", "awk '{print $1}'", "切一刀"),
        *("两三百块", "几百块", "升级到 3.11.7", "第3块", ""),
    ],
)
def test_other_numbers_are_not_money(text):
    assert amounts_in(text) == []


@settings(deadline=None, database=None)
@given(st.text("花了零一两五十百千万亿点块毛元分多¥$kw019., ٣"))
def test_a_mention_quotes_its_sentence(text):
    assert all(text.startswith(found.text, found.start) and found.amount > 0 for found in amounts_in(text))


@pytest.mark.parametrize(
    ("text", "day", "flow", "amount"),
    [
        ("水果¥38.5", 15, None, D("38.50")),
        ("水果花了38", 14, None, D("38.50")),
        ("显示器花了一千二百多", 6, None, 1299),
        ("退了100", 6, "refund", 100),
        ("水果$38.5", 14, None, None),
        ("水果¥38.2", 14, None, None),
        ("退了18", 5, "refund", None),
    ],
)
def test_matching_a_ledger_row(text, day, flow, amount):
    [mention] = amounts_in(text)
    entries = [entry for entry in read_ledger(BILLS / "wechat.csv").entries if flow in (None, entry.flow)]
    entry = matching_entry(entries, mention, date(2026, 1, day))
    assert (entry and entry.amount) == amount
