"""Sessions as they really go: preambles, stock phrases, and several subjects in one conversation."""

from tests.support.machine import message, tool

FOOTER = "\n\n| 项目 | 状态 |\n|---|---|\n| 原件 | 未改动 |\n\n> 温馨提示：建议先备份原件，成果已放在工作目录。"


def work(request, answer):
    return message("user", request), message("assistant", "我先看看。"), message("assistant", answer + FOOTER)


def test_stock_phrases_of_the_assistant_join_no_problems(machine):
    troubles = [
        "打印机连不上",
        "邮箱登录不了",
        "报销单传不上去",
        "投影没有信号",
        "考勤机读不出指纹",
        "网盘打不开",
        "麦克风没声音",
    ]
    for day, trouble in enumerate(troubles, 20):
        machine.say(f"s{day}", *work(f"{trouble}，烦死了", "可能是设置的问题。"), at=f"2026-07-{day}T09:00")
    assert machine.json("recurring")["items"] == []


def test_finishing_something_else_does_not_fix_a_problem(machine):
    machine.say(
        "a",
        *work("打印机今天又连不上了", "可能是地址变了，请网管固定 IP。"),
        *work("先不管了。帮我搭个明年预算表的框架", "预算分收入、人工和房租三块。"),
        message("user", "招聘的事搞定了，新店长下周入职"),
    )
    (problem,) = machine.json("ask", "今天卡在哪")["items"]
    assert (problem["status"], problem["fix"]) == ("open", [])
    assert "打印机" in problem["quotes"][0]["text"]


def test_the_answer_is_quoted_and_not_the_preamble(machine):
    machine.say("a", *work("毛利率和净利率差在哪", "前者只扣进货成本，后者还扣房租、人工和税。"))
    assert "进货成本" in machine.json("ask", "毛利率是什么")["items"][0]["quotes"][1]["text"]


def test_every_subject_of_a_session_is_in_what_i_did(machine):
    machine.say(
        "a",
        *work("帮我把门店销售数据整理成周报", "五家门店合计四十二万。"),
        *work("换个事，元旦想带爸妈去泉州，帮我排个行程", "第一天开元寺，第二天海交馆。"),
    )
    (session,) = machine.json("ask", "今天干了啥")["items"]
    assert [quote["text"][:3] for quote in session["quotes"] if quote["role"] == "assistant"] == ["五家门", "第一天"]


def test_minutes_and_text_to_translate_are_not_the_persons_words(machine):
    minutes = "整理成会议纪要\n王总：明年决定关掉城北店，一直亏损。\n"
    minutes += "小周：报销系统老是崩溃，没法用。\n老刘：我喜欢用飞书，以后都用飞书吧。"
    machine.say("a", minutes, "好的。", "翻译成英文：这个产品有问题，无法正常使用，我们决定退货")
    assert machine.json("insights")["items"] == []


def test_a_written_file_is_found_by_its_name(machine):
    machine.say("a", "帮我做年终汇报", *tool("Write", file_path="D:/汇报/述职.pptx"), "做好了。")
    assert "述职.pptx" in machine.json("search", "述职.pptx")["items"][0]["snippet"]


def test_a_note_that_cites_no_message_answers_a_question(machine):
    machine.say("a", "你好")
    machine.run("note", "preference", "邮件落款用林经理")
    assert machine.json("ask", "邮件落款用什么")["items"][0]["quotes"][0]["text"] == "邮件落款用林经理"
