"""Messages as their readers gave them, and what was noticed in them that is not the person's."""

from collections.abc import Iterable, Iterator
from enum import StrEnum
from typing import NamedTuple

from convkb.store.connection import Store
from convkb.text.times import END_OF_TIME


class NoticedKind(StrEnum):
    CLOCKWORK = "clockwork"
    SENDER = "sender"


class Noticed(NamedTuple):
    key: str
    kind: str
    text: str
    """The prompt that comes like clockwork, or the sender's name."""
    sender_ids: str
    turns: int
    holds: bool
    """Whether the turns that it names are taken for someone else's."""


class Received(NamedTuple):
    id: int
    session_id: int
    role: str
    sent_at: str
    read_as: str
    received: str
    sender: str | None
    unwrapped: bool
    origin: str
    text: str
    source: str
    opening: str
    """The first prompt of its session. Like `source`, it is given only for a message that is not `unwrapped`."""


class Speaking(NamedTuple):
    sender: str
    name: str | None
    agent: str | None
    turns: int


class OldSession(NamedTuple):
    """A session that holds messages of format 1."""

    id: int
    source: str
    cwd: str | None
    path: str | None


_SELECT = """SELECT m.id, m.session_id, m.role, m.sent_at, m.read_as, coalesce(m.received, m.text), m.sender,
    m.unwrapped, m.origin, m.text, iif(m.unwrapped, '', (SELECT source FROM sessions WHERE id = m.session_id)),
    iif(m.unwrapped, '', coalesce((SELECT coalesce(received, text) FROM messages WHERE session_id = m.session_id
        AND +role = 'user' ORDER BY sent_at, position LIMIT 1), ''))"""
_CAN_CHANGE = "(m.role = 'user' OR NOT m.unwrapped)"
_WAITING = "FROM unmined u CROSS JOIN messages m ON m.session_id = u.session_id AND m.sent_at >= u.since"


def waiting(store: Store) -> Iterator[Received]:
    """Return the messages that are about to be mined."""
    return map(Received._make, store.db.execute(f"{_SELECT} {_WAITING} WHERE {_CAN_CHANGE}"))


def everything(store: Store) -> Iterator[Received]:
    return map(Received._make, store.db.execute(f"{_SELECT} FROM messages m WHERE {_CAN_CHANGE}"))


def around_waiting(store: Store, earlier: int) -> Iterator[Received]:
    """Return the prompts that wait to be mined, and `earlier` prompts before them, oldest first."""
    ((first, last),) = store.tuples(f"SELECT min(m.sent_at), max(m.sent_at) {_WAITING} WHERE m.role = 'user'")
    sql = "SELECT sent_at FROM messages WHERE role = 'user' AND sent_at < ? ORDER BY sent_at DESC LIMIT 1 OFFSET ?"
    return prompts(store, store.value(sql, (first, earlier)) or "", last)


def prompts(store: Store, first: str = "", last: str = END_OF_TIME) -> Iterator[Received]:
    sql = f"{_SELECT} FROM messages m WHERE m.role = 'user' AND m.sent_at BETWEEN ? AND ? ORDER BY m.sent_at"
    return map(Received._make, store.db.execute(sql, (first, last)))


def old_sessions(store: Store) -> list[OldSession]:
    return store.rows(
        OldSession,
        f"""SELECT s.id, s.source, s.cwd, (SELECT path FROM cursors WHERE session = s.session AND typeof(path) = 'text')
        FROM sessions s WHERE s.id IN (SELECT m.session_id {_WAITING} WHERE NOT m.unwrapped)""",
    )


def place_session(store: Store, session_id: int, cwd: str | None, project: str | None, agent: str | None) -> None:
    sql = "UPDATE sessions SET cwd = ?, project = ?, agent = coalesce(agent, ?) WHERE id = ?"
    store.run(sql, (cwd, project, agent, session_id))


def speakers(store: Store) -> list[Speaking]:
    """Return the senders in chat channels, in the order in which they first spoke."""
    return store.rows(
        Speaking,
        """SELECT m.sender, m.sender_name, s.agent, count(*) FROM messages m JOIN sessions s ON s.id = m.session_id
        WHERE m.sender IS NOT NULL GROUP BY 1, 2, 3 ORDER BY min(m.sent_at)""",
    )


def put(store: Store, message: Received, text: str, origin: str) -> None:
    sql = "UPDATE messages SET text = ?1, received = nullif(?2, ?1), origin = ?3 WHERE id = ?4"
    store.run(sql, (text, message.received, origin, message.id))


def noticed(store: Store) -> list[Noticed]:
    """Return what was noticed as not the person's. Their latest verdict on an entry overrules its `holds`."""
    return store.rows(
        Noticed,
        """SELECT key, kind, edge, boundary, turns, coalesce((SELECT verdict != 'dismiss' FROM verdicts
            WHERE target = noticed.key ORDER BY decided_at DESC, rowid DESC LIMIT 1), holds)
        FROM noticed ORDER BY kind, turns DESC, key""",
    )


def add(store: Store, found: Iterable[Noticed]) -> None:
    store.run_many("INSERT OR IGNORE INTO noticed VALUES (?, ?, ?, ?, ?, ?)", found)


def replace_senders(store: Store, found: Iterable[Noticed]) -> None:
    store.run("DELETE FROM noticed WHERE kind = 'sender'")
    add(store, found)
