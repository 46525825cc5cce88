"""Every reading command first takes in what was said since the last one."""

import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple

from convkb.app.failures import explain
from convkb.config.environment import Environment
from convkb.ingest import planning
from convkb.ingest.progress import Progress
from convkb.language import tr
from convkb.store.connection import FILE_NAME, Store
from convkb.store.lock import Busy

_PATIENCE_SECONDS = 2


class Current(NamedTuple):
    store: Store
    env: Environment
    stale: bool
    """True when new lines could not be taken in, so that the answer comes from what was stored before."""


@contextmanager
def current(env: Environment, progress: Progress | None = None) -> Iterator[Current]:
    progress = progress or Progress()
    with open_store(env, progress) as store:
        yield Current(store, env, not catch_up(store, env, progress))


def open_store(env: Environment, progress: Progress) -> Store:
    path = env.home / FILE_NAME
    if not (path.exists() and path.stat().st_size) and any(env.backups.glob("*.db")):
        progress.warn(
            tr(
                f"数据库不见了或被清空了，现在新建一个。要找回原来的内容，请运行：convkb merge {env.backups}",
                f"The store was missing or empty, so this is a new one. To restore it: convkb merge {env.backups}",
            )
        )
    return Store(
        env.home, lambda: progress.warn(tr("正在等另一个 convkb 写完…", "Waiting for another convkb to finish…"))
    )


def catch_up(store: Store, env: Environment, progress: Progress) -> bool:
    """Returns whether the store is now current."""
    if not planning.plan(store, env).has_work:
        return True
    from convkb.ingest.run import ingest

    try:
        with store.locked(_PATIENCE_SECONDS):
            ingest(store, env, progress)
    except (Busy, OSError, sqlite3.OperationalError) as error:
        consequence = tr(
            "最新的对话还没读入，以下结果来自已存的内容。", "The latest turns are not in yet; this is what was stored."
        )
        progress.warn(f"{consequence} {explain(error)}")
        return False
    return True
