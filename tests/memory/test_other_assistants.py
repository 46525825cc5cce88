"""Where a promoted line goes for the assistants other than WorkBuddy."""

import json

import pytest

from tests.ingest.transcripts import (
    claude,
    claude_file,
    claw_file,
    codex,
    codex_file,
    codex_turn,
    encoded,
    pi,
    pi_file,
    pi_header,
    put,
)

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
    promote_and_undo(machine, "user", workspace / "AGENTS.md")


def tell_agent(machine, agent, second=1):
    """From a folder that says nothing of its workspace."""
    records = (
        pi_header(agent, cwd=str(machine.path)),
        pi(second, "user", GENERAL),
        pi(second + 1, "assistant", "好的。"),
    )
    put(machine.path / ".openclaw" / "agents" / agent / "sessions" / f"{agent}.jsonl", encoded(*records))


def promote(machine):
    (proposal,) = machine.json("promote")["proposals"]
    machine.run("promote", "--apply", proposal["id"], "--yes")
    return proposal


def test_a_second_openclaw_agent_keeps_its_own_memory(machine):
    workspace = machine.path / "agents" / "shop"
    tell_openclaw(machine, GENERAL, workspace)
    (workspace / "SOUL.md").write_bytes(b"")
    promote_and_undo(machine, "user", workspace / "AGENTS.md")


def test_a_rule_goes_to_each_agent_that_was_told_and_to_no_other(machine):
    tell_agent(machine, "shop")
    tell_agent(machine, "books", 10)
    root, books = machine.path / ".openclaw", machine.path / "账房"
    for folder in (root / "workspace", root / "workspace-shop", books):
        folder.mkdir()
    (root / "openclaw.json").write_text(json.dumps({"agents": {"list": [{"id": "books", "workspace": "~/账房"}]}}))
    targets = [promote(machine)["target"], promote(machine)["target"]]
    assert targets == [str(books / "AGENTS.md"), str(root / "workspace-shop" / "AGENTS.md")]
    assert machine.json("promote")["proposals"] == [] and not list((root / "workspace").iterdir())


def test_nothing_is_written_for_an_agent_whose_workspace_is_not_found(machine):
    tell_agent(machine, "shop")
    (proposal,) = machine.json("promote")["proposals"]
    refused = machine.invoke("promote", "--apply", proposal["id"], "--yes")
    assert refused.exit_code == 1 and "workspace-shop" in refused.stderr and not list(machine.path.rglob("AGENTS.md"))


def test_audit_knows_where_openclaw_cuts_the_user_file(machine):
    tell_openclaw(machine, "你好", workspace := machine.path / ".openclaw" / "workspace")
    (workspace / "USER.md").write_text(f"<!-- {'x' * 4000} -->\n- 我住在成都\n", "utf-8")
    (finding,) = machine.json("memory", "audit")["findings"]
    assert finding["kind"] == "size" and "OpenClaw 只读前 4000" in finding["why"]


@pytest.mark.parametrize(("text", "scope", "folder"), [(GENERAL, "user", ".codex"), (LOCAL, "workspace", "shop")])
def test_codex_gets_the_line_in_an_override_that_hides_its_agents_file(machine, text, scope, folder):
    tell_codex(machine, text, machine.path / "shop")
    (override := machine.path / folder / "AGENTS.override.md").write_bytes(b"- theirs\r\n")
    promote_and_undo(machine, scope, override)


def test_a_line_that_an_override_came_to_hide_is_reported(machine):
    tell_codex(machine, GENERAL, machine.path / "shop")
    promote(machine)
    (machine.path / ".codex" / "AGENTS.override.md").write_bytes(b"- theirs\n")
    assert [line["state"] for line in machine.json("promote")["promoted"]] == ["unread"]


def test_a_new_claude_file_keeps_the_projects_agents_file_in_force(machine):
    (shop := machine.path / "shop").mkdir()
    put(claude_file(machine), encoded(claude(1, "user", LOCAL, cwd=str(shop))))
    (shop / "AGENTS.md").write_bytes(b"- theirs\n")
    line = promote(machine)["text"]
    assert (shop / "CLAUDE.md").read_text("utf-8") == f"@AGENTS.md\n\n- {line}\n"
    machine.run("undo", "--yes")
    assert [path.name for path in shop.iterdir()] == ["AGENTS.md"]
    (shop / "AGENTS.md").write_text(f"- {line}\n", "utf-8")
    assert machine.json("promote")["proposals"] == []


@pytest.mark.parametrize(
    ("above", "target"),
    [(["AGENTS.md"], "AGENTS.md"), (["AGENTS.md", "CLAUDE.md"], "CLAUDE.md"), ([], "CLAUDE.md")],
)
def test_no_claude_file_is_made_that_would_switch_off_a_parents_rules(machine, above, target):
    (shop := machine.path / "all" / "shop").mkdir(parents=True)
    put(claude_file(machine), encoded(claude(1, "user", LOCAL, cwd=str(shop))))
    for file in (machine.path / ".claude" / "CLAUDE.md", *(shop.parent / name for name in above)):
        file.write_bytes(b"- theirs\n")
    promote(machine)
    assert [path.name for path in shop.iterdir()] == [target]


def test_an_empty_override_in_codexs_root_stays_empty(machine):
    tell_codex(machine, GENERAL, machine.path / "shop")
    (machine.path / ".codex" / "AGENTS.override.md").write_bytes(b"\n")
    promote_and_undo(machine, "user", machine.path / ".codex" / "AGENTS.md")


def test_a_line_past_what_codex_reads_is_refused(machine):
    tell_codex(machine, LOCAL, machine.path / "shop")
    (machine.path / "shop" / "AGENTS.md").write_text(f"<!-- {'字' * 11_000} -->\n", "utf-8")
    (proposal,) = machine.json("promote")["proposals"]
    assert "32 KB" in machine.invoke("promote", "--apply", proposal["id"], "--yes").stderr


def test_codebuddy_has_a_memory_of_its_own(machine):
    machine.say("s1", GENERAL, "好的。")
    (machine.path / ".workbuddy").rename(machine.path / ".codebuddy")
    promote_and_undo(machine, "user", machine.path / ".codebuddy" / "CODEBUDDY.md")


def test_pi_has_a_memory_of_its_own(machine):
    put(pi_file(machine), encoded(pi_header(), pi(1, "user", GENERAL), pi(2, "assistant", "好的。")))
    promote_and_undo(machine, "user", machine.path / ".pi" / "agent" / "AGENTS.md")
