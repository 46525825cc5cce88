"""Replacing a file so that a crash leaves either the old one or the new one."""

import os
import re
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

# On Windows an editor, indexer or virus scanner holds a file for a moment after it changes.
_RETRY_PAUSES = (0.05, 0.1, 0.2, 0.4, 0.8, 1.6)
_DRAFT = r"\.(.+)\.\w{8}\.tmp(-journal)?"


def write_atomically(path: Path, data: bytes) -> None:
    """Write through a symlink, and keep the permissions of the file that is replaced."""
    path = Path(os.path.realpath(path))
    with drafted(path, is_private=False) as draft:
        draft.write_bytes(data)


@contextmanager
def drafted(path: Path, is_private: bool = True) -> Iterator[Path]:
    """Yield an empty file that takes the place of `path`, and its permissions, if the block ends well."""
    path.parent.mkdir(mode=0o700 if is_private else 0o777, parents=True, exist_ok=True)
    draft = path.with_name(f".{path.name}.{os.urandom(4).hex()}.tmp")
    draft.touch(mode=0o600 if is_private or path.exists() else 0o666, exist_ok=False)
    try:
        yield draft
        with draft.open("r+b") as file:
            os.fsync(file.fileno())
        if path.exists():
            draft.chmod(path.stat().st_mode & 0o777)
        retry_while_held(lambda: os.replace(draft, path))
    finally:
        draft.unlink(missing_ok=True)


def target_of(draft: Path) -> Path | None:
    """Return the file that a draft was to replace, or None if this is no draft. Only a kill leaves one behind."""
    return draft.with_name(found[1]) if (found := re.fullmatch(_DRAFT, draft.name)) else None


def drafts_in(folder: Path) -> dict[Path, Path]:
    """Return each draft in the folder, with the file that it was to replace."""
    return {draft: target for draft in folder.glob(".*.tmp*") if (target := target_of(draft))}


def retry_while_held(action: Callable[[], object]) -> None:
    for pause in _RETRY_PAUSES:
        try:
            action()
            return
        except PermissionError:
            time.sleep(pause)
    action()
