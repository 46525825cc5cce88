"""Reading an app's own SQLite file. Even a read-only connection would write beside it, so a copy is opened."""

import shutil
import sqlite3
import tempfile
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path


@contextmanager
def copy_of(path: Path) -> Iterator[sqlite3.Connection]:
    with tempfile.TemporaryDirectory(prefix="convkb-") as folder:
        copy = Path(folder, "copy.db")
        shutil.copyfile(path, copy)
        with suppress(FileNotFoundError):
            shutil.copyfile(f"{path}-wal", f"{copy}-wal")
        with closing(sqlite3.connect(copy)) as database:
            database.row_factory = sqlite3.Row
            database.text_factory = lambda data: data.decode(errors="replace")
            yield database


_SUMMARIES = """SELECT session_id,
    count(*) || ' ' || total(seq) || ' ' || total(length(event_json)) || ' ' || coalesce(max(created_at), '')
    FROM transcript_events WHERE session_id IS NOT NULL GROUP BY session_id"""
_EVENTS = "SELECT CAST(coalesce(event_json, '') AS BLOB) FROM transcript_events WHERE session_id = ? ORDER BY seq"


def changed_sessions(path: Path, known: dict[str, str]) -> Iterator[tuple[str, str, list[bytes]]]:
    """From OpenClaw's store, each session whose summary is not the known one: its id, summary and events in order."""
    with copy_of(path) as database:
        for session, summary in database.execute(_SUMMARIES).fetchall():
            if known.get(str(session)) != summary:
                yield str(session), summary, [event for (event,) in database.execute(_EVENTS, (session,))]
