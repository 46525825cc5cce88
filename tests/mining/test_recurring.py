"""Subjects that return, and statements that close or replace each other."""

import pytest

from tests.support.talk import PRINTER_ADVICE, found, invoices_fail, on, printer_fails, recurring


def groups(machine):
    return sorted(item["source_sessions"] for item in recurring(machine))


def test_a_pain_in_several_sessions_is_one_item_with_title_and_quotes(machine):
    printer_fails(machine, 27, 28, 29)
    assert machine.json("recurring")["schema"] == "recurring-need/v1"
    [item] = recurring(machine)
    assert (item["kind"], item["status"], item["frequency"], item["priority"]) == ("pain", "open", 3, "high")
    assert (item["first_seen"][:10], item["last_seen"][:10]) == ("2026-07-27", "2026-07-29")
    assert "打印机" in item["text"]
    typed = [quote["text"] for quote in item["quotes"] if quote["role"] == "user"]
    assert set(typed) <= set(machine.texts()) and len(typed) == 3
    assert machine.rows("SELECT kind, session_count FROM v_recurring") == [("pain", 3)]


def test_repeating_oneself_in_one_session_is_not_recurring(machine):
    printer_fails(machine, 27, then=("打印机还是脱机", PRINTER_ADVICE, "打印机又脱机了"))
    assert recurring(machine) == []


def test_complaint_words_link_nothing(machine):
    for day, thing in ((27, "打印机"), (28, "工资表"), (29, "剪映字幕")):
        on(machine, day, f"{thing}又报错了，还是不行", "我来看看原因。", "还是不行，又失败了")
    assert recurring(machine) == []


def test_one_subject_is_linked_in_different_words(machine):
    on(machine, 27, "导出的表格打开全是乱码", "CSV 的编码不对，Excel 需要带 BOM 的 UTF-8。", title="CSV 乱码")
    on(machine, 29, "客户说我发的文件里中文都成了问号", "这是 CSV 编码问题，存成带 BOM 的 UTF-8，Excel 就不会乱码。")
    printer_fails(machine, 28)
    assert groups(machine) == [["day27", "day29"]]


def test_a_session_on_two_subjects_joins_both(machine):
    printer_fails(machine, 27)
    invoices_fail(machine, 28)
    turn = ("另外，发票导出又失败了，发票全是乱码", "原因可能是发票文件的编码不对，导出时请选 UTF-8。")
    on(machine, 29, "打印机又脱机了，打印不了", PRINTER_ADVICE, *turn)
    assert groups(machine) == [["day27", "day29"], ["day28", "day29"]]


@pytest.mark.parametrize(
    ("kind", "first", "second"),
    [
        ("topic", "讲讲宋代汝窑瓷器的釉色", "再介绍一下汝窑瓷器的开片和釉色"),
        ("need", "要是能自动把发票汇总成表格就好了", "真希望有个工具能自动汇总发票"),
        ("intent", "我打算开始学日语五十音", "我计划下个月开始学日语，先背五十音"),
    ],
)
def test_what_returns_without_hurting_is_no_pain(machine, kind, first, second):
    on(machine, 27, first, "好的。")
    on(machine, 29, second, "好的。")
    assert [item["kind"] for item in recurring(machine)] == [kind]


def test_the_same_opening_request_is_a_signal(machine):
    for day in (13, 20, 27):
        on(machine, day, "把本周的销售数据汇总成周报", "销售周报已生成。")
    assert [(item["signal"], item["vfm_hint"]) for item in recurring(machine)] == [("first_query_intent", "skill")]


@pytest.mark.parametrize(("days", "is_high"), [((24, 27, 30), True), ((29, 30), False), ((10, 20, 30), False)])
def test_three_sessions_within_seven_days_are_high_priority(machine, days, is_high):
    printer_fails(machine, *days)
    assert [item["priority"] == "high" for item in recurring(machine)] == [is_high]


def test_the_score_is_recency_times_frequency(machine):
    printer_fails(machine, 5, 6)
    invoices_fail(machine, 29, 30)
    recent, old = recurring(machine)
    assert "发票" in recent["text"] and recent["recency_weight"] > old["recency_weight"]
    assert old["score"] == pytest.approx(old["recency_weight"] * old["frequency"], abs=0.01)
    machine.now = "2026-08-15T09:00:00+08:00"
    assert [item["id"] for item in recurring(machine)] == [recent["id"]]


def test_an_item_opens_is_resolved_and_comes_back_under_one_id(machine):
    printer_fails(machine, 20, 21)
    [opened] = recurring(machine)
    printer_fails(machine, 22, then=("改成固定 IP 以后好了，能打印了",))
    [resolved] = recurring(machine)
    assert PRINTER_ADVICE in [quote["text"] for quote in resolved["fix"]]
    printer_fails(machine, 30)
    [back] = recurring(machine)
    life = [(item["id"], item["status"], item["comebacks"]) for item in (opened, resolved, back)]
    assert life == [(opened["id"], "open", 0), (opened["id"], "resolved", 0), (opened["id"], "open", 1)]
    assert "复发" in machine.run("recurring")
    machine.run("ingest", "--rebuild")
    assert recurring(machine) == [back]


def test_an_id_still_resolves_when_older_history_arrives(machine):
    printer_fails(machine, 28, 29)
    [before] = recurring(machine)
    printer_fails(machine, 10)
    [after] = recurring(machine)
    assert after["frequency"] == 3 and machine.json("show", before["id"])["id"] == after["id"]


@pytest.mark.parametrize(
    ("todo", "later", "status"),
    [
        ("提醒我周五前把房租交了", "房租已经交了", "done"),
        ("提醒我周五前把房租交了", "房租还没交", "open"),
        ("提醒我周五前把房租交了", "房租交了吗", "open"),
        ("提醒我周五前把房租交了", "合同已经寄出去了", "open"),
        ("提醒我周五前把房租交了", "水费已经交了", "open"),
        ("待办：把合同寄给客户", "合同寄出去了", "done"),
        ("Remind me to renew the domain", "I renewed the domain, that's done", "done"),
    ],
)
def test_a_todo_closes_when_it_is_done_and_only_then(machine, todo, later, status):
    on(machine, 27, todo, "好的。")
    assert found(machine, "todo")[0]["status"] == "open"
    on(machine, 29, later, "好的。")
    assert found(machine, "todo")[0]["status"] == status


def test_the_end_of_a_trouble_finishes_no_todo_on_the_same_thing(machine):
    on(machine, 27, "待办：给打印机换硒鼓", "好的。")
    on(machine, 29, "打印机又卡纸了，一直报错", "打开后盖，把纸抽出来。", "好了，正常了", "好的。")
    assert found(machine, "todo")[0]["status"] == "open"


def test_a_todo_is_due_counting_from_when_it_was_said(machine):
    on(machine, 20, "提醒我周五前把房租交了")
    assert found(machine, "todo")[0]["due"] == "2026-07-24"


def test_what_was_done_before_does_not_close_a_later_todo(machine):
    on(machine, 2, "房租已经交了")
    on(machine, 27, "提醒我周五前把房租交了")
    assert found(machine, "todo")[0]["status"] == "open"


@pytest.mark.parametrize(
    ("first", "later", "status"),
    [
        ("那就用飞书做排班表吧", "排班表不用飞书了，改用钉钉", "superseded"),
        ("那就用飞书做排班表吧", "年会就定在杭州吧", "open"),
        ("我决定排班表用飞书做", "排班表不用飞书了，决定改用钉钉", "superseded"),
        ("那就用飞书做排班表吧", "报销单就用飞书审批吧", "open"),
        ("我决定排班表用飞书做", "我决定年会去杭州办", "open"),
        ("我决定排班表用飞书做", "我决定报销单用飞书审批", "open"),
    ],
)
def test_a_later_decision_supersedes_only_on_the_same_subject(machine, first, later, status):
    on(machine, 20, first, "好的。")
    on(machine, 28, later, "好的。")
    assert [decision["status"] for decision in found(machine, "decision", "--all")] == [status, "open"]


@pytest.mark.parametrize("first", ["那就用飞书做排班表吧", "我决定排班表用飞书做"])
def test_a_decision_that_arrives_late_is_still_the_earlier(machine, first):
    on(machine, 28, "排班表不用飞书了，决定改用钉钉")
    machine.run("ingest")
    on(machine, 20, first)
    assert [decision["status"] for decision in found(machine, "decision", "--all")] == ["superseded", "open"]


def test_a_question_asked_again_and_again_is_flagged(machine):
    on(machine, 26, "复利和单利有什么区别？", "复利会把利息计入本金。")
    assert "需要专门重讲" not in machine.run("insights")
    on(machine, 28, "复利和单利到底有什么区别，我还是不懂", "复利是利滚利。")
    on(machine, 30, "再问一下，单利和复利的区别是什么？", "单利只按本金计息。")
    assert machine.run("insights").count("需要专门重讲") == 1


def test_similar_insights_are_shown_once(machine):
    on(machine, 28, "以后周报都用表格，不要写长段落")
    on(machine, 30, "以后周报都用表格，别写长段落")
    assert len(found(machine, "preference")) == 2
    assert machine.run("insights", "--kind", "preference").count("周报都用表格") == 1


def test_a_fix_told_without_a_word_for_one_counts_when_the_assistant_confirms_it(machine):
    printer_fails(machine, 20, 21)
    printer_fails(machine, 22, then=("连打三十页，页页齐整", "太好了，那就不用换机器。"))
    assert [item["status"] for item in recurring(machine)] == ["resolved"]
