"""Where a promoted line goes for the assistants other than WorkBuddy."""

import pytest

from tests.ingest.transcripts import claw_file, codex, codex_file, codex_turn, encoded, pi, pi_header, put

GENERAL = "以后回答都用中文，记住"
LOCAL = "这个项目的金额一律保留两位小数，记住"


def tell_codex(machine, text, cwd):
    cwd.mkdir(exist_ok=True)
    opening = codex(0, "session_meta", id="s1", cwd=str(cwd))
    put(codex_file(machine), encoded(opening, *codex_turn(1, "turn", text, "好的。")))


def tell_openclaw(machine, text, cwd):
    cwd.mkdir(parents=True, exist_ok=True)
    put(claw_file(machine), encoded(pi_header(cwd=str(cwd)), pi(1, "user", text), pi(2, "assistant", "好的。")))


def promote_and_undo(machine, scope, target):
    (machine.path / ".workbuddy").mkdir()  # the line must go to the assistant that was told, not to the first
    (proposal,) = machine.json("promote")["proposals"]
    assert (proposal["scope"], proposal["target"], proposal["room"]) == (scope, str(target), None)
    target.write_bytes(b"- theirs\r\n")
    machine.run("promote", "--apply", proposal["id"], "--yes")
    assert target.read_bytes() == f"- theirs\r\n- {proposal['text']}\r\n".encode()
    after = machine.json("promote")
    assert after["proposals"] == [] and [line["state"] for line in after["promoted"]] == ["untested"]
    machine.run("undo", "--yes")
    assert target.read_bytes() == b"- theirs\r\n"


@pytest.mark.parametrize(("text", "scope", "folder"), [(GENERAL, "user", ".codex"), (LOCAL, "workspace", "shop")])
def test_codex_gets_its_own_or_the_projects_agents_file(machine, text, scope, folder):
    tell_codex(machine, text, machine.path / "shop")
    promote_and_undo(machine, scope, machine.path / folder / "AGENTS.md")


@pytest.mark.parametrize("text", [GENERAL, LOCAL])
def test_openclaw_has_only_its_workspaces_memory(machine, text):
    workspace = machine.path / ".openclaw" / "workspace"
    tell_openclaw(machine, text, workspace)
    promote_and_undo(machine, "user", workspace / "MEMORY.md")


def test_a_second_openclaw_agent_keeps_its_own_memory(machine):
    workspace = machine.path / ".openclaw" / "workspace-shop"
    tell_openclaw(machine, GENERAL, workspace)
    (workspace / "SOUL.md").write_bytes(b"")
    promote_and_undo(machine, "user", workspace / "MEMORY.md")
