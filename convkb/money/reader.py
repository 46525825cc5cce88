"""Reading the rows under one header as its layout says. A direction that cannot be told is refused."""

import re
from contextlib import suppress
from decimal import Decimal

from convkb.language import tr
from convkb.money.amounts import AmountColumns, is_blank
from convkb.money.dates import DateColumn
from convkb.money.layouts import layout_of, layouts
from convkb.money.model import ZERO, Flow, Record, State, Transaction, Unreadable, quoted
from convkb.money.table import Row, Section, label
from convkb.text.fold import fold

_DESCRIBING = ("kind", "description", "note")
_PLAIN_DIRECTION = re.compile("[借贷]方?|借dr|贷cr|[dc]r|收入?|支出?")
# A spreadsheet turns a long id into 4.2E+27, or keeps 15 digits and pads with zeros.
_ROUNDED_ID = re.compile(r"^(?:\d([.,]\d+)?e\+?\d+|\d{15}0{4,})$")


class BillReader:
    def __init__(self, section: Section) -> None:
        self.layout, _ = layout_of(section.header.cells) or (layouts()[-1], {})
        self.section = section = self._with_whole_dates(self._with_direction(section))
        self._dates = DateColumn(section.column("date", "other_date"))
        self.amounts = AmountColumns(section, ("amount", "out", "in"), self.layout.currency)
        self._names_spending = "expense" in map(self._direction, section.column("direction"))
        is_settled = self.layout.spending or self.layout.platform
        self._spending_is_negative = self.layout.spending == "negative" if is_settled else self._mostly_negative()
        # Elsewhere a negative income is a loss, or was taken back.
        self._credits_are_negative = self.layout.is_statement and "amount" in section.columns
        self._credits_are_negative &= not self._spending_is_negative

    def read(self, row: Row) -> list[Record]:
        cells = {role: self.section.cell(row, role) for role in (*self.layout.columns, *_DESCRIBING)}
        cells = {role: cell if cell.strip("-/*") else "" for role, cell in cells.items()}
        if self.layout.platform and "state" in self.section.columns and not cells["state"]:
            raise Unreadable(
                tr(
                    "这一行没有交易状态，账单可能不完整。请重新导出。",
                    "This row has no status, so the bill may be cut short. Export it again.",
                )
            )
        moment = self._dates.read(cells["date"])
        other_moment = self._dates.read(cells["other_date"]) if self.layout.platform and cells["other_date"] else moment
        state = State.UNPAID if re.search(self.layout.unpaid, label(cells["state"])) else State.DONE
        state = State.CLOSED if re.search(self.layout.closed, label(cells["state"])) else state
        records = []
        for role in self.amounts.filled(row):
            amount, currency = self.amounts.read(row, role)
            stated = self._stated_flow(row, role)
            flow = self._flow(row, role, amount, stated)
            entry = Transaction(
                moment.date(),
                flow,
                amount if flow == stated == "income" and not self._credits_are_negative else abs(amount),
                currency,
                "" if flow == "refund" and self.layout.platform else cells["category"],
                cells["payee"],
                " ".join(dict.fromkeys(filter(None, (cells[role] for role in _DESCRIBING)))),
                cells["account"],
                self.section.place_of(row),
                self.layout.platform,
            )
            refunded = self._extra(row, "refunded") or _figure_after("已退款", cells[role] + cells["state"])
            if re.search(self.layout.returned, label(cells["state"])) or "已全额退款" in fold(cells[role]):
                refunded = entry.amount
            noted_fee = _figure_after("服务费", cells["note"]) if flow == "transfer" and entry.platform else ZERO
            order, fee = _ROUNDED_ID.sub("", fold(cells.get("order", ""))), self._extra(row, "fee") or noted_fee
            records.append(Record(entry, moment, other_moment, order, state, refunded, fee))
        return [record for record in records if record.entry.amount] or records[:1]

    def _flow(self, row: Row, role: str, amount: Decimal, flow: Flow | None) -> Flow:
        """Return the row's flow. The layout's rules tell repayments and refunds from other money out and in."""
        as_spending = not amount or (amount < 0) == self._spending_is_negative
        if flow is None:
            flow = self._flow_by_sign(row, self.section.cell(row, role), as_spending) if amount else "expense"
        elif flow == "expense" and not (as_spending or self.layout.platform):
            flow = "refund"
        return self._ruled(row, flow) or flow

    def _flow_by_sign(self, row: Row, cell: str, as_spending: bool) -> Flow:
        if self.layout.spending or self._spending_is_negative:
            return "expense" if as_spending else "income"
        if cell.startswith("+") or (not as_spending and self._ruled(row, "income") == "refund"):
            return "income"
        if as_spending and not (self.layout.is_statement or self._names_spending or self._sounds_received(row)):
            return "expense"
        raise Unreadable(
            tr(
                f"看不出{quoted(cell)}是支出、收入还是退款。请在“收/支”一列写明（没有就加一列）；"
                "如果全是支出，把金额那一列改名为“支出”即可。",
                f"Nothing tells whether {quoted(cell)} is spending, income or a refund. Say which in a Direction "
                "column or, if every row is spending, rename the amount column to Expense.",
            )
        )

    def _stated_flow(self, row: Row, role: str) -> Flow | None:
        cell = self.section.cell(row, self.layout.direction_from)
        flow = self._direction(cell)
        if flow is None and role != "amount":
            return "expense" if role == "out" else "income"
        if flow is None and (label(cell) or self.layout.direction_from != "direction"):
            raise Unreadable(
                tr(
                    f"看不出{quoted(cell)}是收入还是支出。请写成“支出”或“收入”。",
                    f"{quoted(cell)} is not a known direction. Write 支出 (expense) or 收入 (income).",
                )
            )
        return flow or self._ruled(row, "unstated")

    def _direction(self, cell: str) -> Flow | None:
        word = label(cell)
        return next((flow for flow, words in self.layout.directions.items() if re.fullmatch(words, word)), None)

    def _ruled(self, row: Row, flow: str) -> Flow | None:
        rules = (rule for rule in self.layout.rules if flow in rule.when.split())
        return next((rule.then for rule in rules if re.search(rule.says, self._text(row, rule.column))), None)

    def _sounds_received(self, row: Row) -> bool:
        return bool(self.layout.sounds_received and re.search(self.layout.sounds_received, self._text(row, "words")))

    def _text(self, row: Row, column: str) -> str:
        roles = ("category", "payee", *_DESCRIBING) if column == "words" else (column,)
        cells = (self.section.cell(row, role) for role in roles)
        return "\n".join(label(cell) if column == "category" else re.sub(r"[\W_]", "", fold(cell)) for cell in cells)

    def _mostly_negative(self) -> bool:
        """Return whether spending is written as negative, as banks do. Refunds and repayments are not counted."""
        spending: list[Decimal] = []
        for row in self.section.rows:
            with suppress(Unreadable):  # reported when the row is read
                self._dates.read(self.section.cell(row, "date"))
                for role in self.amounts.filled(row):
                    flow = self._stated_flow(row, role)
                    if flow == "expense" or not (flow or self._sounds_received(row) or self._ruled(row, "expense")):
                        spending.append(self.amounts.read(row, role).amount)
        negative, positive = sum(amount < 0 for amount in spending), sum(amount > 0 for amount in spending)
        marked_positive = sum(cell.startswith("+") for cell in self.section.column("amount"))
        return negative > positive or (negative > 0 and marked_positive >= positive)

    def _extra(self, row: Row, role: str) -> Decimal:
        cell = self.section.cell(row, role)
        return abs(self.amounts.read(row, role).amount) if cell and not is_blank(cell) else ZERO

    def _with_direction(self, section: Section) -> Section:
        """Find the direction column by its cells: 类型 may hold 支出 or 餐饮, and 借 and 贷 count under any name."""
        columns = dict(section.columns)
        for index in set(range(len(section.header.cells))) - set(columns.values()):
            words = [label(cell) for row in section.rows for cell in row.cells[index : index + 1] if cell]
            if "direction" not in columns and sum(bool(_PLAIN_DIRECTION.fullmatch(w)) for w in words) * 2 > len(words):
                columns["direction"] = index
        if "kind" in columns and not self.layout.platform:
            flows = [self._direction(cell) for cell in section.column("kind") if label(cell)]
            role = "direction" if "expense" in flows or all(flows) else "category"
            if role not in columns and (role == "direction" or not self.layout.is_statement):
                columns[role] = columns.pop("kind")
        return section._replace(columns=columns)

    def _with_whole_dates(self, section: Section) -> Section:
        """Complete the dates. A card's row may have only the day it was posted, and its year only in the title."""
        title = re.search(r"(\d{4})年(\d\d?)月", " ".join(cell for row in section.above for cell in row.cells))
        index, rows = section.columns["date"], []
        for row in section.rows:
            when = (section.cell(row, "date").strip("-/") and row.cells[index]) or section.cell(row, "other_date")
            if title and self.layout.is_statement and (day := re.fullmatch(r"(\d\d?)[-/月](\d\d?)日?", when)):
                when = f"{int(title[1]) - (int(day[1]) > int(title[2]))}-{day[1]}-{day[2]}"
            rows.append(row._replace(cells=[*row.cells[:index], when, *row.cells[index + 1 :]]) if when else row)
        return section._replace(rows=rows)


def _figure_after(word: str, text: str) -> Decimal:
    match = re.search(word + r"\D{0,4}(\d[\d,]*(?:\.\d+)?)", fold(text))
    return Decimal(match[1].replace(",", "")) if match else ZERO
