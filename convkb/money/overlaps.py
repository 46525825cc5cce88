"""Counting once a row that several files hold."""

import re
from collections import defaultdict
from collections.abc import Hashable, Iterable
from datetime import timedelta

from convkb.money.layouts import layouts
from convkb.money.model import Record, Transaction
from convkb.text.fold import fold


def without_overlaps(files: Iterable[list[Record]]) -> list[Record]:
    """Rows pair off one to one between files. Within one, only a row that repeats with its id is a copy."""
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
    """What an app charged to a card is in both bills. The app's row stays, since it says what was bought."""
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
