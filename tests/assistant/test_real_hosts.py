"""What the real Claude Code and Codex send to their model after `setup` and `promote`. Optional, and Linux only:

    npm install --prefix /tmp/hosts @anthropic-ai/claude-code @openai/codex
    CONVKB_TEST_HOSTS=/tmp/hosts pytest tests/assistant/test_real_hosts.py

These copies run with no network, an empty environment, a throwaway home and a made-up key.
"""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

from tests.assistant import stand_in
from tests.ingest.transcripts import claude, claude_file, codex, codex_file, codex_turn, encoded, put

COPIES = os.environ.get("CONVKB_TEST_HOSTS")
URL = f"http://127.0.0.1:{stand_in.PORT}"
PATH = "/usr/sbin:/usr/bin:/sbin:/bin"
CODEX = "@openai/codex-linux-*/vendor/*/bin/codex"
RULES = ("以后回答都用中文，记住", "这个项目的金额一律保留两位小数，记住")
THEIR_RULE, TODO = "发票抬头写公司全称", "给房东寄合同"

pytestmark = pytest.mark.skipif(not COPIES, reason="CONVKB_TEST_HOSTS names no folder with copies of the hosts")


@pytest.fixture
def shop(machine):
    (folder := machine.path / "张 三" / "shop").mkdir(parents=True)
    return folder


def prepare(machine):
    """Returns the promoted lines."""
    proposals = machine.json("promote")["proposals"]
    assert {proposal["scope"] for proposal in proposals} == {"user", "workspace"}
    machine.run("promote", "--apply", *(proposal["id"] for proposal in proposals), "--yes")
    machine.run("note", "todo", TODO)
    machine.run("setup", "--hooks", "--yes")
    return [proposal["text"] for proposal in proposals]


def first_request(machine, cwd, program, *arguments, **variables):
    (copy,) = Path(COPIES, "node_modules").glob(program)
    env = {"HOME": str(machine.path), "PATH": PATH, "CONVKB_NOW": machine.now} | variables
    command = ["unshare", "-rn", sys.executable, stand_in.__file__, copy, *arguments]
    done = subprocess.run(command, cwd=cwd, env=env, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    with_tools = [request for request in json.loads(done.stdout) if request.get("tools")]
    assert with_tools, done.stderr
    return json.dumps(with_tools[0], ensure_ascii=False)


def ask_claude(machine, cwd):
    # By default it sends the first request while a server is still connecting, and adds the tools later.
    waits = {"MCP_CONNECTION_NONBLOCKING": "false", "MCP_CONNECT_TIMEOUT_MS": "60000"}
    program = "@anthropic-ai/claude-code-linux-*/claude"
    return first_request(
        machine, cwd, program, "-p", "你好", ANTHROPIC_BASE_URL=URL, ANTHROPIC_API_KEY="made-up", **waits
    )


def ask_codex(machine, cwd, *more):
    provider = f'model_providers.x={{name="x", base_url="{URL}/v1", env_key="KEY", wire_api="responses"}}'
    options = ("--skip-git-repo-check", "-c", provider, "-c", "model_provider=x", "-m", "made-up")
    return first_request(machine, cwd, CODEX, "exec", *options, *more, "你好", KEY="made-up")


def trust_hooks_in_codex(machine):
    """What the person does with /hooks, as `setup` tells them to."""
    (copy,) = Path(COPIES, "node_modules").glob(CODEX)
    calls = [
        {"id": 1, "method": "initialize", "params": {"clientInfo": {"name": "test", "version": "1"}}},
        {"id": 2, "method": "hooks/list", "params": {}},
    ]
    command, env = ["unshare", "-rn", copy, "app-server"], {"HOME": str(machine.path), "PATH": PATH}
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, env=env, cwd=machine.path) as server:
        server.stdin.write(encoded(*calls))
        server.stdin.flush()
        listed = next(reply for reply in map(json.loads, server.stdout) if reply.get("id") == 2)
    with (machine.path / ".codex" / "config.toml").open("a") as config:
        for hook in listed["result"]["data"][0]["hooks"]:
            config.write(f'\n[hooks.state."{hook["key"]}"]\ntrusted_hash = "{hook["currentHash"]}"\n')


@pytest.mark.parametrize("agents_file", ["AGENTS.md", "../AGENTS.md"])
def test_claude_code(machine, shop, agents_file):
    (shop / agents_file).write_text(f"- {THEIR_RULE}\n", "utf-8")
    put(claude_file(machine), encoded(*(claude(n, "user", rule, cwd=str(shop)) for n, rule in enumerate(RULES))))
    wanted = [*prepare(machine), THEIR_RULE, TODO, "查询和整理用户", "mcp__convkb__ask"]
    request = ask_claude(machine, shop)
    assert [text for text in wanted if text not in request] == []


def test_codex(machine, shop):
    (shop / "AGENTS.override.md").write_text(f"- {THEIR_RULE}\n", "utf-8")
    turns = [record for n, rule in enumerate(RULES) for record in codex_turn(10 * n + 1, f"turn{n}", rule, "好的。")]
    put(codex_file(machine), encoded(codex(0, "session_meta", id="s1", cwd=str(shop)), *turns))
    wanted = [*prepare(machine), THEIR_RULE, TODO, "convkb/SKILL.md", "mcp__convkb"]
    trust_hooks_in_codex(machine)
    # By default it does not wait for a server before its first request.
    request = ask_codex(machine, shop, "-c", "mcp_servers.convkb.required=true")
    assert [text for text in wanted if text not in request] == []


def test_codex_starts_once_convkb_is_gone(machine, shop, monkeypatch):
    (machine.path / ".codex").mkdir()
    with monkeypatch.context() as gone:
        gone.setattr(sys, "executable", str(machine.path / "gone" / "python"))
        machine.run("setup", "--hooks", "--yes")
    trust_hooks_in_codex(machine)
    assert "你好" in ask_codex(machine, shop)
