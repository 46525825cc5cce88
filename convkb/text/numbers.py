"""Numbers as Chinese writes them, in digits or in characters."""

_DIGITS = dict(zip("零〇一二两三四五六七八九0123456789", (0, 0, 1, 2, 2, *range(3, 10), *range(10)), strict=True))
_POWERS = {"十": 10, "百": 100, "千": 1000}
NUMERALS = "".join((*_DIGITS, *_POWERS))


def chinese_number(written: str) -> int:
    """二十三, 两千零四, and digit by digit as in 二〇一八 or 2018."""
    total = pending = 0
    for character in written:
        if character in _POWERS:
            total += (pending or 1) * _POWERS[character]
            pending = 0
        else:
            pending = pending * 10 + _DIGITS[character]
    return total + pending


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
    """23, 23rd, twenty-three or twenty third; 0 for anything else."""
    digits = written[:-2] if written.endswith(("st", "nd", "rd", "th")) else written
    if digits.isdecimal():
        return int(digits)
    values = [_VALUES.get(word, 0) for word in written.replace("-", " ").split()]
    return sum(values) if all(values) else 0


def is_ordinal(written: str) -> bool:
    return written.endswith(("st", "nd", "rd", "th")) and english_number(written) > 0
