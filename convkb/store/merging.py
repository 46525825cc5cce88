"""Reading another store's archive, and taking over the rows that its owner made."""

import sqlite3
from collections.abc import Iterable
from contextlib import suppress
from typing import Any, NamedTuple

from convkb.language import tr
from convkb.store import entries, salvage, tombstones, wordings
from convkb.store.connection import IN, Store, listed
from convkb.store.notes import Note
from convkb.store.promotions import Imported, Promotion
from convkb.store.tombstones import Tombstone, Tombstones

# These have rules of their own. Every other OWN table is merged by its primary key.
_NOT_PLAIN = ("notes", "tombstones", "pages", "changes", "changed_files", "imported_memories", "promotions")


class TheirSession(NamedTuple):
    id: int
    session: str
    source: str
    cwd: str | None
    project: str | None
    parent: str | None
    title: str | None
    title_rank: int
    rewritten_ids: bool
    deleted_in_app: bool
    agent: str | None


class TheirMessage(NamedTuple):
    """As its reader gave it: this store sifts it for itself."""

    key: str
    role: str
    origin: str
    sent_at: str
    position: int
    text: str
    is_owned: bool
    sender: str
    sender_name: str
    unwrapped: bool


class TheirCall(NamedTuple):
    key: str
    after: str | None
    called_at: str
    name: str
    target: str
    outcome: str | None
    error: str | None


class Totals(NamedTuple):
    sessions: int
    messages: int
    notes: int
    verdicts: int

    @property
    def label(self) -> str:
        """Return the counts in words, or nothing when all are zero."""
        labels = (
            tr("{} 段对话", "{} conversations"),
            tr("{} 条消息", "{} messages"),
            tr("{} 条笔记", "{} notes"),
            tr("{} 个标记", "{} marks"),
        )
        return tr("、", ", ").join(label.format(count) for count, label in zip(self, labels, strict=True) if count > 0)


class Other:
    """A private copy of the store that is being merged."""

    def __init__(self, copy: Store) -> None:
        self.copy, self.db = copy, copy.db

    def sessions(self) -> list[TheirSession]:
        """Copies with rewritten ids come last, so that their originals are there to be matched."""
        sql = f"SELECT {', '.join(TheirSession._fields)} FROM sessions ORDER BY rewritten_ids, started_at, session"
        return [TheirSession(*row) for row in self.db.execute(sql)]

    def messages(self, session_id: int) -> list[TheirMessage]:
        sql = """SELECT key, role, read_as, h.sent_at, h.position, coalesce(received, text),
                m.session_id = h.session_id, coalesce(sender, ''), coalesce(sender_name, ''), unwrapped
            FROM holdings h JOIN messages m ON m.id = h.message_id WHERE h.session_id = ? ORDER BY 4, 5, m.id"""
        return [TheirMessage(*row) for row in self.db.execute(sql, (session_id,))]

    def calls(self, session_id: int) -> list[TheirCall]:
        sql = """SELECT c.key, m.key, called_at, name, target, outcome, error
            FROM tool_calls c LEFT JOIN messages m ON m.id = c.message_id WHERE c.session_id = ? ORDER BY c.id"""
        return [TheirCall(*row) for row in self.db.execute(sql, (session_id,))]

    def notes(self) -> list[Note]:
        return [Note(*row) for row in self.db.execute("SELECT * FROM notes ORDER BY rowid")]

    def tombstones(self) -> set[Tombstone]:
        return {Tombstone(*row) for row in self.db.execute("SELECT kind, value, until FROM tombstones")}

    def changes(self) -> list[str]:
        return [key for (key,) in self.db.execute("SELECT key FROM changes WHERE state != 'begun' ORDER BY rowid")]

    def pages(self) -> list[tuple[str, bool, str]]:
        return self.db.execute("SELECT path, whole, recipe FROM pages").fetchall()


def keys(store: Store) -> set[str]:
    return set(
        store.column("SELECT key FROM messages UNION ALL SELECT key FROM tool_calls UNION ALL SELECT key FROM notes")
    )


def totals(store: Store) -> Totals:
    return store.rows(
        Totals,
        """SELECT (SELECT count(started_at) FROM sessions), (SELECT count(*) FROM messages WHERE is_turn),
        (SELECT count(*) FROM notes), (SELECT count(*) FROM verdicts)
        + (SELECT count(DISTINCT act) FROM entries WHERE basis = 'confirmed')""",
    )[0]


def keys_held_by(store: Store, session: str) -> set[str]:
    sql = """SELECT key FROM sessions s JOIN holdings h ON h.session_id = s.id JOIN messages m ON m.id = h.message_id
        WHERE session = ?"""
    return set(store.column(sql, (session,)))


def title_rank(store: Store, session: str) -> int:
    """-1 where there is no title."""
    sql = "SELECT coalesce(max(title_rank), -1) FROM sessions WHERE session = ? AND title IS NOT NULL"
    rank: int = store.value(sql, (session,))
    return rank


def outcomes(store: Store, call_keys: Iterable[str]) -> dict[str, str | None]:
    return dict(store.tuples(f"SELECT key, outcome FROM tool_calls WHERE key {IN}", (listed(call_keys),)))


def read_again(store: Store, sessions: Iterable[str]) -> None:
    """Have their files read from the start: a file knows better than an old backup what has been withdrawn."""
    store.run(f"UPDATE cursors SET size = -2, fingerprint = -1 WHERE session {IN}", (listed(sessions),))


def take_own_rows(store: Store, other: Other, forgotten: Tombstones, changes: list[str]) -> None:
    """Add the other store's own rows.

    Where both have a key, this side's row stays. Of the journal of changed files, only `changes` are taken.
    """
    arrived: list[dict[str, Any]] = []
    with other.copy.transaction():
        theirs = keys(other.copy)
        gone = ([key for key in theirs if forgotten.has(kind, key)] for kind in (tombstones.MESSAGE, tombstones.NOTE))
        wordings.erase(other.copy, *gone)
    for table, lifetime in salvage.lifetimes(store.db).items():
        if lifetime == salvage.OWN and table not in _NOT_PLAIN:
            names = salvage.columns(store.db, table)
            rows = other.db.execute(f"SELECT {', '.join(names)} FROM {table}")
            wanted = (row for row in rows if _may_come(dict(zip(names, row, strict=True)), forgotten))
            arrived += (dict(zip(names, row, strict=True)) for row in _insert(store, table, wanted))
    entries.queue(store, (row["message_key"] for row in arrived if "review" in row))
    entries.queue_acts(store, (row["target"] for row in arrived if "target" in row))
    for table, column, order in (("changes", "key", " ORDER BY rowid"), ("changed_files", "change", "")):
        _insert(store, table, other.db.execute(f"SELECT * FROM {table} WHERE {column} {IN}{order}", (listed(changes),)))
    imported = map(Imported._make, other.db.execute("SELECT * FROM imported_memories"))
    _insert(store, "imported_memories", (line for line in imported if not forgotten.has(tombstones.NOTE, line.key)))
    promoted = map(Promotion._make, other.db.execute("SELECT * FROM promotions"))
    new = _insert(store, "promotions", [row if _has_source(store, row) else row._replace(text="") for row in promoted])
    entries.queue(store, (row.message_key or row.insight_key or "" for row in new))


def _may_come(row: dict[str, Any], forgotten: Tombstones) -> bool:
    return not (
        forgotten.has(tombstones.MESSAGE, row.get("message_key") or "")
        or forgotten.has(tombstones.SESSION, row.get("session") or "")
        or forgotten.has(tombstones.NOTE, row.get("item") or "")  # format 2 forgot whole items
    )


def _has_source(store: Store, promotion: Promotion) -> bool:
    return bool(
        store.value(
            """SELECT coalesce(?1, ?2) IS NULL OR EXISTS (SELECT 1 FROM messages WHERE key = ?1)
            OR EXISTS (SELECT 1 FROM notes WHERE key = 'n' || substr(?2, 2))""",
            (promotion.message_key, promotion.insight_key),
        )
    )


def _insert(store: Store, table: str, rows: Iterable[Any]) -> list[Any]:
    """Insert the rows, and return those that were new."""
    sql = f"INSERT OR IGNORE INTO {table} VALUES ({', '.join('?' for _ in salvage.columns(store.db, table))})"
    new = []
    for row in rows:
        with suppress(sqlite3.IntegrityError):  # the row that it belongs to was left out
            if store.db.execute(sql, row).rowcount:
                new.append(row)
    return new
