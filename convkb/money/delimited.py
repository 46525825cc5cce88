"""CSV and its relatives."""

import csv
import re
from collections import Counter
from collections.abc import Iterator

from convkb.language import tr
from convkb.money.model import Unreadable
from convkb.money.table import HeaderReader, Row, tidy

_SEPARATORS = ",\t;|，；"
_HEADER_WITHIN = 200


def delimited_rows(text: str, read_header: HeaderReader) -> list[Row]:
    """Return the rows, split at the separator that reveals a header. Title lines would mislead `csv.Sniffer`."""
    lines = [line + "\n" for line in text.split("\n")]
    readings = [list(_rows(lines, separator)) for separator in _SEPARATORS if separator in text]
    return max(
        readings or [list(_rows(lines, ","))],
        key=lambda rows: max((len(read_header(row.cells)) for row in rows[:_HEADER_WITHIN]), default=0),
    )


def _rows(lines: list[str], separator: str) -> Iterator[Row]:
    counts = Counter(line.count(separator) for line in lines if separator in line)
    usual = max(counts, key=lambda count: counts[count] * count, default=1)
    start = 0
    while start < len(lines):
        rest = (lines[index] for index in range(start, len(lines)))
        reader = csv.reader(rest, delimiter=separator, skipinitialspace=True)
        try:
            cells = next(reader)
        except csv.Error as error:
            cause = tr(
                "这一行有过长的内容或没有配对的引号。请修正后再试。",
                "This row has an overlong cell or an unclosed quote. Please correct it.",
            )
            raise Unreadable(cause, start + 1) from error
        taken = lines[start : start + reader.line_num]
        whole_rows = [line for line in taken if line.count(separator) >= usual and re.search(r"\d", line)]
        if len(whole_rows) > 1:
            # A bare quote opened a cell and swallowed the rows after it.
            taken, cells = taken[:1], [cell.strip().strip('"') for cell in taken[0].split(separator)]
        cells = [tidy(cell) for cell in cells]
        if any(cells):
            yield Row(start + 1, cells)
        start += len(taken)
