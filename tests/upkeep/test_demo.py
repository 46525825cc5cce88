import json
import tempfile
from datetime import datetime

import pytest

from convkb.upkeep.demo import write_history


@pytest.mark.parametrize(
    "now",
    ["2026-07-27T00:00:00", "2026-07-28T00:03:00", "2026-07-29T10:00:00", "2026-08-02T23:59:00", "2027-01-01T08:00:00"],
)
def test_the_history_answers_at_any_hour_of_any_day(machine, now):
    machine.now = f"{now}+08:00"
    shown = machine.json("demo")
    statuses = {item["title"][:2]: item["status"] for item in shown["ask"]["items"]}
    assert (statuses["快递"], statuses["发票"]) == ("open", "resolved")
    assert {item["basis"] for item in shown["ask"]["items"]} == {"reviewed"} and not shown["ask"]["unreviewed"]
    assert len(shown["report"]["sessions"]) == 3 and shown["report"]["next_step"]


def test_nothing_is_dated_after_now(tmp_path):
    now = datetime.fromisoformat("2026-07-27T00:10:00+08:00")
    records = [json.loads(line) for path in write_history(tmp_path, now) for line in path.read_bytes().splitlines()]
    assert max(record.get("timestamp", 0) for record in records) <= now.timestamp() * 1000


def test_the_demo_neither_reads_nor_writes_the_persons_files(machine, monkeypatch, tmp_path):
    machine.say("mine", "我自己的私事出了问题，还是不行", at="2026-07-22T09:00")
    machine.run("config", "report.diary_folder", machine.path / "纪要")
    machine.run("config", "sources.paths", machine.path / ".workbuddy")
    monkeypatch.setenv("WORKBUDDY_CONFIG_DIR", str(machine.path / ".workbuddy"))
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    before = sorted(machine.path.rglob("*"))
    output = machine.run("demo")
    assert "报销流程.docx" in output and "convkb setup" in output and "私事" not in output
    assert sorted(machine.path.rglob("*")) == before and not list(tmp_path.iterdir())
