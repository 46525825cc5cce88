"""Folding, index tokens and display."""

import sqlite3
from contextlib import closing
from datetime import datetime
from zoneinfo import ZoneInfo

import pytest
from hypothesis import given
from hypothesis import strategies as st

from convkb.text.display import excerpt, one_line, printable, when
from convkb.text.fold import fold
from convkb.text.tokens import index_tokens, phrase, spellings


def matches(query, text):
    with closing(sqlite3.connect(":memory:")) as db:
        db.execute("CREATE VIRTUAL TABLE t USING fts5(body)")
        db.execute("INSERT INTO t VALUES (?)", (index_tokens(text),))
        return bool(db.execute("SELECT 1 FROM t WHERE t MATCH ?", (query,)).fetchall())


@pytest.mark.parametrize(
    ("written", "folded"),
    [("Power BI", "power bi"), ("ＥＸＣＥＬ　２０１９", "excel 2019"), ("這個發票還沒報銷？", "这个发票还没报销?")],
)
def test_fold_gives_one_spelling(written, folded):
    assert fold(written) == folded


def test_no_character_changes_length_when_folded():
    assert [hex(code) for code in range(0x20000) if len(fold(chr(code))) != 1] == []


def test_folding_twice_changes_nothing_more():
    once = fold("".join(map(chr, range(0x3000, 0xA000))))
    assert [(first, second) for first, second in zip(once, fold(once), strict=True) if first != second] == []


@pytest.mark.parametrize("word", ["税", "发票", "增值税发票", "excel", "EXCEL", "用Excel", "發票"])
def test_a_word_is_found_inside_a_sentence(word):
    assert matches(phrase(word), "我想用Excel整理增值税发票")


@pytest.mark.parametrize("text", ["明天出发，票还没买", "明天出发。票还没买", "明天出发\n票还没买", "票发了"])
def test_a_word_does_not_run_across_punctuation(text):
    assert not matches(phrase("发票"), text)


@pytest.mark.parametrize("query", ["apple OR pear", 'apple" OR "pear', "app*", "body:apple", "NEAR(apple pie)"])
def test_search_syntax_is_only_words(query):
    assert not matches(phrase(query), "apple pie")


@given(st.text(st.characters(exclude_categories=["Cs"])))
def test_any_text_makes_a_valid_query(text):
    if query := phrase(text):
        assert not matches(query, "")


@pytest.mark.parametrize("text", ["", "  ", "？！……", '"', "***"])
def test_punctuation_alone_is_not_searchable(text):
    assert phrase(text) == ""


def test_a_name_is_found_where_it_was_written_apart():
    assert matches(spellings("powerbi"), "用 Power BI 做看板")
    assert not matches(spellings("powerbi"), "Power Query 和 BI")


def test_printable_keeps_layout_and_drops_what_drives_a_terminal():
    assert printable("甲\t乙\n\x1b[2J\x07\x9b\r\u202e丙😀") == "甲\t乙\n[2J丙😀"


@given(st.text(), st.integers(2, 40))
def test_one_line_is_one_line_within_its_limit(text, limit):
    line = one_line(text, limit)
    assert len(line) <= limit
    assert len(line.splitlines()) <= 1


def test_one_line_marks_only_a_cut():
    assert one_line("第一行\n\n  第二行") == "第一行 第二行"
    assert one_line("一二三四五六", 4) == "一二三…"


@pytest.mark.parametrize("before", [0, 30, 59, 60, 119, 5000])
def test_an_excerpt_shows_the_place(before):
    assert "发票" in excerpt("甲" * before + "发票" + "乙" * 500, before)


def test_times_are_local_with_a_year_only_when_it_is_another():
    now = datetime(2026, 7, 31, tzinfo=ZoneInfo("Asia/Shanghai"))
    assert when("2025-12-31T16:30:00.000Z", now) == "01-01 00:30"
    assert when("2025-12-31T15:30:00.000Z", now) == "2025-12-31 23:30"
