"""How far the local model has read."""

from typing import NamedTuple

from convkb.store.connection import Store


class Waiting(NamedTuple):
    episode: str
    session_id: int
    started_at: str
    ended_at: str
    judged_until: str


def waiting(store: Store, since: str) -> list[Waiting]:
    """Episodes that are new or have grown: oldest first, and last those that failed."""
    return store.rows(
        Waiting,
        """SELECT e.key, e.session_id, e.started_at, e.ended_at, coalesce(j.judged_until, '')
        FROM episodes e LEFT JOIN judged_episodes j ON j.episode = e.key
        WHERE e.ended_at >= ? AND e.ended_at > coalesce(j.judged_until, '')
        ORDER BY coalesce(j.failures, 0), e.started_at, e.key""",
        (since,),
    )


def mark_judged(store: Store, episode: str, until: str) -> None:
    store.run("INSERT OR REPLACE INTO judged_episodes VALUES (?, ?, 0)", (episode, until))


def mark_failed(store: Store, episode: str) -> None:
    sql = "INSERT INTO judged_episodes VALUES (?, '', 1) ON CONFLICT (episode) DO UPDATE SET failures = failures + 1"
    store.run(sql, (episode,))
