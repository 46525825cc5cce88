"""Replacing a file so that a crash leaves either the old one or the new one."""

import os
import time
from collections.abc import Callable
from pathlib import Path

# On Windows an editor, indexer or virus scanner holds a file for a moment after it changes.
_RETRY_PAUSES = (0.05, 0.1, 0.2, 0.4, 0.8, 1.6)


def write_atomically(path: Path, data: bytes) -> None:
    """Write through a symlink, and keep the permissions of the file that is replaced."""
    path = Path(os.path.realpath(path))
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{path.name}.{os.urandom(4).hex()}.tmp")
    try:
        with draft.open("xb") as out:
            if path.exists():
                draft.chmod(path.stat().st_mode & 0o777)
            out.write(data)
            out.flush()
            os.fsync(out.fileno())
        retry_while_held(lambda: os.replace(draft, path))
    finally:
        draft.unlink(missing_ok=True)


def retry_while_held(action: Callable[[], object]) -> None:
    for pause in _RETRY_PAUSES:
        try:
            action()
            return
        except PermissionError:
            time.sleep(pause)
    action()
