"""A store that is lost, replaced or damaged, a wrong clock, and a full disk."""

import json
import os
import shutil
import sqlite3
from contextlib import closing

import pytest

from convkb.upkeep import restoring
from tests.support.machine import NOW, Machine
from tests.upkeep.test_doctor import examine
from tests.upkeep.test_forget import PRIVATE, lose_store, on_disk

SAID = [f"第{number}批发票的税率怎么填" for number in range(3)]
A_YEAR_AHEAD = "2027-07-31T21:00:00+08:00"


@pytest.fixture
def only_copy(machine):
    """Conversations that the app has since deleted, and no schedule."""
    paths = [machine.say(f"s{n}", text, "填 6%。", at=f"2026-07-1{n}T09:00") for n, text in enumerate(SAID)]
    machine.run("note", "todo", "买打印纸")
    for path in paths:
        path.unlink()
    return machine.store / "convkb.db"


def snapshots(machine):
    return sorted((machine.store / "backups").glob("snapshot-*.db"))


def spoil(file, table, leaf=None):
    """Zero the root page, or the one that holds the text `leaf`."""
    with closing(sqlite3.connect(file)) as db:
        [(page,)] = db.execute("SELECT rootpage FROM sqlite_schema WHERE name = ?", (table,))
    data = bytearray(file.read_bytes())
    start = data.rindex(leaf.encode()) // 4096 * 4096 if leaf else (page - 1) * 4096
    data[start : start + 4096] = bytes(4096)
    file.write_bytes(data)


@pytest.mark.parametrize("how", ["deleted", "emptied", "rows deleted"])
@pytest.mark.parametrize("command", [("search", "发票"), ("cycle",), ("undo", "--list"), ("doctor",)])
def test_the_next_command_restores_a_lost_store_and_says_so(machine, only_copy, how, command):
    if how == "rows deleted":
        machine.rows("DELETE FROM messages")
    else:
        only_copy.unlink() if how == "deleted" else only_copy.write_bytes(b"")
    result = machine.invoke(*command)
    assert result.exit_code == 0 and "找回" in result.output
    assert machine.texts() == SAID
    again = machine.invoke("ask", "待办")
    assert "买打印纸" in again.stdout and again.stderr == ""


def test_a_restore_that_fails_is_told_on_every_run_and_no_snapshot_goes(machine, only_copy, monkeypatch):
    def full_disk(*_):
        raise OSError(28, "full")

    (good,) = snapshots(machine)
    machine.run("config", "cycle.keep_snapshots", "1")
    lose_store(machine)
    machine.say("new", "新的对话")
    with monkeypatch.context() as patch:
        patch.setattr(restoring, "take_in", full_disk)
        for command in ("cycle", "cycle", "cycle", "ingest"):
            assert "没能找回" in machine.invoke(command).stderr
        assert machine.invoke("doctor").exit_code == 1
    assert good.exists()
    machine.run("ingest")
    assert machine.texts() == [*SAID, "新的对话"]


def test_a_snapshot_that_cannot_be_read_is_told_on_every_run(machine, only_copy):
    (snapshot,) = snapshots(machine)
    sound = snapshot.read_bytes()
    snapshot.write_bytes(b"garbage" * 999)
    lose_store(machine)
    assert all(str(snapshot) in machine.invoke(command).stderr for command in ("ingest", "cycle", "ingest"))
    assert examine(machine, 1)["restore"]["status"] == "fault"
    snapshot.write_bytes(sound)
    machine.run("ingest")
    assert machine.texts() == SAID


def test_a_snapshot_with_what_vanished_unnoticed_is_not_rotated_out(machine, only_copy):
    machine.run("config", "cycle.keep_snapshots", "1")
    machine.rows("DELETE FROM notes")
    for _ in range(3):
        machine.run("cycle")
    assert machine.rows("SELECT text FROM notes") == [("买打印纸",)] and len(snapshots(machine)) == 1


def test_a_store_that_kept_no_record_gets_back_what_its_snapshots_hold(machine, only_copy, tmp_path):
    other = Machine(tmp_path)
    other.say("new", "新的对话")
    other.run("ingest")
    other.rows("DELETE FROM state WHERE name = 'snapshots'")
    shutil.copy(other.store / "convkb.db", only_copy)
    machine.run("ingest")
    assert machine.texts() == [*SAID, "新的对话"]


def test_an_excluded_project_is_restored_hidden(machine, only_copy):
    machine.run("config", "sources.exclude_projects", "work")
    lose_store(machine)
    machine.run("ingest")
    assert machine.texts() == [] and machine.rows("SELECT count(*) FROM messages") == [(6,)]


@pytest.mark.parametrize("how", ["store", "store and backups", "store and list", "old copy put back"])
def test_forgetting_outlives_the_store(machine, only_copy, how):
    machine.say("private", PRIVATE)
    old = machine.json("backup", machine.path / "old.db")["path"]
    machine.run("forget", "private", "--yes")
    lose_store(machine, *{"store": (), "store and list": ("forgotten.jsonl",)}.get(how, ("backups",)))
    if how == "old copy put back":
        shutil.copy(old, only_copy)
    machine.run("ingest")
    assert on_disk(machine) == []
    machine.run("merge", old)
    assert machine.texts() == SAID and on_disk(machine) == []


def test_forgetting_outlives_damage_to_the_tombstones(machine):
    machine.say("private", PRIVATE)
    machine.run("forget", "private", "--yes")
    shutil.rmtree(machine.store / "backups", ignore_errors=True)
    spoil(machine.store / "convkb.db", "tombstones")
    machine.run("backup")
    assert machine.texts() == [] and on_disk(machine) == []


def test_any_command_takes_a_snapshot_once_a_day(machine, only_copy):
    counts = []
    for machine.now in (NOW, "2026-08-01T20:00:00+08:00", "2026-08-01T22:00:00+08:00", A_YEAR_AHEAD, NOW):
        machine.run("search", "发票")
        counts.append(len(snapshots(machine)))
    assert counts == [1, 1, 2, 3, 4]


@pytest.mark.parametrize("part", ["insights", "messages_by_time", "search_index_data", "cursors"])
@pytest.mark.parametrize("command", ["doctor", "backup", "merge", "cycle"])
def test_a_bad_page_in_what_can_be_made_again_costs_nothing(machine, only_copy, part, command):
    shutil.rmtree(machine.store / "backups")
    other = Machine(machine.path / "other").json("backup")["path"]
    spoil(only_copy, part)
    damaged = only_copy.read_bytes()
    result = machine.invoke(command, *([other] if command == "merge" else []))
    (kept,) = (machine.store / "backups").glob("damaged-*")
    assert result.exit_code == 0 and str(kept) in result.output and "都没有丢" in result.output
    assert kept.read_bytes() == damaged and machine.rows("PRAGMA integrity_check") == [("ok",)]
    assert (
        machine.texts() == SAID and "买打印纸" in machine.run("ask", "待办") and "税率" in machine.run("search", "发票")
    )


def test_another_store_with_a_bad_derived_page_is_merged_whole(machine, only_copy, tmp_path):
    spoil(only_copy, "insights")
    other = Machine(tmp_path)
    other.run("merge", only_copy)
    assert other.texts() == SAID


def test_messages_on_both_sides_of_a_bad_page_are_saved_and_the_rest_counted(machine):
    transcript = machine.say("long", *(f"line {number:03} " + "x " * 150 for number in range(200)))
    machine.run("ingest")
    transcript.unlink()
    shutil.rmtree(machine.store / "backups")
    spoil(machine.store / "convkb.db", "messages", leaf="line 101 " + "x " * 149)
    check = examine(machine)["database"]
    saved = [int(text.split()[1]) for (text,) in machine.rows("SELECT text FROM v_turns")]
    assert 180 < len(saved) < 200 and {0, 199} <= set(saved)
    assert check["status"] == "warning" and f"消息 {200 - len(saved)} 条" in check["summary"]


@pytest.mark.parametrize("part", ["messages", "sessions", "holdings", "header", "second half"])
def test_what_a_damaged_file_cannot_give_comes_from_a_snapshot(machine, only_copy, part):
    data = only_copy.read_bytes()
    if part in ("header", "second half"):
        only_copy.write_bytes(b"\xff" * 4096 + data[4096:] if part == "header" else data[: len(data) // 2])
        assert "convkb doctor" in machine.invoke("search", "发票").stderr
    else:
        spoil(only_copy, part)
    examine(machine)
    assert machine.rows("SELECT session, text FROM v_turns WHERE role = 'user' ORDER BY 1") == [
        (f"s{number}", text) for number, text in enumerate(SAID)
    ]
    assert examine(machine)["database"]["status"] == "ok"


@pytest.mark.parametrize("named", [("--project", "gone"), ("--when", "2026-07-20", "2027-07-31")])
@pytest.mark.parametrize("talks_that_evening", [False, True])
def test_forgetting_by_a_clock_that_is_ahead_swallows_nothing_later(machine, named, talks_that_evening):
    machine.say("old", "旧项目的事", project="gone", at="2026-07-28T09:00")
    if talks_that_evening:
        machine.say("evening", "那天晚上的事", project="gone", at="2027-07-31T20:00")
    machine.now = A_YEAR_AHEAD
    machine.run("forget", *named, "--yes")
    machine.say("again", "同名项目的新对话", project="gone", at="2026-07-28T10:00")
    # Without a wrongly dated conversation, it holds even if convkb is not run until that date has come.
    machine.now = NOW if talks_that_evening else "2027-08-01T09:00:00+08:00"
    for _ in range(2):
        machine.run("ingest")
        assert machine.texts() == ["同名项目的新对话"]
        lose_store(machine)


def test_a_later_mark_holds_against_one_from_a_clock_that_was_ahead_also_after_a_merge(machine, only_copy, tmp_path):
    [(todo,)] = machine.rows("SELECT id FROM v_insights WHERE quote = '买打印纸'")
    other = Machine(tmp_path)
    for machine.now, verdict, status in (
        (A_YEAR_AHEAD, "done", "done"),
        (NOW, "reopen", "open"),
        (NOW, "done", "done"),
    ):
        machine.run("mark", todo, verdict)
        other.run("merge", machine.store)
        for side in (machine, other):
            assert side.rows("SELECT status FROM v_insights WHERE id = ?", todo) == [(status,)]


def test_a_later_title_holds_against_one_from_a_clock_that_was_ahead(machine, only_copy):
    for machine.now, title in ((A_YEAR_AHEAD, "旧标题"), (NOW, "新标题")):
        machine.run("note", "title", title, "--session", "s0")
    assert machine.rows("SELECT title FROM v_sessions WHERE session = 's0'") == [("新标题",)]


def test_a_first_cycle_by_a_clock_that_is_ahead_costs_no_diary(machine):
    machine.now = A_YEAR_AHEAD
    machine.run("cycle")
    machine.now = NOW
    machine.say("one", "把出货单按客户汇总一下", "汇总好了。")
    machine.run("cycle")
    assert (machine.store / "diary" / "2026-07-31.md").exists()


@pytest.mark.skipif(os.name == "nt", reason="Windows has no limit on file size to stand in for a full disk")
@pytest.mark.parametrize("command", [("search", "发票"), ("ask", "发票的税率"), ("show", "s1")])
def test_with_no_free_disk_the_answer_is_stale(machine, only_copy, command):
    import resource

    machine.say("new", "新的发票")
    limits = {"preexec_fn": lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (0, 0))}
    with machine.start(*command, "--json", **limits) as process:
        output, warnings = process.communicate()
    assert process.returncode == 0, warnings.decode()
    assert json.loads(output)["stale"] and "税率" in output.decode() and "磁盘" in warnings.decode()
    machine.run("ingest")
    assert machine.texts() == [*SAID, "新的发票"]
