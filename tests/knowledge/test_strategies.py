import pytest

from convkb.errors import ConvkbError
from convkb.knowledge import strategies
from convkb.pages.profile_pages import write_profile_pages
from tests.support.reviewer import review

RULE = "以后写周报的时候，金额都要保留两位小数"
OTHERS = ("以后发邮件之前都要先检查附件", "以后翻译合同都用繁体字")


def repeat(machine, text, times, first_day=1):
    for day in range(first_day, first_day + times):
        machine.say(f"{day}-{text[2:5]}", text, "好的。", at=f"2026-07-{day:02}T09:00")


def evolve(machine):
    with machine.opened() as (store, env):
        return [change.change for change in strategies.evolve(store, env)]


def current(machine):
    with machine.opened() as (store, _):
        return strategies.current(store)


def judge(machine, key, verdict):
    with machine.opened() as (store, env):
        strategies.judge(store, env, key[:9], verdict)


@pytest.mark.parametrize(("rate", "needed"), [("0", 5), ("0.5", 3), ("0.7", 2)])
def test_the_rate_sets_the_evidence_needed(machine, rate, needed):
    machine.run("config", "evolution.evolution_rate", rate)
    repeat(machine, RULE, needed - 1)
    assert evolve(machine) == []
    repeat(machine, RULE, needed)
    assert evolve(machine) == ["proposed"]  # it is only a guess
    review(machine, rules=[{"text": RULE, "turns": [RULE]}])
    assert evolve(machine) == ["adopted"]
    repeat(machine, RULE, needed + 1)
    machine.run("ingest", "--rebuild")
    assert evolve(machine) == []
    assert [strategy.text for strategy in current(machine)] == ["写周报的时候：金额都要保留两位小数"]


@pytest.mark.parametrize(
    ("said", "when", "do"),
    [
        ("记住，以后发邮件之前都要先检查附件", "发邮件之前", "都要先检查附件"),
        ("以后回答都别用表格", "平时", "回答都别用表格"),
        ("以后别再用表情符号", "平时", "别再用表情符号"),
        ("In future, always run the linter before you commit", "Before you commit", "always run the linter"),
    ],
)
def test_the_rule_is_made_of_the_persons_words(machine, said, when, do):
    repeat(machine, said, 3)
    evolve(machine)
    assert [(strategy.when, strategy.do) for strategy in current(machine)] == [(when, do)]


def test_one_conversation_and_one_off_wishes_are_not_enough(machine):
    machine.say("once", *[RULE, "好的。"] * 4)
    repeat(machine, "这次先别用表格，就这一次", 4)
    assert evolve(machine) == []


def test_above_the_approval_line_it_waits_and_no_assistant_is_told(machine):
    machine.run("config", "evolution.evolution_rate", "0.9")
    repeat(machine, RULE, 2)
    assert evolve(machine) == ["proposed"]
    assert "两位小数" not in machine.run("context") and "等你确认" in machine.run("profile")
    judge(machine, current(machine)[0].id, "accept")
    assert machine.json("context")["sections"]["strategies"] == ["写周报的时候：金额都要保留两位小数"]


def test_drift_is_capped(machine):
    machine.run("config", "evolution.max_strategy_drift_per_cycle", "2")
    for text in (RULE, *OTHERS):
        repeat(machine, text, 3)
    assert [len(evolve(machine)) for _ in range(3)] == [2, 1, 0]


def test_an_adoption_can_be_undone_for_good_and_is_logged(machine):
    repeat(machine, RULE, 3)
    review(machine, rules=[{"text": RULE, "turns": [RULE]}])
    evolve(machine)
    key = current(machine)[0].id
    judge(machine, key, "dismiss")
    repeat(machine, RULE, 6)
    assert evolve(machine) == [] and current(machine) == []
    assert "两位小数" not in machine.run("context")
    with machine.opened() as (store, env):
        write_profile_pages(store, env)
    log = (machine.store / "notes" / "evolution_log.md").read_text("utf-8")
    assert log.index("你撤销了") < log.index(f"convkb mark {key[:9]} reopen") < log.index("自动采纳")
    assert "两位小数" not in (machine.store / "notes" / "strategies.md").read_text("utf-8")


def test_saying_the_opposite_retires_it_and_that_can_be_undone(machine):
    repeat(machine, "以后回答都别用表格", 3)
    evolve(machine)
    key = current(machine)[0].id
    repeat(machine, "以后回答都要用表格", 1, first_day=20)
    assert evolve(machine) == ["retired"] and current(machine) == []
    assert "别用表格" not in machine.run("context")
    judge(machine, key, "reopen")
    assert evolve(machine) == [] and [strategy.id for strategy in current(machine)] == [key]


def test_hidden_words_leave_no_strategy(machine):
    repeat(machine, RULE, 3)
    evolve(machine)
    machine.run("config", "sources.exclude_projects", '["work"]')
    with machine.opened() as (store, _):
        assert strategies.history(store) == []


def test_an_unknown_id_or_verdict_is_explained(machine):
    repeat(machine, RULE, 3)
    evolve(machine)
    with pytest.raises(ConvkbError, match="convkb profile"):
        judge(machine, "s00000000", "accept")
    with pytest.raises(ConvkbError, match="dismiss"):
        judge(machine, current(machine)[0].id, "done")
