"""The sheets of an .xlsx file, as the text that a CSV file would hold."""

import io
import re
import warnings
from datetime import datetime
from decimal import Decimal
from pathlib import Path
from typing import TYPE_CHECKING

from convkb.extras import how_to_add
from convkb.language import tr
from convkb.money.currencies import currency_within
from convkb.money.model import Place, Unreadable
from convkb.money.table import Row, Table, tidy

if TYPE_CHECKING:
    from openpyxl.worksheet.worksheet import Worksheet


def workbook_tables(path: Path, data: bytes) -> list[Table]:
    try:
        import openpyxl
    except ImportError as error:
        otherwise = tr(" ，或把文件另存为 CSV。", ", or save the file as CSV.")
        raise Unreadable(how_to_add("xlsx") + otherwise) from error
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")  # about styles and extensions, which do not change a value
            values, formulas = (openpyxl.load_workbook(io.BytesIO(data), data_only=only) for only in (True, False))
    except Exception as error:  # openpyxl lets zip, XML, key and type errors through for a damaged file
        cause = tr(
            "打不开这个 Excel 文件，它可能已损坏或加了密码。请重新导出，或另存为 CSV。",
            "This workbook is damaged or has a password. Export it again, or save it as CSV.",
        )
        raise Unreadable(cause) from error
    return [
        Table(Place(path, sheet=sheet.title), _rows(sheet, formulas[sheet.title]))
        for sheet in values.worksheets
        if sheet.sheet_state == "visible"
    ]


def _rows(sheet: "Worksheet", formulas: "Worksheet") -> list[Row]:
    grid = [[_text(cell.value, cell.number_format) for cell in row] for row in sheet.iter_rows()]
    for merged in sheet.merged_cells.ranges:
        # A date or category merged downwards applies to each row. An amount must not be repeated.
        if not isinstance(sheet.cell(merged.min_row, merged.min_col).value, int | float):
            for cells in grid[merged.min_row : merged.max_row]:
                cells[merged.min_col - 1] = grid[merged.min_row - 1][merged.min_col - 1]
    for cells, written in zip(grid, formulas.iter_rows(), strict=False):
        for index, cell in enumerate(written[: len(cells)]):
            # A formula that was never calculated must not pass for an empty cell.
            if cell.data_type == "f" and not cells[index] and any(cells):
                cells[index] = str(cell.value) if '""' not in str(cell.value) else ""
    return [Row(line, cells) for line, cells in enumerate(grid, 1) if any(cells)]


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
