"""What surrounds every command: restoring a lost store, taking in what was said since, and a snapshot now and then."""

import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import NamedTuple

from convkb.config.environment import Environment
from convkb.errors import ConvkbError
from convkb.failures import explain
from convkb.ingest import planning
from convkb.ingest.progress import Progress
from convkb.language import tr
from convkb.store import outside, state, tombstones
from convkb.store.connection import Store
from convkb.store.lock import Busy
from convkb.text.times import stamp
from convkb.upkeep import snapshots

_PATIENCE_SECONDS = 2
_FAILURES = (ConvkbError, OSError, sqlite3.DatabaseError)


class Current(NamedTuple):
    store: Store
    env: Environment
    stale: bool
    """True when new lines could not be taken in, so that the answer comes from what was stored before."""


@contextmanager
def current(env: Environment, progress: Progress | None = None, salvages: bool = False) -> Iterator[Current]:
    progress = progress or Progress()
    with open_store(env, progress, salvages) as store:
        yield Current(store, env, not catch_up(store, env, progress))


@contextmanager
def open_store(env: Environment, progress: Progress, salvages: bool = False) -> Iterator[Store]:
    """Yield the store, restored if need be. `salvages` first checks the whole file, which only slow commands do."""
    if salvages:
        from convkb.upkeep.restoring import salvage_if_damaged

        if salvaged := salvage_if_damaged(env):
            progress.warn(str(salvaged))
    waiting = tr("正在等另一个 convkb 写完…", "Waiting for another convkb to finish…")
    with Store(env.home, lambda: progress.warn(waiting)) as store:
        restore_if_needed(store, env, progress)
        yield store
        finish_pages(store, env, progress)
        snapshot_if_due(store, env, progress)


def _needs_restoring(store: Store, env: Environment) -> bool:
    return bool(
        not snapshots.are_all_known(store, env)
        or outside.has_other_forgotten(store)
        or state.get(store, state.RESTORE_OWED)
        or state.get(store, state.COPIES_OWED)
        or state.get(store, state.EDITED)
        or tombstones.reach_past(store, stamp(env.now))
    )


def restore_if_needed(store: Store, env: Environment, progress: Progress) -> None:
    """Restore a lost store. This must come before transcripts are read, or forgotten ones would return."""
    try:
        if _needs_restoring(store, env):
            from convkb.upkeep.restoring import restore

            with store.locked(_PATIENCE_SECONDS):
                found_again, obstacles = restore(store, env, progress)
            for notice in filter(None, (found_again, *obstacles)):
                progress.warn(notice)
    except _FAILURES as error:
        consequence = tr(
            "库里可能缺少备份里的内容，这次没能找回，下次会再试。",
            "The store may lack what its backups hold; the next run tries again to restore that.",
        )
        progress.warn(f"{consequence} {explain(error)}")


def finish_pages(store: Store, env: Environment, progress: Progress) -> None:
    """Remake the generated pages if they may still show what has just been masked."""
    if store.is_writable and state.get(store, state.PAGES_OWED):
        from convkb.upkeep.forget.erasure import finish

        with suppress(Busy), store.locked(0):
            for obstacle in finish(store, env):
                progress.warn(obstacle)


def snapshot_if_due(store: Store, env: Environment, progress: Progress) -> None:
    """Take a snapshot now and then, so that nobody needs a schedule to have one."""
    try:
        if store.is_writable and snapshots.is_due(store, env) and snapshots.are_all_known(store, env):
            from convkb.upkeep.backup import rotate_snapshots

            with store.locked(0):
                rotate_snapshots(store, env)
    except Busy:
        return  # the other convkb takes it when it ends
    except _FAILURES as error:
        progress.warn(tr("这次没能自动备份。", "No snapshot could be taken this time.") + f" {explain(error)}")


def catch_up(store: Store, env: Environment, progress: Progress) -> bool:
    """Take in what is new, and return whether the store is now current."""
    try:
        if planning.plan(store, env).has_work:
            from convkb.ingest.run import ingest

            with store.locked(_PATIENCE_SECONDS):
                ingest(store, env, progress)
    except (Busy, OSError, sqlite3.DatabaseError) as error:
        consequence = tr(
            "最新的对话还没读入，以下结果来自已存的内容。", "The latest turns are not in yet; this is what was stored."
        )
        progress.warn(f"{consequence} {explain(error)}")
        return False
    return True
