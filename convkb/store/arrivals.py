"""What has come into the store since an earlier look."""

from convkb.store.connection import Store


def newest_message_id(store: Store) -> int:
    """Ids only grow, so a greater one arrived later, whenever it was said."""
    newest: int = store.value("SELECT coalesce(max(id), 0) FROM messages")
    return newest


def messages_after(store: Store, message_id: int) -> int:
    count: int = store.value(
        """SELECT count(*) FROM messages m CROSS JOIN sessions s ON s.id = m.session_id AND NOT s.hidden
        WHERE m.id > ? AND m.is_turn""",
        (message_id,),
    )
    return count


def moments_touched(store: Store, message_id: int, since: str, not_before: str) -> list[str]:
    """The times of messages that arrived after `message_id`, and of all that was noted from `since` on."""
    return store.column(
        """SELECT at FROM (
            SELECT sent_at AS at FROM messages WHERE id > ?1 UNION SELECT about_at FROM notes WHERE created_at >= ?2
        ) WHERE at >= ?3""",
        (message_id, since, not_before),
    )


def moments_judged(store: Store, since: str) -> list[str]:
    """The times of all that was marked or reviewed from `since` on, and of the rest of the same items."""
    return store.column(
        """WITH marked AS (SELECT target AS key FROM verdicts WHERE decided_at >= ?1),
        covered AS (
            SELECT message_key FROM reviewed_exchanges
            WHERE review IN (SELECT key FROM reviews WHERE reviewed_at >= ?1 UNION SELECT key FROM marked)
        ),
        items AS (SELECT key FROM marked UNION SELECT item FROM judgements WHERE message_key IN covered)
        SELECT sent_at FROM messages WHERE key IN (
            SELECT message_key FROM covered UNION SELECT message_key FROM judgements WHERE item IN items
            UNION SELECT message_key FROM marked_exchanges WHERE decided_at >= ?1
        )
        UNION SELECT said_at FROM insights
        WHERE key IN (SELECT key FROM items UNION SELECT insight_key FROM sayings WHERE rule IN items)""",
        (since,),
    )
