"""Lines that went into an assistant's memory, and imported lines that wait to."""

from collections.abc import Iterable
from typing import NamedTuple

from convkb.store.connection import Store
from convkb.store.messages import bounds
from convkb.text.times import Period


class Promotion(NamedTuple):
    proposal: str
    change: str
    text: str
    scope: str
    target: str
    insight_key: str | None
    message_key: str | None
    session: str | None
    promoted_at: str

    def as_json(self) -> dict[str, object]:
        fields = ("change", "text", "scope", "target", "session", "promoted_at")
        return {"id": self.proposal, "message": self.message_key} | {name: getattr(self, name) for name in fields}


class Imported(NamedTuple):
    key: str
    text: str
    file_name: str
    imported_at: str


def add(store: Store, promotions: Iterable[Promotion]) -> None:
    store.run_many("INSERT INTO promotions VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)", promotions)


def within(store: Store, period: Period | None, state: str = "applied") -> list[Promotion]:
    """Return the `applied` or `undone` promotions, oldest first, unless their source is forgotten or hidden."""
    sql = """SELECT p.* FROM promotions p JOIN changes c ON c.key = p.change AND c.state = ?
        WHERE p.text != '' AND p.promoted_at >= ? AND p.promoted_at < ?
        AND NOT EXISTS (SELECT 1 FROM sessions s WHERE s.session = p.session AND s.hidden)
        ORDER BY p.promoted_at, p.rowid"""
    return store.rows(Promotion, sql, (state, *bounds(period)))


def add_imported(store: Store, lines: Iterable[Imported]) -> None:
    store.run_many("INSERT OR REPLACE INTO imported_memories VALUES (?, ?, ?, ?)", lines)


def imported(store: Store, period: Period | None) -> list[Imported]:
    sql = "SELECT * FROM imported_memories WHERE imported_at >= ? AND imported_at < ? ORDER BY imported_at, rowid"
    return store.rows(Imported, sql, bounds(period))


def latest_per_folder(store: Store, limit: int) -> list[int]:
    """Return a session's id for each agent and working directory, other than throwaway ones, latest first."""
    sql = """SELECT id, max(ended_at) AS at FROM sessions
        WHERE (project IS NOT NULL OR agent IS NOT NULL) AND NOT hidden
        GROUP BY source, agent, cwd ORDER BY at DESC LIMIT ?"""
    return [id_ for id_, _ in store.tuples(sql, (limit,))]


def sessions_since(store: Store, moment: str, cwd_of_session: str | None) -> int:
    """Return how many sessions began after `moment`: anywhere, or in the working directory of the given one."""
    sql = """SELECT count(*) FROM sessions WHERE ended_at > ?1 AND started_at > ?1 AND attended AND NOT hidden
        AND (?2 IS NULL OR cwd = (SELECT cwd FROM sessions WHERE session = ?2))"""
    return int(store.value(sql, (moment, cwd_of_session)))
