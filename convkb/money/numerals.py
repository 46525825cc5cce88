"""The value of a number as people say it: 38.5, 1.2万, 三百五, 两万三, 1万2."""

import re
from decimal import Decimal

from convkb.money.model import ZERO

DIGITS = {character: value for value, character in enumerate("零一二三四五六七八九")} | {"两": 2, "〇": 0}
_UNITS = {"十": 10, "百": 100, "千": 1000, "k": 1000, "万": 10**4, "w": 10**4, "亿": 10**8}


def spoken_value(text: str) -> Decimal | None:
    """None for what is not one number, such as 两三百, 万一 or 千万."""
    if re.search("[一二两三四五六七八九]{2}", text.partition("点")[0]):
        return None
    # After a unit, 零 marks a skipped place.
    text = re.sub("(?<=[百千万亿])零", "_", text).replace(",", "").replace("点", ".")
    tokens = re.findall(r"\d+(?:\.\d+)?|\S", "".join(str(DIGITS.get(character, character)) for character in text))
    if not (tokens[0][0].isdigit() or tokens[0] == "十"):
        return None
    total = group = ZERO
    pending: Decimal | None = None
    last_unit = 1
    for token in tokens:
        if token[0].isdigit():
            pending = Decimal(token)
        elif token == "_":
            last_unit = 1
        elif token not in _UNITS:
            return None
        elif (last_unit := _UNITS[token]) >= 10**4:
            total, group, pending = total + (group + (pending or ZERO)) * last_unit, ZERO, None
        else:
            group, pending = group + (Decimal(1) if pending is None else pending) * last_unit, None
    # A last lone digit takes the next unit down: 三百五 is 350, but 三百零五 is 305.
    if pending is not None and pending < 10 and last_unit > 10:
        pending *= last_unit // 10
    return total + group + (pending or ZERO)
