"""Reading conversations, diaries and plans in Chromium: what is shown is exact, and each link leads to it."""

import pytest

from convkb.pages.dashboard.file import write_dashboard
from tests.support.machine import message, tool

expect = pytest.importorskip("playwright.sync_api", reason="Playwright is not installed").expect
expect.set_options(timeout=30_000)

PHONE, DESKTOP = {"width": 360, "height": 700}, {"width": 1280, "height": 720}
EXACT = [
    r"D:\资料\_旧版\[草稿]\#1",
    r"\\nas01\共享\.backup",
    "=A1*B1*C1",
    "=单价*数量*折扣",
    "__init__.py 和 _tmp_",
    "a**2 + b**2 或 2**3**4",
    "src/**/*.py 和 lib/**/*.js",
    "f(**args, **more)",
    "rows[i](x)",
    "[***] 和 [***]",
    "C:\\临时\\",
]


def search(page, words):
    page.fill("#question", words)
    with page.expect_navigation():
        page.get_by_role("button", name="搜原文").click()


def overflow(element):
    return element.evaluate("box => box.scrollWidth - box.clientWidth")


def test_paths_and_formulas_are_exact_and_the_original_can_be_copied(machine, serve, page):
    table = "| 项 | 做法 |\n|---|---|\n| 一 | 先存<br>再关 |"
    reply = "\n".join(["**位置**如下：", *EXACT, r"[报表](E:\_存档\a.xlsx)", "", table])
    machine.say("exact", "文件都在哪", reply)
    page.context.grant_permissions(["clipboard-read", "clipboard-write"])
    page.goto(serve().url + "show?id=exact")
    shown = page.locator(".turn.assistant .words")
    assert shown.locator("p").inner_text().split("\n") == ["位置如下：", *EXACT, r"报表 (E:\_存档\a.xlsx)"]
    assert shown.locator("td").last.inner_text() == "先存\n再关"
    page.get_by_text("原文", exact=True).click()
    expect(page.get_by_label("原文")).to_be_visible()
    page.get_by_role("button", name="复制").click()
    expect(page.get_by_role("button", name="已复制")).to_be_visible()
    assert page.evaluate("navigator.clipboard.readText()").replace("\r", "") == reply
    search(page, "b**2")
    expect(page.locator("a.quote")).to_contain_text("a**2 + b**2 或 2**3**4")


def test_on_a_phone_diagrams_tables_and_the_calendar_scroll_and_do_not_shrink(machine, serve, page):
    table = "|门店" * 8 + "|\n" + "|-" * 8 + "|\n" + "|周一上午盘点仓库" * 8 + "|"
    machine.say("wide", "画个图", "```\n" + "[收货] --> " * 12 + f"\n```\n\n{table}")
    served = serve()
    page.set_viewport_size(PHONE)
    page.goto(served.url + "show?id=wide")
    for box in (page.locator("pre"), page.locator(".scrolls")):
        assert overflow(box) > 0
        assert "linear-gradient" in box.evaluate("box => getComputedStyle(box).backgroundImage")
    assert page.locator("pre").bounding_box()["height"] < 60
    assert page.locator("td").first.bounding_box()["height"] < 40
    assert overflow(page.locator("html")) <= 0
    page.goto(served.url)
    today = page.locator(".calendar a rect")
    today.evaluate("cell => scrollBy(0, cell.getBoundingClientRect().top - 300)")
    expect(today).to_be_in_viewport(ratio=0.99)
    assert today.bounding_box()["width"] >= 24
    assert overflow(page.locator("html")) <= 0


def test_the_button_that_turns_back_stays_under_the_pointer(machine, serve, page):
    for day in ("06-02", "06-20", *(f"07-{day:02}" for day in range(1, 32, 2))):
        machine.say(day, "盘点一下库存", "好的。", at=f"2026-{day}T09:00")
    served = serve()
    for size in (DESKTOP, PHONE):
        page.set_viewport_size(size)
        for address in ("", "conversations", "conversations?day=2026-07-31", "diaries", "brief?week=2026-07-31"):
            page.goto(served.url + address)
            box = page.locator(".turning .button").first.bounding_box()
            for _ in range(2):
                with page.expect_navigation():
                    page.mouse.click(box["x"] + box["width"] / 2, box["y"] + box["height"] / 2)
                assert page.locator(".turning .button").first.bounding_box() == box, (size, address)


def test_a_hit_opens_with_every_word_marked_also_in_a_tool_call(machine, serve, page):
    failing = tool("Bash", "Error: PaperJam in tray 2", command="print")
    machine.say(
        "hit", "打印对账单", "这就打印。", *failing, "失败了。", "发票先寄出去，" + "别的不急，" * 40 + "合同下周寄"
    )
    page.goto(serve().url)
    for words, marks in (("paperjam", ["PaperJam"]), ("合同 发票", ["发票", "合同"])):
        search(page, words)
        page.locator("a.quote").click()
        expect(page.locator("#focus mark")).to_have_text(marks)
        expect(page.locator("mark#passage")).to_be_in_viewport()
        assert words not in page.url and "%" not in page.url


def test_a_reply_after_midnight_leads_to_no_empty_day(machine, serve, page):
    machine.say("late", "把库存表导出来", message("assistant", "导出好了。", "2026-07-30T00:03"), at="2026-07-29T23:58")
    page.goto(serve().url + "show?id=late")
    expect(page.locator(".dateline").last).to_contain_text("7月30日")
    links = page.locator(".dateline").get_by_role("link")
    assert [link.get_attribute("href")[-10:] for link in links.all()] == ["2026-07-29"] * 2


def test_asking_in_an_empty_home_says_how_to_begin(serve, page):
    page.goto(serve().url)
    for button in ("提问", "搜原文"):
        page.fill("#question", "打印机")
        with page.expect_navigation():
            page.get_by_role("button", name=button).click()
        expect(page.get_by_role("heading", name="还没有对话")).to_be_visible()
        expect(page.get_by_text("换个说法")).to_have_count(0)


def test_an_edited_brief_outlasts_a_reload_and_is_no_longer_called_copied(machine, serve, page):
    machine.say("work", "做一份排班表", "排班表已生成。")
    page.context.grant_permissions(["clipboard-read", "clipboard-write"])
    served = serve()
    page.goto(served.url + "brief?week=2026-07-31")
    brief, made = page.locator("#brief"), page.input_value("#brief")
    page.get_by_role("button", name="复制").click()
    expect(page.get_by_role("button", name="已复制")).to_be_visible()
    brief.fill("我改过的周报")
    expect(page.get_by_role("button", name="复制", exact=True)).to_be_visible()
    page.goto(served.url + "brief?day=2026-07-31")
    expect(brief).not_to_have_value("我改过的周报")
    page.goto(served.url + "brief?week=2026-07-28")
    page.reload()
    expect(brief).to_have_value("我改过的周报")
    page.get_by_role("button", name="放弃改动").click()
    expect(brief).to_have_value(made)
    page.reload()
    expect(brief).to_have_value(made)


def test_the_line_of_what_was_talked_about_opens_that_days_conversation(machine, serve, page):
    for day in (27, 29):
        turns = ("导出的表格又乱码了", "我看看。", "还是乱码", "再试试。")
        machine.say(f"s{day}", *turns, at=f"2026-07-{day}T09:00", title="导出的表格又乱码了")
    page.goto(serve().url + "diaries?day=2026-07-29")
    page.locator("article li", has_text="聊了：").get_by_role("link").click()
    expect(page.locator(".dateline")).to_contain_text("7月29日")


def test_the_file_has_the_briefs_and_keeps_last_weeks_diary(machine, page):
    for day in (22, 27, 28, 29, 30, 31):
        written = tool("Write", file_path=f"排班表{day}.xlsx")
        machine.say(f"s{day}", f"做一份 {day} 日的排班表", *written, "排班表已生成。", at=f"2026-07-{day}T09:00")
        machine.run("report", f"2026-07-{day}")
    with machine.opened() as (store, env):
        page.goto(write_dashboard(store, env).as_uri() + "#diaries")
    page.get_by_text("日记 7月20日 – 7月26日").click()
    expect(page.get_by_role("heading", name="2026-07-20 ~ 2026-07-26")).to_be_visible()
    for label, first, last in (("7月20日", "2026-07-20", "2026-07-26"), ("7月27日", "2026-07-27", "2026-08-02")):
        page.get_by_text(f"周报 {label}").click()
        shown = page.locator("details", has_text=f"周报 {label}").locator(".brief").inner_text()
        assert shown == machine.json("report", first, last, "--brief")["text"]


def gap_at_today(card, units):
    """How many units the solid line stands above the dashed one, where the chart marks today."""
    today = float(card.locator(".today").get_attribute("x1").rstrip("%"))
    planned, actual = (
        dict(map(float, corner.split(",")) for corner in card.locator(name).get_attribute("points").split())
        for name in (".planned", ".actual")
    )
    return round((planned[max(x for x in planned if x <= today)] - actual[today]) * units / 100)


def test_every_plan_shows_with_its_remarks_and_a_chart_that_agrees_with_its_text(machine, serve, page):
    for name in ("茶经", "随园食单", "园冶", "天工开物"):
        machine.run("plan", "set", name, "--units", 10, "--start", "2026-07-27", "--days", 10)
    machine.run("plan", "set", "农政全书", "--units", 10, "--start", "2026-07-01", "--days", 10)
    machine.run("plan", "done", 3, "--plan", "茶经", "--date", "yesterday", "--remark", "好看")
    machine.run("plan", "pace", "太满了", "--plan", "茶经")
    machine.run("plan", "done", 5, "--plan", "园冶")
    machine.run("plan", "done", 6, "--plan", "天工开物")
    machine.run("plan", "remove", "天工开物", "--yes")
    machine.run("plan", "set", "天工开物", "--units", 10)
    page.goto(serve().url + "open")
    expect(page.locator(".plan")).to_have_count(5)
    for name, text, gap in (
        ("茶经", "落后 1 章", -1),
        ("园冶", "与计划一致", 0),
        ("农政全书", "落后 10 章", -10),
        ("天工开物", "进度 0/10 章", 0),
    ):
        card = page.locator(".plan", has_text=name)
        expect(card.locator("summary")).to_contain_text(text)
        assert gap_at_today(card, 10) == gap, name
    expect(page.locator(".plan q")).to_have_text(["太满了", "好看"])
