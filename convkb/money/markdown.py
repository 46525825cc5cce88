"""The tables of a Markdown note, with the headings that they stand under."""

import re
from itertools import pairwise
from pathlib import Path

from convkb.money.model import Place
from convkb.money.table import Row, Table, tidy

_HEADING = re.compile(r"(#{1,6})\s+(.*)")
_CAPTION = re.compile(r"\*\*([^*]+)\*\*[:：]?|(.{1,12})[:：]|((?:单位|币种)[:：].*)")
_FRONT_MATTER_DATE = re.compile(r"(?:date|日期)\s*[:：]\s*(.*)", re.IGNORECASE)
_LINK = re.compile(r"\[\[(?:[^\]|]*\|)?([^\]]*)\]\]|\[([^\]]*)\]\([^)]*\)")
_RULE = re.compile(r"[\s|:-]+")
_FIGURE = re.compile(r"\W*\d[\d,.]*")
# The date in front matter stands above every heading, and a caption such as **负债** below them all.
_FRONT_MATTER_LEVEL, _CAPTION_LEVEL = 0, 7


def markdown_tables(path: Path, text: str) -> list[Table]:
    """Return the note's tables. A blank line inside one is taken for a slip; only text or a header ends it."""
    tables: list[Table] = []
    headings: dict[int, str] = {}
    in_table = in_code = False
    lines = [_LINK.sub(r"\1\2", line.strip().lstrip("> ")).replace("｜", "|") for line in text.split("\n")]
    for number, (line, below) in enumerate(pairwise([*lines, ""]), 1):
        in_code ^= line.startswith(("```", "~~~"))
        if in_code or not line:
            continue
        if "|" not in line or _HEADING.match(line):
            in_table = False
            if found := _heading(line):
                headings = {level: title for level, title in headings.items() if level < found[0]} | dict([found])
        elif not _RULE.fullmatch(line):
            cells = _cells(line)
            is_header = "-" in below and _RULE.fullmatch(below) and not any(map(_FIGURE.fullmatch, cells))
            if is_header or not in_table:
                tables.append(Table(Place(path), [], tuple(headings.values())))
            in_table = True
            tables[-1].rows.append(Row(number, cells))
    return tables


def _heading(line: str) -> tuple[int, str] | None:
    """Return the level and text of a line that serves as a heading."""
    if match := _HEADING.match(line):
        return len(match[1]), match[2]
    if match := _FRONT_MATTER_DATE.match(line):
        return _FRONT_MATTER_LEVEL, match[1]
    return (_CAPTION_LEVEL, line) if _CAPTION.fullmatch(line) else None


def _cells(line: str) -> list[str]:
    cells = re.split(r"(?<!\\)\|", line.removeprefix("|").removesuffix("|"))
    return [tidy(re.sub(r"\*|`|==|__|\\(?=\W)", "", cell)) for cell in cells]
