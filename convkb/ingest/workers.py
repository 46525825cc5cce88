"""Worker processes for a large ingest. They compute; only the process that holds the lock writes."""

import gc
import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from functools import partial
from typing import TYPE_CHECKING, Self, TypeVar

if TYPE_CHECKING:
    from concurrent.futures import ProcessPoolExecutor

Task = TypeVar("Task")
Result = TypeVar("Result")

_MOST_WORKERS = 4
_OBJECTS_A_COLLECTION = 100_000


class Workers:
    """A pool of processes. Until `start` is called, the work is done in this one."""

    def __init__(self) -> None:
        self._pool: ProcessPoolExecutor | None = None
        self._count = min(_MOST_WORKERS, os.cpu_count() or 1)

    def __enter__(self) -> Self:
        # Ingest makes millions of short-lived objects and no cycles, so the usual collections are wasted.
        self._thresholds = gc.get_threshold()
        gc.set_threshold(_OBJECTS_A_COLLECTION)
        return self

    def __exit__(self, *_: object) -> None:
        gc.set_threshold(*self._thresholds)
        if self._pool:
            self._pool.shutdown(cancel_futures=True)

    def start(self) -> None:
        if self._pool or self._count < 2:
            return
        import multiprocessing
        from concurrent.futures import ProcessPoolExecutor

        # Spawned as on Windows, everywhere: a forked worker would inherit the lock.
        with suppress(OSError, NotImplementedError):  # a sandbox without semaphores
            self._pool = ProcessPoolExecutor(self._count, multiprocessing.get_context("spawn"), _follow_parent)

    def map(self, work: Callable[[Task], Result], tasks: Iterable[Task]) -> Iterator[Result]:
        """Yield the results in order. Only a few tasks run ahead, so that memory does not grow with the history."""
        if not self._pool:
            yield from map(work, tasks)
            return
        running: deque[Callable[[], Result]] = deque()
        for task in tasks:
            running.append(_begun(self._pool, work, task))
            if len(running) > 2 * self._count:
                yield running.popleft()()
        while running:
            yield running.popleft()()


def _begun(pool: "ProcessPoolExecutor", work: Callable[[Task], Result], task: Task) -> Callable[[], Result]:
    """Return a function that waits for the result, or does the work if a sandbox or virus scanner stops the worker."""
    from concurrent.futures import BrokenExecutor

    try:
        future = pool.submit(work, task)
    except (BrokenExecutor, OSError):
        return partial(work, task)
    return lambda: work(task) if isinstance(future.exception(), BrokenExecutor) else future.result()


def in_groups(items: Iterable[Task], size_of: Callable[[Task], int], limit: int) -> Iterator[list[Task]]:
    """Yield lists of consecutive items, each ending when their sizes reach `limit`."""
    group, size = [], 0
    for item in items:
        group.append(item)
        size += size_of(item)
        if size >= limit:
            yield group
            group, size = [], 0
    if group:
        yield group


def _follow_parent() -> None:
    """End with the parent, even one that was killed, and leave Ctrl+C to it."""
    import multiprocessing
    import signal
    import threading

    def wait() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    gc.set_threshold(_OBJECTS_A_COLLECTION)
    threading.Thread(target=wait, daemon=True).start()
