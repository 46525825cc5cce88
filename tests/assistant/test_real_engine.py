"""A day inside WorkBuddy's real engine, with WorkBuddy's folder and variable. Optional, and Linux only:

    python -m venv /tmp/engine && /tmp/engine/bin/pip install . codebuddy-agent-sdk
    CONVKB_TEST_ENGINE=/tmp/engine pytest tests/assistant/test_real_engine.py

Every command is that of the convkb installed there, so install it again after a change. The engine runs with no
network, an empty environment, a throwaway home and a made-up key. It stamps its transcripts with the real time.
"""

import json
import os
import subprocess
import sys
import uuid
from datetime import datetime, timedelta
from pathlib import Path

import pytest

from tests.assistant import engine_driver
from tests.ingest.transcripts import put

INSTALLED = os.environ.get("CONVKB_TEST_ENGINE")
TROUBLE, RULE = "导出的价目表在 Excel 里乱码", "以后旧价目表都移到归档目录"

pytestmark = pytest.mark.skipif(not INSTALLED, reason="CONVKB_TEST_ENGINE names no environment with the engine")


class WorkBuddy:
    def __init__(self, machine):
        self.root, self.folder = machine.path / ".workbuddy", machine.path / "张 三" / "门店"
        (self.root / "projects").mkdir(parents=True)
        self.folder.mkdir(parents=True)
        own = {"HOME": str(machine.path), "CODEBUDDY_CONFIG_DIR": str(self.root), "TZ": "Asia/Shanghai"}
        self.variables = own | {"PATH": "/usr/sbin:/usr/bin:/sbin:/bin", "LANG": "C.UTF-8"}

    def convkb(self, *arguments, **variables):
        return self._run([Path(INSTALLED, "bin/convkb"), *arguments], "", variables)

    def talk(self, *turns, options=()):
        """Return the tools that the person was asked about."""
        (engine,) = Path(INSTALLED).glob("lib/*/site-packages/codebuddy_agent_sdk/bin/codebuddy-headless")
        command = ["unshare", "-rn", sys.executable, engine_driver.__file__, engine, *options]
        return json.loads(self._run(command, json.dumps(turns), {}))

    def read_without_complaint(self):
        assert json.loads(self.convkb("ingest", "--json"))["skipped"] == 0
        assert "unknown_records" not in self.convkb("doctor", "--json")

    def _run(self, command, given, variables):
        env = self.variables | variables
        done = subprocess.run(command, input=given, cwd=self.folder, env=env, capture_output=True, encoding="utf-8")
        assert done.returncode == 0, done.stderr
        return done.stdout


def turn(words, *replies, answer=None):
    pieces = [{"content": reply} if isinstance(reply, str) else reply for reply in replies]
    return {"say": words, "replies": pieces, "answer": answer}


def call(name, **arguments):
    function = {"name": name, "arguments": json.dumps(arguments)}
    return {"tool_calls": [{"index": 0, "id": f"call_{uuid.uuid4().hex}", "type": "function", "function": function}]}


def test_a_whole_day(machine):
    app = WorkBuddy(machine)
    app.convkb("setup", "--hooks", "--yes")
    app.talk(
        turn("导出的价目表打开是乱码", "可能是编码不对，我换成 UTF-8 再导一次。"),
        turn("还是不行", "我再加上 BOM 试试。"),
        turn(f"记住，{RULE}", "好的。"),
    )
    answer = {
        "batch": engine_driver.BATCH,
        "troubles": [{"title": TROUBLE, "turns": [1, 2], "status": "open"}],
        "rules": [{"text": RULE, "turns": [3], "scope": "user"}],
    }
    steps = [call("Skill", skill="convkb"), call("WaitForMcpServers"), call("mcp__convkb__review")]
    assert app.talk(turn("整理对话", *steps, call("mcp__convkb__submit_review", answer=answer), "整理好了。")) == []

    app.read_without_complaint()
    assert machine.rows("SELECT DISTINCT source, project FROM v_sessions") == [("workbuddy", "门店")]
    assert machine.texts() == ["导出的价目表打开是乱码", "还是不行", f"记住，{RULE}", "整理对话"]
    assert machine.rows("SELECT name, error FROM tool_calls WHERE outcome IS NOT 'ok'") == []
    assert json.loads(app.convkb("review", "--json"))["exchanges"] == []
    ((began,),) = machine.rows("SELECT min(started_at) FROM v_sessions")
    next_week = datetime.fromisoformat(began) + timedelta(days=7)
    assert TROUBLE in app.convkb("ask", "上周卡在哪", CONVKB_NOW=next_week.astimezone().isoformat())
    assert TROUBLE in app.convkb("report", "today")


def test_tools_answers_refusals_errors_summaries_and_forks_are_read(machine):
    app = WorkBuddy(machine)
    put(app.root / "skills/label/SKILL.md", "---\nname: label\ndescription: 打价签\n---\n价签一律用红色。".encode())
    options = [{"label": label, "description": label} for label in ("邮件", "短信")]
    questions = [{"question": text, "header": "推送", "options": options} for text in ("用哪种通道？", "备用的呢？")]
    picked = {"allowed": True, "updatedInput": {"answers": {"用哪种通道？": "邮件", "备用的呢？": "打电话给店长"}}}
    write, remove = call("Write", file_path=str(app.folder / "价目表.md"), content="草莓"), {"command": "rm 价目表.md"}
    helper = call("Agent", description="核对", prompt="核对价目表", subagent_type="general-purpose")
    app.talk(
        turn("写一份价目表", write | {"reasoning_content": "先想想"}, "写好了。", answer={"allowed": True}),
        turn("推送给我", call("AskUserQuestion", questions=questions), "设好了。", answer=picked),
        turn("清理一下", call("Bash", **remove), "不删了。", answer={"allowed": False, "reason": "别删，留着"}),
        turn("那清理别的", call("Bash", **remove), "也不删。"),
        turn("/label 草莓十二元", call("Skill", skill="missing"), "打好了。"),
        turn("找人核对", helper, "子任务的话", "核对过了。", answer={"allowed": True}),
        turn("再算一遍", 429),
        turn("/compact", "<summary>在做价目表。</summary>"),
        turn("继续", "算好了。"),
        options=("--session-id", "first"),
    )
    app.talk(turn("换个思路", "换好了。"), options=("-p", "--resume", "first", "--fork-session"))

    app.read_without_complaint()
    typed = [
        "写一份价目表",
        "推送给我",
        "打电话给店长",
        "清理一下",
        "别删，留着",
        "那清理别的",
        "草莓十二元",
        "找人核对",
    ]
    assert machine.texts() == [*typed, "再算一遍", "继续", "换个思路"]
    prose = ["写好了。", "设好了。", "不删了。", "也不删。", "打好了。", "核对过了。", "算好了。", "换好了。"]
    assert machine.texts("assistant") == prose
    assert machine.rows("SELECT name, target, outcome FROM tool_calls ORDER BY called_at, id") == [
        ("Write", str(app.folder / "价目表.md"), "ok"),
        ("AskUserQuestion", "", "ok"),
        ("(picked)", "用哪种通道？ → 邮件", "ok"),
        ("(picked)", "备用的呢？ → …", "ok"),
        ("Bash", "rm 价目表.md", "failed"),
        ("Bash", "rm 价目表.md", "failed"),
        ("Skill", "missing", "failed"),
        ("Agent", "核对", "ok"),
        ("(model)", "", "failed"),
    ]
    assert "429 Credits exhausted" in app.convkb("review")


def test_built_in_commands_are_not_typed_and_a_branch_repeats_nothing(machine):
    app = WorkBuddy(machine)
    commands = turn("/rename 价目表"), turn("/cost"), turn("/init", "写好了。"), turn("/branch"), turn("/clear")
    app.talk(turn("写一份价目表", "好的。"), *commands, options=["--acp"])
    app.read_without_complaint()
    assert (machine.texts(), machine.texts("assistant")) == (["写一份价目表"], ["好的。", "写好了。"])
    assert machine.rows("SELECT title FROM v_sessions ORDER BY 1") == [("价目表",), ("价目表 (Branch)",)]
