import re

from tests.support.reviewer import submit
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


def test_the_highlights_of_a_diary_are_thoughts_and_no_errands(machine):
    errands = [f"请把第{n}家门店的茶叶清单按产地分成三组，再各写一句介绍" for n in range(9)]
    thought = "我发现顾客其实不看介绍，因为他们都是听店员推荐才买的"
    machine.say("a", *(turn for text in (*errands, thought) for turn in (text, "好。")))
    day, week = (machine.run("report", when).split("## 对话精选")[1] for when in ("today", "week"))
    assert (day.count("\n> "), week.count("\n> ")) == (1, 1) and thought in day
    assert len(machine.json("highlights")["items"]) == 10


def test_a_quiet_day_gathers_its_empty_headings_and_names_nothing_after_an_acknowledgement(machine):
    machine.run("config", "score.listed", "0")
    machine.say("a", "好的", "嗯。", "谢谢", "不客气。")
    machine.say("b", "可以", "嗯。", "春茶礼盒的报价单怎么排版", "好。", at="2026-07-31T10:00")
    page = machine.run("report")
    assert re.findall(r"^- \d\d:\d\d (\S+)", page, re.MULTILINE) == ["春茶礼盒的报价单怎么排版"]
    assert "「好的」" not in page and "无。" not in page
    assert (
        page.count("\n## ") == 3 and "## 对话洞察 · 重复模式 / 主题聚类 · 知识提取 · 下一步最小行动 · 对话精选" in page
    )


def test_a_review_gives_the_day_its_line_subjects_and_next_step_without_untyped_turns(machine):
    machine.say("a", "春茶礼盒的报价单怎么排版", "好。", "礼盒的价格再加一列含税价", "好。")
    machine.say("b", "我觉得今天的门店晨报应该发了，因为已经到了发送的时间", "已发。", at="2026-07-31T10:00")
    assert "2 段对话，3 轮" in machine.run("report") and machine.json("highlights")["items"]
    submit(
        machine,
        machine.json("review", "today"),
        subjects=[{"title": "春茶报价", "turns": [1, 2]}],
        work=[{"text": "礼盒报价单", "state": "doing", "next": "等包装厂回价", "turns": [1, 2]}],
        days=[{"text": "给春茶礼盒做报价单", "turns": [1]}],
        untyped=[3],
    )
    page = machine.run("report")
    assert "\n给春茶礼盒做报价单\n" in page and "1 段对话，2 轮，最多的是「春茶报价」" in page and "晨报" not in page
    assert "礼盒报价单：等包装厂回价" in page.split("## 下一步最小行动")[1]
    assert "07-31 给春茶礼盒做报价单" in machine.run("report", "week")
    assert [topic["label"] for topic in machine.json("topics")["items"]] == ["春茶报价"]
    assert [turn["dropped_by"] for turn in machine.json("highlights", "--dropped")["items"]] == ["untyped"]


def test_a_decision_is_settled_as_of_its_day_and_its_course_is_in_the_trajectory(machine):
    machine.say("a", "年会就去杭州办", "好。", at="2026-07-29T09:00")
    machine.say("b", "还是改到苏州办吧", "好。", at="2026-07-30T09:00")
    decided = [
        {"kind": "decision", "turn": 1, "quote": "年会就去杭州办", "text": "年会在杭州办"},
        {"kind": "decision", "turn": 2, "quote": "改到苏州办", "text": "年会在苏州办", "replaces": 1},
    ]
    submit(machine, machine.json("review", "week"), insights=decided)
    day, week = (machine.run("report", when).split("定下：")[1].split("- 接下来")[0] for when in ("2026-07-29", "week"))
    assert day.startswith("年会在杭州办 · ") and "杭州" in machine.run("show", day.split()[-1])
    assert week.startswith("年会在苏州办 · ") and "杭州" not in week
    course = machine.run("report", "--trajectory")
    assert course.count("\n## ") == 1 and course.index("已被取代") < course.index("年会在苏州办")


def test_a_guessed_decision_that_needs_its_conversation_is_not_settled(machine):
    machine.say("a", "礼盒用哪种包装", "1. 纸盒 2. 铁罐，选哪个？", "2", "好，就用铁罐。")
    assert any(insight["kind"] == "decision" for insight in machine.json("insights")["items"])
    assert "「2」" not in machine.run("report")


def test_an_earlier_diary_tells_a_returning_trouble_as_it_stood_then(machine):
    for day, said in ((28, PRINTER[0]), (29, PRINTER[1]), (30, "换了端口，打印机好了")):
        machine.say(f"d{day}", said, PRINTER_ADVICE, at=f"2026-07-{day}T09:00")
    trouble = {"title": "前台打印机掉线", "status": "resolved", "turns": [1, 2, 3], "fix": 3}
    submit(machine, machine.json("review", "week"), troubles=[trouble])
    page = machine.run("report", "2026-07-29")
    assert "共 2 次，7 天内 2 次 · 未解决" in page and "已解决" not in page
