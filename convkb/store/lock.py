"""The one writer's lock. The operating system holds it, so it ends with its process."""

import os
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from convkb.errors import ConvkbError
from convkb.language import tr


class Busy(ConvkbError):
    """Another convkb is writing."""


def acquire(path: Path, patience: float | None, on_wait: Callable[[], None]) -> int:
    """Returns the descriptor to give to `release`. With no `patience` (in seconds), waits as long as it takes."""
    descriptor = os.open(path, os.O_RDWR | os.O_CREAT, 0o600)
    began, has_told = time.monotonic(), False
    try:
        while not _try_lock(descriptor):
            waited = time.monotonic() - began
            if patience is not None and waited >= patience:
                raise Busy(tr("另一个 convkb 正在写入，请稍后再试。", "Another convkb is writing. Try again shortly."))
            if waited > 2 and not has_told:
                has_told = True
                on_wait()
            time.sleep(0.03)
    except BaseException:
        os.close(descriptor)
        raise
    return descriptor


@contextmanager
def alone(path: Path, patience: float = 0) -> Iterator[None]:
    """For a job that must not run twice at once, and has no open store or must not hold up its other writers."""
    descriptor = acquire(path, patience, lambda: None)
    try:
        yield
    finally:
        release(descriptor)


def release(descriptor: int) -> None:
    try:
        if sys.platform == "win32":
            import msvcrt

            msvcrt.locking(descriptor, msvcrt.LK_UNLCK, 1)
    finally:
        os.close(descriptor)


def _try_lock(descriptor: int) -> bool:
    try:
        if sys.platform == "win32":
            import msvcrt

            msvcrt.locking(descriptor, msvcrt.LK_NBLCK, 1)
        else:
            import fcntl

            fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except (BlockingIOError, PermissionError):
        return False
    return True
