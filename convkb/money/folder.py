"""Finding the files of a folder and opening each as tables."""

import os
import re
from collections.abc import Collection, Iterator
from pathlib import Path

from convkb.language import tr
from convkb.money.dates import date_within
from convkb.money.delimited import delimited_rows
from convkb.money.markdown import markdown_tables
from convkb.money.model import Place, Problem, Unreadable
from convkb.money.table import HeaderReader, Table
from convkb.money.workbook import OLD_OR_LOCKED_EXCEL, ZIP, workbook_tables
from convkb.text.decoding import READABLE, UnknownEncoding, decode

SPREADSHEETS = (".csv", ".tsv", ".txt", ".xlsx", ".xlsm", ".xls")
# These may well hold accounts, so passing over them in silence would hide money.
_UNSUPPORTED = (".xlsb", ".et", ".ods", ".numbers", ".zip", ".rar", ".7z")


def tables_by_file(
    folder: Path, suffixes: Collection[str], read_header: HeaderReader, problems: list[Problem]
) -> Iterator[list[Table]]:
    """Yield the tables of each file. One that cannot be opened is added to `problems`."""
    for path in files_in(folder, problems):
        if path.suffix.lower() in (*suffixes, *_UNSUPPORTED):
            try:
                tables = [table for table in _tables(path, read_header) if table.rows]
            except Unreadable as error:
                problems.append(error.at(Place(path)))
            except UnknownEncoding as error:
                problems.append(Problem(Place(path), str(error)))
            except OSError as error:
                problems.append(_cannot_open(path, error))
            else:
                if tables:
                    yield tables
                elif path.suffix.lower() != ".md":
                    cause = tr(
                        "文件是空的。请重新导出，或把它移走。", "The file is empty. Export it again, or move it away."
                    )
                    problems.append(Problem(Place(path), cause, left_out=False))


def files_in(folder: Path, problems: list[Problem]) -> Iterator[Path]:
    if os.path.isfile(folder):
        yield folder
        return
    for parent, folders, names in os.walk(
        folder, onerror=lambda error: problems.append(_cannot_open(Path(error.filename), error))
    ):
        folders[:] = sorted(name for name in folders if not name.startswith((".", "__MACOSX")))
        # Excel keeps a ~$ lock file beside a workbook that is open.
        yield from (Path(parent, name) for name in sorted(names) if not name.startswith((".", "~$")))


def _tables(path: Path, read_header: HeaderReader) -> list[Table]:
    suffix = path.suffix.lower()
    if suffix in _UNSUPPORTED:
        raise Unreadable(
            tr(
                f"不能直接读取 {suffix} 文件。请解压或另存为 CSV 或 .xlsx，再把原文件移走。",
                f"{suffix} files cannot be read. Unpack it or save it as CSV or .xlsx, then move the original away.",
            )
        )
    data = path.read_bytes()
    if data.startswith((ZIP, OLD_OR_LOCKED_EXCEL)) or suffix in (".xlsx", ".xlsm"):
        return workbook_tables(path, data)
    if suffix == ".md":
        tables = markdown_tables(path, _text(data))
        # A note without a table is only worth a word if its name says that it is a snapshot.
        if not tables and date_within(path.stem):
            raise Unreadable(
                tr(
                    "没有找到表格。请把账户和金额写成 Markdown 表格。",
                    "No table was found. Write the accounts and amounts as a Markdown table.",
                )
            )
        return tables
    return [Table(Place(path), delimited_rows(_text(data), read_header))]


def _text(data: bytes) -> str:
    text = decode(data, tr("这个文件", "this file"), READABLE).text
    # Files that were joined keep a mark in the middle; old Windows tools end a file with Ctrl-Z.
    return re.sub(r"\r\n?", "\n", text.replace("\ufeff", "")).rstrip("\x1a\0")


def _cannot_open(path: Path, error: OSError) -> Problem:
    cause = tr(
        f"打不开（{error.strerror}）。请检查路径和权限，并关闭正在使用它的程序。",
        f"Cannot be opened ({error.strerror}). Check the path and permissions, and close any program that holds it.",
    )
    return Problem(Place(path), cause)
