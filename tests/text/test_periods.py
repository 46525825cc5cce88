from contextlib import suppress
from datetime import date, datetime, timedelta
from zoneinfo import ZoneInfo

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from convkb.errors import BadInput
from convkb.text.periods import find_due, find_period, parse_when

NOW = datetime.fromisoformat("2026-07-15T09:30+08:00")  # a Wednesday


def day(written):
    return date.fromisoformat(written if len(written) == 10 else f"2026-{written}")


CHINESE = [
    ("昨儿改了啥", "07-14"),
    ("今早的报错", "07-15"),
    ("大前天晚上", "07-12"),
    ("这礼拜忙什么", "07-13 07-19"),
    ("上上個禮拜的事", "06-29 07-05"),
    ("上礼拜天", "07-12"),
    ("周三说的", "07-15"),
    ("周四说的", "07-09"),
    ("上周一直在修什么", "07-06 07-12"),
    ("这周日志里有什么", "07-13 07-19"),
    ("上周报错的脚本", "07-06 07-12"),
    ("上周末看的书", "07-11 07-12"),
    ("刚过去这个周末看的书", "07-11 07-12"),
    ("月初定的", "07-01 07-10"),
    ("上月底", "06-21 06-30"),
    ("Q1底定的", "03-01 03-31"),
    ("6月中旬", "06-11 06-20"),
    ("去年下半年", "2025-07-01 2025-12-31"),
    ("今年前两个月", "01-01 02-28"),
    ("去年今天", "2025-07-15"),
    ("二〇二四年三月八号", "2024-03-08"),
    ("２０２５年６月", "2025-06-01 2025-06-30"),
    ("31号那天", "05-31"),
    ("六月的最后一个周五", "06-26"),
    ("6月第二周", "06-08 06-14"),
    ("7月8号那周", "07-06 07-12"),
    ("四季度", "2025-10-01 2025-12-31"),
    ("过去十天", "07-06 07-15"),
    ("最近半年", "01-16 07-15"),
    ("四天前", "07-11"),
    ("7月1号到3号", "07-01 07-03"),
    ("2到4月", "02-01 04-30"),
    ("上周二至周四", "07-07 07-09"),
    ("去年11月到2月", "2025-11-01 02-28"),
    ("昨天和今天", "07-14 07-15"),
    ("从周一开始", "07-13 07-15"),
    ("年初至今", "01-01 07-15"),
    ("最近又想起上周的事", "07-06 07-12"),
]
ENGLISH = [
    ("what broke last night", "07-14"),
    ("week 23", "06-01 06-07"),
    ("the first half of the year", "01-01 06-30"),
    ("earlier this week", "07-13 07-15"),
    ("the trip on 8 May, 2023", "2023-05-08"),
    ("Tuesday March 3rd, 2026", "03-03"),
    ("June twenty-third", "06-23"),
    ("the talk in May", "05-01 05-31"),
    ("last weekend", "07-11 07-12"),
    ("last Monday", "07-06"),
    ("summer 2022", "2022-06-01 2022-08-31"),
    ("last summer", "2025-06-01 2025-08-31"),
    ("the week before 9 June 2023", "2023-06-02 2023-06-08"),
    ("the Friday before 9 June 2023", "2023-06-02"),
    ("three days before yesterday", "07-11"),
    ("the last week of May", "05-25 05-31"),
    ("in the past month", "06-16 07-15"),
    ("first friday of June", "06-05"),
    ("mid-June", "06-11 06-20"),
    ("between 4 and 9 June", "06-04 06-09"),
    ("June 4-9", "06-04 06-09"),
    ("from Nov to Feb 2025", "2024-11-01 2025-02-28"),
    ("since last Friday", "07-10 07-15"),
    ("year to date", "01-01 07-15"),
]
DIGITS = [
    ("2026-07-02 的对话", "07-02"),
    ("7/10的对话", "07-10"),
    ("25/12/2025", "2025-12-25"),
    ("2026-W28", "07-06 07-12"),
    ("2025Q4", "2025-10-01 2025-12-31"),
    ("2026-07-01..2026-07-03", "07-01 07-03"),
    ("2023-2024", "2023-01-01 2024-12-31"),
]


@pytest.mark.parametrize(("text", "expected"), CHINESE + ENGLISH + DIGITS)
def test_reads_a_period(text, expected):
    found, ends = find_period(text, NOW), expected.split()
    assert (found.period.first_day, found.period.last_day) == (day(ends[0]), day(ends[-1]))
    assert not found.vague


@pytest.mark.parametrize(
    ("text", "inside"),
    [
        ("最近在忙什么", "07-05"),
        ("前两天那个脚本", "07-12"),
        ("前几天", "07-10"),
        ("半个月前", "06-30"),
        ("过去24小时", "07-14"),
        ("what did I fix recently", "07-05"),
        ("two weeks ago", "07-01"),
    ],
)
def test_a_vague_phrase_says_so(text, inside):
    found = find_period(text, NOW)
    assert found.vague
    assert found.period.first_day <= day(inside) <= found.period.last_day


@pytest.mark.parametrize(
    ("text", "phrase"),
    [
        ("看看从上週三到现在的进展", "从上週三到现在"),
        ("列出6月以来的决定", "6月以来"),
        ("Bugs since the 3rd of June?", "since the 3rd of June"),
        ("Who called in July 2023?", "in July 2023"),
        ("the login yesterday", "yesterday"),
    ],
)
def test_the_span_is_the_whole_phrase_and_no_more(text, phrase):
    found = find_period(text, NOW)
    assert text[found.start : found.end] == phrase


LOOKALIKES = (
    "马上就好|写周报|找老周|第2周期|升到 v2.10.1|坐3号线|选2号方案|每周一开会|每月3号|花了一天|跑了三天|上周期的数据"
    "|加 1/2 杯|3.5 元|2000元|2048|10年经验|一周三次|脚本周期|以前天天加班|最近一次报错|7日留存|童年初期|90年代"
    "|step 3 may fail|this may be wrong|they march on|on port 2019|id 20260701|in 2000 files|the 2nd attempt"
    "|8/10 tests pass|on 3.11.2|in 3-5 days|in Spring Boot|h1 标签|CVE-2021-44228|every Monday|"
)


@pytest.mark.parametrize("text", LOOKALIKES.split("|"))
def test_lookalikes_name_no_period(text):
    assert find_period(text, NOW) is None


@pytest.mark.parametrize(
    "text", ["2月30日", "0年1月1日", "99999年1月1日", "2026-13-01", "99999天前", "最近9999年", "下周的安排", "6月之前"]
)
def test_what_is_impossible_future_or_endless_is_no_period(text):
    assert find_period(text, NOW) is None


def test_midnights_follow_the_clock_change():
    period = find_period("yesterday", datetime(2026, 3, 9, 8, tzinfo=ZoneInfo("America/New_York"))).period
    assert (period.start.utcoffset(), period.end.utcoffset()) == (timedelta(hours=-5), timedelta(hours=-4))


WORDS = (
    "上|下|这|个|周|月|年|号|天|前|后|到|从|以来|最近|第|半|几|底|三|十|零|0|1|31|2026|9999|-|/|.| |的|last |may |the "
    "|week |days |ago |before |of |to |in |first |friday "
)


@settings(deadline=None, database=None, max_examples=300)
@given(st.lists(st.sampled_from(WORDS.split("|")), max_size=10).map("".join) | st.text(max_size=30))
def test_any_text_is_safe(text):
    if found := find_period(text, NOW):
        assert found.period.stamps[0] < found.period.stamps[1]
        assert 0 <= found.start < found.end <= len(text)
    assert (find_due(text, NOW) or NOW.date()) >= NOW.date()
    with suppress(BadInput):
        assert parse_when([text], NOW).days > 0


@pytest.mark.parametrize("text", ["饭后晚点再说", "重启后日常检查", "赛季中换了教练"])
def test_characters_that_only_happen_to_meet_name_no_day(text):
    assert (find_period(text, NOW), find_due(text, NOW)) == (None, None)
