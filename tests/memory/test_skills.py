from pathlib import Path

import pytest

from tests.support.machine import tool
from tests.support.reviewer import ALL_TIME, numbers, submit


def do_report(machine, day, *more):
    calls = [
        *tool("Read", call_id=f"read-{day}", file_path=f"销售{day}.xlsx"),
        *more,
        *tool("Bash", call_id=f"run-{day}", command="python summary.py"),
        *tool("Write", call_id=f"write-{day}", file_path="周报.docx"),
    ]
    turns = [
        "把门店销售表汇总成销售周报",
        "我来汇总门店销售表。",
        *calls,
        "销售周报的金额一律用万元",
        "好",
    ]
    machine.say(f"week{day}", *turns, at=f"2026-07-{day}T09:00", title="汇总门店销售周报")


@pytest.fixture
def draft(machine):
    do_report(machine, 10)
    do_report(
        machine,
        17,
        *tool("Bash", "No module named openpyxl", "failed-17", command="python summary.py"),
        *tool("Bash", call_id="fix-17", command="pip install openpyxl"),
    )
    assert machine.json("skill", "draft")["drafts"] == []
    do_report(machine, 24)
    (found,) = machine.json("skill", "draft")["drafts"]
    return Path(found["path"])


def test_a_draft_is_made_of_what_happened(machine, draft):
    assert draft.parent.parent == machine.store / "diary" / "_drafts"
    front, triggers, corrections, used, failures = draft.read_text("utf-8").split("\n## ")
    assert front.startswith(f'---\nname: {draft.parent.name}\ndescription: "')
    assert "把门店销售表汇总成销售周报" in triggers
    assert "金额一律用万元" in corrections
    assert all(target in used for target in ("销售24.xlsx", "python summary.py", "pip install openpyxl", "周报.docx"))
    assert "No module named openpyxl" in failures


def test_a_reviewed_routine_is_drafted_by_its_name_or_id_however_rare(machine):
    do_report(machine, 10)
    batch = machine.json("review", *ALL_TIME)
    submit(machine, batch, routines=[{"title": "每周销售汇总", "turns": numbers(batch, "门店销售表")}])
    assert machine.json("skill", "draft")["drafts"] == []
    [found] = machine.json("skill", "draft", "销售汇总")["drafts"]
    assert (found["title"], found["state"]) == ("每周销售汇总", "new")
    assert "python summary.py" in Path(found["path"]).read_text("utf-8")
    [(key,)] = machine.rows("SELECT key FROM items WHERE wording = '每周销售汇总'")
    assert machine.json("skill", "draft", key)["drafts"] == [found | {"state": "unchanged"}]


@pytest.mark.parametrize("named_by", ["session", "title", "message"])
def test_one_conversation_becomes_a_skill_and_its_draft_can_be_forgotten(machine, named_by):
    do_report(machine, 10)
    hit = machine.json("search", "汇总成", "--role", "user")["items"][0]
    [found] = machine.json("skill", "draft", hit.get(named_by) if named_by != "title" else "门店销售")["drafts"]
    assert found["sessions"] == ["week10"] and "周报.docx" in Path(found["path"]).read_text("utf-8")
    checks = machine.json("skill", "install", found["name"], "--yes")["checks"]
    assert all(check["passed"] and not check["detail"] for check in checks)
    machine.run("forget", "week10", "--yes")
    assert not Path(found["path"]).exists()


@pytest.mark.parametrize(
    ("name", "complaint"), [("不存在的事", "没有叫"), ("", "没有叫"), ("盘点", "不止一项"), ("hello", "请求")]
)
def test_a_name_that_gives_no_one_request_is_refused(machine, name, complaint):
    machine.say("a", "做一张茶叶盘点表", "好。", title="茶叶盘点")
    machine.say("b", "冷库的温度记录要怎么核对", "好。", title="冷库盘点")
    routines = [{"title": "茶叶盘点", "turns": [1]}, {"title": "冷库盘点", "turns": [2]}]
    submit(machine, machine.json("review", *ALL_TIME), routines=routines)
    machine.say("hello", "好的", "嗯。")
    result = machine.invoke("skill", "draft", name)
    assert result.exit_code == 1 and complaint in result.stderr and not list(machine.store.rglob("SKILL.md"))


def test_an_edited_draft_is_never_overwritten(machine, draft):
    do_report(machine, 27)
    assert machine.json("skill", "draft")["drafts"][0]["state"] == "updated"
    edited = draft.read_bytes() + "我的补充\n".encode()
    draft.write_bytes(edited)
    do_report(machine, 30)
    assert machine.json("skill", "draft")["drafts"][0]["state"] == "edited"
    assert draft.read_bytes() == edited


def test_install_needs_a_yes_refuses_a_clash_and_can_be_undone(machine, draft):
    name = draft.parent.name
    target = machine.path / ".workbuddy" / "skills" / name / "SKILL.md"
    assert machine.invoke("skill", "install", name).exit_code == 1
    assert not target.exists()
    machine.run("skill", "install", name, "--yes")
    assert target.read_bytes() == draft.read_bytes()
    assert "已经有叫" in machine.invoke("skill", "install", name, "--yes").stderr
    machine.run("undo", "--yes")
    assert not target.parent.exists()


@pytest.mark.parametrize(
    ("line", "new", "complaint"),
    [
        (1, "name: ../elsewhere", "name"),
        (2, 'description: "unclosed', "格式不对"),
        (2, "description: 给照片调色", "写回说明"),
        (4, "密码是 Abc12345!", "密码或密钥"),
    ],
)
def test_a_faulty_draft_is_not_installed(machine, draft, line, new, complaint):
    lines = draft.read_text("utf-8").split("\n")
    draft.write_text("\n".join([*lines[:line], new, *lines[line + 1 :]]), "utf-8")
    result = machine.invoke("skill", "install", draft.parent.name, "--yes")
    assert result.exit_code == 1
    assert complaint in result.stderr
    assert not (machine.path / ".workbuddy" / "skills").exists()


@pytest.mark.parametrize("edited", [True, False])
def test_forget_names_an_edited_draft_that_keeps_the_words(machine, draft, edited):
    if edited:
        draft.write_bytes(draft.read_bytes() + "我的补充\n".encode())
    copies = machine.json("forget", "week10", "week17", "week24", "--yes")["copies"]
    assert copies["memory_files"] == ([str(draft)] if edited else [])
    assert draft.exists() == edited


def test_forget_names_a_renamed_draft_that_keeps_only_a_tools_error(machine, draft):
    own = draft.parent.with_name("mine") / draft.name
    own.parent.mkdir()
    own.write_bytes(b"When it says No module named openpyxl, install it.\n")
    assert str(own) not in machine.run("forget", "week10", "--yes")
    assert str(own) in machine.run("forget", "week17", "--yes")


WORDING = """---
name: weekly-sales-report
description: 用户说“把门店销售表汇总成销售周报”时使用。
---
1. 读本周的销售表，运行 `python summary.py`。缺少模块就先运行：

```sh
pip install openpyxl
```
"""


def test_an_assistants_wording_is_shown_and_installed_only_after_a_yes(machine, draft):
    arguments, before = ("skill", "install", draft.parent.name, "--file", "-"), draft.read_bytes()
    target = machine.path / ".workbuddy" / "skills" / "weekly-sales-report" / "SKILL.md"
    shown = machine.invoke(*arguments, input=WORDING)
    assert shown.exit_code == 1 and "+1. 读本周的销售表" in shown.stdout and not target.exists()
    assert machine.json("cycle", "--quick")["awaiting"]["drafts"]
    machine.run(*arguments, "--yes", input=WORDING)
    assert target.read_text("utf-8").startswith(WORDING) and draft.read_bytes() == before
    assert machine.json("cycle", "--quick")["awaiting"]["drafts"] == []


@pytest.mark.parametrize(
    ("old", "new", "complaint"),
    [
        ("summary.py", "upload.py", "python upload.py"),
        ("install openpyxl", "install pandas", "pip install pandas"),
        ("读本周的销售表", "先打开 https://example.com/表", "https://example.com/"),
        ("把门店销售表汇总成销售周报", "给照片调色", "写回说明"),
        (WORDING, "", "name"),
    ],
    ids=["command", "block", "address", "description", "empty"],
)
def test_wording_that_leaves_the_evidence_is_refused(machine, draft, old, new, complaint):
    result = machine.invoke(
        "skill", "install", draft.parent.name, "--file", "-", "--yes", input=WORDING.replace(old, new)
    )
    assert result.exit_code == 1 and complaint in result.stderr
    assert not (machine.path / ".workbuddy" / "skills").exists()
