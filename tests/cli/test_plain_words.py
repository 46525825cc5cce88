"""Commands understand what a person would naturally type, and answer in words that are true."""

import pytest


@pytest.mark.parametrize("word", ["help", "帮助"])
def test_help_is_a_word_too(machine, word):
    assert machine.run(word) == machine.run("--help")
    assert machine.run(word, "mark") == machine.run("mark", "--help")


@pytest.mark.parametrize("command", ["ask", "insights", "recurring"])
def test_a_period_is_written_directly(machine, command):
    refused = machine.invoke(command, "--when", "上周")
    assert refused.exit_code == 2 and "时间直接写" in refused.stderr and "是不是想用" not in refused.stderr


def test_a_note_without_a_kind_is_shown_how(machine):
    refused = machine.invoke("note", "记得订蛋糕")
    assert 'convkb note 待办 "记得订蛋糕"' in refused.stderr and "counter_evidence" not in refused.stderr


def test_a_note_takes_a_due_day_in_words_and_keeps_one_id(machine):
    id_ = machine.run("note", "待办", "订蛋糕", "--detail", "due=8月10号").split()[0]
    assert id_ in machine.run("insights")
    machine.run("mark", id_, "完成")
    assert machine.rows("SELECT due, status FROM v_insights") == [("2026-08-10", "done")]


def test_a_cycle_by_hand_claims_neither_news_nor_a_schedule(machine):
    machine.say("s1", "把讲义排好版", "好的。")
    machine.run("ingest")
    assert "这次处理了 2 条消息" in machine.run("cycle")
    assert "上次整理在" in machine.invoke("doctor").stdout


def test_forget_names_an_untitled_conversation_in_words(machine):
    session = "0b1c2d3e-0000-4000-8000-123456789abc"
    machine.say(session, "把讲义排好版", "好的。")
    shown = machine.invoke("forget", session).stdout
    assert "把讲义排好版" in shown and session not in shown


def test_a_later_fix_settles_the_earlier_complaints_and_is_quoted_as_prose(machine):
    machine.say("first", "投影仪又连不上了，一直黑屏", "重启试试。", at="2026-07-27T09:00")
    advice = "换一根投影仪的线\n\n| 接口 | 状态 |\n|---|---|\n| HDMI | 松了 |"
    machine.say("second", "投影仪又连不上了，还是黑屏", advice, "好了，解决了，谢谢", "不客气。")
    assert {item["status"] for item in machine.json("insights", "--kind", "pain")["items"]} == {"done"}
    listed = machine.run("recurring")
    assert "HDMI 松了" in listed and "|" not in listed


def test_a_diary_drops_paste_tags(machine):
    said = "我决定讲义改用这个版式，因为学生说字太小看不清楚 <long_text_quote>正文四号字</long_text_quote>"
    machine.say("s1", said, "好的。")
    machine.run("config", "score.listed", "0")
    machine.run("config", "score.detailed", "1")
    page = machine.run("report", "today")
    assert "正文四号字" in page and "long_text_quote" not in page


def test_a_list_setting_says_what_it_lost(machine):
    assert machine.json("config", "sources.exclude_projects", "私人、日记")["settings"] == {
        "sources.exclude_projects": ["私人", "日记"]
    }
    assert "原来的 私人 不在" in machine.invoke("config", "sources.exclude_projects", "日记,财务").stderr


def test_kinds_and_days_can_be_named_in_everyday_words(machine):
    machine.run("note", "教训", "发票要当天扫描", "--date", "昨天")
    machine.run("note", "决定", "年会去杭州办")
    assert "发票" in machine.run("insights", "yesterday", "--kind", "教训")
    assert "年会" in machine.run("insights", "--kind", "decision")
    assert machine.invoke("report", "--date", "上周").exit_code == 2


def test_forget_says_which_days_it_took_a_phrase_for(machine):
    assert "2026-07-20 ~ 2026-07-26" in machine.run("forget", "--when", "上周")
