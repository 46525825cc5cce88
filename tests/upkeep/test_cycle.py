import json
import sys
from pathlib import Path

import pytest

from convkb.config.environment import Environment
from convkb.errors import ConvkbError
from convkb.hosts import programs
from convkb.store import lock
from convkb.upkeep import cycle


def talk(machine, day):
    machine.say(f"s{day}", f"把 {day} 的出货单按客户汇总一下", "汇总好了。", at=f"{day}T10:00")


def run_at(machine, moment, *options):
    machine.now = f"{moment}:00+08:00"
    return machine.json("cycle", *options)


def reports(digest):
    return [Path(path).stem for path in digest["changed"]["reports"]]


def last_cycle(machine):
    return json.loads(machine.rows("SELECT value FROM state WHERE name = 'last cycle'")[0][0])


def sync_with(machine, *command):
    machine.store.mkdir(exist_ok=True)
    (machine.store / "config.toml").write_text(f"[cycle]\nsync_command = {json.dumps(command)}\n")


def test_an_empty_machine(machine):
    assert "没有新消息" in machine.run("cycle")
    assert last_cycle(machine) == {"at": "2026-07-31T13:00:00.000Z", "failed": []}


def test_a_second_run_changes_no_page_and_neither_touches_the_assistant(machine):
    machine.say("s1", "记住，以后所有报价单都用含税价", "好的。")
    theirs = set((machine.path / ".workbuddy").rglob("*"))
    said = machine.run("cycle")
    assert "2026-07-31" in said and "等你决定" in said and "含税价" in said
    names = {path.name for path in machine.store.rglob("*")}
    assert {"taskboard.md", "user_model.json", "strategies.md", "context_digest.md", "dashboard.html"} < names
    again = machine.json("cycle")
    assert again["changed"]["reports"] == again["changed"]["pages"] == [] and again["changed"]["new_messages"] == 0
    assert len(again["awaiting"]["proposals"]) == 1 and Path(again["changed"]["snapshot"]).exists()
    assert set((machine.path / ".workbuddy").rglob("*")) == theirs


def test_missed_days_weeks_and_latecomers_are_written(machine):
    for day in ("2026-03-02", "2026-07-14"):
        talk(machine, day)
    assert reports(run_at(machine, "2026-07-14T23:00")) == ["2026-07-14"]
    for day in ("2026-07-16", "2026-07-21", "2026-07-28"):
        talk(machine, day)
    machine.now = "2026-07-29T08:00:00+08:00"
    machine.run("ingest")  # another command takes them in first
    digest = run_at(machine, "2026-07-29T09:00")
    assert reports(digest) == ["2026-07-16", "2026-W29", "2026-07-21", "2026-W30", "2026-07-28"]
    assert digest["changed"]["new_messages"] == 6
    talk(machine, "2026-07-15")
    assert reports(run_at(machine, "2026-07-29T23:00")) == ["2026-07-15", "2026-W29"]
    assert reports(run_at(machine, "2026-08-02T21:00")) == ["2026-W31"]
    machine.run("note", "title", "七月出货汇总", "--session", "s2026-07-21")
    assert "2026-07-21" in reports(run_at(machine, "2026-08-02T23:00"))


def test_a_failing_step_stops_no_other_and_its_report_stays_owed(machine, monkeypatch):
    for day in ("2026-07-29", "2026-07-30"):
        talk(machine, day)
    (obstacle := machine.store / "diary" / "2026-07-29.md").mkdir(parents=True)
    with monkeypatch.context() as patched:
        patched.setattr(cycle, "suggestions", lambda store, env: 1 / 0)
        result = machine.invoke("cycle", "--json")
    digest = json.loads(result.stdout)
    assert result.exit_code == 1 and "写纪要" in result.stderr
    assert [failure["step"] for failure in last_cycle(machine)["failed"]] == ["reports", "suggestions"]
    assert reports(digest) == ["2026-07-30"] and digest["changed"]["snapshot"]
    obstacle.rmdir()
    assert "2026-07-29" in reports(machine.json("cycle")) and last_cycle(machine)["failed"] == []


def test_if_due_runs_once_for_each_planned_time(machine):
    moments = ("07-30T23:00", "07-30T23:17", "07-31T22:17", "08-01T08:17", "08-01T09:17", "07-01T09:17")
    ran = [run_at(machine, f"2026-{moment}", "--if-due")["ran"] for moment in moments]
    assert ran == [True, False, False, True, False, True]


def test_quick_leaves_the_nights_work(machine):
    talk(machine, "2026-07-31")
    sync_with(machine, "no-such-program")
    digest = machine.json("cycle", "--quick")
    assert reports(digest) == ["2026-07-31"] and not digest["changed"]["snapshot"]
    assert "no-such-program" in machine.invoke("cycle", "--if-due").stderr


def test_sync_runs_last_with_no_shell_and_outside_the_digest(machine):
    script = "import sys, shutil; print('noise'); shutil.copytree(*sys.argv[1:])"
    sync_with(machine, sys.executable, "-c", script, "~/.convkb/backups", "~/copy; $HOME")
    assert machine.json("cycle")["changed"]["synced"]
    assert list((machine.path / "copy; $HOME").glob("snapshot-*.db"))


def test_a_failed_sync_gives_its_reason_without_secrets(machine):
    sync_with(machine, sys.executable, "-c", "raise SystemExit('refused: password=Tr0ub4dor3xyz')")
    result = machine.invoke("cycle")
    assert result.exit_code == 1 and "refused" in result.stderr and "Tr0ub4dor" not in result.output


def test_a_program_that_hangs_is_stopped(machine):
    with pytest.raises(ConvkbError, match="停掉"):
        programs.run_program(Environment.read(machine.variables()), [sys.executable, "-c", "while 1: 0"], seconds=0)


def test_a_program_is_not_waited_for_because_its_child_lives_on(machine):
    """The child ends only once the test has gone on, so waiting for it would run into the time limit."""
    child = "import os, sys, time\nfor _ in range(600): os.path.exists(sys.argv[1]) and sys.exit(); time.sleep(0.1)"
    parent = "import subprocess, sys; subprocess.Popen(sys.argv[1:], stdout=sys.stdout); print(sys.stdin.read())"
    command = [sys.executable, "-c", parent, sys.executable, "-c", child, str(machine.path / "stop")]
    finished = programs.run_program(Environment.read(machine.variables()), command, b"given", seconds=30)
    (machine.path / "stop").touch()
    assert finished.output.strip() == b"given"


def test_two_cycles_do_not_overlap(machine):
    machine.run("ingest")
    with lock.alone(machine.store / "cycle.lock"):
        assert machine.invoke("cycle").exit_code == 1 and machine.invoke("cycle", "--quick").exit_code == 0


def test_it_runs_with_no_console(machine):
    """As under pythonw.exe."""
    talk(machine, "2026-07-31")
    script = "import sys; sys.stdin = sys.stdout = sys.stderr = None; from convkb.cli import main; main(['cycle'])"
    programs.run_program(Environment.read(machine.variables()), [sys.executable, "-c", script]).checked()
    assert last_cycle(machine)["failed"] == []
