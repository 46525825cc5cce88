"""Noticing that anyone has written to the store."""

import sqlite3
import threading
from pathlib import Path


class Revisions:
    """SQLite counts other connections' commits for each connection, so this keeps an idle one open."""

    def __init__(self, path: Path) -> None:
        self._db = sqlite3.connect(path, isolation_level=None, check_same_thread=False)
        self._in_use = threading.Lock()

    def current(self) -> int:
        with self._in_use:
            return int(self._db.execute("PRAGMA data_version").fetchall()[0][0])

    def close(self) -> None:
        with self._in_use:
            self._db.close()
