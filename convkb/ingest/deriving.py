"""Bringing derived rows up to date with the archive."""

from collections.abc import Iterator

from convkb.config.embedding_model import usable_model
from convkb.config.environment import Environment
from convkb.ingest.progress import Progress
from convkb.ingest.sifting import sift
from convkb.ingest.workers import Workers, in_groups
from convkb.judge.criteria import Criteria
from convkb.judge.turns import CONTEXT
from convkb.language import tr
from convkb.mining.pipeline import Stretch, index_entries, judge, mine_all, store_all
from convkb.mining.subjects import Linker
from convkb.store import derived, episodes, messages, search_index, tool_calls, upkeep
from convkb.store.connection import Store

_SESSIONS_WORTH_WORKERS = 300
_MESSAGES_A_COMMIT = 900


def derive(store: Store, env: Environment, progress: Progress, workers: Workers) -> None:
    """Mine what waits and fold the items. The caller holds the lock."""
    sift(store)
    criteria, model = Criteria.of(env), usable_model(env)
    linker = Linker(store)
    if model:
        from convkb.embeddings.meaning import embed

        embed(store, model, progress.step, progress.warn)
    if waiting := derived.unmined(store):
        if len(waiting) > _SESSIONS_WORTH_WORKERS:
            workers.start()
            upkeep.prepare_for_bulk_writes(store)
        done = 0
        groups = in_groups(_stretches(store, waiting), lambda stretch: len(stretch.messages) + 1, _MESSAGES_A_COMMIT)
        for results in workers.map(mine_all, ((group, criteria, env.zone) for group in groups)):
            with store.transaction():
                store_all(store, results)
                linker.link()
            done += len(results)
            progress.step(tr("整理线索", "Mining"), done, len(waiting))
    del linker  # what it remembers is a third of the memory, and judging needs the room
    with store.transaction():
        judge(store, criteria, env.zone)


def index_again(store: Store) -> None:
    """Make the search index anew, which drops the words of what was deleted. The caller holds a transaction."""
    derived.empty_search_index(store)
    stretches = _stretches(store, derived.shown_sessions(store))
    for group in in_groups(stretches, lambda stretch: len(stretch.messages) + 1, _MESSAGES_A_COMMIT):
        search_index.add(store, [(each.session_id, entry) for each in group for entry in index_entries(each)])


def conclude(store: Store, env: Environment) -> None:
    """Bring the items up to date with a note, mark or review. The caller holds a transaction."""
    judge(store, Criteria.of(env), env.zone)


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
