"""Time phrases in Chinese and English: in a question, as a command's argument, and as a deadline.

A text is read in three stages. The rules of `chinese`, `english` and `numeric` turn each time word into `steps`, such
as "last year" or "month 5", and say how far it can be trusted. `phrases` joins neighbouring words. `ranges`,
`arguments` and `due` then apply the steps to today's date.
"""

from convkb.text.periods.arguments import parse_when
from convkb.text.periods.due import find_due
from convkb.text.periods.ranges import Found, find_period

__all__ = ["Found", "find_due", "find_period", "parse_when"]
