import pytest

from tests.support.reviewer import review

RULE = "以后写周报的时候，金额都要保留两位小数"
TEXT = "写周报的时候：金额都要保留两位小数"
OTHERS = ("以后发邮件之前都要先检查附件", "以后翻译合同都用繁体字")


def repeat(machine, text, times, first_day=1):
    for day in range(first_day, first_day + times):
        machine.say(f"{day}-{text[2:5]}", text, "好的。", at=f"2026-07-{day:02}T09:00")


def changes(machine):
    return [change["change"] for change in machine.json("cycle")["changed"]["strategies"]]


def current(machine, *fields):
    return [tuple(strategy[name] for name in fields) for strategy in machine.json("profile")["strategies"]]


@pytest.mark.parametrize(("rate", "needed"), [("0", 5), ("0.5", 3), ("0.7", 2)])
def test_the_rate_sets_the_evidence_needed(machine, rate, needed):
    machine.run("config", "evolution.evolution_rate", rate)
    repeat(machine, RULE, needed - 1)
    assert current(machine, "status") == []
    repeat(machine, RULE, needed)
    assert current(machine, "status") == [("pending",)]  # it is only a guess
    review(machine, rules=[{"text": RULE, "turns": [RULE]}])
    repeat(machine, RULE, needed + 1)
    machine.run("ingest", "--rebuild")
    assert current(machine, "status", "text") == [("active", TEXT)]


@pytest.mark.parametrize(
    ("said", "when", "do"),
    [
        ("记住，以后发邮件之前都要先检查附件", "发邮件之前", "都要先检查附件"),
        ("以后回答都别用表格", "平时", "回答都别用表格"),
        ("以后别再用表情符号", "平时", "别再用表情符号"),
        ("教训是：合同盖章必须留一份扫描件", "平时", "合同盖章必须留一份扫描件"),
        ("In future, always run the linter before you commit", "Before you commit", "always run the linter"),
    ],
)
def test_the_rule_is_made_of_the_persons_words(machine, said, when, do):
    repeat(machine, said, 3)
    assert current(machine, "when", "do") == [(when, do)]


def test_one_conversation_one_off_wishes_and_errands_are_not_enough(machine):
    machine.say("once", *[RULE, "好的。"] * 4)
    repeat(machine, "这次先别用表格，就这一次", 4)
    repeat(machine, "你去看一下隔壁文件夹有什么模板，复制过来用，以后别每次都重新做", 3)
    assert current(machine, "id") == []


def test_above_the_approval_line_it_waits_and_no_assistant_is_told(machine):
    machine.run("config", "evolution.evolution_rate", "0.9")
    repeat(machine, RULE, 2)
    review(machine, rules=[{"text": RULE, "turns": [RULE]}])
    assert "两位小数" not in machine.run("context") and "等你确认" in machine.run("profile")
    machine.run("mark", *current(machine, "id")[0], "accept")
    assert machine.json("context")["sections"]["strategies"] == [TEXT]


def test_a_cycle_tells_of_each_change_once_and_of_a_few_at_a_time(machine):
    machine.run("config", "evolution.max_strategy_drift_per_cycle", "2")
    for text in (RULE, *OTHERS):
        repeat(machine, text, 3)
    assert [len(changes(machine)) for _ in range(3)] == [2, 1, 0]


def test_an_adoption_can_be_undone_for_good_and_is_logged(machine):
    repeat(machine, RULE, 3)
    [key] = review(machine, rules=[{"text": RULE, "turns": [RULE]}])["rules"]
    assert changes(machine) == ["adopted"] and current(machine, "id") == [(key,)]
    machine.run("mark", key, "dismiss")
    repeat(machine, RULE, 6)
    assert changes(machine) == [] and current(machine, "id") == []
    assert "两位小数" not in machine.run("context")
    log = (machine.store / "notes" / "evolution_log.md").read_text("utf-8")
    assert log.index("你撤销了") < log.index(f"convkb mark {key[:9]} reopen")
    assert "两位小数" not in (machine.store / "notes" / "strategies.md").read_text("utf-8")


def test_saying_the_opposite_retires_it_and_that_can_be_undone(machine):
    repeat(machine, "以后回答都别用表格", 3)
    [(key,)] = current(machine, "id")
    repeat(machine, "以后回答都要用表格", 1, first_day=20)
    assert changes(machine) == ["retired"] and current(machine, "id") == []
    machine.run("mark", key, "reopen")
    assert current(machine, "id") == [(key,)]


def test_hidden_words_leave_no_strategy(machine):
    repeat(machine, RULE, 3)
    assert current(machine, "id")
    machine.run("config", "sources.exclude_projects", '["work"]')
    assert current(machine, "id") == []
