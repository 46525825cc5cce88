"""The money page and suggested links. Expected figures were worked out from the files, not by the reader."""

import re
import shutil
from datetime import date

import pytest

from convkb.pages.vault_links import suggested_links
from convkb.store.connection import Store
from convkb.text.times import Period
from tests.support.machine import FIXTURES

HEADER = "日期,收/支,分类,金额,账户,备注\n"


@pytest.fixture
def vault(machine):
    vault = machine.path / "我的库"
    shutil.copytree(FIXTURES / "ledger" / "snapshots", vault / "资产" / "总览" / "资产快照")
    (vault / "账本").mkdir()
    shutil.copy(FIXTURES / "ledger" / "bills" / "own-chinese.csv", vault / "账本")
    machine.run("config", "obsidian.vault", vault)
    machine.run("config", "money.ledger_folder", vault / "账本")
    machine.now = "2026-01-18T21:00:00+08:00"
    return vault


def note(path, text="x"):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text, "utf-8")


def links(machine, first, last=None):
    with machine.opened() as (store, env):
        found = suggested_links(
            store, env, Period.of_days(date(2026, 1, first), date(2026, 1, last or first), env.zone)
        )
    assert all(link.target.is_file() for link in found)
    return [(link.target.name, link.reason) for link in found]


def quotes(said):
    return [each["quote"] for each in said]


def test_nothing_is_written_or_linked_until_it_is_set_up(machine):
    assert "money.ledger_folder" in machine.run("money")
    assert links(machine, 18) == []
    (machine.path / "vault").mkdir()
    machine.run("config", "obsidian.vault", machine.path / "vault")
    assert machine.json("money")["set_up"] is False
    assert not list(machine.path.rglob("money.md"))


def test_figures_are_exact_and_currencies_stay_apart(machine, vault):
    machine.say("a", "昨天买鞋花了 899 元", "记下了。", at="2026-01-16T09:00")
    result = machine.json("money")
    assert [(each["currency"], each["net"]) for each in result["net_worth"]] == [
        ("CNY", "60749.50"),
        ("USD", "3150.00"),
    ]
    # 4 + 4 + 3500 + 260.30 - 60.10: no transfer, and no shoes.
    assert [(each["currency"], each["spent"]) for each in result["totals"]] == [("CNY", "3708.20"), ("USD", "20.00")]
    assert [week["spent"] for week in result["weeks"]] == ["3508.00", "200.20", "20.00"]
    receipts = {each["account"]: each["receipt"]["place"]["line"] for each in result["changes"] if each["receipt"]}
    assert receipts == {"余额宝": 6}
    text = (vault / "convkb" / "notes" / "money.md").read_text("utf-8")
    assert re.findall("^## (.*)", text, re.M) == [
        "资产净值",
        "消费趋势",
        "本周资产变动",
        "待办待处理",
        "关键信号",
        "日记关联",
    ]
    assert "净值 **+2,649.00 CNY**" in text


def test_signals_from_conversation(machine, vault):
    said = [
        "台灯花了 260 块",
        "买鞋花了 899 元",
        "灯泡坏了，商家答应退款 60.1 元",
        "耳机花了 3500 元，客服答应退款 120 元",
    ]
    for number, text in enumerate(said):
        machine.say(f"s{number}", text, "好的。", at=f"2026-01-14T1{number}:00")
    machine.run("note", "todo", "周五前还信用卡")
    machine.run("note", "todo", "给猫剪指甲")
    result = machine.json("money")
    assert quotes(result["unrecorded"]) == [said[1]]
    assert [(each["quote"], each["amount"]) for each in result["refunds_awaited"]] == [(said[3], "120")]
    assert quotes(result["todos"]) == ["周五前还信用卡"]

    machine.run("mark", result["unrecorded"][0]["id"], "done")
    note(vault / "账本" / "二月.csv", HEADER + "2026-02-08,退款,购物,120,现金,耳机\n")
    machine.now = "2026-02-09T09:00:00+08:00"
    assert [machine.json("money")[name] for name in ("unrecorded", "refunds_awaited")] == [[], []]


def test_a_row_bears_out_an_amount_only_within_three_days(machine, vault):
    note(vault / "账本" / "补记.csv", HEADER + "2026-01-11,支出,购物,77,现金,\n2026-01-10,支出,购物,88,现金,\n")
    for number, text in enumerate(["雨伞花了 77 元", "水杯花了 88 元"]):
        machine.say(f"s{number}", text, "好的。", at=f"2026-01-14T1{number}:00")
    assert quotes(machine.json("money")["unrecorded"]) == ["水杯花了 88 元"]


def test_a_refund_keeps_one_promise_and_one_without_an_amount_is_known_by_its_subject(machine, vault):
    for number, text in enumerate(
        ["灯泡坏了，商家答应退款 60.1 元", "雨伞漏水，商家答应退款 60.1 元", "灯泡的事商家答应退款了"]
    ):
        machine.say(f"s{number}", text, "好的。", at=f"2026-01-14T1{number}:00")
    assert quotes(machine.json("money")["refunds_awaited"]) == ["雨伞漏水，商家答应退款 60.1 元"]


def test_unusual_spending_is_shown_and_cells_stay_text(machine, vault):
    rows = [f"2026-01-0{day},支出,[[餐饮]],30,现金,午饭\n" for day in range(1, 7)]
    note(vault / "账本" / "饭.csv", HEADER + "".join(rows) + "2026-01-15,支出,[[餐饮]],900,现金,<b>请客</b> #大餐\n")
    assert "比平时高很多：2026-01-15 <b>请客</b> #大餐 900.00 CNY，同类支出一般是 30.00" in machine.run("money")
    text = (vault / "convkb" / "notes" / "money.md").read_text("utf-8")
    assert "<b>" not in text
    assert "[[餐饮" not in text


def test_what_cannot_be_read_is_named_and_the_figures_are_called_incomplete(machine, vault):
    note(vault / "账本" / "坏.csv", HEADER + "2026-01-15,支出,餐饮,三十多,现金,午饭\n")
    machine.run("config", "money.snapshot_folder", "写错了")
    shown = machine.run("money")
    assert all(part in shown for part in ("数字不完整", "坏.csv 第 2 行", "写错了", "3,708.20"))


def test_snapshots_inside_the_ledger_folder_are_not_spending(machine, vault):
    note(vault / "资产" / "总览" / "资产快照" / "旧.csv", "日期,账户,金额\n2026-01-04,现金,500\n")
    machine.run("config", "money.ledger_folder", vault / "资产")
    assert [machine.json("money")[name] for name in ("totals", "problems")] == [[], []]


def test_every_link_resolves_and_nothing_else_in_the_vault_changes(machine, vault):
    machine.say("a", "台灯花了 260 块", "好的。", at="2026-01-14T10:00")
    machine.say("b", "买鞋花了 899 元", "好的。", at="2026-01-15T10:00")
    note(vault / "日记" / "2026-01-14.md")
    before = {path: path.read_bytes() for path in vault.rglob("*") if path.is_file()}
    for call in (("report", "2026-01-14"), ("report", "2026-01-18"), ("report", "week"), ("money",)):
        machine.run(*call)
    ours = vault / "convkb"
    assert {
        path: path.read_bytes() for path in vault.rglob("*") if path.is_file() and ours not in path.parents
    } == before
    targets = {name for path in ours.rglob("*.md") for name in re.findall(r"\[\[([^|\]]+)", path.read_text("utf-8"))}
    assert {
        "日记/2026-01-14",
        "账本/own-chinese.csv",
        "资产/总览/资产快照/2026-01-11",
        "convkb/diary/2026-01-14",
    } <= targets
    assert all((vault / name).is_file() or (vault / f"{name}.md").is_file() for name in targets)


def test_money_links_and_their_reasons(machine, vault):
    machine.say("a", "前天转了2000元去理财", "好的。", at="2026-01-14T10:00")
    for name in ("日记/2026-01-14.md", "a#b/2026-01-14.md", ".trash/2026-01-14.md"):
        note(vault / name)
    said, row, weeks = (
        "2026-01-14 说的「前天转了2000元去理财」",
        "2026-01-12 转入余额宝 2,000.00 CNY",
        "2026-01-11 ~ 2026-01-18",
    )
    assert links(machine, 14) == [
        ("2026-01-14.md", "同一天（2026-01-14）你自己的笔记"),
        ("own-chinese.csv", "账本里有 2026-01-14 的 1 笔记录"),
        ("own-chinese.csv", f"{said}对应账本里的 {row}，own-chinese.csv 第 6 行"),
        ("2026-01-18.csv", f"{said}走的是招商银行，这个账户在 {weeks} 共变动 -4,200.25 CNY"),
        ("2026-01-18.csv", f"{said}走的是余额宝，这个账户在 {weeks} 共变动 +2,000.00 CNY"),
    ]
    assert ("2026-01-18.csv", "同一天（2026-01-18）的资产快照") in links(machine, 18)

    def has_receipt(*days):
        return any("余额宝" in reason and "第 6 行" in reason for _, reason in links(machine, *days))

    assert (has_receipt(18), has_receipt(20), has_receipt(19, 25)) == (True, False, True)


def test_a_lesson_links_both_ways_and_a_week_looks_further_back(machine, vault):
    machine.run("note", "lesson", "签租房合同要核对押金条款", "--date", "2026-01-02")
    for day in (9, 28):
        machine.say(f"s{day}", "帮我核对这份租房合同的押金条款", "合同的押金条款没问题。", at=f"2026-01-{day:02}T10:00")
    machine.say("other", "推荐一部纪录片", "《地球脉动》。", at="2026-01-08T10:00")
    machine.now = "2026-01-31T21:00:00+08:00"

    def lessons(*days):
        return [name for name, reason in links(machine, *days) if "经验" in reason]

    assert lessons(9) == []  # there is no diary to link to yet
    for day in (2, 8, 9):
        note(vault / "convkb" / "diary" / f"2026-01-{day:02}.md")
    assert (lessons(2), lessons(8), lessons(9)) == (["2026-01-09.md"], [], ["2026-01-02.md"])
    assert (lessons(28), lessons(25, 31)) == ([], ["2026-01-02.md"])


def test_while_another_process_writes_money_and_plan_answer_without_their_pages(machine, monkeypatch):
    monkeypatch.setattr("convkb.upkeep.catch_up._PATIENCE_SECONDS", 0.05)
    (machine.path / "bills").mkdir()
    machine.run("config", "money.ledger_folder", "~/bills")
    machine.run("plan", "set", "国富论", "--units", 24)
    machine.say("new", "刚说的话")
    with Store(machine.store) as other, other.locked():
        money, plan = machine.json("money"), machine.json("plan")
    assert money["stale"] and money["page"] is None
    assert plan["stale"] and plan["pages"] == [] and len(plan["plans"]) == 1
