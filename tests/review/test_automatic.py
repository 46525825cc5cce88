"""convkb starting a reviewer by itself. PATH holds only stand-ins; test_real_reviewers.py has the real programs."""

import json
import os
import signal
import socket
import subprocess
import sys

import pytest

from convkb.review import reviewers, running
from tests.ingest.transcripts import claude, claude_file, encoded, put
from tests.support.machine import message

SAID, TO_CLAUDE, TO_WORKBUDDY = "导出的清单打开是乱码，看看 @notes.txt", "体检报告怎么看", "门店的排班表发我"
FOUND = json.dumps({"troubles": [{"title": "导出的清单乱码", "turns": [1], "status": "open"}]})
LOGGED_OUT = {"is_error": True, "errors": ["Authentication required"]}


def to_codebuddy(machine, session, *turns, **when):
    written = machine.say(session, *turns, **when)
    (folder := machine.path / ".codebuddy" / "projects" / "work").mkdir(parents=True, exist_ok=True)
    written.rename(folder / written.name)


def waiting(machine):
    return machine.json("review", "all", "--status")["by_app"]


def checks(machine, name):
    return [check for check in json.loads(machine.invoke("doctor", "--json").stdout)["checks"] if check["name"] == name]


@pytest.fixture
def codebuddy(machine, programs):
    programs.add("codebuddy", FOUND)
    to_codebuddy(machine, "list", SAID, "我换一种编码再导一次。")


@pytest.fixture
def agreed(machine, codebuddy):
    machine.run("config", "review.auto", "true")


@pytest.fixture
def other_apps(machine, programs):
    programs.add("claude")
    put(claude_file(machine), encoded(claude(0, "user", TO_CLAUDE)))
    machine.say("shifts", TO_WORKBUDDY, "在这里。")


def test_nothing_is_sent_until_the_person_agrees(machine, programs, codebuddy):
    machine.run("setup", "--yes")
    for command in (["cycle"], ["ask", "今天卡在哪"], ["report", "--brief"], ["review", "--preview"], ["doctor"]):
        machine.run(*command)
    refused = machine.invoke("review", "--run")
    assert refused.exit_code == 1 and "会发给 CodeBuddy" in refused.stderr and not programs.calls("codebuddy")
    assert machine.json("review", "--run", "--yes")["exchanges"] == 1


def test_the_cycle_reviews_once_and_sends_what_the_preview_showed(machine, programs, agreed):
    shown = machine.json("review", "--preview")
    assert [machine.json("cycle")["changed"]["model_notes"] for _ in range(2)] == [1, 0]
    (call,) = programs.calls("codebuddy")
    assert (call["input"], call["arguments"][-1]) == (shown["text"], shown["system"]) and "@" not in call["input"]
    assert [item["basis"] for item in machine.json("ask", "今天卡在哪")["items"]] == ["reviewed"]


def test_each_app_reviews_its_own_until_that_is_widened(machine, programs, agreed, other_apps):
    assert "WorkBuddy" in machine.invoke("review", "all", "--run").stderr and waiting(machine) == {"workbuddy": 1}
    machine.run("config", "review.all_apps", "claude")
    machine.run("cycle")
    (first,), (second, third) = programs.inputs("codebuddy"), programs.inputs("claude")
    seen = [[said for said in ("看看", TO_CLAUDE, TO_WORKBUDDY) if said in text] for text in (first, second, third)]
    assert seen == [["看看"], [TO_CLAUDE], [TO_WORKBUDDY]] and "清单乱码" not in second


def test_a_program_can_be_named_or_left_out(machine, programs, agreed, other_apps):
    programs.add("my-buddy")
    machine.run("config", "review.codebuddy_command", f"{programs.folder / 'my-buddy'}, --model, small")
    machine.run("config", "review.claude_command", "[]")
    machine.run("cycle")
    assert programs.calls("my-buddy")[0]["arguments"][:2] == ["--model", "small"] and not programs.calls("claude")


@pytest.mark.parametrize("is_inside", [False, True])
def test_a_program_inherits_nothing_of_another_apps(machine, programs, agreed, monkeypatch, is_inside):
    given = {"CLIENT_INFO_PRODUCT_NAME": "x", "ANTHROPIC_API_KEY": "made-up", "CODEBUDDY_API_KEY": "made-up"}
    given |= {"CODEBUDDY_CONFIG_DIR": str(machine.path / ".workbuddy")} if is_inside else {}
    for name, value in given.items():
        monkeypatch.setenv(name, value)
    machine.run("cycle")
    inherited = programs.calls("codebuddy")[0]["variables"].keys() & given.keys()
    assert inherited == (set() if is_inside else {"CODEBUDDY_API_KEY"})


def test_a_program_cannot_start_itself_again(machine, programs, agreed, monkeypatch):
    machine.run("cycle")
    to_codebuddy(machine, "later", "再导一次清单", "好的。")
    machine.run("note", "todo", "给房东寄合同")
    for name, value in programs.calls("codebuddy")[0]["variables"].items():
        monkeypatch.setenv(name, value)
    machine.run("cycle")
    assert machine.run("context", "--hook", input='{"hook_event_name": "SessionStart"}') == ""
    assert len(programs.calls("codebuddy")) == 1


@pytest.mark.parametrize(
    ("replies", "reason"),
    [
        ([LOGGED_OUT], "没有登录"),
        ([{"is_error": True, "errors": ["429 exhausted"]}], "额度"),
        (["今天天气不错", '{"troubles": 7}'], "JSON"),
    ],
)
def test_a_failure_stops_that_reviewer_and_doctor_says_why(machine, programs, agreed, other_apps, replies, reason):
    programs.add("codebuddy", *replies)
    result = machine.invoke("review", "all", "--run")
    assert result.exit_code == 1 and reason in result.stderr and len(programs.calls("codebuddy")) == len(replies)
    assert waiting(machine) == {"codebuddy": 1, "workbuddy": 1}
    assert [reason in check["summary"] for check in checks(machine, "reviewer") if check["status"] == "fault"] == [True]
    machine.run("review", "--run")
    assert {check["status"] for check in checks(machine, "reviewer")} == {"ok"}


@pytest.mark.parametrize("second", [FOUND, '{"troubles": []}'])
def test_nothing_found_in_a_plainly_troubled_batch_is_asked_once_more(machine, programs, agreed, second):
    complaints = ("打印机又报错了，还是不行", "怎么还是报错，根本打不出来", "还是不行，又失败了", "又报错了，还是不行")
    to_codebuddy(machine, "printer", *(text for said in complaints for text in (said, "抱歉，我再试一次。")))
    programs.add("codebuddy", '{"troubles": []}', second)
    done = machine.json("review", "--run")
    assert (done["exchanges"], done["items"], len(programs.calls("codebuddy"))) == (5, second == FOUND, 2)


def test_the_newest_days_come_first_and_history_gets_what_the_budget_leaves(machine, programs, agreed):
    days = ["07-30", "07-29", "06-03", "06-02", "06-01"]
    for day in days:
        turns = [text for n in range(25) for text in (f"核对 {day} 的第 {n} 张单子的运费。" * 8, "差额来自运费。" * 20)]
        to_codebuddy(machine, day, *turns, at=f"2026-{day}T09:00")
    machine.run("config", "review.daily_characters", "48000")
    machine.run("cycle")
    machine.run("cycle")
    sent = sum(len(text) + len(running.SYSTEM_PROMPT) for text in programs.inputs("codebuddy"))
    assert 24_000 < sent <= 36_000 and waiting(machine)
    to_codebuddy(machine, "tonight", "明天的单子先打印出来", "好的。", at="2026-07-31T20:00")
    machine.run("cycle")
    assert not machine.json("review", "--status")["unreviewed"]
    machine.now = "2026-08-01T23:00:00+08:00"
    machine.run("cycle")
    order = [day for text in programs.inputs("codebuddy") for day in days if f"核对 {day}" in text]
    assert list(dict.fromkeys(order)) == days and not waiting(machine)


def test_a_spent_budget_is_told_and_is_no_failure(machine, programs, agreed):
    machine.run("config", "review.daily_characters", "100")
    result = machine.invoke("review", "--run")
    assert result.exit_code == 0 and "daily_characters" in result.stderr and not programs.calls("codebuddy")


@pytest.mark.parametrize("command", [["ask", "今天卡在哪"], ["report", "today"], ["report", "week", "--brief"]])
def test_a_terminal_gets_a_reviewed_answer(machine, programs, agreed, command, request):
    machine.run(*command)
    request.getfixturevalue("at_a_terminal")
    machine.run(*command, "--json")
    machine.run("ask", "上周卡在哪")
    assert not programs.calls("codebuddy")
    result = machine.invoke(*command)
    assert "导出的清单乱码" in result.stdout and "CodeBuddy 正在整理" in result.stderr


def test_a_terminal_waits_for_no_backlog(machine, programs, agreed, at_a_terminal):
    to_codebuddy(machine, "long", *(f"核对第 {n} 张单子的运费，逐项列出来。" * 8 for n in range(300)))
    machine.run("ask", "今天卡在哪")
    assert not programs.calls("codebuddy")


def test_a_terminal_is_answered_although_the_reviewer_fails(machine, programs, agreed, at_a_terminal):
    programs.add("codebuddy", LOGGED_OUT)
    results = [machine.invoke("ask", "今天卡在哪") for _ in range(2)]
    assert [(result.exit_code, "没有登录" in result.stderr) for result in results] == [(0, True), (0, False)]


def test_ctrl_c_stops_the_program_with_its_children_and_answers(machine, programs, agreed):
    with socket.create_server(("127.0.0.1", 0)) as listener:
        child = f"import socket; socket.create_connection({listener.getsockname()}).recv(1)"
        programs.add("codebuddy", [sys.executable, "-c", child])
        screen, terminal = os.openpty()
        with machine.start("ask", "今天卡在哪", stderr=terminal) as asking, listener.accept()[0] as held_by_child:
            asking.send_signal(signal.SIGINT)
            assert held_by_child.recv(1) == b"" and asking.stdout.read() and asking.wait() == 0
    os.close(screen)
    os.close(terminal)
    assert waiting(machine) == {"codebuddy": 1}


def test_a_program_that_hangs_is_stopped(machine, programs, agreed, monkeypatch):
    programs.add("codebuddy", [sys.executable, "-c", "import signal; signal.pause()"])
    monkeypatch.setattr(reviewers, "_CALL_SECONDS", 1)
    result = machine.invoke("review", "--run")
    assert result.exit_code == 1 and "停掉" in result.stderr and waiting(machine) == {"codebuddy": 1}


@pytest.mark.skipif(sys.platform != "linux", reason="it reads the crontab")
def test_one_yes_in_setup_is_enough_even_under_crons_path(machine, programs, codebuddy, at_a_terminal):
    programs.add("crontab")
    machine.run("config", "review.all_apps", "[]")
    asked = machine.invoke("setup", "--app", "codebuddy", "--no-hooks", input="y\ny\nn\nn\n")
    assert all(words in asked.stderr for words in ("会发给 CodeBuddy", "额度", "条款")) and asked.exit_code == 0
    assert "清单" not in str(programs.calls("codebuddy"))
    nightly = programs.inputs("crontab")[-1].splitlines()[0].split(maxsplit=5)[5]
    subprocess.run(nightly, shell=True, env=machine.variables() | {"PATH": ""}, check=True)
    assert not waiting(machine)
    machine.run("setup", "--remove", "--yes")
    assert not checks(machine, "reviewer")


def test_a_no_in_setup_is_remembered(machine, programs, codebuddy, at_a_terminal):
    machine.run("config", "review.all_apps", "[]")
    assert "条款" in machine.invoke("setup", "--no-hooks", input="y\nn\n").stderr
    assert "条款" not in machine.invoke("setup", "--no-hooks").stderr
    machine.run("cycle")
    assert not programs.calls("codebuddy")


@pytest.mark.parametrize("is_logged_in", [True, False])
def test_workbuddy_is_offered_a_codebuddy_that_is_logged_in(machine, programs, at_a_terminal, is_logged_in):
    programs.add("codebuddy", *([] if is_logged_in else [LOGGED_OUT]))
    machine.say("shifts", TO_WORKBUDDY, "在这里。")
    asked = machine.invoke("setup", "--no-hooks", input="y\ny\nn\n")
    machine.run("cycle")
    assert (TO_WORKBUDDY in str(programs.inputs("codebuddy"))) == is_logged_in == ("密钥" not in asked.stderr)


def test_an_assistant_that_is_given_other_apps_is_left_up_to_date(machine, programs, codebuddy, at_a_terminal):
    machine.say("shifts", TO_WORKBUDDY, "在这里。")
    machine.run("config", "review.all_apps", "[]")
    machine.run("setup", "--no-hooks", input="y\ny\ny\ny\n")
    assert machine.json("cycle")["notices"] == [] and not waiting(machine)


def test_workbuddys_first_review_offers_the_automation_and_doctor_follows_it(machine, programs, monkeypatch):
    monkeypatch.setenv("CODEBUDDY_CONFIG_DIR", str(machine.path / ".workbuddy"))
    said = []
    for session in ("first", "second"):
        machine.say(session, TO_WORKBUDDY + session, "在这里。")
        said.append(
            machine.run("review", "--submit", "-", input=json.dumps({"batch": machine.json("review")["batch"]}))
        )
    assert ["automation_update" in text for text in said] == [True, False]
    assert "没有运行过" in checks(machine, "automation")[0]["summary"]
    run = message("user", said[0].strip().splitlines()[-1])
    run["content"][0]["text"] = run["content"][0]["text"].replace("<user_info/>", "<automation_system_reminder/>")
    machine.say("night", run, message("assistant", "[convkb] 整理好了。"), at="2026-07-30T23:00")
    machine.run("ingest")
    assert [(check["status"], "23:00" in check["summary"]) for check in checks(machine, "automation")] == [("ok", True)]
    machine.now = "2026-08-09T09:00:00+08:00"
    assert checks(machine, "automation")[0]["status"] == "warning"
