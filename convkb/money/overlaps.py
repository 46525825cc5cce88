"""Counting once a row that several files hold."""

from collections import defaultdict
from collections.abc import Hashable, Iterable

from convkb.money.model import Record
from convkb.text.fold import fold


def without_overlaps(files: Iterable[list[Record]]) -> list[Record]:
    """Rows with ids are the same when their ids are. Others pair off one to one between files, never within one."""
    kept: list[Record] = []
    by_order: dict[Hashable, int] = {}
    by_looks: dict[Hashable, list[int]] = defaultdict(list)
    for records in files:
        claimed: set[int] = set()
        for record in sorted(records, key=lambda record: not record.order):
            alike = by_looks[_looks(record)]
            index = by_order.get(_identity(record)) if record.order else None
            if index is None:
                free = (other for other in alike if other not in claimed and not (record.order and kept[other].order))
                index = next(free, len(kept))
            if index == len(kept):
                kept.append(record)
            else:
                kept[index] = _combined(kept[index], record)
            if index not in alike:
                alike.append(index)
            if record.order:
                by_order[_identity(record)] = index
            claimed.add(index)
    return kept


def _identity(record: Record) -> Hashable:
    # A refund can carry the id of its purchase, and a purchase can have several.
    refund = (record.moment.replace(second=0), record.entry.amount) if record.entry.flow == "refund" else None
    return record.platform, record.order, refund


def _looks(record: Record) -> Hashable:
    entry = record.entry
    words = (entry.payee,) if record.platform else (entry.payee, entry.category, entry.description, entry.account)
    # Saving an export in Excel drops the seconds.
    return (
        record.platform,
        record.moment.replace(second=0),
        entry.flow,
        entry.amount,
        entry.currency,
        *map(fold, words),
    )


def _combined(first: Record, second: Record) -> Record:
    """The later export knows that an order was paid, closed or refunded; only one may know its category."""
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
