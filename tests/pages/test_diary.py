import re

from tests.support.talk import PRINTER, PRINTER_ADVICE


def read(machine, name):
    return (machine.store / name).read_text("utf-8")


def test_a_long_history_opens_with_five_lines_and_keeps_to_its_screens(machine):
    machine.live("messy-chat")
    for when, most in (("today", 50), ("最近七天", 90)):
        head = machine.run("report", when).split("## 对话精选")[0]
        assert re.findall(r"^- (\w+)：", head, re.MULTILINE)[:5] == ["聊了", "做成", "卡住", "定下", "接下来"]
        assert head.count("\n") <= most and "评分" not in head and "置信度" not in head and "还没整理" in head


def test_a_chat_of_several_days_appears_as_that_days_subjects(machine, review):
    turns = ("春茶礼盒的报价单怎么排版", "好。", "会员积分规则要怎么设计", "好。", "仓库盘点表要加哪些列", "好。")
    machine.say("chat", *turns, at="2026-07-30T23:59:45", title="春茶礼盒")
    machine.run("config", "score.listed", "0")
    page = machine.run("report")
    assert "会员积分规则" in page and "春茶" not in page
    done = [{"text": f"定好{name}", "state": "done", "turns": [name]} for name in ("积分规则", "盘点表")]
    review(work=done)
    subjects = machine.run("report").split("## 高质量对话详单")[1].split("## ")[0]
    assert re.findall(r"^- \S+ (\S+)", subjects, re.MULTILINE) == ["定好积分规则", "定好盘点表"]


def test_a_review_and_a_mark_bring_written_pages_up_to_date(machine, review):
    for day in (29, 30):
        machine.say(f"d{day}", PRINTER[day % 4], PRINTER_ADVICE, at=f"2026-07-{day}T09:00")
    pages = ("diary/2026-07-29.md", "diary/2026-W31.md", "diary/insights/2026-07-30.md", "diary/recurring.md")
    machine.run("report", "2026-07-29")
    machine.run("report", "week")
    assert all("推测" in read(machine, name) for name in pages)
    [trouble] = review(troubles=[{"title": "前台打印机掉线", "status": "open", "turns": ["打印机"]}])["troubles"]
    assert all("前台打印机掉线" in read(machine, name) for name in pages)
    assert "还没整理" not in read(machine, pages[1]) and "1. 「前台打印机掉线」出现了 2 次" in read(machine, pages[1])
    machine.run("mark", trouble, "dismiss")
    assert not any("前台打印机掉线" in read(machine, name) for name in pages)


def test_cycle_rewrites_an_old_diary_that_a_mark_left_stale(machine, monkeypatch):
    machine.say("a", "我决定了，排班表就用飞书", "好", at="2026-03-02T09:00")
    [decision] = machine.json("report", "2026-03-02")["insights"]
    monkeypatch.setattr("convkb.pages.remaking._REFRESHED_AT_ONCE", 0)
    machine.run("mark", decision["id"], "dismiss")
    assert "重要决策" in read(machine, "diary/2026-03-02.md")
    machine.run("cycle", "--quick")
    assert "重要决策" not in read(machine, "diary/2026-03-02.md")


def test_a_broken_template_does_not_fail_a_mark(machine):
    machine.say("a", "我决定了，排班表就用飞书", "好")
    [decision] = machine.json("report")["insights"]
    (machine.store / "templates").mkdir()
    (machine.store / "templates" / "diary.md.j2").write_text("{% if %}")
    result = machine.invoke("mark", decision["id"], "dismiss")
    assert result.exit_code == 0 and "diary.md.j2" in result.stderr


def test_a_day_has_every_highlight_and_a_week_the_most_thoughtful(machine):
    errands = [f"请把第{n}家门店的茶叶清单按产地分成三组，再各写一句介绍" for n in range(9)]
    thought = "我发现顾客其实不看介绍，因为他们都是听店员推荐才买的"
    machine.say("a", *(turn for text in (*errands, thought) for turn in (text, "好。")))
    day, week = (machine.run("report", when).split("## 对话精选")[1] for when in ("today", "week"))
    assert (day.count("\n> "), week.count("\n> ")) == (10, 7) and thought in week
