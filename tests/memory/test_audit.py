import json

import pytest

MEMORY = """# 规矩
- 金额保留两位小数
- 发票抬头写公司全称。金额一律保留 2 位小数。
- 快递都用顺丰
- 会议纪要用英文
- 会议纪要用中文
- 周报用 `weekly-report` 技能
- 海报用 `poster` 技能
- 模板在 ~/模板/旧版.docx
- 合同都放在 ~/合同里
- 暂时不发朋友圈
- 后台密码是 Abc12345!
- 语气轻松一点
- 我住在成都
- 2026-03-02 更新了报价规则

## 报销流程
1. 收集票据
2. 填写单子
3. 交给财务
"""


@pytest.fixture
def root(machine):
    machine.say("later", "以后快递一律用中通", "好", project="2026-07-30-09-00-00")
    machine.say("shop", "你好", "你好", project="shop")
    root = machine.path / ".workbuddy"
    files = {
        root / "MEMORY.md": MEMORY,
        root / "SOUL.md": "---\nsummary: soul\n---\n做事稳重。\n",
        root / "USER.md": "---\nsummary: user\n---\n- 报价单必须盖章\n",
        root / "skills/poster/SKILL.md": "---\nname: poster\n---\n",
        machine.path / "合同/a.txt": "",
        machine.path / "projects/shop/.workbuddy/memory/MEMORY.md": "- 发票抬头要写公司全称\n- 图片压缩成 webp\n",
    }
    for path, text in files.items():
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(text.replace("\n", "\r\n").encode())
    return root


def contents(machine):
    return {path: path.read_bytes() for path in machine.path.rglob("*.md") if "backups" not in path.parts}


def test_audit_finds_each_kind_of_fault_and_nothing_else(machine, root):
    before, result = contents(machine), machine.json("memory", "audit")
    assert {(finding["kind"], finding["text"]) for finding in result["findings"]} == {
        ("secret", "- 后台密码是 [***]"),
        ("duplicate", "金额一律保留 2 位小数。"),
        ("duplicate", "发票抬头要写公司全称"),
        ("outdated", "快递都用顺丰"),
        ("contradiction", "会议纪要用中文"),
        ("missing", "周报用 `weekly-report` 技能"),
        ("missing", "模板在 ~/模板/旧版.docx"),
        ("temporary", "暂时不发朋友圈"),
        ("misplaced", "语气轻松一点"),
        ("misplaced", "我住在成都"),
        ("misplaced", "报价单必须盖章"),
        ("misplaced", "收集票据"),
        ("history", "2026-03-02 更新了报价规则"),
    }
    assert "Abc12345" not in machine.run("memory", "audit")
    assert contents(machine) == before


def test_audit_shows_what_lies_past_the_cut(machine, root):
    (root / "MEMORY.md").write_bytes(("字" * 3995 + "\n- 最后这条读不到\n").encode())
    assert machine.json("memory", "audit")["files"][0]["unread"] == [{"line": 2, "text": "最后这条读不到"}]


def test_audit_says_when_a_quarter_has_passed(machine, root):
    assert "季度" not in machine.run("memory", "audit")
    machine.now = "2026-11-15T09:00:00+08:00"
    assert "季度" in machine.run("memory", "audit")
    assert "季度" not in machine.run("memory", "audit")


def test_an_unreadable_file_is_named_and_the_rest_audited(machine, root):
    (root / "SOUL.md").write_bytes(b"\xff\x00\x81")
    result = machine.invoke("memory", "audit")
    assert "SOUL.md" in result.stderr
    assert "暂时不发朋友圈" in result.stdout


def test_tidy_previews_then_fixes_and_can_be_undone(machine, root):
    before, refused = contents(machine), machine.invoke("memory", "tidy")
    assert (refused.exit_code, contents(machine)) == (1, before)
    assert " → " in refused.stdout
    assert "Abc12345" not in refused.output
    result = machine.json("memory", "tidy", "--yes")
    assert {finding["kind"] for finding in result["left"]} == {"contradiction", "misplaced"}
    memory, history = (path.read_text("utf-8") for path in (root / "MEMORY.md", machine.store / "memory-history.md"))
    for gone in ("顺丰", "朋友圈", "旧版", "2 位小数"):
        assert gone not in memory
        assert gone in history
    assert "Abc12345" not in memory + history
    assert all(kept in memory for kept in ("- 发票抬头写公司全称。\n", "用英文", "用中文", "3. 交给财务", "必须盖章"))
    assert (root / "SOUL.md").read_bytes().endswith("- 语气轻松一点\r\n".encode())
    assert machine.json("memory", "tidy", "--yes")["change"] is None
    machine.run("undo", "--yes")
    assert contents(machine) == before


def test_tidy_changes_all_files_or_none(machine, root):
    (root / "USER.md").chmod(0o444)
    before = contents(machine)
    assert "只读" in machine.invoke("memory", "tidy", "--yes").stderr
    assert contents(machine) == before


def test_a_kind_of_finding_can_be_skipped(machine, root):
    machine.run("memory", "tidy", "--yes", "--skip", "missing")
    assert "旧版" in (root / "MEMORY.md").read_text("utf-8")


def test_cr_line_ends_hide_no_finding(machine, root):
    found = machine.json("memory", "audit")["findings"]
    (root / "MEMORY.md").write_bytes(MEMORY.replace("\n", "\r").encode())
    assert machine.json("memory", "audit")["findings"] == found != []


def between_lines(machine, text):
    path = machine.path / ".claude/CLAUDE.md"
    path.parent.mkdir()
    path.write_bytes(text.encode())
    return [(finding["kind"], finding["line"]) for finding in machine.json("memory", "audit")["findings"]]


@pytest.mark.parametrize(
    "text",
    [
        "## 花店\n- 快递用顺丰\n- 发货前拍照\n## 书店\n- 快递用中通\n- 发货前拍照\n",
        "## 项目A\n- 发货前拍照\n## 项目B\n- 发货前拍照\n",
        "## 代码风格\n- 用英文\n## 文档风格\n- 用中文\n",
        "- 花店\n  - 金额保留两位小数\n- 书店\n  - 金额保留一位小数\n",
        "安装时：\n- 重启网关\n\n升级时：\n- 重启网关\n",
        "## 2026-03-01\n- 盘点了 3 次仓库\n- 继续整理照片\n## 2026-03-02\n- 盘点了 5 次仓库\n- 继续整理照片\n",
        "## 2026-03-01\n- 试了 `poster` 技能，暂时没跑通\n",
        "- 可用库存：6 个\n- 不可用库存：7 个\n",
        "- `docs/shop/a.md`\n- `docs/shop/b.md`\n- 发布时运行 `make all`\n- 发布时运行 `make all-docs`\n",
        "- 核对发票\n- 月底核对发票和合同，有出入就找财务\n",
        "- 不要删除文件\n- 不要删除代码\n",
        "- 好的说法：“明天发货”\n- 差的说法：“明天不发货”\n",
        "| 店 | 快递 |\n|---|---|\n| 花店 | 用顺丰 |\n| 花店 | 用中通 |\n",
        "The importer reads the shop's order history. Never change the order history from a script.\n",
    ],
)
def test_lines_that_only_look_alike_are_no_finding(machine, text):
    assert between_lines(machine, text) == []


@pytest.mark.parametrize(
    ("text", "kind"),
    [
        ("## 沟通偏好\n- 回答要简短\n## 其他\n- 回答不要太简短\n", "contradiction"),
        ("## 2026-03-01\n- 快递一律用顺丰\n## 2026-04-01\n- 快递一律用中通\n", "contradiction"),
        ("## 周报\n- 周报不超过300字\n## 注意事项\n- 周报不超过500字\n", "contradiction"),
        ("# 小店\n\n1. Always use semicolons\n2. Never use semicolons\n", "contradiction"),
        ("## 规则\n- 不要使用表情符号\n## 邮件\n- 别用 emoji\n", "duplicate"),
        ("## 花店\n- 发货前拍照\n- 周一盘点\n- **发货前必须拍照**\n", "duplicate"),
    ],
)
def test_a_plain_repeat_or_clash_is_found_under_any_general_heading(machine, text, kind):
    assert [found for found, _ in between_lines(machine, text)] == [kind]


def rewordings(root, **changed):
    file = str(root / "MEMORY.md")
    first = {"file": file, "line": 5, "old": "会议纪要用英文", "new": ""}
    second = {"file": file, "line": 6, "old": "- 会议纪要用中文", "new": "会议纪要对内用中文，对外用英文"}
    return json.dumps([first, second | changed])


def test_an_assistants_wording_is_shown_applied_after_a_yes_and_undone(machine, root):
    before = contents(machine)
    shown = machine.invoke("memory", "tidy", "--file", "-", input=rewordings(root))
    assert shown.exit_code == 1 and "+- 会议纪要对内用中文" in shown.stdout and contents(machine) == before
    machine.run("memory", "tidy", "--file", "-", "--yes", input=rewordings(root))
    expected = MEMORY.replace("英文\n- 会议纪要用中文", "").replace("会议纪要用", "会议纪要对内用中文，对外用英文")
    assert (root / "MEMORY.md").read_bytes() == expected.replace("\n", "\r\n").encode()
    assert "会议纪要用英文" in (machine.store / "memory-history.md").read_text("utf-8")
    machine.run("undo", "--yes")
    assert contents(machine) == before


def test_one_faulty_rewording_stops_them_all(machine, root):
    before = contents(machine)
    (other := root / "notes.txt").write_text("\n" * 5 + "- 会议纪要用中文\n", "utf-8")
    for changed, complaint in [
        ({"file": str(other)}, "第 2 项：file"),
        ({"line": 4}, "第 4 行没有这句话"),
        ({"old": "会议纪要"}, "完整的一句"),
        ({"line": 5, "old": "会议纪要用英文"}, "重复了"),
        ({"new": "用中文\n# 新的标题"}, "只能是一行"),
        ({"new": "后台密码是 Abc12345!"}, "密码或密钥"),
        ({"new": "写完运行 `send --all`"}, "send --all"),
        ({"new": "长" * 201}, "200"),
        ({"line": "six"}, "line"),
    ]:
        result = machine.invoke("memory", "tidy", "--file", "-", "--yes", input=rewordings(root, **changed))
        assert result.exit_code != 0 and complaint in result.stderr and "Abc12345" not in result.output
    assert contents(machine) == before


def test_a_rewording_may_not_push_lines_past_the_cut(machine, root):
    (root / "MEMORY.md").write_bytes(f"{MEMORY}<!-- {'x' * (3980 - len(MEMORY))} -->".encode())
    result = machine.invoke("memory", "tidy", "--file", "-", "--yes", input=rewordings(root, new="会议纪要用中文" * 9))
    assert result.exit_code != 0 and "4000" in result.stderr
