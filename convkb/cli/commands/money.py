from convkb.cli.base import Help, caught_up, define, environment, json_option
from convkb.cli.output import say, say_json, warn_of_edits
from convkb.language import tr
from convkb.money.books import is_set_up, read_books
from convkb.money.overview import overview
from convkb.pages.life_pages import write_money_page
from convkb.pages.markdown import plain
from convkb.pages.money_page import money_json, money_page


@define(
    "money",
    Help(
        "资产净值、消费趋势和值得留意的账目，写入 notes/money.md。\n"
        "读取你的账本、微信、支付宝、京东、美团和银行导出的账单，以及资产快照。这些文件只读不改。",
        "Net worth, spending and what needs a look, written to notes/money.md.\n"
        "Reads your ledgers, bills from payment apps, shops and banks, and asset snapshots. They are never changed.",
    ),
    "convkb config money.ledger_folder ~/账本",
    "convkb money",
)
@json_option
def command(as_json: bool) -> None:
    if not is_set_up(environment()):
        _explain(as_json)
        return
    with caught_up() as (store, env, stale):
        view = overview(store, env, read_books(env))
        body = money_page(env, view)
        written = None if stale else write_money_page(store, env, body)
    if as_json:
        say_json({"set_up": True, "page": str(written.path) if written else None} | money_json(view), stale)
    else:
        for line in filter(None, plain(body).splitlines()[1:]):
            say(f"\n{line.lstrip('# ')}" if line.startswith("#") else line, bold=line.startswith("#"))
        if written:
            say(tr(f"\n已写到 {written.path}", f"\nWritten to {written.path}"), dim=True)
    warn_of_edits([written])


def _explain(as_json: bool) -> None:
    if as_json:
        say_json({"set_up": False, "page": None})
        return
    say(
        tr(
            "还没有设置账本。把自己的账本或微信、支付宝、京东、美团、银行导出的账单放进一个文件夹，然后运行：\n"
            "  convkb config money.ledger_folder 文件夹\n"
            "资产快照默认放在 Obsidian 库（obsidian.vault）的 资产/总览/资产快照 里，"
            "也可以用 money.snapshot_folder 指定。",
            "No ledger is set up. Put ledgers (CSV or Excel) or bills from apps, shops and banks in a folder and run:\n"
            "  convkb config money.ledger_folder FOLDER\n"
            "Asset snapshots are read from money.snapshot_folder, by default a folder of your obsidian.vault.",
        )
    )
