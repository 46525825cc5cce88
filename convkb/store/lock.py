"""The one writer's lock. The operating system holds it, so it ends with its process."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from convkb.errors import ConvkbError
from convkb.language import tr

_QUIET_SECONDS = 2


class Busy(ConvkbError):
    """Another convkb is writing."""


@contextmanager
def alone(path: Path, patience: float | None = 0, on_wait: Callable[[], None] = lambda: None) -> Iterator[None]:
    """Hold the lock at `path`, or raise `Busy` after `patience` seconds. With None, call `on_wait` and keep waiting."""
    from filelock import FileLock, Timeout  # imported late, as a question that only reads should not pay for it

    held = FileLock(path, mode=0o600, thread_local=False)
    try:
        held.acquire(_QUIET_SECONDS if patience is None else patience)
    except Timeout:
        if patience is not None:
            busy = tr("另一个 convkb 正在写入，请稍后再试。", "Another convkb is writing. Try again shortly.")
            raise Busy(busy) from None
        on_wait()
        held.acquire()
    try:
        yield
    finally:
        held.release()
