"""The tables of a Markdown note, with the headings that they stand under."""

import re
from pathlib import Path

from convkb.money.model import Place
from convkb.money.table import Row, Table, tidy

_HEADING = re.compile(r"(#{1,6})\s+(.*)")
_CAPTION = re.compile(r"\*\*([^*]+)\*\*[:：]?|(.{1,12})[:：]|((?:单位|币种)[:：].*)")
_FRONT_MATTER_DATE = re.compile(r"(?:date|日期)\s*[:：]\s*(.*)", re.IGNORECASE)
_LINK = re.compile(r"\[\[(?:[^\]|]*\|)?([^\]]*)\]\]|\[([^\]]*)\]\([^)]*\)")
_RULE = re.compile(r"[\s|:-]+")


def markdown_tables(path: Path, text: str) -> list[Table]:
    tables: list[Table] = []
    headings: dict[int, str] = {}
    in_table = in_code = False
    for number, raw in enumerate(text.split("\n"), 1):
        line = _LINK.sub(r"\1\2", raw.strip().lstrip("> ")).replace("｜", "|")
        in_code ^= line.startswith(("```", "~~~"))
        if in_code:
            continue
        if "|" in line and not _HEADING.match(line):
            if not in_table:
                tables.append(Table(Place(path), [], tuple(headings.values())))
            in_table = True
            if not _RULE.fullmatch(line):
                tables[-1].rows.append(Row(number, _cells(line)))
        elif line:
            in_table = False
            if found := _heading(line):
                headings = {level: title for level, title in headings.items() if level < found[0]} | dict([found])
    return [part for table in tables for part in _split_at_headers(table, text.split("\n"))]


def _heading(line: str) -> tuple[int, str] | None:
    if match := _HEADING.match(line):
        return len(match[1]), match[2]
    if match := _FRONT_MATTER_DATE.match(line):
        return 0, match[1]
    return (7, line) if _CAPTION.fullmatch(line) else None


def _cells(line: str) -> list[str]:
    cells = re.split(r"(?<!\\)\|", line.removeprefix("|").removesuffix("|"))
    return [tidy(re.sub(r"\*|`|==|__|\\(?=\W)", "", cell)) for cell in cells]


def _split_at_headers(table: Table, lines: list[str]) -> list[Table]:
    """A blank line inside a table is a slip. Only a header, which has a rule under it, starts another."""
    parts: list[Table] = []
    for row in table.rows:
        below = lines[row.line].lstrip("> ") if row.line < len(lines) else ""
        if not parts or ("-" in below and _RULE.fullmatch(below) and not any(map(_is_figure, row.cells))):
            parts.append(table._replace(rows=[]))
        parts[-1].rows.append(row)
    return parts


def _is_figure(cell: str) -> bool:
    return bool(re.fullmatch(r"\W*\d[\d,.]*", cell))
