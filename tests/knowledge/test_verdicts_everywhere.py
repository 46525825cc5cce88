"""A verdict holds everywhere at once, and can be taken back exactly."""

from datetime import datetime

from tests.support.machine import message, write_lines
from tests.support.talk import invoices_fail, on, printer_fails, recurring


def summary(machine):
    return sorted((item["source_sessions"], item["status"]) for item in recurring(machine))


def test_a_merge_keeps_every_occasion_and_comes_apart_again(machine):
    printer_fails(machine, 20, 22, 24)
    invoices_fail(machine, 21, 23)
    before, (one, other) = summary(machine), (item["id"] for item in recurring(machine))
    machine.run("mark", one, "same", other)
    assert [item["frequency"] for item in recurring(machine)] == [5]
    machine.run("mark", one, "split")
    assert summary(machine) == before
    machine.run("ingest", "--rebuild")
    assert summary(machine) == before


def test_taking_a_dismissal_back_leaves_a_solved_trouble_solved(machine):
    printer_fails(machine, 20, 22)
    key = recurring(machine)[0]["id"]
    for verdict in ("done", "dismiss"):
        machine.run("mark", key, verdict)
    assert recurring(machine) == [] and machine.rows("SELECT 1 FROM v_insights WHERE kind = 'pain'") == []
    machine.run("mark", key, "reopen")
    assert summary(machine) == [(["day20", "day22"], "resolved")]


def test_splitting_off_the_first_occasion_keeps_solved_and_it_never_rejoins(machine):
    printer_fails(machine, 20, 22, 24)
    [item] = recurring(machine)
    machine.run("mark", item["id"], "done")
    machine.run("mark", item["messages"][0], "split")
    assert summary(machine) == [(["day22", "day24"], "resolved")]
    printer_fails(machine, 27)
    machine.run("ingest", "--rebuild")
    assert summary(machine) == [(["day22", "day24", "day27"], "open")]


def test_a_mark_made_while_the_clock_was_ahead_does_not_hide_a_comeback(machine):
    printer_fails(machine, 20, 22)
    key, today = recurring(machine)[0]["id"], machine.now
    machine.now = "2027-07-23T21:00:00+08:00"
    machine.run("mark", key, "done")
    machine.now = today
    printer_fails(machine, 27)
    assert recurring(machine)[0]["status"] == "open"


def test_a_declined_rule_is_gone_everywhere_in_every_wording_and_comes_back_whole(machine):
    def everywhere():
        shown = (
            machine.run(*command)
            for command in (["promote"], ["profile"], ["ask", "我有什么偏好"], ["insights", "7月"])
        )
        return ["两位小数" in text or "2位小数" in text for text in shown]

    for day, said in enumerate(("以后金额都保留两位小数", "以后金额都保留两位小数", "今后金额都要保留2位小数"), 20):
        on(machine, day, said, "好的。")
    assert all(everywhere())
    [proposal] = machine.json("promote")["proposals"]
    machine.run("mark", proposal["id"], "accept")
    assert "小数" in machine.run("context")
    machine.run("mark", proposal["id"], "dismiss")
    assert not any(everywhere()) and "小数" not in machine.run("context")
    machine.run("mark", proposal["id"], "reopen")
    assert all(everywhere())


def test_a_trouble_recurs_inside_one_long_session(machine):
    turns = ("打印机又连不上了，一直显示脱机", "可能是打印机的 IP 变了。", "帮我订周五去南京的票", "订好了。")
    machine.say("chat", *turns, at="2026-07-27T09:00")
    append(machine, "打印机今天又脱机了，文件打印不出来", "2026-07-29T09:00:00+08:00")
    [item] = recurring(machine)
    assert (item["frequency"], item["source_sessions"], item["ending_unknown"]) == (2, ["chat"], True)
    assert "没再提" in machine.run("ask", "这周卡在哪") and "南京" not in machine.run("recurring")


def append(machine, text, at):
    record = message("user", text) | {
        "id": "later-0123456789abcdef",
        "timestamp": datetime.fromisoformat(at).timestamp() * 1000,
    }
    write_lines(next(machine.path.rglob("chat.jsonl")), [record], "ab")
