"""Insights that a new note might only repeat."""

from typing import NamedTuple

from convkb.kinds import KNOWLEDGE
from convkb.store.connection import Store


class Twin(NamedTuple):
    key: str
    quote: str


def on_message(store: Store, message_id: int, kind: str) -> list[Twin]:
    """Also those that the person dismissed or gave another kind: a note must not bring them back."""
    return store.rows(
        Twin,
        """SELECT key, quote FROM insights WHERE message_id = ?1 AND ?2 IN (kind, mined_kind)
        AND (confidence >= ?3 OR status = 'dismissed' OR origin != 'rules') ORDER BY id""",
        (message_id, kind, KNOWLEDGE),
    )
