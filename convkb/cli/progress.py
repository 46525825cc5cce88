"""A progress bar on a terminal, once work turns out to be long."""

import sys
import time
from typing import TYPE_CHECKING

from convkb.cli.output import warn
from convkb.ingest.progress import Progress

if TYPE_CHECKING:
    import rich.progress

_QUIET_SECONDS = 0.7


class TerminalProgress(Progress):
    def __init__(self) -> None:
        self._began = time.monotonic()
        self._bar: rich.progress.Progress | None = None

    def step(self, label: str, done: int, total: int) -> None:
        if self._bar is None:
            if done >= total or not sys.stderr.isatty() or time.monotonic() - self._began < _QUIET_SECONDS:
                return
            import rich.console
            import rich.progress

            self._bar = rich.progress.Progress(console=rich.console.Console(stderr=True), transient=True)
            self._bar.add_task(label)
            self._bar.start()
        self._bar.update(self._bar.task_ids[0], description=label, completed=done, total=total)

    def warn(self, message: str) -> None:
        self.finish()
        warn(message)

    def finish(self) -> None:
        if self._bar:
            self._bar.stop()
            self._bar = None
