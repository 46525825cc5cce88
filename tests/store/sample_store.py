"""Make the sample store of the current format, from an invented history: python -m tests.store.sample_store

Run it once for each format that is released. The files of earlier formats stay as they are.
"""

import os
import sqlite3
import tempfile
from contextlib import closing

from convkb.store.connection import current_version
from tests.support.machine import FIXTURES, Machine, tool
from tests.support.reviewer import review

STORES = FIXTURES / "stores"


def write_transcripts(machine):
    failing = tool("Bash", "Error: 编码不对", "c1", command="export")
    machine.say("first", "导出的表格打开是乱码", *failing, "可能是编码。", "还是不行", at="2026-07-20T09:00")
    machine.say("second", "导出的表格又乱码了", "试试 UTF-8。", "记住，以后导出都用 UTF-8", at="2026-07-22T09:00")
    machine.say("errand", "提醒我下周三前把合同寄给王姐", "好的。", at="2026-07-30T09:00", title="寄合同")
    machine.say("private", "体检报告有两项偏高", "是哪两项？", at="2026-07-30T15:00")


def use(machine):
    write_transcripts(machine)
    machine.run("forget", "private", "--yes")
    trouble = {"title": "导出的表格乱码", "turns": ["乱码", "还是不行"], "status": "open"}
    review(machine, [trouble], [{"text": "导出都用 UTF-8", "turns": ["记住"]}])
    machine.run("mark", machine.rows("SELECT id FROM v_insights WHERE kind = 'todo'")[0][0], "done")
    machine.run("note", "lesson", "发票要当天扫描")
    machine.run("plan", "set", "国富论", "--units", "24", "--days", "30")
    machine.run("plan", "done", "1", "--plan", "国富论")
    machine.run("plan", "rest", "today", "--plan", "国富论")
    proposal = next(p for p in machine.json("promote")["proposals"] if "UTF-8" in p["text"])
    machine.run("promote", "--apply", proposal["id"], "--yes")
    machine.run("report", "2026-07-22")


def main():
    os.environ.clear()
    os.environ["TZ"] = "Asia/Shanghai"
    with tempfile.TemporaryDirectory() as home:
        use(machine := Machine(home))
        with closing(sqlite3.connect(machine.store / "convkb.db", isolation_level=None)) as db:
            for table, column in db.execute(
                """SELECT t.name, c.name FROM sqlite_master t, pragma_table_info(t.name) c
                WHERE t.type = 'table' AND c.type = 'TEXT'"""
            ).fetchall():
                moved = f"UPDATE {table} SET {column} = replace({column}, ?1, '/home/sample') WHERE instr({column}, ?1)"
                db.execute(moved, (home,))
            db.execute("VACUUM INTO ?", (str(STORES / f"format-{current_version()}.db"),))


if __name__ == "__main__":
    main()
