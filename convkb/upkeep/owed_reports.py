"""Which daily and weekly reports `cycle` still has to write.

They follow from what arrived, not from the calendar: days spent switched off, a transcript that turns up late and a
note on an earlier day are then all the same case.
"""

import json
from datetime import date, timedelta
from typing import NamedTuple

from convkb.config.environment import Environment
from convkb.pages.recipes import DIARY, maker_of, period_of
from convkb.store import arrivals, pages, state
from convkb.store.connection import Store
from convkb.text.times import Period, local, stamp

_STATE = "owed reports"
# Years of history would otherwise become thousands of pages in the first night. `report` writes any of them.
_DAYS_BEFORE_THE_FIRST_CYCLE = 30


class _Account(NamedTuple):
    not_before: str
    message_id: int
    looked_at: str
    owed: list[list[str]]
    """The first and last day of each."""


def take_in_arrivals(store: Store, env: Environment) -> int:
    """Note the reports that new messages, notes and marks call for, and return how many messages are new."""
    with store.transaction():
        account = _read(store, env)
        moments = arrivals.moments_touched(store, account.message_id, account.looked_at, account.not_before)
        judged = arrivals.moments_judged(store, account.looked_at)
        moments += [moment for moment in judged if moment >= account.not_before]
        days = {local(moment, env.zone).date() for moment in moments}
        periods = {Period.of_days(day, day, env.zone) for day in days} | {Period.week_of(day, env.zone) for day in days}
        periods |= {period for period in _written(store, env) if any(map(period.holds, judged))}
        owed = sorted({*map(tuple, account.owed), *(tuple(_spelled(period)) for period in periods)})
        count, newest = arrivals.messages_after(store, account.message_id)
        _write(store, _Account(account.not_before, newest, stamp(env.now), list(map(list, owed))))
        return count


def due_reports(store: Store, env: Environment) -> list[Period]:
    """Return the periods whose reports are still to write, oldest first. A week waits for its Sunday."""
    periods = (
        Period.of_days(date.fromisoformat(first), date.fromisoformat(last), env.zone)
        for first, last in _read(store, env).owed
    )
    return sorted((p for p in periods if p.last_day <= env.now.date()), key=lambda p: (p.last_day, p.days))


def settle(store: Store, env: Environment, written: Period) -> None:
    with store.transaction():
        account = _read(store, env)
        _write(store, account._replace(owed=[entry for entry in account.owed if entry != _spelled(written)]))


def _written(store: Store, env: Environment) -> list[Period]:
    """Return the periods that have a diary page, including those that `cycle` would not write by itself."""
    diaries = (page for page in pages.everything(store) if maker_of(page.recipe) == DIARY and page.path.is_file())
    return [period_of(page.recipe, env.zone) for page in diaries if page.path.parent == env.diary]


def _spelled(period: Period) -> list[str]:
    return [period.first_day.isoformat(), period.last_day.isoformat()]


def _read(store: Store, env: Environment) -> _Account:
    not_before = Period.week_of(env.now.date() - timedelta(days=_DAYS_BEFORE_THE_FIRST_CYCLE), env.zone).stamps[0]
    if not (saved := state.get(store, _STATE)):
        return _Account(not_before, 0, "", [])
    account = _Account(**json.loads(saved))
    # Either time may come from a clock that was ahead.
    looked_at = account.looked_at if account.looked_at <= stamp(env.now) else not_before
    return account._replace(not_before=min(account.not_before, not_before), looked_at=looked_at)


def _write(store: Store, account: _Account) -> None:
    state.put(store, _STATE, json.dumps(account._asdict()))
