"""The value of a number in Chinese or English, in digits or in words."""

import re
from decimal import Decimal

NUMERALS = "零〇一二两三四五六七八九0123456789十百千"
_AS_DIGITS = str.maketrans("零〇一二两三四五六七八九点", "001223456789.", ",")
_UNITS = {"十": 10, "百": 100, "千": 1000, "k": 1000, "万": 10**4, "w": 10**4, "亿": 10**8}
_SKIPPED_PLACE = "_"


def chinese_value(written: str) -> Decimal | None:
    """Return the value of 38.5, 二十三, 两千零四, 1.2万, 三百五 or 二〇一八, and None for what is no number."""
    digits = re.sub("(?<=[百千万亿])[零〇]", _SKIPPED_PLACE, written).translate(_AS_DIGITS)
    total = group = Decimal(0)
    pending: Decimal | None = None
    last_unit = 1
    for token in re.findall(r"\d+(?:\.\d+)?|\S", digits):
        if token[0].isdecimal():
            pending = Decimal(token)
        elif token == _SKIPPED_PLACE:
            last_unit = 1
        elif token not in _UNITS:
            return None
        elif (last_unit := _UNITS[token]) >= 10**4:
            total, group, pending = total + (group + (pending or 0)) * last_unit, Decimal(0), None
        else:
            group, pending = group + (1 if pending is None else pending) * last_unit, None
    # A last lone digit takes the next unit down: 三百五 is 350, but 三百零五 is 305.
    if pending is not None and pending < 10 and last_unit > 10:
        pending *= last_unit // 10
    return total + group + (pending or 0)


def chinese_number(written: str) -> int:
    """Return the value of a run of `NUMERALS`, which is always whole."""
    return int(chinese_value(written) or 0)


_CARDINALS = (
    "one|two|three|four|five|six|seven|eight|nine|ten|eleven|twelve|thirteen|fourteen|fifteen|sixteen|seventeen"
    "|eighteen|nineteen"
)
_ORDINALS = (
    "first|second|third|fourth|fifth|sixth|seventh|eighth|ninth|tenth|eleventh|twelfth|thirteenth|fourteenth"
    "|fifteenth|sixteenth|seventeenth|eighteenth|nineteenth"
)
_TENS = "twenty|thirty|forty|fifty|sixty|seventy|eighty|ninety"
_ORDINAL_VALUES = {word: n for n, word in enumerate(_ORDINALS.split("|"), 1)} | {"twentieth": 20, "thirtieth": 30}
_VALUES = (
    {word: n for n, word in enumerate(_CARDINALS.split("|"), 1)}
    | {word: 10 * n for n, word in enumerate(_TENS.split("|"), 2)}
    | _ORDINAL_VALUES
)

# Any word passes for a number here and `english_number` decides: spelling them all out is slow to compile.
NUMBER = "(?:[a-z]{3,5}ty[- ](?=one|two|thr|thi|fou|fi|s[ie]|eig|nin))?[a-z0-9]{1,11}"


def english_number(written: str) -> int:
    """Return the value of 23, 23rd, twenty-three or twenty third, and 0 for what is no number."""
    digits = written[:-2] if written.endswith(("st", "nd", "rd", "th")) else written
    if digits.isdecimal():
        return int(digits)
    values = [_VALUES.get(word, 0) for word in written.replace("-", " ").split()]
    return sum(values) if all(values) else 0


def is_ordinal(written: str) -> bool:
    return written.endswith(("st", "nd", "rd", "th")) and english_number(written) > 0
