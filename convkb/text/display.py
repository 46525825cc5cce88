"""Transcript text made fit to show."""

import re
from datetime import date, datetime

from convkb.language import tr
from convkb.text.times import local

_CONTROLS = (*range(9), 11, 12, *range(13, 32), *range(127, 160), *range(0x202A, 0x202F), *range(0x2066, 0x206A))
_WITHOUT_CONTROLS = dict.fromkeys(_CONTROLS)
_A_LINE = 120
_LONGEST_QUOTE = 2000
# Joining spaces is taken to shorten a text at most this many times, so a long paste is not read to its end.
_MOST_SHRINKAGE = 8
_TABLE_ROW = re.compile(r"^[ \t]*\|(.*)\|[ \t]*$", re.MULTILINE)
_PASTE_TAG = r"</?(?:long_text|selection)_quote>"


def printable(text: str) -> str:
    """Return the text without the characters that drive a terminal or reorder what it shows."""
    return text.translate(_WITHOUT_CONTROLS)


def one_line(text: str, limit: int = _A_LINE) -> str:
    beginning = text[: limit * _MOST_SHRINKAGE]
    line = " ".join(printable(beginning).split())
    return line if len(line) <= limit and beginning == text else line[: limit - 1] + "…"


def excerpt(text: str, position: int) -> str:
    """Return one line of `text` that shows what stands at `position`."""
    start = 0 if len(text) <= _A_LINE or position < _A_LINE // 2 else position - _A_LINE // 3
    return ("…" if start else "") + one_line(text[start:])


def when(stamped: str, now: datetime) -> str:
    """Return a stamp as a local time, with its year only when that is not this one."""
    moment = local(stamped, now.tzinfo)
    return f"{moment:%m-%d %H:%M}" if moment.year == now.year else f"{moment:%Y-%m-%d %H:%M}"


def day_label(day: date, today: date) -> str:
    if day.year == today.year:
        return tr(f"{day.month}月{day.day}日", f"{day:%b} {day.day}")
    return tr(f"{day.year}年{day.month}月{day.day}日", f"{day:%b} {day.day}, {day.year}")


def in_quotes(words: str) -> str:
    return tr(f"「{words}」", f"“{words}”")


def without_markup(text: str) -> str:
    """Return the text without Markdown signs and the tags that an app puts round a paste, for a one-line quote."""
    if not any(sign in text for sign in ("#", "*", "`", "|", "_quote>")):
        return text
    signs = r"@long-text:\"[^\"\n]{0,200}\"|" + _PASTE_TAG + r"|^#{1,6} |```\w*|^\|[ |:-]+$"
    # Only in pairs, and not in 1.05**3 or a mask.
    plain = re.sub(r"(?<![A-Za-z0-9*)])\*\*(?![\s*\]])([^*\n]+)\*\*(?!\*)", r"\1", text[:_LONGEST_QUOTE])
    return re.sub(signs, "", plain, flags=re.MULTILINE)


def as_prose(text: str) -> str:
    """Return the text without markup, and with each row of a table as a run of its cells."""
    return _TABLE_ROW.sub(lambda row: " ".join(row[1].replace("|", " ").split()) + ";", without_markup(text))


def without_paste_tags(text: str) -> str:
    return re.sub(_PASTE_TAG, "", text)


def first_clause(line: str) -> str:
    return re.split(r"[，；;（]|, | \(", line, maxsplit=1)[0] or line
