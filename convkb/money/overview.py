"""The state of the person's money today: what `money` shows."""

from datetime import date, timedelta
from decimal import Decimal
from pathlib import Path
from typing import NamedTuple

from convkb.config.environment import Environment
from convkb.money.books import Books
from convkb.money.cross_check import REFUND_WAIT, MoneyRemark, money_todos, said_in
from convkb.money.model import Place, Snapshot, Transaction
from convkb.money.snapshots import Change, NetWorth, account_key, changes_between, net_worth
from convkb.money.spending import Totals, Unusual, Week, spending_by_week, totals, unusual_spending
from convkb.store.connection import Store
from convkb.store.insights import Insight
from convkb.text.display import one_line
from convkb.text.times import Period

QUOTE_LENGTH = 40
_WEEKS = 8
_SIGNAL_DAYS = 30
_STALE_DAYS = 7


class Move(NamedTuple):
    change: Change
    receipt: Transaction | None
    """The one ledger row that is exactly this change."""


class Overview(NamedTuple):
    books: Books
    latest: Snapshot | None
    previous: Snapshot | None
    worth: list[NetWorth]
    moves: list[Move]
    shown: list[Transaction]
    """The rows of the weeks that are shown: the last eight that the ledger reaches."""
    weeks: list[Week]
    totals: list[Totals]
    unusual: list[Unusual]
    refunds_awaited: list[MoneyRemark]
    unrecorded: list[MoneyRemark]
    recorded: list[MoneyRemark]
    todos: list[Insight]
    ledger_ends: date | None
    ledger_is_stale: bool
    snapshot_is_stale: bool


def overview(store: Store, env: Environment, books: Books) -> Overview:
    today = env.now.date()
    # Scheduled payments and mistyped years must not drag the weeks that are shown into the future.
    entries = [entry for entry in books.entries if entry.day <= today]
    previous, latest = [None, None, *(snapshot for snapshot in books.snapshots if snapshot.day <= today)][-2:]
    ends = entries[-1].day if entries else None
    last = ends or today
    first = last - timedelta(weeks=_WEEKS - 1, days=last.weekday())
    shown = [entry for entry in entries if entry.day >= first]
    lately = Period.last_days(REFUND_WAIT, env.now)
    said = said_in(store, entries, lately, env.zone) if books.has_ledger else []
    recent = [each for each in said if (today - each.day).days < _SIGNAL_DAYS]
    return Overview(
        books,
        latest,
        previous,
        net_worth(latest) if latest else [],
        moves_between(previous, latest, entries) if previous and latest else [],
        shown,
        spending_by_week(shown),
        totals(shown),
        unusual_spending(entries, last - timedelta(days=_SIGNAL_DAYS - 1)),
        _unseen([each for each in said if each.is_promise]),
        _unseen([each for each in recent if not each.is_promise]),
        [each for each in recent if each.entry],
        money_todos(store, lately),
        ends,
        ends is not None and (today - ends).days > _STALE_DAYS,
        latest is not None and (today - latest.day).days > _STALE_DAYS,
    )


def moves_between(earlier: Snapshot, later: Snapshot, entries: list[Transaction]) -> list[Move]:
    # A snapshot may have been taken at any hour of its day, so rows of both days can lie between.
    between = [entry for entry in entries if earlier.day <= entry.day <= later.day]
    return [Move(change, _receipt(change, between)) for change in changes_between(earlier, later)]


def touches(entry: Transaction, account: str) -> bool:
    """Return whether a transaction names the account. An export's 招商银行储蓄卡(1234) is the snapshot's 招商银行."""
    key, own = account_key(account), account_key(entry.account)
    far_end = account_key(entry.payee + entry.description) if entry.flow == "transfer" else ""
    return bool(key) and (key in own or key in far_end or (len(own) > 1 and own in key))


def amount_label(amount: Decimal, currency: str = "", signed: bool = False) -> str:
    """Return an amount as it is shown. It is never rounded: one with more than two decimals keeps them."""
    places = "" if amount != round(amount, 2) else ".2"
    return f"{amount:{'+' if signed else ''},{places}f} {currency}".strip()


def row_of(place: Place) -> str:
    """Return a row's file name and line. The person chose the folder, so it is left out."""
    return str(place._replace(path=Path(place.path.name)))


def described(entry: Transaction) -> str:
    what = " ".join(dict.fromkeys(filter(None, (entry.payee, entry.description)))) or entry.category
    return f"{entry.day} {one_line(what, QUOTE_LENGTH)} {amount_label(entry.amount, entry.currency)}"


def _receipt(change: Change, entries: list[Transaction]) -> Transaction | None:
    fitting = [
        entry
        for entry in entries
        if (entry.currency, entry.amount) == (change.currency, abs(change.difference))
        and (entry.flow == "transfer" or (entry.flow == "expense") == (change.difference < 0))
    ]
    likely = [entry for entry in fitting if touches(entry, change.account)] or [e for e in fitting if not e.account]
    return likely[0] if len(likely) == 1 else None


def _unseen(said: list[MoneyRemark]) -> list[MoneyRemark]:
    unseen = (each for each in said if not each.entry and each.insight.status == "open")
    return list({(each.insight.item, each.mention and each.mention.amount): each for each in unseen}.values())
