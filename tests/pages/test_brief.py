from datetime import datetime

import pytest

from convkb.judge.closings import claim_in, commit_in
from convkb.recall.question import period_of_brief
from tests.support import reviewer
from tests.support.machine import NOW, message, tool


def work(text, state, *turns):
    return {"text": text, "state": state, "turns": turns}


@pytest.fixture
def reviewed(machine, review):
    machine.say("a", "整理报销流程", "好。", "下周发到门店群", "好。", project="财务")
    machine.say("b", "会员怎么分档", "分三档。", "面单又打偏了", "调一下缩放。", project="门店", at="2026-07-30T09:00")
    machine.say("c", "帮我改简历", "好。", "会员那段经历怎么写", "这样写。", project="跳槽", at="2026-07-29T09:00")
    review(
        work=[
            work("报销流程整理成一页纸", "done", "报销"),
            work("把流程发到门店群", "next", "门店群"),
            work("会员分档方案", "doing", "会员"),
            work("改好简历", "done", "简历"),
        ],
        troubles=[{"title": "快递面单打印偏移", "status": "open", "turns": ["面单"]}],
    )
    return machine


def test_a_reviewed_week_is_told_by_project_with_evidence_only_in_json(reviewed):
    result = reviewed.invoke("report", "week", "--brief", "--project", "财务")
    assert (
        result.stdout
        == "周报 2026-07-27 ~ 2026-08-02\n【财务】\n完成：报销流程整理成一页纸\n下一步：把流程发到门店群\n"
    )
    assert not result.stderr and not (reviewed.store / "diary").exists()
    made = reviewed.json("report", "week", "--brief", "--project", "门店")
    told = [(item["part"], item["text"], item["evidence"][0]["text"]) for item in made["items"]]
    assert told == [("doing", "会员分档方案", "会员怎么分档"), ("problem", "快递面单打印偏移", "面单又打偏了")]
    assert not made["draft"]


def test_a_private_project_stays_out_with_all_that_came_up_in_it(reviewed):
    assert "简历" in reviewed.run("report", "week", "--brief")
    reviewed.run("config", "report.private_projects", "跳*")
    for options in (("week",), ("week", "--project", "跳槽"), ("yesterday",)):
        told = reviewed.run("report", *options, "--brief", "--json")
        assert "简历" not in told and "跳槽" not in told and "会员" not in told
    assert "报销" in reviewed.run("report", "week", "--brief")


def test_ask_gives_the_same_brief_and_a_dismissed_line_goes(reviewed):
    made = reviewed.json("ask", "帮我写周报")
    assert made["conclusion"] + "\n" == reviewed.run("report", "week", "--brief")
    reviewed.run("mark", next(item["id"] for item in made["items"] if "简历" in item["text"]), "dismiss")
    assert "简历" not in reviewed.run("ask", "帮我写周报")


def test_the_template_can_be_overridden(reviewed):
    (reviewed.store / "templates").mkdir()
    (reviewed.store / "templates" / "brief.txt.j2").write_text("王经理：{{ projects | length }} 个项目", "utf-8")
    assert reviewed.run("report", "week", "--brief") == "王经理：3 个项目\n"


def test_a_draft_has_claims_documents_and_commits_until_a_review_replaces_it(machine, review):
    machine.say("a", "整理报销流程", "✅ **报销流程一页纸已生成！**\n\n放在桌面。")
    machine.say("b", "汇总销售表", *tool("Write", file_path="D:\\表\\七月销售.xlsx"), "请看。")
    machine.say("c", "提交一下", *tool("Bash", None, "c", command='git commit -m "feat: export invoices"'), "好。")
    machine.say("d", "做个库存看板", "库存看板已创建完成。", "看板根本打不开，又报错了，还是不行", "抱歉，我再查查。")
    result = machine.invoke("report", "--brief")
    title, _, *lines = result.stdout.splitlines()
    assert "日报" in title and "草稿" in title and "5 轮对话还没整理" in result.stderr
    assert set(lines) == {"完成：报销流程一页纸已生成", "完成：产出 七月销售.xlsx", "完成：export invoices"}
    review()
    assert machine.run("report", "--brief") == "日报 2026-07-31\n没找到可以写的工作。\n"


def test_a_half_reviewed_brief_marks_its_guesses_and_says_what_it_left_out(reviewed):
    reviewed.say("d", "做一张门店排班表", *tool("Write", file_path="D:\\排班.xlsx"), "门店排班表已生成。")
    reviewed.say("e", "以后叫我老周", "称呼偏好已添加到 IDENTITY.md。")
    result = reviewed.invoke("report", "week", "--brief")
    assert "完成：门店排班表已生成（排班.xlsx）（推测）\n" in result.stdout and "IDENTITY" not in result.stdout
    assert result.stdout.count("（推测）") == 1 and "没做完的" in result.stderr


@pytest.mark.parametrize(
    ("folder", "heading"),
    [
        ("/work/shop", "【shop】"),
        ("/work/shop/.claude/worktrees/calm-otter", "【shop】"),
        ("/home/a/.openclaw/main", ""),
    ],
)
def test_a_heading_is_a_project(machine, folder, heading):
    turns = message("user", "整理报销流程"), message("assistant", "报销流程一页纸已生成。")
    machine.say("a", *(turn | {"cwd": folder} for turn in turns))
    assert "".join(machine.run("report", "--brief").splitlines()[1:-1]) == heading


def test_a_busy_week_keeps_to_sixteen_lines_with_every_part(machine, review):
    machine.say("a", *(turn for n in range(20) for turn in (f"第{n}号表", "好。")))
    review(work=[work(f"做表 {n}", "done" if n < 19 else "next", f"第{n}号") for n in range(20)])
    made = machine.json("report", "week", "--brief")
    assert len(made["text"].splitlines()) == 16 and "下一步：做表 19" in made["text"]
    assert len(made["items"]) + len(made["not_shown"]) == 20
    assert made["not_shown"][0]["text"] in machine.invoke("report", "week", "--brief").stderr


@pytest.mark.parametrize("options", [("--brief", "--open"), ("--brief", "--out", "x"), ("--project", "x")])
def test_options_that_do_not_go_together_are_refused(machine, options):
    assert machine.invoke("report", *options).exit_code == 2


@pytest.mark.parametrize(
    ("question", "first_day"),
    [
        ("帮我写周报", "2026-07-27"),
        ("写一下上周的周报吧", "2026-07-20"),
        ("帮我写上周周报", "2026-07-20"),
        ("把上周的事总结成周报", "2026-07-20"),
        ("生成日报", "2026-07-31"),
        ("帮我写昨天的工作日报", "2026-07-30"),
        ("write my weekly report for last week", "2026-07-20"),
        ("周报", "2026-07-27"),
        ("周报用什么格式", None),
        ("上周写周报卡在哪", None),
    ],
)
def test_only_a_request_for_a_report_is_one(question, first_day):
    period = period_of_brief(question, datetime.fromisoformat(NOW))
    assert (period and str(period.first_day)) == first_day


@pytest.mark.parametrize(
    "reply",
    [
        "✅ 任务已完成！",
        "整理好了，一共三步，先拍发票",
        "库存看板创建完成了吗？",
        "库存看板已创建，但无法打开",
        "如果库存看板已创建，请刷新",
    ],
)
def test_a_vague_or_hedged_statement_claims_nothing(reply):
    assert claim_in(reply) == ""


def test_a_commit_gives_its_subject_unless_it_is_a_chore():
    assert commit_in("git commit -m \"$(cat <<'EOF'\nfix: round totals\n\nMore.\nEOF\n)\"") == "round totals"
    assert commit_in('git commit -m "Backup 2026-07-31"') == ""


def test_what_was_given_up_overtaken_or_only_about_the_assistant_is_left_out(machine):
    said = ["做个库存看板", "看板写不进数据", "看板能用了", "抓一下竞品价格", "竞品先不抓了", "你话太多，以后先说结论"]
    machine.say("a", *(text for turn in said for text in (turn, "好的。")))
    reviewer.review(
        machine,
        [
            {"title": "看板写不进数据", "turns": ["写不进"], "status": "open"},
            {"title": "助手回答太长", "turns": ["话太多"], "status": "open", "minor": True},
        ],
        [{"text": "先说结论", "turns": ["话太多"]}],
        [
            {"text": "做出库存看板", "turns": ["看板"], "state": "done"},
            {"text": "抓竞品价格", "turns": ["竞品"], "state": "dropped"},
        ],
    )
    assert [item["text"] for item in machine.json("report", "week", "--brief")["items"]] == ["做出库存看板"]


def test_work_that_ended_after_the_week_was_under_way_in_it(machine):
    machine.say("a", "备齐年报材料", "好的。", at="2026-07-25T09:00")
    machine.say("b", "年报交了", "好的。", at="2026-07-30T09:00")
    reviewer.review(machine, work=[{"text": "年报", "turns": ["年报"], "state": "done"}])
    told = [machine.json("report", week, "--brief")["items"][0] for week in ("上周", "week")]
    assert [(item["part"], item["text"]) for item in told] == [("doing", "年报"), ("done", "年报")]
