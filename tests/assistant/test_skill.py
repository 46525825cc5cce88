"""The installed skill, followed as an assistant would follow it."""

import re
import shlex
import subprocess

import pytest

PHRASES = (
    *("生成对话纪要", "准备结束工作", "挖掘对话价值", "检测重复痛点", "起草skill草稿", "生成对话精选", "提取我的发言"),
    *("回顾我的对话", "晋升高价值洞察到记忆", "配置纪要标准", "用认知放大器挖一下"),
)
COMMAND = re.compile(r"`convkb ([^`]+)`")


@pytest.fixture(params=["zh", "en"])
def skill(request, machine):
    machine.say(
        "s1",
        "记住，以后所有报价单都用含税价",
        "好的。",
        "那批样品放久了会褪色",
        "是的。",
        project="2026-07-31-09-00-00",
    )
    machine.run("config", "language", request.param)
    machine.run("note", "todo", "给房东寄合同")
    machine.run("setup", "--yes")
    return (machine.path / ".workbuddy" / "skills" / "convkb" / "SKILL.md").read_text(encoding="utf-8")


def test_it_is_short_and_covers_every_phrase(skill):
    _, front_matter, body = skill.split("---\n", 2)
    name, description = front_matter.splitlines()
    assert name == "name: convkb" and len(description) < 1024 and ": " not in description.removeprefix("description: ")
    assert all(phrase in body for phrase in PHRASES) and len(body.splitlines()) < 70


def test_every_command_that_it_names_runs(machine, skill, monkeypatch):
    monkeypatch.chdir(machine.path)
    (todo,) = machine.json("ask", "还有啥待办")["items"]
    (proposal,) = machine.json("promote")["proposals"]
    for names, real in {
        "对话编号|SESSION_ID": "s1",
        "待办编号|TODO_ID": todo["id"],
        "提议编号|PROPOSAL_ID": proposal["id"],
        '(?<=")用户的原话|THEIR_WORDS': "样品放久了会褪色",
    }.items():
        skill = re.sub(names, real, skill)
    examples = iter(re.findall(r"```json\n(.*?)```", skill, re.DOTALL))
    memory = machine.path / ".workbuddy" / "MEMORY.md"

    for command in COMMAND.findall(skill):
        if "notes.json" in command:
            (machine.path / "notes.json").write_text(next(examples), encoding="utf-8")
        result = machine.invoke(*shlex.split(command))
        if "--apply" in command and "--yes" not in command:
            assert "含税价" in result.stdout and "--yes" in result.stderr and not memory.exists()
        else:
            assert result.exit_code == 0, f"{command}: {result.output}"
        if command.startswith("ask") and "--json" in command:
            assert todo["id"] in result.stdout

    assert next(examples, None) is None and not memory.exists()
    noted = {kind for (kind,) in machine.rows("SELECT kind FROM notes")}
    assert {"next_step", "counter_evidence", "void_condition", "blind_spot", "better_way", "mistake", "money"} < noted
    assert ("done",) in machine.rows("SELECT status FROM v_insights WHERE kind = 'todo'")
    page = (machine.store / "diary" / "2026-07-31.md").read_text(encoding="utf-8")
    assert re.search("明天最小的一步|The smallest step for tomorrow", page) and "[uncertain]" not in page


@pytest.mark.parametrize("skill", ["zh"], indirect=True)
def test_its_full_command_needs_no_path(machine, skill):
    (line,) = re.findall(r"\n\n {4}(\S.*)\n", skill)
    bare = machine.variables() | {"PATH": ""}
    done = subprocess.run(f"{line} search 样品", shell=True, env=bare, capture_output=True, check=True)
    assert "褪色" in done.stdout.decode()
