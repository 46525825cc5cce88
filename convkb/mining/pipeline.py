"""The stages of mining, in order.

`mine_all` reads stretches of sessions, and is pure so that a worker can run it. `store_all` writes what it found.
`Linking` then compares the new rows with earlier ones, and works out the matters and rules.
"""

from collections import Counter
from datetime import tzinfo
from typing import NamedTuple

from convkb.judge import episodes, insights, lasting
from convkb.judge.complaints import SUSPECTED
from convkb.judge.criteria import Criteria
from convkb.judge.entities import entities_in, entity
from convkb.judge.exchanges import guess
from convkb.judge.turns import Turn, read_together, turns_in
from convkb.kinds import HURTING, KNOWLEDGE
from convkb.language import speaking
from convkb.mining import matters, noted, relations, reviewed, rules, strands, subjects
from convkb.mining.exchanges import exchanges_in
from convkb.store import derived, entities, insight_updates, search_index
from convkb.store import episodes as stored_episodes
from convkb.store import exchanges as stored_exchanges
from convkb.store import rules as stored_rules
from convkb.store.connection import Store
from convkb.store.entities import Entity
from convkb.store.episodes import NewEpisode
from convkb.store.exchanges import NewExchange
from convkb.store.insight_updates import Closure, NewInsight
from convkb.store.messages import Message
from convkb.store.search_index import NewEntry
from convkb.store.tool_calls import ToolCall
from convkb.text.tokens import index_tokens


class Stretch(NamedTuple):
    session_id: int
    since: str
    """Where an episode starts; empty for the whole session."""
    title: str | None
    project: str | None
    context: list[Message]
    messages: list[Message]
    calls: list[ToolCall]
    """Those that failed, wrote a file or called convkb."""
    indexed: set[int]


class Mined(NamedTuple):
    session_id: int
    since: str
    entries: list[NewEntry]
    episodes: list[NewEpisode]
    exchanges: list[NewExchange]
    insights: list[NewInsight]
    closures: list[Closure]
    mentions: list[tuple[Entity, int]]


def mine_all(task: tuple[list[Stretch], Criteria, tzinfo | None]) -> list[Mined]:
    """Each step is taken for all the stretches before the next, so that its tables stay in the processor's cache.
    That saves a tenth of a first ingest."""
    stretches, criteria, zone = task
    with speaking(criteria.language):
        sessions = [_turns_of(stretch, criteria) for stretch in stretches]
        turns = [turn for session in sessions for turn in session]
        read_together(turns, criteria)
        for turn in turns:
            guess(turn)
        found = insights.insights_by_message(turns, zone)
        named = {turn.message.id: entities_in(turn.message.text, turn.own[:1000]) for turn in turns}
        parts = [episodes.split(session) for session in sessions]
        entries = [index_entries(stretch) for stretch in stretches]
        return [_assembled(*each, found, named) for each in zip(stretches, entries, parts, strict=True)]


def store_all(store: Store, results: list[Mined], criteria: Criteria, zone: tzinfo | None) -> None:
    """Inside the caller's transaction."""
    kinds = (*lasting.KINDS, *lasting.CORRECTIONS)
    for mined in results:
        session_id, since = mined.session_id, mined.since
        before = derived.bearing_on_rules(store, session_id, since, kinds)
        derived.take_back(store, session_id, since)
        stored_episodes.add(store, session_id, mined.episodes)
        stored_exchanges.replace(store, session_id, since, mined.exchanges)
        insight_updates.add(store, mined.insights)
        derived.mark_mined(store, session_id)
        changed = before ^ derived.bearing_on_rules(store, session_id, since, kinds)
        if moments := [each.said_at for each in changed if lasting.may_bear(each.kind, each.quote)]:
            stored_rules.owe(store, min(moments))
    search_index.add(store, [(mined.session_id, entry) for mined in results for entry in mined.entries])
    entities.add_mentions(store, [mention for mined in results for mention in mined.mentions])
    stored_episodes.count_words(store, Counter(word for m in results for e in m.episodes for word in e.words))
    insight_updates.close(store, (closure for mined in results for closure in mined.closures))
    reviewed.take_effect(store, criteria, zone, [exchange.id for mined in results for exchange in mined.exchanges])


class Linking:
    """Lives for one run, and remembers what it has compared. Each step is inside the caller's transaction."""

    def __init__(self, store: Store, criteria: Criteria, zone: tzinfo | None, uses_meaning: bool = False) -> None:
        self._store, self._criteria, self._zone, self._uses_meaning = store, criteria, zone, uses_meaning
        self._subjects, self._index = subjects.Linker(store, uses_meaning), relations.new_index(store)

    def compare(self) -> None:
        relations.link(self._store, self._index, self._uses_meaning)
        self._subjects.link()

    def finish(self) -> None:
        """Also after a note, mark or review."""
        noted.make_insights(self._store, self._criteria, self._zone)
        self.compare()
        strands.link(self._store, self._zone)
        matters.refresh(self._store, self._zone)
        rules.refresh(self._store, self._criteria, self._zone)


def _turns_of(stretch: Stretch, criteria: Criteria) -> list[Turn]:
    turns = turns_in(stretch.context + stretch.messages, stretch.calls, criteria)
    return [turn for turn in turns if turn.place >= len(stretch.context)]


def _assembled(
    stretch: Stretch,
    entries: list[NewEntry],
    parts: list[list[Turn]],
    found: dict[int, list[NewInsight]],
    named: dict[int, list[Entity]],
) -> Mined:
    mined = Mined(stretch.session_id, stretch.since, entries, [], [], [], [], [])
    for number, episode in enumerate(parts):
        title = stretch.title if number == 0 and not stretch.since else None
        in_episode = [insight for turn in episode for insight in found[turn.message.id]]
        known = {insight.kind for insight in in_episode if insight.confidence >= KNOWLEDGE}
        hurts = "resolved" in known or any(i.kind in HURTING and i.confidence >= SUSPECTED for i in in_episode)
        wants = next((kind for kind in ("need", "intent") if kind in known), "")
        if described := episodes.describe(episode, title, hurts, wants):
            mined.episodes.append(described)
            if stretch.project:
                mined.mentions.append((entity("project", stretch.project), episode[0].message.id))
        mined.insights.extend(in_episode)
        mined.exchanges.extend(exchanges_in(episode, described.key if described else None, found))
        mined.closures.extend(insights.answered_in(episode, found))
    mined.mentions.extend((one, turn.message.id) for part in parts for turn in part for one in named[turn.message.id])
    return mined


def index_entries(stretch: Stretch) -> list[NewEntry]:
    def entry(message_id: int | None, call_id: int | None, role: str, moment: str, text: str) -> NewEntry:
        return NewEntry(message_id, call_id, role, moment, len(text), index_tokens(text))

    turns = [message for message in stretch.messages if message.is_turn]
    entries = [entry(m.id, None, m.role, m.sent_at, m.text) for m in turns if m.id not in stretch.indexed]
    entries += (
        entry(None, call.id, "tool", call.called_at, call.searchable)
        for call in {call.searchable: call for call in stretch.calls}.values()
        if call.searchable and call.called_at >= stretch.since and (call.writes or call.outcome == "failed")
    )
    if (stretch.title or stretch.project) and turns and not stretch.since:
        entries.append(
            entry(None, None, "title", turns[0].sent_at, f"{stretch.title or ''}\n. {stretch.project or ''}")
        )
    return entries
