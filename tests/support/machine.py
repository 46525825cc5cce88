"""One person's machine in a throwaway folder."""

import json
import os
import signal
import sqlite3
import subprocess
import sys
from contextlib import closing, contextmanager
from datetime import datetime
from pathlib import Path

from click.testing import CliRunner

from convkb.cli import main
from convkb.config.environment import Environment
from convkb.text.keys import make_key
from convkb.upkeep.catch_up import current

FIXTURES = Path(__file__).parent.parent.parent / "fixtures"
NOW = "2026-07-31T21:00:00+08:00"
"""A Friday."""


class Machine:
    def __init__(self, path):
        self.path = Path(path)
        self.store = self.path / ".convkb"
        self.now = NOW

    def variables(self):
        own = {"HOME": str(self.path), "USERPROFILE": str(self.path), "CONVKB_HOME": str(self.store)}
        return dict(os.environ) | own | {"CONVKB_NOW": self.now}

    def invoke(self, *args, input=None):
        return CliRunner().invoke(main, list(map(str, args)), input=input, env=self.variables())

    def run(self, *args, input=None):
        """The output of a command that must succeed."""
        result = CliRunner().invoke(main, list(map(str, args)), input, self.variables() | {"CONVKB_DEBUG": "1"}, False)
        assert result.exit_code == 0, result.output
        return result.stdout

    def json(self, *args):
        return json.loads(self.run(*args, "--json"))

    def start(self, *args, **options):
        """A process of its own."""
        options = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE} | options
        options.setdefault("env", self.variables())
        if sys.platform != "win32":
            # A test run in the background of a shell inherits an ignored SIGINT.
            options.setdefault("preexec_fn", lambda: signal.signal(signal.SIGINT, signal.SIG_DFL))
        return subprocess.Popen([sys.executable, "-m", "convkb", *map(str, args)], cwd=self.path, **options)

    @contextmanager
    def opened(self):
        """The store, caught up, and the environment."""
        with current(Environment.read(self.variables())) as (store, env, _):
            yield store, env

    def rows(self, sql, *parameters):
        """As a SQLite browser would: no extensions, foreign keys off."""
        with closing(sqlite3.connect(self.store / "convkb.db")) as db, db:
            return db.execute(sql, parameters).fetchall()

    def texts(self, role="user"):
        return [text for (text,) in self.rows("SELECT text FROM v_turns WHERE role = ? ORDER BY sent_at, seq", role)]

    def say(self, session, *turns, at="2026-07-31T09:00", project="work", title=None):
        """Write a WorkBuddy session whose turns alternate from the person's; a dict is a record of its own."""
        is_scratch = project[:4].isdigit()
        cwd = self.path / ("WorkBuddy" if is_scratch else "projects") / project
        cwd.mkdir(parents=True, exist_ok=True)
        records, spoken = [], 0
        for number, turn in enumerate(turns):
            if isinstance(turn, str):
                turn = message(("user", "assistant")[spoken % 2], turn)
                spoken += 1
            common = {"id": make_key("id", session, number) + "-0123456789", "cwd": str(cwd), "sessionId": session}
            records.append(common | {"timestamp": _milliseconds(at) + number * 10_000} | turn)
        if title:
            records.insert(1, {"type": "ai-title", "aiTitle": title})
        return write_lines(self.path / ".workbuddy" / "projects" / project / f"{session}.jsonl", records)

    def live(self, name):
        """Write one of fixtures/stories or fixtures/long and move the clock to its end."""
        short = FIXTURES / "stories" / f"{name}.json"
        story = json.loads((short if short.exists() else FIXTURES / "long" / short.name).read_bytes())
        for session in story["sessions"]:
            turns = [message(turn["role"], turn["text"], turn.get("at")) for turn in session["turns"]]
            about = {"at": session["start"], "project": session.get("project", "work"), "title": session.get("title")}
            self.say(session["id"], *turns, **about)
        self.now = story["now"]
        return story


def message(role, text, at=None):
    wrapped = (
        f'<system-reminder data-role="user-context">\n<user_info/>\n</system-reminder>\n<user_query>{text}</user_query>'
    )
    block = {"type": "input_text", "text": wrapped} if role == "user" else {"type": "output_text", "text": text}
    return {"type": "message", "role": role, "content": [block]} | ({"timestamp": _milliseconds(at)} if at else {})


def _milliseconds(at):
    return int(datetime.fromisoformat(at if "+" in at else f"{at}+08:00").timestamp() * 1000)


def tool(name, error=None, call_id="call", **arguments):
    """A call and its result, to be spread into `say`."""
    call = {"type": "function_call", "callId": call_id, "name": name, "arguments": json.dumps(arguments)}
    result = {"type": "function_call_result", "callId": call_id, "status": "completed", "output": error or "ok"}
    return call, result | ({"providerData": {"toolResult": {"error": error}}} if error else {})


def write_lines(path, records, mode="wb"):
    path.parent.mkdir(parents=True, exist_ok=True)
    before = path.stat().st_mtime_ns if path.exists() else 0
    with path.open(mode) as file:
        file.writelines(json.dumps(record, ensure_ascii=False).encode() + b"\n" for record in records)
    # Tests write faster than some file systems' clocks tick.
    changed = max(path.stat().st_mtime_ns, before + 1_000_000)
    os.utime(path, ns=(changed, changed))
    return path
