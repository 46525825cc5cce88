"""What has come into the store since an earlier look."""

from convkb.store.connection import Store


def messages_after(store: Store, message_id: int) -> tuple[int, int]:
    """Return how many turns arrived after that message, and the newest id. Ids only grow, whenever a turn was said."""
    ((count, newest),) = store.tuples(
        """SELECT count(*), (SELECT coalesce(max(id), 0) FROM messages) FROM messages m
        CROSS JOIN sessions s ON s.id = m.session_id AND NOT s.hidden WHERE m.id > ? AND m.is_turn""",
        (message_id,),
    )
    return count, newest


def moments_touched(store: Store, message_id: int, since: str, not_before: str) -> list[str]:
    """Return the times of messages that arrived after `message_id`, and of all that was noted from `since` on."""
    return store.column(
        """SELECT at FROM (
            SELECT sent_at AS at FROM messages WHERE id > ?1 UNION SELECT about_at FROM notes WHERE created_at >= ?2
        ) WHERE at >= ?3""",
        (message_id, since, not_before),
    )


def moments_judged(store: Store, since: str) -> list[str]:
    """Return the times of all that was marked or reviewed from `since` on, and of the rest of the same items."""
    return store.column(
        """WITH acts AS (SELECT target FROM verdicts WHERE decided_at >= ?1
            UNION SELECT key FROM reviews WHERE reviewed_at >= ?1),
        touched AS (SELECT item, message_key, made_at FROM entries WHERE made_at >= ?1 OR act IN acts)
        SELECT sent_at FROM messages WHERE key IN (SELECT message_key FROM touched
            UNION SELECT message_key FROM reviewed_exchanges WHERE review IN acts)
        UNION SELECT said_at FROM evidence
        WHERE item IN (SELECT item FROM aliases WHERE key IN (SELECT item FROM touched))
        UNION SELECT made_at FROM touched""",
        (since,),
    )
