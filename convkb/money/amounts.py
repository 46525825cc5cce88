"""Reading the cells of a column as exact amounts of money."""

import re
from decimal import Decimal
from typing import NamedTuple

from convkb.language import tr
from convkb.money.currencies import CURRENCY, currency_code, currency_within
from convkb.money.model import Unreadable, quoted
from convkb.money.table import Row, Section, label
from convkb.text.fold import fold

_SCALES = {"": 1, "千": 1000, "k": 1000, "万": 10_000, "w": 10_000, "亿": 100_000_000}
_LONGEST_AMOUNT = 40
_SIGNS = str.maketrans("−–—﹣。\u202f\u2009", "----.  ")
_CELL = re.compile(r"([-+(]?) ?([-+(]?) ?([\d.,' ]*\d\.?)(e[-+]?0?\d)? ?([千k万w亿]?) ?([-)]?)")
_POINT = re.compile(r"(\d*|[1-9]\d{0,2}([,' ])\d{3}(\2\d{3})*|[1-9]\d?(,\d\d)+,\d{3}|[1-9]\d{0,3}(,\d{4})+)(\.\d*)?")
_COMMA = re.compile(r"(\d+|[1-9]\d{0,2}([.' ])\d{3}(\2\d{3})*)(,\d{1,3})?")
_STATED_UNIT = re.compile(r"(?:单位|币种|currency|unit)\s*:\s*([^\s)]+)")


class Money(NamedTuple):
    amount: Decimal
    currency: str


class AmountColumns:
    """Reads a table's amounts. The other cells show what a comma means, and the header may give a currency or 万."""

    def __init__(self, section: Section, roles: tuple[str, ...], currency: str, headings: tuple[str, ...] = ()) -> None:
        self._section = section
        self._currency = currency
        self.roles = [role for role in roles if role in section.columns]
        titles = " ".join([*headings, *(cell for row in section.above for cell in row.cells)])
        self._stated_unit = " ".join(_STATED_UNIT.findall(fold(titles)))
        readings = [_readings(match[3]) for cell in section.column(*self.roles) if (match := _parts(cell))]
        self._decimal_marks = {mark for reading in readings if len(reading) == 1 for mark in reading}

    def check_single(self) -> None:
        """Refuse two amount columns of one name, as in tables side by side: only one would be counted."""
        labels = [column_label(cell) for cell in self._section.header.cells]
        for role in self.roles:
            index = self._section.columns[role]
            if labels.count(labels[index]) > 1:
                name = quoted(self._section.header.cells[index])
                cause = tr(
                    f"有不止一列叫{name}，不知道该算哪一列。请给不用算的那列改个名字。",
                    f"More than one column is called {name}. Rename those that should not be counted.",
                )
                raise Unreadable(cause, self._section.header.line)

    def filled(self, row: Row) -> list[str]:
        """Return the amount columns, by role, in which this row has something."""
        return [role for role in self.roles if not is_blank(self._section.cell(row, role))]

    def read(self, row: Row, role: str) -> Money:
        cell = self._section.cell(row, role)
        header = fold(self._section.header.cells[self._section.columns[role]])
        match = _parts(cell)
        readings = _readings(match[3]) if match else {}
        if not match or not readings or ("(" in match[1] + match[2]) != (match[6] == ")"):
            raise Unreadable(
                tr(
                    f"看不懂金额{quoted(cell)}。请写成 1234.50 这样的数字。",
                    f"The amount {quoted(cell)} cannot be read. Write a number such as 1234.50.",
                )
            )
        unit = match[5] or next((scale for scale in "万千亿" if scale in header + self._stated_unit), "")
        scale = Decimal(f"1{match[4] or ''}") * _SCALES[unit]
        amount = self._choose(readings, cell, scaled=bool(unit or match[4])) * scale
        negative = bool(set(match[1] + match[2] + match[6]) & set("-("))
        return Money(-amount if negative else amount, self._currency_of(row, cell, header))

    def _choose(self, readings: dict[str, Decimal], cell: str, scaled: bool) -> Decimal:
        if len(set(readings.values())) == 1:
            return next(iter(readings.values()))
        if len(self._decimal_marks) == 1:
            return readings[next(iter(self._decimal_marks))]
        # Money rarely has three decimals, so 1,234 is a thousand; but 1.234 may be either.
        if not self._decimal_marks and ("," in cell or scaled):
            return readings["."]
        low, high = sorted(readings.values())
        raise Unreadable(
            tr(
                f"金额{quoted(cell)}有两种读法。请写成 {high} 或 {low}0。",
                f"The amount {quoted(cell)} can be read two ways. Write {high} or {low}0.",
            )
        )

    def _currency_of(self, row: Row, cell: str, header: str) -> str:
        unit = currency_within(header) or currency_within(self._stated_unit)
        currency = currency_code(unit, self._currency) or self._currency
        named = self._section.cell(row, "currency")
        # 金额（人民币） has been converted already: the currency column describes the original.
        converted = currency_within(header) not in ("", "元", "$", "¥")
        if named.strip("-/") and not converted:
            currency = currency_code(named, currency)
            if not currency:
                raise Unreadable(
                    tr(
                        f"不认识币种{quoted(named)}。请写成 CNY、USD 这样的三字母代码。",
                        f"The currency {quoted(named)} is unknown. Write a three-letter code such as CNY or USD.",
                    )
                )
        written = currency_code(currency_within(cell), currency) or currency
        if written != currency and named.strip("-/") and not converted:
            raise Unreadable(
                tr(
                    f"金额{quoted(cell)}和币种{quoted(named)}不一致。请改正其中一个。",
                    f"The amount {quoted(cell)} and the currency {quoted(named)} disagree. Correct one of them.",
                )
            )
        return written


def column_label(cell: str) -> str:
    """Return a column's name without its unit, as in 金额/元 or Amount USD. The 收入 of 金额(收入) stays."""
    return label(re.sub(rf"[万千]?(?:{CURRENCY})|\((收入|支出)\)", r"\1", fold(cell)))


def is_blank(cell: str) -> bool:
    return re.sub(CURRENCY, "", fold(cell)).translate(_SIGNS).strip() in ("", "-", "--", "/")


def is_amount(cell: str) -> bool:
    match = _parts(cell)
    return bool(match and _readings(match[3]))


def _parts(cell: str) -> re.Match[str] | None:
    """Split a cell into two opening signs, digits, exponent, scale and closing sign. Return None if it is no amount."""
    text = re.sub(r"\(已(?:全额)?退款[^)]*\)$", "", fold(cell)).translate(_SIGNS)
    if len(text) > _LONGEST_AMOUNT or len({currency_code(name) for name in re.findall(CURRENCY, text)}) > 1:
        return None
    # Only at the ends: taking 块 out of 3块5 would make it 35.
    text = re.sub(rf"^([-+( ]*)(?:(?:{CURRENCY}) *)+|(?: *(?:{CURRENCY}))+(?=[-) ]*$)", r"\1", text)
    return _CELL.fullmatch(" ".join(text.split()))


def _readings(digits: str) -> dict[str, Decimal]:
    """Return the value of the digits under each decimal mark that they allow."""
    readings = {}
    if _POINT.fullmatch(digits):
        readings["."] = Decimal(re.sub("[,' ]", "", digits))
    if _COMMA.fullmatch(digits):
        readings[","] = Decimal(re.sub("[.' ]", "", digits).replace(",", "."))
    return readings
