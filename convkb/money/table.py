"""Rows of text cells, and finding the header among them by its column names."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import NamedTuple

from convkb.language import tr
from convkb.money.model import Place, Unreadable
from convkb.text.fold import fold

# Which cell holds each role, such as "amount".
Columns = dict[str, int]
# The columns that a row names, or nothing if it is not a header.
HeaderReader = Callable[[Sequence[str]], Columns]

_TOTAL = re.compile(
    r"(?:.{0,12}(?:合计|总计|小计|共计)|合计金额|(?:支出|收入|资产|负债)?(?:总额|汇总|总和)|总(?:支出|收入|资产|负债|金额)"
    r"|净资产|资产净值|净值|(?:grand|sub|monthly|weekly)?totals?(?:assets|liabilities|debts?|expenses?|income|spent|spending)?"
    r"|(?:assets|liabilities)total|sum|networth|netassets)"
)


class Row(NamedTuple):
    line: int
    cells: list[str]


class Table(NamedTuple):
    place: Place
    rows: list[Row]
    headings: tuple[str, ...] = ()  # in Markdown, those it stands under, outermost first


class Section(NamedTuple):
    """A header and the rows under it. Exports pasted one after another make several."""

    place: Place
    above: list[Row]
    header: Row
    columns: Columns
    rows: list[Row]

    def cell(self, row: Row, role: str) -> str:
        index = self.columns.get(role, len(row.cells))
        return row.cells[index] if index < len(row.cells) else ""

    def column(self, *roles: str) -> list[str]:
        return [self.cell(row, role) for role in roles for row in self.rows]

    def place_of(self, row: Row) -> Place:
        return self.place._replace(line=row.line)

    def check_width(self, row: Row, amount_roles: Sequence[str]) -> None:
        """Refuse a row that a separator inside an unquoted cell has shifted, which would turn 1,234.50 into 1."""
        width = max(index for index, name in enumerate(self.header.cells) if name) + 1
        shifted = any(row.cells[max(width, len(self.header.cells)) :])
        for index in (self.columns[role] for role in amount_roles if role in self.columns):
            pair = "\0".join(row.cells[index : index + 2])
            if len(row.cells) > len(self.header.cells) or (index + 1 == width and len(row.cells) > width):
                shifted |= bool(re.fullmatch(r"\D*[\d.]+\x00\d[\d.]*\D*", pair))
            elif index + 1 in (self.columns.get("note"), self.columns.get("description")):
                shifted |= bool(re.fullmatch(r"\D*\d{1,3}\x00(\d{3}\.\d\d|\d00)", pair))
        if shifted:
            raise Unreadable(
                tr(
                    "这一行的各列和表头对不上，可能是金额或文字里有逗号。请给那一格加上英文双引号，或补上表头。",
                    "This row does not line up with the header, perhaps because a cell holds a comma. "
                    "Put that cell in double quotes, or name the extra column.",
                )
            )


def sections(table: Table, read_header: HeaderReader) -> Iterator[Section]:
    headers = [(index, columns) for index, row in enumerate(table.rows) if (columns := read_header(row.cells))]
    ends = [index for index, _ in headers[1:]] + [len(table.rows)]
    for (index, columns), end in zip(headers, ends, strict=False):
        above = table.rows[:index] if index == headers[0][0] else []
        yield Section(table.place, above, table.rows[index], columns, table.rows[index + 1 : end])


def label(cell: str) -> str:
    """Return a name without its case, spaces, punctuation or bracketed remark: 金额（元） is 金额."""
    return re.sub(r"[(\[【].*?[)\]】]|[\W_]", "", fold(cell))


def columns_named(labels: Sequence[str], names: Mapping[str, str]) -> Columns:
    """Return each role's column: that of the first of its space-separated names that no earlier role took."""
    columns: Columns = {}
    for role, choices in names.items():
        free = (labels.index(name) for name in choices.split() if name in labels)
        index = next((index for index in free if index not in columns.values()), None)
        if index is not None:
            columns[role] = index
    return columns


def is_total(cell: str) -> bool:
    return bool(_TOTAL.fullmatch(label(cell)))


def tidy(cell: str) -> str:
    """Return the cell without padding, invisible marks, or the wrapping that stops Excel from reading a number."""
    # U+200D stays, since it joins the parts of an emoji.
    cell = re.sub("[\u200b\u200c\u200e\u200f\u202a-\u202e\u2060]", "", cell).strip()
    return re.sub(r"""^="(.*)"$|^['`](?=[-+\d¥￥$])([^`]*)$""", r"\1\2", cell).strip()
