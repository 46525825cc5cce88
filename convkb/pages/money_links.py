"""Suggested links that rest on the ledger and the asset snapshots."""

from collections import Counter
from collections.abc import Iterable, Iterator
from datetime import date
from itertools import pairwise
from pathlib import Path

from convkb.config.environment import Environment
from convkb.language import tr
from convkb.money.books import Books, is_set_up, read_books
from convkb.money.cross_check import said_in
from convkb.money.model import Place, Transaction
from convkb.money.overview import amount_label, moves_between, touches
from convkb.money.snapshots import changes_between
from convkb.store.connection import Store
from convkb.text.display import one_line
from convkb.text.periods.days import WEEK
from convkb.text.times import Period

Suggested = tuple[Path, str]
QUOTE_LENGTH = 40


def money_links(store: Store, env: Environment, period: Period, reach: Period) -> list[Iterable[Suggested]]:
    """Return the links, in a group for each kind. The caller drops files that are not in the vault."""
    if not is_set_up(env):
        return []
    books = read_books(env)
    return [_same_date(books, period), _effects(store, env, books, period, reach), _receipts(env, books, period, reach)]


def row_of(place: Place) -> str:
    """Return a row's file name and line. The person chose the folder, so it is left out."""
    return str(place._replace(path=Path(place.path.name)))


def described(entry: Transaction) -> str:
    what = " ".join(dict.fromkeys(filter(None, (entry.payee, entry.description)))) or entry.category
    return f"{entry.day} {one_line(what, QUOTE_LENGTH)} {amount_label(entry.amount, entry.currency)}"


def _within(period: Period, day: date) -> bool:
    return period.first_day <= day <= period.last_day


def _same_date(books: Books, period: Period) -> Iterator[Suggested]:
    for snapshot in books.snapshots:
        if _within(period, snapshot.day):
            reason = tr(f"同一天（{snapshot.day}）的资产快照", f"asset snapshot of the same day, {snapshot.day}")
            yield from ((balance.place.path, reason) for balance in snapshot.balances)
    for path, rows in Counter(entry.place.path for entry in books.entries if _within(period, entry.day)).items():
        yield path, tr(f"账本里有 {period.label} 的 {rows} 笔记录", f"ledger rows of {period.label}: {rows}")


def _effects(store: Store, env: Environment, books: Books, period: Period, reach: Period) -> Iterator[Suggested]:
    """Yield the ledger row of each thing said, and the next snapshot in which that row's account had moved."""
    for said in said_in(store, books.entries, reach, env.zone):
        if not (entry := said.entry):
            continue
        quote = one_line(said.insight.quote, QUOTE_LENGTH)
        words = tr(f"{said.day} 说的「{quote}」", f"“{quote}”, said on {said.day},")
        if is_current := _within(period, said.day) or _within(period, entry.day):
            row = f"{described(entry)}{tr('，', ', ')}{row_of(entry.place)}"
            yield entry.place.path, tr(f"{words}对应账本里的 {row}", f"{words} matches {row}")
        for earlier, later in pairwise(books.snapshots):
            is_shown = is_current or period.days >= WEEK or _within(period, later.day)
            for change in changes_between(earlier, later) if is_shown and earlier.day < entry.day <= later.day else ():
                is_in_both = None not in (change.before, change.after)
                if is_in_both and change.currency == entry.currency and touches(entry, change.account):
                    moved = amount_label(change.difference, change.currency, signed=True)
                    reason = tr(
                        f"{words}走的是{change.account}，这个账户在 {earlier.day} ~ {later.day} 共变动 {moved}",
                        f"{words} went through {change.account}, which moved {moved} from {earlier.day} to {later.day}",
                    )
                    yield later.balances[0].place.path, reason


def _receipts(env: Environment, books: Books, period: Period, reach: Period) -> Iterator[Suggested]:
    for earlier, later in pairwise(books.snapshots):
        if not _within(reach if period.days >= WEEK else period, later.day):
            continue
        for change, entry in moves_between(earlier, later, books.entries):
            if entry:
                moved, row = amount_label(change.difference, change.currency, signed=True), row_of(entry.place)
                reason = tr(
                    f"{change.account}在 {later.day} 的快照里变动 {moved}，金额正好是 {described(entry)}（{row}）",
                    f"{change.account} moved {moved} by {later.day}, exactly {described(entry)} ({row})",
                )
                # Bills are often kept outside the vault; the reason then names the row.
                in_vault = env.vault and entry.place.path.is_relative_to(env.vault)
                yield entry.place.path if in_vault else later.balances[0].place.path, reason
