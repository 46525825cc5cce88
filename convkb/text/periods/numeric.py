"""Dates in digits, which look the same in both languages."""

from convkb.text.periods import steps
from convkb.text.periods.days import HALF_YEAR, MONTH, QUARTER, WEEK
from convkb.text.periods.rules import (
    FAINT,
    LIKELY,
    SURE,
    Match,
    Reading,
    Rule,
    after,
    before,
    leads_a_word,
    next_word,
    rule,
)

RULES: list[Rule] = []

# Not part of a version, a path, an id or a longer number.
_START = r"(?<![0-9a-z/#_$])(?<![0-9a-z]\.)(?<![a-z]-)"
_END = r"(?![0-9a-z%_]|[./][0-9])"
_YEAR = "((?:19|20)[0-9][0-9])"
_SMALL = "([0-9][0-9]?)"
_LABELS = (" id", " port", " ports", " issue", " step", " version", "端口", "编号", "单号", "码", "版本", "比例")
_RATIOS = ("24/7", "16/9")
_MEASURES = tuple("元块杯勺个次条行字分秒米克斤倍张页人台件份万英寸")


def _month_and_day(first: str, second: str) -> list[steps.Step]:
    """Return the steps for two numbers, taking the first for the month unless it is above 12."""
    month, day = (second, first) if int(first) > 12 else (first, second)
    return [steps.of_year(MONTH, int(month)), steps.day_of_month(int(day))]


def _full_date(year: str, month: str, day: str) -> list[steps.Step]:
    return [steps.year(int(year)), steps.of_year(MONTH, int(month)), steps.day_of_month(int(day))]


def _is_labelled(match: Match) -> bool:
    return (" " + before(match)).rstrip(" :=").endswith(_LABELS)


def _is_measured(match: Match) -> bool:
    return after(match).lstrip().startswith(_MEASURES)


@rule(RULES, rf"{_START}([12][0-9]{{3}}) ?([-/.]) ?{_SMALL} ?\2 ?{_SMALL}(?:(?=t[0-9])|{_END})")
def _year_first(match: Match) -> Reading:
    return SURE, _full_date(match[1], match[3], match[4])


@rule(RULES, rf"{_START}{_YEAR}( ?)([01][0-9])\2([0-3][0-9]){_END}")
def _without_separators(match: Match) -> Reading:
    trust = SURE if after(match).lstrip().startswith(("的", "那天")) else LIKELY
    return None if _is_labelled(match) or _is_measured(match) else (trust, _full_date(*match.group(1, 3, 4)))


@rule(RULES, rf"{_START}{_SMALL}([-/.]){_SMALL}(?:\2|, ?(?=19|20))((?:19|20)?[0-9][0-9]){_END}")
def _year_last(match: Match) -> Reading:
    short = len(match[4]) == 2
    if short and match[2] == ".":  # 3.11.12 is a version
        return None
    return LIKELY if short else SURE, [steps.year(int(match[4]), short=short), *_month_and_day(match[1], match[3])]


@rule(RULES, rf"{_START}{_YEAR}([-/.])(1[0-2]|0?[1-9]){_END}(?!-[0-9][0-9]?(?![0-9]))")
def _year_and_month(match: Match) -> Reading:
    if _is_measured(match):
        return None
    return LIKELY if match[2] == "." else SURE, [steps.year(int(match[1])), steps.of_year(MONTH, int(match[3]))]


@rule(RULES, rf"{_START}(1[0-2]|0?[1-9])[-/]{_YEAR}{_END}")
def _month_and_year(match: Match) -> Reading:
    return None if _is_measured(match) else (LIKELY, [steps.year(int(match[2])), steps.of_year(MONTH, int(match[1]))])


@rule(RULES, rf"{_START}(?<![0-9]{{4}}-){_SMALL}([-/.]){_SMALL}{_END}(号|日)?")
def _without_year(match: Match) -> Reading:
    first, mark, second, day_sign = match.groups()
    low, high = sorted((int(first), int(second)))
    if not 1 <= low <= 12 or high > 31 or _is_measured(match) or _is_labelled(match):
        return None
    if mark == "-" and leads_a_word(match):  # "3-5 days", "4-22 January"
        return None
    if day_sign:
        # 7-10号 is the 7th to the 10th.
        return None if mark == "-" else (SURE, _month_and_day(first, second))
    if mark == "/":
        is_fraction = (int(first) < int(second) and second in ("2", "3", "4", "5", "8")) or match[0] in _RATIOS
        trust = FAINT if is_fraction else LIKELY if leads_a_word(match) else SURE
        return trust + before(match).endswith("on "), _month_and_day(first, second)
    if mark == "." and int(second) <= 12:  # 3.5 is a number even when it stands alone
        return None
    return FAINT, _month_and_day(first, second)


@rule(RULES, rf"{_START}{_YEAR}-?w{_SMALL}{_END}")
def _iso_week(match: Match) -> Reading:
    return SURE, [steps.year(int(match[1])), steps.of_year(WEEK, int(match[2]))]


@rule(RULES, rf"{_START}{_YEAR}?(q[1-4]|h[12]|[1-4]q|[12]h){_END}")
def _quarter_or_half(match: Match) -> Reading:
    year = [steps.year(int(match[1]))] if match[1] else []
    unit = QUARTER if "q" in match[2] else HALF_YEAR
    # h1 is also a heading, and 2h two hours.
    trust = SURE if year or match[2][0] == "q" else FAINT
    return trust, [*year, steps.of_year(unit, int(match[2].strip("qh")))]


@rule(RULES, rf"(?<![0-9a-z#_$:])(?<![0-9]\.){_YEAR}{_END}")
def _lone_year(match: Match) -> Reading:
    counts_something = leads_a_word(match) and next_word(match).endswith(("s", "px", "kb", "mb"))
    if counts_something or _is_measured(match) or _is_labelled(match):
        return None
    return LIKELY, [steps.year(int(match[1]))]
