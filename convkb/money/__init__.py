"""Bill files and asset snapshots. They are only ever read."""

from convkb.money.bills import read_ledger
from convkb.money.mentions import Mention, amounts_in, matching_entry
from convkb.money.model import Assets, Balance, Flow, Ledger, Place, Problem, Snapshot, Transaction
from convkb.money.snapshots import read_snapshots
from convkb.money.spending import Totals, Unusual, Week, spending_by_week, totals, unusual_spending
from convkb.money.worth import Change, NetWorth, changes_between, net_worth

__all__ = [
    "Assets",
    "Balance",
    "Change",
    "Flow",
    "Ledger",
    "Mention",
    "NetWorth",
    "Place",
    "Problem",
    "Snapshot",
    "Totals",
    "Transaction",
    "Unusual",
    "Week",
    "amounts_in",
    "changes_between",
    "matching_entry",
    "net_worth",
    "read_ledger",
    "read_snapshots",
    "spending_by_week",
    "totals",
    "unusual_spending",
]
