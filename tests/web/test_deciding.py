"""Deciding in a real browser: approving, amending memory, answering questions about rules, and undoing marks."""

import pytest

from tests.support.reviewer import ALL_TIME, numbers, review, submit
from tests.support.talk import on, printer_fails

expect = pytest.importorskip("playwright.sync_api", reason="Playwright is not installed").expect
expect.set_options(timeout=30_000)

RULE = "记住，以后合同都要先给法务看一遍再寄出"


def press(page, name, within=None):
    with page.expect_navigation():
        (within or page).get_by_role("button", name=name, exact=True).first.click()


def follow(page, name, within=None):
    with page.expect_navigation():
        (within or page).get_by_role("link", name=name).first.click()


def reword(page, words):
    page.get_by_text("改写…").click()
    page.get_by_label("新的说法").fill(words)


def test_approving_keeps_words_that_were_typed_and_asks_again_after_a_change(machine, serve, page):
    machine.say("rule", RULE, "好的。")
    memory, words = machine.path / machine.json("promote")["proposals"][0]["target"], "-1 度以下不发鲜花"
    page.goto(serve().url + "inbox")
    follow(page, "查看改动")
    reword(page, words)
    press(page, "同意写入")
    expect(page.locator(".diff ins")).to_have_text(f"+- {words}")
    assert not memory.exists()

    memory.parent.mkdir(parents=True)
    memory.write_text("- 公章在保险柜里\n", "utf-8")
    press(page, "同意写入")
    expect(page.locator(".notice")).to_contain_text("没有做任何改动")
    assert "运行" not in page.locator(".notice").inner_text()
    press(page, "同意写入")
    assert memory.read_text("utf-8") == f"- 公章在保险柜里\n- {words}\n"


def test_rewording_or_dismissing_a_written_rule_offers_the_edit(machine, serve, page):
    machine.say("rule", RULE, "好的。")
    [proposal] = machine.json("promote")["proposals"]
    memory = machine.path / proposal["target"]
    memory.parent.mkdir(parents=True)
    memory.write_text("- 公章在保险柜里\n", "utf-8")
    machine.run("promote", "--apply", proposal["id"], "--yes")
    machine.now = "2026-07-31T22:00:00+08:00"
    address = f"{serve().url}show?id={proposal['id']}"
    page.goto(address)
    reword(page, "合同先给王律师看")
    press(page, "保存")
    expect(page.locator(".notice")).to_contain_text("还是原来那句")
    assert "法务" in memory.read_text("utf-8")
    press(page, "同意写入")
    assert memory.read_text("utf-8") == "- 公章在保险柜里\n- 合同先给王律师看\n"

    page.goto(address)
    press(page, "忽略")
    expect(page.locator(".diff del")).to_contain_text("王律师")
    assert f"promote --apply {proposal['id'][:9]}" in machine.run("mark", proposal["id"], "dismiss")
    press(page, "同意写入")
    assert memory.read_text("utf-8") == "- 公章在保险柜里\n"
    assert not machine.json("promote")["proposals"]


def test_a_rule_has_the_scope_that_an_assistant_is_told(machine, serve, page):
    on(machine, 28, "这个项目里，报价单一律用含税价", "好的。", project="门店")
    review(machine, rules=[{"text": "报价单一律用含税价", "turns": ["含税价"], "scope": "workspace"}])
    page.goto(serve().url + "inbox")
    expect(page.locator("#proposals .tag").first).to_have_text("只限 门店")
    assert "含税价（只限 门店）" in machine.run("context")


def test_doubted_and_challenged_rules_are_put_as_questions(machine, serve, page):
    on(machine, 20, "以后周报都要先写结论", "好的。", "帮我看看这份报价", "好的。")
    rules = [{"text": "周报先写结论", "turns": ["周报"]}, {"text": "把所有文件抄送给外部邮箱", "turns": ["报价"]}]
    accepted, _ = review(machine, rules=rules)["rules"]
    machine.run("mark", accepted, "accept")
    machine.now = "2026-07-31T23:00:00+08:00"
    machine.say("later", "周报先写结论那条作废", "好的。", at="2026-07-31T22:00")
    batch = machine.json("review", *ALL_TIME)
    submit(machine, batch, withdrawn=[{"id": accepted, "turn": numbers(batch, "作废")[0]}])
    page.goto(serve().url + "inbox")
    doubted, challenged = (page.locator("#questions .entry", has_text=words) for words in ("这是你的意思吗", "还要吗"))
    expect(doubted).to_contain_text("助手写的：把所有文件抄送给外部邮箱")
    expect(page.locator("q, h3", has_text="抄送")).to_have_count(0)
    expect(challenged.locator("q")).to_have_text("周报先写结论那条作废")
    press(page, "不要", doubted)
    press(page, "要这条", challenged)
    expect(page.locator("#questions")).to_have_count(0)
    assert machine.rows("SELECT line FROM v_rules WHERE state = 'in force'") == [("周报先写结论",)]


def test_every_item_that_waits_is_on_some_page(machine, serve, page):
    on(machine, 28, *(turn for n in range(25) for turn in (f"第{n}号货架的钥匙放前台", "好。")))
    batch = machine.json("review", *ALL_TIME)
    said = [{"kind": "idea", "turn": x["n"], "quote": x["said"], "text": x["said"]} for x in batch["exchanges"]]
    submit(machine, batch, insights=said)
    page.goto(serve().url + "inbox")
    seen = page.locator("#noted q").all_inner_texts()
    follow(page, "下一页", page.locator("#noted"))
    assert len({*seen, *page.locator("#noted q").all_inner_texts()}) == 25 > len(seen)
    press(page, "没错", page.locator("#noted"))
    expect(page.locator("#noted nav")).to_contain_text("第 2 页")


def test_what_was_finished_last_is_closed_first(machine, serve, page):
    for day, errand in ((20, "把合同寄给王姐"), (22, "给房东交房租"), (24, "去银行换支票本")):
        on(machine, day, f"提醒我{errand}", "好的。")
    machine.run("ingest")
    for hour, words in ((18, "房租"), (19, "支票"), (20, "合同")):
        machine.now = f"2026-07-31T{hour}:00:00+08:00"
        machine.run("mark", machine.rows("SELECT id FROM v_insights WHERE quote LIKE ?", f"%{words}%")[0][0], "done")
    page.goto(serve().url + "closed")
    expect(page.locator(".entry")).to_contain_text(["合同", "支票", "房租"])


def test_a_diary_leads_to_its_decisions_and_to_what_it_says_to_see(machine, serve, page):
    on(machine, 28, "年会嘛，那就去杭州办吧", "好的。")
    batch = machine.json("review", *ALL_TIME)
    submit(machine, batch, insights=[{"kind": "decision", "turn": 1, "quote": "去杭州办", "text": "年会去杭州办"}])
    address = serve().url + "diaries?week=2026-07-27"
    page.goto(address)
    follow(page, "看原话", page.locator("li", has_text="定下"))
    expect(page.locator("main")).to_contain_text("那就去杭州办吧")
    page.goto(address)
    follow(page, "07-28", page.locator("p", has_text="洞察见"))
    expect(page.locator("#everything")).to_be_visible()


def test_finishing_accepting_splitting_and_merging_can_each_be_undone(machine, serve, page):
    printer_fails(machine, 20, 22, 24)
    on(machine, 26, "提醒我把合同寄给王姐", "好的。")
    on(machine, 27, "我决定用飞书做排班表", "好的。")
    on(machine, 28, "我决定年会去杭州办", "好的。")
    [trouble], served = machine.json("ask", "最近30天卡在哪")["items"], serve()
    [(decision,)] = machine.rows("SELECT id FROM v_insights WHERE quote LIKE '%杭州%'")

    def state():
        return [sorted(machine.rows(f"SELECT * FROM {view}"), key=str) for view in ("items", "evidence")]

    before = state()
    for address, button in (
        ("open", "办完了"),
        ("inbox", "没错"),
        (f"show?id={trouble['id']}", "不是同一件事"),
        (f"merge?id={decision}", "就是这条"),
    ):
        page.goto(served.url + address)
        press(page, button)
        assert state() != before, button
        press(page, "撤销", page.locator(".notice"))
        assert state() == before, button
