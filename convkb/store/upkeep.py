"""Care of the file itself."""

import sqlite3

from convkb.store import state
from convkb.store.connection import Store, error_code

_BRIEF_SECONDS = 0.2


def purge(store: Store, patience: float = _BRIEF_SECONDS) -> bool:
    """Rewrite the file and empty the WAL, so that deleted words are in neither. False while a reader prevents it.

    Every command tries an owed purge again, so by default it waits only a moment for readers.
    """
    with store.locked():
        usual_wait = store.value("PRAGMA busy_timeout")
        store.run(f"PRAGMA busy_timeout = {int(patience * 1000)}")
        try:
            # While a reader holds the WAL, each rewrite would only add another copy of the store to it.
            if is_done := _empty_wal(store):
                store.run("VACUUM")
                is_done = _empty_wal(store)
        except sqlite3.OperationalError as error:
            if error_code(error) not in (sqlite3.SQLITE_BUSY, sqlite3.SQLITE_LOCKED):
                raise
            is_done = False
        finally:
            store.run(f"PRAGMA busy_timeout = {usual_wait}")
        if is_done:
            with store.transaction():
                state.clear(store, state.PURGE_OWED)
    return is_done


def prepare_for_bulk_writes(store: Store) -> None:
    store.run("PRAGMA cache_size = -12000")
    store.run("PRAGMA temp_store = MEMORY")  # or each statement that may fail halfway writes a journal file
    store.run("PRAGMA wal_autocheckpoint = 8000")


def _empty_wal(store: Store) -> bool:
    is_blocked = store.value("PRAGMA wal_checkpoint(TRUNCATE)")
    return not is_blocked
