"""Erasing for good.

The pages are remade before the deletion commits. So a run that is killed has either forgotten nothing, or owes only
the purge of the file, which the next writer does.
"""

import sqlite3

from convkb.app.failures import explain
from convkb.app.forget.choosing import Choice, choose
from convkb.app.remaking import remake_pages
from convkb.config.environment import Environment
from convkb.errors import ConvkbError
from convkb.ingest import deriving
from convkb.ingest.progress import Progress
from convkb.ingest.workers import Workers
from convkb.language import tr
from convkb.store import deleting, state, tombstones, upkeep
from convkb.store.connection import Store
from convkb.store.erasing import Doomed
from convkb.store.tombstones import Tombstone
from convkb.text.times import stamp

_READER_PATIENCE_SECONDS = 3


def forget(store: Store, env: Environment, progress: Progress, choice: Choice) -> None:
    """Only exactly what was previewed. `finish` must follow."""
    with store.transaction():
        if choose(store, choice.named) != choice:
            raise ConvkbError(
                tr(
                    "预览之后又有了新内容，所以没有做任何改动。请重新运行一次，看新的预览。",
                    "More was stored since the preview, so nothing changed. Run it again for a new preview.",
                )
            )
        tombstones.add_all(store, (_no_later_than(row, stamp(env.now)) for row in choice.named))
        erase(store, env, progress, choice.doomed)


def erase(store: Store, env: Environment, progress: Progress, doomed: Doomed) -> None:
    """Inside the caller's transaction. `finish` must follow."""
    deleting.erase(store, doomed)
    with Workers() as workers:
        try:
            deriving.derive(store, env, progress, workers)
        finally:
            progress.finish()
    state.put(store, state.PAGES_OWED, "1")
    _remake(store, env)


def is_owed(store: Store) -> bool:
    return bool(state.get(store, state.PAGES_OWED) or state.get(store, state.PURGE_OWED))


def finish(store: Store, env: Environment) -> list[str]:
    """Do whatever this or an earlier forgetting still owes. Returns what is in the way, each with its remedy."""
    with store.locked():
        obstacles = _remake(store, env) if state.get(store, state.PAGES_OWED) else []
        return obstacles + (_purge(store) if state.get(store, state.PURGE_OWED) else [])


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


def _remake(store: Store, env: Environment) -> list[str]:
    try:
        remake_pages(store, env)
    except sqlite3.Error:
        raise
    except Exception as error:  # whatever is wrong with a page, it must not keep the words in the store
        return [
            tr(
                f"纪要和笔记没能全部重写，里面可能还有删掉的文字。{explain(error)} 处理好后请运行 convkb doctor。",
                f"Not every page could be remade, so some may still show the deleted words. {explain(error)} "
                "Then run convkb doctor.",
            )
        ]
    with store.transaction():
        state.clear(store, state.PAGES_OWED)
    return []


def _no_later_than(row: Tombstone, now: str) -> Tombstone:
    """Forgetting today must not swallow what is said tonight."""
    return row._replace(until=min(row.until, now))
