"""OpenClaw's SQLite store, whose rows are the lines that it used to write to files."""

from collections.abc import Iterator
from pathlib import Path

from convkb.sources.app_database import copy_of

_SUMMARIES = """SELECT session_id,
    count(*) || ' ' || total(seq) || ' ' || total(length(event_json)) || ' ' || coalesce(max(created_at), '')
    FROM transcript_events WHERE session_id IS NOT NULL GROUP BY session_id"""
_EVENTS = "SELECT CAST(coalesce(event_json, '') AS BLOB) FROM transcript_events WHERE session_id = ? ORDER BY seq"


def changed_sessions(path: Path, known: dict[str, str]) -> Iterator[tuple[str, str, list[bytes]]]:
    """Each session whose summary is not the known one: its id, its summary and its events in order."""
    with copy_of(path) as database:
        for session, summary in database.execute(_SUMMARIES).fetchall():
            if known.get(str(session)) != summary:
                yield str(session), summary, [event for (event,) in database.execute(_EVENTS, (session,))]
