"""The sheets of an Excel file, as the text that a CSV file would hold."""

import io
import re
import warnings
from collections.abc import Iterator
from datetime import datetime
from decimal import Decimal
from pathlib import Path

from convkb.failures import how_to_add
from convkb.language import tr
from convkb.money.currencies import currency_within
from convkb.money.model import Place, Unreadable
from convkb.money.table import Row, Table, tidy

ZIP, OLD_OR_LOCKED_EXCEL = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"
# Its name, its cells, and each merged text's column, first row and end row, from 0.
_Sheet = tuple[str, list[list[str]], list[tuple[int, int, int]]]


def workbook_tables(path: Path, data: bytes) -> list[Table]:
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")  # about styles and extensions, which do not change a value
            sheets = list(_xls_sheets(data) if data.startswith(OLD_OR_LOCKED_EXCEL) else _xlsx_sheets(data))
    except ImportError as error:
        raise Unreadable(how_to_add("xlsx") + tr(" ，或把文件另存为 CSV。", ", or save the file as CSV.")) from error
    except Exception as error:  # both libraries let zip, XML, key and type errors through for a damaged file
        cause = tr(
            "打不开这个 Excel 文件，它可能已损坏或加了密码。请重新导出，或另存为 CSV。",
            "This workbook is damaged or has a password. Export it again, or save it as CSV.",
        )
        raise Unreadable(cause) from error
    for _, grid, merged in sheets:
        # A date or category merged downwards applies to each row. An amount must not be repeated.
        for column, first, end in merged:
            for cells in grid[first + 1 : end]:
                cells[column] = grid[first][column]
    return [
        Table(Place(path, sheet=name), [Row(line, cells) for line, cells in enumerate(grid, 1) if any(cells)])
        for name, grid, _ in sheets
    ]


def _xlsx_sheets(data: bytes) -> Iterator[_Sheet]:
    import openpyxl

    values, formulas = (openpyxl.load_workbook(io.BytesIO(data), data_only=only) for only in (True, False))
    for sheet in (sheet for sheet in values.worksheets if sheet.sheet_state == "visible"):
        grid = [[_text(cell.value, cell.number_format) for cell in row] for row in sheet.iter_rows()]
        for cells, written in zip(grid, formulas[sheet.title].iter_rows(), strict=False):
            for index, cell in enumerate(written[: len(cells)]):
                # A formula that was never calculated must not pass for an empty cell.
                if cell.data_type == "f" and not cells[index] and any(cells):
                    cells[index] = str(cell.value) if '""' not in str(cell.value) else ""
        spans = [span for span in sheet.merged_cells.ranges if sheet.cell(span.min_row, span.min_col).data_type != "n"]
        yield sheet.title, grid, [(span.min_col - 1, span.min_row - 1, span.max_row) for span in spans]


def _xls_sheets(data: bytes) -> Iterator[_Sheet]:
    import xlrd

    book = xlrd.open_workbook(file_contents=data, formatting_info=True, logfile=io.StringIO())

    def text(cell: xlrd.sheet.Cell) -> str:
        if cell.ctype == xlrd.XL_CELL_DATE:
            return _text(xlrd.xldate_as_datetime(float(cell.value), book.datemode), "")
        shown = book.format_map.get(book.xf_list[cell.xf_index or 0].format_key)
        return "#ERROR" if cell.ctype == xlrd.XL_CELL_ERROR else _text(cell.value, shown.format_str if shown else "")

    for sheet in (sheet for sheet in book.sheets() if not sheet.visibility):
        spans = [(x, y, end) for y, end, x, _ in sheet.merged_cells if sheet.cell_type(y, x) != xlrd.XL_CELL_NUMBER]
        yield sheet.name, [list(map(text, row)) for row in sheet.get_rows()], spans


def _text(value: object, number_format: str) -> str:
    if isinstance(value, datetime):
        return value.isoformat(" ", "seconds")
    if isinstance(value, bool) or not isinstance(value, int | float):
        return "" if value is None else tidy(str(value))
    # Spreadsheets keep 15 digits; the rest is binary noise such as 0.30000000000000004.
    text = f"{Decimal(f'{value:.15g}'):f}"
    if re.search(r"\.\d{3}$", text):
        text += "0"  # so that 1.234 cannot be taken for a thousand
    # In a format, [$€-407] shows € and [$-804] only names a locale.
    shown = re.sub(r"\[\$([^\]-]*)[^\]]*\]|\[[^\]]*\]|_.", r"\1", number_format)
    return f"{text} {symbol}" if (symbol := currency_within(shown)) else text
