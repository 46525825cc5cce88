"""Picks, errors of the model and the starts of scheduled runs, in every app that has them."""

import json

import pytest

from convkb.store import tool_calls
from tests.ingest.transcripts import (
    START,
    buddy,
    buddy_file,
    claude,
    claude_file,
    claw_file,
    codex,
    codex_file,
    codex_item,
    codex_turn,
    pi,
    pi_header,
    taken_in,
)

PICKS = "SELECT target FROM tool_calls WHERE name = '(picked)' ORDER BY id"
QUESTIONS = [
    {"id": "a", "question": "用哪种通道推送？", "options": [{"label": "邮件"}, {"label": "短信"}]},
    {"id": "b", "question": "几点推送？", "options": [{"label": "早上"}]},
    {"id": "c", "question": "发给谁？", "options": [{"label": "店长"}]},
]
ASKED = json.dumps({"questions": QUESTIONS}, ensure_ascii=False)
TYPED = "八点半\n周末不要"


def buddy_call(name, arguments, output, **result):
    common = {"timestamp": START + 2000, "callId": "call_0", "name": name}
    call = common | {"type": "function_call", "arguments": arguments}
    return call, common | {"type": "function_call_result", "status": "completed", "output": output} | result


def in_workbuddy(machine, names=("q-0", "q-1", "q-2")):
    output = " · {} → 邮件, 短信\n · {} → {typed}\n · {} → ".format(*names, typed=TYPED)
    return buddy_file(machine), buddy(1, "user", "推送日报"), *buddy_call("AskUserQuestion", ASKED, output)


def in_codebuddy(machine):
    return in_workbuddy(machine, [question["question"] for question in QUESTIONS])


def in_claude(machine):
    call = {"type": "tool_use", "id": "t", "name": "AskUserQuestion", "input": {"questions": QUESTIONS}}
    given = {"questions": QUESTIONS, "answers": {"用哪种通道推送？": "邮件, 短信", "几点推送？": TYPED}}
    result = claude(3, "user", [{"type": "tool_result", "tool_use_id": "t", "content": "…"}], toolUseResult=given)
    return claude_file(machine), claude(1, "user", "推送日报"), claude(2, "assistant", [call]), result


def in_codex(machine):
    given = {"a": {"answers": ["邮件", "短信"]}, "b": {"answers": [f"user_note: {TYPED}"]}, "c": {"answers": []}}
    call = codex(2, "response_item", type="function_call", call_id="c1", name="request_user_input", arguments=ASKED)
    result = codex(3, "response_item", type="function_call_output", call_id="c1", output=json.dumps({"answers": given}))
    return codex_file(machine), codex_item(1, "user", "推送日报"), call, result


@pytest.mark.parametrize("is_read_while_asking", [False, True])
@pytest.mark.parametrize("app", [in_workbuddy, in_codebuddy, in_claude, in_codex])
def test_a_pick_is_kept_with_its_question_and_a_freehand_answer_is_typed(machine, app, is_read_while_asking):
    path, *records = app(machine)
    if is_read_while_asking:
        taken_in(machine, path, *records[:-1])
        assert "通道" not in str([json.loads(state) for (state,) in machine.rows("SELECT state FROM cursors")])
        del records[:-1]
    assert taken_in(machine, path, *records, mode="ab") == ["推送日报", TYPED]
    assert machine.rows(PICKS) == [("用哪种通道推送？ → 邮件, 短信",), ("几点推送？ → …",)]
    assert "推送日报〔随后选了：用哪种通道推送？ → 邮件, 短信〕" in machine.run("review")
    assert "选择: 用哪种通道推送？ → 邮件, 短信" in machine.run("search", "短信")
    assert "邮件, 短信" in machine.run("ask", "推送通道选的哪个")


def test_a_pick_is_forgotten_with_its_turn(machine):
    taken_in(machine, *in_workbuddy(machine))
    machine.run("forget", machine.json("search", "推送日报")["items"][0]["message"], "--yes")
    machine.run("ingest", "--rebuild")
    assert machine.rows(PICKS) == []


@pytest.mark.parametrize(
    ("output", "typed"),
    [
        ("别删，移到归档", ["别删，移到归档"]),
        ("Permission denied by SDK", []),
        ("The user doesn't want to proceed.", []),
    ],
)
def test_a_refused_tool_has_failed_and_only_a_reason_is_typed(machine, output, typed):
    refusal = {"status": "incomplete", "providerData": {"error": "No (tell WorkBuddy what to do differently)"}}
    records = buddy_call("Bash", '{"command": "rm a"}', output, **refusal)
    assert taken_in(machine, buddy_file(machine), buddy(1, "user", "清理"), *records) == ["清理", *typed]
    assert machine.rows("SELECT outcome, instr(error, '归档') FROM tool_calls") == [("failed", 0)]


def test_a_reviewer_sees_a_quota_or_server_error_but_no_error_where_the_person_stopped(machine):
    notice = {"providerData": {"skipRun": True, "error": {"message": "x"}}}
    stopped = buddy(3, "user", "五"), buddy(4, "assistant", "Interrupted by user", **notice)
    taken_in(machine, buddy_file(machine), buddy(1, "user", "一"), buddy(2, "assistant", "429 甲", **notice), *stopped)
    error = claude(6, "assistant", "429 乙", isApiErrorMessage=True)
    taken_in(machine, claude_file(machine), claude(5, "user", "二"), error)
    error = codex(8, "event_msg", type="error", message="429 丙")
    taken_in(machine, codex_file(machine), codex_item(7, "user", "三"), error)
    error = pi(10, "assistant", "", stopReason="error", errorMessage="429 丁")
    taken_in(machine, claw_file(machine), pi_header("claw"), pi(9, "user", "四"), error)
    assert machine.texts("assistant") == []
    failed = {exchange["said"]: exchange["failed"] for exchange in machine.json("review")["exchanges"]}
    errors = {said: f"模型请求×1 429 {word}" for said, word in zip("一二三四", "甲乙丙丁", strict=True)}
    assert failed == errors | {"五": ""}


def test_a_run_belongs_to_its_automation_and_takes_its_name(machine):
    about = 'id = "\\bauto\\b-\\b7\\b"\nname = "每日 \\b5\\b 个\\"词\\""\nrrule = "\\bFREQ\\b=\\bDAILY\\b"'
    reminder = f"<automation_system_reminder>\n```toml\n{about}\n```\n</automation_system_reminder>"
    prompt = f"<system-reminder>{reminder}</system-reminder><user_query>发单词</user_query>"
    taken_in(machine, buddy_file(machine, "a"), buddy(1, "user", prompt), buddy(2, "assistant", "发了。"))
    prompt = '<scheduled-task name="sales" file="f">\n汇总销量\n</scheduled-task>'
    taken_in(machine, claude_file(machine, "b"), claude(3, "user", prompt), claude(4, "assistant", "128 件。"))
    prompt = "Automation: 查死链\nAutomation ID: links\nAutomation memory: m.md\n\n查一下"
    taken_in(machine, codex_file(machine, "c"), *codex_turn(5, "turn", prompt, "没有。"))
    with machine.opened() as (store, _):
        assert [run[3:] for run in tool_calls.runs(store)] == [
            ("auto-7", '每日 5 个"词"', "FREQ=DAILY"),
            ("sales", "sales", ""),
            ("links", "查死链", ""),
        ]
    assert machine.rows("SELECT title FROM v_sessions ORDER BY session") == [
        ('每日 5 个"词"',),
        ("sales",),
        ("查死链",),
    ]
    assert machine.texts() == []


def test_every_presented_file_is_stored_whole(machine):
    folder = "d:/门店/" + "很长的文件夹/" * 10
    files = [f"{folder}方案{number}.docx" for number in range(8)]
    call, result = buddy_call("present_files", json.dumps({"files": files}), "ok")
    taken_in(machine, buddy_file(machine), buddy(1, "user", "写方案"), call)
    taken_in(machine, buddy_file(machine), result, mode="ab")
    assert machine.rows("SELECT target, outcome FROM tool_calls ORDER BY id") == [(file, "ok") for file in files]


@pytest.mark.parametrize("output", ["Error: no such skill", '{\n  "status": "error",\n  "error": "timeout"\n}'])
def test_a_failure_that_only_its_output_shows(machine, output):
    call = pi(2, "assistant", "", content=[{"type": "toolCall", "id": "c", "name": "exec", "arguments": {}}])
    taken_in(machine, claw_file(machine), pi(1, "user", "发一下"), call, pi(3, "toolResult", output, toolCallId="c"))
    assert machine.rows("SELECT outcome, error FROM tool_calls") == [("failed", output)]
