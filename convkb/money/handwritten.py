"""A ledger that the person keeps, under ordinary Chinese or English headers."""

import re
from collections.abc import Sequence
from contextlib import suppress
from decimal import Decimal

from convkb.language import tr
from convkb.money.amounts import AmountColumns
from convkb.money.dates import DateColumn
from convkb.money.model import Flow, Record, State, Transaction, Unreadable, quoted
from convkb.money.table import Columns, Row, Section, columns_named, label

_NAMES = {
    "date": "日期 交易日期 消费日期 记账日期 交易日 交易时间 消费时间 记账时间 支付时间 付款时间 日期时间 时间 "
    "date transactiondate datetime posteddate postingdate day time timestamp",
    "out": "支出 支出金额 消费 花费 开支 expense expenses spent debit debitamount outflow moneyout paidout withdrawal",
    "in": "收入 收入金额 存入 存入金额 income credit creditamount inflow moneyin paidin deposit",
    "amount": "金额 交易金额 消费金额 实付 实付金额 发生额 费用 价格 amount transactionamount cost total price",
    "direction": "收支 收支类型 收入支出 支出收入 收支方向 方向 direction incomeexpense inout debitcredit",
    "kind": "类型 交易类型 记账类型 type transactiontype kind",
    "category": "分类 类别 一级分类 交易分类 消费类别 支出类别 消费类型 科目 category",
    "currency": "币种 货币 币别 currency ccy",
    "payee": "商家 商户 交易对方 对方 收款方 店铺 payee merchant vendor",
    "description": "说明 描述 摘要 项目 内容 用途 明细 事项 商品 名称 description item details",
    "note": "备注 note notes memo comment",
    "account": "账户 帐户 支付方式 付款方式 account paymentmethod",
    "state": "状态 交易状态 status",
}
# Words that settle the flow even in a category column.
_CATEGORIES: dict[Flow, str] = {
    "income": "收入 工资 薪水 薪资 奖金 年终奖 利息收入 理财收益 income salary wages bonus paycheck",
    "refund": "退款 退货 refund refunds",
    "transfer": "转账 转帐 内部转账 不计收支 信用卡还款 还信用卡 提现 取现 transfer transfers creditcardpayment",
}
_ONLY_AS_DIRECTION: dict[Flow, str] = {
    "expense": "支出 支 出 消费 expense expenses spending debit dr out purchase sale",
    "income": "收 入 credit cr in deposit",
    "refund": "报销 return",
    "transfer": "还款 转入 转出 充值 中性交易",
}
_FLOW_OF_CATEGORY = {word: flow for flow, words in _CATEGORIES.items() for word in words.split()}
_FLOW_OF_DIRECTION = _FLOW_OF_CATEGORY | {
    word: flow for flow, words in _ONLY_AS_DIRECTION.items() for word in words.split()
}
_VOID = re.compile("关闭|取消|失败|作废|待付款|cancel|failed|void|declined")
_REFUNDED = re.compile("已退款|已全额退款|refunded")


def handwritten_columns(labels: Sequence[str]) -> Columns:
    columns = columns_named(labels, _NAMES)
    if "out" in columns and ("in" in columns or "amount" not in columns):
        columns.pop("amount", None)
    elif "amount" in columns:
        columns = {role: index for role, index in columns.items() if role not in ("out", "in")}
    return columns if "date" in columns and columns.keys() & {"amount", "out", "in"} else {}


class HandwrittenReader:
    def __init__(self, section: Section, currency: str) -> None:
        self._section = section = _with_kind_settled(section)
        self._dates = DateColumn(section.column("date"))
        self.amounts = AmountColumns(section, ("amount", "out", "in"), currency)
        spending: list[Decimal] = []
        for row in section.rows:
            with suppress(Unreadable):  # reported when the row is read
                self._dates.read(section.cell(row, "date"))
                roles = [role for role in self.amounts.filled(row) if self._stated_flow(row, role) in ("expense", None)]
                spending += [self.amounts.read(row, role).amount for role in roles]
        negative, positive = sum(amount < 0 for amount in spending), sum(amount > 0 for amount in spending)
        marked_positive = sum(cell.startswith("+") for cell in section.column("amount"))
        # Banks write spending as negative; people mostly do not.
        self._spending_is_negative = negative > positive or (negative > 0 and marked_positive >= positive)

    def read(self, row: Row) -> list[Record]:
        cell = self._section.cell
        moment = self._dates.read(cell(row, "date"))
        status = label(cell(row, "state"))
        records = []
        for role in self.amounts.filled(row):
            amount, currency = self.amounts.read(row, role)
            flow = self._flow(row, role, amount)
            entry = Transaction(
                moment.date(),
                flow,
                amount if flow == "income" and self._stated_flow(row, role) else abs(amount),
                currency,
                cell(row, "category"),
                cell(row, "payee"),
                " ".join(filter(None, (cell(row, "description"), cell(row, "note")))),
                cell(row, "account"),
                self._section.place_of(row),
            )
            record = Record(entry, moment, state=State.CLOSED if _VOID.search(status) else State.DONE)
            records.append(record._replace(refunded=entry.amount) if _REFUNDED.fullmatch(status) else record)
        return records

    def _stated_flow(self, row: Row, role: str) -> Flow | None:
        direction = self._section.cell(row, "direction")
        by_category = _FLOW_OF_CATEGORY.get(label(self._section.cell(row, "category")))
        flow = _FLOW_OF_DIRECTION.get(label(direction))
        if flow is None and role != "amount":
            flow = "expense" if role == "out" else "income"
        if flow is None and label(direction):
            raise Unreadable(
                tr(
                    f"看不出{quoted(direction)}是收入还是支出。请写成“支出”“收入”“退款”或“转账”。",
                    f"{quoted(direction)} is not a known direction. Write expense, income, refund or transfer.",
                )
            )
        # Where a file only has in and out, the category is what tells a transfer or a refund.
        if flow is None or by_category == "transfer" or (flow, by_category) == ("income", "refund"):
            return by_category
        return flow

    def _flow(self, row: Row, role: str, amount: Decimal) -> Flow:
        flow = self._stated_flow(row, role)
        cell = self._section.cell(row, role)
        words = label(self._section.cell(row, "description") + self._section.cell(row, "note"))
        says_refund = bool(re.search("退款|退货|refund", words))
        if flow is None and cell.startswith("+") and not self._spending_is_negative:
            return "refund" if says_refund else "income"
        if flow not in ("expense", None):
            return "refund" if flow == "income" and says_refund else flow
        if not amount or (amount < 0) == self._spending_is_negative:
            return "expense"
        if flow == "expense" or says_refund:
            return "refund"
        if self._spending_is_negative:
            return "income"
        raise Unreadable(
            tr(
                f"金额有正有负，看不出{quoted(cell)}是支出、收入还是退款。请加一列“收/支”写明。",
                f"Amounts have both signs, so {quoted(cell)} may be spending, income or a refund. "
                "Add a Direction column that says which.",
            )
        )


def _with_kind_settled(section: Section) -> Section:
    """A column called 类型 holds 支出 and 收入 in some files, and 餐饮 and 交通 in others."""
    if "kind" not in section.columns:
        return section
    words = [label(cell) for cell in section.column("kind") if label(cell)]
    known = [_FLOW_OF_DIRECTION[word] for word in words if word in _FLOW_OF_DIRECTION]
    is_direction = "expense" in known or len(known) == len(words)
    return section._replace(
        columns={"direction" if is_direction else "category": section.columns["kind"]} | section.columns
    )
