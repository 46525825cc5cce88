"""Every command, page and view tells the same troubles and rules."""

import json

import pytest

from convkb.knowledge import strategies
from convkb.pages.dashboard.inbox import inbox
from convkb.pages.dashboard.pain_lines import pain_chart
from tests.support.machine import FIXTURES
from tests.support.reviewer import review_by_key

WHEN = "最近30天"
CASES = [
    case for path in sorted((FIXTURES / "rules").glob("*.json")) for case in json.loads(path.read_bytes())["cases"]
]


def assert_troubles_agree(machine):
    def standing(items):
        return {item["id"]: (item["status"], item["frequency"], item["basis"]) for item in items}

    listed = machine.json("ask", "--all", f"{WHEN}卡在哪")["items"]
    asked, clear = standing(listed), standing(item for item in listed if not item["vague"])
    sql = "SELECT id, replace(status, 'unknown', 'open'), occasions, basis FROM v_troubles"
    assert asked and asked == {row[0]: row[1:] for row in machine.rows(sql)}
    assert clear == standing(machine.json("report", WHEN)["troubles"])
    returning = {key: state for key, state in asked.items() if state[1] > 1}
    recurring = machine.json("recurring", "--all")["items"]
    assert returning == standing(item for item in recurring if item["kind"] == "pain")
    assert returning.keys() == {key for (key,) in machine.rows("SELECT id FROM v_recurring WHERE kind = 'pain'")}
    with machine.opened() as (store, env):
        lines = pain_chart(store, env.now.date(), env.now).lines
    assert all(returning[line.entry.item.key][1] == line.entry.frequency for line in lines)
    told = " ".join(machine.json("context", "--depth", "deep")["sections"].get("pains", ()))
    assert not [key for key, state in asked.items() if state[0] == "resolved" and key[:9] in told]


def assert_rules_agree(machine):
    proposed = {proposal["id"] for proposal in machine.json("promote", "--scope", "user")["proposals"]}
    rules = {row[0]: row[1:] for row in machine.rows("SELECT id, line, state, basis FROM v_rules")}
    in_force = {key for key, (_, state, _) in rules.items() if state == "in force"}
    assert proposed == in_force
    with machine.opened() as (store, env):
        assert {proposal.id for proposal, _ in inbox(store, env).proposals} <= in_force
        assert {each.id for each in strategies.current(store, env)} <= in_force
    ended = {line for line, state, _ in rules.values() if state == "withdrawn"} - {rules[key][0] for key in in_force}
    standing = {item["title"] for item in machine.json("ask", "我定了哪些规矩")["items"] if item["status"] == "open"}
    kept = [line for line in machine.json("report", WHEN)["text"].splitlines() if "值得记住" in line]
    assert ended.isdisjoint(standing) and not [line for line in ended for entry in kept if f"「{line}」" in entry]
    sql = """SELECT DISTINCT v.status FROM v_insights v JOIN evidence ON insight_key = v.id
        JOIN v_rules r ON r.id = item WHERE (r.state = 'withdrawn') != (v.status = 'superseded')"""
    assert machine.rows(sql) == []
    told = machine.json("context", "--depth", "deep")["sections"].get("rules", ())
    ways = {strategy["id"] for strategy in machine.json("profile")["strategies"]}
    checked = sorted(rules[key][0] for key in in_force - ways if rules[key][2] != "guess")
    assert len(told) == len(checked) and all(map(str.startswith, sorted(told), checked))


@pytest.mark.parametrize(
    "name", sorted(path.stem for folder in ("stories", "long") for path in (FIXTURES / folder).glob("*.json"))
)
def test_on_a_story(machine, name):
    story = machine.live(name)
    assert_troubles_agree(machine)
    assert_rules_agree(machine)
    if "work" in story:
        review_by_key(machine, story)
        assert_troubles_agree(machine)
        assert_rules_agree(machine)
        found = sorted(title for (title,) in machine.rows("SELECT title FROM v_troubles"))
        assert found == sorted(trouble["title"] for trouble in story["troubles"])


def test_on_rules_that_were_written_to_be_hard(machine):
    for number, case in enumerate(CASES):
        for place, session in enumerate(case["sessions"]):
            at = f"2026-07-{14 + 3 * place}T{number // 60:02}:{number % 60:02}"
            machine.say(f"s{number}-{place}", *session["turns"], at=at, project=f"p{number}{session['project'] or ''}")
    assert_rules_agree(machine)
    assert machine.rows("SELECT count(*) > 30 FROM v_rules WHERE state = 'withdrawn'") == [(1,)]
