from decimal import Decimal

import pytest

from convkb.text.numbers import chinese_value


@pytest.mark.parametrize(
    ("written", "value"),
    [
        *[("二十三", "23"), ("两千零四", "2004"), ("两千〇四", "2004"), ("二〇一八", "2018"), ("百", "100")],
        *[("三百五", "350"), ("三百零五", "305"), ("1.2万", "12000"), ("1万2", "12000"), ("1,200.5", "1200.5")],
    ],
)
def test_chinese_numbers(written, value):
    assert chinese_value(written) == Decimal(value)
