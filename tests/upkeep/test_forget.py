import errno
import json
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from convkb.edits import safe_edit
from convkb.edits.edit import edit_for
from convkb.errors import ConvkbError
from convkb.ingest import archiving
from convkb.ingest.progress import Progress
from convkb.store import archive, notes
from convkb.store.notes import Note
from convkb.text.echoes import echoing
from convkb.upkeep.forget import choosing, erasure
from tests.support.machine import Machine, message, tool, write_lines

PRIVATE = "记一下，复查结果里的 quokkazyme 指标还是偏高，下个月再去一次"
PLAIN = "把会议室预订表整理成一页"


def on_disk(machine, word="quokkazyme"):
    files = (file for file in machine.store.rglob("*") if file.is_file())
    return [file.name for file in files if word.encode() in file.read_bytes().lower()]


def lose_store(machine, *others):
    for path in (*machine.store.glob("convkb.db*"), *(machine.store / name for name in others)):
        shutil.rmtree(path) if path.is_dir() else path.unlink()


def key_of(machine, text):
    return machine.rows("SELECT key FROM messages WHERE text = ?", text)[0][0]


def fork(path, name, *own):
    records = [json.loads(line) | {"sessionId": name} for line in path.read_bytes().splitlines()]
    last = [record for record in records if "timestamp" in record][-1]
    for number, text in enumerate(own, 1):
        place = {"id": f"{name}-{number}-0123456789abcdef", "timestamp": last["timestamp"] + number * 3_600_000}
        records.append(last | message("user", text) | place)
    return write_lines(path.with_name(f"{name}.jsonl"), records)


@pytest.fixture
def private(machine):
    calls = tool("Bash", error="quokkazyme: not found", command="grep quokkazyme results.txt")
    path = machine.say(
        "private", PRIVATE, *calls, "已记下 quokkazyme 这一项。", title="quokkazyme 复查", project="health"
    )
    machine.say("plain", PLAIN, "整理好了。", at="2026-07-30T10:00")
    machine.run("ingest")
    return path


def test_a_session_leaves_no_byte_and_never_comes_back(machine, private):
    machine.run("report", "today")
    assert len(on_disk(machine)) > 1
    output = machine.run("forget", "private", "--yes")
    assert "2 条消息" in output and str(private) in output
    assert on_disk(machine) == []
    assert "quokkazyme" in private.read_text("utf-8")

    fork(private, "forked")
    private.rename(private.with_name("renamed.jsonl"))
    machine.run("ingest", "--rebuild")
    assert machine.texts() == [PLAIN]
    assert on_disk(machine) == []
    assert "会议室" in machine.run("search", "会议室")


def test_nothing_goes_without_a_yes(machine, private):
    result = machine.invoke("forget", "private")
    assert result.exit_code == 1
    assert "复查结果" in result.stdout and "--yes" in result.stderr
    assert PRIVATE in machine.texts()
    assert machine.rows("SELECT * FROM tombstones") == []


def test_no_page_of_a_whole_cycle_keeps_it(machine, private):
    for command in (("report", "week", "--json"), ("report", "--trajectory"), ("cycle",)):
        machine.run(*command)
    assert "dashboard.html" in on_disk(machine)
    copies = machine.json("forget", "private", "--yes")["copies"]
    assert on_disk(machine) == copies["backups"] == []


def test_a_message_takes_its_calls_and_the_title_and_leaves_the_rest(machine):
    calls = tool("Bash", command="echo quokkazyme")
    machine.say("mixed", PLAIN, "整理好了。", PRIVATE, *calls, "好的。", title="quokkazyme")
    machine.run("ingest")
    result = machine.json("forget", key_of(machine, PRIVATE)[:9], "--yes")
    assert (result["messages"], result["tool_calls"], result["complete"]) == (1, 1, True)
    machine.run("ingest", "--rebuild")
    assert machine.texts() == [PLAIN] and len(machine.texts("assistant")) == 2
    assert on_disk(machine) == []


def test_a_project_goes_by_its_whole_name_and_may_start_again(machine, private):
    refused = machine.invoke("forget", "--project", "heal", "--yes")
    assert refused.exit_code == 1 and "health" in refused.stderr
    machine.run("forget", "--project", "Health", "--yes")
    machine.say("found-late", "更早的 quokkazyme 记录", project="health", at="2026-07-01T09:00")
    machine.say("later", "新的跑步计划", project="health", at="2026-07-31T22:00")
    machine.run("ingest")
    assert machine.texts() == [PLAIN, "新的跑步计划"]
    assert on_disk(machine) == []


def test_today_ends_now(machine, private):
    machine.run("forget", "--when", "today", "--yes")
    tonight = {"id": "tonight-0123456789abcdef", "timestamp": 1785506400000} | message("user", "晚上接着聊别的")
    write_lines(private, [tonight], "ab")
    machine.run("ingest", "--rebuild")
    assert machine.texts() == [PLAIN, "晚上接着聊别的"]
    assert on_disk(machine) == []


def test_a_period_may_be_two_dates(machine, private):
    machine.run("forget", "--when", "2026-07-29", "2026-07-30", "--yes")
    assert machine.texts() == [PRIVATE]


@pytest.mark.parametrize("hidden", [None, "plain", "forked"])
@pytest.mark.parametrize(("forgotten", "left"), [("forked", [PLAIN]), ("plain", ["分叉之后才说的话"])])
def test_shared_messages_belong_to_the_session_that_first_had_them(machine, forgotten, left, hidden):
    parent = machine.say("plain", PLAIN, "整理好了。")
    fork(parent, "forked", "分叉之后才说的话")
    machine.run("ingest")
    if hidden:
        with machine.opened() as (store, _), store.transaction():
            archiving.after_hiding(store, archive.set_deleted_in_app(store, hidden, True))
    machine.run("forget", forgotten, "--yes")
    machine.run("ingest", "--rebuild")
    assert [text for (text,) in machine.rows("SELECT text FROM messages WHERE role = 'user'")] == left
    assert machine.rows("PRAGMA foreign_key_check") == []


def test_notes_that_cite_sum_up_or_repeat_it_go_too(machine, private):
    def note(number, kind, text, cited=None, session=None):
        at = "2026-07-31T01:00:00.000Z"
        return Note(f"n{number:016}", kind, "person", text, None, cited, session, "{}", at, at)

    with machine.opened() as (store, _), store.transaction():
        notes.add(store, note(1, "lesson", "quokkazyme 要空腹查", key_of(machine, PRIVATE), "private"))
        notes.add(store, note(2, "summary", "聊了 quokkazyme", session="private"))
        notes.add(store, note(3, "todo", "复查结果里的 quokkazyme 指标还是偏高"))
        notes.add(store, note(4, "todo", "给绿萝浇水"))
    machine.run("forget", "private", "--yes")
    assert machine.rows("SELECT text FROM notes") == [("给绿萝浇水",)]
    assert on_disk(machine) == []
    machine.run("forget", f"n{4:016}", "--yes")
    assert on_disk(machine, "绿萝") == []


def test_it_names_the_copies_that_it_may_not_touch(machine):
    machine.say("plain", PLAIN, at="2026-07-30T10:00")
    earlier = machine.json("backup")["path"]
    machine.say("private", PRIVATE)
    holding = [machine.json("backup")["path"], machine.json("backup", machine.path / "usb")["path"]]
    memory = machine.path / ".workbuddy" / "MEMORY.md"
    memory.write_bytes("- 复查结果里的 Quokkazyme 指标还是偏高\n".encode("gbk"))
    with machine.opened() as (store, env):
        safe_edit.apply(store, env, [edit_for(machine.path / "other.md", "- 别的事\n")], "promote")
    copies = machine.json("forget", "private", "--yes")["copies"]
    assert sorted(copies["backups"]) == sorted(holding) and earlier not in holding
    assert copies["memory_files"] == [str(memory)]
    assert "Quokkazyme" in memory.read_text("gbk")


def test_an_open_reader_delays_the_purge_until_the_next_writer(machine, private, monkeypatch):
    monkeypatch.setattr(erasure, "_READER_PATIENCE_SECONDS", 0.05)
    with closing(sqlite3.connect(machine.store / "convkb.db", isolation_level=None)) as browser:
        browser.execute("BEGIN")
        browser.execute("SELECT count(*) FROM messages").fetchall()
        result = machine.invoke("forget", "private", "--yes")
        assert result.exit_code == 1 and "SQLite" in result.stderr
        assert machine.texts() == [PLAIN]
        browser.execute("COMMIT")
        assert on_disk(machine)
        machine.run("ingest")
        assert on_disk(machine) == []


def test_one_that_fails_to_commit_has_changed_neither_the_store_nor_a_page(machine, private, monkeypatch):
    def fill_the_disk(*_):
        raise OSError(errno.ENOSPC, "No space left on device")

    def pages():
        return {path: path.read_bytes() for path in machine.store.rglob("*.md")}

    machine.run("cycle")
    before = pages()
    monkeypatch.setattr("convkb.ingest.deriving.index_again", fill_the_disk)
    assert machine.invoke("forget", "private", "--yes").exit_code == 1
    assert "复查结果" in machine.run("search", "quokkazyme") and before and pages() == before
    assert machine.rows("SELECT * FROM tombstones") == []


@pytest.mark.parametrize("next_command", [("doctor",), ("forget", "private"), ("report", "yesterday")])
def test_one_that_is_stopped_after_it_commits_is_finished_by_the_next_command(machine, private, next_command):
    machine.run("report", "today")
    with machine.opened() as (store, env):
        erasure.forget(store, env, Progress(), choosing.choose(store, choosing.by_ids(store, ["private"])))
        machine.run(*next_command)
        assert on_disk(machine) == []


@pytest.mark.parametrize(
    "next_command",
    [("doctor",), ("forget", "private"), ("report", "yesterday"), ("report", "--trajectory"), ("cycle", "--quick")],
)
def test_a_page_that_is_held_open_is_named_and_remade_later(machine, private, monkeypatch, next_command):
    page = machine.json("report", "today")["path"]

    def refuse(*_):
        raise PermissionError(errno.EACCES, "held", page)

    with monkeypatch.context() as patch:
        patch.setattr("convkb.pages.remaking.remake_pages", refuse)
        result = machine.invoke("forget", "private", "--yes")
    assert result.exit_code == 1 and page in result.stderr
    assert machine.texts() == [PLAIN]
    machine.run(*next_command)
    assert on_disk(machine) == []


def test_what_arrived_after_the_preview_is_not_erased_unseen(machine, private):
    with machine.opened() as (store, env):
        choice = choosing.choose(store, choosing.by_ids(store, ["private"]))
        write_lines(
            private, [{"id": "next-0123456789abcdef", "timestamp": 1785506400000} | message("user", "新话")], "ab"
        )
        machine.run("ingest")
        with pytest.raises(ConvkbError):
            erasure.forget(store, env, Progress(), choice)
    assert PRIVATE in machine.texts()


@pytest.mark.parametrize(
    ("arguments", "status"),
    [
        ((), 2),
        (("private", "--project", "health"), 2),
        (("--when", "某天"), 2),
        (("no-such",), 1),
        (("",), 1),
        (("p",), 1),
    ],
)
def test_a_wrong_call_erases_nothing(machine, private, arguments, status):
    assert machine.invoke("forget", *arguments, "--yes").exit_code == status
    assert len(machine.texts()) == 2


def test_only_a_long_run_or_a_whole_sentence_is_an_echo():
    candidates = {
        "run": "备注：复查结果里的 Quokkazyme 指标",
        "whole": "我对花生过敏。",
        "chance": "好的，下个月再去一次",
    }
    assert echoing(candidates.items(), [PRIVATE, "对花生过敏", "好的"]) == {"run", "whole"}


def test_snapshots_and_copies_from_before_an_upgrade_lose_it_and_keep_the_rest(machine, private):
    machine.run("backup", machine.store / "backups" / "before-upgrade-from-1.db")
    machine.run("cycle")
    assert "已彻底删掉" in machine.run("forget", "private", "--yes")
    assert on_disk(machine) == []
    for number, copy in enumerate((machine.store / "backups").glob("*.db")):
        other = Machine(machine.path / f"other{number}")
        other.run("merge", copy)
        assert other.texts() == [PLAIN]
    assert number >= 2


def test_drafts_left_by_a_kill_go_and_other_programs_files_stay(machine, private):
    machine.run("config", "report.diary_folder", machine.path / "日记")
    page = Path(machine.json("report", "today")["path"])
    backup = Path(machine.json("backup", machine.path / "usb")["path"])
    snapshot = next((machine.store / "backups").glob("snapshot-*.db"))
    drafts = [shutil.copy(file, file.with_name(f".{file.name}.0a1b2c3d.tmp")) for file in (page, backup, snapshot)]
    (theirs := page.with_name(".报表.xlsx.0a1b2c3d.tmp")).write_bytes(b"not ours")
    machine.run("forget", "private", "--yes")
    assert [draft for draft in drafts if draft.exists()] == [] and theirs.exists()


@pytest.mark.parametrize("also_lost", [(), ("backups",), ("backups", "written.jsonl")])
def test_pages_of_an_earlier_store_lose_it_and_those_without_it_stay(machine, private, also_lost):
    machine.say("todo", "明天记得去紫藤疗养院复诊，带上医保卡", "好的。")
    for command in (("cycle",), ("report", "week", "--json"), ("report", "--trajectory")):
        machine.run(*command)
    untouched = machine.store / "diary" / "2026-07-30.md"
    before = untouched.read_bytes()
    lose_store(machine, *also_lost)
    assert "已彻底删掉" in machine.run("forget", "private", "todo", "--yes")
    assert on_disk(machine) == on_disk(machine, "紫藤") == []
    assert untouched.read_bytes() == before


def test_a_page_and_a_backup_written_elsewhere_are_known_after_the_store_is_lost(machine, private):
    page = Path(machine.json("report", "today", "--out", machine.path / "别处")["path"])
    backup = machine.json("backup", machine.path / "usb")["path"]
    lose_store(machine, "backups")
    assert machine.json("forget", "private", "--yes")["copies"]["backups"] == [backup]
    assert not page.exists()


@pytest.mark.parametrize("where", ["backup", "own lines", "renamed store", "another conversation"])
def test_it_does_not_say_for_good_while_a_copy_remains(machine, private, where):
    if where == "backup":
        named = machine.json("backup")["path"]
    elif where == "renamed store":
        named = shutil.copy(machine.store / "convkb.db", machine.store / "convkb.db.old")
    elif where == "own lines":
        named = Path(machine.json("report", "today")["path"])
        named.write_bytes(named.read_bytes() + PRIVATE.encode())
    else:
        machine.say("again", f"上次说过：{PRIVATE}")
        machine.run("ingest")
        named = key_of(machine, f"上次说过：{PRIVATE}")[:9]
    said = machine.run("forget", "private", "--yes")
    assert str(named) in said and "彻底" not in said


def test_a_message_is_offered_with_the_replies_that_repeat_it(machine):
    secret = "我每周三去紫藤疗养院复诊"
    repeating = ["好的，已记下紫藤疗养院。", "整理好了。另外周三要去紫藤疗养院，已避开。"]
    machine.say("mixed", "你好", "你好，请讲。", secret, repeating[0], PLAIN, repeating[1], "谢谢", "不客气。")
    machine.run("ingest")
    preview = machine.invoke("forget", key_of(machine, secret)).stdout
    assert all(reply in preview for reply in repeating)
    machine.run("forget", key_of(machine, secret), "--yes")
    assert machine.texts("assistant") == ["你好，请讲。", "不客气。"] and on_disk(machine, "紫藤") == []


def test_replies_that_are_kept_are_named(machine, private):
    said = machine.run("forget", key_of(machine, PRIVATE), "--keep-replies", "--yes")
    assert key_of(machine, "已记下 quokkazyme 这一项。")[:9] in said and "彻底" not in said


def test_edits_in_a_page_that_does_not_show_the_words_are_kept(machine):
    machine.say("private", "体检报告有两项偏高", "是哪两项？", at="2026-07-30T15:00")
    machine.say("work", "把盘点表按货架排序", "排好了。", at="2026-07-20T15:00")
    for day in ("2026-07-20", "2026-07-30"):
        machine.run("report", day)
        page = machine.store / "diary" / f"{day}.md"
        page.write_text(page.read_text("utf-8").replace("## 本期概览", "## 本期概览\n我的批注"), "utf-8")
    machine.run("forget", "private", "--yes")
    [copy] = (machine.store / "backups" / "pages").iterdir()
    assert copy.name.startswith("2026-07-20") and "我的批注" in copy.read_text("utf-8")
