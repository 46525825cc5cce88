"""Lines that went into an assistant's memory and were taken out again."""

from convkb.store.connection import Store
from convkb.store.promotions import Promotion


def everything(store: Store) -> list[Promotion]:
    """Oldest first, without those whose source is forgotten or hidden."""
    sql = """SELECT p.* FROM promotions p JOIN changes c ON c.key = p.change AND c.state = 'undone'
        WHERE p.text != '' AND NOT EXISTS (SELECT 1 FROM sessions s WHERE s.session = p.session AND s.hidden)
        ORDER BY p.promoted_at, p.rowid"""
    return store.rows(Promotion, sql)
