"""Chinese phrases built on a length of time: 最近三天, 两周前, 去年的前十天."""

from convkb.text.numbers import NUMERALS, chinese_number
from convkb.text.periods import steps
from convkb.text.periods.chinese import NUMBER, UNIT, UNITS, continues_a_number, is_claimed
from convkb.text.periods.days import DAY
from convkb.text.periods.rules import BARE, FAINT, SURE, Match, Reading, Rule, after, before, rule

RULES: list[Rule] = []

# 三天, 两个半月, 半年, 几周: the count, a further half, the unit.
LENGTH = f"({NUMBER}|半|好?几) ?个?(半)?多?{UNIT}"


def length(match: Match, group: int = 1) -> tuple[float, int]:
    """The count and unit of a `LENGTH`. 几 is taken at its most."""
    count, half, unit = match.group(group, group + 1, group + 2)
    number = 0.5 if count == "半" else (7 if UNITS[unit] == DAY else 4) if "几" in count else chinese_number(count)
    return number + (0.5 if half else 0), UNITS[unit]


@rule(RULES, f"(最近|近|过去|之前|前|这)的?这? ?{LENGTH}(?:以?内|以?来|里)?")
def _latest(match: Match) -> Reading:
    which, count = match[1], match[2]
    number, unit = length(match, 2)
    if is_claimed(match) or not number or (match[4] == "周" and after(match).startswith("期")):
        return None
    if unit == DAY and count == "两" and which in ("前", "这"):  # "the other day", "these days"
        return SURE, [steps.latest(5 if which == "前" else 3, DAY, vague=True)]
    if unit == DAY and count == "一" and which in ("前", "这"):  # of some day in a story, unless it stands alone
        return FAINT, [steps.current(DAY, -(which == "前"))]
    if match[4] in ("月", "日") and "个" not in match[0] and which in ("前", "这", "之前"):  # 之前3月, 之前5日
        return None
    return SURE, [steps.latest(number, unit, vague="几" in count)]


@rule(RULES, f"(前|头|最后|后) ?{LENGTH}")
def _first_or_last_few(match: Match) -> Reading:
    """去年的前十天."""
    return BARE, [(steps.closing if "后" in match[1] else steps.opening)(*length(match, 2))]


@rule(RULES, f"之?(前|后)的?{LENGTH}")
def _beside_a_day(match: Match) -> Reading:
    """7月10号的前一周."""
    step = steps.beside(*length(match, 2), steps.BACKWARD if match[1] == "前" else steps.FORWARD)
    return BARE, [step._replace(within=(DAY,))]


@rule(RULES, f"{LENGTH}(半)?多?(?:之|以)?(前|内|来)")
def _ago_or_within(match: Match) -> Reading:
    number, unit = length(match)
    if continues_a_number(match) or is_a_date(match) or not number:
        return None
    number += 0.5 if match[4] else 0
    if match[5] == "前":
        if after(match).startswith(("端", "台")):
            return None
        return SURE, [steps.several_ago(unit) if "几" in match[1] else steps.ago(number, unit)]
    if after(match).startswith(("存", "容", "部", "源")):
        return None
    # 三天内 may as well look ahead.
    return SURE, [steps.latest(number, unit, vague=match[5] == "内" or "几" in match[1])]


def is_a_date(match: Match) -> bool:
    """Whether what matched as a length of time is really a date: 8月前, 20日前, 2018年前."""
    if match[1][0] not in NUMERALS or match[1] == "两" or "个" in match[0]:
        return False
    if match[3] == "日":
        return "内" not in match[0] or before(match).endswith("月")
    return match[3] == "月" or (match[3] == "年" and length(match)[0] > 99)


@rule(RULES, f"(?:最近|近|过去)的? ?({NUMBER}) ?个?小时(?:以?内)?")
def _latest_hours(match: Match) -> Reading:
    return SURE, [steps.latest_hours(chinese_number(match[1]))]
