"""Conversations by day. One that spans days stands under each, with that day's times and subjects."""

from collections import defaultdict
from datetime import date
from typing import NamedTuple

from convkb.config.environment import Environment
from convkb.store import episodes, exchanges, messages, sessions
from convkb.store.connection import Store
from convkb.store.episodes import Episode
from convkb.store.exchanges import Exchange
from convkb.store.messages import Message
from convkb.store.sessions import Session
from convkb.text.times import Period, local

_DAYS_ON_A_PAGE = 7


class Sitting(NamedTuple):
    """One conversation on one day."""

    session: Session
    exchanges: list[Exchange]
    subjects: list[Episode]


class Days(NamedTuple):
    sittings: dict[date, list[Sitting]]
    earlier: date | None
    """The day that the page before this one shows, or ends with."""
    later: date | None
    total: int
    """Conversations in the store."""


def one_day(store: Store, env: Environment, day: date) -> Days:
    period = Period.of_days(day, day, env.zone)
    earlier, later = days_beside(store, period)
    return Days({day: sittings_in(store, period)}, earlier, later, sessions.coverage(store).sessions)


def days_until(store: Store, env: Environment, last: date) -> Days:
    """Return the latest days with conversations, up to that one."""
    found: dict[date, list[Sitting]] = {}
    period = Period.of_days(last, last, env.zone)
    day = _day_of(messages.last_turn_before(store, period.stamps[1]), period)
    while day and len(found) < _DAYS_ON_A_PAGE:
        page = one_day(store, env, day)
        found, day = found | page.sittings, page.earlier
    later = None
    for _ in range(_DAYS_ON_A_PAGE):
        if following := days_beside(store, period)[1]:
            later, period = following, Period.of_days(following, following, env.zone)
    return Days(found, day, later, sessions.coverage(store).sessions)


def days_beside(store: Store, period: Period) -> tuple[date | None, date | None]:
    """Return the nearest days before and after the period on which the person spoke."""
    start, end = period.stamps
    before, after = messages.last_turn_before(store, start), messages.first_turn_from(store, end)
    return _day_of(before, period), _day_of(after, period)


def sittings_in(store: Store, period: Period) -> list[Sitting]:
    """Return each conversation's part of each day in the period, the latest first."""
    held: defaultdict[tuple[int, date], list[Exchange]] = defaultdict(list)
    for exchange in exchanges.within(store, period):
        held[exchange.session_id, local(exchange.said_at, period.start.tzinfo).date()].append(exchange)
    known = sessions.by_id(store, (session_id for session_id, _ in held))
    named = {episode.key: episode for episode in episodes.within(store, period) if episode.title}
    found = (
        Sitting(known[session_id], said, [named[exchange.key] for exchange in said if exchange.key in named])
        for (session_id, _), said in held.items()
        if session_id in known
    )
    return sorted(found, key=lambda sitting: sitting.exchanges[-1].said_at, reverse=True)


def _day_of(message: Message | None, period: Period) -> date | None:
    return local(message.sent_at, period.start.tzinfo).date() if message else None
