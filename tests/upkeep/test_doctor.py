import json
import shutil

import pytest

from tests.support.machine import write_lines


@pytest.fixture
def transcript(machine):
    path = machine.say("one", "打印机的驱动装不上", "请先卸载旧驱动。")
    machine.run("ingest")
    return path


def examine(machine, status=0):
    result = machine.invoke("doctor", "--json")
    assert result.exit_code == status, result.output
    return {check["name"]: check for check in json.loads(result.stdout)["checks"]}


def test_a_sound_store_has_nothing_to_report(machine, transcript):
    checks = examine(machine)
    assert {check["status"] for check in checks.values()} == {"ok"}
    assert "WorkBuddy：1 个记录文件，库里 1 段对话" in checks["sources"]["details"]


def test_with_no_transcripts_it_says_where_it_looked(machine):
    assert str(machine.path / ".codex") in examine(machine)["sources"]["details"]


def test_skipped_lines_and_unknown_records_are_named_but_not_quoted(machine, transcript):
    with transcript.open("ab") as file:
        file.write(b'{"half": "vorpal\n')
    write_lines(transcript, [{"type": "hologram"}] * 2, "ab")
    output = machine.run("doctor")
    assert f"{transcript}:3" in output and "hologram ×2" in output and "vorpal" not in output


@pytest.mark.parametrize(
    ("damage", "check"),
    [
        ("INSERT INTO search_index (search_index) VALUES ('delete-all')", "index"),
        ("DELETE FROM search_index_data WHERE id > 10", "index"),
        ("DROP TABLE search_index_config", "index"),
        ("UPDATE search_index_data SET block = x'ffffffffffffffff'", "index"),
        ("DROP TABLE search_index_idx", "index"),
        ("DROP TABLE search_index", "database"),
        ("DROP VIEW v_sessions", "database"),
        ("DROP TABLE insights", "database"),
        ("DELETE FROM messages", "database"),
    ],
)
def test_it_repairs_what_can_be_made_again(machine, transcript, damage, check):
    machine.rows(damage)
    assert examine(machine)[check]["status"] == "repaired"
    assert "装不上" in machine.run("search", "驱动")
    assert examine(machine)[check]["status"] == "ok"


def test_a_dropped_table_of_originals_points_to_the_backups(machine, transcript):
    machine.rows("DROP TABLE notes")
    assert "merge" in examine(machine)["database"]["remedy"]


def test_a_backup_copied_into_place_is_made_fit_for_use(machine, transcript):
    shutil.copy(machine.json("backup")["path"], machine.store / "convkb.db")
    assert examine(machine)["database"]["status"] == "repaired"
    assert machine.rows("PRAGMA journal_mode") == [("wal",)]


@pytest.mark.parametrize("folder", ["OneDrive - 学校", "我的坚果云", "shared"])
def test_a_store_in_a_synced_folder_is_a_warning(machine, folder):
    (machine.path / "shared" / ".stfolder").mkdir(parents=True)
    machine.store = machine.path / folder / "kb"
    assert folder in examine(machine)["synced_folder"]["summary"]


@pytest.mark.parametrize("key", ["report.diary_folder", "report.notes_folder", "obsidian.vault", "money.ledger_folder"])
def test_a_folder_in_the_settings_that_cannot_be_used_is_a_warning(machine, transcript, key):
    disk = machine.path / "移动硬盘"
    (disk / "资料").mkdir(parents=True)
    machine.run("config", key, disk / "资料")
    assert "named_folder" not in examine(machine)
    shutil.rmtree(disk)
    disk.touch()
    assert key in examine(machine)["named_folder"]["remedy"]


def test_a_diary_folder_that_is_yet_to_be_made_is_no_warning(machine, transcript):
    machine.run("config", "report.diary_folder", "~/文档/日记")
    assert "named_folder" not in examine(machine)


def test_a_failed_scheduled_run_is_a_fault(machine, transcript):
    last = {"at": "2026-07-31T12:00:00.000Z", "failed": [{"step": "sync", "error": "rclone exited with 3"}]}
    machine.rows("INSERT INTO state VALUES ('last cycle', ?)", json.dumps(last))
    assert examine(machine, 1)["cycle"]["details"] == ["sync: rclone exited with 3"]


def test_broken_settings_are_a_finding(machine, transcript):
    (machine.store / "config.toml").write_text("language = ")
    assert "config.toml" in examine(machine, 1)["settings"]["remedy"]


def test_doctor_and_cycle_say_when_a_memory_review_is_overdue(machine, transcript):
    def reminders():
        notices = machine.json("cycle", "--quick")["notices"]
        return "memory_review" in examine(machine), any("convkb memory audit" in notice for notice in notices)

    machine.run("memory", "audit")
    assert reminders() == (False, False)
    machine.now = "2026-11-08T21:00:00+08:00"
    assert reminders() == (True, True)
    assert "100 天" in examine(machine)["memory_review"]["summary"]
    machine.run("memory", "audit")
    assert reminders() == (False, False)
