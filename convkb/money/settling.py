"""Turning the rows of all bills into entries that count each payment once.

Exports overlap, a payment by card stands in both the app's bill and the bank's, and one export can tell of a refund
twice: in the status of the purchase, and in a row of its own.
"""

import re
from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator
from datetime import timedelta
from decimal import Decimal

from convkb.language import tr
from convkb.money.layouts import layouts
from convkb.money.model import ZERO, Record, State, Transaction
from convkb.text.fold import fold

# Anything shorter could begin another id by chance.
_SHORTEST_ORDER = 8


def without_overlaps(files: Iterable[list[Record]]) -> list[Record]:
    """Return each row once. Rows pair off one to one between files; within a file, a copy must repeat the id."""
    kept: list[Record] = []
    alike: dict[Hashable, list[int]] = defaultdict(list)
    for records in files:
        claimed: set[int] = set()
        for record in sorted(records, key=lambda record: not record.order):
            entry = record.entry
            # Saving an export in Excel drops the seconds.
            minutes = {moment.replace(second=0) for moment in (record.moment, record.other_moment)}
            keys = [(entry.platform, at, entry.flow == "refund", entry.amount, entry.currency) for at in minutes]
            same = (other for key in keys for other in alike[key] if _is_same(kept[other], record, other in claimed))
            index = min(same, key=lambda other: (other in claimed, other), default=len(kept))
            kept[index : index + 1] = [_combined(kept[index], record) if index < len(kept) else record]
            for key in keys:
                alike[key].append(index)
            claimed.add(index)
    return kept


def paid_once(entries: list[Transaction]) -> list[Transaction]:
    """Leave out a bank's row for what an app charged to the card. The app's row says what was bought."""
    known_as = {layout.platform: layout.known_as for layout in layouts()}
    alike: dict[Hashable, list[int]] = defaultdict(list)
    for index, entry in enumerate(entries):
        for day in (entry.day, entry.day - timedelta(days=1)):  # a bank may book it a day later
            alike[day, entry.flow, entry.amount, entry.currency].append(index)
    charges: set[int] = set()
    for entry in entries:
        if entry.platform and re.search("银行|卡|微信|支付宝", entry.account):
            for index in alike[entry.day, entry.flow, entry.amount, entry.currency]:
                other = entries[index]
                is_free = index not in charges and other.platform != entry.platform
                is_payer = is_free and (not other.platform or re.search(known_as[other.platform], entry.account))
                if is_payer and re.search(known_as[entry.platform], other.payee + other.description):
                    charges.add(index)
                    break
    return [entry for index, entry in enumerate(entries) if index not in charges]


def _is_same(known: Record, new: Record, same_file: bool) -> bool:
    if known.order and new.order:
        looks_same = known.moment == new.moment and _looks(known.entry) == _looks(new.entry)
        return known.order == new.order and (looks_same or not same_file)
    return not same_file and _looks(known.entry) == _looks(new.entry)


def _looks(entry: Transaction) -> list[str]:
    words = () if entry.platform else (entry.category, entry.description, entry.account)
    return [entry.flow, *map(fold, (entry.payee, *words))]


def _combined(first: Record, second: Record) -> Record:
    """Join two rows of one order. The later export knows how it ended, and only one may know its category."""
    latest, other = (second, first) if second.state > first.state else (first, second)
    return latest._replace(
        entry=latest.entry._replace(
            category=latest.entry.category or other.entry.category,
            account=latest.entry.account or other.entry.account,
        ),
        order=latest.order or other.order,
        refunded=max(first.refunded, second.refunded),
        fee=max(first.fee, second.fee),
    )


def settled(records: list[Record]) -> list[Transaction]:
    """Return the entries that count once closed orders, refunds and fees are settled, oldest first."""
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
        """Return the refund's entry, and note its amount against the purchase that it undoes."""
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
        """Return the index of the likeliest purchase.

        Ids can fail to match: WeChat gives a refund its own, masked ones repeat, and Excel cuts them short.
        """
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
