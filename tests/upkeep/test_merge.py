import shutil
import sqlite3
from contextlib import closing

import pytest

from convkb.store import connection, salvage
from tests.support.machine import Machine, tool
from tests.upkeep.test_forget import PLAIN, PRIVATE, fork, key_of, lose_store, on_disk

ARCHIVE = (
    "SELECT session, source, project, title, started_at, ended_at FROM sessions ORDER BY 1",
    "SELECT message, session, seq, sent_at, text FROM v_turns ORDER BY 1",
    "SELECT key, name, target, outcome, error FROM tool_calls ORDER BY 1",
    "SELECT id, kind, quote, status FROM v_insights ORDER BY 1",
    "SELECT * FROM notes ORDER BY 1",
    "SELECT * FROM verdicts ORDER BY 1",
    "SELECT * FROM tombstones WHERE kind NOT IN ('period', 'project') ORDER BY 1, 2",
)


def contents(machine):
    return [machine.rows(sql) for sql in ARCHIVE]


@pytest.fixture
def laptop(tmp_path):
    other = Machine(tmp_path / "笔记本 #2")
    other.say("private", PRIVATE, *tool("Bash", error="no such file", command="cat a.txt"), "记下了。", title="复查")
    fork(other.say("plain", PLAIN, "整理好了。", at="2026-07-30T10:00"), "forked", "分叉之后才说的话")
    other.run("ingest")
    return other


def test_a_backup_restores_everything_and_again_changes_nothing(machine, laptop):
    laptop.run("note", "todo", "给绿萝浇水")
    laptop.run("mark", laptop.rows("SELECT id FROM v_insights WHERE quote = '给绿萝浇水'")[0][0], "done")
    backup = laptop.json("backup")["path"]
    first = machine.json("merge", backup)
    assert (first["sessions"], first["messages"], first["notes"], first["verdicts"]) == (3, 5, 1, 1)
    assert contents(machine) == contents(laptop)
    assert not any(machine.json("merge", backup).values())
    assert contents(machine) == contents(laptop)


def test_the_other_store_and_its_folder_are_left_as_they_were(machine, laptop):
    def files():
        return {file.name: file.read_bytes() for file in laptop.store.iterdir() if file.is_file()}

    before = files()
    machine.run("merge", laptop.store)
    assert files() == before


def test_a_store_in_use_is_read_with_its_latest_rows(machine, laptop):
    with laptop.opened():
        laptop.say("fresh", "刚刚才说的话", at="2026-07-31T20:00")
        laptop.run("ingest")
        machine.run("merge", laptop.store / "convkb.db")
    assert "刚刚才说的话" in machine.texts()


def test_both_directions_end_alike_and_shared_transcripts_are_not_doubled(machine, laptop):
    shutil.copytree(laptop.path / ".workbuddy", machine.path / ".workbuddy", ignore=shutil.ignore_patterns("plain*"))
    machine.say("desk", "台式机上的对话", at="2026-07-29T10:00")
    machine.run("ingest")
    machine.run("merge", laptop.store)
    laptop.run("merge", machine.store)
    assert contents(machine) == contents(laptop)
    assert machine.rows("SELECT session FROM v_turns WHERE text = ?", PLAIN) == [("plain",)]


@pytest.mark.parametrize("what", ["session", "message", "period"])
def test_forgetting_travels_and_an_old_backup_does_not_undo_it(machine, laptop, what):
    old = laptop.json("backup", laptop.path / "old.db")["path"]
    machine.run("merge", old)
    machine.run("report", "today")
    named = {"session": ["private"], "message": [key_of(laptop, PRIVATE)], "period": ["--when", "today"]}[what]
    laptop.run("forget", *named, "--yes")
    assert machine.json("merge", laptop.store)["erased"] >= 1
    assert on_disk(machine) == []
    machine.run("merge", old)
    assert on_disk(machine) == []
    assert contents(machine) == contents(laptop)


def test_a_fork_forgotten_there_leaves_its_parent_here(machine, laptop):
    machine.run("merge", laptop.store)
    old = laptop.json("backup")["path"]
    laptop.run("forget", "forked", "--yes")
    machine.run("merge", laptop.store)
    machine.run("merge", old)
    assert machine.texts() == [PLAIN, PRIVATE]


def test_a_restore_does_not_read_forgotten_transcripts_back_in(laptop):
    laptop.run("forget", "private", "--yes")
    backup = laptop.json("backup", laptop.path / "usb")["path"]
    shutil.rmtree(laptop.store)
    laptop.run("merge", backup)
    assert on_disk(laptop) == [] and PLAIN in laptop.texts()


def test_an_old_backup_does_not_replace_newer_words(machine):
    machine.say("one", "第一稿", title="旧标题")
    backup = machine.json("backup")["path"]
    path = machine.say("one", "改过的第二稿", title="新标题")
    machine.run("ingest")
    path.unlink()
    machine.run("merge", backup)
    assert machine.rows("SELECT title, text FROM v_sessions JOIN v_turns USING (session)") == [
        ("新标题", "改过的第二稿")
    ]


def test_deleted_and_excluded_conversations_stay_out(machine, laptop):
    laptop.say("client", "客户的事", project="client")
    laptop.run("ingest")
    laptop.rows("UPDATE sessions SET deleted_in_app = 1 WHERE session = 'private'")
    machine.run("config", "sources.exclude_projects", "client")
    assert machine.json("merge", laptop.store)["excluded"] == 1
    assert machine.texts() == [PLAIN, "分叉之后才说的话"]


@pytest.mark.parametrize(("kind", "said"), [("newer", "升级"), ("foreign", "不是"), ("text", "不是"), ("cut", "损坏")])
def test_a_newer_foreign_or_damaged_file_is_refused(machine, laptop, kind, said):
    path = laptop.path / "other.db"
    laptop.run("backup", path)
    with closing(sqlite3.connect(path)) as other:
        other.execute("PRAGMA user_version = 9999" if kind == "newer" else "DROP TABLE holdings")
    if kind in ("text", "cut"):
        whole = (laptop.store / "convkb.db").read_bytes()
        path.write_bytes(b"just some text" * 99 if kind == "text" else whole[: len(whole) // 2])
    result = machine.invoke("merge", path)
    assert result.exit_code == 1 and said in result.stderr
    assert machine.texts() == []


def test_the_store_itself_or_a_missing_file_is_a_wrong_call(machine):
    assert [machine.invoke("merge", path).exit_code for path in (machine.store, machine.path / "none.db")] == [2, 2]


def test_a_new_table_of_the_persons_own_is_restored_merged_and_forgotten(machine, tmp_path, monkeypatch):
    migrations = shutil.copytree(connection.MIGRATIONS, tmp_path / "migrations")
    (migrations / f"{connection.current_version() + 1:04}_remarks.sql").write_text(
        "CREATE TABLE remarks ( -- OWN\nmessage_key TEXT PRIMARY KEY, words TEXT);"
    )
    for module in (connection, salvage):
        monkeypatch.setattr(module, "MIGRATIONS", migrations)
    machine.say("private", PRIVATE)
    machine.run("ingest")
    machine.rows("INSERT INTO remarks VALUES (?, 'quokkazyme')", key_of(machine, PRIVATE))
    machine.run("cycle")
    lose_store(machine)
    backup = machine.json("backup", tmp_path / "usb")["path"]
    assert machine.rows("SELECT words FROM remarks") == [("quokkazyme",)]
    machine.run("forget", "private", "--yes")
    machine.run("merge", backup)
    assert on_disk(machine) == []


def test_plans_come_with_their_rests_and_progress_and_this_sides_plan_stays(machine, laptop):
    laptop.run("plan", "set", "国富论", "--units", 24, "--days", 30, "--start", "2026-07-28")
    laptop.run("plan", "rest", "2026-08-02")
    laptop.run("plan", "done", 3)
    machine.run("merge", laptop.store)
    assert machine.json("plan")["plans"] == laptop.json("plan")["plans"] != []
    assert len(machine.rows("SELECT * FROM plan_rests")) == 1
    machine.run("plan", "set", "国富论", "--units", 20)
    machine.run("merge", laptop.store)
    assert machine.rows("SELECT units FROM plans") == [(20,)]


def test_strategies_come_once(machine, laptop):
    for day in range(1, 6):
        laptop.say(f"rule{day}", "以后写周报的时候，金额都要保留两位小数", "好的。", at=f"2026-07-0{day}T09:00")
    laptop.run("cycle")
    for _ in range(2):
        machine.run("merge", laptop.store)
        assert machine.json("profile")["strategies"] == laptop.json("profile")["strategies"] != []


def test_imported_lines_come_unless_they_were_forgotten_here(machine, laptop):
    (machine.path / ".workbuddy").mkdir()
    exported = laptop.path / "memories.txt"
    exported.write_bytes("发票抬头写公司全称\n我对花生过敏\n".encode())
    kept, forgotten = laptop.json("memory", "import", exported)["candidates"]
    machine.run("merge", laptop.store)
    assert {kept["id"], forgotten["id"]} <= {proposal["id"] for proposal in machine.json("promote")["proposals"]}
    machine.run("forget", forgotten["id"], "--yes")
    machine.run("merge", laptop.store)
    assert machine.rows("SELECT text FROM imported_memories") == [(kept["text"],)]


@pytest.fixture
def promoted(laptop):
    laptop.say("rule", "以后金额一律保留两位小数，记住", "好的。", project="2026-07-30-09-00-00")
    (proposal,) = (p for p in laptop.json("promote")["proposals"] if p["sessions"] == ["rule"])
    laptop.run("promote", "--apply", proposal["id"], "--yes")
    return proposal


def test_a_restored_promotion_can_still_be_undone(laptop, promoted):
    backup = laptop.json("backup")["path"]
    for file in laptop.store.glob("convkb.db*"):
        file.unlink()
    laptop.run("merge", backup)
    assert [line["text"] for line in laptop.json("promote")["promoted"]] == [promoted["text"]]
    laptop.run("undo", "--yes")
    assert not (laptop.path / ".workbuddy" / "MEMORY.md").exists()


def test_another_machines_promotion_is_offered_here_and_cannot_be_undone(machine, laptop, promoted):
    (machine.path / ".workbuddy").mkdir()
    machine.run("merge", laptop.store)
    assert promoted["id"] in [proposal["id"] for proposal in machine.json("promote")["proposals"]]
    assert machine.json("undo", "--list")["changes"] == []


def test_a_promotion_from_a_session_forgotten_here_comes_without_its_words(machine, laptop, promoted):
    shutil.copytree(laptop.path / ".workbuddy" / "projects", machine.path / ".workbuddy" / "projects")
    machine.run("forget", "rule", "--yes")
    machine.run("merge", laptop.store)
    assert on_disk(machine, "两位小数") == []


@pytest.mark.parametrize("named", [("--when", "week"), ("--project", "work")])
def test_a_period_or_project_forgotten_there_spares_what_only_this_side_has(machine, laptop, named):
    machine.run("merge", laptop.store)
    machine.say("own", "只在这台电脑上说过")
    machine.run("ingest")
    laptop.run("forget", *named, "--yes")
    result = machine.json("merge", laptop.store)
    assert (result["kept"], machine.texts(), on_disk(machine)) == (1, ["只在这台电脑上说过"], [])


@pytest.mark.parametrize("named", [("--when", "week"), ("--project", "work")])
@pytest.mark.parametrize("arrives", ["unread", "later", "after a round trip"])
def test_a_period_or_project_forgotten_there_never_costs_this_side_its_own(machine, laptop, named, arrives):
    laptop.run("forget", *named, "--yes")
    if arrives == "later":
        machine.run("merge", laptop.store)
    transcript = machine.say("own", "只在这台电脑上说过")
    if arrives == "after a round trip":
        machine.run("ingest")
        transcript.unlink()
        laptop.run("merge", machine.store)
        assert laptop.texts() == []
    assert machine.json("merge", laptop.store)["kept"] == 1
    assert machine.texts() == ["只在这台电脑上说过"]


def test_calls_of_a_forgotten_day_go_here_too_when_their_message_stays(machine, laptop):
    laptop.say("night", "通宵跑一下", *tool("Bash", command="echo wombatine"), at="2026-07-30T23:59:55")
    machine.run("merge", laptop.json("backup", laptop.path / "old.db")["path"])
    laptop.run("forget", "--when", "today", "--yes")
    for other in (laptop.store, laptop.path / "old.db"):
        machine.run("merge", other)
        assert on_disk(machine, "wombatine") == [] and "通宵跑一下" in machine.texts()


def test_forgetting_that_arrives_names_what_is_left(machine, laptop):
    machine.run("merge", laptop.store)
    backup, transcript = machine.json("backup")["path"], machine.say("private", PRIVATE)
    (memory := machine.path / ".workbuddy" / "MEMORY.md").write_bytes(PRIVATE.encode())
    laptop.run("forget", "private", "--yes")
    said = machine.run("merge", laptop.store)
    assert all(str(path) in said for path in (backup, transcript, memory))


def test_a_folder_gives_all_that_its_backups_hold_whatever_their_dates(machine, laptop, tmp_path):
    folder, empty = tmp_path / "usb", Machine(tmp_path / "empty")
    machine.say("desk", "台式机上的对话")
    machine.run("backup", folder / "convkb-20270101-000000.db")
    laptop.run("backup", folder / "随手起的名字.db")
    empty.run("backup", folder / "snapshot-20280101-000000.db")
    (folder / "snapshot-20290101-000000.db").write_bytes(b"garbage" * 999)
    result = empty.invoke("merge", folder)
    assert result.exit_code == 1 and "snapshot-20290101" in result.stderr
    assert set(empty.texts()) == {*laptop.texts(), "台式机上的对话"}
