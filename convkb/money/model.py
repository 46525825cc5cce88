"""What reading gives: entries, snapshots, and the problems met on the way."""

from datetime import date, datetime
from decimal import Decimal
from enum import IntEnum
from pathlib import Path
from typing import Literal, NamedTuple

from convkb.language import tr
from convkb.text.display import in_quotes, one_line

# A transfer moves money between the person's own accounts: neither spending nor income.
Flow = Literal["expense", "refund", "income", "transfer"]

ZERO = Decimal(0)
# A wrong column makes every row a problem; the first few say it all.
MOST_PROBLEMS_PER_FILE = 5
_LONGEST_CELL_SHOWN = 40


class Place(NamedTuple):
    path: Path
    line: int = 0  # from 1, as an editor or spreadsheet shows it; 0 for the whole file
    sheet: str = ""

    def __str__(self) -> str:
        sheet = f" [{self.sheet}]" if self.sheet else ""
        line = tr(f" 第 {self.line} 行", f", line {self.line}") if self.line else ""
        return f"{self.path}{sheet}{line}"


class Problem(NamedTuple):
    place: Place
    cause: str  # with the remedy, in the person's language
    left_out: bool = True  # False for a warning about a file that was counted

    def __str__(self) -> str:
        text = tr(f"{self.place}：{self.cause}", f"{self.place}: {self.cause}")
        if not self.left_out:
            return text
        if self.place.sheet:
            return text + tr("整张工作表暂未计入。", " Nothing in this sheet was counted.")
        return text + tr("整个文件暂未计入。", " Nothing in this file was counted.")


class Transaction(NamedTuple):
    day: date
    flow: Flow
    amount: Decimal  # positive, except for an income that was a loss
    currency: str  # ISO 4217
    category: str  # empty when the file gives none; a refund has that of its purchase
    payee: str
    description: str
    account: str
    place: Place
    platform: str = ""  # the payment app or shop whose export holds it; empty for a bank or the person's own file


class Ledger(NamedTuple):
    entries: list[Transaction]  # oldest first
    problems: list[Problem]
    repeated: int  # rows that overlapping files held more than once


class Balance(NamedTuple):
    account: str
    amount: Decimal  # negative for a liability
    currency: str
    place: Place


class Snapshot(NamedTuple):
    day: date
    balances: list[Balance]


class Assets(NamedTuple):
    snapshots: list[Snapshot]  # oldest first, one a day
    problems: list[Problem]


class Unreadable(Exception):
    """A fault in a file. It becomes a `Problem` where the file, and the line if it is not given here, are known."""

    def __init__(self, cause: str, line: int = 0) -> None:
        super().__init__(cause)
        self.line = line

    def at(self, place: Place) -> Problem:
        return Problem(place._replace(line=self.line or place.line), str(self))


def quoted(cell: str) -> str:
    return in_quotes(one_line(cell, _LONGEST_CELL_SHOWN))


class State(IntEnum):
    """An order's state. A purchase goes through them in this order, so the highest is the latest news."""

    UNPAID = 0
    DONE = 1
    CLOSED = 2


class Record(NamedTuple):
    entry: Transaction
    moment: datetime
    other_moment: datetime  # when the order was made, which another export may give as its time
    order: str = ""  # the platform's id; empty when there is none or a spreadsheet rounded it
    state: State = State.DONE
    refunded: Decimal = ZERO  # what the purchase's own row says came back
    fee: Decimal = ZERO
