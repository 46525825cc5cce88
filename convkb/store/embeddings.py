"""The meaning of messages, as vectors."""

from collections.abc import Iterable

from convkb.store.connection import Store
from convkb.store.search_index import IN_SCOPE, Scope

_CHARACTERS, _PROMPT_CHARACTERS = 1000, 60


def missing(store: Store, limit: int = -1) -> list[tuple[int, str]]:
    """Return the id and text of the messages that wait to be mined and have no vector yet.

    Those are the person's turns, and the last reply to each with the start of that turn. Replies in between only tell
    what the assistant is about to do.
    """
    return store.tuples(
        """SELECT m.id, iif(m.role = 'user', '', coalesce((SELECT substr(text, 1, ?) || char(10) FROM messages
            WHERE session_id = m.session_id AND sent_at <= m.sent_at AND role = 'user' AND is_turn
            ORDER BY sent_at DESC LIMIT 1), '')) || substr(m.text, 1, ?)
        FROM unmined u CROSS JOIN messages m ON m.session_id = u.session_id
        WHERE m.sent_at >= u.since AND m.is_turn AND m.id NOT IN (SELECT message_id FROM embeddings)
        AND (m.role = 'user' OR 'assistant' IS NOT (SELECT role FROM messages WHERE session_id = m.session_id
            AND (sent_at, position) > (m.sent_at, m.position) ORDER BY sent_at, position LIMIT 1)) LIMIT ?""",
        (_PROMPT_CHARACTERS, _CHARACTERS, limit),
    )


def add(store: Store, rows: Iterable[tuple[int, bytes]]) -> None:
    store.run_many("INSERT OR REPLACE INTO embeddings VALUES (?, ?)", rows)


def drop(store: Store) -> None:
    store.run("DELETE FROM embeddings")


def latest(store: Store, scope: Scope, limit: int) -> list[tuple[int, bytes]]:
    """Return the index entry's id and the vector of the latest messages in scope."""
    return store.tuples(
        f"""SELECT e.id, v.vector FROM index_entries e CROSS JOIN embeddings v USING (message_id)
        WHERE {IN_SCOPE} ORDER BY e.id DESC LIMIT :limit""",
        {"limit": limit, **scope._asdict()},
    )
