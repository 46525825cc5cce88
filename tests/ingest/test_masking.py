"""Every secret here is invented."""

import json
import shutil
import sqlite3
import zlib
from contextlib import closing
from pathlib import Path

import pytest

from convkb.store import tombstones
from convkb.text.secrets import MASK
from tests.ingest.transcripts import buddy, buddy_file, contents, encoded, iso, put, taken_in
from tests.store.sample_store import STORES
from tests.support.machine import Machine, tool

SECRET = "Vorpal#91x"
TALK = ["连一下数据库", "请提供密码。", SECRET, "好的。", "还是连不上", f"{SECRET} 被拒绝了"]
MASKED_TALK = [turn.replace(SECRET, MASK) for turn in TALK]


def records(turns, start=0):
    return [buddy(n, ("user", "assistant")[n % 2], turn) for n, turn in enumerate(turns, start)]


def said(machine):
    return [text for (text,) in machine.rows("SELECT text FROM v_turns ORDER BY sent_at")]


def holders(machine, word="vorpal"):
    files = (path for path in machine.store.rglob("*") if path.is_file())
    return sorted(path.name for path in files if word.encode() in path.read_bytes().lower())


def write_as_older_rules_did(path, *statements):
    with closing(sqlite3.connect(path)) as db, db:
        for statement in statements:
            db.execute(statement)
        db.execute("DELETE FROM state WHERE name IN ('edited', 'masking')")


@pytest.fixture
def old_store(tmp_path):
    """Of format 1, with a secret in every kind of row and no transcripts."""
    path = shutil.copyfile(STORES / "format-1.db", tmp_path / "convkb.db")
    write_as_older_rules_did(
        path,
        "UPDATE messages SET text = '请提供密码。' WHERE text = '可能是编码。'",
        f"UPDATE messages SET text = '{SECRET}' WHERE text = '还是不行'",
        f"UPDATE sessions SET title = '试 {SECRET}' WHERE session = 'first'",
        f"""INSERT INTO tool_calls SELECT 999, 'c999', session_id, id, sent_at, 'Bash', 'db {SECRET}', 'failed',
            'refused {SECRET}' FROM messages WHERE text = '{SECRET}'""",
        f"""UPDATE notes SET text = text || ' {SECRET}', details = json_set(details, '$.password', 'vorpal77')""",
        f"UPDATE promotions SET text = text || ' {SECRET}'",
        "INSERT INTO imported_memories VALUES ('n999', '我的key是vorpal7Hq2LmN8xR5tY1', 'a.md', '2026-07-01')",
    )
    return path


@pytest.mark.parametrize("turns_a_run", [1, 2, 6])
def test_an_answer_and_its_repeats_are_masked_however_they_arrive(machine, turns_a_run):
    for start in range(0, len(TALK), turns_a_run):
        taken_in(machine, buddy_file(machine), *records(TALK[start : start + turns_a_run], start), mode="ab")
        assert holders(machine) == []
    assert said(machine) == MASKED_TALK
    before = contents(machine)
    assert "遮住" not in machine.invoke("ingest", "--rebuild").stderr
    assert contents(machine) == before


@pytest.mark.parametrize("password", [SECRET, "芝麻开门2026"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_a_later_command_and_its_error_lose_an_earlier_secret(machine, password, encoding):
    path, lines = buddy_file(machine), records([f"密码是{password}", "好的"])
    call, result = tool("Bash", f"refused {password}", command=f"connect {password}")
    for known in (lines, [*lines, buddy(2, "user", "") | call, buddy(3, "user", "") | result]):
        put(path, "".join(json.dumps(line) + "\n" for line in known).encode(encoding))
        machine.run("ingest")
    assert machine.rows("SELECT target, error FROM tool_calls") == [(f"connect {MASK}", f"refused {MASK}")]


def test_the_store_does_not_depend_on_the_password(tmp_path):
    """So nothing in it can confirm a guess. Only the checksum of the file's whole bytes differs."""
    dumps = []
    for password in ("482913", "771204"):
        machine = Machine(tmp_path / password)
        taken_in(machine, buddy_file(machine), *records(["登录", "请提供密码", password]))
        dumps.append(
            (machine.rows("SELECT state FROM cursors"), machine.rows("SELECT * FROM state"), contents(machine))
        )
    assert dumps[0] == dumps[1]


def test_a_generic_file_is_not_known_by_a_checksum_of_a_password(machine):
    lines = [{"role": ("user", "assistant")[n % 2], "content": turn, "time": iso(n)} for n, turn in enumerate(TALK)]
    path = put(machine.path / "chat.jsonl", encoded(*lines))
    machine.run("ingest", path)
    [(state,)] = machine.rows("SELECT state FROM cursors")
    assert json.loads(state)["opening"][2] == zlib.crc32(f"{iso(2)} user {MASK}".encode())
    machine.run("ingest", path.rename(machine.path / "renamed.jsonl"))
    assert said(machine) == MASKED_TALK


def reveal_a_stored_key(machine, meanwhile=lambda: None):
    """Returns what convkb then says. The snapshot is older than the turn that shows the value to be a key."""
    key = "vorpal7Hq2LmN8xR5tY1"
    assert taken_in(machine, buddy_file(machine), *records([key, "这是什么？", "先看看打印机"]))[0] == key
    assert any(name.startswith("snapshot-") for name in holders(machine))
    meanwhile()
    put(buddy_file(machine), encoded(*records([f"好的。API Key {key} 已保存。"], 3)), "ab")
    return machine.invoke("ingest").stderr


def test_a_value_that_proves_to_be_a_secret_leaves_the_snapshots_which_still_restore(machine):
    warning = reveal_a_stored_key(machine)
    assert "遮住" in warning and "snapshot-" not in warning
    assert holders(machine) == []
    buddy_file(machine).unlink()
    (machine.store / "convkb.db").unlink()
    machine.run("ingest")
    assert machine.texts() == [MASK, "先看看打印机"]


def test_the_persons_backup_and_a_damaged_snapshot_are_named_and_left_alone(machine):
    damaged = machine.store / "backups" / "before-upgrade-from-1.db"

    def make_copies():
        machine.run("backup")
        damaged.write_bytes(b"vorpal7Hq2LmN8xR5tY1" * 99)

    warning = reveal_a_stored_key(machine, make_copies)
    assert [name.split("-")[0] for name in holders(machine)] == ["before", "convkb"]
    assert all(name in warning for name in holders(machine))


def test_an_upgrade_copy_that_an_earlier_version_only_named_is_masked(machine, old_store):
    taken_in(machine, buddy_file(machine), *records(["你好"]))
    copy = shutil.copyfile(old_store, machine.store / "backups" / "before-upgrade-from-1.db")
    machine.rows("INSERT INTO state VALUES ('unmasked backups', ?)", json.dumps([str(copy)]))
    write_as_older_rules_did(machine.store / "convkb.db")
    machine.run("ingest")
    assert holders(machine) == [] and copy.exists()
    assert "masking" not in [check["name"] for check in machine.json("doctor")["checks"]]


def test_an_upgrade_masks_every_kind_of_row_also_in_its_copy(machine, old_store):
    (machine.store / "backups").mkdir(parents=True)
    shutil.copyfile(old_store, machine.store / "convkb.db")
    shutil.copyfile(STORES / "format-1.db", machine.store / "backups" / "clean.db")
    keys = machine.rows("SELECT key FROM messages ORDER BY id")
    warning = machine.invoke("ingest").stderr
    assert holders(machine) == []
    assert "遮住" in warning and ".db" not in warning
    with closing(sqlite3.connect(machine.store / "backups" / "before-upgrade-from-1.db")) as copy:
        assert copy.execute("SELECT key FROM messages ORDER BY id").fetchall() == keys
    assert machine.rows("SELECT key FROM messages ORDER BY id") == keys
    assert machine.texts()[:3] == ["导出的表格打开是乱码", MASK, "导出的表格又乱码了"]
    assert machine.rows("SELECT target, error FROM tool_calls WHERE id = 999") == [(f"db {MASK}", f"refused {MASK}")]
    assert machine.rows("SELECT DISTINCT details ->> 'password' FROM notes") == [(MASK,)]
    assert "遮住" not in machine.invoke("ingest").stderr


def test_rows_merged_from_an_old_store_are_masked(machine, old_store):
    machine.run("ingest")
    machine.run("merge", old_store)
    assert MASK in machine.texts()
    assert holders(machine) == []


def test_pages_that_showed_a_secret_are_made_again(machine):
    machine.say("a", "导出又失败了，用的是 vorpal91x", "好的")
    machine.run("report", "today")
    assert any(name.endswith(".md") for name in holders(machine))
    buddy_file(machine).parent.parent.joinpath("work", "a.jsonl").unlink()
    write_as_older_rules_did(machine.store / "convkb.db", "UPDATE messages SET text = '密码 vorpal91x' WHERE id = 2")
    machine.run("ingest")
    assert [name for name in holders(machine) if not name.startswith("snapshot-")] == []


def test_an_edited_page_is_kept_when_it_is_masked_again_and_its_copy_is_named(machine):
    machine.say("a", "导出又失败了，用的是 vorpal91x", "好的")
    page = Path(machine.json("report", "today")["path"])
    page.write_text(page.read_text("utf-8").replace("## 本期概览", "## 本期概览\n我的批注"), "utf-8")
    buddy_file(machine).parent.parent.joinpath("work", "a.jsonl").unlink()
    write_as_older_rules_did(machine.store / "convkb.db", "UPDATE messages SET text = '密码 vorpal91x' WHERE id = 2")
    machine.run("ingest")
    [copy] = (machine.store / "backups" / "pages").iterdir()
    assert "我的批注" in copy.read_text("utf-8") and copy.name in machine.invoke("doctor").stdout
    assert "vorpal91x" not in page.read_text("utf-8")


def test_an_upgrade_brings_back_ordinary_words_from_the_transcript(machine):
    taken_in(machine, buddy_file(machine), *records(["密码是AES加密的"]))
    write_as_older_rules_did(machine.store / "convkb.db", f"UPDATE messages SET text = '密码是{MASK}加密的'")
    machine.run("ingest")
    assert machine.texts() == ["密码是AES加密的"]


def test_a_copy_stays_forgotten_though_older_rules_gave_it_another_length(machine):
    machine.run("ingest")
    moment = tombstones.moment_hash("user", iso(2), f"密码是{MASK}加密的")
    machine.rows("INSERT INTO tombstones (kind, value) VALUES ('moment', ?)", moment)
    turns = records(["你好", "你好", "密码是AES加密的", "好的", "密码是RSA加密的"])
    assert taken_in(machine, buddy_file(machine), *turns) == ["你好", "密码是RSA加密的"]
