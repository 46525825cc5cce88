"""Reading an app's own SQLite file. Even a read-only connection would write beside it, so a copy is opened."""

import shutil
import sqlite3
import tempfile
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import Any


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


def changed_sessions(path: Path, known: dict[str, str]) -> Iterator[tuple[str, str, list[bytes]]]:
    """From OpenClaw's store, each session whose summary is not the known one: its id, summary and events in order."""
    with copy_of(path) as database:
        if not database.execute("SELECT 1 FROM sqlite_master WHERE name = 'transcript_events'").fetchone():
            return  # Before 2026.8 the file holds only caches and sign-ins.
        for session, summary in database.execute(_SUMMARIES).fetchall():
            if known.get(str(session)) != summary:
                yield str(session), summary, [_event_in(dict(row)) for row in database.execute(_EVENTS, (session,))]


def _event_in(row: dict[str, Any]) -> bytes:
    """Return the event's JSON, or nothing if it is damaged. From 2026.9 a long one is compressed."""
    import zstandard

    if isinstance(frame := row.get("event_zstd"), bytes) and not row["plain"]:
        with suppress(zstandard.ZstdError), zstandard.ZstdDecompressor().stream_reader(frame) as stream:
            return stream.read(_LONGEST_EVENT)
    return row["plain"] or b""
