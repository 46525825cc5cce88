"""The demo history as a place to run any command line, with nothing real in reach."""

import shlex
import shutil
import socket
import sys
import webbrowser
from datetime import datetime

import pytest

from convkb.cli import main
from convkb.upkeep.demo import write_history
from tests.support.machine import FIXTURES

PLAN = "国富论"
FAKE_SCHEDULER = "#!/bin/sh\nexit 0\n"


class Reader:
    """Types what the manual says, after doing what it takes for granted."""

    def __init__(self, machine):
        self.machine = machine

    def run(self, line):
        """The output of a `convkb …` line, which must succeed."""
        words = shlex.split(line, comments=True)[1:]
        self._prepare(words)
        words = [self._filled(words, place) for place in range(len(words))]
        if any("--yes" in parameter.opts for parameter in command_of(words).params):
            words.append("--yes")
        if "--help" in words:
            return self.machine.run(*words)
        if words[0] == "serve":
            return self._first_result(*words, "--no-open", "--port", "0")
        if "--watch" in words:
            return self._first_result(*words)
        if words[0] == "mcp":
            process = self.machine.start(*words)  # it ends with its standard input
            _, problems = process.communicate(timeout=120)
            assert process.returncode == 0, problems.decode()
            return ""
        return self.machine.run(*words)

    def _first_result(self, *words):
        """Of a command that would run for ever."""
        with self.machine.start(*words, env=self.machine.variables() | {"PYTHONIOENCODING": "utf-8"}) as process:
            try:
                printed = process.stdout.readline()
                while "--json" in words and (line := process.stdout.readline()):
                    printed += line
                    if line.rstrip() == b"}":
                        break
            finally:
                process.kill()
            assert printed, process.stderr.read().decode()
        return printed.decode()

    def _prepare(self, words):
        machine = self.machine
        match words:
            case ["undo", *_] if not machine.json("undo", "--list")["changes"]:
                self.run("convkb promote --apply ID")
            case ["plan", *_] if not machine.json("plan")["plans"]:
                machine.run("plan", "set", PLAN, "--units", 24, "--days", 30, "--start", "2026-07-20")
            case ["note", "--file", name, *_]:
                (machine.path / name).write_text('[{"kind": "next_step", "text": "给打印机售后打电话"}]', "utf-8")
            case ["config", "money.ledger_folder", "~/账本"]:
                shutil.copytree(FIXTURES / "ledger" / "bills", machine.path / "账本")
            case ["merge", name, *_] if name.endswith(".db"):
                machine.run("backup", name)

    def _filled(self, words, place):
        machine = self.machine
        match words[place], words[:place]:
            case "ID", ["promote", *_]:
                return machine.json("promote")["proposals"][0]["id"]
            case "ID", ["undo", *_]:
                return machine.json("undo", "--list")["changes"][0]["id"]
            case "ID", ["forget", *_] | [*_, "--session"]:
                return machine.rows("SELECT session FROM v_sessions ORDER BY started_at")[0][0]
            case "ID", earlier:
                todos = machine.rows("SELECT id FROM v_insights WHERE kind = 'todo' ORDER BY status != 'open', sent_at")
                return todos[earlier.count("ID")][0]
            case "NAME", ["skill", *_]:
                return machine.json("skill", "draft")["drafts"][0]["name"]
            case "NAME", [*_, "--project"]:
                return "财务"
            case "FILE", ["merge", *_]:
                return machine.json("backup")["path"]
            case "FILE", _:
                (machine.path / "memories.txt").write_text("- 给客户的邮件一律用敬语\n- 明天交报销单\n", "utf-8")
                return "memories.txt"
            case "FOLDER", _:
                (machine.path / "folder").mkdir(exist_ok=True)
                return str(machine.path / "folder")
        return words[place]


def command_of(words):
    command = main
    for word in words:
        if not hasattr(command, "get_command") or not (below := command.get_command(None, word)):
            break
        command = below
    return command


def reader_of_the_demo(machine, monkeypatch):
    if sys.platform == "win32":
        pytest.skip("the fake schedulers are shell scripts")
    fakes = machine.path / "fakes"
    fakes.mkdir()
    for name in ("crontab", "launchctl", "schtasks"):
        (fakes / name).write_text(FAKE_SCHEDULER)
        (fakes / name).chmod(0o755)
    monkeypatch.setenv("PATH", str(fakes))
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")
    monkeypatch.setattr(socket.socket, "connect", lambda _, address: pytest.fail(f"an example connects to {address}"))
    monkeypatch.setattr(webbrowser, "open", lambda address: True)
    monkeypatch.chdir(machine.path)
    write_history(machine.path, datetime.fromisoformat(machine.now))
    machine.run("ingest")
    return Reader(machine)
