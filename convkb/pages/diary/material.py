"""What a period holds, read once for all of its pages."""

from datetime import date
from functools import cached_property
from pathlib import Path

from convkb.config.environment import Environment
from convkb.kinds import Basis, Sort, State
from convkb.knowledge import rules, troubles
from convkb.knowledge.findings import Finding
from convkb.knowledge.highlights import Highlight, highlights
from convkb.knowledge.note_input import CRITIQUE_KINDS
from convkb.knowledge.recurring import DEFAULT_DAYS, Tally
from convkb.knowledge.scores import Scored, scored_in
from convkb.knowledge.topics import Topic, topics_in
from convkb.knowledge.work import in_period as work_in_period
from convkb.ledger.folding import as_of
from convkb.pages.diary.entries import statements_in
from convkb.store import cursors, exchanges, insights, items, messages, notes
from convkb.store.connection import Store
from convkb.store.exchanges import Exchange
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
        """Gather for pages in `folder`. With `only`, they tell of just the sessions that were read from under it."""
        self.store, self.env, self.period, self.folder, self.only = store, env, period, folder, only
        self._covered = cursors.sessions_under(store, only) if only else None

    def of_period(self, period: Period) -> "Material":
        return self if period == self.period else Material(self.store, self.env, period, self.folder, self.only)

    def covers(self, session: str | None) -> bool:
        return self._covered is None or session in self._covered

    @property
    def last_day(self) -> date:
        """Return the day that the page speaks from, so that an old one does not age."""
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
    def exchanges(self) -> list[Exchange]:
        typed = {message.key for entry in self.sessions for message in entry.own}
        return [exchange for exchange in exchanges.within(self.store, self.period) if exchange.key in typed]

    @cached_property
    def statements(self) -> list[Item]:
        return self._within_reach(statements_in(self.store, self.period))

    @cached_property
    def settled(self) -> list[Item]:
        """Return the decisions and rules that still stood at the end of the period."""
        stated = (item for item in self.statements if item.sort in (Sort.DECISION, Sort.RULE))
        return [item for item in stated if item.state != State.SUPERSEDED]

    @cached_property
    def day_lines(self) -> dict[date, list[str]]:
        """Return what reviews said of each day, oldest first. They may tell of any session, so `only` has none."""
        found: dict[date, list[str]] = {}
        for line in (
            [] if self.only else items.of_sorts(self.store, [Sort.REMARK], self.period, kinds=["summary"])[::-1]
        ):
            if self.period.holds(line.first_seen):
                found.setdefault(local(line.first_seen, self.env.zone).date(), []).append(line.wording)
        return found

    @cached_property
    def problems(self) -> list[Finding]:
        found = troubles.in_period(self.store, self.period, self.env.now, as_it_ended=True)
        return [trouble for trouble in found if any(self.covers(quote.session) for quote in trouble.quotes)]

    @cached_property
    def vague_problems(self) -> int:
        """Return how many guessed troubles are left out because a reader could not understand them."""
        found = troubles.tallies_in(self.store, self.period, self.env.now, as_it_ended=True, vague_too=True)
        return len(self._within_reach([tally.item for tally in found])) - len(self.problems)

    @cached_property
    def places(self) -> set[str | None]:
        return {entry.session.place for entry in self.sessions}

    @cached_property
    def work(self) -> list[Item]:
        return self._within_reach(work_in_period(self.store, self.period))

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
        return [topic for topic in narrowed if topic.episodes]

    @cached_property
    def recurring_lately(self) -> list[Tally]:
        return self._recurring_in(Period.last_days(DEFAULT_DAYS, self.env.now))

    @cached_property
    def recurring(self) -> list[Tally]:
        lately = Period.last_days(DEFAULT_DAYS, self.env.now)
        if self.period.end != lately.end or self.period.start < lately.start:
            return self._recurring_in(self.period)
        return [entry for entry in self.recurring_lately if self._came_up(entry, self.period)]

    @cached_property
    def has_critique(self) -> bool:
        """Return whether one was noted about the period's words, or asked for in it."""
        found = (note for note in notes.within(self.store, None, CRITIQUE_KINDS) if self.covers(note.session))
        return any(self.period.holds(note.about_at) or self.period.holds(note.created_at) for note in found)

    def of_kind(self, *kinds: str) -> list[Insight]:
        return [insight for insight in self.insights if insight.kind in kinds]

    def noted(self, *kinds: str) -> list[Note]:
        return [note for note in notes.within(self.store, self.period, kinds) if self.covers(note.session)]

    def part_of(self, session: Session) -> Period | None:
        """Return the period if the chat is so long that its transcript should hold no more, or else None."""
        return self.period if messages.holds_more_than(self.store, session.id, _LONG_CHAT) else None

    def transcript(self, session: Session) -> Path:
        """Return the transcript's path. It uses neither title nor id, since transcript text never becomes a path."""
        began, part = local(session.started_at, self.env.zone), self.part_of(session)
        name = f"{began:%Y-%m-%d_%H%M}_{make_key('', session.session)[:8]}"
        return self.folder / "transcripts" / (f"{name}_{part.first_day}_{part.last_day}.txt" if part else f"{name}.txt")

    def diary_of(self, stamped: str) -> Path:
        return self.folder / f"{local(stamped, self.env.zone).date()}.md"

    def _within_reach(self, found: list[Item]) -> list[Item]:
        return [item for item in found if any(self.covers(exchange.session) for exchange in item.said)]

    def _recurring_in(self, period: Period) -> list[Tally]:
        tallies = troubles.returning(self.store, period, self.env.now)
        checked = (tally.item for tally in tallies if tally.item.basis != Basis.GUESS)
        then = {item.key: item for item in as_of(self.store, checked, period.stamps[1], self.env.zone)}
        found = (tally._replace(item=then.get(tally.item.key, tally.item)) for tally in tallies)
        return [entry for entry in found if not self.only or self._came_up(entry, period)]

    def _came_up(self, entry: Tally, period: Period) -> bool:
        return any(self.covers(occasion[0].session) for occasion in entry.within(period))


def page_name(period: Period) -> str:
    if period.days == 1:
        return f"{period.first_day}.md"
    if period.days == 7 and period.first_day.weekday() == 0:
        year, week, _ = period.first_day.isocalendar()
        return f"{year}-W{week:02}.md"
    return f"{period.first_day}_{period.last_day}.md"
