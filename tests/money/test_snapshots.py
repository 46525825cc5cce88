from datetime import date
from decimal import Decimal as D
from pathlib import Path

import pytest

from convkb.money.snapshots import changes_between, net_worth, read_snapshots

SNAPSHOTS = Path(__file__).parents[2] / "fixtures" / "ledger" / "snapshots"
HEADER = "| 账户 | 金额 |\n|---|---|\n"


def read(folder, text, name="2026-01-04.md"):
    (folder / name).write_text(text, encoding="utf-8")
    return read_snapshots(folder)


def test_net_worth_subtracts_liabilities_and_skips_totals():
    (first, second), problems = read_snapshots(SNAPSHOTS)
    assert (first.day, second.day, problems) == (date(2026, 1, 11), date(2026, 1, 18), [])
    assert net_worth(first) == [("CNY", D("52300.50") + 12000, 1200 + 5000, D("58100.50")), ("USD", 3000, 0, 3000)]
    assert [worth.net for worth in net_worth(second)] == [D("48100.25") + 14000 + 300 - D("1650.75"), 3150]


def test_changes_per_account():
    assert changes_between(*read_snapshots(SNAPSHOTS).snapshots) == [
        ("小周", "CNY", -5000, None, 5000),
        ("招商银行", "CNY", D("52300.50"), D("48100.25"), D("-4200.25")),
        ("余额宝", "CNY", 12000, 14000, 2000),
        ("花呗", "CNY", -1200, D("-1650.75"), D("-450.75")),
        ("现金", "CNY", None, 300, 300),
        ("美股账户", "USD", 3000, 3150, 150),
    ]


@pytest.mark.parametrize(
    "text",
    [
        HEADER + "|银行|100|\n|招行（信用卡）|30|\n|总资产|100|\n|净资产|70|",
        HEADER + "|银行|100|\n\n|小周|-30|",
        HEADER + "|银行|60|\n|借给小周的借款|40|\n|**负债**||\n|小林|30|",
        HEADER + "|**资产**|100|\n|银行|60|\n|现金|40|\n|**负债**|30|\n|小林|30|",
        "# 资产负债表\n" + HEADER + "|银行|100|\n## 负债\n### 朋友\n" + HEADER + "|小林|-30|",
        "|账户|资产|负债|\n|-|-|-|\n|银行|100|30|",
        "|类别|账户|金额|\n|-|-|-|\n|资产|银行|100|\n|负债|小林|10|\n||小周|20|",
        "Account | Balance\n--|--\nBank | 100\nCredit card | 30\nTotal | 70\n```\n|x|9|\n```",
    ],
)
def test_ways_of_writing_debts_and_totals(text, tmp_path):
    [snapshot], problems = read(tmp_path, text)
    assert (net_worth(snapshot), problems) == ([("CNY", 100, 30, 70)], [])


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("all.md", f"## 2026-01-04\n{HEADER}|银行|1|\n## 2026年1月11日\n{HEADER}|银行|2|"),
        ("all.csv", "日期,账户,金额\n2026/1/4,银行,1\n2026/1/11,银行,2"),
    ],
)
def test_several_days_in_one_file(name, text, tmp_path):
    snapshots = read(tmp_path, text, name).snapshots
    assert [(snapshot.day.day, net_worth(snapshot)[0].net) for snapshot in snapshots] == [(4, 1), (11, 2)]


def test_the_date_may_stand_in_front_matter(tmp_path):
    assert read(tmp_path, f"---\ndate: 2026-01-04\n---\n{HEADER}|银行|1|", "a.md").snapshots[0].day == date(2026, 1, 4)


def test_files_of_one_day_join_without_doubling(tmp_path):
    read(tmp_path, HEADER + "|银行|100|")
    [snapshot], problems = read(tmp_path, "账户,金额\n银行,100\n现金,5", "20260104.csv")
    assert (net_worth(snapshot)[0].net, problems) == (105, [])


def test_files_of_one_day_that_disagree_are_reported(tmp_path):
    read(tmp_path, HEADER + "|银行|100|")
    [snapshot], [problem] = read(tmp_path, "账户,金额\n银行,90", "20260104.csv")
    assert net_worth(snapshot)[0].net == 100
    assert "2026-01-04.md 第 3 行" in problem.cause


@pytest.mark.parametrize(
    ("name", "rows", "line"),
    [("a.md", "", 1), ("2026-01-04.md", "|股票|不少|", 4), ("2026-01-04.md", "||100|", 4)],
)
def test_a_doubtful_snapshot_is_left_out_whole(name, rows, line, tmp_path):
    snapshots, problems = read(tmp_path, HEADER + "|银行|100|\n" + rows, name)
    assert (snapshots, [problem.place.line for problem in problems]) == ([], [line])


def test_a_stated_net_worth_that_differs_is_a_warning(tmp_path):
    [snapshot], [problem] = read(tmp_path, HEADER + "|银行|100|\n|小周|30|\n|净资产|70|")
    assert (net_worth(snapshot)[0].net, problem.place.line, problem.left_out) == (130, 5, False)


def test_an_account_without_an_amount_is_a_warning(tmp_path):
    [snapshot], [problem] = read(tmp_path, HEADER + "|公积金总额|100|\n|股票||")
    assert (net_worth(snapshot)[0].net, problem.place.line, problem.left_out) == (100, 4, False)
