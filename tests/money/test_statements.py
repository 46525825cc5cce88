"""Banks, credit cards and shops. Expected figures were worked out from the files, not by the reader."""

import shutil
from collections import Counter
from datetime import date
from decimal import Decimal as D
from pathlib import Path

import pytest

from convkb.money.bills import read_ledger

STATEMENTS = Path(__file__).parents[2] / "fixtures" / "ledger" / "statements"
EXPECTED = {
    "jd.csv": {"expense": 140 + 88 + 12 + 12, "refund": 25 + 88, "transfer": 300},
    "meituan.csv": {"expense": D("78.50"), "refund": D("17.50"), "transfer": 61},
    "bocom-debit.csv": {"expense": D("2036.50"), "refund": D("6.50"), "income": 8000, "transfer": 900},
    "abc-debit.csv": {"expense": 45, "income": D("700.30"), "transfer": 1200},
    "icbc-debit.csv": {"expense": 1280, "income": 6400, "transfer": 500},
    "ccb-debit.xls": {"expense": 25, "income": 350},
    "icbc-card.csv": {"expense": D("72.40"), "transfer": 500},
    "cmb-card.csv": {"expense": 1050, "refund": 58, "transfer": 640},
    "cgb-card.csv": {"expense": D("144.80"), "refund": D("14.80"), "transfer": 700},
    "bocom-card.csv": {"expense": D("58.20"), "refund": 9, "transfer": 400},
    "boc-card.csv": {"expense": 230, "refund": 30, "transfer": 410, "expense USD": D("4.50")},
    "hsbc-card.csv": {"expense HKD": 1120, "refund HKD": 20, "transfer HKD": 800},
    "bmo-card.csv": {"expense CAD": D("41.25"), "transfer CAD": 300},
}
ALIPAY = "交易时间,交易分类,交易对方,商品说明,收/支,金额,收/付款方式,交易状态,交易订单号\n"
BANK = "交易日期,摘要,支出,收入,余额,对方户名\n"


def flows(path):
    ledger = read_ledger(path)
    assert ledger.problems == []
    sums = Counter()
    for entry in ledger.entries:
        sums[f"{entry.flow} {entry.currency}".removesuffix(" CNY")] += entry.amount
    return dict(sums)


def write(folder, *texts):
    for number, text in enumerate(texts):
        (folder / f"{number}.csv").write_text(text, encoding="utf-8")
    return folder


@pytest.mark.parametrize("name", EXPECTED)
def test_each_layout_gives_its_totals_and_a_copy_adds_nothing(name, tmp_path):
    for prefix in "ab":
        shutil.copy(STATEMENTS / name, tmp_path / f"{prefix}{name}")
        assert flows(tmp_path) == EXPECTED[name]


def test_a_card_takes_its_year_from_the_title_and_a_missing_day_from_the_posting():
    days = [entry.day for entry in read_ledger(STATEMENTS / "cmb-card.csv").entries]
    assert days == [date(2025, 12, 28), date(2025, 12, 30), date(2026, 1, 3), date(2026, 1, 5)]


def test_refunds_find_their_purchases_when_ids_are_masked():
    refunds = [entry for entry in read_ledger(STATEMENTS / "jd.csv").entries if entry.flow == "refund"]
    assert [(entry.day.day, entry.category) for entry in refunds] == [(5, "厨具"), (8, "家居")]


@pytest.mark.parametrize(
    "text",
    [
        "交易日期,借贷标志,交易金额\n2026-02-02,C,900\n2026-02-03,D,30",
        "交易日期,标记,交易金额\n2026-02-02,贷,900\n2026-02-03,借,30",
        "日期,借方发生额,贷方发生额\n2026-02-02,,900\n2026-02-03,30,",
        "交易日期,摘要,交易金额,余额\n2026-02-02,代发工资,900,900\n2026-02-03,文具,-30,870",
        "交易日期,借贷,交易金额\n2026-02-02,贷,-900\n2026-02-03,借,30",
    ],
)
def test_a_bank_without_a_layout_of_its_own(text, tmp_path):
    assert flows(write(tmp_path, text)) == {"income": 900, "expense": 30}


@pytest.mark.parametrize(
    ("text", "line"),
    [
        ("交易日期,摘要,交易金额,余额\n2026-02-02,远山设计,900,900", 2),
        ("交易日期,借贷标志,交易金额\n2026-02-02,1,900", 2),
        ("交易日期,借贷,交易金额\n2026-02-02,借,30\n2026-02-03,,900", 3),
        ("日期,收/支,金额\n2026-02-02,支出,30\n2026-02-03,,900", 3),
        ("日期,摘要,金额\n2026-02-02,文具,30\n2026-02-03,一月工资,900", 3),
        ("入账日期,说明,金额\n2026-02-02,书店,30\n2026-02-03,还款,-90\n2026-02-04,退款,-5", 2),
        ("交易日期,交易说明,入账币种/金额\n2026-02-02,调整 书店,CNY 30", 2),
    ],
)
def test_a_direction_that_cannot_be_told_is_refused(text, line, tmp_path):
    ledger = read_ledger(write(tmp_path, text))
    assert ledger.entries == []
    assert (ledger.problems[0].place.line, ledger.problems[0].cause[:3]) == (line, "看不出")


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (ALIPAY + "2026-02-02 08:00,信用借还,花呗,花呗主动还款,支出,70,余额,还款成功,1", {"transfer": 70}),
        ("日期,项目,金额\n2026-02-02,还信用卡,70\n2026-02-02,信用卡还款手续费,1", {"transfer": 70, "expense": 1}),
        (BANK + "2026-02-02,贷款发放,,70,,\n2026-02-03,理财收益,,2,,", {"transfer": 70, "income": 2}),
    ],
)
def test_loans_are_neither_spending_nor_income(text, expected, tmp_path):
    assert flows(write(tmp_path, text)) == expected


@pytest.mark.parametrize(
    ("time", "amount", "spent"), [("08:00:00", 20, 20), ("09:00:00", 20, 40), ("08:00:00", 25, 45)]
)
@pytest.mark.parametrize("in_one_file", [True, False])
def test_rows_that_merely_share_an_id_both_count(time, amount, spent, in_one_file, tmp_path):
    row = "2026-02-02 {},购物,书店,书,支出,{},余额,交易成功,2026xxxx\n"
    first, second = ALIPAY + row.format("08:00:00", 20), row.format(time, amount)
    texts = [first + second] if in_one_file else [first, ALIPAY + second]
    assert flows(write(tmp_path, *texts)) == {"expense": spent}


@pytest.mark.parametrize(
    ("paid_with", "day", "payee", "spent"),
    [
        ("工商银行储蓄卡(0001)", 3, "支付宝-书店", 40),
        ("余额", 2, "支付宝-书店", 60),
        ("工商银行储蓄卡(0001)", 2, "面馆", 60),
        ("工商银行储蓄卡(0001)", 9, "支付宝-书店", 60),
    ],
)
def test_an_app_payment_takes_the_place_of_one_charge_to_the_card(paid_with, day, payee, spent, tmp_path):
    app = f"{ALIPAY}2026-02-02 08:00,购物,书店,书,支出,20,{paid_with},交易成功,1"
    write(tmp_path, app, BANK + f"2026-02-0{day},消费,20,,,{payee}\n" * 2)
    assert flows(tmp_path) == {"expense": spent}
    assert "购物" in [entry.category for entry in read_ledger(tmp_path).entries]


def test_a_refund_told_twice_counts_once_though_its_id_differs(tmp_path):
    text = (STATEMENTS / "jd.csv").read_text("utf-8").replace("网购,550000000001", "网购,660000000001")
    assert flows(write(tmp_path, text)) == EXPECTED["jd.csv"]


def test_an_xls_file_that_is_really_text(tmp_path):
    (tmp_path / "a.xls").write_bytes('="日期"\t="支出"\n="20260202"\t30'.encode("gb18030"))
    assert flows(tmp_path) == {"expense": 30}
