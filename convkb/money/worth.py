"""Net worth, and how it moved between two snapshots. Each currency stands alone."""

from collections import defaultdict
from decimal import Decimal
from typing import NamedTuple

from convkb.money.model import ZERO, Snapshot
from convkb.money.snapshots import account_key


class NetWorth(NamedTuple):
    currency: str
    assets: Decimal
    liabilities: Decimal  # positive
    net: Decimal


class Change(NamedTuple):
    account: str
    currency: str
    before: Decimal | None  # None when the snapshot does not list the account
    after: Decimal | None
    difference: Decimal  # the effect on net worth: paying off a debt is positive


def net_worth(snapshot: Snapshot) -> list[NetWorth]:
    worths = []
    for currency in sorted({balance.currency for balance in snapshot.balances}):
        amounts = [balance.amount for balance in snapshot.balances if balance.currency == currency]
        assets = sum((amount for amount in amounts if amount > 0), ZERO)
        liabilities = sum((-amount for amount in amounts if amount < 0), ZERO)
        worths.append(NetWorth(currency, assets, liabilities, assets - liabilities))
    return worths


def changes_between(earlier: Snapshot, later: Snapshot) -> list[Change]:
    """The accounts that moved: by currency, then the largest move first."""
    before, after = _by_account(earlier), _by_account(later)
    names = {account_key(balance.account): balance.account for balance in earlier.balances + later.balances}
    changes = [
        Change(names[key[0]], key[1], before.get(key), after.get(key), difference)
        for key in before | after
        if (difference := after.get(key, ZERO) - before.get(key, ZERO))
    ]
    return sorted(changes, key=lambda change: (change.currency, -abs(change.difference)))


def _by_account(snapshot: Snapshot) -> dict[tuple[str, str], Decimal]:
    amounts: dict[tuple[str, str], Decimal] = defaultdict(Decimal)
    for balance in snapshot.balances:
        amounts[account_key(balance.account), balance.currency] += balance.amount
    return amounts
