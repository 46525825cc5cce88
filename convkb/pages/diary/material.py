"""What a period holds, read once for all of its pages."""

from datetime import date
from functools import cached_property
from pathlib import Path

from convkb.config.environment import Environment
from convkb.knowledge import rules, troubles
from convkb.knowledge.findings import Finding
from convkb.knowledge.highlights import Highlight, highlights
from convkb.knowledge.note_input import CRITIQUE_KINDS
from convkb.knowledge.recurring import DEFAULT_DAYS, Life, recurring_in
from convkb.knowledge.scores import Scored, scored_in
from convkb.knowledge.topics import Topic, topics_in
from convkb.knowledge.work import in_period as work_in_period
from convkb.store import cursors, exchanges, insights, messages, notes
from convkb.store.connection import Store
from convkb.store.insights import Insight
from convkb.store.items import Item
from convkb.store.notes import Note
from convkb.store.sessions import Session
from convkb.text.keys import make_key
from convkb.text.times import Period, local

_LONG_CHAT = 4000
"""In messages."""


class Material:
    def __init__(self, store: Store, env: Environment, period: Period, folder: Path, only: Path | None = None) -> None:
        """The pages go into `folder`. With `only`, they tell of just the sessions that were read from under it."""
        self.store, self.env, self.period, self.folder, self.only = store, env, period, folder, only
        self._covered = cursors.sessions_under(store, only) if only else None

    def of_period(self, period: Period) -> "Material":
        return self if period == self.period else Material(self.store, self.env, period, self.folder, self.only)

    def covers(self, session: str | None) -> bool:
        return self._covered is None or session in self._covered

    @property
    def last_day(self) -> date:
        """The day that the page speaks from, so that an old one does not age."""
        return min(self.period.last_day, self.env.now.date())

    @cached_property
    def sessions(self) -> list[Scored]:
        active = scored_in(self.store, self.env.settings, self.period)
        return [entry for entry in active if self.covers(entry.session.session)]

    @cached_property
    def titles(self) -> dict[str | None, str]:
        return {entry.session.session: entry.session.title for entry in self.sessions}

    @cached_property
    def insights(self) -> list[Insight]:
        return [insight for insight in insights.within(self.store, self.period) if self.covers(insight.session)]

    @cached_property
    def problems(self) -> list[Finding]:
        found = troubles.in_period(self.store, self.period, self.env.now, as_it_ended=True)
        return [problem for problem in found if any(self.covers(quote.session) for quote in problem.quotes)]

    @cached_property
    def places(self) -> set[str | None]:
        return {entry.session.place for entry in self.sessions}

    @cached_property
    def work(self) -> list[Item]:
        found = work_in_period(self.store, self.period)
        return [item for item in found if any(self.covers(exchange.session) for exchange in item.said)]

    @cached_property
    def repeated(self) -> list[Finding]:
        found = rules.repeated(self.store, self.period, self.env.now)
        return [rule for rule in found if any(map(self.covers, rule.sessions))]

    @cached_property
    def unreviewed(self) -> int:
        return exchanges.unreviewed(self.store, self.period)

    @cached_property
    def highlights(self) -> list[Highlight]:
        found = highlights(self.store, self.env.settings, self.period)
        return [turn for turn in found if self.covers(turn.message.session)]

    @cached_property
    def topics(self) -> list[Topic]:
        narrowed = (
            topic._replace(episodes=[episode for episode in topic.episodes if self.covers(episode.session)])
            for topic in topics_in(self.store, self.period)
        )
        return sorted((topic for topic in narrowed if topic.episodes), key=lambda topic: -len(topic.sessions))

    @cached_property
    def recurring_lately(self) -> list[Life]:
        return self._recurring_in(Period.last_days(DEFAULT_DAYS, self.env.now))

    @cached_property
    def recurring(self) -> list[Life]:
        lately = Period.last_days(DEFAULT_DAYS, self.env.now)
        if self.period.end != lately.end or self.period.start < lately.start:
            return self._recurring_in(self.period)
        return [entry for entry in self.recurring_lately if self._came_up(entry, self.period)]

    @cached_property
    def has_critique(self) -> bool:
        """Whether one was noted about the period's words, or asked for in it."""
        found = (note for note in notes.within(self.store, None, CRITIQUE_KINDS) if self.covers(note.session))
        return any(self.period.holds(note.about_at) or self.period.holds(note.created_at) for note in found)

    @property
    def clusters(self) -> list[Topic]:
        """The topic of a single session says less than that session's title."""
        return [topic for topic in self.topics if len(topic.sessions) > 1]

    def of_kind(self, *kinds: str) -> list[Insight]:
        return [insight for insight in self.insights if insight.kind in kinds]

    def noted(self, *kinds: str) -> list[Note]:
        return [note for note in notes.within(self.store, self.period, kinds) if self.covers(note.session)]

    def part_of(self, session: Session) -> Period | None:
        """The transcript of a very long chat has only the period: nobody reads it whole, or wants it written daily."""
        return self.period if messages.holds_more_than(self.store, session.id, _LONG_CHAT) else None

    def transcript(self, session: Session) -> Path:
        """Named by neither title nor id, which are a transcript's text."""
        began, part = local(session.started_at, self.env.zone), self.part_of(session)
        name = f"{began:%Y-%m-%d_%H%M}_{make_key('', session.session)[:8]}"
        return self.folder / "transcripts" / (f"{name}_{part.first_day}_{part.last_day}.txt" if part else f"{name}.txt")

    def diary_of(self, stamped: str) -> Path:
        return self.folder / f"{local(stamped, self.env.zone).date()}.md"

    def _recurring_in(self, period: Period) -> list[Life]:
        found = recurring_in(self.store, period, self.env.now)
        return [entry for entry in found if not self.only or self._came_up(entry, period)]

    def _came_up(self, entry: Life, period: Period) -> bool:
        return any(self.covers(occasion[0].session) for occasion in entry.within(period))


def page_name(period: Period) -> str:
    if period.days == 1:
        return f"{period.first_day}.md"
    if period.days == 7 and period.first_day.weekday() == 0:
        year, week, _ = period.first_day.isocalendar()
        return f"{year}-W{week:02}.md"
    return f"{period.first_day}_{period.last_day}.md"
