import json
import shutil
import sqlite3
from contextlib import closing

import pytest
import zstandard

from convkb.config.environment import Environment
from convkb.ingest import bundles, run
from convkb.ingest.progress import Progress
from convkb.sources import app_database
from convkb.store.connection import Store
from tests.ingest.transcripts import buddy, buddy_file, claw_file, encoded, pi, pi_header, put, taken_in

TITLES = "SELECT session, title FROM v_sessions ORDER BY 1"


def app_store(path, schema):
    """Left open, as by a running app, so that its rows are only in the WAL."""
    path.parent.mkdir(parents=True, exist_ok=True)
    database = sqlite3.connect(path, isolation_level=None)
    database.executescript(f"PRAGMA journal_mode = WAL; PRAGMA synchronous = OFF; CREATE TABLE {schema}")
    return closing(database)


@pytest.fixture
def catalog(machine):
    with app_store(machine.path / ".workbuddy/workbuddy.db", "sessions (deleted_at, custom_title, id, title)") as db:
        yield db


@pytest.fixture
def events(machine):
    path = machine.path / ".openclaw/agents/main/agent/openclaw-agent.sqlite"
    with app_store(path, "transcript_events (session_id, seq, event_json, created_at)") as db:

        def add(session, first, *records):
            rows = [(session, seq, json.dumps(record)) for seq, record in enumerate(records, first)]
            db.executemany("INSERT INTO transcript_events VALUES (?, ?, ?, 0)", rows)

        yield add


def test_titles_rank_renamed_then_generated_then_listed(machine, catalog):
    rows = [("a", "改过的", "列表"), ("b", None, "列表"), ("c", None, "列表")]
    catalog.executemany("INSERT INTO sessions (id, custom_title, title) VALUES (?, ?, ?)", rows)
    machine.run("ingest")  # the catalog names them before they have any words
    for name, title in {"a": "生成的", "b": "生成的", "c": None, "d": None}.items():
        machine.say(name, "汇总报销单", title=title)
    machine.run("ingest")
    assert machine.rows(TITLES) == [("a", "改过的"), ("b", "生成的"), ("c", "列表"), ("d", "汇总报销单")]


def test_a_secret_in_a_listed_title_is_never_stored(machine, catalog):
    machine.say("a", "汇总报销单")
    catalog.execute("INSERT INTO sessions (id, custom_title) VALUES ('a', '邮箱密码是 Xk29fj!qPz')")
    machine.run("ingest")
    assert machine.rows(TITLES) == [("a", "邮箱密码是 [***]")]
    assert not any(b"Xk29fj" in file.read_bytes() for file in machine.store.glob("convkb.db*"))


def test_a_conversation_deleted_in_the_app_leaves_all_results_until_it_is_restored(machine, catalog):
    machine.say("a", "记住，体检报告放在蓝色文件夹")
    assert "蓝色" in machine.run("search", "体检")
    catalog.execute("INSERT INTO sessions (id, deleted_at) VALUES ('a', 1)")
    assert "蓝色" not in machine.run("search", "体检") + machine.run("ask", "体检报告")
    assert machine.rows(TITLES) == machine.rows("SELECT * FROM v_insights") == machine.texts() == []
    catalog.execute("UPDATE sessions SET deleted_at = NULL")
    assert "蓝色" in machine.run("search", "体检")


def test_a_fork_keeps_what_it_shared_with_a_deleted_conversation(machine, catalog):
    taken_in(machine, buddy_file(machine, "a"), buddy(1, "user", "一"), buddy(2, "user", "二"))
    catalog.execute("INSERT INTO sessions (id, deleted_at) VALUES ('a', 1)")
    assert taken_in(machine, buddy_file(machine, "b"), buddy(1, "user", "一"), buddy(3, "user", "三")) == ["一", "三"]


def test_the_catalog_of_a_copied_root_counts_too(machine, catalog, tmp_path):
    machine.say("a", "删掉的")
    machine.say("b", "留着的")
    catalog.execute("INSERT INTO sessions (id, deleted_at) VALUES ('a', 1)")
    catalog.close()
    shutil.move(machine.path / ".workbuddy", tmp_path / "旧电脑")
    machine.run("ingest", tmp_path / "旧电脑")
    assert machine.texts() == ["留着的"]


def test_nothing_is_written_in_the_apps_folder(machine, catalog):
    machine.say("a", "汇总报销单")
    catalog.close()
    before = {path: path.stat().st_mtime_ns for path in (machine.path / ".workbuddy").rglob("*")}
    machine.run("ingest")
    assert {path: path.stat().st_mtime_ns for path in (machine.path / ".workbuddy").rglob("*")} == before


def test_a_catalog_that_the_app_held_is_read_when_it_lets_go(machine, catalog, monkeypatch):
    def held(*_):
        raise PermissionError

    machine.say("a", "删掉的")
    catalog.execute("INSERT INTO sessions (id, deleted_at) VALUES ('a', 1)")
    with monkeypatch.context() as patch:
        patch.setattr(app_database.shutil, "copyfile", held)
        assert "[WARN-E01]" in machine.invoke("ingest").stderr
    machine.run("ingest")
    assert machine.texts() == []


def test_a_damaged_catalog_is_reported_once_and_stops_nothing(machine):
    machine.say("a", "汇总报销单")
    put(machine.path / ".workbuddy/workbuddy.db", b"not a database" * 100)
    assert [machine.invoke("ingest").stderr.count("[WARN-E01]") for _ in range(2)] == [1, 0]
    assert machine.texts() == ["汇总报销单"]


def test_openclaw_store_is_followed_and_shares_a_session_with_its_file(machine, events):
    history = [pi_header(), pi(1, "user", "带合同"), pi(2, "assistant", "好")]
    put(claw_file(machine), encoded(*history))
    events("s1", 0, *history)
    events("s2", 0, pi(10, "user", "[Fri 2026-07-10 09:00 GMT+8] 订票"))
    machine.run("ingest")
    events("s1", 3, pi(20, "user", "还有印章"))
    assert machine.json("ingest")["new_messages"] == 1
    said = machine.rows("SELECT session, text FROM v_turns ORDER BY sent_at")
    assert said == [("s1", "带合同"), ("s1", "好"), ("s2", "订票"), ("s1", "还有印章")]


def test_a_large_openclaw_store_is_committed_in_parts(machine, events, monkeypatch):
    class Interrupted(Progress):
        def step(self, label, done, total):
            raise KeyboardInterrupt

    monkeypatch.setattr(bundles, "_CONVERSATIONS_A_PART", 2)
    for number in range(5):
        events(f"s{number}", 0, pi(number, "user", f"第{number}问"))
    with Store(machine.store) as store, pytest.raises(KeyboardInterrupt):
        run.ingest(store, Environment.read(machine.variables()), Interrupted())
    assert len(machine.texts()) == 2
    assert machine.json("ingest")["new_messages"] == 3


def test_openclaw_store_in_a_changed_format_is_reported(machine, events):
    events("s1", 0, {"type": "utterance", "words": "带合同"})
    assert "[WARN-E01]" in machine.invoke("ingest").stderr


def test_openclaws_store_from_before_it_held_transcripts_is_no_fault(machine):
    with app_store(machine.path / ".openclaw/agents/main/agent/openclaw-agent.sqlite", "cache_entries (name)"):
        assert machine.json("ingest")["skipped"] == 0


def test_a_damaged_compressed_event_is_reported_and_the_others_are_read(machine):
    path = machine.path / ".openclaw/agents/main/agent/openclaw-agent.sqlite"
    with app_store(path, "transcript_events (session_id, seq, event_json, created_at, event_zstd)") as db:
        frames = enumerate([b"damaged", zstandard.compress(encoded(pi(1, "user", "盘点")))])
        db.executemany("INSERT INTO transcript_events VALUES ('s', ?, NULL, 0, ?)", frames)
        assert machine.json("ingest")["skipped"] == 1
    assert machine.texts() == ["盘点"]
