"""The full-text index. Queries given to it are made by `text.tokens`, never typed by anyone."""

from collections.abc import Iterable
from typing import NamedTuple

from convkb.store.connection import Store, listed


class Entry(NamedTuple):
    id: int
    session_id: int
    message_id: int | None
    tool_call_id: int | None
    role: str
    sent_at: str
    length: int


class NewEntry(NamedTuple):
    message_id: int | None
    tool_call_id: int | None
    role: str
    sent_at: str
    length: int
    tokens: str


class Scope(NamedTuple):
    start: str = ""
    end: str = "~"
    project: str | None = None
    source: str | None = None
    role: str | None = None


IN_SCOPE = """e.sent_at >= :start AND e.sent_at < :end AND e.role = coalesce(:role, e.role)
    AND (coalesce(:project, :source) IS NULL OR EXISTS (SELECT 1 FROM sessions s
        WHERE s.id = e.session_id AND s.source = coalesce(:source, s.source)
        AND (instr(lower(coalesce(s.project, '')), lower(coalesce(:project, '')))
            OR lower(s.agent) = lower(:project))))"""
_MATCHING = f"""SELECT e.* FROM search_index CROSS JOIN index_entries e ON e.id = search_index.rowid
    WHERE search_index MATCH :query AND {IN_SCOPE}"""


def best(store: Store, query: str, scope: Scope, limit: int, among_latest: int) -> list[Entry]:
    """By BM25, among the latest matches: a word that is everywhere must not cost more each year."""
    sql = f"""SELECT id, session_id, message_id, tool_call_id, role, sent_at, length FROM (
        {_MATCHING.replace("e.*", "e.*, rank")} ORDER BY search_index.rowid DESC LIMIT :among
    ) ORDER BY rank, sent_at DESC LIMIT :limit"""
    return store.rows(Entry, sql, {"query": query, "limit": limit, "among": among_latest, **scope._asdict()})


def latest(store: Store, query: str, scope: Scope, limit: int) -> list[Entry]:
    sql = f"{_MATCHING} ORDER BY search_index.rowid DESC LIMIT :limit"
    return store.rows(Entry, sql, {"query": query, "limit": limit, **scope._asdict()})


def size(store: Store) -> int:
    """Near enough for BM25, and free."""
    count: int = store.value("SELECT coalesce(max(id), 0) FROM index_entries")
    return count


def session_lengths(store: Store, session_ids: Iterable[int]) -> dict[int, int]:
    sql = """SELECT session_id, sum(length) FROM index_entries
        WHERE session_id IN (SELECT value FROM json_each(?)) GROUP BY session_id"""
    return dict(store.tuples(sql, (listed(session_ids),)))


def indexed_messages(store: Store, message_ids: Iterable[int]) -> set[int]:
    sql = "SELECT message_id FROM index_entries WHERE message_id IN (SELECT value FROM json_each(?))"
    return set(store.column(sql, (listed(message_ids),)))


def add(store: Store, entries: list[tuple[int, NewEntry]]) -> None:
    """Each entry comes with its session's id."""
    first = (store.value("SELECT seq FROM sqlite_sequence WHERE name = 'index_entries'") or 0) + 1
    store.run_many(
        "INSERT INTO index_entries VALUES (?, ?, ?, ?, ?, ?, ?)",
        ((number, session_id, *entry[:-1]) for number, (session_id, entry) in enumerate(entries, first)),
    )
    store.run_many(
        "INSERT INTO search_index (rowid, tokens) VALUES (?, ?)",
        ((number, entry.tokens) for number, (_, entry) in enumerate(entries, first)),
    )
