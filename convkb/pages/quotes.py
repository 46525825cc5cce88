"""What was said, less the layout that means nothing once it is quoted."""

import re

from convkb.text.display import without_markup

_TABLE_ROW = re.compile(r"^[ \t]*\|(.*)\|[ \t]*$", re.MULTILINE)


def as_prose(text: str) -> str:
    """For one line: a table's rows become runs of their cells."""
    return _TABLE_ROW.sub(lambda row: " ".join(row[1].replace("|", " ").split()) + ";", without_markup(text))
