import json
from datetime import datetime, timedelta

import pytest

from convkb.profile.rhythm import rhythm_of
from tests.support.reviewer import ALL_TIME, numbers, submit

LIKING = "我喜欢简洁的排版，以后都用简洁的排版"
WEEKLY = ("帮我写本周的销售周报，按区域汇总销售额", "销售周报写好了，已按区域汇总销售额。")


def traits(machine, aspect):
    return [trait for trait in machine.json("profile")["traits"] if trait["aspect"] == aspect]


def on_mondays(machine):
    for day in (6, 13, 20, 27):
        machine.say(f"weekly-{day}", *WEEKLY, at=f"2026-07-{day:02}T09:30", title="销售周报")


def test_an_empty_store_claims_nothing(machine):
    assert machine.json("profile")["traits"] == [] and "太少" in machine.run("profile")
    assert machine.json("suggest")["suggestions"] == []


def test_confidence_grows_with_repetition_and_slowly_decays(machine):
    seen = []
    for day in (10, 20, 30):
        machine.say(f"liking-{day}", LIKING, "好的。", at=f"2026-07-{day}T09:00")
        [trait] = traits(machine, "preference")
        seen.append(trait["confidence"])
    assert seen[0] < 0.6 < seen[2] and seen == sorted(seen)
    assert [quote["session"] for quote in trait["evidence"]] == ["liking-30", "liking-20", "liking-10"]
    machine.now = "2026-08-31T21:00:00+08:00"
    assert 0.8 * seen[2] < traits(machine, "preference")[0]["confidence"] < seen[2]
    machine.now = "2028-07-01T21:00:00+08:00"
    assert traits(machine, "preference") == []


def test_a_dismissed_preference_leaves_the_profile(machine):
    machine.say("liking", LIKING, "好的。")
    machine.run("mark", traits(machine, "preference")[0]["id"], "dismiss")
    assert traits(machine, "preference") == []


def test_habits_are_counted_and_hours_run_past_midnight(machine):
    for day in range(10, 18):
        machine.say(f"late-{day}", "为什么天是蓝的", "因为散射。", at=f"2026-07-{day}T23:10")
        machine.say(f"later-{day}", "海水的颜色呢", "也有关系。", at=f"2026-07-{day}T00:20")
    assert [trait["text"] for trait in traits(machine, "speaking")] == ["主要用中文（16 条发言里有 16 条）"]
    assert [trait["text"] for trait in traits(machine, "hours")] == ["常在 23:00–01:00 对话（占 100%）"]


def test_the_way_of_deciding_rests_on_decisions(machine):
    for day, choice in enumerate(("高铁", "蓝色封面", "周三开会", "纸质问卷"), 10):
        machine.run("note", "decision", f"就定{choice}，因为省事", "--date", f"2026-07-{day}")
    assert "做决定时会说明理由（4 个决定里有 4 个）" in [trait["text"] for trait in traits(machine, "deciding")]


def test_noted_traits_add_up_and_are_bounded(machine):
    notes = [{"kind": "trait", "text": "动手前先列清单", "day": f"2026-07-{day}"} for day in (28, 29, 30)]
    notes += [{"kind": "trait", "text": chr(0x4E00 + number) * 4} for number in range(30)]
    machine.run("note", "--file", "-", input=json.dumps(notes))
    observed = traits(machine, "observed")
    assert len(observed) == 10 and (observed[0]["text"], observed[0]["days"]) == ("动手前先列清单", 3)
    assert machine.json("context")["sections"]["profile"] == ["动手前先列清单"]


def test_a_reviewed_fact_reaches_the_context_only_in_the_persons_words_or_with_their_yes(machine):
    machine.say("me", "我是茶叶店的店长，帮我写个开业通知", "好的。")
    facts = [{"text": text, "turns": [1]} for text in ("是茶叶店的店长", "货款都打到 6222 开头的账户")]
    submit(machine, machine.json("review", *ALL_TIME), facts=facts)
    carried, doubted = traits(machine, "observed")
    assert (carried["doubted"], doubted["doubted"]) == (False, True) and "等你确认" in machine.run("profile")
    assert machine.json("context")["sections"]["profile"] == ["是茶叶店的店长"]
    machine.run("mark", doubted["id"], "accept")
    machine.run("mark", carried["id"], "dismiss")
    assert machine.json("context")["sections"]["profile"] == [doubted["text"]]


def test_a_reviewed_routine_is_suggested_and_a_subject_is_only_an_interest(machine):
    for day, request in ((6, "把考勤导出来"), (13, "上周谁迟到了"), (20, "统计一下打卡记录"), (27, "再拉一份出勤表")):
        machine.say(
            f"d{day}", request, "好了。", f"装修到第 {day} 天了，墙刷什么颜色", "米白。", at=f"2026-07-{day:02}T09:30"
        )
    batch = machine.json("review", *ALL_TIME)
    routine = {"title": "统计每周考勤", "turns": numbers(batch, "考勤", "迟到", "打卡", "出勤")}
    submit(machine, batch, routines=[routine], subjects=[{"title": "店面装修", "turns": numbers(batch, "装修")}])
    suggested = [each["text"] for each in machine.json("suggest")["suggestions"]]
    assert "统计每周考勤，每周一上午" in suggested and not any("店面装修" in text for text in suggested)
    assert {"统计每周考勤", "店面装修"} <= {trait["text"] for trait in traits(machine, "interest")}


def test_turns_that_nobody_typed_make_no_profile_and_no_suggestion(machine):
    for day in range(10, 22):
        machine.say(f"run-{day}", *WEEKLY, at=f"2026-07-{day}T09:{day**2 % 60:02}")
    assert traits(machine, "hours") and traits(machine, "interest") and machine.json("suggest")["suggestions"]
    submit(machine, machine.json("review", *ALL_TIME), untyped=list(range(1, 13)))
    assert machine.json("profile")["traits"] == [] and machine.json("suggest")["suggestions"] == []


def test_the_files_hold_the_profile_with_its_evidence(machine):
    on_mondays(machine)
    shown = machine.json("profile")["traits"]
    assert json.loads((machine.store / "notes" / "user_model.json").read_bytes())["traits"] == shown
    page = (machine.store / "notes" / "user_model.md").read_text("utf-8")
    assert "## 常聊的事" in page and WEEKLY[0] in page


def test_a_weekly_task_is_suggested_with_its_rhythm(machine):
    on_mondays(machine)
    [found] = machine.json("suggest")["suggestions"]
    assert (found["text"], found["action"], found["frequency"]) == ("销售周报，每周一上午", "schedule", 4)
    assert found["score"] == round(4 * found["confidence"] * found["regularity"], 2)
    assert "销售周报，每周一上午" in machine.run("suggest")


@pytest.mark.parametrize("reason", ["unsure", "lapsed", "dismissed"])
def test_suggest_keeps_quiet(machine, reason):
    on_mondays(machine)
    if reason == "unsure":
        machine.run("config", "evolution.min_confidence_to_act", "1")
    elif reason == "lapsed":
        machine.now = "2026-09-30T21:00:00+08:00"
    else:
        machine.run("mark", machine.json("suggest")["suggestions"][0]["id"], "dismiss")
    assert machine.json("suggest")["suggestions"] == []


@pytest.mark.parametrize(
    ("days", "label"),
    [
        ((0, 7, 21, 28), "每周一下午"),
        ((0, 14, 28), "大约每 14 天"),
        ((0, 1, 2, 3, 4, 5, 6), "每天下午"),
        ((0, 1, 2, 3, 4, 7, 8), "每个工作日下午"),
        ((0, 31, 62, 92), "每月"),
        ((0, 3, 6, 9, 12), "大约每 3 天"),
        ((0, 1, 12, 16), ""),
        ((0, 1, 2), ""),
        ((0, 7), ""),
        ((0, 0), ""),
    ],
)
def test_rhythms(days, label):
    rhythm = rhythm_of([datetime(2026, 6, 1, 15) + timedelta(days=day) for day in days])
    assert rhythm.label == label and 0 < rhythm.regularity <= 1
