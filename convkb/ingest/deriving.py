"""Bringing derived rows up to date with the archive."""

from collections import Counter
from collections.abc import Iterator

from convkb.config.embedding_model import usable_model
from convkb.config.environment import Environment
from convkb.ingest.progress import Progress
from convkb.ingest.sifting import sift
from convkb.ingest.workers import Workers, in_groups
from convkb.judge.criteria import Criteria
from convkb.language import tr
from convkb.mining import items, linking, noted, relations
from convkb.mining.pipeline import Mined, Stretch, mine_all
from convkb.mining.turns import CONTEXT
from convkb.store import derived, entities, episodes, insight_updates, messages, search_index, tool_calls, upkeep
from convkb.store.connection import Store

_SESSIONS_WORTH_WORKERS = 300
_MESSAGES_A_COMMIT = 900


def derive(store: Store, env: Environment, progress: Progress, workers: Workers) -> None:
    """The caller holds the lock."""
    sift(store)
    rules, model = Criteria.of(env), usable_model(env)
    linker, index = linking.Linker(store, uses_meaning=model is not None), relations.new_index(store)
    if model:
        from convkb.ingest.embedding import embed

        embed(store, model, progress)
    if waiting := derived.unmined(store):
        if len(waiting) > _SESSIONS_WORTH_WORKERS:
            workers.start()
            upkeep.prepare_for_bulk_writes(store)
        done = 0
        groups = in_groups(_stretches(store, waiting), lambda stretch: len(stretch.messages) + 1, _MESSAGES_A_COMMIT)
        for results in workers.map(mine_all, ((group, rules, env.zone) for group in groups)):
            with store.transaction():
                _store(store, results)
                relations.link(store, index, uses_meaning=model is not None)
                linker.link()
            done += len(results)
            progress.step(tr("整理线索", "Mining"), done, len(waiting))
    with store.transaction():
        noted.make_insights(store, rules, env.zone)
        relations.link(store, index, uses_meaning=model is not None)
        linker.link()
        items.refresh(store)


def _stretches(store: Store, waiting: list[derived.Unmined]) -> Iterator[Stretch]:
    for session in waiting:
        if session.hidden:
            yield Stretch(session.session_id, "", None, None, [], [], [], set())
            continue
        since = episodes.restart_point(store, session.session_id, session.since)
        context, later = messages.from_moment(store, session.session_id, since, CONTEXT)
        calls = tool_calls.notable_since(store, session.session_id, context[0].sent_at if context else "")
        indexed = search_index.indexed_messages(store, (message.id for message in later))
        yield Stretch(session.session_id, since, session.title, session.project, context, later, calls, indexed)


def _store(store: Store, results: list[Mined]) -> None:
    for mined in results:
        session_id, since = mined.session_id, mined.since
        derived.take_back(store, session_id, since)
        episodes.add(store, session_id, mined.episodes)
        insight_updates.add(store, mined.insights)
        insight_updates.place_in_episodes(store, session_id, since)
        derived.mark_mined(store, session_id)
    search_index.add(store, [(mined.session_id, entry) for mined in results for entry in mined.entries])
    entities.add_mentions(store, [mention for mined in results for mention in mined.mentions])
    episodes.count_words(store, Counter(word for m in results for episode in m.episodes for word in episode.words))
    insight_updates.close(store, (closure for mined in results for closure in mined.closures))
