"""What reaches memory, strategies and the context pack as a rule, and what must not."""

import pytest

from tests.memory.test_skills import do_report
from tests.support.machine import tool

DECISION = "先不管了。春季课表帮我排一下，我决定按年级分开排，因为混在一起看不清"


def repeat(machine, text, times=3):
    for day in range(21, 21 + times):
        machine.say(f"s{day}", text, "好的。", at=f"2026-07-{day}T09:00", project=f"2026-07-{day}-09-00-00")


def pack(machine):
    return machine.json("context")["sections"]


@pytest.mark.parametrize(
    "text",
    [
        DECISION,
        "我决定不用双面打印的方案了，改成单面彩印",
        "你去看一下隔壁文件夹有什么模板，复制过来用，别每次都重新做",
        "到晚上九点以后，你才把那份通知发给我",
    ],
)
def test_an_order_or_a_decision_is_no_rule_however_often_it_is_said(machine, text):
    repeat(machine, text)
    assert machine.json("promote")["proposals"] == []


def test_the_pack_has_accepted_rules_and_decisions_without_their_chatter(machine):
    machine.say("rule", "太长了。以后通知都先写时间地点，不要超过三行", "好的。")
    machine.say("decision", DECISION, "好的。", at="2026-07-30T09:00")
    for item in machine.json("insights", "--kind", "decision", "--kind", "preference")["items"]:
        machine.run("mark", item["id"], "accept")
    sections = pack(machine)
    assert sections["rules"] == ["以后通知都先写时间地点，不要超过三行（只限 work）"]
    assert [line[:4] for line in sections["decisions"]] == ["春季课表"]


@pytest.mark.parametrize(
    ("said", "lines"),
    [
        ("以后不要自己改文件名，记住没有？", ["以后不要自己改文件名"]),
        ("写进你的记忆里，以后报价都要含税", ["以后报价都要含税"]),
        ("你记住我的以下内容", []),
        ("这个记住了吗，写到你的记忆里", []),
    ],
)
def test_a_line_stands_alone_or_is_not_proposed(machine, said, lines):
    machine.say("rule", said, "好的。")
    assert [proposal["text"] for proposal in machine.json("promote")["proposals"]] == lines


@pytest.mark.parametrize(
    ("said", "line"),
    [
        ("别给我发长图 看不清 记住了 以后报表都发成表格文件", "以后报表都发成表格文件"),
        ("上回说的不算了，这个店的货今后一律走冷链", "这个店的货今后一律走冷链"),
        ("以后排班都别给小周排夜班，她要带孩子", "以后排班都别给小周排夜班，她要带孩子"),
    ],
)
def test_the_persons_own_rule_is_found_amid_other_words(machine, said, line):
    machine.say("rule", said, "好的，记住了。")
    assert [proposal["text"] for proposal in machine.json("promote")["proposals"]] == [line]


def test_the_pack_names_a_habit_without_its_tally(machine):
    for day in range(1, 31):
        machine.say(f"s{day}", f"请把第{day}份讲义排好版", "好的。", at=f"2026-07-{day:02}T09:{day**2 % 60:02}")
    assert "主要用中文" in pack(machine)["profile"]


def test_a_rule_is_dismissed_and_restored_under_all_its_kinds(machine):
    machine.say("rule", "记住，以后报价单都用含税价，我不喜欢看到未税价", "好的。")
    found = machine.json("insights")["items"]
    assert len(found) > 1
    machine.run("mark", found[0]["id"], "忽略")
    assert "含税价" not in machine.run("context")
    machine.run("mark", found[0]["id"], "重开")
    assert machine.json("insights")["items"] == found


def test_show_takes_the_id_of_a_proposal(machine):
    repeat(machine, "以后写通知的时候，日期都要带上星期")
    [proposal] = machine.json("promote")["proposals"]
    assert machine.json("show", proposal["id"][:9])["title"] == proposal["text"]
    machine.run("mark", proposal["id"], "dismiss")
    assert proposal["text"] in machine.run("show", proposal["id"][:9])


def test_a_draft_has_what_was_typed_and_nothing_that_was_pasted(machine):
    for day in (10, 17):
        do_report(machine, day)
    pasted = "把门店销售表汇总成销售周报：\n```\n东门店 三万二\n```"
    calls = (*tool("Read", None, "r", file_path="销售.xlsx"), *tool("Bash", None, "b", command="python summary.py"))
    machine.say("last", pasted, "我来汇总门店销售表。", *calls, "门店销售表又打不开了", "好", at="2026-07-24T09:00")
    machine.run("skill", "draft")
    text = next(machine.store.rglob("SKILL.md")).read_text("utf-8")
    assert "万元" in text and "东门店" not in text


def proposed_after(machine, rule, *later):
    machine.say("rule", rule, "好的。", at="2026-07-20T09:00", project="茶叶店")
    if later:
        machine.say("later", *later, at="2026-07-25T09:00", project="茶叶店")
    return [p["text"] for p in machine.json("promote")["proposals"] if "rule" in p["sessions"]]


@pytest.mark.parametrize(
    ("rule", "later"),
    [
        ("以后商品图都加边框", ["边框那条撤了，不好看"]),
        ("以后对账单都在周五发", ["对账单改到周二发"]),
        ("价签以后一律用楷体", ["价签从现在起统一黑体"]),
        ("以后回复都用繁体", ["换回简体吧"]),
        ("以后每段结尾都加一句诗", ["之前让你加的那个就算了，别加了"]),
        ("以后回答都配一张流程图", ["手机上看着太累", "好，以后不再配流程图。"]),
    ],
)
def test_a_rule_that_was_withdrawn_later_is_not_proposed(machine, rule, later):
    assert proposed_after(machine, rule)
    assert proposed_after(machine, rule, *later) == []
    assert rule not in machine.run("context") + machine.run("profile")


@pytest.mark.parametrize(
    "later",
    [
        "昨天那张报价单作废，客户不买了",
        "报价单不用发给老陈了",
        "报价单换个颜色",
        "这次先不写有效期了，下不为例",
        "报价单以后都加上页码",
    ],
)
def test_a_rule_outlasts_changes_to_other_things(machine, later):
    assert proposed_after(machine, "以后报价单都写上有效期", later) == ["以后报价单都写上有效期"]


@pytest.mark.parametrize(
    "text",
    [
        "听对门老板说他们以后一律不赊账",
        "假如以后全部只收现金，会不会没人来",
        "发票是不是一律都得盖章啊",
        "把这句改客气点 以后不许在门口停车",
        "what if we always shipped on Mondays",
    ],
)
def test_words_that_only_look_like_a_rule_are_not_proposed(machine, text):
    assert proposed_after(machine, text) == []


def test_a_joke_is_not_proposed(machine):
    machine.say("a", "以后你必须叫我茶王", "好的，茶王。", "逗你的，接着算账")
    assert machine.json("promote")["proposals"] == []


def test_a_line_keeps_the_fact_about_the_person_that_it_rests_on(machine):
    assert proposed_after(machine, "我是左撇子，以后推荐工具都挑左手能用的") == [
        "我是左撇子，以后推荐工具都挑左手能用的"
    ]


def test_a_request_to_keep_this_takes_the_sentence_before_it(machine):
    [line] = proposed_after(machine, "店里的猫怕樟脑。这条你一定记住，推荐东西都要避开。")
    assert line.startswith("店里的猫怕樟脑")
