import shutil
from decimal import Decimal as D
from pathlib import Path

import pytest

from convkb.money.bills import read_ledger
from convkb.money.spending import totals

BILLS = Path(__file__).parents[2] / "fixtures" / "ledger" / "bills"

# Spent after refunds, and income, added up from the rows of each file.
EXPECTED = {
    "wechat.csv": {"CNY": (18 + 18 + 1299 - 100 + D("0.50") + D("38.50") + 210 - 210, 66)},
    "wechat.xlsx": {"CNY": (D("38.50") + 210 - 210 + D("26.80"), 0)},
    "alipay-app.csv": {"CNY": (32 + D("128.60") - 30 + 459 - 459, 300)},
    "alipay-web.csv": {"CNY": (D("128.60") - 30 + D("86.40") + 1, 0)},
    "own-chinese.csv": {"CNY": (4 + 4 + 3500 + D("260.30") - D("60.10"), 12000), "USD": (20, 0)},
    "own-english.csv": {"EUR": (D("12.50") + 1240 - 140 + 9, 0), "USD": (D("14.99"), 800)},
    "own-two-columns.xlsx": {"CNY": (D("45.60") + D("19.90") + 1088, 80)},
}
WECHAT = "交易时间,交易类型,交易对方,商品,收/支,金额(元),支付方式,当前状态,交易单号\n"
ALIPAY = "交易时间,交易分类,交易对方,商品说明,收/支,金额,交易状态,交易订单号\n"


def sums(path):
    ledger = read_ledger(path)
    assert ledger.problems == []
    return {total.currency: (total.spent, total.income) for total in totals(ledger.entries)}


def write(folder, **files):
    for name, text in files.items():
        (folder / f"{name}.csv").write_text(text, encoding="utf-8")
    return folder


@pytest.mark.parametrize("name", EXPECTED)
def test_each_layout_gives_its_totals(name):
    assert sums(BILLS / name) == EXPECTED[name]


def test_overlapping_exports_count_a_row_once():
    wechat = 18 + 18 + 1299 - 100 + D("0.50") + D("38.50") + D("26.80")
    alipay = 32 + D("128.60") - 30 + D("86.40") + 1
    own = 4 + 4 + 3500 + D("260.30") - D("60.10") + D("45.60") + D("19.90") + 1088
    assert sums(BILLS) == {
        "CNY": (wechat + alipay + own, 66 + 300 + 12000 + 80),
        "EUR": (D("1121.50"), 0),
        "USD": (20 + D("14.99"), 800),
    }
    assert read_ledger(BILLS).repeated == 2 + 3


@pytest.mark.parametrize("name", EXPECTED)
def test_a_copy_adds_nothing_and_files_are_left_as_they_were(name, tmp_path):
    copies = [Path(shutil.copy(BILLS / name, tmp_path / f"{prefix}{name}")) for prefix in "ab"]
    assert sums(tmp_path) == EXPECTED[name]
    assert [path.read_bytes() for path in tmp_path.iterdir()] == [(BILLS / name).read_bytes()] * len(copies)


@pytest.mark.parametrize("name", ["a", "z"])
def test_an_export_saved_again_by_excel_still_overlaps(name, tmp_path):
    shutil.copy(BILLS / "wechat.csv", tmp_path)
    row = "2026/1/5 8:10,商户消费,晨光咖啡,拿铁,支出,18,零钱,支付成功,4.2E+27\n"
    assert sums(write(tmp_path, **{name: WECHAT + row * 2})) == EXPECTED["wechat.csv"]


def test_equal_purchases_with_different_ids_stay_two_across_files(tmp_path):
    row = "2026-01-05 08:10:11,商户消费,咖啡店,拿铁,支出,¥18.00,零钱,支付成功,"
    assert sums(write(tmp_path, a=WECHAT + row + "42001", b=WECHAT + row + "42002")) == {"CNY": (36, 0)}


@pytest.mark.parametrize(("older", "newer", "spent"), [("等待付款", "交易成功", 50), ("等待付款", "交易关闭", 0)])
@pytest.mark.parametrize("names", ["ab", "ba"])
def test_the_later_state_of_an_order_wins(older, newer, spent, names, tmp_path):
    rows = [f"{ALIPAY}2026-01-05 08:00:00,购物,书店,书,支出,50.00,{state},2026010501" for state in (older, newer)]
    write(tmp_path, **dict(zip(names, rows, strict=True)))
    assert sum(entry.amount for entry in read_ledger(tmp_path).entries) == spent


def test_a_refund_counts_on_its_own_day_against_the_category_of_its_purchase():
    refunds = [entry for entry in read_ledger(BILLS / "alipay-app.csv").entries if entry.flow == "refund"]
    assert [(entry.day.day, entry.amount, entry.category) for entry in refunds] == [
        (16, 30, "文化休闲"),
        (18, 459, "服饰装扮"),
    ]


def test_a_closed_order_and_its_refund_cancel_out_without_ids(tmp_path):
    rows = "2026/1/5 8:00,购物,书店,书,支出,50,交易关闭,2.026E+27\n2026/1/6 8:00,退款,书店,书,不计收支,50,退款成功,x_1"
    assert sums(write(tmp_path, a=ALIPAY + rows)) == {"CNY": (0, 0)}


def test_a_returned_transfer_does_not_reduce_spending(tmp_path):
    rows = (
        "2026-01-05 08:00:00,投资理财,基金,买入,不计收支,500,交易成功,2026010501\n"
        "2026-01-06 08:00:00,退款,基金,退款,不计收支,500,退款成功,2026010501_1\n"
    )
    assert [entry.flow for entry in read_ledger(write(tmp_path, a=ALIPAY + rows)).entries] == ["transfer"] * 2


def test_an_export_with_rows_missing_is_counted_with_a_warning(tmp_path):
    lines = (BILLS / "wechat.csv").read_text(encoding="utf-8").splitlines()
    ledger = read_ledger(write(tmp_path, a="\n".join(lines[:19])))
    assert [(problem.place.line, problem.left_out) for problem in ledger.problems] == [(7, False)]
    assert [entry.amount for entry in ledger.entries] == [18, 18]


@pytest.mark.parametrize(
    ("text", "spent", "income"),
    [
        ("日期,类型,金额\n2026-01-05,餐饮,30\n2026-01-06,工资,900\n2026-01-07,转账,50", 30, 900),
        ("日期,类型,金额\n2026-01-05,支出,-30\n2026-01-06,收入,900\n2026-01-07,收入,-5", 30, 895),
        ("日期,收支,金额\n2026-01-05,支出,30\n2026-01-06,支出,20\n2026-01-07,支出,-5", 45, 0),
        ("日期,项目,金额\n2026-01-05,水电合计,30\n2026-01-05,当日小计,30", 30, 0),
        ("日期,金额\n2026-01-05,-30\n2026-01-06,+900", 30, 900),
        ("Date,Debit,Credit,Balance\n2026-01-05,30,,70\n2026-01-06,0,900,970", 30, 900),
        ("日期,金额,状态\n2026-01-05,30,\n2026-01-06,20,已取消\n2026-01-07,10,已退款", 30, 0),
        ("日期,项目,金额\n2026年1月\n2026-01-05,饭,30\n2026-01-06\n,本月合计,30", 30, 0),
    ],
)
def test_ways_of_telling_spending_from_income(text, spent, income, tmp_path):
    assert sums(write(tmp_path, a=text)) == {"CNY": (spent, income)}
