"""Time phrases in Chinese and English: in a question, as a command's argument, and as a deadline."""

from convkb.text.periods.arguments import parse_when
from convkb.text.periods.due import find_due
from convkb.text.periods.ranges import Found, find_period

__all__ = ["Found", "find_due", "find_period", "parse_when"]
