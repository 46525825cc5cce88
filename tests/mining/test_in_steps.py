"""Working on what changed gives what working on everything gives."""

import json
from pathlib import Path

import pytest

from tests.support.machine import FIXTURES, Machine, message
from tests.support.reviewer import review, submit

RULES = "SELECT id, line, scope, state, basis, times_said FROM v_rules ORDER BY id"


@pytest.mark.parametrize("name", ["clinic", "planner", "township"])
def test_rules_that_arrive_a_conversation_at_a_time_are_those_of_a_rebuild(machine, name):
    story = json.loads((FIXTURES / "stories" / f"{name}.json").read_bytes())
    for session in sorted(story["sessions"], key=lambda session: session["start"]):
        turns = [message(turn["role"], turn["text"]) for turn in session["turns"]]
        machine.say(session["id"], *turns, at=session["start"], project=session.get("project", "work"))
        machine.run("ingest")
    in_steps = machine.rows(RULES)
    machine.run("ingest", "--rebuild")
    assert machine.rows(RULES) == in_steps and {"in force", "withdrawn"} <= {rule[3] for rule in in_steps}


def test_forgetting_mines_no_other_conversation_again_and_brings_back_a_rule_that_it_ended(machine):
    machine.say("rule", "以后周报都用表格", "好的。", at="2026-07-20T09:00")
    machine.say("private", "周报以后不用表格了", "好的。", at="2026-07-22T09:00")
    machine.run("ingest")
    assert machine.rows("SELECT state FROM v_rules WHERE line = '以后周报都用表格'") == [("withdrawn",)]
    untouched = machine.rows("SELECT id FROM insights WHERE quote = '以后周报都用表格'")
    machine.run("forget", "private", "--yes")
    assert machine.rows("SELECT id FROM insights") == untouched
    assert machine.rows("SELECT line, state FROM v_rules") == [("以后周报都用表格", "in force")]
    assert len(machine.json("search", "周报")["items"]) == 1


def reviewed(machine, day, **answer):
    return submit(machine, machine.json("review", day), **answer)


def files_with(machine, word):
    return [path for path in machine.store.rglob("*") if path.is_file() and word.encode() in path.read_bytes()]


def two_days_of_trouble(machine):
    machine.say("a", "青鸾诊所的导出又报错了，烦死了，还是不行", "可能是编码。", at="2026-07-01T09:00")
    machine.say("b", "那个毛病今天还在", "我看看。", at="2026-07-05T09:00")
    machine.run("ingest")
    return machine


TROUBLE = {"title": "青鸾那边无法导出", "turns": ["报错", "毛病"], "status": "open"}


def test_a_guessed_title_that_a_review_took_over_is_forgotten_with_its_words(machine):
    [(guess,)] = two_days_of_trouble(machine).rows("SELECT id FROM v_troubles")
    reviewed(machine, "2026-07-05", troubles=[{"id": guess, "turns": [1], "status": "open"}])
    machine.run("forget", "a", "--yes")
    assert files_with(machine, "青鸾") == []


def test_a_reviewed_title_of_forgotten_words_comes_neither_by_merge_nor_into_a_copy_of_a_page(machine, tmp_path):
    other = two_days_of_trouble(Machine(tmp_path / "other"))
    review(other, [TROUBLE])
    two_days_of_trouble(machine).run("forget", "a", "--yes")
    machine.run("merge", other.store / "convkb.db")
    page = Path(other.json("report", "2026-07-05")["path"])
    page.write_text(page.read_text("utf-8").replace("<!-- convkb:end", "我的批注\n<!-- convkb:end"), "utf-8")
    other.run("forget", "a", "--yes")
    assert files_with(machine, "青鸾") == files_with(other, "青鸾") == []


def test_a_new_name_arrives_by_merge(machine, tmp_path):
    other = two_days_of_trouble(Machine(tmp_path / "other"))
    other.run("mark", other.rows("SELECT id FROM v_troubles")[0][0], "rename", "编码问题")
    two_days_of_trouble(machine).run("merge", other.store / "convkb.db")
    assert machine.rows("SELECT title FROM v_troubles") == [("编码问题",)]


@pytest.mark.parametrize("said", ["记住，以后周报都用表格写", "以后周报都用表格写"])
def test_an_accepted_rule_outlasts_a_review_that_finds_nothing(machine, said):
    machine.say("a", said, "好的。")
    machine.run("mark", machine.json("promote")["proposals"][0]["id"], "accept")
    review(machine)
    for options in ((), ("--rebuild",)):
        machine.run("ingest", *options)
        assert machine.rows("SELECT state, basis FROM v_rules") == [("in force", "confirmed")]


def test_a_finished_todo_stays_finished_when_its_conversation_goes_on(machine):
    machine.say("a", "提醒我把合同寄给王姐", "好的。", at="2026-07-01T09:00")
    machine.say("b", "合同已经寄给王姐了", "好的。", at="2026-07-02T09:00")
    for day, deed in enumerate(["打印", "盖章", "扫描", "归档", "翻译", "复印", "核对"], 10):
        machine.say(f"t{day}", f"提醒我{deed}合同", "好的。", at=f"2026-07-{day}T09:00")
    machine.run("ingest")
    later = message("user", "今天天气怎么样", "2026-07-20T09:00")
    machine.say("b", "合同已经寄给王姐了", "好的。", later, at="2026-07-02T09:00")
    machine.run("ingest")
    assert machine.rows("SELECT status FROM v_insights WHERE kind = 'todo' AND quote LIKE '%王姐'") == [("done",)]


def test_a_rule_is_withdrawn_again_when_the_conversation_that_revived_it_is_hidden(machine):
    machine.say("a", "以后周报都用表格写", "好的。", at="2026-07-01T09:00")
    machine.say("b", "这东西看着累", "嗯。", at="2026-07-05T09:00")
    machine.say("c", "以后周报还是都用表格写", "好的。", at="2026-07-10T09:00", project="other")
    [rule] = reviewed(machine, "2026-07-01", rules=[{"text": "周报都用表格写", "turns": [1]}])["rules"]
    reviewed(machine, "2026-07-05", withdrawn=[{"id": rule, "turn": 1}])
    reviewed(machine, "2026-07-10", rules=[{"id": rule, "turns": [1]}])
    assert machine.rows("SELECT state FROM v_rules") == [("in force",)]
    machine.run("config", "sources.exclude_projects", "other")
    machine.run("ingest")
    assert machine.rows("SELECT state FROM v_rules") == [("withdrawn",)]
