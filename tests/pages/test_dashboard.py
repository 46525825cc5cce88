"""What the dashboard's pages hold, and the read-only file."""

import re
import subprocess
import sys
from datetime import date

import pytest

from convkb.pages.dashboard.diaries import diaries, diary_html
from convkb.pages.dashboard.file import write_dashboard
from convkb.pages.dashboard.prose import message_html
from convkb.pages.dashboard.rendering import Site
from convkb.pages.dashboard.week import week_of
from convkb.store.messages import Message
from convkb.text.times import Period


def file_of(machine):
    with machine.opened() as (store, env):
        return write_dashboard(store, env).read_text("utf-8")


def test_days_and_hours_are_local_and_count_only_the_persons_turns(machine):
    machine.say("sunday", "写一份周末的值班安排", "好的。", at="2026-07-26T23:30")
    machine.say("monday", "把会议纪要整理一下", "好的。", "再加上参会名单", "好的。", at="2026-07-27T00:30")
    with machine.opened() as (store, env):
        week, before = week_of(store, env), week_of(store, env, date(2026, 7, 26))
    assert [day.turns for day in week.activity.weeks[-1]] == [2, 0, 0, 0, 0]
    assert (week.activity.busiest_hour, week.activity.turns, week.session_count) == (0, 2, 1)
    assert (week.earlier, week.later) == (date(2026, 7, 26), None)
    assert (before.activity.busiest_hour, before.earlier, before.later) == (23, None, date(2026, 7, 27))


def test_a_pain_is_a_line_from_first_seen_to_its_fix(machine):
    complaint, title = "标签打印机又卡纸了，打印标签一直报错，还是不行", "标签打印机卡纸"
    for day in (10, 17):
        machine.say(f"jam{day}", complaint, "请清理标签打印机的滚轮。", at=f"2026-07-{day}T10:00", title=title)
    turns = (complaint, "请给标签打印机换一个滚轮。", "好了，问题解决了，谢谢")
    machine.say("jam24", *turns, at="2026-07-24T10:00", title=title)
    with machine.opened() as (store, env):
        (line,) = week_of(store, env).pains.lines
    assert [mark.kind for mark in line.marks] == ["first", "return", "return", "fix"]
    assert [round(mark.at) for mark in line.marks] == [2, 34, 66, 66]
    assert [stretch.hurts for stretch in line.stretches] == [True, True, True, False]
    assert "换一个滚轮" in line.advice.text


def test_the_file_stands_alone_and_is_the_same_all_day(machine):
    machine.say("rent", "记得提醒我明天给房东交房租", "好的。", "记住，以后合同都要先给法务看一遍", "好的。")
    machine.run("report", "today")
    html = file_of(machine)
    assert "给房东交房租" in html and "先给法务看一遍" in html
    assert not re.search(r"<(script|form|button|input|img)\b| src=|url\(|@import", html)
    assert all(address.startswith(("#", "data:")) for address in re.findall(r' href="([^"]*)"', html))
    machine.now = "2026-07-31T23:00:00+08:00"
    assert file_of(machine) == html


def test_the_file_needs_no_extra(machine):
    check = "import sys, convkb.pages.dashboard.file; assert not {'flask', 'waitress', 'werkzeug'} & set(sys.modules)"
    subprocess.run([sys.executable, "-c", check], check=True)


def test_in_a_quiet_week_the_file_shows_the_last_active_one(machine):
    machine.say("old", "整理一下客户名单", "好的。", at="2026-06-10T09:00", title="客户名单")
    assert "6月8日 – 6月14日" in file_of(machine)


def test_a_plan_appears_only_once_there_is_one(machine):
    machine.say("reading", "瓦尔登湖第2章读完了，他说多数人都活在安静的绝望里", "好的。", at="2026-07-30T21:00")
    assert "虚线是计划" not in file_of(machine)
    machine.run("plan", "set", "瓦尔登湖", "--units", "10", "--start", "2026-07-28", "--days", "10")
    machine.run("note", "hook", "他为什么最后离开了湖边？", "--detail", "due_unit=10")
    html = file_of(machine)
    assert re.search(r'class="actual" points="([^"]*)"', html)[1].endswith("30.00,80.00 30.00,80.00")
    assert "他为什么最后离开了湖边" in html and "安静的绝望" in html.partition("你的小结")[2][:400]


def test_a_diary_leads_only_to_conversations_and_own_lines_stay_out_of_the_file(machine):
    machine.say("rent", "记得提醒我明天给房东交房租", "好的。", "我决定了，房租改成按季度交", "好的。")
    machine.run("report", "today")
    with machine.opened() as (store, env):
        (diary,) = diaries(store, env)
        own = "\n我自己加的 <b>一行</b> [外面](https://x.invalid/) ![图](https://x.invalid/a.png) [[别的笔记]]\n"
        diary.path.write_text(diary.path.read_text("utf-8") + own, "utf-8")
        html = diary_html(store, env, Period.last_days(1, env.now), Site("/token")).diary
    assert "我自己加的 &lt;b&gt;一行" in html and "别的笔记" in html
    assert "x.invalid" not in html and "convkb:" not in html
    addresses = re.findall(r'href="([^"]*)"', html)
    assert addresses and all(address.startswith("/token/") for address in addresses)
    assert "我自己加的" not in file_of(machine)


def test_forgetting_reaches_the_file(machine):
    machine.say("rent", "记得提醒我明天给房东交房租", "好的。", title="交房租")
    machine.say("other", "记得提醒我明天订会议室", "好的。")
    machine.run("report", "today")
    assert "房租" in file_of(machine)
    machine.run("forget", "rent", "--yes")
    html = (machine.store / "diary" / "dashboard.html").read_text("utf-8")
    assert "房租" not in html and "订会议室" in html


def reply_html(text, passage=""):
    return message_html(Message(1, "m1", 1, "s", "assistant", "assistant", "", text), passage)


@pytest.mark.parametrize(
    ("text", "shown"),
    [
        ("**注意：**先备份", "<b>注意：</b>先备份"),
        ("`a**b**c` 和 1.05**3", "<code>a**b**c</code> 和 1.05**3"),
        ("[说明](https://x.invalid/说明)", '说明 <span class="quiet">(https://x.invalid/说明)</span>'),
        ("![<i>图](https://x.invalid/a.png)", '&lt;i&gt;图 <span class="quiet">(https://x.invalid/a.png)</span>'),
        ("见 **`a.py`** 和**第二步**", "见 <strong><code>a.py</code></strong> 和<strong>第二步</strong>"),
        ("[1]: https://x.invalid/", "[1]: https://x.invalid/"),
        ("**<u onclick=x>：**字", "<b>&lt;u onclick=x&gt;：</b>字"),
        ("| 甲 |\n|--:|\n| 1 |", "<td>1</td>"),
    ],
)
def test_a_reply_is_rendered_and_leads_nowhere(text, shown):
    assert shown in reply_html(text)


def test_a_passage_is_marked_across_markup():
    text = "先说结论。\n\n1. 换掉**门封条**\n2. 清理 <排水孔> & 滤网\n\n就这些。"
    html = reply_html(text, text[text.index("1.") : text.index("\n\n就")])
    assert re.findall("<mark[^>]*>(.*?)</mark>", html) == ["换掉", "门封条", "清理 &lt;排水孔&gt; &amp; 滤网"]
    assert "<mark" not in reply_html(text, "别处才有的一句话")
