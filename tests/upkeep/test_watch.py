import shutil
import signal
import sqlite3
import sys
import time
from contextlib import closing

import pytest

from convkb.config.environment import Environment
from convkb.ingest.progress import Progress
from convkb.store import connection
from convkb.store.connection import Store
from convkb.upkeep import watch
from tests.ingest.transcripts import buddy, buddy_file, claude, claude_file, configure, encoded, put


class Told(Progress):
    def __init__(self):
        self.warnings = []

    def warn(self, message):
        self.warnings.append(message)


@pytest.fixture
def follow(machine, monkeypatch):
    """Follows in this process. The script runs between ticks, and yields each condition that it waits for."""
    monkeypatch.setattr(watch, "_TICK_MS", 20)
    monkeypatch.setattr(watch, "_QUIET_MS", 10)
    monkeypatch.setattr(watch, "_TICKS_TO_RESCAN", 10**9)  # so that only noticing a change can pass
    monkeypatch.setattr(connection, "_BUSY_SECONDS", 0.01)
    ticks = watch._ticks

    def run(script, *paths):
        told, deadline = Told(), time.monotonic() + 60
        steps, awaited = script(told), [lambda: True]

        def scripted(folders):
            for tick in ticks(folders):
                yield tick
                assert time.monotonic() < deadline
                if awaited[0]():
                    awaited[0] = next(steps, None)
                    if awaited[0] is None:
                        raise KeyboardInterrupt

        monkeypatch.setattr(watch, "_ticks", scripted)
        with Store(machine.store) as store:
            watch.follow(store, Environment.read(machine.variables()), told, paths, lambda summary: None)
        return told.warnings

    return run


def test_roots_that_appear_later_or_anew_are_followed(machine, follow):
    def script(_):
        put(buddy_file(machine), encoded(buddy(1, "user", "一")))
        yield lambda: machine.texts() == ["一"]
        put(claude_file(machine), encoded(claude(2, "user", "二")))
        yield lambda: machine.texts() == ["一", "二"]
        put(buddy_file(machine), encoded(buddy(3, "user", "三")), "ab")
        yield lambda: machine.texts() == ["一", "二", "三"]
        shutil.rmtree(machine.path / ".claude" / "projects")
        yield lambda: True
        put(claude_file(machine, "s2"), encoded(claude(4, "user", "四")))
        yield lambda: machine.texts() == ["一", "二", "三", "四"]

    follow(script)


def test_a_single_given_file_is_followed_and_nothing_else(machine, follow, tmp_path):
    path = put(tmp_path / "a.jsonl", encoded(buddy(1, "user", "一")))
    machine.say("other", "别的")

    def script(_):
        put(path, encoded(buddy(2, "user", "二")), "ab")
        yield lambda: machine.texts() == ["一", "二"]

    follow(script, path)


def test_while_idle_it_holds_no_lock_and_looks_at_no_transcript(machine, follow, monkeypatch):
    machine.say("a", "一")

    def script(_):
        monkeypatch.setattr(watch.planning, "plan", None)
        for _ in range(10):
            with Store(machine.store) as other, other.locked(0):
                yield lambda: True

    follow(script)
    assert machine.texts() == ["一"]


def test_a_browser_and_a_wrong_setting_are_told_once_and_waited_out(machine, follow):
    machine.say("a", "一")

    def script(told):
        with closing(sqlite3.connect(machine.store / "convkb.db")) as browser:
            browser.execute("BEGIN IMMEDIATE")
            machine.say("b", "二", at="2026-07-31T10:00")
            yield lambda: "浏览器" in told.warnings[-1]
            yield from [lambda: True] * 12
        yield lambda: machine.texts() == ["一", "二"]
        configure(machine, "[sources]\nclod = false")
        yield lambda: "clod" in told.warnings[-1]
        configure(machine, '[sources]\nexclude_projects = ["work"]')
        yield lambda: machine.texts() == []

    assert len(follow(script)) == 4  # with its first and last words


def test_it_polls_when_the_system_will_watch_no_more(machine, follow, monkeypatch):
    def exhausted(*_, **__):
        raise OSError("OS file watch limit reached")

    monkeypatch.setattr(watch.watchfiles, "watch", exhausted)
    put(buddy_file(machine), b"")

    def script(_):
        put(buddy_file(machine), encoded(buddy(1, "user", "一")), "ab")
        yield lambda: machine.texts() == ["一"]

    follow(script)


@pytest.mark.skipif(sys.platform == "win32", reason="sends POSIX signals")
@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM])
def test_the_command_reports_each_batch_and_stops_cleanly(machine, stop):
    put(buddy_file(machine), b"")
    process = machine.start("ingest", "--watch")
    try:
        assert "Ctrl+C" in process.stderr.readline().decode()
        process.stdout.readline()
        put(buddy_file(machine), encoded(buddy(1, "user", "一")), "ab")
        assert "1 条新消息" in process.stdout.readline().decode()
        process.send_signal(stop)
        assert process.communicate(timeout=60)[1].decode() == "已停止跟进。\n"
        assert process.returncode == 0
    finally:
        process.kill()
