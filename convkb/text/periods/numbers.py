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
