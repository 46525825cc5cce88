"""A row as its file states it, before overlaps and refunds are settled."""

from datetime import datetime
from decimal import Decimal
from enum import IntEnum
from typing import NamedTuple

from convkb.money.model import ZERO, Entry


class State(IntEnum):
    """In the order that a purchase goes through them, so the highest is the latest news."""

    UNPAID = 0
    DONE = 1
    CLOSED = 2


class Record(NamedTuple):
    entry: Entry
    moment: datetime
    platform: str = ""  # "wechat" or "alipay"; empty for the person's own file
    order: str = ""  # the platform's id; empty when there is none or a spreadsheet rounded it
    state: State = State.DONE
    refunded: Decimal = ZERO  # what the purchase's own row says came back
    fee: Decimal = ZERO
