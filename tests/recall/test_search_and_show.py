import re

import pytest

from tests.support.machine import tool, write_lines
from tests.support.talk import found, invoices_fail, on, printer_fails, recurring


def sessions(machine, *call):
    return [hit["session"] for hit in machine.json("search", *call)["items"]]


@pytest.mark.parametrize("word", ["税", "发票", "增值税发票", "發票", "excel", "ＥＸＣＥＬ", "用Excel整理", "“发票”"])
def test_a_word_is_found_inside_a_sentence_and_marked(machine, word):
    on(machine, 29, "明天出发，票还没买")
    on(machine, 30, "我想用Excel整理增值税发票")
    [hit] = machine.json("search", word)["items"]
    [(start, end)] = hit["marks"]
    assert hit["session"] == "day30" and len(hit["snippet"][start:end]) == len(word.strip("“”"))


def test_all_words_must_occur_and_the_densest_message_comes_first(machine):
    on(machine, 27, "发票报销，发票要贴好")
    on(machine, 28, "今天先开会再整理仓库，" * 10 + "顺便把发票拿去报销")
    on(machine, 29, "发票放哪了")
    assert sessions(machine, "发票", "报销") == ["day27", "day28"]


def test_a_snippet_shows_a_match_deep_in_a_message(machine):
    on(machine, 30, "今天先开会再整理仓库，" * 200 + "顺便找发票")
    [hit] = machine.json("search", "发票")["items"]
    assert "发票" in hit["snippet"] and len(hit["snippet"]) < 200


def test_filters_narrow_by_time_project_source_and_role(machine):
    on(machine, 21, "发票放哪了", "在抽屉里。", project="财务")
    on(machine, 29, "帮我找找", *tool("Read", "找不到发票.pdf", file_path="a.pdf"), "发票在柜子里。", project="行政")
    about = {"type": "user", "uuid": "0123456789-abcdef", "sessionId": "other", "cwd": "/家里"}
    record = about | {"timestamp": "2026-07-30T01:00:00.000Z", "message": {"role": "user", "content": "发票丢了"}}
    write_lines(machine.path / ".claude" / "projects" / "home" / "other.jsonl", [record])
    for options, expected in {
        "--when 上周": ["day21"],
        "--when 2026-07-30": ["other"],
        "--project 财务": ["day21"],
        "--source claude": ["other"],
        "--role assistant": ["day29"],
        "--role tool": ["day29"],
        "--role user --source workbuddy": ["day21"],
        "--project 财务 --when 本周": [],
    }.items():
        assert sessions(machine, "发票", *options.split()) == expected, options


def test_a_limit_says_that_there_is_more(machine):
    for day in (28, 29, 30):
        on(machine, day, "发票放哪了")
    assert len(sessions(machine, "发票", "--limit", 2)) == 2
    assert "--limit" in machine.run("search", "发票", "--limit", 2)
    assert "--limit" not in machine.run("search", "发票", "--limit", 3)


def test_search_is_literal(machine):
    on(machine, 29, "我在学 C++ 和 node.js")
    on(machine, 30, "维生素 C 一天吃多少")
    assert sessions(machine, "c++") == sessions(machine, "node.js") == ["day29"]
    for odd in ("", "？？", '"', "*", "维生素 OR node", "NEAR(a b)", "%", "ab\0cd", "'; DROP TABLE messages; --", "😀"):
        assert sessions(machine, odd) == [], odd


def test_parts_of_words_come_after_whole_words_and_keep_to_the_filters(machine):
    on(machine, 27, "把 mail 地址发我")
    on(machine, 28, "Foxmail 收不到信", project="行政")
    on(machine, 29, "存一下", *tool("Write", file_path="/a/hotmail_list.txt"), "存好了。")
    assert sessions(machine, "mail") == ["day27", "day29", "day28"]
    assert sessions(machine, "mail", "收不到") == sessions(machine, "mail", "--project", "行政") == ["day28"]
    assert sessions(machine, "ail_l") == ["day29"] and sessions(machine, "fox_ail") == []
    assert machine.json("search", "mail", "--limit", 2)["has_more"]


def test_a_turn_that_was_set_aside_as_clockwork_is_found_once_and_not_as_ones_own(machine):
    for half_hours in range(10):
        at = f"2026-07-29T{9 + half_hours // 2:02}:{half_hours % 2 * 30:02}"
        machine.say(
            f"poll{half_hours}", "看一下收件箱里有没有供应商的新邮件，有的话把主题和发件人列出来", "没有。", at=at
        )
    [hit] = machine.json("search", "供应商")["items"]
    assert (hit["session"], hit["role"]) == ("poll9", "program") and machine.texts() == []
    assert "自动发送" in machine.run("search", "供应商") and not sessions(machine, "供应商", "--role", "user")


def test_powerbi_finds_power_bi(machine):
    on(machine, 30, "用 Power BI 做一个销售看板")
    assert sessions(machine, "powerbi") == ["day30"]
    assert machine.json("ask", "powerbi")["items"][0]["sessions"] == ["day30"]


def test_power_bi_finds_powerbi(machine):
    on(machine, 30, "用PowerBI做一个销售看板")
    assert [item["sessions"] for item in machine.json("ask", "Power BI")["items"]] == [["day30"]]


def test_nothing_found_says_which_dates_are_stored(machine):
    printer_fails(machine, 20, 28)
    for call in (("search", "骆驼"), ("ask", "上个月卡在哪")):
        assert re.search("没找到.*07-20.*07-28", machine.run(*call)), call


def test_show_prints_a_session_and_a_message_in_its_context(machine):
    turns = [f"第{number}句" for number in range(9)]
    on(machine, 30, *turns, title="数数")
    whole = machine.json("show", "day30")
    assert (whole["title"], [message["text"] for message in whole["messages"]]) == ("数数", turns)
    key = machine.json("search", "第4句")["items"][0]["message"]
    shown = machine.json("show", key[:9], "--context", 1)
    assert (shown["focus"], [message["text"] for message in shown["messages"]]) == (key, turns[3:6])
    assert re.search(r"> 07-30 09:00 我 m\w+\n  第4句", machine.run("show", key))


def test_show_takes_every_kind_of_id(machine):
    printer_fails(machine, 28, 29)
    on(machine, 30, "王姐说打印机该换了")
    pain = found(machine, "pain")[0]
    machine.run("note", "remember", "打印机的保修到年底")
    [(note,)] = machine.rows("SELECT key FROM notes")
    ids = [
        ("session", "day28"),
        ("message", pain["message"]),
        ("insight", pain["id"]),
        ("recurring", recurring(machine)[0]["id"]),
        ("entity", machine.json("show", "王姐")["id"]),
        ("note", note),
    ]
    for kind, id_ in ids:
        assert machine.json("show", id_[:9])["type"] == kind
        assert "打印" in machine.run("show", id_), kind


def test_every_id_that_is_printed_can_be_shown(machine):
    printer_fails(machine, 27, 28, then=("好了，能打印了", "好。", "记住，王姐管打印机"))
    invoices_fail(machine, 29, 30)
    calls = [
        "ask 这周卡在哪",
        "ask 这周做了什么",
        "ask 王姐",
        "search 发票",
        "insights",
        "highlights",
        "recurring",
        "topics",
    ]
    printed = {call: re.findall(r"\b[a-z][0-9a-f]{8}\b", machine.run(*call.split())) for call in calls}
    assert all(printed.values()), printed
    for id_ in {id_ for ids in printed.values() for id_ in ids}:
        assert machine.run("show", id_).strip()


def test_an_ambiguous_beginning_lists_what_it_may_mean(machine):
    machine.say("abcdef-1", "甲")
    machine.say("abcdef-2", "乙")
    result = machine.invoke("show", "abcdef")
    assert result.exit_code == 1 and "abcdef-1" in result.stderr and "abcdef-2" in result.stderr


@pytest.mark.parametrize("id_", ["", "m", "%%%%%", "m____", "*****"])
def test_a_wildcard_is_no_id(machine, id_):
    on(machine, 30, "发票放哪了")
    result = machine.invoke("show", id_)
    assert (result.exit_code, result.stdout) == (1, "") and "编号" in result.stderr
