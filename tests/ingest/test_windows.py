"""What can be simulated of Windows."""

import json
import os
import sys
from types import SimpleNamespace

import pytest

from convkb.store import lock
from tests.ingest.transcripts import buddy, buddy_file, encoded, put, taken_in
from tests.support.machine import Machine


def test_the_lock_uses_msvcrt_and_needs_no_fcntl(tmp_path, monkeypatch):
    holders = []

    def locking(descriptor, mode, length):
        if mode == "unlock":
            holders.remove(descriptor)
        elif holders:
            raise PermissionError
        else:
            holders.append(descriptor)

    monkeypatch.setattr(lock, "sys", SimpleNamespace(platform="win32"))
    monkeypatch.setitem(sys.modules, "msvcrt", SimpleNamespace(locking=locking, LK_NBLCK="try", LK_UNLCK="unlock"))
    monkeypatch.setitem(sys.modules, "fcntl", None)
    first = lock.acquire(tmp_path / "lock", 0, print)
    with pytest.raises(lock.Busy):
        lock.acquire(tmp_path / "lock", 0, print)
    lock.release(first)
    lock.release(lock.acquire(tmp_path / "lock", 0, print))
    assert holders == []


def test_a_drive_letter_cwd_names_the_project(machine):
    taken_in(machine, buddy_file(machine), buddy(1, "user", "汇总报销单"))
    assert machine.rows("SELECT project, cwd FROM v_sessions") == [("预算", "d:\\资料\\预算")]


def test_a_chinese_user_with_a_gbk_pipe_and_no_zone_database(tmp_path):
    machine = Machine(tmp_path / "用户 苏禾#100%")
    put(buddy_file(machine), encoded(buddy(1, "user", "报销单错了🙂")) + b"broken\n")
    variables = machine.variables() | {"PYTHONIOENCODING": "gbk", "PYTHONTZPATH": "", "PYTHONUTF8": "0"}
    for name in ("HOME", "CONVKB_HOME", "TZ"):
        del variables[name]

    def output(*args):
        process = machine.start(*args, env=variables)
        streams = process.communicate()
        assert process.returncode == 0, streams
        return [stream.decode("gbk") for stream in streams]

    summary, warnings = output("ingest")
    assert ("1 条新消息" in summary, "苏禾" in warnings) == (True, True)
    assert "报销单错了?" in output("search", "报销")[0]
    assert "🙂" in str(json.loads(output("search", "报销", "--json")[0]))
    assert os.path.exists(machine.store / "convkb.db")
