"""What a period holds, read once for all of its pages."""

from datetime import date
from functools import cached_property
from pathlib import Path

from convkb.config.environment import Environment
from convkb.mining.highlights import Highlight, highlights
from convkb.mining.recurring import DEFAULT_DAYS, Recurring, recurring_in
from convkb.mining.scores import Scored, scored_in
from convkb.mining.topics import Topic, topics_in
from convkb.store import episodes, insights
from convkb.store.connection import Store
from convkb.store.episodes import Episode
from convkb.store.insights import Insight
from convkb.store.sessions import Session
from convkb.text.keys import make_key
from convkb.text.times import Period, local


class Material:
    def __init__(self, store: Store, env: Environment, period: Period, folder: Path) -> None:
        self.store, self.env, self.period, self.folder = store, env, period, folder

    @property
    def last_day(self) -> date:
        """The day that the page speaks from, so that an old one does not age."""
        return min(self.period.last_day, self.env.now.date())

    @cached_property
    def sessions(self) -> list[Scored]:
        return scored_in(self.store, self.env.settings, self.period)

    @cached_property
    def titles(self) -> dict[str | None, str]:
        return {entry.session.session: entry.session.title for entry in self.sessions}

    @cached_property
    def insights(self) -> list[Insight]:
        return insights.within(self.store, self.period)

    @cached_property
    def episodes(self) -> dict[int | None, Episode]:
        return {episode.id: episode for episode in episodes.within(self.store, self.period)}

    @cached_property
    def highlights(self) -> list[Highlight]:
        return highlights(self.store, self.env.settings, self.period)

    @cached_property
    def topics(self) -> list[Topic]:
        return topics_in(self.store, self.period)

    @cached_property
    def recurring_lately(self) -> list[Recurring]:
        return recurring_in(self.store, Period.last_days(DEFAULT_DAYS, self.env.now), self.env.now)

    @cached_property
    def recurring(self) -> list[Recurring]:
        lately = Period.last_days(DEFAULT_DAYS, self.env.now)
        if self.period.end != lately.end or self.period.start < lately.start:
            return recurring_in(self.store, self.period, self.env.now)
        start = self.period.stamps[0]
        return [entry for entry in self.recurring_lately if any(e.ended_at >= start for e in entry.episodes)]

    @property
    def clusters(self) -> list[Topic]:
        """The topic of a single session says less than that session's title."""
        return [topic for topic in self.topics if len(topic.sessions) > 1]

    def of_kind(self, *kinds: str) -> list[Insight]:
        return [insight for insight in self.insights if insight.kind in kinds]

    def transcript(self, session: Session) -> Path:
        """Named by neither title nor id, which are a transcript's text."""
        began = local(session.started_at, self.env.zone)
        return self.folder / "transcripts" / f"{began:%Y-%m-%d_%H%M}_{make_key('', session.session)[:8]}.txt"

    def diary_of(self, stamped: str) -> Path:
        return self.folder / f"{local(stamped, self.env.zone).date()}.md"


def page_name(period: Period) -> str:
    if period.days == 1:
        return f"{period.first_day}.md"
    if period.days == 7 and period.first_day.weekday() == 0:
        year, week, _ = period.first_day.isocalendar()
        return f"{year}-W{week:02}.md"
    return f"{period.first_day}_{period.last_day}.md"
