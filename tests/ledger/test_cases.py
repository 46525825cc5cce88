"""Single cases of the ledger: corrections, reviews and the queue."""

from tests.support.reviewer import ALL_TIME, review, submit
from tests.support.talk import on, printer_fails, recurring


def troubles(machine):
    return machine.rows("SELECT title, status, occasions FROM v_troubles ORDER BY first_seen")


def test_a_name_stays_with_the_rest_when_the_first_occasion_is_split_off(machine):
    printer_fails(machine, 20, 22, 24)
    (trouble,) = recurring(machine)
    machine.run("mark", trouble["id"], "rename", "前台打印机")
    machine.run("mark", trouble["messages"][0], "split")
    assert [(title == "前台打印机", occasions) for title, _, occasions in troubles(machine)] == [(False, 1), (True, 2)]
    assert "前台打印机" in machine.run("show", trouble["id"])


def test_both_halves_of_a_finished_trouble_are_finished(machine):
    printer_fails(machine, 20, 22, 24)
    (trouble,) = recurring(machine)
    machine.run("mark", trouble["id"], "done")
    machine.run("mark", trouble["messages"][-1], "split")
    assert [status for _, status, _ in troubles(machine)] == ["resolved", "resolved"]


def test_a_split_is_undone(machine):
    printer_fails(machine, 20, 22, 24)
    (trouble,) = recurring(machine)
    before = troubles(machine)
    machine.run("mark", trouble["messages"][-1], "split")
    machine.run("mark", trouble["id"], "undo")
    assert troubles(machine) == before


def test_finishing_and_reopening_gives_back_the_state_before(machine):
    on(machine, 20, "帮我排春季课表", "下周排。", "考勤机没数据了", "我查一下。")
    stored = review(
        machine,
        work=[{"text": "春季课表", "turns": ["课表"], "state": "next"}],
        troubles=[{"title": "考勤机没数据", "turns": ["考勤机"], "status": "unknown"}],
    )
    for key in stored["work"] + stored["troubles"]:
        machine.run("mark", key, "done")
        machine.run("mark", key, "reopen")
    assert machine.rows("SELECT state FROM v_work") == [("next",)]
    assert troubles(machine) == [("考勤机没数据", "unknown", 1)]


def test_a_renamed_trouble_is_asked_for_by_its_new_name(machine):
    printer_fails(machine, 20, 22)
    machine.run("mark", recurring(machine)[0]["id"], "rename", "前台那台老爷机")
    assert "打印机" in machine.run("ask", "老爷机")


def test_an_empty_review_leaves_what_the_person_asked_to_be_remembered(machine):
    on(machine, 20, "记住，以后排班表都发群里", "好的。")
    submit(machine, machine.json("review", *ALL_TIME), rules=[], insights=[])
    assert machine.rows("SELECT line, state FROM v_rules") == [("以后排班表都发群里", "in force")]


def test_a_rule_outlives_one_of_the_conversations_that_state_it(machine):
    for day in (20, 21, 22):
        machine.say(f"notice{day}", "以后写通知，日期都要带上星期", "好的。", at=f"2026-07-{day}T09:00")
    review(machine, rules=[{"text": "写通知时日期带上星期", "turns": ["通知"]}])
    machine.run("forget", "notice20", "--yes")
    assert machine.rows("SELECT state, times_said FROM v_rules") == [("in force", 2)]


def test_a_private_todo_stays_out_of_the_weekly_report(machine):
    on(machine, 28, "提醒我去医院复查", "好的。", "提醒我把报价单发给客户", "好的。")
    todos = [{"turn": 1, "quote": "去医院复查", "minor": True}, {"turn": 2, "quote": "把报价单发给客户"}]
    submit(machine, machine.json("review", *ALL_TIME), insights=[todo | {"kind": "todo"} for todo in todos])
    assert "复查" in machine.run("ask", "我有哪些待办") and "复查" not in machine.run("report", "week", "--brief")


def test_a_queue_that_is_judged_in_slices_gives_the_same_items(machine, monkeypatch):
    machine.live("teacher")
    machine.run("ingest")
    everything = "SELECT key, wording, state, occasions FROM items ORDER BY key"
    whole = machine.rows(everything)
    monkeypatch.setattr("convkb.mining.pipeline.QUEUE_SLICE", 20)
    machine.run("ingest", "--rebuild")
    assert len(whole) > 10 and machine.rows(everything) == whole
