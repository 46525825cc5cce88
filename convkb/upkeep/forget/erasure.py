"""Erasing for good.

No file is touched before the deletion commits. So a run that fails or is killed has either changed nothing, or owes
the remaking of the pages, the cleaning of the snapshots and the purge of the file, which the next command does.
"""

import sqlite3

from convkb.config.environment import Environment
from convkb.errors import ConvkbError
from convkb.failures import explain
from convkb.ingest import deriving
from convkb.ingest.progress import Progress
from convkb.ingest.workers import Workers
from convkb.language import tr
from convkb.pages.remaking import remake_if_owed
from convkb.store import erasing, messages, outside, state, tombstones, upkeep
from convkb.store.connection import Store
from convkb.store.erasing import Doomed
from convkb.text.times import stamp
from convkb.upkeep.backup import forget_in_snapshots
from convkb.upkeep.forget import strays
from convkb.upkeep.forget.choosing import Choice, choose
from convkb.upkeep.forget.traces import Traces, traces_of

_READER_PATIENCE_SECONDS = 3


def forget(store: Store, env: Environment, progress: Progress, choice: Choice) -> Traces:
    """Erase exactly what was previewed, or refuse, and return the words to look for elsewhere. `finish` must follow."""
    with store.transaction():
        if choose(store, choice.named) != choice:
            raise ConvkbError(
                tr(
                    "预览之后又有了新内容，所以没有做任何改动。请重新运行一次，看新的预览。",
                    "More was stored since the preview, so nothing changed. Run it again for a new preview.",
                )
            )
        # A forgotten period or project must not swallow what is said later.
        present = messages.present(store, stamp(env.now))
        tombstones.add_all(store, (row._replace(until=min(row.until, present)) for row in choice.named))
        traces = erase(store, env, choice.doomed)
        remake(store, env, progress)
    return traces


def erase(store: Store, env: Environment, doomed: Doomed) -> Traces:
    """Delete the rows and return their words, inside the caller's transaction, in which `remake` must follow."""
    traces = traces_of(store, doomed)
    strays.find_pages(store, env, traces)
    erasing.erase(store, doomed)
    state.put(store, state.COPIES_OWED, "1")
    return traces


def remake(store: Store, env: Environment, progress: Progress) -> None:
    """Make the derived rows again, and leave the pages owed. `finish` must follow the commit."""
    with Workers() as workers:
        try:
            deriving.derive(store, env, progress, workers)
        finally:
            progress.finish()
    deriving.index_again(store)
    state.put(store, state.PAGES_OWED, "1")


def is_owed(store: Store) -> bool:
    return any(state.get(store, name) for name in (state.COPIES_OWED, state.PAGES_OWED, state.PURGE_OWED))


def finish(store: Store, env: Environment) -> list[str]:
    """Do whatever this or an earlier forgetting still owes. Returns what is in the way, each with its remedy."""
    with store.locked():
        obstacles = _clean_copies(store, env) if state.get(store, state.COPIES_OWED) else []
        obstacles += remake_if_owed(store, env)
        return obstacles + (_purge(store) if state.get(store, state.PURGE_OWED) else [])


def _clean_copies(store: Store, env: Environment) -> list[str]:
    try:
        outside.save_forgotten(store)
        strays.remove_drafts(store, env)
        forget_in_snapshots(store, env)
    except (ConvkbError, OSError, sqlite3.OperationalError) as error:
        return [
            tr(
                f"自动备份或临时文件里可能还有删掉的文字。{explain(error)} 下次运行 convkb 时会再试。",
                f"Snapshots or temporary files may still hold the deleted words. {explain(error)} "
                "The next run tries again.",
            )
        ]
    with store.transaction():
        state.clear(store, state.COPIES_OWED)
    return []


def _purge(store: Store) -> list[str]:
    try:
        if upkeep.purge(store, _READER_PATIENCE_SECONDS):
            return []
        cause = tr(
            "有别的程序（多半是 SQLite 浏览器）正开着它，请关掉。",
            "Another program, probably a SQLite browser, is reading it; close that.",
        )
    except sqlite3.OperationalError as error:
        cause = explain(error)
    return [
        tr(
            f"删掉的文字还残留在数据库文件里。{cause}之后运行 convkb ingest 就会清干净。",
            f"The deleted words are still in the store's file. {cause} The next convkb ingest then clears them.",
        )
    ]
