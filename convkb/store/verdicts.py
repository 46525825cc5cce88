"""The person's corrections."""

from collections.abc import Iterable
from typing import NamedTuple

from convkb.store.connection import Store, listed


class Verdict(NamedTuple):
    target: str
    verdict: str
    value: str
    decided_at: str


_ORDER = "ORDER BY decided_at, rowid"


def add(store: Store, verdict: Verdict) -> None:
    store.run("INSERT OR REPLACE INTO verdicts VALUES (?, ?, ?, ?)", verdict)


def on(store: Store, targets: Iterable[str]) -> list[Verdict]:
    """Oldest first."""
    sql = f"SELECT * FROM verdicts WHERE target IN (SELECT value FROM json_each(?)) {_ORDER}"
    return store.rows(Verdict, sql, (listed(targets),))


def on_keys_of(store: Store, letter: str) -> list[Verdict]:
    """On every key of one kind, oldest first."""
    return store.rows(Verdict, f"SELECT * FROM verdicts WHERE target >= ?1 AND target < ?1 || '~' {_ORDER}", (letter,))
