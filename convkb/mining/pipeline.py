"""The stages of mining, in order.

`mine_all` reads stretches of sessions, and is pure so that a worker can run it. `store_all` writes what it found.
`judge` then works through the queue: it compares the new rows with earlier ones, makes the guesses' entries and folds
the items that changed.
"""

from collections import Counter
from collections.abc import Iterator
from datetime import tzinfo
from typing import NamedTuple

from convkb.judge import episodes, insights
from convkb.judge.complaints import SUSPECTED
from convkb.judge.criteria import Criteria
from convkb.judge.entities import entities_in, entity
from convkb.judge.exchanges import guess
from convkb.judge.turns import Turn, read_together, turns_in
from convkb.kinds import HURTING, KNOWLEDGE
from convkb.language import speaking
from convkb.ledger import duplicates
from convkb.ledger.folding import refold
from convkb.mining import claims, links, noted, strands, subjects, troubles
from convkb.mining.exchanges import exchanges_in
from convkb.store import derived, entities, entries, items, reviews, search_index
from convkb.store import episodes as stored_episodes
from convkb.store import exchanges as stored_exchanges
from convkb.store import insights as stored_insights
from convkb.store.connection import Store
from convkb.store.entities import Entity
from convkb.store.entries import Stage
from convkb.store.episodes import NewEpisode
from convkb.store.exchanges import NewExchange
from convkb.store.insights import NewInsight
from convkb.store.messages import Message
from convkb.store.search_index import NewEntry
from convkb.store.tool_calls import ToolCall
from convkb.text.tokens import index_tokens

_AT_ONCE = 2000
QUEUE_SLICE = 16_000
"""A long queue is judged in slices, as if the history arrived in parts, so that memory does not grow with it."""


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
    mentions: list[tuple[Entity, int]]


def mine_all(task: tuple[list[Stretch], Criteria, tzinfo | None]) -> list[Mined]:
    """Mine stretches of sessions.

    Each step is taken for all of them before the next, so that its tables stay in the processor's cache.
    That saves a tenth of a first ingest.
    """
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
        indexed = [index_entries(stretch) for stretch in stretches]
        return [_assembled(*each, found, named) for each in zip(stretches, indexed, parts, strict=True)]


def store_all(store: Store, results: list[Mined]) -> None:
    """Write what was mined, which queues its exchanges. The caller holds a transaction."""
    for mined in results:
        derived.take_back(store, mined.session_id, mined.since)
        stored_episodes.add(store, mined.session_id, mined.episodes)
        stored_exchanges.replace(store, mined.session_id, mined.since, mined.exchanges)
        stored_insights.add(store, mined.insights)
        derived.mark_mined(store, mined.session_id)
    search_index.add(store, [(mined.session_id, entry) for mined in results for entry in mined.entries])
    entities.add_mentions(store, [mention for mined in results for mention in mined.mentions])
    stored_episodes.count_words(store, Counter(word for m in results for e in m.episodes for word in e.words))


def judge(store: Store, criteria: Criteria, zone: tzinfo | None) -> None:
    """Bring the items up to date with all that is queued. The caller holds a transaction."""
    noted.make_insights(store, criteria, zone)
    subjects.Linker(store).link()
    strands.link(store, zone)
    while queued := entries.take_queue(store, QUEUE_SLICE):
        _judge_queued(store, queued - {""}, criteria, zone)


def _judge_queued(store: Store, queued: set[str], criteria: Criteria, zone: tzinfo | None) -> None:
    sources, before = stored_exchanges.in_order(store, queued), items.statements_on(store, queued)
    reviews.take_effect(store, sources)
    touched = queued.difference(sources) | entries.items_on(store, queued)
    touched |= entries.drop_mined(store, Stage.LINKS, queued) | entries.drop_mined(store, Stage.CLAIMS, queued)
    for some in _in_chunks(sources):
        touched |= claims.make(store, some, criteria, zone)
    touched |= troubles.guess(store, queued, zone)
    touched |= duplicates.link(store, touched)
    refold(store, touched, zone)

    # Later turns may repeat or end whatever has come or gone among the statements.
    if changed := before ^ items.statements_on(store, queued):
        later = stored_exchanges.bearing_after(store, min(changed)[0], _AT_ONCE)
        refold(store, entries.drop_mined(store, Stage.LINKS, later), zone)
        sources = stored_exchanges.in_order(store, {*sources, *later})
    for some in _in_chunks(sources):
        refold(store, links.guess(store, some), zone)


def _in_chunks(keys: list[str]) -> Iterator[list[str]]:
    return (keys[start : start + _AT_ONCE] for start in range(0, len(keys), _AT_ONCE))


def _turns_of(stretch: Stretch, criteria: Criteria) -> list[Turn]:
    turns = turns_in(stretch.context + stretch.messages, stretch.calls, criteria)
    return [turn for turn in turns if turn.place >= len(stretch.context)]


def _assembled(
    stretch: Stretch,
    indexed: list[NewEntry],
    parts: list[list[Turn]],
    found: dict[int, list[NewInsight]],
    named: dict[int, list[Entity]],
) -> Mined:
    mined = Mined(stretch.session_id, stretch.since, indexed, [], [], [], [])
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
        mined.insights.extend(insights.answered_in(episode, found))
        mined.exchanges.extend(exchanges_in(episode, described.key if described else None, found))
    mined.mentions.extend((one, turn.message.id) for part in parts for turn in part for one in named[turn.message.id])
    return mined


def index_entries(stretch: Stretch) -> list[NewEntry]:
    def entry(message_id: int | None, call_id: int | None, role: str, moment: str, text: str) -> NewEntry:
        return NewEntry(message_id, call_id, role, moment, len(text), index_tokens(text))

    turns = [message for message in stretch.messages if message.is_turn]
    indexed = [entry(m.id, None, m.role, m.sent_at, m.text) for m in turns if m.id not in stretch.indexed]
    indexed += (
        entry(None, call.id, "tool", call.called_at, call.searchable)
        for call in {call.searchable: call for call in stretch.calls}.values()
        if call.searchable and call.called_at >= stretch.since
    )
    if (stretch.title or stretch.project) and turns and not stretch.since:
        indexed.append(
            entry(None, None, "title", turns[0].sent_at, f"{stretch.title or ''}\n. {stretch.project or ''}")
        )
    return indexed
