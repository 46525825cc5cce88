"""The dashboard in Chromium, on three invented weeks of one long chat. The first two are reviewed.

The tests share one store, so each changes other things than the rest, or puts them back.
"""

import json
import os
import re

import pytest

from tests.conftest import KEPT_VARIABLES
from tests.support.machine import Machine
from tests.web.conftest import serving

expect = pytest.importorskip("playwright.sync_api", reason="Playwright is not installed").expect
expect.set_options(timeout=30_000)

PRINTER, REMINDER, FRIDGE = "标签机打出白纸", "早上七点半的提醒不触发", "冷柜滴水"


@pytest.fixture(scope="module")
def florist(tmp_path_factory):
    machine = Machine(tmp_path_factory.mktemp("florist"))
    # This outlives a test's throwaway home, so it shuts the real one out itself.
    with pytest.MonkeyPatch.context() as patch:
        for name in set(os.environ) - set(KEPT_VARIABLES):
            patch.delenv(name)
        for name, value in (machine.variables() | {"TZ": "Asia/Shanghai"}).items():
            patch.setenv(name, value)
        machine.story = machine.live("messy-chat")
        machine.ids = review_as_the_key_says(machine, machine.story, "2026-07-06", "2026-07-19")
        with serving(machine) as machine.served:
            yield machine


@pytest.fixture
def visit(florist, page):
    return lambda address="": page.goto(florist.served.url + address)


def review_as_the_key_says(machine, story, *period):
    """Returns the ids of troubles and rules, by their words."""
    ids, first = {}, 0
    while (batch := machine.json("review", *period))["batch"]:
        numbers = {first + place: exchange["n"] for place, exchange in enumerate(batch["exchanges"])}
        answer = {"batch": batch["batch"]}
        for part, named, told in (
            ("troubles", "title", "status"),
            ("rules", "text", "scope"),
            ("work", "text", "state"),
        ):
            answer[part] = [
                {named: item[named], told: item[told], "turns": turns, "id": ids.get(item[named])}
                for item in story[part]
                if (turns := [numbers[turn] for turn in item["turns"] if turn in numbers])
            ]
        stored = json.loads(machine.run("review", "--submit", "-", "--json", input=json.dumps(answer)))
        for part, named in (("troubles", "title"), ("rules", "text")):
            ids |= dict(zip((item[named] for item in answer[part]), stored[part], strict=True))
        first += len(numbers)
    return ids


def press(page, name, within=None):
    with page.expect_navigation():
        (within or page).get_by_role("button", name=name, exact=True).click()


def follow(page, name, within=None):
    with page.expect_navigation():
        (within or page).get_by_role("link", name=name).first.click()


def addresses(page, selector):
    return page.locator(selector).evaluate_all("links => links.map(link => link.getAttribute('href'))")


def search(page, words):
    page.fill("#question", words)
    press(page, "搜原文")


def test_a_hit_opens_highlighted_in_a_rendered_reply_with_date_and_title_in_view(page, visit):
    visit()
    search(page, "开业花篮")
    assert "%" not in page.url
    page.locator("a.quote.assistant").last.click()
    expect(page.locator("#focus td mark")).to_have_text("开业花篮")
    expect(page.locator("#focus code")).to_have_text("价目表.xlsx")
    assert "|" not in page.locator("#focus").inner_text()
    expect(page.locator("#passage")).to_be_in_viewport()
    assert page.evaluate("scrollY") > 0
    expect(page.locator(".dateline").first).to_be_in_viewport(ratio=1)
    expect(page.locator(".dateline").first).to_contain_text(re.compile(r"7月6日.*打招呼", re.DOTALL))


def test_search_counts_and_pages_through_every_hit(florist, page, visit):
    said = [turn["text"] for session in florist.story["sessions"] for turn in session["turns"]]
    count = sum("花" in text for text in said)
    assert 20 < count <= 40
    visit()
    page.fill("#question", "花")
    press(page, "提问")
    follow(page, "看全部")
    expect(page.locator("h1")).to_contain_text(f"找到 {count} 处")
    hits = addresses(page, "a.quote")
    follow(page, "下一页")
    hits += addresses(page, "a.quote")
    assert len(set(hits)) == len(hits) == count
    search(page, "<不存在的词>")
    expect(page.get_by_text("原文里没有这些字")).to_be_visible()


def test_every_day_is_listed_with_its_own_time_and_opens_on_that_day(florist, page, visit):
    times = sorted(t["at"] for session in florist.story["sessions"] for t in session["turns"] if t["role"] == "user")
    visit("conversations")
    listed = page.locator("h2 a").all_inner_texts()
    while page.get_by_role("link", name="更早的").count():
        follow(page, "更早的")
        listed += page.locator("h2 a").all_inner_texts()
    assert listed == [f"7月{day}日" for day in sorted({int(at[8:10]) for at in times}, reverse=True)]

    visit("conversations?day=2026-07-06")
    follow(page, "后一天")
    that_day = [at[11:16] for at in times if at.startswith("2026-07-07")]
    expect(page.locator(".entry")).to_contain_text(f"{that_day[0]}–{that_day[-1]} · {len(that_day)} 轮")
    follow(page, "打招呼")
    expect(page.locator("#focus")).to_be_in_viewport()
    expect(page.locator("#focus")).to_contain_text(that_day[0])
    expect(page.locator("section:has(#focus) .dateline")).to_contain_text("7月7日")


def test_any_diary_is_made_on_request_and_its_lines_lead_to_conversations(florist, page, visit):
    visit("conversations?day=2026-07-06")
    follow(page, "这天的日记")
    follow(page, "后一天")
    expect(page.locator("article h1")).to_contain_text("2026-07-07")
    follow(page, "整周")
    for heading in ("高质量对话详单", "对话洞察"):
        lines = page.locator(f"article h2:text('{heading}') ~ ul").first.locator("> li")
        assert lines.count() == lines.filter(has=page.locator("a.source")).count() > 2
    for address in set(addresses(page, "article h2:text('对话洞察') + ul a.source")):
        assert florist.served.send(address.partition("#")[0]).status == 200
    follow(page, "看原话", page.locator("article li", has_text="做成："))
    expect(page.locator("#focus")).to_be_in_viewport()
    assert not (florist.store / "diary").exists()


def test_the_brief_is_copied_as_edited_and_a_draft_says_so(florist, page, visit):
    page.context.grant_permissions(["clipboard-read", "clipboard-write"])
    visit("?day=2026-07-08")
    follow(page, "周报")
    text = florist.json("report", "2026-07-06", "2026-07-12", "--brief")["text"]
    assert "做价目表" in text
    expect(page.locator("#brief")).to_have_value(text)
    expect(page.locator(".awaiting")).to_have_count(0)
    page.fill("#brief", f"{text}\n补一句")
    page.get_by_role("button", name="复制").click()
    expect(page.get_by_role("button", name="已复制")).to_be_visible()
    assert page.evaluate("navigator.clipboard.readText()").replace("\r", "") == f"{text}\n补一句"
    visit("brief?week=2026-07-22")
    expect(page.locator(".awaiting")).to_contain_text("草稿")


def test_a_trouble_has_one_count_on_every_page(florist, page, visit):
    [count] = [item["frequency"] for item in florist.json("recurring")["items"] if item["text"] == REMINDER]
    for week in ("06", "13", "27"):
        visit(f"?day=2026-07-{week}")
        expect(page.locator(".pain", has_text=REMINDER)).to_contain_text(f" {count} 次")
    visit("inbox")
    expect(page.locator(".entry", has_text=REMINDER)).to_contain_text(f"共 {count} 次")
    follow(page, REMINDER)
    expect(page.locator("main")).to_contain_text(f"共 {count} 次")
    expect(page.locator(".entry")).to_have_count(count)
    visit("open")
    expect(page.locator(".entry", has_text=REMINDER)).to_contain_text(f"共 {count} 次")
    visit("diaries?day=2026-07-07")
    expect(page.get_by_text("这里的次数只算到7月7日")).to_be_visible()


def test_guesses_are_told_from_reviews_and_repeated_rules_are_shown(florist, page, visit):
    visit("?day=2026-07-22")
    waiting = florist.json("review", "2026-07-20", "2026-07-26", "--status")["unreviewed"]
    expect(page.locator(".awaiting")).to_contain_text(f"{waiting} 轮对话还没整理")
    expect(page.locator(".basis.guess").first).to_have_text("推测")
    visit("?day=2026-07-15")
    expect(page.locator(".awaiting")).to_have_count(0)
    expect(page.locator(".pain", has_text=PRINTER).locator(".basis")).to_have_text("已核对")
    repeated = page.locator("#repeated li", has_text="朋友圈文案不带表情")
    expect(repeated).to_contain_text("说了 2 遍，还没写进记忆")
    follow(page, "朋友圈文案不带表情", repeated)
    expect(page.locator("a.quote")).to_have_count(2)
    page.locator("a.quote").first.click()
    expect(page.locator("#focus mark")).to_be_in_viewport()


def test_a_trouble_is_renamed_and_a_merge_is_taken_back_at_once_or_later(florist, page, visit):
    def merge():
        visit(f"merge?id={florist.ids[FRIDGE]}")
        press(page, "就是这条", page.locator(".entry", has_text=PRINTER))
        expect(page.locator(".notice")).to_contain_text("已合并")

    def titles():
        return {florist.json("show", florist.ids[title])["title"] for title in (FRIDGE, PRINTER)}

    merge()
    assert len(titles()) == 1
    press(page, "撤销")
    assert titles() == {FRIDGE, PRINTER}
    merge()
    page.go_back()
    expect(page.get_by_role("alert")).to_have_count(0)
    visit(f"show?id={florist.ids[PRINTER]}")
    press(page, "撤销上一次合并")
    assert titles() == {FRIDGE, PRINTER}

    visit(f"show?id={florist.ids[FRIDGE]}")
    page.get_by_text("改名…").click()
    page.get_by_label("新的说法").fill("冷柜<b>门封条</b>漏了")
    press(page, "保存")
    expect(page.locator("h1")).to_have_text("冷柜<b>门封条</b>漏了")
    florist.run("mark", florist.ids[FRIDGE], "rename", FRIDGE)


def test_a_proposal_is_reworded_and_neither_a_double_click_nor_back_fails(florist, page, visit):
    reworded = "配花用到百合，就写明养猫的人家别买"
    visit("inbox")
    follow(page, "查看改动", page.locator(".entry", has_text="配花里有百合时"))
    page.get_by_text("改写…").click()
    page.get_by_label("新的说法").fill(reworded)
    press(page, "保存")
    expect(page.locator(".diff ins").last).to_contain_text(reworded)
    approval = page.locator("form[action$=apply]").evaluate("form => Object.fromEntries(new FormData(form))")
    page.get_by_role("button", name="同意写入").dblclick()
    expect(page.locator(".notice")).to_contain_text("已写入")
    assert "已写入" in florist.served.act("apply", **approval).text, "the second request of a double click"
    assert (florist.path / ".workbuddy" / "MEMORY.md").read_text("utf-8").count(reworded) == 1
    page.go_back()
    expect(page.locator("h1")).to_have_text("这一条已经写进记忆了")

    follow(page, "查看变更")
    follow(page, "撤销…")
    press(page, "确认撤销")
    page.go_back()
    expect(page.locator("h1")).to_have_text("这次改动已经撤销了")


def test_what_is_finished_or_dismissed_is_listed_and_restored(florist, page, visit):
    visit("open")
    press(page, "办完了", page.locator(".entry", has_text="七夕后订千岛湖"))
    follow(page, "已了结")
    press(page, "重新打开", page.locator(".entry", has_text="七夕后订千岛湖"))
    visit("open")
    expect(page.get_by_text("七夕后订千岛湖")).to_be_visible()

    things = {"七夕海报一直生成不出来": "忽略", "称呼我阿岚": "不用记"}
    for words, button in things.items():
        visit("inbox" if button == "不用记" else f"show?id={florist.ids[words]}")
        press(page, button, page.locator(".entry", has_text=words) if button == "不用记" else None)
    visit("closed?how=dismissed")
    expect(page.locator(".entry")).to_have_count(len(things))
    for words in things:
        press(page, "恢复", page.locator(".entry", has_text=words))
    expect(page.get_by_text("这里是空的")).to_be_visible()
    assert any("称呼我阿岚" in proposal["text"] for proposal in florist.json("promote")["proposals"])


def test_every_profile_line_can_be_dismissed_and_every_inbox_item_has_a_link(florist, page, visit):
    visit("inbox")
    entries = page.locator(".entry")
    assert entries.count() == entries.filter(has=page.locator("a.quote:visible")).count() > 10
    visit("profile")
    assert entries.count() == page.get_by_role("button", name="不对").count()
    press(page, "不对", entries.filter(has_text="主要用中文"))
    expect(page.get_by_text("主要用中文")).to_have_count(0)
    assert "主要用中文" not in florist.run("profile")
    visit("closed?how=dismissed")
    press(page, "恢复", entries.filter(has_text="主要用中文"))
    assert "主要用中文" in florist.run("profile")


def test_a_review_is_dropped_and_restored(florist, page, visit):
    before = florist.json("recurring")["unreviewed"]
    visit("timeline")
    press(page, "作废", page.locator(".entry", has_text="助手整理了").first)
    assert florist.json("recurring")["unreviewed"] > before
    press(page, "恢复", page.locator(".entry", has_text="已作废"))
    assert florist.json("recurring")["unreviewed"] == before


def test_errors_give_no_command_to_type(florist, page, visit):
    for address in ("proposal?id=p00000", "undo?id=u00000", "show?id=m00000000"):
        visit(address)
        expect(page.get_by_role("alert")).to_contain_text("找不到")
        expect(page.get_by_role("alert")).not_to_contain_text("convkb")


def test_the_plan_being_read_comes_first_with_a_scale_and_today(florist, page, visit):
    florist.run("plan", "set", "花艺配色", "--units", 12, "--start", "2026-07-23", "--days", 10)
    florist.run("plan", "set", "小店记账", "--units", 8, "--start", "2026-08-10", "--days", 8)
    visit("open")
    expect(page.locator(".card:has(.progress) h2")).to_have_text(["花艺配色", "小店记账"])
    expect(page.locator(".progress").first.locator("text")).to_have_text(["0 章", "6 章", "12 章", "今天"])
    expect(page.locator(".today")).to_have_attribute("x1", "40.0%")


def test_every_page_fits_a_phone(florist, page, visit):
    page.set_viewport_size({"width": 340, "height": 700})
    pages = ("?day=2026-07-15", "open", "closed", "inbox", "conversations", "diaries", "profile", "timeline")
    for address in (*pages, "brief?week=2026-07-08", "show?id=c1", f"show?id={florist.ids[PRINTER]}"):
        assert visit(address).ok
        assert page.evaluate("document.documentElement.scrollWidth") <= 340, address
