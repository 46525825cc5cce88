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
