"""The real programs as reviewers, against a stand-in for their API. Optional, and Linux only:

    npm install --prefix /tmp/hosts @anthropic-ai/claude-code @mariozechner/pi-coding-agent
    pip install --no-deps --target /tmp/hosts/python codebuddy-agent-sdk
    CONVKB_TEST_HOSTS=/tmp/hosts pytest tests/review/test_real_reviewers.py

These copies run with no network, an empty environment, a throwaway home and a made-up key.
"""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

from tests.assistant import stand_in
from tests.ingest.transcripts import buddy, claude, encoded, iso, put

COPIES = os.environ.get("CONVKB_TEST_HOSTS")
URL = f"http://127.0.0.1:{stand_in.PORT}"
SAID, REPLY, DONE = "把三季度的对账单核一遍，格式见 @{}", "核对完了，差额来自运费。", "核对了三季度的对账单"
MEMORY, ATTACHED, OTHER = "发票抬头写公司全称", "保险柜在书房", "体检报告怎么看"
ANSWER = json.dumps({"troubles": [], "work": [{"text": DONE, "turns": [1], "state": "done"}]})
PROGRAMS = {
    "codebuddy": "python/codebuddy_agent_sdk/bin/codebuddy-headless",
    "claude": "node_modules/@anthropic-ai/claude-code-linux-*/claude",
    "pi": "node_modules/.bin/pi",
}
KEYS = {
    "codebuddy": {"CODEBUDDY_API_KEY": "made-up", "CODEBUDDY_BASE_URL": URL},
    "claude": {"ANTHROPIC_API_KEY": "made-up", "ANTHROPIC_BASE_URL": URL},
    "pi": {"ANTHROPIC_API_KEY": "made-up"},
}

pytestmark = pytest.mark.skipif(not COPIES, reason="CONVKB_TEST_HOSTS names no folder with copies of the hosts")


@pytest.fixture(params=list(PROGRAMS))
def app(request, machine):
    """The app, in a home with memory files, convkb's own skill, server and hooks, and a hook that leaves a trace."""
    name, said = request.param, SAID.format(put(machine.path / "notes.txt", ATTACHED.encode()))
    root, turns = machine.path / (".pi/agent" if name == "pi" else f".{name}"), (("user", said), ("assistant", REPLY))
    if name == "pi":
        entries = [{"type": "session", "version": 3, "id": "s1", "timestamp": iso(0), "cwd": "/w"}] + [
            {"type": "message", "id": role, "timestamp": iso(n), "message": {"role": role, "content": text}}
            for n, (role, text) in enumerate(turns)
        ]
        put(root / "sessions/w/s1.jsonl", encoded(*entries))
        put(root / "models.json", encoded({"providers": {"anthropic": {"baseUrl": URL}}}))
    else:
        record = claude if name == "claude" else buddy
        put(root / "projects/w/s1.jsonl", encoded(*(record(n, *turn) for n, turn in enumerate(turns))))
        hooks = [{"hooks": [{"type": "command", "command": f"touch {machine.path / 'hooked'}"}]}]
        put(
            root / "settings.json",
            encoded({"hooks": dict.fromkeys(("SessionStart", "UserPromptSubmit", "Stop"), hooks)}),
        )
    for folder in (root, machine.path):
        for file in ("CLAUDE.md", "CODEBUDDY.md", "AGENTS.md", "APPEND_SYSTEM.md"):
            put(folder / file, MEMORY.encode())
    machine.say("other", OTHER, "先看异常项。", at="2026-07-20T09:00")
    machine.run("setup", "--hooks", "--yes")
    machine.run("config", "review.auto", "true")
    for each, pattern in PROGRAMS.items():
        copies = [str(path) for path in Path(COPIES).glob(pattern)][:1] if each == name else []
        options = machine.json("config")["settings"][f"review.{each}_command"][1:] if copies else []
        machine.run("config", f"review.{each}_command", json.dumps(copies + options))
    return name


def cycle(machine, **variables):
    """Return the requests that were sent, and what convkb said."""
    env = {
        "HOME": str(machine.path),
        "PATH": "/usr/sbin:/usr/bin:/sbin:/bin",
        "CONVKB_NOW": machine.now,
        "TZ": "Asia/Shanghai",
        "REPLY": ANSWER,
    }
    command = ["unshare", "-rn", sys.executable, stand_in.__file__, sys.executable, "-m", "convkb", "cycle"]
    done = subprocess.run(command, cwd=machine.path, env=env | variables, capture_output=True, text=True, check=True)
    return json.loads(done.stdout), done.stderr


def files_with_the_batch(machine, token):
    theirs = (path for path in machine.path.rglob("*") if path.is_file() and path.parent != machine.store)
    return [path for path in theirs if path.suffix != ".db" and token.encode() in path.read_bytes()]


def test_a_draft_becomes_a_reviewed_report_and_only_the_batch_is_sent(machine, app):
    assert machine.json("report", "week", "--brief")["draft"]
    preview = machine.json("review", "--preview", "--app", app)
    requests, said = cycle(machine, **KEYS[app])
    report = machine.json("report", "week", "--brief")
    assert not report["draft"] and DONE in report["text"], said
    (request,) = requests
    sent = json.dumps(request, ensure_ascii=False)
    assert json.dumps(preview["text"], ensure_ascii=False)[1:-1] in sent and len(sent) < len(preview["text"]) + 4000
    assert not request.get("tools") and [text for text in (MEMORY, ATTACHED, OTHER) if text in sent] == []
    assert not (machine.path / "hooked").exists() and files_with_the_batch(machine, preview["batch"]) == []


def test_with_no_login_doctor_says_so(machine, app):
    requests, said = cycle(machine)
    assert not requests and "没有登录" in machine.invoke("doctor").stdout, said
    assert machine.json("report", "week", "--brief")["draft"]
