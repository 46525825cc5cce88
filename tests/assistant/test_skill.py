"""The installed skill, followed as an assistant would follow it."""

import json
import re
import shlex
import subprocess

import pytest

from tests.memory.test_skills import WORDING, do_report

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
    assert all(phrase in body for phrase in PHRASES) and len(body.splitlines()) < 100


def test_every_command_that_it_names_runs(machine, skill, monkeypatch):
    monkeypatch.chdir(machine.path)
    for day in (10, 17, 24):
        do_report(machine, day)
    machine.say("s2", "打印机又连不上了，一直报错", "请重启试试。", "还是不行，还是报错", "再看看驱动。")
    (soul := machine.path / ".workbuddy" / "SOUL.md").write_text("做事稳重。\n", encoding="utf-8")
    (machine.path / "SKILL.md").write_text(WORDING.partition("缺少")[0], encoding="utf-8")
    (proposal,) = [each for each in machine.json("promote")["proposals"] if "含税价" in each["text"]]
    for names, real in {
        "对话编号|SESSION_ID": "s1",
        "问题编号|TROUBLE_ID": machine.json("ask", "今天卡在哪")["items"][0]["id"],
        "提议编号|PROPOSAL_ID": proposal["id"],
        "草稿名|DRAFT_NAME": machine.json("skill", "draft")["drafts"][0]["name"],
        "记忆文件的路径|MEMORY_FILE": soul.as_posix(),
        "那一行的原文|THE_OLD_LINE": "做事稳重。",
        '(?<=")用户的原话|THEIR_WORDS': "样品放久了会褪色",
    }.items():
        skill = re.sub(names, real, skill)
    examples = iter(re.findall(r"```json\n(.*?)```", skill, re.DOTALL))
    memory = machine.path / ".workbuddy" / "MEMORY.md"

    for command in COMMAND.findall(skill):
        if file := re.search(r"--file (\w+\.json)", command):
            (machine.path / file[1]).write_text(next(examples), encoding="utf-8")
        if "--submit" in command:
            answer = {"batch": machine.json("review", "--app", "workbuddy")["batch"]}
            (machine.path / "answer.json").write_text(json.dumps(answer))
        result = machine.invoke(*shlex.split(command))
        if re.match("(?:promote --apply|skill install|memory tidy --file)(?!.*--yes)", command):
            assert "+++" in result.stdout and "--yes" in result.stderr and not memory.exists(), result.output
        else:
            assert result.exit_code == 0, f"{command}: {result.output}"

    assert next(examples, None) is None and not memory.exists()
    noted = {kind for (kind,) in machine.rows("SELECT kind FROM notes")}
    assert {"next_step", "counter_evidence", "void_condition", "blind_spot", "better_way", "mistake", "money"} < noted
    machine.run("report", "today")
    page = (machine.store / "diary" / "2026-07-31.md").read_text(encoding="utf-8")
    assert re.search("明天最小的一步|The smallest step for tomorrow", page) and "[uncertain]" not in page


@pytest.mark.parametrize("skill", ["zh"], indirect=True)
def test_its_full_command_needs_no_path(machine, skill):
    (line,) = re.findall(r"\n\n {4}(\S.*)\n", skill)
    bare = machine.variables() | {"PATH": ""}
    done = subprocess.run(f"{line} search 样品", shell=True, env=bare, capture_output=True, check=True)
    assert "褪色" in done.stdout.decode()
