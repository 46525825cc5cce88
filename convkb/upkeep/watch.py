"""Following live transcripts. Between batches it holds no lock and waits on the operating system."""

import os
import signal
import sqlite3
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import watchfiles

from convkb.config.environment import Environment
from convkb.errors import ConvkbError
from convkb.failures import explain
from convkb.ingest import planning
from convkb.ingest.progress import Progress, Summary
from convkb.ingest.run import ingest
from convkb.language import tr
from convkb.sources import discovery
from convkb.sources.registry import enabled_sources
from convkb.store.connection import Store, refuse_newer
from convkb.upkeep.catch_up import finish_pages, restore_if_needed, snapshot_if_due

_TICK_MS = 1000
"""How often the few things that send no events are looked at: missing folders, single files and the settings."""
_QUIET_MS = 200
_TICKS_TO_RETRY = 5
_TICKS_TO_RESCAN = 120
"""Network drives send no events, and Windows can hold them back while the app has the file open."""


def follow(
    store: Store, env: Environment, progress: Progress, paths: Sequence[Path], report: Callable[[Summary], None]
) -> None:
    """Take in new turns until Ctrl+C or SIGTERM. An interrupted batch is rolled back for the next run."""
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with suppress(KeyboardInterrupt):
        progress.warn(tr("正在跟进新对话，按 Ctrl+C 停止。", "Following new turns. Press Ctrl+C to stop."))
        _Follower(store, env, progress, paths, report).run()
    progress.warn(tr("已停止跟进。", "Stopped following."))


@dataclass
class _Follower:
    store: Store
    env: Environment
    progress: Progress
    paths: Sequence[Path]
    report: Callable[[Summary], None]
    complaint: str = ""

    def run(self) -> None:
        while True:
            # Due at the first tick: lines may have come before the watcher was in place.
            folders, files, ticks_left = self._folders(), self._single_files(), 0
            for has_events in _ticks(list(folders)):
                earlier, files, ticks_left = files, self._single_files(), ticks_left - 1
                if has_events or files != earlier or ticks_left <= 0:
                    ticks_left = _TICKS_TO_RESCAN if self._take_in() else _TICKS_TO_RETRY
                if self._folders() != folders:
                    break

    def _take_in(self) -> bool:
        """Return whether all is taken in. A full disk, a browser's lock or a bad setting is told only once."""
        refuse_newer(self.store.version(), self.store.path)
        try:
            self.env = self.env.again()
            restore_if_needed(self.store, self.env, self.progress)
            if planning.plan(self.store, self.env, self.paths).has_work:
                summary = ingest(self.store, self.env, self.progress, self.paths)
                if summary.new_messages or summary.skipped:
                    self.report(summary)
                finish_pages(self.store, self.env, self.progress)
                snapshot_if_due(self.store, self.env, self.progress)
        except BrokenPipeError:
            raise
        except (ConvkbError, OSError, sqlite3.OperationalError) as error:
            if explain(error) != self.complaint:
                self.complaint = explain(error)
                self.progress.warn(self.complaint)
            return False
        self.complaint = ""
        return True

    def _given(self) -> Sequence[Path]:
        return self.paths or discovery.own_paths(self.env)

    def _folders(self) -> dict[str, int]:
        """Return the folders to watch with their inodes, since one that was made anew has to be watched anew."""
        apps = () if self.paths else enabled_sources(self.env)
        # Not a whole root: it also holds caches and logs, which change all the time.
        own = [root / part.partition("/")[0] for app in apps for root in app.roots(self.env) for part in app.folders]
        folders = {}
        for folder in filter(os.path.isdir, (*own, *self._given())):
            with suppress(OSError):
                folders[os.path.realpath(folder)] = os.stat(folder).st_ino
        return folders

    def _single_files(self) -> list[discovery.Found]:
        files = [self.env.home / "config.toml", *filter(os.path.isfile, self._given())]
        return [discovery.examined(str(file), None) for file in files] + discovery.catalogs(self.env, self.paths)


def _ticks(folders: list[str]) -> Iterator[bool]:
    """Yield True when a transcript may have changed, and False after each tick without that."""
    if folders:
        with suppress(OSError, RuntimeError):
            yield from map(
                bool,
                watchfiles.watch(
                    *folders,
                    watch_filter=None,
                    step=_QUIET_MS,
                    rust_timeout=_TICK_MS,
                    yield_on_timeout=True,
                    ignore_permission_denied=True,
                ),
            )
    # There is nothing to watch, or the system will watch no more folders: look now and then.
    while True:
        for tick in range(_TICKS_TO_RETRY):
            time.sleep(_TICK_MS / 1000)
            yield bool(folders) and not tick
