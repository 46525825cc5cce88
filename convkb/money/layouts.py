"""The layouts of layouts.toml, and finding the one that fits a header."""

import re
import tomllib
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import Any, Literal

import msgspec

from convkb.money.amounts import column_label
from convkb.money.currencies import DEFAULT_CURRENCY
from convkb.money.model import Flow
from convkb.money.table import Columns, columns_named


class Rule(msgspec.Struct, forbid_unknown_fields=True):
    when: str  # the flows that it may change; "unstated" is a row that has only its sign
    says: str = ""
    column: str = "words"  # a role, or every column that describes the row
    then: Flow | None = None  # None keeps the flow from later rules


class Layout(msgspec.Struct, forbid_unknown_fields=True):
    marks: list[str]  # each must match the name of a column
    columns: dict[str, str]  # the names of each role, best first
    directions: dict[Flow, str]
    rules: list[Rule]  # the first that fits is applied
    closed: str  # this and the next two are looked for in a row's state
    unpaid: str
    returned: str
    like: str = ""  # the layout that gives whatever this one leaves out
    platform: str = ""
    known_as: str = ""  # what other bills call the platform
    currency: str = DEFAULT_CURRENCY
    direction_from: str = "direction"
    spending: Literal["positive", "negative", ""] = ""  # empty leaves it to the rows
    sounds_received: str = ""  # words that forbid taking a bare amount for spending
    is_statement: bool = False  # lists money in as well as out, so no bare amount is taken for spending


@cache
def layouts() -> list[Layout]:
    written = tomllib.loads(Path(__file__).with_suffix(".toml").read_text("utf-8"))

    def whole(layout: dict[str, Any]) -> dict[str, Any]:
        base = whole(written[layout["like"]]) if "like" in layout else {}
        return base | layout | {"columns": base.get("columns", {}) | layout.get("columns", {})}

    return [msgspec.convert(whole(written[name]), Layout) for name in written["order"].split()]


def layout_of(header: Sequence[str]) -> tuple[Layout, Columns] | None:
    labels = [column_label(cell) for cell in header]
    for layout in layouts():
        if all(any(re.fullmatch(mark, name) for name in labels) for mark in layout.marks):
            columns = columns_named(labels, layout.columns)
            in_two = "out" in columns and ("in" in columns or "amount" not in columns)
            unused = ("amount",) if in_two else ("out", "in") if "amount" in columns else ()
            if "date" in columns and columns.keys() & {"amount", "out", "in"}:
                return layout, {role: index for role, index in columns.items() if role not in unused}
    return None


def bill_columns(cells: Sequence[str]) -> Columns:
    found = None if any(re.match(r"\W?\d", cell) for cell in cells) else layout_of(cells)
    return found[1] if found else {}
