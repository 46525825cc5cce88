"""The one writer's lock. The operating system holds it, so it ends with its process."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

from convkb.errors import ConvkbError
from convkb.language import tr

if TYPE_CHECKING:
    from filelock import BaseFileLock

_QUIET_SECONDS = 2


class Busy(ConvkbError):
    """Another convkb is writing."""


def acquire(path: Path, patience: float | None, on_wait: Callable[[], None]) -> "BaseFileLock":
    """Return the lock, held. With no `patience` (in seconds), wait as long as it takes."""
    from filelock import FileLock, Timeout  # imported late, as a question that only reads should not pay for it

    held = FileLock(path, mode=0o600, thread_local=False)
    try:
        try:
            held.acquire(_QUIET_SECONDS if patience is None else min(patience, _QUIET_SECONDS))
        except Timeout:
            if patience is not None and patience <= _QUIET_SECONDS:
                raise
            on_wait()
            held.acquire(-1 if patience is None else patience - _QUIET_SECONDS)
    except Timeout:
        raise Busy(
            tr("另一个 convkb 正在写入，请稍后再试。", "Another convkb is writing. Try again shortly.")
        ) from None
    return held


@contextmanager
def alone(path: Path, patience: float = 0) -> Iterator[None]:
    """For a job that must not run twice at once, and has no open store or must not hold up its other writers."""
    held = acquire(path, patience, lambda: None)
    try:
        yield
    finally:
        release(held)


def release(held: "BaseFileLock") -> None:
    held.release()
