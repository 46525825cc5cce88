"""The first page: one week at a glance."""

from datetime import date, timedelta
from typing import NamedTuple

from convkb.config.environment import Environment
from convkb.knowledge.topics import Topic, topics_in
from convkb.pages.dashboard.activity import Activity, activity
from convkb.pages.dashboard.pain_lines import PainChart, pain_chart
from convkb.store import messages, sessions
from convkb.store.connection import Store
from convkb.store.sessions import Coverage, Session
from convkb.text.times import Period, local

_TOPICS = 6
_SESSIONS = 6


class Week(NamedTuple):
    period: Period
    is_current: bool
    earlier: date | None
    """The last day before this week on which something was said."""
    later: date | None
    coverage: Coverage
    session_count: int
    latest: list[Session]
    activity: Activity
    topics: list[Topic]
    pains: PainChart


def week_of(store: Store, env: Environment, day: date | None = None) -> Week:
    today = env.now.date()
    period = Period.week_of(min(day or today, today), env.zone)
    is_current = period.last_day >= today
    before = messages.last_turn_before(store, period.stamps[0])
    active = sorted(sessions.active_in(store, period), key=lambda session: session.ended_at, reverse=True)
    return Week(
        period,
        is_current,
        local(before.sent_at, env.zone).date() if before else None,
        None if is_current else period.last_day + timedelta(days=1),
        sessions.coverage(store),
        len(active),
        active[:_SESSIONS],
        activity(store, period, today),
        topics_in(store, period)[:_TOPICS],
        pain_chart(store, min(period.last_day, today), env.now),
    )
