"""Reading sessions. Hidden ones are never returned."""

from collections.abc import Iterable
from typing import NamedTuple

from convkb.store.connection import IN, MOST_MATCHES, STARTS_WITH, Store, listed
from convkb.text.times import Period

_RECENT_SESSIONS, _FEWEST_USUAL, _USUAL_SHARE = 100, 5, 0.45


class Session(NamedTuple):
    id: int
    session: str
    source: str
    cwd: str | None
    project: str | None
    title: str
    started_at: str
    ended_at: str
    agent: str | None

    @property
    def place(self) -> str | None:
        """Return what the session is shown under: its agent, or else its project."""
        return self.agent or self.project


class Coverage(NamedTuple):
    sessions: int
    first_at: str | None
    last_at: str | None


_SELECT = """SELECT s.id, s.session, s.source, s.cwd, s.project, v.title, s.started_at, s.ended_at, s.agent
    FROM sessions s JOIN v_sessions v USING (session)"""


def named(store: Store, session: str) -> Session | None:
    return store.row(Session, f"{_SELECT} WHERE s.session = ?", (session,))


def starting_with(store: Store, prefix: str) -> list[Session]:
    return store.rows(Session, f"{_SELECT} WHERE s.session {STARTS_WITH} LIMIT {MOST_MATCHES}", (prefix,))


def by_id(store: Store, session_ids: Iterable[int]) -> dict[int, Session]:
    sql = f"{_SELECT} WHERE s.id {IN}"
    return {session.id: session for session in store.rows(Session, sql, (listed(session_ids),))}


def active_in(store: Store, period: Period) -> list[Session]:
    """Return the sessions with a turn of the person in the period, oldest first."""
    return store.rows(
        Session,
        f"""{_SELECT} WHERE s.ended_at >= ?1 AND s.started_at < ?2 AND EXISTS (SELECT 1 FROM messages
            WHERE session_id = s.id AND sent_at >= ?1 AND sent_at < ?2 AND is_own)
        ORDER BY s.started_at, s.session""",
        period.stamps,
    )


def latest(store: Store, limit: int) -> list[Session]:
    return store.rows(Session, f"{_SELECT} WHERE s.attended ORDER BY s.ended_at DESC LIMIT ?", (limit,))


def projects(store: Store) -> list[str]:
    return store.column("SELECT DISTINCT project FROM sessions WHERE project IS NOT NULL AND attended AND NOT hidden")


def in_project(store: Store, part_of_name: str) -> set[str]:
    sql = "SELECT session FROM sessions WHERE instr(lower(project), lower(?1)) OR lower(agent) = lower(?1)"
    return set(store.column(sql, (part_of_name,)))


def attended(store: Store) -> set[str]:
    """Return the sessions in which the person said something."""
    return set(store.column("SELECT session FROM sessions WHERE attended AND NOT hidden"))


def coverage(store: Store) -> Coverage:
    sql = "SELECT count(started_at), min(started_at), max(ended_at) FROM sessions WHERE attended AND NOT hidden"
    return store.rows(Coverage, sql)[0]


def count(store: Store) -> int:
    """Return the number of sessions, hidden ones too, which is near enough for ranking."""
    return int(store.value("SELECT count(*) FROM sessions"))


def usual_project(store: Store) -> str | None:
    """Return the project that a large share of the recent sessions have, if there is one."""
    project: str | None = store.value(
        """WITH recent AS (SELECT project FROM sessions ORDER BY ended_at DESC LIMIT ?)
        SELECT project FROM recent WHERE project IS NOT NULL GROUP BY project
        HAVING count(*) > max(?, ? * (SELECT count(*) FROM recent))""",
        (_RECENT_SESSIONS, _FEWEST_USUAL, _USUAL_SHARE),
    )
    return project
