from datetime import date, datetime

import pytest

from convkb.text.periods import find_due

SAID_AT = datetime.fromisoformat("2026-07-15T09:30+08:00")  # a Wednesday


@pytest.mark.parametrize(
    ("text", "day"),
    [
        ("今晚发出去", "07-15"),
        ("明天交", "07-16"),
        ("後天再说", "07-17"),
        ("周五之前写完", "07-17"),
        ("周一交", "07-20"),
        ("下周三汇报", "07-22"),
        ("下周搞定", "07-26"),
        ("下周一到周三出差", "07-22"),
        ("20号之前报销", "07-20"),
        ("8月10号前", "08-10"),
        ("月底结账", "07-31"),
        ("下个月之前", "07-31"),
        ("三天后复查", "07-18"),
        ("一周内回复", "07-22"),
        ("3个工作日内", "07-20"),
        ("今天发现的问题周五前修", "07-17"),
        ("昨天说的那个明天做", "07-16"),
        ("send it tomorrow", "07-16"),
        ("finish by Friday", "07-17"),
        ("ship next week", "07-26"),
        ("check again in two days", "07-17"),
        ("by the end of the month", "07-31"),
    ],
)
def test_finds_the_day(text, day):
    assert find_due(text, SAID_AT) == date.fromisoformat(f"2026-{day}")


@pytest.mark.parametrize(
    "text", ["记得买牛奶", "看一下周报", "补上周的记录", "7月1号的报告", "整理最近三天的笔记", "2月30日前"]
)
def test_finds_none(text):
    assert find_due(text, SAID_AT) is None
