"""Settling closed orders, refunds and fees into the entries that count.

An export can tell of one refund twice: in the status of the purchase, and in a row of its own.
"""

from collections import defaultdict
from collections.abc import Iterator
from decimal import Decimal

from convkb.language import tr
from convkb.money.model import ZERO, Record, State, Transaction

# Anything shorter could begin another id by chance.
_SHORTEST_ORDER = 8


def settled(records: list[Record]) -> list[Transaction]:
    records = sorted(records, key=lambda record: record.moment)
    purchases = _Purchases([record for record in records if record.entry.flow != "refund"])
    dated = [
        (record.moment, purchases.refund(record))
        for record in records
        if record.entry.flow == "refund" and record.state == State.DONE
    ]
    dated[:0] = [
        (record.moment, entry)
        for index, record in enumerate(purchases.records)
        for entry in _entries(record, purchases.returned[index])
    ]
    return [entry for _, entry in sorted(dated, key=lambda pair: pair[0]) if entry.amount]


class _Purchases:
    def __init__(self, records: list[Record]) -> None:
        self.records = records
        self.returned: dict[int, Decimal] = defaultdict(Decimal)
        self._by_order: dict[tuple[str, str], list[int]] = defaultdict(list)
        for index, record in enumerate(records):
            self._by_order[record.entry.platform, record.order].append(index)

    def refund(self, refund: Record) -> Transaction:
        lengths = range(len(refund.order), _SHORTEST_ORDER - 1, -1)
        keys = ((refund.entry.platform, refund.order[:length]) for length in lengths)
        same_id = next(filter(None, map(self._by_order.get, keys)), [])
        index = same_id[0] if len(same_id) == 1 else self._by_likeness(refund, same_id)
        if index is None:
            return refund.entry
        self.returned[index] += refund.entry.amount
        purchase = self.records[index]
        # What never counted as spending cannot reduce it.
        if purchase.entry.flow == "transfer" and purchase.state != State.CLOSED:
            return refund.entry._replace(flow="transfer")
        return refund.entry._replace(category=purchase.entry.category)

    def _by_likeness(self, refund: Record, same_id: list[int]) -> int | None:
        """The likeliest purchase where ids fail: WeChat gives a refund its own, masked ones repeat, Excel cuts them."""
        candidates = []
        for index in same_id or range(len(self.records)):
            purchase, platform = self.records[index], refund.entry.platform
            if purchase.moment > refund.moment:
                break
            closed = purchase.state == State.CLOSED
            if (purchase.entry.platform, purchase.entry.currency) != (platform, refund.entry.currency):
                continue
            if platform == "alipay" and purchase.order and refund.order and not same_id:
                continue  # the ids would have matched
            same_payee = bool(refund.entry.payee) and purchase.entry.payee == refund.entry.payee
            awaited = (purchase.entry.amount if closed else purchase.refunded) - self.returned.get(index, ZERO)
            if awaited >= refund.entry.amount and not (closed and platform != "alipay"):
                exact = awaited == refund.entry.amount
                if same_payee or (not closed and (exact or not refund.entry.payee)):
                    candidates.append((True, same_payee, exact, index))
            elif platform == "jd" and purchase.entry.flow != "expense":
                continue  # nearly all of JD's rows have one payee
            elif same_payee and not closed and purchase.entry.amount >= refund.entry.amount:
                candidates.append((False, same_payee, purchase.entry.amount == refund.entry.amount, index))
        return max(candidates)[-1] if candidates else None


def _entries(record: Record, returned: Decimal) -> Iterator[Transaction]:
    entry = record.entry
    if record.state != State.DONE:
        # Alipay also closes an order that was paid and then refunded in full. The two must cancel out.
        if returned:
            yield entry._replace(flow="expense", amount=returned)
        return
    if entry.flow == "income":
        yield entry._replace(amount=entry.amount - record.refunded)
    else:
        yield entry
    if entry.flow == "expense" and record.refunded > returned:
        # The refund's own row is in no file, so the day of the purchase has to do.
        yield entry._replace(flow="refund", amount=record.refunded - returned)
    if record.fee:
        yield entry._replace(flow="expense", amount=record.fee, category=tr("手续费", "Fees"))
