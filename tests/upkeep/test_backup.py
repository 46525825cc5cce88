import os
import sqlite3
from contextlib import closing
from datetime import timedelta
from pathlib import Path

import pytest

from convkb.store import copies
from convkb.upkeep.backup import rotate_snapshots


def texts_in(path):
    with closing(sqlite3.connect(path)) as copy:
        return [text for (text,) in copy.execute("SELECT text FROM v_turns")]


def test_a_backup_has_what_was_committed_while_another_program_writes(machine):
    machine.say("one", "给仓库换一把锁")
    machine.run("ingest")
    with closing(sqlite3.connect(machine.store / "convkb.db")) as browser:
        browser.execute("UPDATE messages SET text = '没保存的改动'")
        path = Path(machine.json("backup")["path"])
    assert [file for file in path.parent.iterdir() if "snapshot" not in file.name] == [path]
    assert texts_in(path) == ["给仓库换一把锁"]
    assert os.name == "nt" or path.stat().st_mode & 0o077 == 0


def test_no_file_is_ever_overwritten(machine):
    target = machine.path / "移动 硬盘#1" / "一份.db"
    assert machine.json("backup", target)["path"] == str(target)
    for existing in (target, machine.store / "convkb.db"):
        assert machine.invoke("backup", existing).exit_code == 1
    assert machine.json("backup")["path"] != machine.json("backup")["path"]


def test_one_that_fails_verification_leaves_no_file(machine, monkeypatch):
    monkeypatch.setattr(copies, "_is_sound", lambda _: False)
    assert machine.invoke("backup").exit_code == 1
    assert list((machine.store / "backups").iterdir()) == []


@pytest.mark.parametrize("step", [timedelta(days=1), timedelta()])
def test_rotation_keeps_the_latest_snapshots_with_their_settings_and_all_manual_backups(machine, step):
    machine.run("config", "cycle.keep_snapshots", "2")
    manual = Path(machine.json("backup")["path"])
    with machine.opened() as (store, env):
        made = [rotate_snapshots(store, env._replace(now=env.now + step * number)) for number in range(-4, 1)]
    kept = {manual, *made[-2:], *(path.with_suffix(".config.toml") for path in made[-2:])}
    assert set(manual.parent.iterdir()) == kept


def test_a_path_may_start_with_a_tilde_that_no_shell_expanded(machine):
    machine.say("one", "打印机的驱动装不上")
    assert machine.json("backup", "~/kept/copy.db")["path"] == str(machine.path / "kept" / "copy.db")
    assert machine.json("merge", "~/kept/copy.db")["messages"] == 0
