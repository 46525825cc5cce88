"""The store as a hook may see it: never created, migrated, locked or waited for."""

import sqlite3
from pathlib import Path

from convkb.store.connection import FILE_NAME, Store, current_version, uri_of

_BUSY_SECONDS = 0.2


class ReadOnlyStore(Store):
    def __init__(self, home: Path) -> None:
        """Raises sqlite3.Error unless there is a store of exactly this version's format."""
        self.home, self.path = home, home / FILE_NAME
        self.db = sqlite3.connect(uri_of(self.path, "mode=ro"), uri=True, timeout=_BUSY_SECONDS, isolation_level=None)
        try:
            if self.value("PRAGMA user_version") != current_version():
                raise sqlite3.DatabaseError("the store has another version's format")
        except BaseException:
            self.db.close()
            raise
