from datetime import datetime

import pytest

from convkb.errors import BadInput
from convkb.language import speaking
from convkb.text.periods import parse_when

NOW = datetime.fromisoformat("2026-07-15T09:30+08:00")


@pytest.mark.parametrize(
    ("argument", "label"),
    [
        ("today", "2026-07-15"),
        ("Yesterday", "2026-07-14"),
        ("week", "2026-07-13 ~ 2026-07-19"),
        ("month", "2026-07-01 ~ 2026-07-31"),
        ("20260710", "2026-07-10"),
        ("2026-08-01", "2026-08-01"),
        ("2026-07-01 2026-07-03", "2026-07-01 ~ 2026-07-03"),
        ("2026-07-01 today", "2026-07-01 ~ 2026-07-15"),
        ("7月1日 7月3日", "2026-07-01 ~ 2026-07-03"),
        ("2026-06", "2026-06-01 ~ 2026-06-30"),
        ("2026-W28", "2026-07-06 ~ 2026-07-12"),
        ("last week", "2026-07-06 ~ 2026-07-12"),
        ("最近五天", "2026-07-11 ~ 2026-07-15"),
        ("may", "2026-05-01 ~ 2026-05-31"),
    ],
)
def test_reads_an_argument(argument, label):
    assert parse_when(argument.split(), NOW).label == label


@pytest.mark.parametrize(
    ("argument", "complaint"),
    [
        ("", "看不懂"),
        ("someday", "看不懂"),
        ("上周的报错", "看不懂"),
        ("today yesterday week", "看不懂"),
        ("2026-02-30", "没有这个日期"),
        ("2月30日", "没有这个日期"),
        ("0001-01-01", "没有这个日期"),
        ("9999-12-31", "没有这个日期"),
        ("2026-07-03 2026-07-01", "早于"),
        ("2026年7月3日到2026年7月1日", "早于"),
    ],
)
def test_says_what_is_wrong(argument, complaint):
    with pytest.raises(BadInput, match=complaint):
        parse_when(argument.split(), NOW)


def test_complains_in_the_chosen_language():
    with speaking("en"), pytest.raises(BadInput, match="Try today"):
        parse_when(["someday"], NOW)
