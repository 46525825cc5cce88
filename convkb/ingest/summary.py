"""What an ingest did."""

from typing import NamedTuple


class Summary(NamedTuple):
    files_found: int
    files_read: int = 0
    sessions_updated: int = 0
    new_messages: int = 0
    skipped: int = 0
