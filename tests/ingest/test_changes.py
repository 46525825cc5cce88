"""Files, settings and readers that change between runs."""

import pytest

from convkb.ingest import lines
from convkb.sources import registry, workbuddy
from convkb.sources.projects import is_excluded, project_of
from tests.ingest.transcripts import (
    buddy,
    buddy_file,
    claude,
    claude_file,
    codex,
    codex_file,
    configure,
    encoded,
    pi_file,
    pi_header,
    put,
    taken_in,
)
from tests.support.machine import tool


def test_only_appended_lines_are_read(machine, monkeypatch):
    taken_in(machine, buddy_file(machine), buddy(1, "user", "一"), buddy(2, "user", "二"))
    decoded, decode = [], lines.decode
    monkeypatch.setattr(lines, "decode", lambda data: decoded.append(data) or decode(data))
    assert machine.json("ingest")["files_read"] == 0
    assert taken_in(machine, buddy_file(machine), buddy(3, "user", "三"), mode="ab") == ["一", "二", "三"]
    assert decoded == [encoded(buddy(3, "user", "三"))]


@pytest.mark.parametrize("more", [[], [buddy(2, "assistant", "好")]], ids=["same size", "longer"])
def test_a_record_that_returns_with_other_text_replaces_the_stored_one(machine, more):
    taken_in(machine, buddy_file(machine), buddy(1, "user", "记住，预算是三万元"))
    assert taken_in(machine, buddy_file(machine), buddy(1, "user", "记住，预算是五万元"), *more) == [
        "记住，预算是五万元"
    ]
    assert "预算" not in machine.run("search", "三万")
    assert machine.rows("SELECT * FROM v_insights WHERE quote LIKE '%三万%'") == []


def test_what_left_a_shortened_or_deleted_file_stays(machine):
    taken_in(machine, buddy_file(machine), *(buddy(n, "user", text) for n, text in enumerate("一二三")))
    assert taken_in(machine, buddy_file(machine), buddy(2, "user", "三"), buddy(3, "user", "四")) == list("一二三四")
    buddy_file(machine).unlink()
    assert "WARN" not in machine.invoke("ingest", "--rebuild").stderr
    assert machine.texts() == list("一二三四")


@pytest.mark.parametrize("target", [".workbuddy-ai/projects/x/s1.jsonl", ".workbuddy/projects/d-资料-预算/s2.jsonl"])
def test_a_moved_or_renamed_file_doubles_nothing(machine, target):
    taken_in(machine, buddy_file(machine), buddy(1, "user", "一"))
    put(machine.path / target, buddy_file(machine).read_bytes())
    buddy_file(machine).unlink()
    assert taken_in(machine, machine.path / target, buddy(2, "user", "二"), mode="ab") == ["一", "二"]


def test_a_variable_moves_a_root(machine, tmp_path, monkeypatch):
    put(claude_file(machine), encoded(claude(1, "user", "旧的")))
    monkeypatch.setenv("CLAUDE_CONFIG_DIR", str(tmp_path))
    assert taken_in(machine, tmp_path / "projects/x/s2.jsonl", claude(2, "user", "新的")) == ["新的"]


def test_a_switched_off_source_keeps_what_it_had_and_catches_up_later(machine):
    taken_in(machine, claude_file(machine), claude(1, "user", "一"))
    configure(machine, "[sources]\nclaude = false")
    assert taken_in(machine, claude_file(machine), claude(2, "user", "二"), mode="ab") == ["一"]
    machine.run("ingest", "--rebuild")
    assert machine.texts() == ["一"]
    configure(machine, "")
    machine.run("ingest")
    assert machine.texts() == ["一", "二"]


def test_an_excluded_project_is_hidden_and_no_more_of_it_is_stored(machine):
    machine.say("a", "体检的事", project="私人")
    machine.say("b", "周报的事")
    machine.run("ingest")
    configure(machine, '[sources]\nexclude_projects = ["~/projects/私*"]')
    machine.say("c", "病历的事", project="私人")
    assert "体检" not in machine.run("search", "的事")
    assert machine.texts() == ["周报的事"]
    assert machine.rows("SELECT * FROM messages WHERE text LIKE '病历%'") == []
    configure(machine, "")
    assert all(word in machine.run("search", "的事") for word in ("体检", "病历"))


@pytest.mark.parametrize(
    ("pattern", "excluded"),
    [("[2026] 预算", True), ("d:/资料", True), ("D:\\资料\\", True), ("*预算", True), ("资", False), ("d:/资", False)],
)
def test_exclusion_by_name_or_folder(pattern, excluded):
    assert is_excluded("D:\\资料\\[2026] 预算", [pattern]) is excluded


def test_a_throwaway_folder_is_no_project():
    assert project_of("C:\\Users\\苏禾\\WorkBuddy\\2026-07-14-09-10-00") is None
    assert project_of("d:\\资料\\预算\\") == "预算"


def test_an_improved_reader_reads_again_what_is_still_on_disk(machine, tmp_path, monkeypatch):
    put(buddy_file(machine, "kept"), encoded(buddy(1, "user", "噪音 一"), buddy(2, "user", "噪音")))
    gone = put(buddy_file(machine, "gone"), encoded(buddy(3, "user", "噪音 二")))
    machine.run("ingest", put(tmp_path / "given.jsonl", encoded(buddy(4, "user", "噪音 三"))))
    taken_in(machine, claude_file(machine), claude(5, "user", "四"))
    gone.unlink()
    monkeypatch.setattr(workbuddy, "own_words", lambda blocks, _: (blocks[0].replace("噪音", ""), ""))
    monkeypatch.setitem(registry.SOURCES, "workbuddy", registry.SOURCES["workbuddy"]._replace(version=99))
    assert machine.json("ingest")["files_read"] == 2
    assert machine.texts() == ["一", "噪音 二", "三", "四"]
    assert machine.json("ingest")["files_read"] == 0


def test_a_bad_line_is_reported_once_by_place_and_never_quoted(machine):
    path = put(
        buddy_file(machine), encoded(buddy(1, "user", "一")) + b'\n{"hunter2\n' + encoded(buddy(2, "user", "二"))
    )
    first = machine.invoke("ingest")
    assert first.exit_code == 0
    assert first.stderr.count("[WARN-E01]") == 1
    assert f"{path}:3 " in first.stderr
    assert "hunter2" not in first.output
    put(path, encoded(buddy(3, "user", "三")), "ab")
    assert machine.invoke("ingest").stderr == machine.invoke("ingest", "--rebuild").stderr == ""
    assert machine.texts() == ["一", "二", "三"]


def test_a_flood_of_bad_lines_gives_a_few_warnings(machine):
    put(buddy_file(machine), b"x\n" * 5000 + b"[" * 200_000 + b"\n" + encoded(buddy(1, "user", "一")))
    assert machine.invoke("ingest").stderr.count("[WARN-E01]") == 6
    assert machine.texts() == ["一"]


def test_a_line_past_the_limit_is_skipped_and_said_so(machine, monkeypatch):
    monkeypatch.setattr(lines, "MAX_LINE_BYTES", 1000)
    put(buddy_file(machine), encoded(buddy(1, "user", "长" * 1000), buddy(2, "user", "短")))
    assert ":1 这一行超过" in machine.invoke("ingest").stderr
    assert machine.texts() == ["短"]


def test_a_changed_format_is_reported_for_every_app(machine):
    unknown = [{"type": "words", "value": "你好"}]
    put(buddy_file(machine), encoded(buddy(1, "user", "", content=unknown)))
    put(claude_file(machine), encoded(claude(1, "user", unknown)))
    put(codex_file(machine), encoded(codex(0, "session_meta", id="c"), codex(1, "response_item", type="utterance")))
    put(pi_file(machine), encoded(pi_header(), {"type": "message", "message": {"role": "user", "content": unknown}}))
    assert machine.invoke("ingest").stderr.count("格式变了") == 4


@pytest.mark.parametrize("change", [{"role": "owner"}, {"type": "utterance"}])
def test_words_of_an_unknown_role_or_type_are_reported_by_line(machine, change):
    records = (buddy(1, "user", "一"), buddy(2, "user", "二") | change, buddy(3, "reasoning", "想"), {"type": "new"})
    path = put(buddy_file(machine), encoded(*records))
    assert machine.invoke("ingest").stderr == f"[WARN-E01] {path}:2 认不出这条消息的类型或说话人，已跳过\n"


def test_a_conversation_that_has_not_begun_is_no_fault(machine):
    put(buddy_file(machine), encoded({"type": "file-history-snapshot"}) + b'{"type": "mess')
    put(claude_file(machine), b"")
    assert machine.invoke("ingest").stderr == ""
    assert machine.rows("SELECT * FROM v_sessions") == []


def test_with_no_transcripts_it_says_where_it_looked(machine):
    result = machine.invoke("ingest")
    assert result.exit_code == 0
    assert str(machine.path / ".workbuddy") in result.stderr
    assert "sources.paths" in result.stderr
    assert machine.rows("SELECT * FROM v_turns") == []


def test_a_long_tool_name_is_masked_before_it_is_cut(machine):
    machine.say("a", "查一下", *tool("x " * 193 + "sk-proj-4vorpal7Hq2LmN8xR5tY1"))
    machine.run("ingest")
    assert machine.rows("SELECT substr(name, 387) FROM tool_calls") == [("[***]",)]


def test_a_failure_is_masked_before_its_first_lines_are_taken(machine):
    key = "-----BEGIN RSA PRIVATE KEY-----\n" + "MIIBvorpal\n" * 9 + "-----END RSA PRIVATE KEY-----"
    machine.say("a", "连一下", *tool("ssh", error=f"{key}\ninvalid format"))
    machine.run("ingest")
    assert machine.rows("SELECT error FROM tool_calls") == [("[***]\ninvalid format",)]
