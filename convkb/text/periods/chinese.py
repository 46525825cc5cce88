"""Chinese time words. Without spaces, many only look like one, so most rules check their neighbours."""

import re

from convkb.text.numbers import NUMERALS, chinese_number
from convkb.text.periods import steps
from convkb.text.periods.days import DAY, HALF_YEAR, MONTH, QUARTER, WEEK, YEAR
from convkb.text.periods.rules import BARE, FAINT, LIKELY, SURE, Match, Reading, Rule, after, before, rule

RULES: list[Rule] = []
SIGNS = "天日儿晚夜早晨年刚周期拜月季号旬初底近阵时久"
"""Every rule needs one of these characters, so a text without any is spared the compiling of the patterns."""

NUMBER = f"[{NUMERALS}]{{1,5}}+"
_UNIT = "(天|日|周|星期|礼拜|月|季度|年)"
_UNITS = {"天": DAY, "日": DAY, "周": WEEK, "星期": WEEK, "礼拜": WEEK, "月": MONTH, "季度": QUARTER, "年": YEAR}
_WEEK = "(?:周|星期|礼拜)"
_WEEKDAYS = {name: index for names in ("一二三四五六日", "1234567") for index, name in enumerate(names)} | {"天": 6}
_YEARS = range(1900, 2200)
_OFFSETS = {"前": -2, "昨": -1, "去": -1, "今": 0, "明": 1, "后": 2}

# Characters that make another word of the one after them: 马上, 一下, 脚本, 以前, 如今, 说明, 然后.
_CLAIMED_BY = {
    "上": "马晚早网线加以路身会",
    "下": "一以剩",
    "本": "脚版样文成基副日根",
    "前": "以之目当提从先此",
    "今": "如至",
    "明": "说证聪文发声表透",
    "后": "然最之以前随",
    "去": "过失",
    "近": "附靠接将",
    "年": "童青少中老晚",
}
_NOT_A_WEEK = ("期", "围", "边", "年", "岁", "刊", "报")
_STILL_A_WEEK = ("期间", "报错", "报告", "报名", "报销", "报了", "报过")
# What follows a count, or makes another word of 一, 日, 天 or 末: 上周三个, 上周一直, 上周日志.
_NOT_A_WEEKDAY = {
    "一": tuple("直共起些样般定切个次天周遍条件"),
    "日": tuple("志报程常记历"),
    "天": tuple("气天"),
    "末": ("尾",),
}
_DECIDED = ("定下", "定了", "定的", "定过")  # 周一定下来的事, but 本周一定要交
_COUNTED = tuple("个次天遍条件种位份")
# What can follow a day of the month. Other words make it a label: 3号线, 2号方案.
_AFTER_A_DAY = (
    "的到至那这当和跟与及或以之前后起开早上中下晚凌我你他她咱都有是在了就还也"
    "又要得把做干聊说问讨谈发写改提交去学忙卡遇吧呢吗啊左"
)
# 三天, 两个半月, 半年, 几周: the count, a further half, the unit.
LENGTH = f"({NUMBER}|半|好?几) ?个?(半)?多?{_UNIT}"


def _is_claimed(match: Match) -> bool:
    """Return whether the match's first character really ends the word before it, as 上 does in 马上."""
    return before(match).endswith(tuple(_CLAIMED_BY.get(match[0][0], "")))


def _is_repeated(match: Match) -> bool:
    return before(match).rstrip().endswith(("每", "每个", "每逢", "每月", "每个月", "每年", "每周"))


def continues_a_number(match: Match) -> bool:
    return before(match).endswith((*NUMERALS, "第", "第 ", "v")) or before(match)[-2:].rstrip(".").isdigit()


def _offset(word: str) -> int:
    return word.count("下") - word.count("上")


def _weekday(name: str, following: str) -> steps.Step | None:
    # 周五3点 is Friday, but 上周10个 is not Monday.
    is_other_word = following.startswith(_NOT_A_WEEKDAY.get(name, _COUNTED)) and not following.startswith(_DECIDED)
    if is_other_word or (name.isdigit() and following[:1].isdigit()):
        return None
    if name == "末":
        return steps.weekend()
    return steps.weekday(_WEEKDAYS[name]) if name in _WEEKDAYS else None


@rule(RULES, "(大{0,2})(?!前[夜早晨]|后[日儿晚夜早晨])([前昨去今明后])(天|日|儿个?|晚|夜|早|晨|年)")
def _near_day_or_year(match: Match) -> Reading:
    further, which, unit = match.groups()
    if _is_claimed(match) or after(match).startswith(("头条", "志")) or (which == "去" and unit != "年"):
        return None
    offset = _OFFSETS[which] + len(further) * (-1 if which == "前" else which == "后")
    return SURE, [steps.current(YEAR if unit == "年" else DAY, offset)]


@rule(RULES, "刚才|刚刚")
def _just_now(_: Match) -> Reading:
    return SURE, [steps.latest(1, DAY, vague=True)]


@rule(RULES, "(上{1,3}|下{1,3}|这|本|当(?=月))(一?个?)(周|星期|礼拜|月|季度|年)份?度?")
def _this_or_last_unit(match: Match) -> Reading:
    which, measure, name = match.groups()
    unit, following = _UNITS[name], after(match)
    if (_is_claimed(match) and len(which) == 1 and "个" not in measure) or (
        unit == YEAR and following[:1] in ("级", "纪", "头", "代")
    ):
        return None
    if name == "周" and following.startswith(_NOT_A_WEEK) and not following.startswith(_STILL_A_WEEK):
        return None
    if name == "月" and following.startswith(("亮", "球", "饼")):
        return None
    return SURE, [steps.current(unit, _offset(which))]


@rule(RULES, "(去|前|今|明)年的?(本月|这个月|今天|今日)")
def _now_in_another_year(match: Match) -> Reading:
    return SURE, [steps.in_another_year(MONTH if "月" in match[2] else DAY, _OFFSETS[match[1]])]


@rule(RULES, "刚刚?过去的?(?:这个|那个)?周末")
def _weekend_just_gone(_: Match) -> Reading:
    return SURE, [steps.weekend()]


@rule(RULES, f"{_WEEK}(.)")
def _day_of_week(match: Match) -> Reading:
    step = _weekday(match[1], after(match))
    is_other_word = before(match).endswith(("老", "小", "一", "两", "四")) and match[0][0] == "周"
    return None if not step or is_other_word or _is_repeated(match) else (SURE, [step])


@rule(RULES, "(?:(?<=周)|(?<=星期|礼拜))(.)")
def _day_after_a_week(match: Match) -> Reading:
    """Read the 三 of 上周三."""
    step = _weekday(match[1], after(match))
    return (BARE, [step]) if step else None


@rule(RULES, f"({NUMBER}) ?年(?!代)度?")
def _year(match: Match) -> Reading:
    written, number = match[1], chinese_number(match[1])
    # Four digits are a year whatever follows, as in 2018年前. 20年前 and 十年来 are lengths of time.
    is_a_length = re.match("级|前(?!半|.{1,2}[个天周季])|后(?!半)|内|来", after(match)) and not match[0].endswith("度")
    if continues_a_number(match) or (is_a_length and not (len(written) == 4 and written.isdigit())):
        return None
    if len(written) == 2 and "十" not in written and number < 100:
        # 10年 is more often a length of time; 08年, 98年 and 一八年 never are.
        is_plain = written[0] in "089" or not written.isdigit()
        return SURE if is_plain else FAINT, [steps.year(number, short=True)]
    return (SURE, [steps.year(number)]) if number in _YEARS else None


@rule(RULES, f"({NUMBER}|元) ?月份?")
def _month(match: Match) -> Reading:
    number = 1 if match[1] == "元" else chinese_number(match[1])
    if match[1] == "两" or continues_a_number(match) or _is_repeated(match) or before(match).endswith(("农历", "阴历")):
        return None
    # A year that was not read must not leave its month to stand for this year's: 99999年1月.
    has_year = before(match).endswith("年") and before(match)[-2:-1].isdigit()
    return BARE if has_year else SURE, [steps.of_year(MONTH, number)]


@rule(RULES, f"({NUMBER}) ?(?:号|日)")
def _day_of_month(match: Match) -> Reading:
    following = after(match)[:1]
    if match[1] == "两" or continues_a_number(match) or _is_repeated(match) or following in ("线", "楼"):
        return None
    is_label = following.isalpha() and following not in _AFTER_A_DAY
    needs_month = is_label or before(match).rstrip().endswith("月")
    return BARE if needs_month else SURE, [steps.day_of_month(chinese_number(match[1]))]


@rule(RULES, f"(?<=月){NUMBER}")
def _day_without_its_sign(match: Match) -> Reading:
    """Read the day in 一月二十三, but none in 一月三个."""
    following = after(match).lstrip()[:1]
    if (following.isalpha() and following not in "的到至那和之以前") or following in ("%", ".", ":", "/"):
        return None
    number = chinese_number(match[0])
    return (BARE, [steps.day_of_month(number)]) if 1 <= number <= 31 else None


@rule(RULES, f"({NUMBER})(?= ?(?:到|至|-|~) ?\\w{{1,3}}?(月|号|日))")
def _start_that_shares_a_unit(match: Match) -> Reading:
    """Read the 3 of 3到5月."""
    number = chinese_number(match[1])
    if continues_a_number(match) or number > 31 or after(match).partition(match[2])[0].strip(NUMERALS + "到至-~ "):
        return None
    return BARE, [steps.of_year(MONTH, number) if match[2] == "月" else steps.day_of_month(number)]


@rule(RULES, "(第 ?)?([1-4一二三四]) ?个?季(度)?")
def _quarter(match: Match) -> Reading:
    if ("个" in match[0] and not match[1]) or before(match).endswith(("上", "下", "这", "前")):
        return None
    # 第二季 is usually a season of a series.
    return SURE if match[3] else BARE, [steps.of_year(QUARTER, chinese_number(match[2]))]


@rule(RULES, "(上|下|前|后)半(年|个?月)")
def _half(match: Match) -> Reading:
    index = int(match[1] in "下后")
    step = steps.of_year(HALF_YEAR, index + 1) if match[2] == "年" else steps.part(index, 2, MONTH)
    return None if _is_claimed(match) else (SURE, [step])


@rule(RULES, "(上|中|下)旬")
def _ten_days(match: Match) -> Reading:
    return SURE, [steps.part("上中下".index(match[1]), 3, MONTH)]


@rule(RULES, "(?!季中)(年|月|季度?)(初|底|末|中)(?!步|始|稿|版|次|学|层|下|部|尾|文|旬|间|心|国)")
def _early_or_late(match: Match) -> Reading:
    index = {"初": 0, "中": 1}.get(match[2], 2)
    if _is_repeated(match) or _is_claimed(match):
        return None
    return SURE, [steps.part(index, 3, _UNITS.get(match[1], QUARTER))]


@rule(RULES, "(初|底|(?<=[月年度])末)(?!步|始|稿|版|次|学|层|下|部|尾)")
def _end_of_what_came_before(match: Match) -> Reading:
    """Read the 底 of 上月底. A 中 in that place means "during"."""
    return BARE, [steps.part(0 if match[1] == "初" else 2, 3)]


@rule(RULES, "(春|夏|秋|冬)(?:天|季)")
def _season(match: Match) -> Reading:
    return LIKELY, [steps.season("春夏秋冬".index(match[1]))]


@rule(RULES, f"(?:第 ?({NUMBER})|最后一) ?(个)?{_UNIT}")
def _nth_unit(match: Match) -> Reading:
    if match[3] == "年" or after(match).startswith("期"):
        return None
    # 第3周 alone is as often a week of some course.
    return FAINT if _UNITS[match[3]] == WEEK and match[1] else BARE, [steps.nth(_UNITS[match[3]], _place(match))]


@rule(RULES, f"(?:第({NUMBER})|最后一)个{_WEEK}(.)")
def _nth_weekday(match: Match) -> Reading:
    return (BARE, [steps.nth_named_day(_WEEKDAYS[match[2]], _place(match))]) if match[2] in _WEEKDAYS else None


def _place(match: Match) -> int:
    return chinese_number(match[1]) if match[1] else -1


@rule(RULES, f"那一?个?{_WEEK}")
def _week_around_a_day(_: Match) -> Reading:
    return BARE, [steps.around(WEEK)]


@rule(
    RULES,
    "最近(?!的?那?一?次|邻)|近期|近来|近日|这一?(?:阵子?|段时间|些天|些日子)|(前一?(?:阵子?|段时间|些天|些日子)|前不久|不久前)",
)
def _recently(match: Match) -> Reading:
    if _is_claimed(match):
        return None
    return SURE, [steps.latest(MONTH if match[1] else steps.RECENT_DAYS, DAY, vague=True)]


def length(match: Match, group: int = 1) -> tuple[float, int]:
    """Return the count and unit of a `LENGTH`. 几 is taken at its most."""
    count, half, unit = match.group(group, group + 1, group + 2)
    number = 0.5 if count == "半" else (7 if _UNITS[unit] == DAY else 4) if "几" in count else chinese_number(count)
    return number + (0.5 if half else 0), _UNITS[unit]


@rule(RULES, f"(最近|近|过去|之前|前|这)的?这? ?{LENGTH}(?:以?内|以?来|里)?")
def _latest(match: Match) -> Reading:
    which, count = match[1], match[2]
    number, unit = length(match, 2)
    if _is_claimed(match) or not number or (match[4] == "周" and after(match).startswith("期")):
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
    """Read the 前十天 of 去年的前十天."""
    return BARE, [(steps.closing if "后" in match[1] else steps.opening)(*length(match, 2))]


@rule(RULES, f"之?(前|后)的?{LENGTH}")
def _beside_a_day(match: Match) -> Reading:
    """Read the 前一周 of 7月10号的前一周."""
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
    """Return whether what matched as a length of time is really a date: 8月前, 20日前, 2018年前."""
    if match[1][0] not in NUMERALS or match[1] == "两" or "个" in match[0]:
        return False
    if match[3] == "日":
        return "内" not in match[0] or before(match).endswith("月")
    return match[3] == "月" or (match[3] == "年" and length(match)[0] > 99)


@rule(RULES, f"(?:最近|近|过去)的? ?({NUMBER}) ?个?小时(?:以?内)?")
def _latest_hours(match: Match) -> Reading:
    return SURE, [steps.latest_hours(chinese_number(match[1]))]
