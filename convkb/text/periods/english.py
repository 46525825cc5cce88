"""English time words. They may come in any order: "8 May 2023", "tuesday of last week"."""

from convkb.text.numbers import NUMBER, english_number, is_ordinal
from convkb.text.periods import steps
from convkb.text.periods.days import DAY, HALF_YEAR, MONTH, QUARTER, WEEK, YEAR
from convkb.text.periods.rules import (
    BARE,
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

_MONTH_NAMES = "january|february|march|april|may|june|july|august|september|october|november|december"
_DAY_NAMES = "monday|tuesday|wednesday|thursday|friday|saturday|sunday"
_MONTHS = {word: n for n, name in enumerate(_MONTH_NAMES.split("|"), 1) for word in (name, name[:3])} | {"sept": 9}
_WEEKDAYS = {word: n for n, name in enumerate(_DAY_NAMES.split("|")) for word in (name, name[:3])}
_WEEKDAYS |= {"tues": 1, "weds": 2, "thur": 3, "thurs": 3}
_SEASONS = {"spring": 0, "summer": 1, "autumn": 2, "fall": 2, "winter": 3}
_UNITS = {"day": DAY, "week": WEEK, "month": MONTH, "quarter": QUARTER, "year": YEAR}
_OFFSETS = {"last": -1, "previous": -1, "prior": -1, "past": -1, "this": 0, "current": 0, "next": 1, "coming": 0}
_LOOSE_COUNTS = {"few": 5, "several": 5, "couple": 3}
_DIRECTIONS = {"before": steps.BACKWARD, "prior to": steps.BACKWARD, "after": steps.FORWARD}
_RANGE_WORDS = ("-", "–", "~", "to", "and", "through", "thru", "till", "until")

# `\b` would not do: to it, Chinese characters are letters.
START, END = "(?<![a-z0-9_])", "(?![a-z0-9_])"
_UNIT_NAMES = "|".join(_UNITS)
_UNIT = f"({_UNIT_NAMES})"
# "three days", "a couple of weeks": the count and the unit.
LENGTH = f"(?:an? )?({NUMBER})(?: of)? ?{_UNIT}s?"
_WHICH = "(?:(last|previous|past|this past|this|next|coming|this coming) )?"
_MONTH_STEMS = "|".join(name[:3] for name in _MONTH_NAMES.split("|"))
_DAY_STEMS = "|".join(name[:3] for name in _DAY_NAMES.split("|"))


def length(match: Match, group: int = 1) -> tuple[int, int]:
    """Return the count and unit of a `LENGTH`. The count is 0 if it is no number."""
    count, unit = match.group(group, group + 1)
    number = 1 if count in ("a", "an") else 0 if is_ordinal(count) else _LOOSE_COUNTS.get(count, english_number(count))
    return number, _UNITS[unit]


def _words_before(match: Match) -> list[str]:
    """Return the words before the match, the nearest first, padded so that there are at least two."""
    return [*reversed(before(match).replace("-", " - ").replace("/", " ").replace(".", " ").split()), "", ""]


def _words_after(match: Match) -> list[str]:
    words = after(match).replace("-", " - ").replace("/", " ").split()
    return [*(word.rstrip(".,?!") for word in words), "", ""]


@rule(RULES, f"{START}(?:today|tonight|this (?:morning|afternoon|evening)|(yesterday|last (?:night|evening))){END}")
@rule(RULES, f"{START}(tomorrow){END}")
def _near_day(match: Match) -> Reading:
    return SURE, [steps.current(DAY, 1 if match[1] == "tomorrow" else -1 if match[1] else 0)]


@rule(RULES, f"{START}(last|previous|prior|past|this past|this|current|next) {_UNIT}{END}")
def _this_or_last_unit(match: Match) -> Reading:
    which, unit = match[1].split()[-1], _UNITS[match[2]]
    if unit != DAY and (which == "past" or (which == "last" and _words_before(match)[0] == "the")):
        return SURE, [steps.latest(1, unit)]
    # "The next day" and "the last day" belong to some story, unless they stand alone.
    return FAINT if unit == DAY else SURE, [steps.current(unit, _OFFSETS[which])]


@rule(RULES, f"{START}{_UNIT} before last{END}(?! {_UNIT})")
def _before_last(match: Match) -> Reading:
    return SURE, [steps.current(_UNITS[match[1]], -2)]


@rule(RULES, f"{START}earlier this {_UNIT}{END}")
def _earlier_in_this_unit(match: Match) -> Reading:
    return SURE, [steps.so_far(_UNITS[match[1]])]


@rule(RULES, f"{START}(?:{_UNIT}[- ]to[- ]date|ytd|mtd){END}")
def _to_date(match: Match) -> Reading:
    return SURE, [steps.so_far(_UNITS.get(match[1], YEAR if match[0] == "ytd" else MONTH))]


@rule(RULES, rf"{START}{_WHICH}((?:{_DAY_STEMS})[a-z]{{0,6}}|weekend){END}")
def _day_of_week(match: Match) -> Reading:
    which, name = match.groups()
    if (name not in _WEEKDAYS and name != "weekend") or _words_before(match)[0] in ("every", "each"):
        return None
    step = steps.weekend() if name == "weekend" else steps.weekday(_WEEKDAYS[name])
    if which and which.endswith("past"):
        return SURE, [steps.last_finished(step)]
    if which and not which.endswith("coming"):
        return SURE, [steps.current(WEEK, _OFFSETS[which]), step]
    if name.endswith("day") or (name == "weekend" and _words_before(match)[0] == "the" and not leads_a_word(match)):
        return SURE, [step]
    return FAINT if name in ("sun", "sat") else LIKELY, [step]


@rule(RULES, rf"{START}{_WHICH}((?:{_MONTH_STEMS})[a-z]{{0,6}})(?![a-z_])(\.(?= ?[0-9]))?")
def _month(match: Match) -> Reading:
    which, name = match[1], match[2]
    if name not in _MONTHS or (name in ("may", "march") and _is_a_verb(match)):
        return None
    step = steps.of_year(MONTH, _MONTHS[name])
    if which in ("last", "this", "next"):
        return SURE, [steps.current(YEAR, _OFFSETS[which]), step]
    return SURE if len(name) > 3 and name != "march" else LIKELY, [step]


def _is_a_verb(match: Match) -> bool:
    if not leads_a_word(match) or english_number(next_word(match)) or match[1] == "last":
        return False
    nearest, second = _words_before(match)[:2]
    return nearest not in ("in", "of", "since", "during", "early", "mid", "late") and second not in ("on", "since")


@rule(RULES, f"{START}{NUMBER}{END}")
def _day_of_month(match: Match) -> Reading:
    number = english_number(match[0])
    if not number or number > 39 or (after(match)[:1] in (":", ".", "%") and after(match)[1:2].isdigit()):
        return None
    earlier, later = _words_before(match), _words_after(match)
    step = steps.day_of_month(number)
    if is_ordinal(match[0]) and not leads_a_word(match):
        if earlier[0] != "the" or later[0] in ("of", "in"):
            return FAINT if match[0][0].isdigit() else BARE, [step]
        return SURE if match[0][0].isdigit() else FAINT + (earlier[1] == "on"), [step]
    leads_a_month = (later[1] if later[0] in ("of", "-") else later[0]) in _MONTHS
    follows_a_month = (earlier[1] if earlier[0] in ("the", "-") else earlier[0]) in _MONTHS
    is_a_length = next_word(match).removesuffix("s") in (*_UNITS, "time", "hour", "minute", "am", "pm")
    in_a_range = later[0] in _RANGE_WORDS or (earlier[0] in _RANGE_WORDS and not leads_a_word(match))
    return (BARE, [step]) if leads_a_month or (follows_a_month and not is_a_length) or in_a_range else None


@rule(RULES, rf"{START}(two thousand(?: and)?|nineteen|twenty) ({NUMBER}){END}")
def _year_in_words(match: Match) -> Reading:
    rest = english_number(match[2])
    if not 1 <= rest <= 99 or is_ordinal(match[2]) or (rest < 10 and "thousand" not in match[1]):
        return None
    return FAINT, [steps.year((1900 if match[1] == "nineteen" else 2000) + rest)]


@rule(RULES, f"{START}(?:(?:calendar )?year (?:of )?|cy ?)((?:19|20)[0-9][0-9]){END}")
def _year(match: Match) -> Reading:
    return SURE, [steps.year(int(match[1]))]


@rule(RULES, f"{START}{_WHICH}(spring|summer|autumn|fall|winter){END}")
def _season(match: Match) -> Reading:
    which, name = match.groups()
    step = steps.season(_SEASONS[name])
    is_ambiguous = name in ("spring", "fall")  # a framework, a verb
    if is_ambiguous and leads_a_word(match):
        return None
    if which in ("last", "past", "this past", "previous"):
        return SURE, [steps.last_finished(step)]
    if which == "next":
        return SURE, [steps.current(YEAR, 1), step]
    return SURE if which else FAINT if is_ambiguous else LIKELY, [step]


@rule(RULES, rf"{START}({NUMBER}) ({_DAY_NAMES}|weekend|half|{_UNIT_NAMES}){END}")
def _nth(match: Match) -> Reading:
    written, name = match.groups()
    if name == "year" or not (written == "last" or is_ordinal(written)):
        return None
    place = english_number(written) or -1
    if name in _WEEKDAYS:
        return BARE, [steps.nth_named_day(_WEEKDAYS[name], place)]
    if name == "weekend":
        return BARE, [steps.nth_weekend(place)]
    if name == "half":
        return BARE, [steps.part(int(place != 1), 2)]
    return SURE if name == "quarter" and place > 0 else BARE, [steps.nth(_UNITS[name], place)]


@rule(RULES, f"{START}(first|second) half of the year{END}")
def _half_of_the_year(match: Match) -> Reading:
    return SURE, [steps.of_year(HALF_YEAR, english_number(match[1]))]


@rule(RULES, f"{START}week ([0-9][0-9]?){END}")
def _week_number(match: Match) -> Reading:
    return None if _words_before(match)[0] in _OFFSETS else (LIKELY, [steps.of_year(WEEK, int(match[1]))])


@rule(RULES, f"{START}(early|beginning|start|mid|middle|late|end)(?: of (?:the )?{_UNIT})?{END}")
def _early_or_late(match: Match) -> Reading:
    index = 1 if match[1].startswith("mid") else 2 if match[1] in ("late", "end") else 0
    if not match[2]:
        return BARE, [steps.part(index, 3)]
    return None if match[2] == "day" else (SURE, [steps.part(index, 3, _UNITS[match[2]])])


@rule(RULES, f"{START}(?:last|past|previous|recent) {LENGTH}{END}")
def _latest(match: Match) -> Reading:
    number, unit = length(match)
    return (SURE, [steps.latest(number, unit, vague=match[1] in _LOOSE_COUNTS)]) if number else None


@rule(RULES, f"{START}(?:last|past) ({NUMBER}) hours{END}")
def _latest_hours(match: Match) -> Reading:
    return SURE, [steps.latest_hours(english_number(match[1]) or 1)]


@rule(RULES, f"{START}(first|last|final) {LENGTH}{END}")
def _first_or_last_few(match: Match) -> Reading:
    number, unit = length(match, 2)
    return (BARE, [(steps.opening if match[1] == "first" else steps.closing)(number, unit)]) if number else None


@rule(RULES, f"{START}{LENGTH} (?:ago|back){END}")
def _ago(match: Match) -> Reading:
    number, unit = length(match)
    if match[1] in _LOOSE_COUNTS:
        return SURE, [steps.several_ago(unit)]
    return (SURE, [steps.ago(number, unit)]) if number else None


@rule(RULES, f"{START}{LENGTH} (before|after|prior to){END}")
def _length_beside(match: Match) -> Reading:
    number, unit = length(match)
    return (BARE, [steps.beside(number, unit, _DIRECTIONS[match[3]])]) if number else None


@rule(RULES, f"{START}({_DAY_NAMES}|weekend|{_UNIT_NAMES}) (before|after|prior to){END}")
def _unit_beside(match: Match) -> Reading:
    name, direction = match[1], _DIRECTIONS[match[2]]
    if name in _UNITS:
        return FAINT, [steps.beside(1, _UNITS[name], direction)]
    first, count = (_WEEKDAYS["saturday"], 2) if name == "weekend" else (_WEEKDAYS[name], 1)
    return BARE, [steps.named_days_beside(first, count, direction)]


@rule(RULES, f"{START}(week|month)(?= of )")
def _unit_around_a_day(match: Match) -> Reading:
    return BARE, [steps.around(_UNITS[match[1]])]


@rule(RULES, f"{START}(?:recently|lately|the other day|these days|recent (days|weeks|months)){END}")
def _recently(match: Match) -> Reading:
    if _words_before(match)[0] in ("most", "least"):  # asks for an order, not a period
        return None
    days = {"weeks": MONTH, "months": QUARTER}.get(match[1], steps.RECENT_DAYS)
    return SURE, [steps.latest(days, DAY, vague=True)]
