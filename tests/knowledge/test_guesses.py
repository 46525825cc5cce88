"""Before a review, only what a reader can understand is listed, with a step towards a review that works."""

import pytest

from tests.support.machine import Machine
from tests.support.reviewer import review
from tests.support.talk import on

COMPLAINT = "发票导出又失败了，打开全是乱码"
CAUSE = "原因是导出文件的编码和表格软件不一致"


@pytest.fixture(scope="module")
def week(tmp_path_factory):
    machine = Machine(tmp_path_factory.mktemp("week"))
    on(machine, 27, COMPLAINT, f"抱歉。{CAUSE}。请再导出一次。")
    on(machine, 28, "还是不行", "抱歉，我再查查。", "又报错了，还是不行", "抱歉，我再排查一下。")
    on(machine, 29, "竞品的APP老是闪退，用户都说连不上蓝牙，帮我写个竞品分析", "好的，下面是竞品分析。")
    machine.say("menu", "排班表放哪", "1. 用飞书多维表格做门店排班表\n2. 打印出来", "1", "好。", at="2026-07-30T09:00")
    machine.say("step", "然后呢", "A. 继续\nB. 停下", "A", "好。", at="2026-07-30T15:00")
    machine.say("todos", "提醒我把合同寄给王姐", "好。", "明天提醒我", "好。", at="2026-07-31T09:00")
    return machine


def test_a_trouble_is_its_moment_and_the_vague_ones_are_only_counted(week):
    screen = week.run("ask", "这周卡在哪")
    assert screen.count("发票导出") == 1 and f"助手「{CAUSE}」" in screen
    assert "另有 2 处像是不顺" in screen and "还是不行" not in screen and "竞品" not in screen
    assert [item["title"] for item in week.json("ask", "这周卡在哪")["items"]] == [COMPLAINT]
    assert "还是不行" in week.run("ask", "--all", "这周卡在哪")


def test_a_pick_is_only_counted_and_is_listed_with_what_was_picked(week):
    assert not week.json("ask", "这周做了哪些决定")["items"]
    assert "选了「1. 用飞书多维表格做门店排班表」" in week.run("ask", "--all", "这周做了哪些决定")


def test_the_dashboard_only_counts_the_vague_troubles_too(week):
    week.run("cycle")
    page = next(week.store.rglob("dashboard.html")).read_text("utf-8").split('id="open"')[1].split('id="inbox"')[0]
    assert COMPLAINT in page and "还是不行" not in page and "还有 2 条没有列出" in page


def test_an_assistant_is_told_only_what_stands_alone(week):
    told = week.run("context", "--depth", "deep")
    assert COMPLAINT in told and "寄给王姐" in told
    assert not any(words in told for words in ("还是不行", "竞品", "明天提醒我"))


def test_the_step_is_setup_and_then_words_that_name_the_period(machine):
    on(machine, 21, COMPLAINT, "我看看。")
    assert "convkb setup" in machine.run("ask", "上周卡在哪").splitlines()[-1]
    machine.run("setup", "--yes")
    assert "整理 2026-07-20 到 2026-07-26 的对话" in machine.invoke("report", "上周", "--brief").stderr
    review(machine)
    assert not machine.json("report", "上周", "--brief")["draft"] and "整理" not in machine.run("ask", "上周卡在哪")


def test_an_assistant_is_not_named_for_what_it_may_not_see(machine):
    on(machine, 21, COMPLAINT, "我看看。")
    machine.run("setup", "--yes")
    export = machine.path / "chat.jsonl"
    export.write_text('{"role": "user", "content": "打印机坏了", "timestamp": "2026-07-22T01:00:00Z"}\n', "utf-8")
    machine.run("ingest", export)
    step = machine.run("ask", "上周卡在哪").splitlines()[-1]
    assert "review.all_apps" in step and "“整理" not in step
    machine.run("config", "local_model.enabled", "true")
    assert machine.run("ask", "上周卡在哪").endswith("convkb review --run 2026-07-20 2026-07-26\n")
