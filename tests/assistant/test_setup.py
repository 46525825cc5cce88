import json
import shlex
import shutil
import sys
import tomllib

import pytest

from convkb.assistant.setup import planning, settings_files
from convkb.assistant.setup.installed import update_notices
from convkb.config.environment import Environment
from convkb.mcp import server

TOKEN = "hunter2-not-for-screens"
THEIR_HOOK = {"matcher": "startup", "hooks": [{"type": "command", "command": f"greet --key {TOKEN}"}]}


def write_json(path, value, **layout):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(json.dumps(value, ensure_ascii=False, **{"indent": 2} | layout) + "\n", encoding="utf-8")


def read_json(path):
    return json.loads(path.read_bytes())


def codex_entry(machine):
    return tomllib.loads((machine.path / ".codex" / "config.toml").read_text("utf-8"))["mcp_servers"]["convkb"]


def their_files(machine):
    files = (path for path in machine.path.rglob("*") if path.is_file() and not path.is_relative_to(machine.store))
    return {path: path.read_bytes() for path in files}


@pytest.fixture
def workbuddy(machine):
    machine.say("s1", "帮我把七月的报销单汇总成一张表", "已经汇总好了。")
    root = machine.path / ".workbuddy"
    write_json(root / "mcp.json", {"mcpServers": {"日历": {"command": "cal", "env": {"KEY": TOKEN}}}}, indent=4)
    write_json(root / "settings.json", {"token": TOKEN, "hooks": {"SessionStart": [THEIR_HOOK]}})
    return root


@pytest.fixture
def everyone(machine, workbuddy):
    for name in (".codebuddy", ".claude", ".codex", ".openclaw", ".pi/agent"):
        (machine.path / name).mkdir(parents=True)
    write_json(machine.path / ".claude.json", {"oauth": TOKEN})
    toml = f'# mine\r\nmodel = "m"\r\n\r\n[mcp_servers.other]\r\ncommand = "{TOKEN}"  # keep\r\n'
    (machine.path / ".codex" / "config.toml").write_bytes(toml.encode())


def test_without_a_yes_nothing_changes(machine, workbuddy):
    before = their_files(machine)
    refused = machine.invoke("setup")
    assert refused.exit_code == 1 and "mcp.json" in refused.stdout and "模型" in refused.stdout
    previewed = machine.run("setup", "--preview", "--yes")
    assert "SKILL.md" in previewed and len(previewed.splitlines()) < 20
    assert machine.json("setup")["change"] is None
    assert their_files(machine) == before and not machine.store.exists()


def test_it_installs_ingests_and_says_what_comes_next(machine, workbuddy):
    said = machine.run("setup", "--yes")
    assert "重新打开 WorkBuddy" in said and "准备结束工作" in said and "--hooks" in said and "连接器页面信任" in said
    assert machine.texts() == ["帮我把七月的报销单汇总成一张表"]
    servers = read_json(workbuddy / "mcp.json")["mcpServers"]
    assert servers["日历"]["env"] == {"KEY": TOKEN} and servers["convkb"]["command"] == sys.executable.replace(
        "\\", "/"
    )
    assert read_json(workbuddy / "settings.json")["hooks"] == {"SessionStart": [THEIR_HOOK]}


def test_every_assistant_is_set_up_once_and_left_as_it_was(machine, everyone):
    before = their_files(machine)
    shown = machine.run("setup", "--hooks", "--preview") + machine.run("setup", "--hooks", "--yes")
    assert len(list(machine.path.rglob("skills/convkb/SKILL.md"))) == 6
    codex = tomllib.loads((machine.path / ".codex" / "config.toml").read_text("utf-8"))["mcp_servers"]
    assert codex["convkb"]["args"][-3:] == ["mcp", "--app", "codex"] and "other" in codex
    for file, app in ((".claude.json", "claude"), (".codebuddy/.mcp.json", "codebuddy")):
        assert read_json(machine.path / file)["mcpServers"]["convkb"]["args"][-3:] == ["mcp", "--app", app]
    installed = their_files(machine)
    again = machine.json("setup", "--yes")
    assert again["change"] is None and their_files(machine) == installed
    assert [plan["name"] for plan in again["assistants"] if plan["manual"]] == ["openclaw", "pi"]
    assert [plan["name"] for plan in again["assistants"] if plan["hooks"]] == [
        "workbuddy",
        "codebuddy",
        "claude",
        "codex",
    ]
    shown += machine.run("setup", "--remove", "--yes")
    assert their_files(machine) == before and not list(machine.path.rglob("skills/convkb"))
    assert TOKEN not in shown and TOKEN.encode() not in (machine.store / "convkb.db").read_bytes()
    assert "本来就没有装" in machine.run("setup", "--remove")


def test_undo_takes_it_back(machine, everyone):
    before = their_files(machine)
    machine.run("setup", "--hooks", "--yes")
    assert TOKEN not in machine.run("undo", "--yes")
    assert their_files(machine) == before


def test_a_moved_convkb_updates_its_entries_and_keeps_the_persons_additions(machine, workbuddy, monkeypatch):
    machine.run("setup", "--hooks", "--yes")
    servers = read_json(workbuddy / "mcp.json")
    servers["mcpServers"]["convkb"]["disabled"] = True
    write_json(workbuddy / "mcp.json", servers)
    monkeypatch.setattr(sys, "executable", "/new place/python")
    machine.run("setup", "--yes")
    entry = read_json(workbuddy / "mcp.json")["mcpServers"]["convkb"]
    assert entry["command"] == "/new place/python" and entry["disabled"]
    theirs, ours = read_json(workbuddy / "settings.json")["hooks"]["SessionStart"]
    assert theirs == THEIR_HOOK and shlex.split(ours["hooks"][0]["command"])[0] == "/new place/python"
    machine.run("setup", "--no-hooks", "--yes")
    assert read_json(workbuddy / "settings.json")["hooks"] == {"SessionStart": [THEIR_HOOK]}


@pytest.mark.parametrize(
    "content",
    [f'// mine\n{{"k": "{TOKEN}"}}', "[]", '{"mcpServers": []}', '{"a": 1, "a": 2}', '{"mcpServers": {"convkb": 1}}'],
)
def test_a_file_that_is_not_understood_is_left_with_manual_steps(machine, workbuddy, content):
    (workbuddy / "mcp.json").write_text(content)
    said = machine.run("setup", "--yes")
    assert "读不懂" in said and "stdio" in said and TOKEN not in said
    assert (workbuddy / "mcp.json").read_text() == content and (workbuddy / "skills/convkb/SKILL.md").exists()


@pytest.mark.parametrize(
    "content",
    [
        'mcp_servers = { a = { command = "a" } }\nmodel = "m"\n',
        'mcp_servers.a.command = "a"\nmodel = "m"\n',
        '[mcp_servers.a]\ncommand = "a"\n[tui]\nmodel = "m"\n[mcp_servers.b]\ncommand = "b"',
    ],
)
def test_any_layout_of_toml_keeps_its_meaning(machine, content):
    (config := machine.path / ".codex" / "config.toml").parent.mkdir()
    config.write_text(content)
    (plan,) = machine.json("setup", "--yes")["assistants"]
    settings = tomllib.loads(config.read_text("utf-8"))
    assert settings["mcp_servers"].pop("convkb", None) or plan["manual"]
    assert settings == tomllib.loads(content)
    machine.run("setup", "--remove", "--yes")
    assert tomllib.loads(config.read_text("utf-8")) == tomllib.loads(content)


def test_half_an_emoji_in_their_settings_survives(machine, workbuddy):
    (workbuddy / "mcp.json").write_text(r'{"last": "\ud83d"}')
    machine.run("setup", "--yes")
    assert read_json(workbuddy / "mcp.json")["last"] == "\ud83d"


def test_someone_elses_skill_of_that_name_stays(machine, workbuddy):
    write_json(skill := workbuddy / "skills/convkb/SKILL.md", "mine")
    assert "不是 convkb 写的" in machine.run("setup", "--yes")
    machine.run("setup", "--remove", "--yes")
    assert read_json(skill) == "mine"


def test_moved_and_linked_folders(machine, workbuddy, monkeypatch):
    (machine.path / ".workbuddy-ai").symlink_to(workbuddy)
    (moved := machine.path / "elsewhere").mkdir()
    monkeypatch.setenv("CLAUDE_CONFIG_DIR", str(moved))
    assert [plan["name"] for plan in machine.json("setup", "--yes")["assistants"]] == ["workbuddy", "claude"]
    assert f"CLAUDE_CONFIG_DIR={moved.as_posix()}" in read_json(moved / ".claude.json")["mcpServers"]["convkb"]["args"]


def test_only_the_named_assistant_is_touched(machine, everyone):
    machine.run("setup", "--app", "codex", "--yes")
    assert list(machine.path.rglob("SKILL.md")) == [machine.path / ".codex/skills/convkb/SKILL.md"]


def test_inside_workbuddy_it_installs_what_it_would_outside(machine, workbuddy, monkeypatch):
    (machine.path / ".codebuddy" / "diagnostics").mkdir(parents=True)
    (machine.path / ".claude").mkdir()
    with monkeypatch.context() as inside:
        inside.setenv("CODEBUDDY_CONFIG_DIR", str(workbuddy))
        assert [plan["name"] for plan in machine.json("setup", "--yes")["assistants"]] == ["workbuddy", "claude"]
        assert machine.invoke("setup", "--app", "codebuddy", "--yes").exit_code == 1
    assert machine.json("setup", "--yes")["change"] is None


def test_a_command_that_took_workbuddy_for_codebuddy_is_mended(machine, workbuddy):
    machine.run("setup", "--yes")
    right = read_json(workbuddy / "mcp.json")
    args = ["-m", "convkb.cli.launch", f"CODEBUDDY_CONFIG_DIR={workbuddy}", "mcp", "--app", "codebuddy"]
    write_json(
        workbuddy / "mcp.json", {"mcpServers": right["mcpServers"] | {"convkb": {"command": "py", "args": args}}}
    )
    assert update_notices(Environment.read(machine.variables()))
    machine.run("setup", "--yes")
    assert read_json(workbuddy / "mcp.json") == right


def test_only_tools_that_read_or_review_are_allowed(machine, everyone):
    reading = [tool.__name__ for tool, hints in server._TOOLS.items() if hints.read_only_hint]
    tools = [*reading, "submit_review"]
    theirs = {"allow": ["Read"], "deny": ["mcp__convkb__search"]}
    write_json(machine.path / ".claude/settings.json", {"permissions": theirs})
    machine.run("setup", "--hooks", "--yes")
    for root, before in ((".workbuddy", []), (".codebuddy", []), (".claude", ["Read"])):
        settings = read_json(machine.path / root / "settings.json")
        assert settings["permissions"]["allow"] == before + [f"mcp__convkb__{tool}" for tool in tools]
        assert "UserPromptSubmit" in settings["hooks"]
    direct = read_json(machine.path / ".workbuddy/mcp.json")["mcpServers"]["convkb"]["tools"]
    assert direct == {"review": {"defer_loading": False}, "submit_review": {"defer_loading": False}}
    assert codex_entry(machine)["tools"] == {tool: {"approval_mode": "approve"} for tool in tools}
    machine.run("setup", "--no-allow", "--yes")
    assert read_json(machine.path / ".claude/settings.json")["permissions"] == theirs
    assert "tools" not in codex_entry(machine) and update_notices(Environment.read(machine.variables())) == []


@pytest.mark.parametrize("theirs", [".codebuddy/.mcp.json", ".codebuddy.json"])
@pytest.mark.parametrize("installed_before", [False, True])
def test_codebuddy_reads_both_its_own_servers_and_ours(machine, theirs, installed_before):
    (machine.path / ".codebuddy").mkdir()
    write_json(machine.path / theirs, {"mcpServers": {"mail": {"command": "mail"}}})
    if installed_before:
        entry = {"command": "python", "args": ["-m", "convkb", "mcp"]}
        write_json(machine.path / ".codebuddy/mcp.json", {"mcpServers": {"convkb": entry}})
        assert update_notices(Environment.read(machine.variables()))
    machine.run("setup", "--yes")
    assert list(read_json(machine.path / theirs)["mcpServers"]) == ["mail", "convkb"]
    assert [path for path in their_files(machine) if b"mcpServers" in path.read_bytes()] == [machine.path / theirs]


@pytest.mark.parametrize(("answers", "events"), [("y\ny\nn\n", 2), ("n\ny\nn\n", 1)])
def test_a_terminal_is_offered_the_hooks(machine, workbuddy, at_a_terminal, answers, events):
    machine.run("setup", input=answers)
    assert len(read_json(workbuddy / "settings.json")["hooks"]) == events


def test_a_terminal_is_asked_once_who_may_review_other_apps(machine, workbuddy, at_a_terminal):
    (machine.path / ".claude").mkdir()
    asked = machine.invoke("setup", "--no-hooks", input="y\nn\ny\nn\n")
    assert asked.exit_code == 0 and asked.stderr.count("也整理你和其他助手的对话") == 2
    assert read_json(workbuddy / "mcp.json")["mcpServers"]["convkb"]["args"][-1] == "mcp"
    assert read_json(machine.path / ".claude.json")["mcpServers"]["convkb"]["args"][-2:] == ["--app", "claude"]
    assert "--app workbuddy" not in (workbuddy / "skills/convkb/SKILL.md").read_text("utf-8")
    assert "review --app claude" in (machine.path / ".claude/skills/convkb/SKILL.md").read_text("utf-8")
    again = machine.invoke("setup", "--no-hooks")
    assert again.exit_code == 0 and "也整理你" not in again.stderr
    assert update_notices(Environment.read(machine.variables())) == []


def test_a_no_to_everyone_is_remembered_too(machine, workbuddy, at_a_terminal):
    (machine.path / ".claude").mkdir()
    machine.run("setup", "--no-hooks", input="n\nn\ny\nn\n")
    again = machine.invoke("setup", "--no-hooks")
    assert again.exit_code == 0 and "也整理你" not in again.stderr


def checks_called(machine, name):
    return [check for check in json.loads(machine.invoke("doctor", "--json").stdout)["checks"] if check["name"] == name]


def test_what_an_older_version_installed_is_noticed_and_updated(machine, workbuddy):
    machine.run("setup", "--yes")
    skill, servers = workbuddy / "skills/convkb/SKILL.md", read_json(workbuddy / "mcp.json")
    current = skill.read_bytes()
    skill.write_bytes(current.partition("## 整理对话".encode())[0])
    del servers["mcpServers"]["convkb"]["args"][-2:]
    write_json(workbuddy / "mcp.json", servers)
    (check,) = checks_called(machine, "assistant_update")
    assert all(words in check["summary"] for words in ("技能、MCP", "其他助手的对话", "convkb setup"))
    assert check["summary"] in machine.json("cycle", "--quick")["notices"]
    machine.run("setup", "--yes")
    assert skill.read_bytes() == current and machine.json("cycle", "--quick")["notices"] == []


def test_doctor_starts_what_was_installed(machine, workbuddy, monkeypatch):
    assert checks_called(machine, "assistant") == []
    with monkeypatch.context() as moved:
        moved.setattr(sys, "executable", str(machine.path / "gone" / "python"))
        machine.run("setup", "--hooks", "--yes")
    (check,) = checks_called(machine, "assistant")
    assert check["status"] == "fault" and len(check["details"]) == 3 and TOKEN not in str(check)
    machine.run("setup", "--yes")
    assert [check["status"] for check in checks_called(machine, "assistant")] == ["ok"]


@pytest.mark.parametrize(
    ("lines", "required"),
    [("", None), ("required = true\nstartup_timeout_sec = 60\n", None), ("required = true\n", True)],
    ids=["new", "written by an earlier setup", "chosen by the person"],
)
def test_setup_never_makes_codex_depend_on_convkb(machine, lines, required):
    (config := machine.path / ".codex" / "config.toml").parent.mkdir()
    config.write_text(f'[mcp_servers.convkb]\ncommand = "old"\n{lines}')
    machine.run("setup", "--yes")
    assert codex_entry(machine)["command"] != "old" and codex_entry(machine).get("required") is required


def test_on_windows_no_hook_opens_with_a_quote(machine, everyone, monkeypatch):
    env = Environment.read(machine.variables())
    with monkeypatch.context() as windows:
        windows.setattr(sys, "platform", "win32")
        windows.setattr(sys, "executable", "C:/Users/张 三/venv/python.exe")
        plans = planning.plan_install(env, ["codebuddy", "claude"], hooks=True, allow=False)
        assert "Git Bash" in plans[0].afterwards[0]
    shell, direct = (json.loads(plan.steps[-1].edit.after)["hooks"]["SessionStart"][0]["hooks"][0] for plan in plans)
    assert shell["command"].startswith('C:/Users/"张 三"/venv/python.exe -P ')
    assert shlex.split(shell["command"]) == [direct["command"], *direct["args"]]
    edit = plans[1].steps[-1].edit
    assert settings_files.changed(edit.path, edit.after.decode(), lambda s: settings_files.put_hooks(s, None)) == ""


def test_with_no_assistant_it_says_where_it_looked(machine, workbuddy):
    shutil.rmtree(workbuddy)
    result = machine.invoke("setup", "--yes")
    assert result.exit_code == 1 and str(workbuddy) in result.stderr
