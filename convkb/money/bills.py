"""Reading a folder of ledger files. A file, or a sheet of a workbook, counts whole or not at all."""

import re
from collections.abc import Sequence
from pathlib import Path

from convkb.language import tr
from convkb.money.amounts import is_amount
from convkb.money.dates import is_date, starts_like_a_date
from convkb.money.folder import SPREADSHEETS, tables_by_file
from convkb.money.layouts import bill_columns
from convkb.money.model import MOST_PROBLEMS_PER_FILE, Ledger, Problem, Record, Unreadable
from convkb.money.reader import BillReader
from convkb.money.settling import paid_once, settled, without_overlaps
from convkb.money.table import Row, Section, Table, is_total, label, sections

# Stricter than for a row without a date: a dated 水电合计 is a payment.
_DATED_TOTAL = re.compile("(?:[当本]?[日周月年])?[合小总]计|(?:sub|daily|weekly|monthly)?total")
_FOOTER_ROWS = 10


def read_ledger(folder: Path) -> Ledger:
    """Return the entries of all ledger files in a folder, or of one file, and the problems met."""
    problems: list[Problem] = []
    files = [
        [record for table in _without_notes(tables) for record in _read_table(table, problems)]
        for tables in tables_by_file(folder, SPREADSHEETS, bill_columns, problems)
    ]
    records = without_overlaps(files)
    entries = settled(records)
    once = paid_once(entries)
    return Ledger(once, problems, repeated=sum(map(len, files)) - len(records) + len(entries) - len(once))


def _without_notes(tables: list[Table]) -> list[Table]:
    """Leave out a workbook's covers and summaries: the sheets in which no row has both a date and an amount."""
    if len(tables) == 1:
        return tables
    return [table for table in tables if any(_could_be_entry(row) for row in table.rows)] or tables


def _could_be_entry(row: Row) -> bool:
    dated = [is_date(cell) or starts_like_a_date(cell) for cell in row.cells if re.search(r"\d", cell)]
    return bool(bill_columns(row.cells)) or (any(dated) and len(dated) > 1)


def _read_table(table: Table, problems: list[Problem]) -> list[Record]:
    parts = list(sections(table, bill_columns))
    if not parts:
        cause = tr(
            "找不到表头。需要有一行写明“日期”和“金额”（或“支出”“收入”）两列。",
            "No header was found. One row must name a Date column and an Amount (or Expense, Income) column.",
        )
        problems.append(Problem(table.place._replace(line=table.rows[0].line), cause))
        return []
    found: list[Problem] = []
    records = [record for section in parts for record in _read_section(BillReader(section), found)]
    problems += found[:MOST_PROBLEMS_PER_FILE]
    if found:
        return []
    if len(parts) == 1:
        problems += _missing_rows(parts[0], len(records))
    return records


def _read_section(reader: BillReader, problems: list[Problem]) -> list[Record]:
    section, roles, is_export = reader.section, reader.amounts.roles, bool(reader.layout.platform)
    try:
        reader.amounts.check_single()
        _check_nothing_above(section, roles)
    except Unreadable as error:
        problems.append(error.at(section.place))
        return []
    records = []
    for row in section.rows:
        if _is_remark(section, row, roles, is_export):
            continue
        try:
            section.check_width(row, roles)
            read = reader.read(row) if any(section.cell(row, role) for role in roles) else []
            if not read:
                _check_nothing_spent(section, row, roles, is_export)
            records += read
        except Unreadable as error:
            problems.append(error.at(section.place_of(row)))
    return records


def _is_remark(section: Section, row: Row, roles: Sequence[str], is_export: bool) -> bool:
    """Return whether the row is a total, subheading or footer, and so no entry."""
    when = section.cell(row, "date")
    if not is_date(when) and any(is_total(cell) for cell in row.cells):
        return True
    words = "".join(section.cell(row, role) for role in section.columns if role not in (*roles, "date", "currency"))
    if _DATED_TOTAL.fullmatch(label(words)) and not section.cell(row, "payee"):
        return True
    if row.cells[0].startswith("# ") and not is_date(when):
        return True
    has_figure = any(re.search(r"\d", section.cell(row, role)) for role in roles)
    has_date = is_date(when) or any(map(starts_like_a_date, row.cells))
    cut_short = is_export and bool(re.match(r"\d{4}", row.cells[0]))
    return not (has_figure or has_date or cut_short)


def _check_nothing_spent(section: Section, row: Row, roles: Sequence[str], is_export: bool) -> None:
    """Refuse a row with no amount, unless a date alone or a dash shows a day without spending."""
    date_alone = is_date(section.cell(row, "date")) and len(list(filter(None, row.cells))) == 1
    if is_export or not (date_alone or any(section.cell(row, role) for role in roles)):
        raise Unreadable(
            tr(
                "这一行没有金额。请补上（没花钱就写 0），并检查分隔符是否和表头一致。",
                "This row has no amount. Add one (0 if nothing was spent), and check its separators.",
            )
        )


def _check_nothing_above(section: Section, roles: Sequence[str]) -> None:
    for row in section.above:
        if is_date(section.cell(row, "date")) and any(is_amount(section.cell(row, role)) for role in roles):
            cause = tr(
                "这笔记录在表头上面。请把表头移到所有记录之前。",
                "This entry stands above the header. Move the header above all entries.",
            )
            raise Unreadable(cause, row.line)


def _missing_rows(section: Section, read: int) -> list[Problem]:
    """Return a warning if a bill states more rows than it holds. It still counts: people delete rows on purpose."""
    for row in section.above + section.rows[-_FOOTER_ROWS:]:
        if (stated := re.match(r"共[:：]?\s*(\d{1,9})\s*笔记录", row.cells[0])) and int(stated[1]) > read:
            cause = tr(
                f"账单写着共 {stated[1]} 笔，实际只有 {read} 笔，已按 {read} 笔计算。如果不是有意删掉的，请重新导出。",
                f"The bill states {stated[1]} rows but holds {read}, which were counted. "
                "Export it again unless you removed the others.",
            )
            return [Problem(section.place_of(row), cause, left_out=False)]
    return []
