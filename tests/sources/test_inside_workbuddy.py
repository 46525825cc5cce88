"""WorkBuddy starts convkb with CodeBuddy's variable set to its own folder."""

import pytest

from convkb.config.environment import Environment
from convkb.sources.registry import SOURCES
from tests.ingest.transcripts import buddy, put, taken_in

SOURCE = "SELECT source FROM v_sessions ORDER BY started_at"


@pytest.mark.parametrize("folder", [".workbuddy", ".workbuddy-ai", "D盘/助手"])
def test_a_workbuddy_root_is_workbuddys_and_codebuddy_keeps_its_own(machine, monkeypatch, folder):
    put(machine.path / "D盘/助手/workbuddy.db", b"")
    monkeypatch.setenv("CODEBUDDY_CONFIG_DIR", str(machine.path / folder))
    taken_in(machine, machine.path / folder / "projects/p/a.jsonl", buddy(1, "user", "打印机卡纸了"))
    taken_in(machine, machine.path / ".codebuddy/projects/p/b.jsonl", buddy(2, "user", "按钮调大一点"))
    assert machine.rows(SOURCE) == [("workbuddy",), ("codebuddy",)]
    env = Environment.read(machine.variables())
    assert SOURCES["codebuddy"].moved_root(env) is None
    assert SOURCES["workbuddy"].moved_root(env) == (None if folder.startswith(".") else machine.path / folder)


def test_any_other_folder_in_the_variable_is_codebuddys(machine, monkeypatch):
    monkeypatch.setenv("CODEBUDDY_CONFIG_DIR", str(machine.path / "cli"))
    taken_in(machine, machine.path / "cli/projects/p/a.jsonl", buddy(1, "user", "按钮调大一点"))
    assert machine.rows(SOURCE) == [("codebuddy",)]


def test_a_moved_root_that_was_filed_as_codebuddys_is_mended_when_it_is_read_again(machine, monkeypatch):
    monkeypatch.setenv("CODEBUDDY_CONFIG_DIR", str(machine.path / "助手"))
    taken_in(machine, machine.path / "助手/projects/p/a.jsonl", buddy(1, "user", "打印机卡纸了"))
    put(machine.path / "助手/workbuddy.db", b"")
    machine.run("ingest", "--rebuild")
    assert machine.rows(SOURCE) == [("workbuddy",)]
