"""A store of every released format opens whole, with its transcripts gone."""

import shutil
import subprocess
import sys

import pytest

from convkb.store.connection import current_version
from tests.store.sample_store import STORES, write_transcripts

SAID = [
    "导出的表格打开是乱码",
    "还是不行",
    "导出的表格又乱码了",
    "记住，以后导出都用 UTF-8",
    "提醒我下周三前把合同寄给王姐",
]
KILLED_AT = """
import os, sqlite3, sys
from convkb.cli import main

def connect(*args, real=sqlite3.connect, **options):
    db = real(*args, **options)
    db.set_trace_callback(lambda sql: sys.argv[1] in sql and os._exit(9))
    return db

sqlite3.connect = connect
main(["ingest"])
"""


@pytest.fixture(params=sorted(path.name for path in STORES.glob("*.db")))
def owner(machine, request):
    machine.store.mkdir()
    shutil.copyfile(STORES / request.param, machine.store / "convkb.db")
    return machine


@pytest.mark.parametrize("options", [(), ("--rebuild",)])
def test_the_archive_and_all_that_the_person_added_are_kept(owner, options):
    owner.run("ingest", *options)
    assert owner.rows("PRAGMA user_version") == [(current_version(),)]
    assert owner.rows("PRAGMA integrity_check") == [("ok",)]
    assert owner.texts() == SAID
    assert owner.texts("assistant") == ["可能是编码。", "试试 UTF-8。", "好的。"]
    assert owner.rows("SELECT title FROM v_sessions WHERE session = 'errand'") == [("寄合同",)]
    assert "编码不对" in owner.run("search", "编码不对")
    assert owner.rows("SELECT status FROM v_insights WHERE kind = 'todo'") == [("done",)]
    assert "发票要当天扫描" in owner.run("insights", "--kind", "lesson")
    assert "1/24" in owner.run("plan")
    assert [change["purpose"] for change in owner.json("undo", "--list")["changes"]] == ["promote"]
    assert [item["source_sessions"] for item in owner.json("recurring")["items"]] == [["first", "second"]]


@pytest.mark.parametrize("statement", ['DROP TABLE "episodes"', "PRAGMA user_version = 2", "INSERT INTO exchanges"])
def test_an_upgrade_that_is_killed_is_finished_by_the_next_command(machine, statement):
    machine.store.mkdir()
    shutil.copyfile(STORES / "format-1.db", machine.store / "convkb.db")
    assert subprocess.run([sys.executable, "-c", KILLED_AT, statement], env=machine.variables()).returncode == 9
    assert "发票要当天扫描" in machine.run("insights", "--kind", "lesson")
    assert machine.texts() == SAID and machine.rows("SELECT status FROM v_insights WHERE kind = 'todo'") == [("done",)]


def test_its_transcripts_add_nothing_twice_and_nothing_forgotten(owner):
    write_transcripts(owner)
    owner.run("ingest")
    assert owner.texts() == SAID


@pytest.mark.parametrize("arrival", ["opened", "rebuilt", "merged"])
def test_marks_of_format_1_keep_their_meaning(machine, arrival):
    """The demo's invented history, on which that release marked one pain done, dismissed another, merged two topics
    and declined a proposal."""
    machine.store.mkdir()
    file = (machine.path if arrival == "merged" else machine.store) / "convkb.db"
    shutil.copyfile(STORES / "marked" / "format-1.db", file)
    machine.run(*{"opened": ["ingest"], "rebuilt": ["ingest", "--rebuild"], "merged": ["merge", file]}[arrival])
    assert set(machine.rows("SELECT substr(id, 1, 9), kind, status, session_count FROM v_recurring")) == {
        ("re6feb44b", "pain", "resolved", 4),
        ("rbf49b96b", "topic", "open", 5),
        ("r8ed9cf66", "topic", "open", 2),
    }
    lines = [line for (line,) in machine.rows("SELECT line FROM v_rules WHERE state = 'in force'")]
    assert len(lines) == 3 and not any("抬头" in line for line in lines)


@pytest.mark.parametrize("arrival", ["opened", "rebuilt", "merged", "PRAGMA user_version = 3", "INTO entries"])
def test_reviews_and_marks_of_format_2_keep_their_meaning(machine, arrival):
    """An invented history, which that release reviewed in part and marked in every way that it could.

    An arrival that is a statement is an upgrade that was killed there.
    """
    machine.store.mkdir()
    file = (machine.path if arrival == "merged" else machine.store) / "convkb.db"
    shutil.copyfile(STORES / "marked" / "format-2.db", file)
    if " " in arrival:
        assert subprocess.run([sys.executable, "-c", KILLED_AT, arrival], env=machine.variables()).returncode == 9
    machine.run(*{"rebuilt": ["ingest", "--rebuild"], "merged": ["merge", file]}.get(arrival, ["ingest"]))
    assert set(machine.rows("SELECT substr(id, 1, 9), status, occasions FROM v_troubles")) == {
        ("r5c4f0806", "resolved", 1),
        ("r9912bea5", "unknown", 2),
        ("r424f1220", "unknown", 2),
        ("r9453ddc8", "resolved", 2),
        ("rbc1962b8", "resolved", 1),
    }
    titles = {title for (title,) in machine.rows("SELECT title FROM v_troubles WHERE basis != 'guess'")}
    assert titles == {"前台扫描仪卡纸", "考勤机没数据", "发票编码问题"}
    assert set(machine.rows("SELECT substr(id, 1, 9), line, state FROM v_rules")) == {
        ("p3926e8b2", "写通知的时候，日期要带上星期", "in force"),
        ("p2351f927", "报价单用含税价", "in force"),
        ("pd66d21de", "合同用繁体", "withdrawn"),
        ("pcedd6b89", "以后周报都要先写结论", "in force"),
        ("p0d28fbdb", "以后排班表都发群里", "in force"),
        ("p66b7ded7", "海报一律横版", "in force"),
        ("pc7036abc", "发票要当天扫描", "in force"),
    }
    assert set(machine.rows("SELECT line, state FROM v_work")) == {
        ("花店开业方案", "done"),
        ("春季课表", "next"),
        ("寄合同给王姐", "done"),
        ("给车加油", "next"),
        ("提醒我周五前把房租交了", "done"),
    }
    stated = (
        "SELECT kind, quote, subject, basis FROM v_insights WHERE kind IN ('decision', 'idea') AND confidence > 0.6"
    )
    assert set(machine.rows(stated)) == {
        ("decision", "年会去杭州办", "年会在杭州办", "reviewed"),
        ("idea", "我决定用飞书做盘点表", "", "confirmed"),
    }
    assert machine.json("review", "2026-07-01", "2026-07-09")["batch"] is None
    assert "体检" not in str(machine.texts())
