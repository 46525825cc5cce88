"""A conversation opened at one message, and the list of conversations."""

from collections import defaultdict
from datetime import date
from typing import NamedTuple

from convkb.config.environment import Environment
from convkb.knowledge.identify import identify
from convkb.recall.show import Shown, show
from convkb.store import insights, messages, sessions
from convkb.store.connection import Store
from convkb.store.insights import Insight
from convkb.store.matters import Matter
from convkb.store.sessions import Session
from convkb.text.times import Period, local

_CONTEXT = 40
_MOST_FINDINGS = 60
_LATEST = 60


class Opened(NamedTuple):
    shown: Shown
    item: Matter | None
    insights: dict[str | None, list[Insight]]
    """By the key of their message."""
    has_earlier: bool
    has_later: bool
    more_findings: int


def opened(store: Store, env: Environment, id_: str) -> Opened:
    """A long conversation is shown a window at a time."""
    shown = show(store, env, id_, _CONTEXT)
    said, findings = shown.messages[: 2 * _CONTEXT + 1], shown.findings
    by_message = defaultdict(list)
    for insight in insights.of_messages(store, (message.id for message in said)):
        by_message[insight.message].append(insight)
    has_earlier = bool(said and shown.focus and messages.before(store, said[0], 1))
    has_later = len(said) < len(shown.messages) or bool(said and shown.focus and messages.after(store, said[-1], 1))
    thing = identify(store, id_)
    item = thing if isinstance(thing, Matter) else None
    # An item's occurrences come oldest first, and the latest matter most.
    kept = findings[-_MOST_FINDINGS:] if item else findings[:_MOST_FINDINGS]
    shown = shown._replace(messages=said, findings=kept)
    return Opened(shown, item, dict(by_message), has_earlier, has_later, len(findings) - len(kept))


def conversations(store: Store, env: Environment, day: date | None = None) -> dict[date, list[Session]]:
    """Those of one day, or the latest, by the day on which they were last active."""
    if day:
        return {day: sessions.active_in(store, Period.of_days(day, day, env.zone))[::-1]}
    by_day = defaultdict(list)
    for session in sessions.latest(store, _LATEST):
        by_day[local(session.ended_at, env.zone).date()].append(session)
    return dict(by_day)
