"""Which sessions were read from which folder."""

from pathlib import Path

from convkb.store import cursors
from convkb.store.connection import Store


def sessions_under(store: Store, folder: Path) -> set[str]:
    """Also those whose files are gone since. `folder` has its links resolved, and may be a single file."""
    read = cursors.everything(store)
    return {cursor.session for cursor in read if cursor.session and Path(cursor.path).is_relative_to(folder)}
