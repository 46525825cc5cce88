import codecs
import json
import os
import shutil
import subprocess
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

from convkb.edits import documents, safe_edit
from convkb.edits.backups import revert
from convkb.edits.safe_edit import edit_for
from convkb.errors import ConvkbError
from tests.support.machine import Machine

KILLED_AT_A_RENAME = """
import os, sys
from pathlib import Path
from convkb.config.environment import Environment
from convkb.edits import safe_edit
from convkb.store.connection import Store
env, replace = Environment.read(os.environ), os.replace
os.replace = lambda old, new: os._exit(9) if Path(new).name == sys.argv[1] else replace(old, new)
with Store(env.home) as store:
    safe_edit.apply(store, env, [safe_edit.edit_for(env.user_home / n, "new\\n") for n in ("a.md", "b.md")], "tidy")
"""


@pytest.fixture
def opened(machine):
    with machine.opened() as pair:
        yield pair


@pytest.fixture
def file(machine):
    path = machine.path / "MEMORY.md"
    path.write_bytes("- 旧规矩\n".encode())
    return path


def adding(path, line="- 新规矩\n"):
    old = documents.read(path)
    return edit_for(old, old.text + line)


@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize(
    ("mark", "encoding"),
    [
        (b"", "utf-8"),
        (codecs.BOM_UTF8, "utf-8"),
        (b"", "gbk"),
        (codecs.BOM_UTF16_LE, "utf-16-le"),
        (codecs.BOM_UTF16_BE, "utf-16-be"),
    ],
)
def test_encoding_and_line_ends_are_kept_and_undo_is_byte_for_byte(opened, file, mark, encoding, end):
    before = mark + f"# 记忆{end}- 旧规矩{end}".encode(encoding)
    file.write_bytes(before)
    safe_edit.apply(*opened, [adding(file)], "promote")
    assert file.read_bytes() == before + f"- 新规矩{end}".encode(encoding)
    safe_edit.undo(*opened)
    assert file.read_bytes() == before


def test_mixed_line_ends_stay_as_they_are(file):
    file.write_bytes(b"a\r\nb\nc\r\n")
    assert adding(file, "d\n").after == b"a\r\nb\nc\r\nd\r\n"


def test_a_file_of_unknown_encoding_is_refused(file):
    file.write_bytes(b"\xff\x00\x81")
    with pytest.raises(ConvkbError, match="编码"):
        edit_for(file, "x")


def test_a_file_changed_since_the_preview_stops_every_edit(opened, file):
    other = file.with_name("other.md")
    edits = [edit_for(other, "x\n"), adding(file)]
    file.write_bytes(b"theirs\n")
    assert adding(file).token != edits[1].token
    with pytest.raises(ConvkbError, match="又变了"):
        safe_edit.apply(*opened, edits, "tidy")
    assert file.read_bytes() == b"theirs\n"
    assert not other.exists()


def test_a_read_only_file_is_left_alone(opened, file):
    file.chmod(0o444)
    with pytest.raises(ConvkbError, match="只读"):
        safe_edit.apply(*opened, [adding(file)], "promote")
    assert file.read_text("utf-8") == "- 旧规矩\n"


@pytest.mark.skipif(os.name == "nt", reason="making a symlink needs a privilege")
def test_a_symlink_stays_one(opened, file):
    link = file.with_name("link.md")
    link.symlink_to(file)
    safe_edit.apply(*opened, [adding(link)], "promote")
    assert link.is_symlink()
    assert "新规矩" in file.read_text("utf-8")
    safe_edit.undo(*opened)
    assert link.is_symlink()
    assert link.read_text("utf-8") == "- 旧规矩\n"


def test_a_failure_on_the_second_file_puts_back_the_first(opened, file):
    blocked = file / "cannot-be-inside-a-file.md"
    with pytest.raises(OSError):
        safe_edit.apply(*opened, [adding(file), edit_for(blocked, "x")], "tidy")
    assert file.read_text("utf-8") == "- 旧规矩\n"
    with pytest.raises(ConvkbError, match="没有可以撤销"):
        safe_edit.undo(*opened)


@pytest.mark.parametrize("killed_at", ["a.md", "b.md"])
def test_a_kill_mid_write_loses_nothing(machine, opened, file, killed_at):
    paths = [machine.path / name for name in ("a.md", "b.md")]
    for path in paths:
        path.write_bytes(b"old\n")
    killed = subprocess.run([sys.executable, "-c", KILLED_AT_A_RENAME, killed_at], env=machine.variables())
    assert killed.returncode == 9
    assert paths[1].read_bytes() == b"old\n"
    if killed_at == "b.md":
        with pytest.raises(ConvkbError, match="convkb undo"):
            safe_edit.apply(*opened, [adding(file)], "promote")
        machine.run("undo", "--yes")
    assert [path.read_bytes() for path in paths] == [b"old\n", b"old\n"]
    assert safe_edit.apply(*opened, [adding(file)], "promote").state == "applied"


def test_creating_and_deleting_are_undone(machine, opened, file):
    file.chmod(0o600)
    mode, new = file.stat().st_mode, machine.path / "skills" / "weekly" / "SKILL.md"
    safe_edit.apply(*opened, [edit_for(new, "x\n"), edit_for(file, None)], "setup")
    assert (new.read_bytes(), file.exists()) == (b"x\n", False)
    safe_edit.undo(*opened)
    assert not (machine.path / "skills").exists()
    assert (file.read_text("utf-8"), file.stat().st_mode) == ("- 旧规矩\n", mode)


def test_a_private_file_is_never_shown_not_even_by_undo(machine, opened):
    path = machine.path / "settings.json"
    path.write_text('{\n"pin": "plain-words"\n}\n')
    edit = edit_for(path, '{\n"hooks": 1,\n"pin": "plain-words"\n}\n', preview="adds a hook")
    assert edit.diff == "adds a hook"
    safe_edit.apply(*opened, [edit], "setup")
    assert "plain-words" not in machine.invoke("undo", "--yes").output
    assert json.loads(path.read_text()) == {"pin": "plain-words"}


def test_undo_never_leaves_broken_json(machine, opened):
    path = machine.path / "mcp.json"
    path.write_text('{\n"a": 1\n}\n')
    safe_edit.apply(*opened, [edit_for(path, '{\n"a": 1,\n"ours": 2\n}\n', preview="")], "setup")
    path.write_text('{\n"a": 1,\n"ours": 2\n,"b": 3}\n')
    machine.run("undo", "--yes")
    assert json.loads(path.read_text())["b"] == 3


def test_a_named_change_is_undone_and_later_edits_stay(machine, opened, file):
    first = safe_edit.apply(*opened, [adding(file, "- 甲\n")], "promote")
    safe_edit.apply(*opened, [adding(file, "- 乙\n")], "promote")
    file.write_bytes("# 标题\n".encode() + file.read_bytes() + "- 助手加的\n".encode())
    assert machine.invoke("undo", first.key[:9]).exit_code == 1
    machine.run("undo", first.key[:9], "--yes")
    assert file.read_text("utf-8") == "# 标题\n- 旧规矩\n- 乙\n- 助手加的\n"
    assert len(machine.json("undo", "--list")["changes"]) == 1
    assert "已经撤销" in machine.invoke("undo", first.key, "--yes").output


@pytest.mark.parametrize("before", ["- 旧规矩\n", "一段说明\n"])
def test_undo_fails_when_the_line_was_reworded_and_works_once_it_is_back(machine, opened, file, before):
    file.write_bytes(before.encode())
    safe_edit.apply(*opened, [adding(file, "\n- 新规矩\n")], "promote")
    written = file.read_bytes()
    file.write_bytes(edited := written.replace("新规矩".encode(), "新规矩，周末除外".encode()))
    result = machine.invoke("undo", "--yes")
    assert result.exit_code == 1 and "已撤销" not in result.output and str(file) in result.stderr
    assert file.read_bytes() == edited
    file.write_bytes(written)
    machine.run("undo", "--yes")
    assert file.read_bytes() == before.encode()


def test_undo_of_one_line_in_two_says_that_it_is_partial(machine, opened, file):
    safe_edit.apply(*opened, [adding(file, "- 甲\n- 乙\n")], "promote")
    file.write_bytes("- 旧规矩\n- 甲\n- 乙，周末除外\n".encode())
    assert "只撤销了一部分" in machine.run("undo", "--yes")
    assert file.read_text("utf-8") == "- 旧规矩\n- 乙，周末除外\n"


def test_a_change_that_was_taken_out_by_hand_leaves_the_list_without_a_claim(machine, opened, file):
    before = file.read_bytes()
    safe_edit.apply(*opened, [adding(file)], "promote")
    file.write_bytes(before)
    result = machine.invoke("undo", "--yes")
    assert result.exit_code == 1 and "已撤销" not in result.output
    assert machine.json("undo", "--list")["changes"] == []


@pytest.mark.parametrize("carry", [shutil.move, shutil.copytree])
def test_undo_follows_a_home_that_was_moved_or_copied(tmp_path, carry):
    old, new = Machine(tmp_path / "old"), Machine(tmp_path / "新用户")
    with old.opened() as opened:
        safe_edit.apply(*opened, [safe_edit.edit_for(old.path / "MEMORY.md", "- 新规矩\n")], "promote")
    carry(old.path, new.path)
    new.run("undo", "--yes")
    assert not (new.path / "MEMORY.md").exists()
    assert (old.path / "MEMORY.md").exists() == (carry is shutil.copytree)


def test_undo_fails_and_keeps_the_change_when_its_folder_has_gone(machine, opened):
    (project := machine.path / "project").mkdir()
    safe_edit.apply(*opened, [safe_edit.edit_for(project / "memory" / "MEMORY.md", "- 新规矩\n")], "promote")
    project.rename(machine.path / "renamed")
    assert machine.invoke("undo", "--yes").exit_code == 1
    assert len(machine.json("undo", "--list")["changes"]) == 1


def test_the_last_change_is_undone_first_whatever_the_clock_said(machine, opened, file):
    store, env = opened
    safe_edit.apply(store, env._replace(now=env.now.replace(year=2027)), [adding(file, "- 甲\n")], "promote")
    safe_edit.apply(store, env, [adding(file, "- 乙\n")], "promote")
    machine.run("undo", "--yes")
    assert file.read_text("utf-8") == "- 旧规矩\n- 甲\n"


def test_an_altered_backup_is_not_restored(opened, file):
    change = safe_edit.apply(*opened, [adding(file)], "promote")
    next(safe_edit.backups_of(opened[1], change.key).glob("*before*")).write_bytes(b"other")
    with pytest.raises(ConvkbError, match="备份"):
        safe_edit.undo(*opened)


@given(st.sets(st.integers(0, 7)), st.integers(0, 8), st.integers(0, 9))
def test_reverting_restores_our_lines_and_keeps_theirs(dropped, ours_at, theirs_at):
    before = [f"line {number}" for number in range(8)]
    after = [line for number, line in enumerate(before) if number not in dropped]
    after.insert(ours_at, "ours")
    now = [*after[:theirs_at], "theirs", *after[theirs_at:]]
    text, is_whole = revert(*("\n".join(lines) + "\n" for lines in (before, after, now)))
    assert is_whole
    assert text.count("theirs\n") == 1
    assert text.replace("theirs\n", "").splitlines() == before
