"""Plans, through the commands and the pages."""

import json
from datetime import date, timedelta

import pytest

from convkb.pages.life_pages import write_life_pages
from convkb.pages.plan_pages import PAGES
from convkb.plans.progress import context_lines


def on(machine, day, hour=21):
    machine.now = f"2026-{day}T{hour:02}:00:00+08:00"


def page(machine, name):
    return (machine.store / "notes" / name).read_text("utf-8")


def state(machine, name="国富论"):
    return next(plan for plan in machine.json("plan")["plans"] if plan["name"] == name)


def row(text, start):
    return next(
        [cell.strip() for cell in line.split("|")[2:-1]] for line in text.splitlines() if line.startswith(f"| {start}")
    )


@pytest.fixture
def plan(machine):
    """Twenty-four chapters from 1 July, and with a week off from the 13th, to 31 July."""
    on(machine, "07-01", 7)
    machine.run("plan", "set", "国富论", "--units", 24, "--max", 2, "--tone", "像朋友", "--send-time", "8:30")
    machine.run("plan", "rest", "2026-07-13", "2026-07-19")
    return machine


def test_nothing_shows_without_a_plan_or_a_ledger(machine):
    machine.say("s", "Day 1 完成", "好。")
    assert "plan set" in machine.run("plan")
    with machine.opened() as (store, env):
        assert (write_life_pages(store, env), context_lines(store, env)) == ([], [])
    assert not (machine.store / "notes").exists()


def test_a_month_with_a_rest_week(plan):
    for number in range(1, 11):
        plan.say(f"day{number}", f"Day {number} 完成", "收到。", at=f"2026-07-{number:02}T20:00")
    plan.say("full", "今天太满了", "那就少读一点。", at="2026-07-11T20:00")
    plan.say("late", "第 11 章读完了，银价那段我不太服气", "记下了。", at="2026-07-12T20:00")

    on(plan, "07-11")
    assert state(plan)["suggestion"]["units"] == 1
    assert "太满" in state(plan)["suggestion"]["reason"]

    on(plan, "07-16")
    resting = state(plan)
    assert [resting[name] for name in ("status", "done", "planned", "quiet_days")] == ["resting", 11, 12, 0]
    assert resting["settings"]["last_day"] == "2026-07-31"

    # The week off is neither silence nor backlog, and Day 13 follows Day 12.
    on(plan, "07-20", 8)
    back = state(plan)
    assert back["summary"] == "进行中，Day 13，进度 11/24 章，落后 1 章"
    assert [back["suggestion"][name] for name in ("day", "units", "text")] == ["2026-07-20", 2, "第 12-13 章"]
    with plan.opened() as (store, env):
        lines = "\n".join(context_lines(store, env))
    assert "2026-07-12 说：「第 11 章读完了，银价那段我不太服气」" in lines
    assert "语气：像朋友；发送时间 08:30" in lines

    for number in range(13, 25):
        day = date(2026, 7, 20) + timedelta(days=number - 13)
        plan.say(f"day{number}", f"Day {number} 完成", "收到。", at=f"{day}T20:00")
    on(plan, "07-31")
    assert state(plan)["summary"] == "已完成，进度 24/24 章"
    log, pace = page(plan, "reading-log.md"), page(plan, "pace-state.md")
    assert log.count("| 2026-07-") == 31
    assert log.count("| 休息 |") == 7
    assert row(log, "2026-07-06")[:4] == ["Day 6", "阅读", "第 6 章", "完成（6/24）"]
    assert row(log, "2026-07-11")[:4] == ["Day 11", "阅读", "第 11 章", "没有记录"]
    assert row(log, "2026-07-20")[:4] == ["Day 13", "补读", "第 12-13 章", "完成（13/24）"]
    assert row(pace, "2026-07-13 至") == ["12", "11", "-1", "7"]
    assert row(pace, "2026-07-27 至") == ["24", "24", "0", ""]
    assert "「今天太满了」" in pace
    assert "2026-07-01 至 2026-07-31，其中 24 天有阅读" in page(plan, "settings.md")


@pytest.mark.parametrize(
    ("how", "status", "units"), [("ease", "running", 1), ("pause", "paused", 0), ("keep", "running", 2)]
)
def test_going_quiet(plan, how, status, units):
    plan.run("plan", "set", "国富论", "--when-quiet", how)
    plan.run("plan", "done")
    on(plan, "07-04")
    assert (state(plan)["status"], state(plan)["suggestion"]["units"]) == ("running", 2)
    on(plan, "07-05")
    assert (state(plan)["status"], state(plan)["suggestion"]["units"]) == (status, units)


def test_the_load_stays_within_the_limits_and_a_late_end_is_named(plan):
    on(plan, "07-28")
    plan.run("plan", "done", 4, "--date", "yesterday")
    plan.run("plan", "pace", "太轻松了")
    assert (state(plan)["suggestion"]["units"], state(plan)["late_finish"]) == (2, "2026-08-06")


def test_a_rest_can_keep_the_end_or_be_cancelled(plan):
    plan.run("plan", "rest", "2026-07-13", "2026-07-19", "--keep-end")
    assert state(plan)["settings"]["last_day"] == "2026-07-24"
    assert state(plan)["points"][-1]["planned"] == 24
    plan.run("plan", "rest", "2026-07-15", "--cancel")
    assert state(plan)["settings"]["rests"] == [["2026-07-13", "2026-07-14"], ["2026-07-16", "2026-07-19"]]


def test_the_person_corrects_progress_and_it_survives_a_rebuild(plan):
    plan.say("a", "第 9 章读完了", "好。", at="2026-07-02T09:00")
    on(plan, "07-02")
    assert state(plan)["done"] == 9
    plan.run("plan", "done", 2)
    plan.run("ingest", "--rebuild")
    assert state(plan)["done"] == 2
    plan.run("note", "progress", "Day 3 完成")
    assert state(plan)["done"] == 3


def test_words_of_others_and_numbers_beyond_the_plan_are_no_progress(plan):
    plan.say(
        "a",
        "今天读什么",
        "Day 5 完成后我们读第 6 章。",
        "```\nDay 7 完成\n```",
        "好",
        "Day 90 完成",
        at="2026-07-02T09:00",
    )
    plan.say("before", "Day 4 完成", "好", at="2026-06-20T09:00")
    on(plan, "07-02")
    assert state(plan)["done"] == 0


def test_with_two_plans_a_remark_goes_only_where_it_points(plan):
    plan.run("plan", "set", "日语", "--units", 50, "--unit", "课")
    plan.say("unclear", "Day 9 完成", "好。", at="2026-07-02T09:00")
    plan.say("by-unit", "第 3 课学完了", "好。", at="2026-07-02T10:00")
    plan.say("by-session", "继续读国富论", "好。", "Day 2 完成", at="2026-07-02T11:00")
    on(plan, "07-02")
    assert (state(plan)["done"], state(plan, "日语")["done"]) == (2, 3)
    assert plan.invoke("plan", "done", 3).exit_code == 2
    plan.run("plan", "done", 3, "--plan", "国富")
    assert state(plan)["done"] == 3


def test_concepts_come_from_the_plans_sessions_and_from_notes(plan):
    turns = (
        "国富论里的地租是什么意思？",
        "**地租**是为使用土地而付的价格 | 租金。再举个例子。",
        "什么是重商主义",
        "这个我们下次再聊。",
    )
    plan.say("reading", *turns, at="2026-07-02T09:00")
    plan.say("work", "什么是闭包", "闭包是带着环境的函数，很常用。", at="2026-07-02T10:00")
    on(plan, "07-02")
    found = [(concept["term"], concept["definition"]) for concept in state(plan)["concepts"]]
    assert found == [("地租", "地租是为使用土地而付的价格 | 租金。"), ("重商主义", None)]
    assert r"价格 \| 租金" in page(plan, "concept-ledger.md")
    plan.run("note", "concept", "把金银当作财富的主张", "--detail", "term=重商主义")
    assert [state(plan)["concepts"][1][name] for name in ("times", "definition")] == [1, "把金银当作财富的主张"]


def test_a_hook_is_planted_falls_due_with_its_text_and_is_paid_off(plan):
    hook = plan.json("note", "hook", "水为什么比钻石便宜？", "--detail", "due_unit=4")["notes"][0]["id"]
    on(plan, "07-09")
    assert [state(plan)["hooks"][0][name] for name in ("status", "due_on")] == ["planted", "2026-07-04"]
    assert "该回收的钩子：水为什么" in plan.run("plan", "done", 3)
    plan.run("note", "hook", "使用价值不是交换价值", "--about", hook)
    assert [each["status"] for each in state(plan)["hooks"]] == ["paid"]
    assert row(page(plan, "hook-ledger.md"), "水为什么")[2:4] == ["已回收", "2026-07-09 使用价值不是交换价值"]
    assert "回收：水为什么" in page(plan, "reading-log.md")


def test_a_slow_plan_in_english_with_titles(machine):
    (titles := machine.path / "titles.txt").write_text("Economy\n\nSounds\nSolitude\n", "utf-16")
    machine.run("config", "language", "en")
    on(machine, "07-01")
    machine.run("plan", "set", "Walden", "--titles", titles, "--days", 21, "--when-quiet", "pause")
    on(machine, "07-07")
    assert "Today: 1 chapter, chapter 1 Economy" in machine.run("plan")
    assert not any("\u4e00" <= character <= "\u9fff" for name in PAGES for character in page(machine, name))


@pytest.mark.parametrize(
    "call",
    [
        "set 新书",
        "set 新书 --units 0",
        "set 新书 --units 5 --min 3 --max 2",
        "set 新书 --units 5 --start 2026-08-02 --end 2026-08-01",
        "set 新书 --units 5 --days 99999999",
        "set 国富论 --send-time 25:00",
        "done 25",
        "done 3 --date 2026-07-09",
        "rest 2027-01-01",
        "rest 2026-07-01 2026-08-30 --keep-end",
    ],
)
def test_a_wrong_call_changes_nothing(plan, call):
    before = plan.json("plan")
    assert plan.invoke("plan", *call.split()).exit_code == 2
    assert plan.json("plan") == before


def test_removing_asks_first_and_clears_the_pages(plan):
    assert plan.invoke("plan", "remove", "国富论").exit_code == 1
    plan.run("plan", "remove", "国富论", "--yes")
    assert not any("国富论" in page(plan, name) for name in PAGES)
    assert plan.rows("SELECT * FROM plan_rests") == []


def test_a_plan_that_is_removed_and_set_again_starts_from_nothing(plan):
    plan.say("reading", "第 2 章读完了", "好。", "今天太满了", "好。", at="2026-07-02T09:00")
    on(plan, "07-02")
    plan.run("plan", "done", 3)
    plan.run("note", "hook", "水为什么便宜？")
    plan.run("plan", "remove", "国富论", "--yes")
    plan.run("plan", "set", "国富论", "--units", 10, "--start", "2026-07-01")
    assert [state(plan)[name] for name in ("done", "events", "hooks")] == [0, [], []]
    plan.run("plan", "done", 1, "--date", "yesterday")
    assert state(plan)["done"] == 1
    plan.run("backup", plan.path / "copy.db")
    other = type(plan)(plan.path / "other")
    other.now = plan.now
    other.run("merge", plan.path / "copy.db")
    assert state(other)["done"] == 1


def test_dates_without_a_year_look_ahead_and_day_1_has_a_text(machine):
    machine.run("plan", "set", "国富论", "--units", 24, "--start", "8月10日", "--end", "9月8日")
    machine.run("plan", "rest", "8月20日", "8月21日")
    found = state(machine)
    assert [found["settings"][name] for name in ("first_day", "last_day")] == ["2026-08-10", "2026-09-10"]
    assert (found["status"], found["points"][0]["planned"]) == ("upcoming", 1)


def test_a_forgotten_conversation_leaves_the_pages(plan):
    plan.say("private", "第 2 章读完了，想起外婆的杂货铺", "真好。", at="2026-07-02T09:00")
    on(plan, "07-02")
    assert state(plan)["done"] == 2
    assert "杂货铺" in page(plan, "reading-log.md")
    plan.run("forget", "private", "--yes")
    assert "杂货铺" not in page(plan, "reading-log.md")
    assert state(plan)["done"] == 0


@pytest.mark.parametrize("said", ["Day3 ✅", "days 2-3 done", "第三章讀完了", "ＤＡＹ ３ 完成"])
def test_the_index_finds_a_report_however_it_is_spelled(plan, said):
    on(plan, "07-03")
    plan.say("s", said, "好。", at="2026-07-03T20:00")
    assert state(plan)["done"] == 3


def test_json_may_be_asked_for_before_the_subcommand(machine):
    machine.run("plan", "set", "国富论", "--units", 24)
    assert json.loads(machine.run("plan", "--json", "done", 2))["plans"][0]["done"] == 2
