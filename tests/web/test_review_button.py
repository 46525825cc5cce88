import json

import pytest

DONE = "排好了八月的班"
ANSWER = json.dumps({"troubles": [], "work": [{"text": DONE, "turns": [1], "state": "done"}]})


@pytest.fixture
def draft(machine, programs):
    programs.add("claude", ANSWER)
    machine.say("work", "做一份八月的排班表", "排班表已生成。")
    machine.say("earlier", "做一份七月的排班表", "排班表已生成。", at="2026-07-01T09:00")
    machine.run("config", "review.all_apps", "claude")


def test_the_button_turns_a_draft_into_a_reviewed_brief(page, machine, programs, draft, serve):
    machine.run("config", "review.auto", "true")
    page.goto(serve().url + "brief?week=2026-07-31")
    page.get_by_role("button", name="现在整理").click(timeout=120_000)
    page.get_by_text("整理了 1 轮对话").wait_for(timeout=120_000)
    assert DONE in page.input_value("#brief") and page.locator(".awaiting").count() == 0
    assert "七月" not in str(programs.inputs("claude"))


def test_there_is_no_button_and_no_review_without_a_yes(machine, programs, draft, serve):
    served = serve()
    assert "现在整理" not in served.send("brief?week=2026-07-31").text
    served.act("review", day="2026-07-27", until="2026-08-02")
    assert not programs.calls("claude")


def test_a_failure_and_a_bad_day_are_explained(machine, programs, draft, serve):
    programs.add("claude", {"is_error": True, "result": "Not logged in"})
    machine.run("config", "review.auto", "true")
    served = serve()
    assert "没有登录" in served.act("review", day="2026-07-27", until="2026-08-02").text
    assert served.act("review", day="no day", until="").status == 400
