"""Whatever goes wrong, the next run ends where a clean one would."""

import errno
import multiprocessing
import os
import sqlite3
import subprocess
import sys
import time
from contextlib import closing
from pathlib import Path

import pytest

from convkb.failures import explain
from convkb.ingest import lines, run
from convkb.store import connection
from convkb.store.connection import Store
from convkb.upkeep import catch_up
from tests.ingest.transcripts import contents
from tests.support.machine import Machine, tool

# Runs ingest in small steps, and stops for good inside the transaction with the given number.
HALTING = """
import contextlib, multiprocessing, sys, time
from convkb.cli import main
from convkb.ingest import run
from convkb.store.connection import Store

run._BYTES_A_COMMIT, run._BYTES_WORTH_WORKERS = 1, int(sys.argv[2])
transaction, left = Store.transaction, [int(sys.argv[1])]

@contextlib.contextmanager
def halting(store):
    with transaction(store):
        yield
        left[0] -= 1
        if not left[0]:
            print("halted", *(worker.pid for worker in multiprocessing.active_children()), flush=True)
            time.sleep(60)

Store.transaction = halting
main(["ingest"])
"""


def write_history(machine):
    for day in range(3):
        failing = tool("Bash", "Error: 编码不对", f"c{day}", command="export")
        turns = ("导出的表格打开是乱码，还是不行", *failing, "我改了编码。", "记住，以后导出都用 UTF-8")
        machine.say(f"s{day}", *turns, at=f"2026-07-2{day}T09:00", project="2026-07-20-09-00-00")


@pytest.fixture
def clean(machine, tmp_path):
    """What one undisturbed run makes of the history that `machine` now has."""
    other = Machine(tmp_path)
    write_history(machine)
    write_history(other)
    other.run("ingest")
    return contents(other)


@pytest.fixture
def impatient(monkeypatch):
    monkeypatch.setattr(catch_up, "_PATIENCE_SECONDS", 0.05)
    monkeypatch.setattr(connection, "_BUSY_SECONDS", 0.05)


def kill_in_transaction(machine, number, workers_from=1 << 30):
    command = [sys.executable, "-c", HALTING, str(number), str(workers_from)]
    with subprocess.Popen(command, env=machine.variables(), stdout=subprocess.PIPE, text=True) as process:
        word, *workers = process.stdout.readline().split()
        process.kill()
    assert word == "halted"
    return workers


def is_running(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().rpartition(") ")[2][0] != "Z"
    except OSError:
        return False


def ends_clean(machine, clean):
    machine.run("ingest")
    assert machine.rows("PRAGMA integrity_check") == [("ok",)]
    assert machine.rows("PRAGMA foreign_key_check") == []
    assert machine.rows("SELECT * FROM state WHERE name = 'edited'") == []
    assert "表格" in machine.run("search", "乱码")
    return contents(machine) == clean


def test_killed_while_reading_and_again_while_mining(machine, clean):
    kill_in_transaction(machine, 3)
    assert len(machine.texts()) == 2
    kill_in_transaction(machine, 3)
    assert machine.rows("SELECT * FROM v_insights") == []
    assert ends_clean(machine, clean)


@pytest.mark.skipif(sys.platform != "linux" or os.cpu_count() == 1, reason="looks for workers in /proc")
def test_no_worker_outlives_a_killed_ingest(machine, clean):
    workers = kill_in_transaction(machine, 3, workers_from=0)
    assert workers
    deadline = time.monotonic() + 30
    while any(map(is_running, workers)):
        assert time.monotonic() < deadline
        time.sleep(0.05)
    assert ends_clean(machine, clean)


@pytest.mark.skipif(os.cpu_count() == 1, reason="needs workers")
def test_ingest_finishes_when_its_workers_are_killed(machine, clean, monkeypatch):
    transaction, killed = Store.transaction, []

    def killing(store):
        for worker in multiprocessing.active_children():
            worker.kill()
            killed.append(worker)
        return transaction(store)

    monkeypatch.setattr(run, "_BYTES_A_COMMIT", 1)
    monkeypatch.setattr(run, "_BYTES_WORTH_WORKERS", 0)
    monkeypatch.setattr(Store, "transaction", killing)
    machine.run("ingest")
    assert killed
    assert contents(machine) == clean


def test_several_first_ingests_at_once(machine, clean):
    for process in [machine.start("ingest") for _ in range(3)]:
        assert (process.communicate(), process.returncode)[1] == 0
    assert contents(machine) == clean


def test_a_full_disk_is_named_and_loses_nothing(machine, clean, monkeypatch):
    connect = Store._connect

    def cramped(store):
        database = connect(store)
        database.execute("PRAGMA max_page_count = 1")  # no more than it has
        return database

    Store(machine.store).db.close()
    long = machine.say("long", "长" * 100_000)
    with monkeypatch.context() as patch:
        patch.setattr(Store, "_connect", cramped)
        result = machine.invoke("ingest")
        assert (result.exit_code, "磁盘满了" in result.stderr) == (1, True)
        assert machine.json("search", "乱码")["stale"]
    long.unlink()
    assert ends_clean(machine, clean)


def test_a_read_only_folder_still_answers(machine, clean, monkeypatch):
    machine.run("ingest")
    later = machine.say("later", "新的话")
    with monkeypatch.context() as patch:
        patch.setattr(os, "access", lambda *_: False)  # permissions do not bind the administrator
        result = machine.invoke("ingest")
        assert (result.exit_code, "只读" in result.stderr) == (1, True)
        assert machine.json("search", "乱码")["stale"]
        assert "表格" in machine.run("search", "乱码")
    later.unlink()
    assert ends_clean(machine, clean)


def test_a_file_where_the_folder_should_be_is_named(machine):
    machine.store.write_text("")
    result = machine.invoke("ingest")
    assert (result.exit_code, str(machine.store) in result.stderr) == (1, True)


def test_a_browser_with_unsaved_changes(machine, clean, impatient):
    Store(machine.store).db.close()
    with closing(sqlite3.connect(machine.store / "convkb.db")) as browser:
        browser.execute("BEGIN IMMEDIATE")
        result = machine.invoke("ingest")
        assert (result.exit_code, "SQLite 浏览器" in result.stderr) == (1, True)
        assert machine.json("search", "乱码")["stale"]
    assert ends_clean(machine, clean)


def test_a_reader_answers_from_the_store_while_another_writes(machine, clean, impatient):
    machine.run("ingest")
    with Store(machine.store) as writer, writer.locked():
        assert not machine.json("search", "乱码")["stale"]  # nothing new, so no lock is needed
        machine.say("later", "又是乱码")
        result = machine.invoke("search", "乱码")
        assert ("表格" in result.stdout, "又是" in result.stdout, "还没读入" in result.stderr) == (True, False, True)
        assert machine.json("ask", "乱码")["stale"]
    assert "又是" in machine.run("search", "乱码")


@pytest.mark.parametrize(
    "edit",
    [
        "DELETE FROM sessions WHERE session = 's1'",
        "DELETE FROM messages WHERE id % 2",
        "UPDATE messages SET text = 'x'",
        *(
            f"DELETE FROM {table}"
            for table in ("holdings", "tool_calls", "insights", "index_entries", "cursors", "state")
        ),
    ],
)
def test_rows_deleted_in_a_browser_come_back(machine, clean, edit):
    machine.run("ingest")
    machine.rows(edit)
    assert ends_clean(machine, clean)


def test_messages_of_a_deleted_session_row_stay_when_their_file_is_gone(machine):
    path = machine.say("a", "只剩这一份")
    machine.run("ingest")
    path.unlink()
    machine.rows("DELETE FROM sessions")
    assert "这一份" in machine.run("search", "只剩")


def test_a_file_held_by_its_app_is_reported_once_and_read_later(machine, clean, monkeypatch):
    opened = lines.opened

    def held(path):
        if path.endswith("s1.jsonl"):
            raise PermissionError(errno.EACCES, "in use", path)
        return opened(path)

    with monkeypatch.context() as patch:
        patch.setattr(lines, "opened", held)
        assert [machine.invoke("ingest").stderr.count("[WARN-E01]") for _ in range(2)] == [1, 0]
        assert len(machine.texts()) == 4
    assert ends_clean(machine, clean)
    assert machine.rows("SELECT * FROM skipped_lines") == []


@pytest.mark.skipif(sys.platform == "win32", reason="needs symbolic links")
def test_odd_neighbours_stop_nothing(machine, clean):
    folder = next(machine.path.glob(".workbuddy/projects/*"))
    (folder / "folder.jsonl").mkdir()
    (folder / "dangling.jsonl").symlink_to("nowhere")
    (folder.parent / "loop").symlink_to("loop")
    assert [machine.invoke("ingest").stderr.count("[WARN-E01]") for _ in range(2)] == [2, 0]
    assert contents(machine) == clean


def test_a_damaged_store_is_named_and_left_alone(machine):
    machine.store.mkdir()
    (machine.store / "convkb.db").write_bytes(b"not a database" * 100)
    result = machine.invoke("ingest")
    assert (result.exit_code, "损坏" in result.stderr) == (1, True)
    assert (machine.store / "convkb.db").read_bytes() == b"not a database" * 100


def test_other_failures_name_a_remedy():
    assert "磁盘满了" in explain(OSError(errno.ENOSPC, "full"))
    assert "convkb doctor" in explain(ValueError("odd"))
