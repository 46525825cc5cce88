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
        self._by_order = {(record.platform, record.order): index for index, record in enumerate(records)}

    def refund(self, refund: Record) -> Transaction:
        index = self._by_id(refund)
        if index is None:
            index = self._by_likeness(refund)
        if index is None:
            return refund.entry
        self.returned[index] += refund.entry.amount
        purchase = self.records[index]
        # What never counted as spending cannot reduce it.
        if purchase.entry.flow == "transfer" and purchase.state != State.CLOSED:
            return refund.entry._replace(flow="transfer")
        return refund.entry._replace(category=purchase.entry.category)

    def _by_id(self, refund: Record) -> int | None:
        lengths = range(len(refund.order), _SHORTEST_ORDER - 1, -1)
        keys = ((refund.platform, refund.order[:length]) for length in lengths)
        return next((self._by_order[key] for key in keys if key in self._by_order), None)

    def _by_likeness(self, refund: Record) -> int | None:
        """Finds a refund's purchase without ids: WeChat gives a refund its own, and Excel destroys them."""
        candidates = []
        for index, purchase in enumerate(self.records):
            if purchase.moment > refund.moment:
                break
            closed = purchase.state == State.CLOSED
            if (purchase.platform, purchase.entry.currency) != (refund.platform, refund.entry.currency):
                continue
            if purchase.platform == "alipay" and purchase.order and refund.order:
                continue  # the ids would have matched
            same_payee = bool(refund.entry.payee) and purchase.entry.payee == refund.entry.payee
            awaited = (purchase.entry.amount if closed else purchase.refunded) - self.returned.get(index, ZERO)
            if awaited >= refund.entry.amount and not (closed and purchase.platform != "alipay"):
                exact = awaited == refund.entry.amount
                if same_payee or (not closed and (exact or not refund.entry.payee)):
                    candidates.append((True, same_payee, exact, index))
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
