import json
import re

import pytest

from convkb.review.answers import Answer
from tests.support.reviewer import review, submit

QUOTATION = {"text": "星河商场的报价单", "turns": [1], "state": "doing"}


@pytest.fixture
def week(machine):
    first = ("做星河商场的报价单，周五前要交", "好。", "报价单合计又算错了", "改了。", "决定了，报价含运费", "好。")
    machine.say("a", *first, "算了，报价不含运费", "好。", "我在连锁药店做采购", "好。", at="2026-07-28T09:00")
    return machine


def stored(machine, columns, kind):
    return machine.rows(f"SELECT {columns} FROM items WHERE kind = '{kind}' AND basis = 'reviewed' ORDER BY first_seen")


@pytest.mark.parametrize("language", ["zh", "en"])
def test_the_form_in_the_instructions_shows_every_list_of_an_answer(week, language):
    week.run("config", "language", language)
    form = re.search(r'(?s)\{"batch".*', week.json("review")["instructions"])[0]
    assert set(json.loads(form)) == set(Answer.__struct_fields__)


def test_work_has_a_project_a_next_step_a_deadline_and_its_troubles(week):
    work = QUOTATION | {"project": "星河商场", "next": "核对合计", "due": "周五"}
    trouble = {"title": "报价单合计算错", "turns": [2], "status": "unknown", "work": QUOTATION["text"]}
    [key] = submit(week, week.json("review"), work=[work], troubles=[trouble])["work"]
    assert stored(week, "project, next_step, due", "work") == [("星河商场", "核对合计", "2026-07-31")]
    assert stored(week, "part_of", "pain") == [(key,)]
    week.say("b", "报价单发出去了", "好。")
    review(week, work=[{"id": key, "turns": ["发出去"], "state": "done"}])
    assert stored(week, "wording, state, project, next_step", "work") == [(QUOTATION["text"], "done", "星河商场", "")]


def test_a_doubted_rule_stays_known_and_stands_once_the_person_says_it(week):
    [key] = review(week, rules=[{"text": "报价含运费，抬头盖公司公章", "turns": ["决定了"]}])["doubted"]
    week.say("b", "抬头要盖公司公章", "好。")
    assert [rule["id"] for rule in week.json("review")["rules"]] == [key]
    assert not review(week, rules=[{"id": key, "turns": ["公章"]}])["doubted"]


def test_a_rule_that_is_said_again_in_another_language_still_stands(machine):
    machine.say("a", "From now on run the tests before you commit", "OK.", at="2026-07-28T09:00")
    [key] = review(machine, rules=[{"text": "Run the tests before committing", "turns": ["tests"]}])["rules"]
    machine.say("b", "提交前记得跑测试", "好。")
    assert not review(machine, rules=[{"id": key, "turns": ["跑测试"]}])["doubted"]


def test_a_decision_rests_on_its_own_turn_and_not_on_an_option_weighed_before(machine):
    machine.say("a", "样品快递用顺丰怎么样", "可以。", "太贵，就定京东了", "好。")
    mistaken = {"kind": "decision", "turn": 2, "quote": "就定京东了", "text": "样品快递用顺丰"}
    submit(machine, machine.json("review"), insights=[mistaken])
    assert stored(machine, "doubts", "decision") == [("wording",)]
    assert "顺丰" not in machine.run("context")


def test_a_decision_replaces_one_of_the_same_answer(week):
    old = {"kind": "decision", "turn": 3, "quote": "报价含运费", "project": "星河商场"}
    new = {"kind": "decision", "turn": 4, "quote": "报价不含运费", "replaces": 3}
    submit(week, week.json("review"), insights=[new, old])
    assert stored(week, "state, project", "decision") == [("superseded", "星河商场"), ("open", "")]


def test_subjects_routines_facts_and_days_are_kept_and_the_period_is_totalled(week):
    outcome = submit(
        week,
        week.json("review"),
        work=[QUOTATION],
        subjects=[{"title": "报价", "turns": [1, 2, 3, 4]}],
        routines=[{"title": "做报价单", "turns": [1]}],
        facts=[{"text": "在连锁药店做采购", "turns": [5]}],
        days=[{"text": "做星河商场的报价", "turns": [1]}],
        insights=[],
    )
    kept = [stored(week, "wording", kind) for kind in ("topic", "intent", "trait", "summary")]
    assert kept == [[("报价",)], [("做报价单",)], [("在连锁药店做采购",)], [("做星河商场的报价",)]]
    assert "0 个问题" in outcome["total"] and "1 项工作" in outcome["total"]


def test_a_turn_that_nobody_typed_is_noted(week):
    batch = week.json("review")
    submit(week, batch, untyped=[5])
    assert week.rows("SELECT message_key FROM entries WHERE kind = 'untyped'") == [(batch["exchanges"][4]["message"],)]


@pytest.mark.parametrize(
    ("answer", "named"),
    [
        ({"work": [QUOTATION | {"due": "尽快"}]}, "due"),
        ({"troubles": [{"title": "算错", "turns": [2], "status": "open", "work": "别的活"}]}, "别的活"),
        ({"insights": [{"kind": "decision", "turn": 4, "quote": "不含运费", "replaces": 1}]}, "更早的决定"),
        ({"untyped": [9]}, "untyped"),
    ],
)
def test_a_wrong_field_is_refused_by_name(week, answer, named):
    result = week.invoke("review", "--submit", "-", input=json.dumps({"batch": week.json("review")["batch"]} | answer))
    assert result.exit_code == 2 and named in result.stderr


@pytest.mark.parametrize(
    ("said", "at", "text", "counted"),
    [
        ("说过了，周报先写结论", "2026-07-30T09:00", "周报先写结论", 1),
        ("就是说周报先写结论", "2026-07-28T09:15", "周报先写结论", 0),
        ("周报先写结论，再附上销售数据和库存", "2026-07-30T09:00", "周报先写结论，再附上销售数据和库存", 0),
    ],
    ids=["repeated", "explained", "extended"],
)
def test_only_a_repeat_counts_as_said_again(machine, said, at, text, counted):
    machine.say("a", "以后周报先写结论", "好。", at="2026-07-28T09:00")
    [key] = review(machine, rules=[{"text": "周报先写结论", "turns": ["周报"]}])["rules"]
    machine.say("b", said, "好。", at=at)
    review(machine, rules=[{"id": key, "text": text, "turns": ["周报"]}])
    assert len(machine.json("ask", "哪些规矩说过又犯")["items"]) == counted
