"""The dashboard in real headless Chromium."""

import pytest

from convkb.pages.dashboard.file import write_dashboard

expect = pytest.importorskip("playwright.sync_api", reason="Playwright is not installed").expect
expect.set_options(timeout=30_000)

MARKUP = "<script>document.title='ran'</script><img src=x onerror=\"document.title='ran'\">"


def test_asking_by_keyboard_and_opening_a_quote(machine, serve, page):
    filler = [f"第 {number} 句闲话" for number in range(60)]
    machine.say("long", *filler, "仓库的门禁卡放在前台第二个抽屉里", "知道了。", *filler)
    page.goto(serve().url)
    page.keyboard.press("/")
    page.keyboard.insert_text("门禁卡放在哪")
    page.keyboard.press("Enter")
    quote = page.locator("a.quote", has_text="前台第二个抽屉")
    expect(quote).to_be_visible()
    assert "%" not in page.url, "a question stays out of the browser's history"

    quote.press("Enter")
    expect(page.locator("#focus")).to_contain_text("仓库的门禁卡放在前台第二个抽屉里")
    expect(page.locator("#focus")).to_be_in_viewport()
    page.get_by_text("看更早的").click()
    expect(page.locator(".turn").first).to_contain_text("第 0 句闲话")


def test_dismissing_keeps_the_place_and_can_be_undone(machine, serve, page):
    things = ("交水费", "订会议室", "寄合同", "换滤芯", "取快递", "续保险", "修台灯", "报税", "洗车", "买墨盒")
    for thing in things:
        machine.run("note", "todo", f"记得{thing}")
    page.goto(serve().url + "open")
    entry = page.locator(".entry").nth(8)
    words = entry.locator("q").inner_text()
    entry.get_by_role("button", name="忽略").click()
    expect(page.locator(".notice")).to_contain_text("已忽略")
    expect(page.locator(".entry:focus")).to_be_in_viewport()
    assert page.evaluate("scrollY") > 0
    expect(page.get_by_text(words)).to_have_count(0)
    assert machine.rows("SELECT quote FROM read_insights WHERE status = 'dismissed'") == [(words,)]

    page.get_by_role("button", name="撤销").click()
    expect(page.get_by_text(words)).to_be_visible()
    page.get_by_role("button", name="关闭").click()
    expect(page.locator(".notice")).to_be_hidden()


def test_a_proposal_is_written_only_after_its_diff_and_undone_exactly(machine, serve, page):
    machine.say("rule", "记住，以后合同都要先给法务看一遍再寄出", "好的。")
    served = serve()
    memory = machine.path / machine.json("promote")["proposals"][0]["target"]
    memory.parent.mkdir(parents=True, exist_ok=True)
    before = "- 公章在保险柜里\r\n".encode()
    memory.write_bytes(before)

    page.goto(served.url + "inbox")
    page.get_by_text("查看改动").click()
    expect(page.locator(".diff ins")).to_contain_text("先给法务看一遍")
    assert memory.read_bytes() == before
    page.get_by_role("button", name="同意写入").click()
    expect(page.locator(".notice")).to_contain_text("已写入")
    assert "先给法务看一遍" in memory.read_text("utf-8")
    page.get_by_role("button", name="撤销").click()
    expect(page.locator(".notice")).to_contain_text("已撤销")
    assert memory.read_bytes() == before


def test_new_turns_arrive_without_losing_what_is_being_typed(machine, serve, page):
    served = serve()
    page.goto(served.url)
    expect(page.get_by_role("heading", name="还没有对话")).to_be_visible()
    page.fill("#question", "写到一半")
    machine.say("fresh", "帮我排一下下周的值班表", title="值班表")
    page.get_by_role("link", name="值班表", exact=True).last.wait_for()
    expect(page.locator("#question")).to_have_value("写到一半")

    page.goto(served.url + "show?id=fresh")
    machine.say("fresh", "帮我排一下下周的值班表", "周一小王，周二小李。", title="值班表")
    page.evaluate("follow()")  # its timer was waited for above
    expect(page.locator(".turn.assistant")).to_contain_text("周一小王")

    served.process.kill()
    page.evaluate("follow()")
    expect(page.get_by_text("已断开")).to_be_visible()


def test_markup_from_a_transcript_is_text_everywhere(machine, serve, page):
    machine.say("html", f"记得提醒我明天检查网页 {MARKUP}", MARKUP, title=MARKUP)
    machine.run("report", "today")
    with machine.opened() as (store, env):
        file = write_dashboard(store, env)
    served = serve()
    for address in (
        *(served.url + name for name in ("", "conversations", "diaries", "show?id=html&at=9-30")),
        file.as_uri(),
    ):
        page.goto(address)
        assert "<script>document" in page.locator("main").inner_text(), address
        assert page.locator("main script, main img").count() == 0
        assert page.title() == "convkb 看板"


def test_long_words_fit_a_narrow_window_and_the_file_needs_no_server(machine, serve, page):
    machine.say("wide", "记得提醒我明天看 " + "x" * 300, "|" + "很宽的一列|" * 20 + "\n|" + "-|" * 20, title="y" * 200)
    machine.run("report", "today")
    served = serve()
    page.set_viewport_size({"width": 340, "height": 700})
    for name in ("", "open", "conversations", "diaries", "show?id=wide"):
        assert page.goto(served.url + name).ok
        assert page.evaluate("document.documentElement.scrollWidth") <= 340, name

    with machine.opened() as (store, env):
        page.goto(write_dashboard(store, env).as_uri())
    expect(page.get_by_text("活跃日历")).to_be_visible()
    page.get_by_role("link", name="日记").click()
    expect(page.get_by_text("每天和每周的纪要")).to_be_visible()
    expect(page.get_by_text("活跃日历")).to_be_hidden()
    paper = "getComputedStyle(document.body).backgroundColor"
    light = page.evaluate(paper)
    page.emulate_media(color_scheme="dark")
    assert page.evaluate(paper) != light
