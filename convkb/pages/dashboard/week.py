"""The first page: one week at a glance."""

from datetime import date, timedelta
from typing import NamedTuple

from convkb.config.environment import Environment
from convkb.knowledge import rules, troubles
from convkb.knowledge.automations import Automation, automations
from convkb.knowledge.findings import Finding
from convkb.knowledge.recurring import DEFAULT_DAYS, tallies_of
from convkb.knowledge.topics import Topic, topics_in
from convkb.pages.dashboard.activity import Activity, activity
from convkb.pages.dashboard.days import Sitting, days_beside, sittings_in
from convkb.pages.dashboard.pain_lines import PainChart, pain_chart
from convkb.store import exchanges, sessions
from convkb.store.connection import Store
from convkb.store.sessions import Coverage
from convkb.text.times import Period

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
    latest: list[Sitting]
    activity: Activity
    topics: list[Topic]
    pains: PainChart
    troubles: list[Finding]
    """Those of the week that are not in the chart."""
    repeated: list[Finding]
    """Rules that had to be said again."""
    unreviewed: int
    automations: list[Automation]


def week_of(store: Store, env: Environment, day: date | None = None) -> Week:
    today = env.now.date()
    period = Period.week_of(min(day or today, today), env.zone)
    is_current = period.last_day >= today
    last_day = min(period.last_day, today)
    pains = pain_chart(store, last_day, env.now)
    drawn = {line.entry.item.key for line in pains.lines}
    others = [tally.item for tally in troubles.tallies_in(store, period, env.now) if tally.item.key not in drawn]
    lately = Period.of_days(last_day - timedelta(days=DEFAULT_DAYS - 1), last_day, env.zone)
    return Week(
        period,
        is_current,
        days_beside(store, period)[0],
        None if is_current else period.last_day + timedelta(days=1),
        sessions.coverage(store),
        len(sessions.active_in(store, period)),
        sittings_in(store, period)[:_SESSIONS],
        activity(store, period, today),
        topics_in(store, period)[:_TOPICS],
        pains,
        [troubles.finding(store, tally, env.now) for tally in tallies_of(others, env.now)],
        rules.repeated(store, lately, env.now),
        exchanges.unreviewed(store, period),
        automations(store, period, env.now),
    )
