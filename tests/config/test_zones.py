import time

import pytest


@pytest.fixture
def move_to(monkeypatch):
    def move(zone):
        monkeypatch.setenv("TZ", zone)
        if hasattr(time, "tzset"):
            time.tzset()

    return move


@pytest.mark.parametrize(
    ("zone", "start"),
    [
        ("Asia/Shanghai", "2026-07-31T00:00:00+08:00"),
        ("America/Los_Angeles", "2026-07-31T00:00:00-07:00"),
        (":Asia/Kolkata", "2026-07-31T00:00:00+05:30"),
        ("Pacific/Auckland", "2026-08-01T00:00:00+12:00"),
    ],
)
def test_tz_sets_the_zone_and_convkb_now_only_the_clock(machine, move_to, zone, start):
    move_to(zone)
    assert machine.json("ask", "今天做了什么")["range"]["start"] == start


@pytest.mark.skipif(not hasattr(time, "tzset"), reason="the system's zone cannot be changed")
@pytest.mark.parametrize("zone", ["America/New_York", "EST5EDT,M3.2.0,M11.1.0"])
def test_a_week_keeps_its_midnights_when_the_clocks_change(machine, move_to, zone):
    move_to(zone)
    machine.now = "2026-03-11T12:00:00-04:00"
    period = machine.json("ask", "上周卡在哪")["range"]
    assert (period["start"], period["end"]) == ("2026-03-02T00:00:00-05:00", "2026-03-09T00:00:00-04:00")


def test_a_message_belongs_to_its_local_day(machine, move_to):
    machine.say("s", "发票放哪了", at="2026-07-31T01:30")
    assert "07-31 01:30" in machine.run("search", "发票", "--when", "today")
    move_to("UTC")
    assert machine.json("search", "发票", "--when", "today")["items"] == []
    assert "07-30 17:30" in machine.run("search", "发票", "--when", "yesterday")


def test_a_clock_without_an_offset_is_local(machine):
    machine.now = "2026-07-31T23:30"
    assert machine.json("ask", "今天做了什么")["range"]["start"] == "2026-07-31T00:00:00+08:00"


def test_a_wrong_clock_is_named_with_an_example(machine):
    machine.now = "昨天"
    result = machine.invoke("ask", "上周卡在哪")
    assert result.exit_code == 2
    assert "CONVKB_NOW=昨天" in result.stderr and "+08:00" in result.stderr
