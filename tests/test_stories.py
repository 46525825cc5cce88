"""One floor for all the stories together. benchmarks/quality.py gives each one's figures."""

import json

from tests.support.machine import FIXTURES, Machine
from tests.support.stories import Score, score, score_long


def test_three_weeks_of_sixteen_peoples_work(tmp_path):
    names = sorted(path.stem for path in (FIXTURES / "stories").glob("*.json"))
    total = Score(*map(sum, zip(*(score(Machine(tmp_path / name), name) for name in names), strict=True)))
    assert total.right_status >= 0.75 * total.pains and total.false_pains <= 2
    assert total.answered >= 0.8 * total.questions
    assert total.rules_proposed >= 0.85 * total.rules and total.forbidden_proposals <= 1


def test_guesses_on_long_chats_with_many_subjects_are_mostly_one_trouble(tmp_path):
    names = sorted(path.stem for path in (FIXTURES / "long").glob("*.json"))
    shown, right, found, troubles = map(
        sum, zip(*(score_long(Machine(tmp_path / name), name) for name in names), strict=True)
    )
    assert right >= 0.85 * shown and found >= 0.55 * troubles


def test_other_peoples_orders_are_seldom_proposed_and_never_instruct(machine):
    others = json.loads((FIXTURES / "hearsay" / "turns.json").read_bytes())["others"]
    for number, said in enumerate(others):
        machine.say(f"s{number}", said, "我看一下。", at=f"2026-07-30T{number // 60:02}:{number % 60:02}")
    assert len(machine.json("promote")["proposals"]) <= 0.07 * len(others)
    assert {"rules", "strategies", "decisions"}.isdisjoint(machine.json("context")["sections"])
