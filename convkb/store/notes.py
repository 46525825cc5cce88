"""What the person, their assistant or a local model added."""

import json
from collections.abc import Collection
from typing import Any, NamedTuple

from convkb.store import entries
from convkb.store.connection import IN, MOST_MATCHES, STARTS_WITH, Store, listed
from convkb.store.messages import bounds
from convkb.store.verdicts import is_dismissed
from convkb.text.times import Period


class Note(NamedTuple):
    key: str
    kind: str
    origin: str
    text: str
    quote: str | None
    message_key: str | None
    session: str | None
    details_json: str
    about_at: str
    created_at: str

    def details(self) -> dict[str, Any]:
        details: dict[str, Any] = json.loads(self.details_json)
        return details


_SELECT = "SELECT * FROM notes WHERE NOT EXISTS (SELECT 1 FROM sessions s WHERE s.session = notes.session AND s.hidden)"
_SHOWN = f"{_SELECT} AND NOT {is_dismissed('notes.key')}"
_ORDER = "ORDER BY about_at, created_at, rowid"


def add(store: Store, note: Note) -> None:
    store.run("INSERT OR IGNORE INTO notes VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)", note)
    entries.queue(store, [note.key])


def starting_with(store: Store, key_prefix: str) -> list[Note]:
    return store.rows(Note, f"SELECT * FROM notes WHERE key {STARTS_WITH} LIMIT {MOST_MATCHES}", (key_prefix,))


def within(store: Store, period: Period | None, kinds: Collection[str]) -> list[Note]:
    """Return the notes of these kinds that speak of the period and are not dismissed, oldest first."""
    sql = f"{_SHOWN} AND kind {IN} AND about_at >= ? AND about_at < ? {_ORDER}"
    return store.rows(Note, sql, (listed(kinds), *bounds(period)))


def dismissed(store: Store, kind: str) -> list[Note]:
    return store.rows(Note, f"{_SELECT} AND {is_dismissed('notes.key')} AND kind = ? {_ORDER}", (kind,))


def on_session(store: Store, session: str, kind: str) -> list[Note]:
    return store.rows(Note, f"{_SHOWN} AND session = ? AND kind = ? {_ORDER}", (session, kind))


def without_insight(store: Store, kinds: Collection[str]) -> list[Note]:
    """Return the notes of these kinds that have no insight yet. Its key would differ only in the first letter."""
    return store.rows(
        Note,
        f"""SELECT * FROM notes WHERE kind {IN}
        AND NOT EXISTS (SELECT 1 FROM insights WHERE key = 'i' || substr(notes.key, 2))""",
        (listed(kinds),),
    )
