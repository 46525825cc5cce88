"""Reading asset snapshots, and the net worth that they give. A file or sheet counts whole or not at all."""

from collections import defaultdict
from collections.abc import Iterator
from datetime import date
from decimal import Decimal
from itertools import groupby
from pathlib import Path
from typing import NamedTuple

from convkb.language import tr
from convkb.money.amounts import is_amount
from convkb.money.balances import BalanceRow, balance_columns, read_balances
from convkb.money.dates import date_within
from convkb.money.folder import SPREADSHEETS, tables_by_file
from convkb.money.model import MOST_PROBLEMS_PER_FILE, ZERO, Assets, Balance, Place, Problem, Snapshot, quoted
from convkb.money.table import Table, sections
from convkb.text.fold import fold

# The day, the account, its currency, and whether it is owed: one bank can hold both savings and a loan.
_Key = tuple[date, str, str, bool]
_DatedTable = tuple[Table, date | None]


def read_snapshots(folder: Path) -> Assets:
    """Return the snapshots in a folder, or in one file, and the problems met."""
    problems: list[Problem] = []
    known: dict[_Key, Balance] = {}
    for tables in _dated_sheets(folder, problems):
        found: list[Problem] = []
        balances = _read_sheet(tables, found)
        found += [
            _conflict(new, known[key]) for key, new in balances.items() if known.get(key, new).amount != new.amount
        ]
        # The warnings about a file say that it was counted.
        fatal = [problem for problem in found if problem.left_out]
        problems += list(dict.fromkeys(fatal))[:MOST_PROBLEMS_PER_FILE] or found
        if not fatal:
            known = balances | known
    days: dict[date, list[Balance]] = defaultdict(list)
    for (day, *_), balance in known.items():
        days[day].append(balance)
    return Assets(
        [Snapshot(day, sorted(days[day], key=lambda balance: balance.place)) for day in sorted(days)], problems
    )


def _dated_sheets(folder: Path, problems: list[Problem]) -> Iterator[list[_DatedTable]]:
    """Yield the tables of each file, or of each sheet of a workbook, with the day of each."""
    for tables in tables_by_file(folder, (*SPREADSHEETS, ".md"), balance_columns, problems):
        days = [_own_day(table) for table in tables]
        # A title may give the day of printing, so the name wins unless the file holds several days.
        if len(set(days) - {None}) < 2:
            days = [date_within(tables[0].place.path.stem) or next(filter(None, days), None)] * len(tables)
        for _, sheet in groupby(zip(tables, days, strict=True), key=lambda pair: pair[0].place):
            yield list(sheet)


def _read_sheet(tables: list[_DatedTable], problems: list[Problem]) -> dict[_Key, Balance]:
    dated: list[tuple[date, BalanceRow]] = []
    unread = [table for table, _ in tables if not any(sections(table, balance_columns))]
    for table, day in tables:
        for section in sections(table, balance_columns):
            for line in read_balances(section, (table.place.sheet, *table.headings), problems):
                if when := line.day or day:
                    dated.append((when, line))
                elif not line.is_net_worth:
                    problems.append(_no_date(section.place_of(section.header)))
    for table in unread:
        if len(unread) == len(tables) or any(is_amount(cell) for row in table.rows for cell in row.cells):
            problems.append(_no_header(table, left_out=len(unread) == len(tables)))
    balances: dict[_Key, Balance] = {}
    for day, (_, balance, is_net_worth) in dated:
        if not is_net_worth:
            key = (day, account_key(balance.account), balance.currency, balance.amount < 0)
            earlier = balances.get(key)
            if earlier and earlier.amount == balance.amount != 0:
                problems.append(_listed_twice(balance, earlier))
            balances[key] = earlier._replace(amount=earlier.amount + balance.amount) if earlier else balance
    problems += [problem for day, line in dated if line.is_net_worth for problem in _check(line.balance, day, balances)]
    return balances


def account_key(name: str) -> str:
    """Return an account's name without case, width and spaces. A remark, as in 招行（工资卡）, tells accounts apart."""
    return "".join(fold(name).split())


def _own_day(table: Table) -> date | None:
    header = next(sections(table, balance_columns), None)
    titles = [" ".join(row.cells) for row in header.above] if header else []
    return next(filter(None, map(date_within, [*reversed(table.headings), table.place.sheet, *titles])), None)


def _check(stated: Balance, day: date, balances: dict[_Key, Balance]) -> list[Problem]:
    """Return a warning if the net worth that the person stated is not the sum of that day's balances."""
    that_day = [balance for key, balance in balances.items() if key[0] == day]
    total = sum((balance.amount for balance in that_day), ZERO)
    # With several currencies the person's figure rests on rates that we do not have.
    if total == stated.amount or any(balance.currency != stated.currency for balance in that_day):
        return []
    cause = tr(
        f"这里写的净资产是 {stated.amount}，各账户相加是 {total}，已按后者计算。请检查有没有漏掉的账户或没标明的负债。",
        f"Net worth is given as {stated.amount}, but the accounts add up to {total}, which was used. "
        "Look for a missing account or an unmarked liability.",
    )
    return [Problem(stated.place, cause, left_out=False)]


def _no_date(place: Place) -> Problem:
    cause = tr(
        "不知道这是哪一天的快照。请把日期写进文件名，如 2026-01-04.md。",
        "This snapshot has no date. Put one in the file name, as in 2026-01-04.md.",
    )
    return Problem(place, cause)


def _no_header(table: Table, left_out: bool) -> Problem:
    cause = tr(
        "这张表没有“账户”和“金额”两列，所以没有读取。如需计入，请修改表头。",
        "This table was not read: it lacks an Account or an Amount column. Rename its columns if it should count.",
    )
    return Problem(table.place._replace(line=table.rows[0].line), cause, left_out)


def _listed_twice(balance: Balance, earlier: Balance) -> Problem:
    name = quoted(balance.account)
    cause = tr(
        f"{name}和第 {earlier.place.line} 行的名称、金额都相同，两行都已计入。如果是重复的，请删掉一行。",
        f"{name} has the same name and amount as line {earlier.place.line}. Both count; delete one if it repeats.",
    )
    return Problem(balance.place, cause, left_out=False)


def _conflict(balance: Balance, earlier: Balance) -> Problem:
    name = quoted(balance.account)
    cause = tr(
        f"{name}同一天的金额和 {earlier.place} 不一致。请只保留正确的一份。",
        f"{name} has another amount on the same day in {earlier.place}. Keep only the right one.",
    )
    return Problem(balance.place, cause)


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
    """Return the accounts that moved: by currency, then the largest move first."""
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
