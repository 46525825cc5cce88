"""Every file that `report` writes, byte for byte.

The insights are the person's own notes, so that tuning the cues seldom changes anything here.
To accept a change, delete the snapshot and run the test twice.
"""

from datetime import UTC, date
from pathlib import Path

import pytest

from convkb.knowledge.note_input import NewNote
from convkb.knowledge.noting import add_notes
from convkb.pages.diary.material import page_name
from convkb.store import messages
from convkb.text.times import Period
from tests.support.machine import tool

SNAPSHOTS = Path(__file__).with_name("snapshots")
WEEKLY = "把三家门店的销售表汇总成销售周报"


def test_every_file_matches_its_snapshot(machine):
    for day in ("17", "24"):
        machine.say(f"weekly-{day}", WEEKLY, "销售周报在这里。", at=f"2026-07-{day}T16:00", title="销售周报")
    steps = (
        *tool("Bash", "表格正被占用", "a", command="sum"),
        *tool("Write", None, "b", file_path="D:\\表\\周报.xlsx"),
    )
    machine.say("weekly-31", WEEKLY, *steps, "销售周报在这里。", at="2026-07-31T16:00", title="销售周报")
    machine.say(
        "rota", "排班表放在群文件里，每周一早上更新，店长各自去看", "好。", at="2026-07-31T09:00", title="排班表"
    )
    machine.run("config", "score.detailed", "0.3")
    machine.run("config", "score.listed", "0.1")
    machine.run("ingest")
    _own_insights_only(machine)
    machine.run("report", "week")
    machine.run("report", "2026-07-17", "2026-07-31")
    machine.run("report", "--trajectory", "2026-07-01", "2026-07-31")
    machine.run("report", "today", "--json")

    written = {
        path.relative_to(machine.store).as_posix().replace("/", "--"): path.read_text("utf-8")
        for folder in ("diary", "notes")
        for path in (machine.store / folder).rglob("*.*")
    }
    new = [name for name in written if not (SNAPSHOTS / name).exists()]
    for name in new:
        (SNAPSHOTS / name).write_bytes(written[name].encode())
    assert not new, "new snapshots were written: read them"
    assert written == {path.name: path.read_text("utf-8") for path in SNAPSHOTS.iterdir()}


def _own_insights_only(machine):
    with machine.opened() as (store, env):
        first, second, rota, _ = (message.key for message in messages.within(store, None, "user"))
        cited = [
            ("question", first, "三家门店的销售表"),
            ("decision", second, "汇总成销售周报"),
            ("decision", rota, "排班表放在群文件里"),
            ("todo", rota, "每周一早上更新"),
            ("lesson", rota, "店长各自去看"),
        ]
        own = [NewNote(kind=kind, text=quote, quote=quote, message=key, origin="person") for kind, key, quote in cited]
        loose = {"money": "买纸 18 元", "system": "备份改到每晚十点", "spark": "礼盒里放手写卡片"}
        own += [NewNote(kind=kind, text=text, origin="person") for kind, text in loose.items()]
        own += [
            NewNote(kind="summary", text="定下了排班表的位置", session="rota", origin="assistant"),
            NewNote(kind="blind_spot", text="群文件会过期", quote="放在群文件里", message=rota, origin="assistant"),
        ]
        machine.rows("UPDATE insights SET confidence = 0")
        add_notes(store, env, own)


@pytest.mark.parametrize(
    ("first", "last", "name"),
    [
        ("2026-07-31", "2026-07-31", "2026-07-31.md"),
        ("2025-12-29", "2026-01-04", "2026-W01.md"),
        ("2026-07-21", "2026-07-27", "2026-07-21_2026-07-27.md"),
    ],
)
def test_page_names(first, last, name):
    assert page_name(Period.of_days(date.fromisoformat(first), date.fromisoformat(last), UTC)) == name
