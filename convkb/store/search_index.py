"""The full-text index. Queries given to it are made by `text.tokens`, never typed by anyone."""

from collections.abc import Iterable
from typing import NamedTuple

from convkb.store.connection import IN, Store, listed
from convkb.text.times import END_OF_TIME


class Entry(NamedTuple):
    id: int
    session_id: int
    message_id: int | None
    tool_call_id: int | None
    role: str
    sent_at: str
    length: int


class Placed(NamedTuple):
    """An entry, with the exchange that it is part of."""

    id: int
    session_id: int
    message_id: int | None
    """For a tool call, the message before it."""
    tool_call_id: int | None
    role: str
    sent_at: str
    length: int
    exchange: int | None
    """None for what nobody's turn prompted, such as the reply to a scheduled run."""
    previous: int | None


class NewEntry(NamedTuple):
    message_id: int | None
    tool_call_id: int | None
    role: str
    sent_at: str
    length: int
    tokens: str


class Scope(NamedTuple):
    start: str = ""
    end: str = END_OF_TIME
    project: str | None = None
    source: str | None = None
    role: str | None = None


IN_SCOPE = """e.sent_at >= :start AND e.sent_at < :end AND e.role = coalesce(:role, e.role)
    AND (coalesce(:project, :source) IS NULL OR EXISTS (SELECT 1 FROM sessions s
        WHERE s.id = e.session_id AND s.source = coalesce(:source, s.source)
        AND (instr(lower(coalesce(s.project, '')), lower(coalesce(:project, '')))
            OR lower(s.agent) = lower(:project))))"""
_LIKE_ESCAPES = str.maketrans({"!": "!!", "%": "!%", "_": "!_"})
_MATCHING = f"""SELECT e.* FROM search_index CROSS JOIN index_entries e ON e.id = search_index.rowid
    WHERE search_index MATCH :query AND {IN_SCOPE}"""


def best(store: Store, query: str, scope: Scope, limit: int, among_latest: int) -> list[Entry]:
    """Return the best by BM25 among the latest matches, so that a common word does not cost more each year."""
    sql = f"""SELECT id, session_id, message_id, tool_call_id, role, sent_at, length FROM (
        {_MATCHING.replace("e.*", "e.*, rank")} ORDER BY search_index.rowid DESC LIMIT :among
    ) ORDER BY rank, sent_at DESC LIMIT :limit"""
    return store.rows(Entry, sql, {"query": query, "limit": limit, "among": among_latest, **scope._asdict()})


def latest(store: Store, query: str, scope: Scope, limit: int) -> list[Entry]:
    sql = f"{_MATCHING} ORDER BY search_index.rowid DESC LIMIT :limit"
    return store.rows(Entry, sql, {"query": query, "limit": limit, **scope._asdict()})


def containing(store: Store, parts: list[str], scope: Scope, limit: int) -> list[Entry]:
    """Return the latest texts that have all these parts anywhere, by reading every text. Only case is folded.

    Prompts that nobody typed are in no index. They have the id 0 and the role `program`, and each text comes once.
    """
    has_parts = " AND ".join(f"text LIKE :part{number} ESCAPE '!'" for number in range(len(parts)))
    escaped = (part.translate(_LIKE_ESCAPES).encode(errors="replace").decode() for part in parts)
    patterns = {f"part{number}": f"%{part}%" for number, part in enumerate(escaped)}
    sql = f"""SELECT id, session_id, message_id, tool_call_id, role, max(sent_at), length FROM (
            SELECT coalesce(e.id, 0) AS id, m.session_id, m.id AS message_id, NULL AS tool_call_id,
                iif(m.is_turn, m.role, 'program') AS role, m.sent_at, length(text) AS length, text
            FROM messages m LEFT JOIN index_entries e ON e.message_id = m.id WHERE m.origin != 'notice' AND {has_parts}
            UNION ALL SELECT e.*, coalesce(c.error, c.target, s.title) AS text
            FROM index_entries e JOIN sessions s ON s.id = e.session_id LEFT JOIN tool_calls c ON c.id = e.tool_call_id
            WHERE e.message_id IS NULL AND {has_parts}
        ) e WHERE {IN_SCOPE} AND session_id NOT IN (SELECT id FROM sessions WHERE hidden)
        GROUP BY iif(id, id, text) ORDER BY 6 DESC, message_id DESC LIMIT :limit"""
    return store.rows(Entry, sql, {"limit": limit, **patterns, **scope._asdict()})


def postings(store: Store, query: str, scope: Scope, limit: int) -> list[int]:
    """Return the ids of the latest entries that match. Reading whole rows would take ten times as long."""
    sql = "SELECT rowid FROM search_index WHERE search_index MATCH :query"
    sql = sql if scope == Scope() else _MATCHING.replace("e.*", "e.id")
    parameters = {"query": query, "limit": limit, **scope._asdict()}
    return store.column(f"{sql} ORDER BY search_index.rowid DESC LIMIT :limit", parameters)


def placed(store: Store, entry_ids: Iterable[int]) -> list[Placed]:
    sql = f"""SELECT e.id, e.session_id, coalesce(e.message_id, c.message_id), e.tool_call_id, e.role, e.sent_at,
            e.length, x.id, x.previous
        FROM index_entries e LEFT JOIN tool_calls c ON c.id = e.tool_call_id
        LEFT JOIN exchanges x ON (x.ended_at >= e.sent_at OR c.id) AND x.id = iif(e.role = 'user', e.message_id,
            (SELECT id FROM exchanges WHERE session_id = e.session_id AND said_at <= e.sent_at
             ORDER BY said_at DESC LIMIT 1))
        WHERE e.id {IN}"""
    return store.rows(Placed, sql, (listed(entry_ids),))


def reviewed_lines(store: Store, scope: Scope, limit: int) -> list[tuple[int, str]]:
    """Return what reviews or the person called the latest items, each with the index entry of a cited turn."""
    sql = f"""SELECT e.id, t.wording FROM items t CROSS JOIN evidence v ON v.item = t.key
        CROSS JOIN index_entries e ON e.message_id = v.message_id
        WHERE t.sort != 'remark' AND t.basis != 'guess' AND t.state != 'dismissed'
        AND {IN_SCOPE} ORDER BY e.id DESC LIMIT :limit"""
    return store.tuples(sql, {"limit": limit, **scope._asdict()})


def size(store: Store) -> int:
    """Return about how many entries there are. The highest id needs no counting, and is near enough for BM25."""
    count: int = store.value("SELECT coalesce(max(id), 0) FROM index_entries")
    return count


def latest_length(store: Store) -> int:
    """Return the characters in the latest few thousand entries, which tells a short history from a long one."""
    sql = "SELECT total(length) FROM (SELECT length FROM index_entries ORDER BY id DESC LIMIT 5000)"
    return int(store.value(sql))


def session_lengths(store: Store, session_ids: Iterable[int]) -> dict[int, int]:
    sql = """SELECT session_id, sum(length) FROM index_entries
        WHERE session_id IN (SELECT value FROM json_each(?)) GROUP BY session_id"""
    return dict(store.tuples(sql, (listed(session_ids),)))


def indexed_messages(store: Store, message_ids: Iterable[int]) -> set[int]:
    sql = "SELECT message_id FROM index_entries WHERE message_id IN (SELECT value FROM json_each(?))"
    return set(store.column(sql, (listed(message_ids),)))


def add(store: Store, entries: list[tuple[int, NewEntry]]) -> None:
    """Index the entries, each of which comes after its session's id."""
    first = (store.value("SELECT seq FROM sqlite_sequence WHERE name = 'index_entries'") or 0) + 1
    store.run_many(
        "INSERT INTO index_entries VALUES (?, ?, ?, ?, ?, ?, ?)",
        ((number, session_id, *entry[:-1]) for number, (session_id, entry) in enumerate(entries, first)),
    )
    store.run_many(
        "INSERT INTO search_index (rowid, tokens) VALUES (?, ?)",
        ((number, entry.tokens) for number, (_, entry) in enumerate(entries, first)),
    )
