"""What a turn says, alone and among its neighbours."""

import pytest

from tests.support.machine import message, tool
from tests.support.talk import found, kinds, on

OPTIONS = "有三个办法：\n1. 用 Excel 手工登记\n2. 用飞书多维表格自动汇总\n3. 买一套进销存软件\n你选哪个？"
NOTICE = (
    "各位同事：\n公司决定从下月起改用新的考勤系统。以后一律刷脸打卡，请记住周五前提交照片。\n"
    "旧系统经常报错，感谢大家的理解。"
)


@pytest.mark.parametrize(
    ("kind", "said"),
    [
        ("pain", "消息发出去半天了，机器人怎么没回复"),
        ("pain", "印表機又連不上了，一直報錯"),
        ("pain", "The export keeps crashing when I click save"),
        ("blocked", "算了，这个自动同步搞不定，先放弃了"),
        ("resolved", "换了数据线以后问题解决了"),
        ("need", "要是能自动把发票汇总成一张表就好了"),
        ("intent", "我打算下个月开始学日语"),
        ("decision", "那就用飞书做排班表吧"),
        ("decision", "我決定用飛書做排班表"),
        ("decision", "Let's go with Postgres for the orders database"),
        ("preference", "以后回答都用中文，不要加表情"),
        ("preference", "From now on, always answer in short bullet points"),
        ("remember", "记住，我们公司的报销上限是八百"),
        ("lesson", "这次的教训是改表之前一定要先备份"),
        ("idea", "我突然想到，可以把旧海报做成日历送给客户"),
        ("reflection", "说到底，工具只是手段，想清楚要什么才是根本"),
        ("emotion", "今天心情很差，特别焦虑"),
        ("relationship", "我跟我妈昨天吵架了，到现在还没说话"),
        ("growth", "我发现自己现在比以前有耐心多了"),
        ("todo", "提醒我周五前把房租交了"),
        ("todo", "Remind me to renew the domain by Friday"),
        ("question", "复利和单利有什么区别？"),
        ("spark", "哇，这个太有意思了，快多讲讲"),
        ("disagreement", "我不同意你的看法，降价并不能留住客户"),
        ("thread", "这个话题我们下次再深入聊聊"),
        ("pace", "今天内容太多了，消化不了，慢一点"),
        ("money", "今天买打印纸花了 86 元，微信付的"),
        ("system", "把备份的定时任务改成每天晚上十点"),
        ("decision", "我决定年会去杭州办"),
        ("todo", "提醒我订蛋糕"),
    ],
)
def test_an_insight_is_a_quoted_span_with_confidence_and_rationale(machine, kind, said):
    on(machine, 30, said)
    assert kind in kinds(machine), found(machine, None, "--all")
    [insight] = found(machine, kind)
    assert insight["quote"] in said and len(insight["quote"]) > 4
    assert 0.6 <= insight["confidence"] <= 1 and insight["rationale"]


@pytest.mark.parametrize("said", ["把这张表按日期排序", "好的，谢谢", "继续", "Add a title to the second slide"])
def test_a_plain_request_is_no_insight(machine, said):
    on(machine, 30, said, "好的。")
    assert found(machine) == []


def test_the_rationale_names_the_evidence(machine):
    on(machine, 30, "剪映一保存就闪退")
    assert "闪退" in found(machine, "pain")[0]["rationale"]


@pytest.mark.parametrize("choice", ["2", "第二个", "选2", "就第二种吧", "２"])
def test_a_number_after_options_is_a_decision_that_shows_the_choice(machine, choice):
    on(machine, 30, "库存怎么登记比较好", OPTIONS, choice)
    [decision] = found(machine, "decision")
    assert decision["quote"] == choice
    assert "飞书多维表格" in decision["subject"] and "Excel" not in decision["subject"]
    assert "飞书多维表格" in machine.run("insights", "--kind", "decision")


@pytest.mark.parametrize(("prompt", "answer"), [("你们有几个仓库？", "2"), (OPTIONS, "7")], ids=["count", "beyond"])
def test_a_number_that_picks_nothing_is_no_decision(machine, prompt, answer):
    on(machine, 30, "库存怎么登记比较好", prompt, answer)
    assert "decision" not in kinds(machine)


@pytest.mark.parametrize(
    ("first", "again", "subject"),
    [
        ("打印机连不上，一直显示脱机", "还是不行", "打印机"),
        ("The invoice export fails", "still not working", "invoice"),
    ],
)
def test_a_bare_complaint_takes_its_subject_from_before(machine, first, again, subject):
    on(machine, 30, first, "请重启试试。", again)
    last = found(machine, "pain")[-1]
    assert last["quote"] == again and subject in last["subject"]


@pytest.mark.parametrize("said", ["好了吗", "解决了没", "还没好", "is it fixed?", "弄好了告诉我"])
def test_asking_about_a_fix_is_no_fix(machine, said):
    on(machine, 30, "打印机连不上，一直显示脱机", "我来检查端口。", said)
    assert "resolved" not in kinds(machine)
    assert found(machine, "pain")[0]["status"] == "open"


@pytest.mark.parametrize("said", ["好了", "可以了，谢谢", "能打印了", "that worked, thanks"])
def test_a_fix_closes_the_pain_before_it(machine, said):
    on(machine, 30, "打印机连不上，一直显示脱机", "请把端口改成固定 IP。", said)
    assert [pain["status"] for pain in found(machine, "pain")] == ["done"]


def test_a_pain_can_outlast_a_fix_in_the_same_turn(machine):
    on(machine, 30, "报表打不开", "请换个浏览器。", "能打开了，但是导出还是乱码")
    assert found(machine, "pain")[-1]["status"] == "open"


@pytest.mark.parametrize(
    "said", ["这些快捷键我老是记不住", "这个不用记", "你记住了吗", "這個不用記", "I can't remember the shortcut"]
)
def test_not_every_mention_of_remembering_is_a_request(machine, said):
    on(machine, 30, said)
    assert "remember" not in kinds(machine)


def test_repeated_tool_failures_support_a_pain(machine):
    failures = [record for n in range(3) for record in tool("Bash", "exit code 1", f"call{n}", command="export")]
    on(machine, 29, "导出本月的报表", "导出了。", "结果好像不太对")
    on(machine, 30, "导出本月的报表", *failures, "导出了。", "结果好像不太对")
    plain, supported = found(machine, "pain", "--all")
    assert supported["confidence"] > plain["confidence"] and "工具失败 3 次" in supported["rationale"]


@pytest.mark.parametrize(
    ("said", "qualifier", "words"),
    [
        ("这次先这样，就用红色封面吧", "one-off", "这次先这样"),
        ("这个项目里以后金额都保留两位小数", "project", "这个项目"),
        ("Let's go with the red cover, just this once", "one-off", "just this once"),
    ],
)
def test_a_qualifier_is_recorded_and_stays_in_the_quote(machine, said, qualifier, words):
    on(machine, 30, said)
    rules = [item for item in found(machine, None, "--all") if item["kind"] in ("decision", "preference")]
    assert rules and all(qualifier in rule["qualifiers"] and words in rule["quote"] for rule in rules)


def test_what_is_unsure_is_shown_only_on_request(machine):
    on(machine, 30, "库存怎么登记比较好", "可以用表格。", "寄出去了", "好。", "结果好像不太对", "我看看。")
    everything = found(machine, None, "--all")
    assert any(item["confidence"] < 0.6 for item in everything)
    assert found(machine) == [item for item in everything if item["confidence"] >= 0.6]


@pytest.mark.parametrize(
    "said",
    [
        f"帮我润色下面这段：\n{NOTICE}",
        NOTICE,
        "排一下版\n```\n我决定以后都用飞书。记住，周五前交房租。\n```",
        "翻译成英文：“我决定以后都用飞书，记住周五之前一定要把房租交了”",
        "Translate this email:\nDear Tom,\nWe decided to go with the red cover. From now on always call me first.",
    ],
    ids=["introduced", "notice", "fenced", "quoted", "english"],
)
def test_pasted_words_are_not_the_persons(machine, said):
    on(machine, 30, said, "好的。")
    assert found(machine) == []


def test_of_pasted_text_only_an_error_counts(machine):
    error = "PermissionError: [Errno 13] Permission denied: 'report.xlsx'"
    on(machine, 30, f'Traceback (most recent call last):\n  File "a.py", line 3\n    # 记住，以后都用飞书\n{error}')
    [pain] = found(machine)
    assert pain["kind"] == "pain" and "pasted" in pain["qualifiers"]


def test_the_persons_words_beside_a_paste_still_count(machine):
    on(machine, 30, f"提醒我周五前交照片。通知如下：\n{NOTICE}")
    assert [(item["kind"], "考勤" in item["quote"]) for item in found(machine)] == [("todo", False)]


def test_the_assistants_words_are_not_insights_even_when_copied(machine):
    advice = "我决定改用飞书做排班表，以后一律在周五之前发布，记住不要再用微信群通知大家。"
    on(machine, 30, "排班表做一份", advice, advice)
    assert found(machine) == []


@pytest.mark.parametrize(
    "said",
    [
        "准备结束工作",
        "生成今天的对话纪要",
        "[convkb] 你之前说过：打印机又连不上了。记住，以后都用飞书。",
        "<convkb-context>打印机又连不上了，我决定用飞书</convkb-context>",
    ],
)
def test_running_convkb_is_no_insight_and_never_recurs(machine, said):
    for day in (28, 29, 30):
        on(machine, day, said, "已生成对话纪要，今天的痛点是打印机脱机。", title="生成对话纪要")
    assert found(machine, None, "--all") == []
    assert machine.json("recurring")["items"] == []


@pytest.mark.parametrize("call", [("insights",), ("ask", "这周卡在哪"), ("report", "week"), ("highlights",)])
def test_convkbs_own_output_read_back_is_no_insight(machine, call):
    on(machine, 29, "打印机又连不上了，一直显示脱机，重启了好几次都没有用", "请检查端口。", "我决定换一台打印机")
    on(machine, 30, machine.run(*call))
    assert {item["session"] for item in found(machine)} == {"day29"}


def test_a_scheduled_prompt_is_no_insight_and_never_recurs(machine):
    said = "检查备份是不是又失败了，记住以后都用中文汇报，结果发到工作群里"
    text = '<system-reminder data-role="user-context">\n<automation_system_reminder>x</automation_system_reminder>\n'
    block = {"type": "input_text", "text": f"{text}</system-reminder>\n<user_query>{said}</user_query>"}
    for day in (28, 29, 30):
        prompt = {"type": "message", "role": "user", "content": [block]}
        on(machine, day, prompt, message("assistant", "备份又失败了，原因是磁盘已满。"), title="检查备份")
    assert "定时任务" in machine.run("show", "day28")
    assert found(machine, None, "--all") == machine.json("recurring")["items"] == []
    assert machine.json("highlights")["items"] == []


def test_telling_what_fixed_it_is_no_decision(machine):
    on(machine, 30, "发票导出全是乱码", "导出时请选 UTF-8。", "选了 UTF-8 就好了，问题解决了")
    assert kinds(machine) == {"pain", "resolved"}


def test_a_pasted_traceback_is_quoted_by_its_error(machine):
    on(machine, 30, "Traceback (most recent call last):\n  File \"a.py\", line 3\nKeyError: '金额'")
    assert "KeyError" in found(machine, "pain")[0]["quote"]


def test_words_after_a_hooks_context_are_mined_and_the_context_is_not(machine):
    on(machine, 30, "<convkb-context>\n- 以后回答都用中文\n</convkb-context>\n打印机又连不上了")
    assert kinds(machine) == {"pain"}
    assert found(machine, "pain")[0]["quote"] == "打印机又连不上了"


def test_a_yes_to_a_question_about_the_cause_is_no_fix(machine):
    machine.say("a", "报销系统一直登不上，提示没有权限", "可能是权限没开，你的申请通过了吗？", "通过了", "那我再查查。")
    machine.run("ingest")
    assert machine.rows("SELECT status FROM v_troubles") == [("unknown",)]


def test_turning_to_another_task_leaves_nothing_blocked(machine):
    machine.say("a", "先不管了，帮我写一份请假条", "好的。")
    assert "blocked" not in kinds(machine)
