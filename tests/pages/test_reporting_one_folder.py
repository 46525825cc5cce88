from pathlib import Path

import pytest

OWN = "记一下，展会的易拉宝一律用哑光膜，亮面的拍照反光太厉害"
SECOND = "我决定了，展位就选靠近入口的那个，贵一点也值得"
OTHER = "记得提醒我今天给 quokkazyme 诊所打电话改一下复查的时间"


@pytest.fixture
def folder(machine):
    machine.say("earlier", OTHER.replace("今天", "下周五"), "好。", at="2026-07-24T09:00", project="health")
    machine.say("other", OTHER, "好。", project="health", title="quokkazyme 复查")
    machine.say("second", SECOND, "好。", at="2026-07-31T11:00", project="fair")
    return machine.say("own", OWN, "好。", at="2026-07-31T10:00", project="fair").parent


def contents(folder):
    return {path: path.read_text("utf-8") for path in Path(folder).rglob("*") if path.is_file()}


@pytest.mark.parametrize("when", ["today", "week"])
def test_it_has_only_that_folders_sessions_and_leaves_the_ordinary_diary(machine, folder, when):
    assert "quokkazyme" in machine.json("report", when)["text"]
    ordinary = contents(machine.store / "diary")
    made = machine.json("report", when, "--proj", folder)
    assert [session["session"] for session in made["sessions"]] == ["own", "second"]
    assert OWN in made["text"] and "只包含" in made["text"]
    assert not any("quokkazyme" in text for text in contents(Path(made["path"]).parent).values())
    assert ordinary.items() <= contents(machine.store / "diary").items()
    assert machine.json("report", when, "--proj", folder)["path"] == made["path"]


def test_a_week_is_compared_with_the_same_folders_week_before(machine, folder):
    assert "你的发言 0 → 2" in machine.json("report", "week", "--proj", folder)["text"]


def test_an_out_folder_with_an_ordinary_diary_keeps_it(machine, folder):
    page = Path(machine.json("report", "--out", "~/out")["path"])
    assert Path(machine.json("report", "--out", "~/out", "--proj", folder)["path"]).parents[2] == page.parent
    assert "quokkazyme" in page.read_text("utf-8")


def test_forget_remakes_it_from_the_same_folder(machine, folder):
    page = Path(machine.json("report", "--proj", folder)["path"])
    machine.run("forget", "second", "--yes")
    left = "".join(contents(page.parent).values())
    assert OWN in page.read_text("utf-8") and SECOND not in left and "quokkazyme" not in left


def test_a_folder_with_nothing_in_the_period_writes_no_page(machine, folder):
    made = machine.json("report", "2026-07-24", "--proj", folder)
    assert made["empty"] and made["path"] is None
    assert machine.invoke("report", "--trajectory", "--proj", folder).exit_code == 2
