import pytest

from tests.support.machine import message, tool
from tests.support.talk import on

DAILY = "FREQ=DAILY;BYHOUR=8;BYMINUTE=5"
MISSING = tool("Skill", 'Can not find skill: "库存汇总"', skill="库存汇总")


def run(machine, name, day, *calls, rule=DAILY, reply="已发送。"):
    about = f'```toml\nid = "{name}"\nname = "{name}"\nrrule = "{rule}"\n```'
    prompt = message("user", "照常办")
    block = prompt["content"][0]
    reminder = f"<automation_system_reminder>\n{about}\n</automation_system_reminder>"
    block["text"] = block["text"].replace("<user_info/>", reminder)
    replies = [message("assistant", reply)] if reply else []
    machine.say(f"{name}{day}", prompt, *calls, *replies, at=f"2026-07-{day:02}T08:05")


def remarks(machine, question="我有哪些自动化"):
    return {item["title"]: item["remark"] for item in machine.json("ask", question)["items"]}


@pytest.mark.parametrize(
    ("rule", "words"),
    [
        (DAILY, "每天 08:05；"),
        ("FREQ=WEEKLY;BYDAY=MO,FR;BYHOUR=17", "每周 周一、周五 17:00；"),
        ("FREQ=HOURLY;INTERVAL=5;BYDAY=MO,TU,WE,TH,FR,SA,SU", "每 5 小时；"),
        ("FREQ=MONTHLY;BYMONTHDAY=15", "每个月 15 号；"),
        ("nonsense", ""),
    ],
)
def test_a_task_is_listed_with_its_schedule_last_run_and_reply(machine, rule, words):
    run(machine, "库存早报", 30, rule=rule, reply="库存还有 128 件。")
    assert remarks(machine) == {"库存早报": f"{words}上次运行 07-30 08:05"}
    assert "128 件" in machine.run("ask", "库存早报跑了吗")


@pytest.mark.parametrize("has_talked", [False, True])
def test_an_error_behind_a_cheerful_reply_is_told_everywhere(machine, has_talked):
    for day in (28, 29, 30):
        run(machine, "库存早报", day, *MISSING, *tool("Bash", None, "sent", command="send"))
    if has_talked:
        on(machine, 29, "给中秋活动写一段海报文案", "月圆人团圆。")
    machine.run("cycle")
    page = next(machine.store.rglob("dashboard.html")).read_text("utf-8")
    for text in (machine.run("ask", "定时任务都正常吗"), machine.run("report", "week"), page):
        assert "库存早报" in text and "3 次报同一个错" in text and "库存汇总" in text
    assert not has_talked or page.index("<h1>本周") < page.index("3 次报同一个错")


def test_a_mended_error_a_retry_and_a_missing_memory_log_are_no_faults(machine):
    for day in (28, 29, 30):
        run(machine, "修好了", day, *(MISSING if day < 30 else ()), *tool("Bash", None, "sent", command="send"))
        run(machine, "重试", day, *tool("Bash", "timeout", command="send"), *tool("Bash", None, "2", command="send"))
        run(machine, "没日志", day, *tool("Read", "no such file", file_path=f"/a/memory/{day}.md"))
    assert set(remarks(machine).values()) == {"每天 08:05；上次运行 07-30 08:05"}


def test_a_task_has_stopped_when_it_is_late_by_its_own_schedule(machine):
    run(machine, "每天的", 25)
    run(machine, "每周的", 25, rule="FREQ=WEEKLY;BYDAY=SA")
    run(machine, "一次的", 25, rule="")
    run(machine, "没回复", 30, reply="")
    told = remarks(machine)
    assert [name for name, remark in told.items() if "没再运行" in remark] == ["每天的"]
    assert "1 次没跑成" in told["没回复"]


def test_one_failure_needs_no_look_once_the_task_has_run_well(machine):
    run(machine, "库存早报", 29, reply="")
    run(machine, "库存早报", 30)
    assert "没跑成" not in remarks(machine)["库存早报"]


def test_a_reply_that_mentions_automation_is_no_task(machine):
    on(machine, 29, "推荐一个记账软件", "可以试试这款，它有自动化的分类。")
    assert not machine.json("ask", "我有哪些自动化")["items"]


def test_a_trouble_with_scheduled_tasks_is_not_answered_with_the_list(machine):
    run(machine, "库存早报", 30)
    on(machine, 29, "定时任务不触发，一直没动静", "时区设错了，改成上海就好。")
    assert "时区设错了" in machine.run("ask", "定时任务不触发是什么原因")


@pytest.mark.parametrize(
    "turns", [("建一个定时任务，每天九点备份账本", "建好了。"), ("每天九点备份账本", "已创建定时任务，九点运行。")]
)
def test_a_task_that_left_no_runs_is_found_where_it_was_set_up(machine, turns):
    on(machine, 29, *turns)
    answer = machine.json("ask", "我有哪些定时任务")
    assert answer["items"][0]["sessions"] == ["day29"] and "没看到定时任务的运行记录" in answer["conclusion"]
