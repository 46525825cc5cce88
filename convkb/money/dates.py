"""Reading the cells of a column as dates, with the time of day where one is given."""

import re
from collections.abc import Iterable
from contextlib import suppress
from datetime import date, datetime, timedelta
from functools import lru_cache

from convkb.language import tr
from convkb.money.model import Unreadable, quoted
from convkb.text.fold import fold

_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_MONTH = re.compile(rf"({'|'.join(_MONTHS)})[a-z]*")
_WEEKDAY = re.compile(r"\(?(?:(?:星期|周|礼拜)[一二三四五六日天]|\b(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*\.?)\)?,?")
_CLOCK = re.compile(
    r"(?:(?<=\d)t)?(上午|下午|晚上)? ?(?<!\d)(\d\d?)[:时点](\d\d?)分?(?::?(\d\d?)秒?(?:[.,]\d+)?)? ?"
    r"([ap]\.?m\.?|上午|下午)? ?(?:z|utc|gmt)?(?:[-+]\d\d?:?(?:\d\d)?)?$"
)
_THREE_NUMBERS = re.compile(r"(\d{1,4}) ?([-/.年 ]) ?(\d\d?) ?[-/.月 ] ?(\d{1,4}) ?[日号.]?")
_WITHIN = re.compile(r"(?<!\d)((?:19|20)\d\d)(?:[-/._年] ?(\d\d?)[-/._月] ?(\d\d?)|(\d\d)(\d\d))(?!\d)")
_STARTS_LIKE_A_DATE = re.compile(r"\W*\d{1,4}(?:[-/.年]\d\d?[-/.月]\d|月\d)")
_YEARS = range(1970, 2100)
_EXCEL_DAY_ZERO = datetime(1899, 12, 30)


class DateColumn:
    """Reads a column's dates. Whether 01/02/2026 is in January is settled by its other dates, or not at all."""

    def __init__(self, cells: Iterable[str]) -> None:
        readings = [reading for cell in cells if (reading := _readings(cell)) and "" not in reading]
        self._orders = {order for order in ("ymd", "dmy", "mdy") if all(order in reading for reading in readings)}

    def read(self, cell: str) -> datetime:
        readings = _readings(cell)
        if not readings:
            raise Unreadable(
                tr(
                    f"看不懂日期{quoted(cell)}。请写出年月日，如 2026-01-02。",
                    f"The date {quoted(cell)} cannot be read. Write year, month and day, as in 2026-01-02.",
                )
                if cell
                else tr("这一行有金额但没有日期。请补上日期。", "This row has an amount but no date. Please add one.")
            )
        moments = {moment for order, moment in readings.items() if order in self._orders} or set(readings.values())
        if len(moments) > 1:
            choices = [str(moment.date()) for moment in sorted(moments)]
            raise Unreadable(
                tr(
                    f"日期{quoted(cell)}有不止一种读法。请写成 {' 或 '.join(choices)}。",
                    f"The date {quoted(cell)} can be read more than one way. Write {' or '.join(choices)}.",
                )
            )
        return moments.pop()


def is_date(cell: str) -> bool:
    return bool(_readings(cell))


def starts_like_a_date(cell: str) -> bool:
    return bool(_STARTS_LIKE_A_DATE.match(fold(cell)))


def date_within(text: str) -> date | None:
    """Return the first date, written year first, in a file name or heading."""
    for match in _WITHIN.finditer(fold(text)):
        with suppress(ValueError):
            return date(*(int(part) for part in match.groups() if part))
    return None


@lru_cache(maxsize=20_000)  # each cell is asked about several times
def _readings(cell: str) -> dict[str, datetime]:
    """Return the moment under each possible order of year, month and day, or under "" if there is no doubt."""
    text = " ".join(_WEEKDAY.sub(" ", fold(cell)).split())
    if re.fullmatch(r"[3-6]\d{4}([.,]\d+)?", text):
        return {"": _EXCEL_DAY_ZERO + timedelta(seconds=round(float(text.replace(",", ".")) * 86400))}
    text = re.sub(r"^(\d{4})(\d\d)(\d\d)[ t]?(\d\d)(\d\d)(\d\d)$", r"\1-\2-\3 \4:\5:\6", text)
    time_of_day = timedelta()
    if clock := _CLOCK.search(text):
        hour, half = int(clock[2]), clock[1] or clock[5]
        if half:
            hour = hour % 12 + (0 if half[0] in "a上" else 12)
        if hour > 23 or int(clock[3]) > 59:
            return {}
        time_of_day = timedelta(hours=hour, minutes=int(clock[3]), seconds=int(clock[4] or 0))
        text = text[: clock.start()].strip(" ,")
    readings = {}
    for order, (year, month, day) in _orders(text).items():
        full_year = int(year) + (2000 if len(year) == 2 else 0)
        if full_year in _YEARS:
            with suppress(ValueError):
                readings[order] = datetime(full_year, int(month), int(day)) + time_of_day
    return readings


def _orders(text: str) -> dict[str, tuple[str, str, str]]:
    if re.fullmatch(r"\d{8}(\.0)?", text):
        return {"": (text[:4], text[4:6], text[6:8])}
    if named := _MONTH.search(text):
        numbers = re.findall(r"\d+", text)
        if len(numbers) != 2:
            return {}
        day, year = reversed(numbers) if len(numbers[0]) == 4 else numbers
        return {"": (year, str(_MONTHS.index(named[1]) + 1), day)}
    if not (match := _THREE_NUMBERS.fullmatch(text)):
        return {}
    first, separator, second, third = match.groups()
    if len(first) == 4 or separator == "年":
        return {"": (first, second, third)}
    return {"ymd": (first, second, third), "dmy": (third, second, first), "mdy": (third, first, second)}
