"""Working on what changed gives what working on everything gives."""

import json

import pytest

from tests.support.machine import FIXTURES, message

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
