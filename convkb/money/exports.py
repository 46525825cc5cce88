"""The bills that WeChat Pay and Alipay export."""

import re
from collections.abc import Sequence
from decimal import Decimal

from convkb.language import tr
from convkb.money.amounts import AmountColumns, is_blank
from convkb.money.dates import DateColumn
from convkb.money.model import ZERO, Flow, Record, State, Transaction, Unreadable, quoted
from convkb.money.table import Columns, Row, Section, columns_named, label
from convkb.text.fold import fold

_NAMES = {
    "date": "交易时间 付款时间",
    "created": "交易创建时间",
    "amount": "金额",
    "direction": "收支",
    "wechat_state": "当前状态",
    "alipay_state": "交易状态",
    "funds": "资金状态",
    "order": "交易单号 交易订单号 交易号",
    "category": "交易分类 交易类型",
    "payee": "交易对方",
    "description": "商品 商品说明 商品名称",
    "account": "支付方式 收付款方式",
    "refunded": "成功退款",
    "fee": "服务费",
    "note": "备注",
}
_DIRECTIONS: dict[str, Flow] = {
    "支出": "expense",
    "收入": "income",
    "": "transfer",
    "不计收支": "transfer",
    "中性交易": "transfer",
    "其他": "transfer",
}
_UNPAID = re.compile("待付款|待支付|未支付|等待对方付款|等待买家付款|退款中|退款处理中")
_CLOSED = re.compile("关闭|失败|撤销|取消")
_RETURNED = re.compile("已全额退款|已退还|已退回")
_FIGURE = r"\D{0,4}(\d[\d,]*(?:\.\d+)?)"


def export_columns(labels: Sequence[str]) -> Columns:
    columns = columns_named(labels, _NAMES)
    has_state = "wechat_state" in columns or "alipay_state" in columns
    return columns if has_state and {"date", "amount", "direction", "payee"} <= columns.keys() else {}


def is_export(section: Section) -> bool:
    return "wechat_state" in section.columns or "alipay_state" in section.columns


class ExportReader:
    def __init__(self, section: Section) -> None:
        self._section = section
        self._platform = "wechat" if "wechat_state" in section.columns else "alipay"
        self._dates = DateColumn(section.column("date", "created"))
        self.amounts = AmountColumns(section, ("amount",), "CNY")

    def read(self, row: Row) -> list[Record]:
        cells = {role: self._section.cell(row, role) for role in _NAMES}
        cells = {role: "" if cell == "/" else cell for role, cell in cells.items()}
        status = fold(cells[f"{self._platform}_state"])
        if not status:
            raise Unreadable(
                tr(
                    "这一行没有交易状态，账单可能不完整。请重新导出。",
                    "This row has no status, so the bill may be cut short. Export it again.",
                )
            )
        moment = self._dates.read(cells["date"] or cells["created"])
        amount, currency = self.amounts.read(row, "amount")
        flow = self._flow(cells, status)
        entry = Transaction(
            moment.date(),
            flow,
            abs(amount),
            currency,
            "" if flow == "refund" else cells["category"],
            cells["payee"],
            cells["description"],
            cells["account"],
            self._section.place_of(row),
        )
        refunded = self._extra(row, "refunded") or _figure_after("已退款", status)
        if _RETURNED.search(status):
            refunded = entry.amount
        fee = self._extra(row, "fee") or (_figure_after("服务费", cells["note"]) if flow == "transfer" else ZERO)
        return [Record(entry, moment, self._platform, _intact(cells["order"]), _state(status), refunded, fee)]

    def _flow(self, cells: dict[str, str], status: str) -> Flow:
        flow = _DIRECTIONS.get(label(cells["direction"]))
        if flow is None:
            shown = quoted(cells["direction"])
            raise Unreadable(
                tr(
                    f"“收/支”一列写着{shown}，看不出是收入还是支出。请重新导出。",
                    f"The 收/支 column says {shown}, which is neither income nor spending. Export the bill again.",
                )
            )
        says_refund = "退款" in fold(cells["category"]) or (self._platform == "alipay" and "退款" in status)
        if flow == "expense":
            return "transfer" if label(cells["funds"]) == "资金转移" else flow
        return "refund" if says_refund else flow

    def _extra(self, row: Row, role: str) -> Decimal:
        return ZERO if is_blank(self._section.cell(row, role)) else abs(self.amounts.read(row, role).amount)


def _state(status: str) -> State:
    if _CLOSED.search(status):
        return State.CLOSED
    return State.UNPAID if _UNPAID.search(status) else State.DONE


def _figure_after(word: str, text: str) -> Decimal:
    match = re.search(word + _FIGURE, fold(text))
    return Decimal(match[1].replace(",", "")) if match else ZERO


def _intact(order: str) -> str:
    """A spreadsheet turns a long id into 4.2E+27, or keeps 15 digits and pads with zeros."""
    return "" if re.fullmatch(r"\d([.,]\d+)?[eE]\+?\d+|\d{15}0{4,}", order) else order
