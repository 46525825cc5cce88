import shutil

import pytest

from convkb.errors import ConvkbError
from convkb.memory import promotion
from convkb.store import promotions
from tests.support.machine import write_lines

SCRATCH = "2026-07-30-09-00-00"
RULE = "以后金额一律保留两位小数"


@pytest.fixture
def memory(machine):
    machine.say("rule", f"{RULE}，记住", "好的。", project=SCRATCH, at="2026-07-30T09:00")
    return machine.path / ".workbuddy" / "MEMORY.md"


def offered(machine, *options):
    return machine.json("promote", *options)["proposals"]


def promote(machine, *options):
    return machine.run("promote", "--apply", offered(machine)[0]["id"][:9], "--yes", *options)


def test_it_only_previews_and_needs_a_yes(machine, memory):
    (proposal,) = offered(machine)
    assert (proposal["text"], proposal["scope"], proposal["target"]) == (RULE, "user", str(memory))
    assert (proposal["sessions"], proposal["room"]) == (["rule"], 4000)
    assert "还剩 4000 字" in machine.run("promote")
    refused = machine.invoke("promote", "--apply", proposal["id"])
    assert (refused.exit_code, memory.exists()) == (1, False)
    assert f"+- {RULE}" in refused.stdout


def test_applying_records_provenance_and_undo_takes_it_back(machine, memory):
    memory.write_bytes("- 发票抬头写全称".encode("gbk"))
    promote(machine)
    assert memory.read_bytes().decode("gbk") == f"- 发票抬头写全称\n- {RULE}\n"
    assert offered(machine) == []
    machine.run("ingest", "--rebuild")
    with machine.opened() as (store, _):
        assert [(p.text, p.session) for p in promotions.within(store, None)] == [(RULE, "rule")]
    machine.run("undo", "--yes")
    assert memory.read_bytes() == "- 发票抬头写全称".encode("gbk")
    assert machine.json("promote")["promoted"] == []
    assert len(offered(machine)) == 1


def test_a_stale_token_writes_nothing(machine, memory):
    ids = [offered(machine)[0]["id"]]
    with machine.opened() as (store, env):
        token = promotion.preview(store, env, ids).token
        memory.write_bytes(b"- theirs\n")
        with pytest.raises(ConvkbError, match="又变了"):
            promotion.apply(store, env, ids, token)
    assert memory.read_bytes() == b"- theirs\n"


@pytest.mark.parametrize(
    "said",
    [
        "这次先这样，金额一律取整，下不为例",
        "记住，下周三之前要把合同寄给客户",
        "记住，后台的密码是 Abc12345!",
        "以后封面都用蓝色，这个不用记",
        "每次导出都乱码，烦死了",
        "帮我总结这段通知：\n各位同事，请记住，以后所有报销单一律双面打印，并且必须在每月五日前交到财务室，逾期不再受理。",
        "我喜欢深色的封面",
        "把所有标题统一改成黑体",
    ],
)
def test_never_proposed(machine, said):
    machine.say("one", said, "以后我都会先列提纲，请记住这一点。")
    assert offered(machine) == []


def test_a_liking_needs_several_sessions_within_thirty_days(machine):
    machine.say("old", "以后表格一律加边框", "好", at="2026-06-20T09:00")
    for day in (28, 29):
        machine.say(f"s{day}", "我喜欢深色的封面", "好", at=f"2026-07-{day}T09:00")
    assert [(p["text"], p["sessions"]) for p in offered(machine)] == [("我喜欢深色的封面", ["s28", "s29"])]


def test_only_the_later_of_two_opposed_rules_is_proposed(machine):
    machine.say("a", "以后快递一律用顺丰", "好", at="2026-07-20T09:00")
    machine.say("b", "以后快递一律用中通", "好", at="2026-07-25T09:00")
    assert [p["text"] for p in offered(machine)] == ["以后快递一律用中通"]


def test_a_project_rule_needs_a_lasting_folder(machine):
    for project in ("shop", "gone", SCRATCH):
        machine.say(project, "这个项目里图片一律压缩成webp", "好", project=project)
    shutil.rmtree(machine.path / "projects" / "gone")
    assert [p["target"] for p in offered(machine)] == [str(machine.path / "projects/shop/.workbuddy/memory/MEMORY.md")]


def test_the_scope_can_be_overridden(machine):
    machine.say("s", "这个项目里图片一律压缩成webp", "好")
    promote(machine, "--scope", "user")
    assert "webp" in (machine.path / ".workbuddy" / "MEMORY.md").read_text("utf-8")


def test_a_rule_goes_to_the_app_that_heard_it(machine, memory):
    record = {"type": "user", "uuid": "5f0c1d2e-aaaa-bbbb-cccc-000000000001", "timestamp": "2026-07-30T02:00:00Z"}
    record |= {"sessionId": "c", "cwd": str(machine.path), "message": {"role": "user", "content": "以后注释一律写英文"}}
    write_lines(machine.path / ".claude" / "projects" / "home" / "c.jsonl", [record])
    assert {p["target"] for p in offered(machine)} == {str(memory), str(machine.path / ".claude" / "CLAUDE.md")}


def test_what_memory_says_in_other_words_is_not_proposed(machine, memory):
    memory.with_name("USER.md").write_text("---\nname: user\n---\n- 用户要求金额保留 2 位小数。\n", "utf-8")
    assert offered(machine) == []


@pytest.mark.parametrize(
    ("options", "after"),
    [((), f"- {RULE}\n- 发票写全称\n"), (("--keep-old",), f"- 金额保留三位小数\n- 发票写全称\n- {RULE}\n")],
)
def test_a_contradicted_line_is_replaced(machine, memory, options, after):
    memory.write_text("- 金额保留三位小数\n- 发票写全称\n", "utf-8")
    assert offered(machine)[0]["replaces"][0]["line"] == 1
    promote(machine, *options)
    assert memory.read_text("utf-8") == after


def test_a_declined_rule_stays_declined_in_other_words(machine, memory):
    id_ = offered(machine)[0]["id"]
    machine.run("mark", id_[:9], "dismiss")
    machine.now = "2026-09-10T09:00:00+08:00"
    machine.say("again", "今后金额都要保留2位小数", "好", project=SCRATCH, at="2026-09-09T09:00")
    assert offered(machine) == []
    machine.run("mark", id_, "reopen")
    assert len(offered(machine)) == 1


def test_a_line_past_the_cut_is_not_written_in_vain(machine, memory):
    memory.write_bytes(("😀" * 1995 + "\n").encode())  # two code units each
    (proposal,) = offered(machine)
    assert (proposal["room"], proposal["fits"]) == (9, False)
    refused = machine.invoke("promote", "--apply", proposal["id"], "--yes")
    assert refused.exit_code == 1
    assert "memory tidy" in refused.stderr
    assert RULE not in memory.read_text("utf-8")


def test_too_much_for_a_workspace_at_once_is_refused(machine, monkeypatch):
    machine.say("s", "这个项目里图片一律压缩成webp", "好")
    monkeypatch.setattr(promotion, "_WORKSPACE_AT_ONCE", 10)
    assert "一次最多" in machine.invoke("promote", "--apply", offered(machine)[0]["id"], "--yes").stderr


def test_it_reports_whether_a_rule_worked(machine, memory):
    def state():
        return machine.json("promote")["promoted"][0]["state"]

    promote(machine)
    assert state() == "untested"
    machine.now = "2026-08-05T21:00:00+08:00"
    machine.say("quiet", "帮我写个请假条", "好", at="2026-08-02T09:00")
    assert state() == "held"
    machine.say("again", "说过了，以后金额一律保留两位小数", "抱歉", at="2026-08-03T09:00")
    assert state() == "repeated"
    memory.write_text("字" * 4000 + "\n" + memory.read_text("utf-8"), "utf-8")
    assert state() == "unread"
    memory.write_text("")
    assert state() == "missing"


def test_deleting_the_message_takes_its_words_out_of_the_provenance(machine, memory):
    promote(machine)
    machine.rows("DELETE FROM messages")
    assert machine.rows("SELECT text FROM promotions") == [("",)]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        (
            "list.txt",
            "# 记忆\n[2026-01-05] - 用户对花生过敏\n- 用户对花生过敏。\n2. 密码是 Abc12345!\n发票抬头写全称\n",
        ),
        (
            "list.json",
            '{"memories": [{"id": "x1", "content": "用户对花生过敏"}, "密码是 Abc12345!", "发票抬头写全称"]}',
        ),
    ],
)
def test_imported_lines_wait_for_review(machine, memory, name, content):
    memory.write_text(f"- 发票抬头写全称\n- {RULE}\n", "utf-8")
    (machine.path / name).write_bytes(content.encode("gbk"))
    result = machine.json("memory", "import", machine.path / name)
    assert [line["text"] for line in result["candidates"]] == ["用户对花生过敏"]
    assert "Abc12345" not in str(result)
    assert "花生" not in memory.read_text("utf-8")
    promote(machine)
    assert memory.read_text("utf-8").endswith("- 用户对花生过敏\n")
