"""Mining a stretch of one session. It is a pure function, so a worker can run it."""

from datetime import tzinfo
from typing import NamedTuple

from convkb.judge.criteria import Criteria
from convkb.language import speaking
from convkb.mining import episodes, insights
from convkb.mining.entities import entities_in, entity
from convkb.mining.items import speaks_of_trouble
from convkb.mining.turns import Turn, read_together, turns_in
from convkb.store.entities import Entity
from convkb.store.episodes import NewEpisode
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
    """Those that failed or wrote a file."""
    indexed: set[int]


class Mined(NamedTuple):
    session_id: int
    since: str
    entries: list[NewEntry]
    episodes: list[NewEpisode]
    insights: list[NewInsight]
    closures: list[Closure]
    mentions: list[tuple[Entity, int]]


def mine_all(task: tuple[list[Stretch], Criteria, tzinfo | None]) -> list[Mined]:
    """Each step is taken for all the stretches before the next, so that its tables stay in the processor's cache.
    That saves a tenth of a first ingest."""
    stretches, rules, zone = task
    with speaking(rules.language):
        sessions = [_turns_of(stretch, rules) for stretch in stretches]
        turns = [turn for session in sessions for turn in session]
        read_together(turns, rules)
        found = insights.insights_by_message(turns, zone)
        named = {turn.message.id: entities_in(turn.message.text, turn.own[:1000]) for turn in turns}
        parts = [episodes.split(session) for session in sessions]
        entries = [_index_entries(stretch) for stretch in stretches]
        return [_assembled(*each, found, named) for each in zip(stretches, entries, parts, strict=True)]


def _turns_of(stretch: Stretch, rules: Criteria) -> list[Turn]:
    failures = [call for call in stretch.calls if call.outcome == "failed"]
    turns = turns_in(stretch.context + stretch.messages, failures, rules)
    return [turn for turn in turns if turn.place >= len(stretch.context)]


def _assembled(
    stretch: Stretch,
    entries: list[NewEntry],
    parts: list[list[Turn]],
    found: dict[int, list[NewInsight]],
    named: dict[int, list[Entity]],
) -> Mined:
    mined = Mined(stretch.session_id, stretch.since, entries, [], [], [], [])
    for number, episode in enumerate(parts):
        title = stretch.title if number == 0 and not stretch.since else None
        in_episode = [insight for turn in episode for insight in found[turn.message.id]]
        hurts = any(speaks_of_trouble(insight.kind, insight.confidence) for insight in in_episode)
        if described := episodes.describe(episode, title, hurts):
            mined.episodes.append(described)
            if stretch.project:
                mined.mentions.append((entity("project", stretch.project), episode[0].message.id))
        mined.insights.extend(in_episode)
        mined.closures.extend(insights.closures_in(episode, found))
    mined.mentions.extend((one, turn.message.id) for part in parts for turn in part for one in named[turn.message.id])
    return mined


def _index_entries(stretch: Stretch) -> list[NewEntry]:
    def entry(message_id: int | None, call_id: int | None, role: str, moment: str, text: str) -> NewEntry:
        return NewEntry(message_id, call_id, role, moment, len(text), index_tokens(text))

    turns = [message for message in stretch.messages if message.is_turn]
    entries = [entry(m.id, None, m.role, m.sent_at, m.text) for m in turns if m.id not in stretch.indexed]
    entries += (
        entry(None, call.id, "tool", call.called_at, call.searchable)
        for call in {call.searchable: call for call in stretch.calls}.values()
        if call.searchable and call.called_at >= stretch.since
    )
    if (stretch.title or stretch.project) and turns and not stretch.since:
        entries.append(
            entry(None, None, "title", turns[0].sent_at, f"{stretch.title or ''}\n. {stretch.project or ''}")
        )
    return entries
