"""What was spent, by week and category, and what stands out. Each currency stands alone."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from datetime import date, timedelta
from decimal import Decimal
from statistics import median
from typing import NamedTuple

from convkb.money.model import ZERO, Transaction

# Chosen by judgement, not measured: long enough to have seen a monthly or quarterly bill before.
_HISTORY = timedelta(days=100)
_FEWEST_TO_COMPARE = 5
_TIMES_THE_MEDIAN = 3
_TIMES_THE_LARGEST = Decimal("1.5")


class Totals(NamedTuple):
    currency: str
    spent: Decimal  # after refunds
    refunded: Decimal
    income: Decimal
    categories: dict[str, Decimal]  # adds up to `spent`, largest first; "" holds entries without one


class Week(NamedTuple):
    monday: date
    totals: Totals


class Unusual(NamedTuple):
    entry: Transaction
    usual: Decimal  # the median of the purchases that it was compared with
    within_category: bool  # False when its category had too few, and all purchases were used


def totals(entries: Iterable[Transaction]) -> list[Totals]:
    by_currency: dict[str, list[Transaction]] = defaultdict(list)
    for entry in entries:
        if entry.flow != "transfer":
            by_currency[entry.currency].append(entry)
    return [_totals(currency, by_currency[currency]) for currency in sorted(by_currency)]


def spending_by_week(entries: Iterable[Transaction]) -> list[Week]:
    """Return each week's totals, oldest first. A week with no entries is left out: it may be a gap in exports."""
    weeks: dict[date, list[Transaction]] = defaultdict(list)
    for entry in entries:
        weeks[entry.day - timedelta(days=entry.day.weekday())].append(entry)
    return [Week(monday, total) for monday in sorted(weeks) for total in totals(weeks[monday])]


def unusual_spending(entries: Sequence[Transaction], since: date) -> list[Unusual]:
    """Return the purchases from `since` on that are far above earlier ones and were not refunded in full."""
    purchases = [entry for entry in entries if entry.flow == "expense"]
    refunds = [entry for entry in entries if entry.flow == "refund"]
    found = []
    for entry in purchases:
        if entry.day < since or any(_undoes(refund, entry) for refund in refunds):
            continue
        earlier = [
            other
            for other in purchases
            if other.currency == entry.currency and entry.day - _HISTORY <= other.day < entry.day
        ]
        if len(earlier) < _FEWEST_TO_COMPARE:
            continue
        alike = [other.amount for other in earlier if other.category == entry.category]
        everything = [other.amount for other in earlier]
        within_category = len(alike) >= _FEWEST_TO_COMPARE
        usual = median(alike if within_category else everything)
        # The second test keeps out a dear bus ticket, and the third keeps out the rent.
        if (
            entry.amount >= _TIMES_THE_MEDIAN * usual
            and entry.amount >= _TIMES_THE_MEDIAN * median(everything)
            and entry.amount >= _TIMES_THE_LARGEST * max(alike or everything)
        ):
            found.append(Unusual(entry, usual, within_category))
    return found


def _undoes(refund: Transaction, purchase: Transaction) -> bool:
    same = (refund.amount, refund.currency) == (purchase.amount, purchase.currency)
    return same and refund.day >= purchase.day and refund.category == purchase.category


def _totals(currency: str, entries: list[Transaction]) -> Totals:
    categories: dict[str, Decimal] = defaultdict(Decimal)
    for entry in entries:
        if entry.flow != "income":
            categories[entry.category] += -entry.amount if entry.flow == "refund" else entry.amount
    return Totals(
        currency,
        spent=sum(categories.values(), ZERO),
        refunded=sum((entry.amount for entry in entries if entry.flow == "refund"), ZERO),
        income=sum((entry.amount for entry in entries if entry.flow == "income"), ZERO),
        categories={name: amount for name, amount in sorted(categories.items(), key=lambda item: -item[1]) if amount},
    )
