"""However a file was saved, it gives the same entries or a problem that says where and why."""

import sys
from datetime import date
from decimal import Decimal as D

import openpyxl
import pytest

from convkb.language import speaking
from convkb.money.bills import read_ledger


def read(folder, text, encoding="utf-8"):
    (folder / "book.csv").write_bytes(text.encode(encoding))
    return read_ledger(folder)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-32", "gb18030", "cp950"])
@pytest.mark.parametrize(("separator", "newline"), [(",", "\n"), (";", "\r\n"), ("\t", "\r"), ("，", "\n")])
def test_encodings_separators_and_titles(encoding, separator, newline, tmp_path):
    text = "我的帳本, 一月\n\n" + "日期|分類|金額\n2026-01-05|餐飲|30.5\n||\n".replace("|", separator)
    entries = read(tmp_path, text.replace("\n", newline), encoding).entries
    assert [(entry.amount, entry.category, entry.place.line) for entry in entries] == [(D("30.5"), "餐飲", 4)]


def test_western_windows_encoding(tmp_path):
    [entry] = read(tmp_path, "Date,Payee,Amount\n2026-01-05,Crème,€3.50", "cp1252").entries
    assert (entry.payee, entry.currency) == ("Crème", "EUR")


@pytest.mark.parametrize(
    "cell",
    [
        *("2026/1/25 4:56", "2026.1.25", "2026年1月25日 星期日", "20260125", "46047", "46047.5", "25/01/2026"),
        *("1/25/2026 4:56 PM", "25 Jan 2026", "January 25, 2026", "2026-01-25T23:00:00+08:00", "２０２６－１－２５"),
    ],
)
def test_date_spellings(cell, tmp_path):
    assert [entry.day for entry in read(tmp_path, f'日期,金额\n"{cell}",1').entries] == [date(2026, 1, 25)]


def test_other_rows_settle_the_order_of_day_and_month(tmp_path):
    assert read(tmp_path, "Date,Amount\n01/02/2026,1\n13/02/2026,1").entries[0].day == date(2026, 2, 1)


@pytest.mark.parametrize(
    "cell",
    ["1,234.50", "1.234,50", "1 234,5", "¥1234.5", "1234.5元", "RMB 1234.50", "(1,234.50)", "0.12345万", "1.2345E+03"],
)
def test_amount_spellings(cell, tmp_path):
    [entry] = read(tmp_path, f'日期,金额\n2026-01-05,"{cell}"').entries
    assert (entry.amount, entry.currency, entry.flow) == (D("1234.5"), "CNY", "expense")


@pytest.mark.parametrize(
    ("text", "amount", "currency"),
    [
        ("日期,金额（万元）\n2026-01-05,1.5", 15000, "CNY"),
        ("Date,Amount (USD)\n2026-01-05,5", 5, "USD"),
        ("日期,金额,币种\n2026-01-05,¥500,日元", 500, "JPY"),
        ("日期,金额\n2026-01-05,HK$5", 5, "HKD"),
    ],
)
def test_units_and_currencies(text, amount, currency, tmp_path):
    assert [(entry.amount, entry.currency) for entry in read(tmp_path, text).entries] == [(amount, currency)]


def test_invisible_marks_go_but_an_emoji_stays_whole(tmp_path):
    [entry] = read(tmp_path, "日期,金额,备注\n2026-01-05,\u200e30,画画 👨\u200d🎨").entries
    assert (entry.amount, entry.description) == (30, "画画 👨\u200d🎨")


def test_an_unclosed_quote_does_not_swallow_later_rows(tmp_path):
    ledger = read(tmp_path, '日期,金额,备注\n2026-01-05,1,"半句\n2026-01-06,2,好\n2026-01-07,3,"两\n行"\n')
    assert [entry.amount for entry in ledger.entries] == [1, 2, 3]


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ("2026-01-06,三十,", "“三十”"),
        ("2026-01-06,3块5,", "“3块5”"),
        ("2026-02-30,5,", "“2026-02-30”"),
        ("1月6日,5,", "“1月6日”"),
        ("01/02/2026,5,", "2026-01-02 or 2026-02-01"),
        ("2026-01-06,1.234,", "two ways"),
        ("2026-01-06,1,234.50", "does not line up"),
        ("2026-01-06,1,234.50,电脑", "does not line up"),
        ("#REF!,5,", "“#REF!”"),
        ("2026-01-06,,午饭", "no amount"),
        ("2026-01-06，5，午饭", "no amount"),
        (",5,午饭", "no date"),
        ("2026-01-06,-5,午饭", "Nothing tells whether"),
    ],
)
def test_a_bad_row_leaves_out_its_file_and_no_other(row, cause, tmp_path):
    (tmp_path / "good.csv").write_text("日期,金额\n2026-01-01,7", encoding="utf-8")
    with speaking("en"):
        ledger = read(tmp_path, f"日期,金额,备注\n2026-01-05,30,\n{row}")
        [message] = map(str, ledger.problems)
    assert "book.csv, line 3" in message
    assert cause in message
    assert message.endswith("Nothing in this file was counted.")
    assert [entry.amount for entry in ledger.entries] == [7]


@pytest.mark.parametrize(
    ("name", "data", "cause"),
    [
        ("a.csv", b"2026-01-05,30", "找不到表头"),
        ("a.csv", "日期,金额,日期,金额\n2026-01-05,1,2026-02-05,2".encode(), "不止一列"),
        ("a.csv", "2026-01-04,1\n日期,金额\n2026-01-05,1".encode(), "表头上面"),
        ("a.csv", "日期,金额,备注\n2026-01-05,1,".encode() + b"\x81", "编码"),
        ("a.xlsx", b"PK\x03\x04 cut short", "已损坏"),
        ("a.csv", "日期,金额,币种\n2026-01-05,$1,EUR".encode(), "不一致"),
        ("a.csv", b"", "是空的"),
        ("a.et", b"", "另存为"),
        ("a.xls", b"\xd0\xcf\x11\xe0 cut short", "已损坏"),
    ],
)
def test_unreadable_files(name, data, cause, tmp_path):
    (tmp_path / name).write_bytes(data)
    ledger = read_ledger(tmp_path)
    assert ledger.entries == []
    assert [cause in problem.cause for problem in ledger.problems] == [True]


def test_a_missing_folder_is_a_problem(tmp_path):
    assert [problem.place.path for problem in read_ledger(tmp_path / "gone").problems] == [tmp_path / "gone"]


def test_without_openpyxl_the_remedy_is_named(tmp_path, monkeypatch):
    openpyxl.Workbook().save(tmp_path / "a.xlsx")
    monkeypatch.setitem(sys.modules, "openpyxl", None)
    assert "pip install openpyxl" in read_ledger(tmp_path).problems[0].cause


def test_workbooks_with_merged_dates_currency_formats_and_uncalculated_formulas(tmp_path):
    book = openpyxl.Workbook()
    for row in (["日期", "金额"], [date(2026, 1, 5), 0.1 + 0.2], [None, 5]):
        book.active.append(row)
    book.active.merge_cells("A2:A3")
    book.active["B3"].number_format = '"$"#,##0.00'
    second = book.create_sheet("二月")
    for row in (["日期", "支出", "收入"], [date(2026, 2, 5), "=1+2", 5]):
        second.append(row)
    book.create_sheet("汇总").append(["餐饮", 5.3])
    book.save(tmp_path / "a.xlsx")
    ledger = read_ledger(tmp_path)
    assert [(entry.day.day, entry.amount, entry.currency) for entry in ledger.entries] == [
        (5, D("0.3"), "CNY"),
        (5, 5, "USD"),
    ]
    assert [problem.place[1:] for problem in ledger.problems] == [(2, "二月")]
