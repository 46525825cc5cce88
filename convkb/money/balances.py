"""The balances in one table of accounts: which rows are debts, and which only add up others."""

import re
from collections.abc import Sequence
from datetime import date
from typing import NamedTuple

from convkb.language import tr
from convkb.money.amounts import AmountColumns, column_label, is_amount
from convkb.money.currencies import DEFAULT_CURRENCY
from convkb.money.dates import DateColumn
from convkb.money.model import Balance, Problem, Unreadable, quoted
from convkb.money.table import Columns, Row, Section, columns_named, is_total, label

_NAMES = {
    "account": "账户 帐户 账户名称 账户名 资产名称 资产项目 负债项目 名称 项目 科目 平台 account accountname name item "
    "资产 负债 asset assets liability liabilities",
    "amount": "金额 余额 当前余额 账户余额 当前金额 市值 当前市值 价值 估值 amount balance value marketvalue",
    "owned": "资产 资产金额 assets asset",
    "owed": "负债 负债金额 欠款 待还 待还金额 liabilities liability debt owed",
    "kind": "资产负债 性质 类型 type kind",
    "category": "类别 分类 category",
    "currency": "币种 货币 币别 currency ccy",
    "date": "日期 快照日期 统计日期 date",
    "note": "备注 说明 note notes",
}
_DEBT = re.compile(
    "负债|债务|信用卡|花呗|借呗|白条|月付|微粒贷|[房车网]贷|消费贷|贷款|按揭|欠|借款|借入|应付|待还"
    "|liabilit|debt|creditcard|loan|mortgage|payable|overdraft"
)
_NOT_DEBT = re.compile(
    "借出|借给|欠我|应收|溢缴|资产[与和及]?负债|assets(and)?liabilit|receivable|lent|loanto|debtfund"
)
_GROUP = re.compile("(?:流动|固定|投资|金融|短期|长期)?(?:资产|负债)类?|assets|liabilities|debts")
_NET_WORTH = re.compile("净资产|资产净值|networth|netassets")


class BalanceRow(NamedTuple):
    day: date | None  # None where the table has no date column
    balance: Balance
    is_net_worth: bool = False  # stated by the person, to check the sum against


def balance_columns(cells: Sequence[str]) -> Columns:
    columns = columns_named([column_label(cell) for cell in cells], _NAMES)
    has_amount = columns.keys() & {"amount", "owned", "owed"}
    if "amount" in columns:
        columns.pop("owned", None)
    return columns if "account" in columns and has_amount and not any(map(is_amount, cells)) else {}


def read_balances(section: Section, headings: tuple[str, ...], problems: list[Problem]) -> list[BalanceRow]:
    amounts = AmountColumns(section, ("amount", "owned", "owed"), DEFAULT_CURRENCY, headings)
    dates = DateColumn(section.column("date"))
    account_header = section.header.cells[section.columns["account"]]
    captions = [*headings, *(row.cells[0] for row in section.above[-1:]), account_header]
    under_debts = any(map(_is_debt, captions))
    kind = ""
    lines: list[BalanceRow] = []
    for row in section.rows:
        account = section.cell(row, "account")
        names = [section.cell(row, role) for role in ("account", "kind", "category", "date")]
        kind = section.cell(row, "kind") + section.cell(row, "category") or kind * _leaves_kind_to_first_row(section)
        try:
            amounts.check_single()
            if any(is_total(name) for name in names):
                if _NET_WORTH.search(label(account)) and is_amount(section.cell(row, "amount")):
                    stated = Balance(account, *amounts.read(row, "amount"), section.place_of(row))
                    lines.append(BalanceRow(lines[-1].day if lines else None, stated, is_net_worth=True))
                continue
            if _is_subheading(section, row, amounts):
                if re.search("资产|负债|asset|liabilit|debt", title := label("".join(row.cells))):
                    under_debts = _is_debt(title)
                elif len(row.cells) > 1 and re.fullmatch(r"\w{1,12}(?<!类)", account):
                    problems.append(_without_amount(account).at(section.place_of(row))._replace(left_out=False))
                continue
            section.check_width(row, amounts.roles)
            _check_complete(section, row, amounts)
            day = dates.read(section.cell(row, "date")).date() if "date" in section.columns else None
            is_debt = not re.fullmatch("资产|assets?", label(kind)) and (
                under_debts or _is_debt(kind) or _is_debt(account)
            )
            for role in amounts.filled(row):
                amount, unit = amounts.read(row, role)
                owed = role == "owed" or (role == "amount" and is_debt)
                lines.append(
                    BalanceRow(day, Balance(account, -abs(amount) if owed else amount, unit, section.place_of(row)))
                )
        except Unreadable as error:
            problems.append(error.at(section.place_of(row)))
    return lines


def _is_debt(name: str) -> bool:
    # The remark in 招行（信用卡） counts too.
    words = label(re.sub(r"\W", "", name))
    return bool(_DEBT.search(words)) and not _NOT_DEBT.search(words)


def _leaves_kind_to_first_row(section: Section) -> bool:
    """Return whether the kind stands in the first column, where one 负债 speaks for the empty cells below it."""
    return 0 in (section.columns.get("kind"), section.columns.get("category"))


def _is_subheading(section: Section, row: Row, amounts: AmountColumns) -> bool:
    filled = [cell for cell in row.cells if cell]
    if _GROUP.fullmatch(label(section.cell(row, "account") or "".join(filled[:1]))):
        # With an amount, 固定资产 is a subtotal only if the rows under it add up to that amount.
        return not amounts.filled(row) or _heads_its_parts(section, row, amounts)
    if not filled or row.cells[0].startswith("# "):
        return True
    # A lone cell that ends in a figure is more likely a row with the wrong separator.
    return len(filled) == 1 and not amounts.filled(row) and not re.search(r"[,，;；\t ][-¥￥$]?[\d,.]+元?$", filled[0])


def _heads_its_parts(section: Section, row: Row, amounts: AmountColumns) -> bool:
    role = amounts.filled(row)[0]
    rest = abs(amounts.read(row, role).amount)
    for below in section.rows[section.rows.index(row) + 1 :]:
        if is_amount(section.cell(below, role)) and not _GROUP.fullmatch(label(section.cell(below, "account"))):
            rest -= abs(amounts.read(below, role).amount)
            if not rest:
                return True
    return False


def _check_complete(section: Section, row: Row, amounts: AmountColumns) -> None:
    account = section.cell(row, "account")
    if not account:
        raise Unreadable(
            tr(
                "这一行没有账户名。请补上；如果是合计，请写上“合计”。",
                "This row names no account. Add one, or write Total if it is a total.",
            )
        )
    if not any(section.cell(row, role) for role in amounts.roles):
        raise _without_amount(account)


def _without_amount(account: str) -> Unreadable:
    return Unreadable(
        tr(
            f"{quoted(account)}没有金额。请补上（没有余额就写 0）。",
            f"{quoted(account)} has no amount. Add one (0 if it is empty).",
        )
    )
