import pytest

from tests.support.machine import message
from tests.support.reviewer import submit

FILLER = "".join(f"第{number}家门店位于城东，营业面积和去年持平。" for number in range(40))


def shown(machine):
    return machine.json("review")["exchanges"]


@pytest.mark.parametrize(
    "before",
    [
        '@"D:\\' + "很长的文件夹名字\\" * 60 + '排班.xlsx" ',
        f"<selection_quote>{FILLER * 8}</selection_quote>",
    ],
    ids=["path", "selection"],
)
def test_the_request_survives_what_stands_before_it(machine, before):
    machine.say("a", f"{before}把夜班单独列一张表", "好。")
    [exchange] = shown(machine)
    assert exchange["said"].endswith("把夜班单独列一张表") and len(exchange["said"]) < 100


def test_a_long_brief_keeps_the_request_in_its_middle_and_is_not_called_pasted(machine):
    machine.say("a", f"下面是背景：\n{FILLER}以后金额一律保留两位小数。{FILLER}", "好。")
    [exchange] = shown(machine)
    assert "以后金额一律保留两位小数。" in exchange["said"]
    assert "粘贴" not in exchange["said"] and len(exchange["said"]) < len(FILLER)


def test_a_reply_keeps_its_outcome_before_its_offers(machine):
    outcome = f"{FILLER[:300]}导出失败，原因是文件被占用。{FILLER[300:500]}"
    later = (message("assistant", text) for text in (outcome, "如果还有需要，随时告诉我。"))
    machine.say("a", "导出排班表", "让我先看看。", *later)
    [exchange] = shown(machine)
    assert "导出失败，原因是文件被占用。" in exchange["reply"] and "随时告诉我" not in exchange["reply"]


@pytest.mark.parametrize(
    ("reply", "said"),
    [
        ("选哪个？\n1. 导出表格\n2. 打印出来", "2〔指的是：2. 打印出来〕"),
        ("已经做完：\n1. 导出表格\n2. 打印出来", "2"),
        ("格式：\n1. 表格\n2. 图片\n发给谁？\n1. 店长\n2. 财务", "2"),
    ],
)
def test_a_bare_number_is_explained_only_when_one_offer_fits(machine, reply, said):
    machine.say("a", "把排班表弄出来", reply, "2", "好。")
    assert shown(machine)[1]["said"] == said


def test_a_fix_in_an_older_conversation_comes_after_its_problem(machine):
    fixed = message("user", "打印机好了", at="2026-07-30T11:00")
    machine.say("a", "看看排班表", "好。", fixed, at="2026-07-30T09:00")
    machine.say("b", "打印机脱机了", "重启试试。", at="2026-07-30T10:00")
    assert [exchange["said"] for exchange in shown(machine)] == ["看看排班表", "打印机脱机了", "打印机好了"]


def test_an_item_from_after_the_batch_is_marked_as_later(machine):
    machine.say("a", "打印机脱机了", "重启试试。", at="2026-07-28T09:00")
    machine.say("b", "打印机又脱机了", "换根线。", at="2026-07-30T09:00")
    trouble = {"title": "打印机脱机", "turns": [1], "status": "open"}
    submit(machine, machine.json("review", "2026-07-30"), troubles=[trouble])
    assert "[后来] [open] 打印机脱机" in machine.run("review")


def test_the_words_between_two_paths_are_kept(machine):
    machine.say("a", "把D:\\门店\\七月\\排班里的表复制到/srv/share/july/排班", "好。")
    assert shown(machine)[0]["said"] == "把…\\排班里的表复制到…/排班"
