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
_EVENTS = """SELECT *, CAST(event_json AS BLOB) AS plain FROM transcript_events WHERE session_id = ? ORDER BY seq"""
_LONGEST_EVENT = 128 << 20


def openclaw_sessions(path: Path) -> Iterator[tuple[str, str, Iterator[bytes]]]:
    """Yield each session of OpenClaw's store: its id, a summary that changes with it, and its events in order."""
    with copy_of(path) as database:
        if not database.execute("SELECT 1 FROM sqlite_master WHERE name = 'transcript_events'").fetchone():
            return  # Before 2026.8 the file holds only caches and sign-ins.
        for session, summary in database.execute(_SUMMARIES).fetchall():
            yield str(session), summary, _events(database, session)


def _events(database: sqlite3.Connection, session: object) -> Iterator[bytes]:
    """Yield each event's JSON, which is empty if it is damaged. From 2026.9 a long one is compressed."""
    import zstandard

    for row in map(dict, database.execute(_EVENTS, (session,))):
        event = row["plain"] or b""
        if isinstance(frame := row.get("event_zstd"), bytes) and not event:
            with suppress(zstandard.ZstdError), zstandard.ZstdDecompressor().stream_reader(frame) as stream:
                event = stream.read(_LONGEST_EVENT)
        yield event
