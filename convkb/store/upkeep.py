"""Care of the file itself."""

import sqlite3

from convkb.store import state
from convkb.store.connection import Store


def purge(store: Store) -> bool:
    """Rewrite the file and empty the WAL, so that deleted words are in neither. False while a reader prevents it."""
    from sqlite_utils import Database

    with store.locked():
        try:
            Database(store.db, recursive_triggers=False, execute_plugins=False).vacuum()
            (is_blocked,) = store.column("PRAGMA wal_checkpoint(TRUNCATE)")
        except sqlite3.OperationalError as error:
            if error.sqlite_errorcode & 0xFF in (sqlite3.SQLITE_BUSY, sqlite3.SQLITE_LOCKED):
                return False
            raise
        if not is_blocked:
            with store.transaction():
                state.clear(store, state.PURGE_OWED)
    return not is_blocked


def prepare_for_bulk_writes(store: Store) -> None:
    store.run("PRAGMA cache_size = -48000")
    store.run("PRAGMA wal_autocheckpoint = 8000")
