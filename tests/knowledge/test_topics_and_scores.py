import pytest

from tests.support.machine import tool
from tests.support.talk import invoices_fail, on, printer_fails


def score(machine, session):
    return machine.json("show", session, "--score")["score"]


def points(machine, session):
    return {signal["name"]: signal["points"] for signal in score(machine, session)["signals"]}


def test_topics_are_named_by_their_items_with_the_largest_first(machine):
    printer_fails(machine, 26, 27, 28, then=("这个还是不行，这个还是不行",))
    invoices_fail(machine, 29, 30)
    printer, invoices = machine.json("topics")["items"]
    assert (printer["sessions"], invoices["sessions"]) == (["day26", "day27", "day28"], ["day29", "day30"])
    assert "打印" in printer["label"] and "发票" in invoices["label"]
    machine.run("mark", printer["id"], "rename", "前台打印机")
    machine.run("mark", invoices["id"], "dismiss")
    assert [topic["label"] for topic in machine.json("topics")["items"]] == ["前台打印机"]


def test_topics_keep_to_the_period(machine):
    printer_fails(machine, 21, 22, 28)
    invoices_fail(machine, 29, 30)
    assert [topic["sessions"] for topic in machine.json("topics", "上周")["items"]] == [["day21", "day22"]]


def test_small_talk_is_no_topic(machine):
    on(machine, 30, "这个还是那个", "都可以。", "好的，谢谢")
    assert machine.json("topics")["items"] == []


@pytest.mark.parametrize(
    ("signal", "turns"),
    [
        ("outputs", ["做一张排班表", *tool("Write", file_path="排班表.xlsx")]),
        ("decisions_and_lessons", ["我决定用飞书做排班表"]),
        ("decisions_and_lessons", ["这次的教训是改表之前一定要先备份"]),
        ("struggle", ["打印机又连不上了"]),
        ("remember", ["记住，仓库在三楼"]),
    ],
)
def test_each_signal_has_its_name(machine, signal, turns):
    on(machine, 30, *turns)
    assert {name for name, value in points(machine, "day30").items() if value} == {signal, "depth"}


def test_a_failed_write_is_no_output(machine):
    on(machine, 30, "做一张排班表", *tool("Write", "permission denied", file_path="排班表.xlsx"))
    assert points(machine, "day30")["outputs"] == 0


def test_sessions_fall_into_three_tiers(machine):
    on(machine, 28, "你好", "你好！")
    on(machine, 29, "做一张排班表", *tool("Write", file_path="排班表.xlsx"), "做好了。")
    printer_fails(
        machine, 30, then=("好了，能打印了", "好。", "这次的教训是打印机一定要用固定地址", "对。", "记住这个端口")
    )
    scores = [score(machine, f"day{day}") for day in (28, 29, 30)]
    assert [entry["tier"] for entry in scores] == ["skipped", "listed", "detailed"]
    assert scores[0]["score"] < 0.3 <= scores[1]["score"] < 0.6 <= scores[2]["score"] <= 1


def test_weights_and_thresholds_are_settings_and_the_explanation_names_them(machine):
    on(machine, 30, "记住，仓库在三楼")
    before = score(machine, "day30")
    assert before["score"] == pytest.approx(sum(points(machine, "day30").values()))
    assert "score.remember" in machine.run("show", "day30", "--score")
    machine.run("config", "score.remember", "0")
    assert score(machine, "day30")["score"] < before["score"]
    machine.run("config", "score.detailed", "0.05")
    assert score(machine, "day30")["tier"] == "detailed"
