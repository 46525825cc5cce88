"""Files that the person points at: detection, and generic role/content JSONL."""

import os
import shutil

import pytest

from tests.ingest.transcripts import buddy, claude, codex_turn, configure, encoded, iso, pi, pi_header, put


def chat(*texts, **more):
    roles = ("user", "assistant")
    return encoded(*({"role": roles[number % 2], "content": text} | more for number, text in enumerate(texts)))


@pytest.mark.parametrize(
    ("source", "records"),
    [
        ("workbuddy", [{"type": "ai-title", "aiTitle": "t"}, buddy(1, "user", "<user_query>你好</user_query>")]),
        ("claude", [{"type": "summary"}, claude(1, "user", "你好")]),
        ("codex", codex_turn(1, "t", "你好", "好")),
        ("openclaw", [pi_header(), pi(1, "user", "你好")]),
        ("generic", [{"role": "system", "content": "x"}, {"role": "Human", "text": "你好"}]),
        ("generic", [{"type": "message", "role": "user", "content": "你好", "created_at": iso(1)}]),
        ("generic", [{"messages": [{"role": "user", "content": [{"type": "text", "text": "你好"}]}]}]),
    ],
)
def test_the_format_is_detected(machine, tmp_path, source, records):
    machine.run("ingest", put(tmp_path / "export.txt", encoded(*records)))
    assert machine.rows("SELECT source, text FROM v_turns WHERE role = 'user'") == [(source, "你好")]


def test_each_message_in_a_list_has_its_own_time(machine, tmp_path):
    messages = [{"role": "user", "content": "一", "time": iso(5)}, {"role": "assistant", "content": "二"}]
    machine.run("ingest", put(tmp_path / "a.jsonl", encoded({"ts": iso(9), "messages": messages})))
    assert machine.rows("SELECT sent_at FROM v_turns ORDER BY seq") == [(iso(5),), (iso(9),)]


def test_unrelated_exports_with_one_name_and_the_same_opening_stay_apart(machine, tmp_path):
    for name in "甲乙丙":
        put(tmp_path / name / "chat.jsonl", chat("你好", "你好！", name))
    machine.run("ingest", tmp_path)
    machine.run("ingest", tmp_path, "--rebuild")
    assert sorted(machine.texts()) == sorted(["你好"] * 3 + list("甲乙丙"))


def test_exports_that_number_their_messages_from_one_stay_apart(machine, tmp_path):
    for name in "甲乙":
        put(tmp_path / f"agent-{name}.jsonl", chat(name, id=1, date="2026-07-30"))
    machine.run("ingest", tmp_path)
    assert sorted(machine.texts()) == sorted("甲乙")


def test_a_copied_moved_or_renamed_export_adds_nothing(machine, tmp_path):
    put(tmp_path / "a/chat.jsonl", chat("别的"))
    path = put(tmp_path / "b/chat.jsonl", chat("继续", "好", "继续"))
    machine.run("ingest", tmp_path)
    shutil.copytree(tmp_path / "b", tmp_path / "copy")
    assert machine.json("ingest", tmp_path)["new_messages"] == 0
    put(path.rename(tmp_path / "七月.jsonl"), chat("停"), "ab")
    assert machine.json("ingest", tmp_path)["new_messages"] == 1
    assert machine.rows("SELECT count(*) FROM v_sessions") == [(2,)]


def test_a_file_saved_by_powershell_is_read(machine, tmp_path):
    machine.run("ingest", put(tmp_path / "a.jsonl", chat("你好").decode().replace("\n", "\r\n").encode("utf-16")))
    assert machine.texts() == ["你好"]


@pytest.mark.parametrize(
    ("data", "reason"),
    [
        (chat("你好").decode().encode("gbk"), "UTF-8"),
        (chat("一", "二").replace(b"\n", b"\r"), "每行一条"),
        (b'[{"role": "user", "content": "x"}]', "每行一条"),
        (encoded({"speaker": "me", "words": "x"}), "认得出"),
    ],
)
def test_a_file_that_cannot_be_read_is_never_passed_over_in_silence(machine, tmp_path, data, reason):
    result = machine.invoke("ingest", put(tmp_path / "a.jsonl", data))
    assert result.exit_code == 0
    assert "[WARN-E01]" in result.stderr
    assert reason in result.stderr


def test_wildcards_and_home_are_expanded_and_side_files_left_out(machine):
    put(machine.path / "导出 [1]/a.jsonl", chat("你好"))
    put(machine.path / "导出 [1]/a.checkpoint.1.jsonl", chat("副本"))
    machine.run("ingest", put(machine.path / "subagents/agent-1.jsonl", chat("子任务")), "~/导出 [1]/*.jsonl")
    assert machine.texts() == ["你好"]


def test_a_missing_path_is_a_wrong_call(machine):
    result = machine.invoke("ingest", machine.path / "没有")
    assert (result.exit_code, "没有" in result.stderr) == (2, True)


def test_paths_in_the_settings_are_followed_by_every_command(machine):
    configure(machine, '[sources]\npaths = ["~/导出"]')
    put(machine.path / "导出/深/a.jsonl", chat("发票抬头写错了"))
    assert "抬头" in machine.run("search", "发票")


@pytest.mark.skipif(not hasattr(os, "uname") or os.uname().sysname != "Linux", reason="needs any bytes in a name")
def test_a_name_that_is_not_unicode_and_a_pipe_stop_nothing(machine, tmp_path):
    put(tmp_path / os.fsdecode("对话.jsonl".encode("gbk")), chat("你好") + b"broken\n")
    os.mkfifo(tmp_path / "pipe.jsonl")
    assert machine.json("ingest", tmp_path)["skipped"] == 2
    assert machine.json("ingest", tmp_path)["files_read"] == 0
    assert machine.texts() == ["你好"]
