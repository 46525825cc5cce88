"""The ledger's entries, and the queue of what has changed since they were last folded."""

import json
import sqlite3
from collections.abc import Iterable, Mapping, Sequence
from enum import StrEnum
from typing import Any, NamedTuple

from convkb.kinds import Basis
from convkb.store.connection import IN, Store, listed
from convkb.store.verdicts import is_dismissed
from convkb.text.times import MOMENT_DAYS, shifted


class Stage(StrEnum):
    """The stage of mining that made an entry. Each replaces only its own."""

    TROUBLES = "troubles"
    CLAIMS = "claims"
    LINKS = "links"
    DUPLICATES = "duplicates"


class Place(NamedTuple):
    """What the store knows of the message that an entry rests on."""

    id: int
    session_id: int
    said_at: str
    ended_at: str
    is_hidden: bool
    is_reviewed: bool
    quote: str | None
    """None if the message is no exchange."""


class Entry(NamedTuple):
    """One statement about an item. The table `entries` in migrations/ explains each field."""

    item: str
    basis: str
    message_key: str = ""
    insight_key: str = ""
    act: str = ""
    made_at: str = ""
    dated: str | None = None
    cites: bool | None = None
    quote: str | None = None
    kind: str | None = None
    wording: str | None = None
    state: str | None = None
    verdict: str | None = None
    joins: str | None = None
    fixed_by: str | None = None
    details: Mapping[str, Any] = {}
    place: Place | None = None
    """Filled in when it is read."""

    @property
    def source(self) -> str:
        """The key of the exchange, or of the note's insight, that it rests on."""
        return self.message_key or self.insight_key

    @property
    def at(self) -> str:
        """Its moment among the exchanges."""
        return self.dated or (self.place.said_at if self.place else self.made_at)

    @property
    def is_kept(self) -> bool:
        """Whether somebody stands behind it, so that no rebuild takes it away."""
        return self.basis != Basis.GUESS or self.act not in _STAGES


WORDED_DETAILS = ("next_step", "project")
"""The details that are a reviewer's free text, like the wording."""
_STAGES = frozenset(Stage)
_COLUMNS = Entry._fields[:-1]
_GIVEN = "(SELECT value FROM json_each(?1))"
_ON_SOURCES = f"""(message_key IN {_GIVEN} AND message_key != ''
    OR message_key = '' AND insight_key != '' AND insight_key IN {_GIVEN})"""
_SELECT = f"""SELECT {", ".join(f"e.{name}" for name in _COLUMNS)}, m.id, m.session_id, m.sent_at,
        coalesce(x.ended_at, m.sent_at), s.hidden, x.reviewed_at NOT NULL, x.quote
    FROM {{table}} e LEFT JOIN messages m ON m.key = e.message_key LEFT JOIN sessions s ON s.id = m.session_id
    LEFT JOIN exchanges x ON x.id = m.id"""


def review_of(said: Entry, message_keys: Sequence[str], meanwhile: str | None = None) -> list[Entry]:
    """Return a review's entries on one item: each turn is cited, and the last carries what was `said`.

    The first has the state `meanwhile`, so that a fold up to an earlier moment does not learn how it ended.
    """
    cited = [Entry(said.item, said.basis, key, cites=True, kind=said.kind) for key in message_keys[:-1]]
    cited[:1] = (entry._replace(state=meanwhile) for entry in cited[:1])
    return [*cited, *(said._replace(message_key=key, cites=True) for key in message_keys[-1:])]


def next_moment(store: Store, now: str, item_keys: Iterable[str] = ()) -> str:
    """Return a time for a new act: after those of the same moment, and after all on these items, whatever the clock."""
    sql = f"""SELECT max(made_at) FROM (SELECT made_at FROM entries WHERE made_at BETWEEN ?1 AND ?2 OR item {IN}
        UNION ALL SELECT promoted_at FROM promotions WHERE promoted_at BETWEEN ?1 AND ?2)"""
    latest: str | None = store.value(sql, (now, shifted(now, 1), listed(item_keys)))
    return shifted(latest, MOMENT_DAYS) if latest and latest >= now else now


def add(store: Store, entries: Iterable[Entry]) -> None:
    """Keep what a review or the person said. A trigger queues what it is about."""
    insert(store.db, "entries", entries)


def add_mined(store: Store, stage: Stage, entries: Iterable[Entry]) -> set[str]:
    """Store a stage's entries, and return the keys of their items."""
    new = [entry._replace(act=stage) for entry in entries]
    insert(store.db, "mined_entries", new)
    return {entry.item for entry in new}


def drop_mined(store: Store, stage: Stage, keys: Iterable[str]) -> set[str]:
    """Delete a stage's entries on these exchanges or notes, and return the keys of their items."""
    sql = f"DELETE FROM mined_entries WHERE act = ?2 AND {_ON_SOURCES} RETURNING item"
    return set(store.column(sql, (listed(keys), stage)))


def drop_duplicates(store: Store, items: Iterable[str]) -> set[str]:
    """Delete the links that were guessed to or from these items, and return the keys at both ends."""
    sql = f"DELETE FROM mined_entries WHERE +act = ?2 AND (item IN {_GIVEN} OR joins IN {_GIVEN}) RETURNING item, joins"
    return {key for ends in store.tuples(sql, (listed(items), Stage.DUPLICATES)) for key in ends}


def of_items(store: Store, keys: Iterable[str]) -> list[Entry]:
    """Return the entries made under these keys, without those of withdrawn marks and dropped reviews."""
    return _where(store, f"e.item IN {_GIVEN}", listed(keys))


def on_sources(store: Store, keys: Iterable[str]) -> list[Entry]:
    """Return the entries that rest on these exchanges or notes."""
    return _where(store, _ON_SOURCES, listed(keys))


def of_act(store: Store, act: str) -> list[Entry]:
    """Return the entries of one review or mark, even if it was withdrawn."""
    return [_entry(row) for row in store.tuples(f"{_SELECT.format(table='entries')} WHERE act = ?", (act,))]


def items_on(store: Store, keys: Iterable[str]) -> set[str]:
    """Return the keys of the items that rest on these exchanges or notes, or did when they were last folded."""
    sql = f"""SELECT item FROM entries WHERE {_ON_SOURCES} UNION SELECT item FROM mined_entries WHERE {_ON_SOURCES}
        UNION SELECT item FROM evidence WHERE key IN {_GIVEN}"""
    return set(store.column(sql, (listed(keys),)))


def acted_on(store: Store, keys: Iterable[str]) -> set[str]:
    """Return those of the keys under which a review or the person has said something."""
    sql = f"SELECT DISTINCT item FROM entries WHERE item {IN} AND NOT {is_dismissed('act')}"
    return set(store.column(sql, (listed(keys),)))


def worded(store: Store, wordings: Iterable[str]) -> set[str]:
    """Return the keys of the items that a review or the person gave one of these wordings."""
    return set(store.column(f"SELECT item FROM entries WHERE wording {IN}", (listed(wordings),)))


def kept_keys(store: Store, letter: str, verdict: str | None = None) -> set[str]:
    """Return the keys that begin with `letter` and have entries of their own, or one with this verdict."""
    sql = "SELECT DISTINCT item FROM entries WHERE item GLOB ?1 AND (?2 IS NULL OR verdict = ?2)"
    return set(store.column(sql, (f"{letter}*", verdict)))


def linked_to(store: Store, keys: Iterable[str]) -> set[str]:
    """Return the keys that are one link away from these, or were one item with them when last folded."""
    links = (
        f"""SELECT joins FROM {table} WHERE item IN {_GIVEN} AND joins NOT NULL
        UNION SELECT item FROM {table} WHERE joins IN {_GIVEN}"""
        for table in ("entries", "mined_entries")
    )
    folded = f"SELECT key FROM aliases WHERE item IN (SELECT item FROM aliases WHERE key IN {_GIVEN})"
    return set(store.column(" UNION ".join((*links, folded)), (listed(keys),)))


def queue(store: Store, keys: Iterable[str]) -> None:
    """Have these messages, notes' insights or items judged again."""
    store.run("INSERT OR IGNORE INTO unjudged SELECT value FROM json_each(?)", (listed(keys),))


def queue_acts(store: Store, acts: Iterable[str]) -> None:
    """Queue all that these reviews or marks touched, after they were withdrawn or restored."""
    columns = ("item", "message_key", "insight_key")
    touched = " UNION ".join(f"SELECT {column} FROM entries WHERE act IN {_GIVEN}" for column in columns)
    covered = f"SELECT message_key FROM reviewed_exchanges WHERE review IN {_GIVEN}"
    store.run(f"INSERT OR IGNORE INTO unjudged {touched} UNION {covered}", (listed(acts),))


def take_queue(store: Store, limit: int) -> set[str]:
    """Take keys off the queue and return them: first those of items and notes, then the oldest messages."""
    sql = """DELETE FROM unjudged WHERE key IN (
        SELECT key FROM unjudged LEFT JOIN messages m USING (key) ORDER BY m.sent_at, key LIMIT ?) RETURNING key"""
    return set(store.column(sql, (limit,)))


def insert(db: sqlite3.Connection, table: str, entries: Iterable[Entry]) -> None:
    rows = (
        (*entry[: len(_COLUMNS) - 1], json.dumps(entry.details, ensure_ascii=False) if entry.details else "{}")
        for entry in entries
    )
    db.executemany(f"INSERT OR IGNORE INTO {table} VALUES ({', '.join('?' * len(_COLUMNS))})", rows)


def _where(store: Store, condition: str, keys: str) -> list[Entry]:
    own = f"{_SELECT.format(table='entries')} WHERE {condition} AND NOT {is_dismissed('act')}"
    mined = f"{_SELECT.format(table='mined_entries')} WHERE {condition}"
    return [_entry(row) for row in store.tuples(f"{own} UNION ALL {mined}", (keys,))]


def _entry(row: tuple[Any, ...]) -> Entry:
    *said, details = row[: len(_COLUMNS)]
    place = Place._make(row[len(_COLUMNS) :])
    return Entry._make((*said, json.loads(details) if details != "{}" else {}, place if place.id else None))
