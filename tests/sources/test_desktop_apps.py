"""Cherry Studio and Qoder, which are found by themselves and are no hosts."""

import json
import shutil
import sqlite3
from contextlib import closing

import pytest

from tests.ingest.transcripts import START, claude, claw_file, configure, encoded, pi, pi_header, put, uid
from tests.sources.exported import TALK, cherry_chat
from tests.support.machine import FIXTURES

SCHEMA = """PRAGMA journal_mode = WAL; PRAGMA synchronous = OFF;
CREATE TABLE topic (id, name, active_node_id, deleted_at);
CREATE TABLE message (id PRIMARY KEY, topic_id, parent_id, role, data, created_at, deleted_at);"""
AGENTS = """CREATE TABLE agent_session (id, name, workspace_id); CREATE TABLE agent_workspace (id, path);
CREATE TABLE agent_session_message (id, session_id, role, data, created_at);
INSERT INTO agent_session VALUES ('s', '对账', 'w'); INSERT INTO agent_workspace VALUES ('w', 'D:\\资料\\预算');"""


@pytest.fixture
def cherry(machine):
    """Left open, as by the running app."""
    path = machine.path / "AppData/Roaming/CherryStudio/Data/cherrystudio.sqlite"
    path.parent.mkdir(parents=True)
    with closing(sqlite3.connect(path, isolation_level=None)) as database:
        database.executescript(SCHEMA)
        yield database


def chat(database, name, talk):
    topic = cherry_chat(name, talk)
    database.execute("DELETE FROM topic WHERE id = :id", topic)
    database.execute("INSERT INTO topic VALUES (:id, :name, :active_node_id, NULL)", topic)
    sql = "REPLACE INTO message VALUES (:id, :topic_id, :parent_id, :role, :data, :created_at, NULL)"
    database.executemany(sql, topic["messages"])


def test_cherry_chats_are_followed_with_their_branches(machine, cherry):
    chat(cherry, "a", [*TALK, (3, "assistant", "写到一")])
    machine.run("ingest")
    chat(cherry, "a", [*TALK, (3, "assistant", "写到一半"), (2, "user", "密码是 Xk29fj!qPz")])
    assert machine.json("ingest")["new_messages"] == 1
    said = machine.rows("SELECT text, origin FROM messages WHERE role = 'user' ORDER BY sent_at")
    assert said == [("帮我写一份请假条", "typed"), ("再短一点", "rewound"), ("密码是 [***]", "typed")]
    assert machine.texts("assistant") == ["请假条如下。", "写到一半"]
    assert machine.rows("SELECT source, title FROM v_sessions") == [("cherry", "请假")]
    assert machine.json("ingest")["files_read"] == 0


def test_cherry_agent_sessions_have_a_project_and_may_hold_early_blocks(machine, cherry):
    cherry.executescript(AGENTS)
    blocks = json.dumps({"blocks": [{"type": "thinking", "content": "想"}, {"type": "main_text", "content": "继续"}]})
    rows = [(number, blocks, START + number) for number in (1, 2)]
    cherry.executemany("INSERT INTO agent_session_message VALUES (?, 's', 'user', ?, ?)", rows)
    machine.run("ingest")
    assert machine.texts() == ["继续", "继续"]
    assert machine.rows("SELECT project, title FROM v_sessions") == [("预算", "对账")]


@pytest.mark.parametrize("table", ["topic", "message"])
def test_what_is_deleted_in_cherry_is_hidden_until_it_is_restored(machine, cherry, table):
    chat(cherry, "a", [(0, "user", "体检报告在蓝色文件夹"), (1, "assistant", "体检报告，蓝色，记下了")])
    assert "蓝色" in machine.run("search", "体检")
    cherry.execute(f"UPDATE {table} SET deleted_at = 1")
    assert "蓝色" not in machine.run("search", "体检")
    cherry.execute(f"UPDATE {table} SET deleted_at = NULL")
    assert "蓝色文件夹" in machine.run("search", "体检")


def test_a_forgotten_cherry_chat_stays_out_when_it_goes_on(machine, cherry):
    chat(cherry, "a", TALK[:2])
    assert "cherrystudio.sqlite" in machine.run("forget", uid("a"), "--yes")
    chat(cherry, "a", TALK)
    machine.run("ingest")
    assert machine.texts() == []


@pytest.mark.parametrize("change", ["DROP TABLE message", "UPDATE message SET data = '{\"chunks\": []}'"])
def test_a_changed_cherry_schema_is_reported_once(machine, cherry, change):
    chat(cherry, "a", TALK)
    cherry.execute(change)
    assert [machine.invoke("ingest").stderr.count("[WARN-E01]") for _ in range(2)] == [1, 0]


def test_they_can_be_switched_off_and_setup_leaves_them_alone(machine, cherry):
    chat(cherry, "a", TALK)
    put(machine.path / ".qoder/projects/p/s.jsonl", encoded(claude(1, "user", "你好")))
    configure(machine, "[sources]\ncherry = false\nqoder = false")
    assert machine.json("ingest")["files_found"] == 0
    configure(machine, "")
    machine.say("w", "汇总报销单")
    before = {folder: set((machine.path / folder).rglob("*")) for folder in ("AppData", ".qoder")}
    machine.run("setup", "--yes")
    assert (machine.path / ".workbuddy/skills/convkb/SKILL.md").is_file()
    assert {folder: set((machine.path / folder).rglob("*")) for folder in before} == before


def test_qoder_takes_title_folder_and_parent_from_the_file_beside_a_session(machine, tmp_path):
    shutil.copytree(FIXTURES / "ingest/qoder-roots/home", tmp_path / "旧电脑")
    machine.run("ingest", tmp_path / "旧电脑/.qoderwork")
    assert machine.rows("SELECT source, title, project, parent FROM v_sessions") == [("qoder", "对账", "shop", "s0")]


def test_the_summary_leaves_out_sessions_that_nobody_typed_in(machine):
    machine.say("typed", "汇总报销单")
    beats = [pi(1800 * number, "user", "检查一下收件箱里有没有新的邮件需要处理") for number in range(1, 10)]
    put(claw_file(machine), encoded(pi_header(), *beats, pi(20_000, "assistant", "没有新邮件")))
    assert "读入 1 段对话的 1 条新消息" in machine.run("ingest")
    assert machine.rows("SELECT attended FROM v_sessions ORDER BY 1") == [(0,), (1,)]


def test_a_moved_cherry_studio_is_read_and_its_stale_copy_is_not(machine, cherry):
    chat(cherry, "a", TALK[:1])
    (moved := machine.path / "D盘" / "Data").mkdir(parents=True)
    cherry.execute("VACUUM INTO ?", (str(moved / "cherrystudio.sqlite"),))
    chat(cherry, "stale", [(0, "user", "旧的")])
    about = {"app.user_data_path": {"D:\\Cherry Studio.exe": str(moved.parent)}}
    put(machine.path / ".cherrystudio/boot-config.json", json.dumps(about).encode())
    machine.run("ingest")
    assert machine.texts() == ["帮我写一份请假条"]


def test_the_codebuddy_editor_is_followed_and_has_codebuddys_switch(machine):
    shutil.copytree(FIXTURES / "ingest/codebuddy-ide-history/home", machine.path, dirs_exist_ok=True)
    configure(machine, "[sources]\ncodebuddy = false")
    assert machine.json("ingest")["files_found"] == 0
    configure(machine, "")
    machine.run("ingest")
    (reply,) = machine.path.rglob("m2.json")
    put(reply, reply.read_bytes().replace("已加上".encode(), "已经加上了".encode()))
    machine.run("ingest")
    assert machine.texts("assistant") == ["合计漏了退货，已经加上了。"]
    assert machine.rows("SELECT source, project, title FROM v_sessions") == [("codebuddy", "shop", "库存合计")]
