"""The real crontab, launchctl and schtasks are out of reach here: PATH holds only the fakes."""

import json
import plistlib
import subprocess
import sys
from datetime import datetime
from xml.etree import ElementTree

import pytest

from convkb.upkeep.cycle_times import latest_planned_run

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="the fakes are scripts")

FAKE = """\
import json, pathlib, sys
here, name, arguments = pathlib.Path(__file__).parent, pathlib.Path(__file__).name, sys.argv[1:]
held = here / "held"
with (here / "calls").open("a") as calls:
    print(json.dumps([name, *arguments]), file=calls)
if (here / "broken").exists():
    sys.exit("permission denied")
if arguments[0] in ("-l", "/Query"):
    sys.stdout.buffer.write(held.read_bytes()) if held.exists() else sys.exit("no crontab for you")
elif arguments[0] == "-":
    held.write_bytes(sys.stdin.buffer.read())
elif arguments[0] == "/Create":
    held.write_bytes(pathlib.Path(arguments[arguments.index("/XML") + 1]).read_bytes())
elif arguments[0] == "/Delete":
    held.unlink()
"""
THEIRS = "MAILTO=me\n# 备份\n5 4 * * * backup --all\n".encode("gbk")


@pytest.fixture(autouse=True)
def fakes(tmp_path, monkeypatch):
    for name in ("crontab", "launchctl", "schtasks"):
        (tmp_path / name).write_text(f"#!{sys.executable} -IS\n{FAKE}")
        (tmp_path / name).chmod(0o755)
    (tmp_path / "calls").touch()
    monkeypatch.setenv("PATH", str(tmp_path))
    return tmp_path


def calls(fakes):
    return [json.loads(line) for line in (fakes / "calls").read_text().splitlines()]


@pytest.mark.parametrize("scheduler", ["cron", "launchd", "windows"])
def test_nothing_is_run_or_written_without_a_yes(machine, fakes, scheduler):
    assert "cycle" in machine.run("schedule", "--for", scheduler, "--yes")
    for action in ("--install", "--remove"):
        refused = machine.invoke("schedule", "--for", scheduler, action)
        assert refused.exit_code == 1 and "--yes" in refused.stderr
    assert calls(fakes) == [] and list(machine.path.iterdir()) == []


def test_cron_keeps_other_lines_and_can_be_repeated_and_removed(machine, fakes):
    (fakes / "held").write_bytes(THEIRS)
    for _ in range(2):
        machine.run("schedule", "--for", "cron", "--install", "--yes")
    table = (fakes / "held").read_bytes()
    daily, weekly, missed = table.removeprefix(THEIRS).decode().splitlines()
    assert daily.startswith("0 23 * * * /") and weekly.startswith("0 21 * * 0 /") and "--if-due" in missed
    assert [backup.read_bytes() for backup in (machine.store / "backups").iterdir()] == [THEIRS]
    assert machine.json("schedule", "--for", "cron", "--remove", "--yes")["changed"]
    assert (fakes / "held").read_bytes() == THEIRS
    assert not machine.json("schedule", "--for", "cron", "--remove", "--yes")["changed"]


def test_the_cron_line_works_in_a_bare_shell_with_an_awkward_home(machine, fakes):
    machine.store = machine.path / "我的 100% 'notes'"
    machine.run("schedule", "--for", "cron", "--install", "--yes")
    command = (fakes / "held").read_text().splitlines()[0].split(" ", 5)[5]
    assert command.count("%") == command.count(r"\%") == 1
    bare = {"HOME": str(machine.path), "PATH": str(fakes)}
    subprocess.run(["/bin/sh", "-c", command.replace(r"\%", "%")], env=bare, cwd=machine.path, check=True)
    assert machine.rows("SELECT count(*) FROM state WHERE name = 'last cycle'") == [(1,)]


def test_a_crontab_that_cannot_be_read_is_not_overwritten(machine, fakes):
    (fakes / "broken").touch()
    result = machine.invoke("schedule", "--for", "cron", "--install", "--yes")
    assert result.exit_code == 1 and "permission denied" in result.stderr
    assert calls(fakes) == [["crontab", "-l"]]


def test_launchd_agent_is_loaded_and_removed(machine, fakes):
    machine.run("schedule", "--for", "launchd", "--install", "--yes")
    (file,) = (machine.path / "Library" / "LaunchAgents").iterdir()
    agent = plistlib.loads(file.read_bytes())
    assert agent["StartCalendarInterval"] == [{"Hour": 23, "Minute": 0}, {"Weekday": 0, "Hour": 21, "Minute": 0}]
    assert agent["RunAtLoad"] and agent["ProgramArguments"][-2:] == ["cycle", "--if-due"]
    assert calls(fakes)[-1][1::2] == ["bootstrap", str(file)]
    machine.run("schedule", "--for", "launchd", "--remove", "--yes")
    assert calls(fakes)[-1][1] == "bootout" and not file.exists()


def test_an_agent_that_launchd_refuses_is_not_left_behind(machine, fakes):
    (fakes / "broken").touch()
    assert machine.invoke("schedule", "--for", "launchd", "--install", "--yes").exit_code == 1
    assert not list(machine.path.rglob("*.plist"))


def test_windows_task_catches_up_on_battery_without_a_window(machine, fakes, monkeypatch):
    (fakes / "pythonw.exe").touch()
    monkeypatch.setattr(sys, "executable", str(fakes / "python.exe"))
    machine.store = machine.path / "研发 R&D"
    machine.run("schedule", "--for", "windows", "--install", "--yes")
    task = ElementTree.fromstring((fakes / "held").read_bytes().decode("utf-16"))
    assert [start.text[-8:] for start in task.iterfind(".//{*}StartBoundary")] == ["23:00:00", "21:00:00"]
    assert task.find(".//{*}Sunday") is not None
    settings = ("StartWhenAvailable", "DisallowStartIfOnBatteries", "StopIfGoingOnBatteries")
    assert [task.findtext(f".//{{*}}{name}") for name in settings] == ["true", "false", "false"]
    assert task.findtext(".//{*}Command").endswith('pythonw.exe"')
    assert f'"CONVKB_HOME={machine.store}"' in task.findtext(".//{*}Arguments")
    assert machine.json("schedule", "--for", "windows", "--remove", "--yes")["changed"]
    assert not machine.json("schedule", "--for", "windows", "--remove", "--yes")["changed"]


def test_a_missing_scheduler_is_named(machine, fakes):
    (fakes / "crontab").unlink()
    result = machine.invoke("schedule", "--for", "cron", "--install", "--yes")
    assert result.exit_code == 1 and "找不到 crontab" in result.stderr


def test_workbuddy_gets_a_request_to_paste(machine):
    request = machine.run("schedule", "--for", "workbuddy")
    assert request.startswith("[convkb]") and "FREQ=DAILY;BYHOUR=23" in request and "BYDAY=SU;BYHOUR=21" in request
    assert machine.invoke("schedule", "--for", "workbuddy", "--install", "--yes").exit_code == 2


@pytest.mark.parametrize(
    ("now", "planned"),
    [
        ("2026-07-31T22:59", "2026-07-30T23:00"),
        ("2026-07-31T23:00", "2026-07-31T23:00"),
        ("2026-08-02T20:59", "2026-08-01T23:00"),
        ("2026-08-02T21:30", "2026-08-02T21:00"),
        ("2026-08-03T08:00", "2026-08-02T23:00"),
    ],
)
def test_latest_planned_run(now, planned):
    assert latest_planned_run(datetime.fromisoformat(now)) == datetime.fromisoformat(planned)
