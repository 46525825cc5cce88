"""The person's corrections."""

from collections.abc import Iterable
from typing import NamedTuple

from convkb.store.connection import Store, listed
from convkb.text.times import shifted


class Verdict(NamedTuple):
    target: str
    verdict: str
    value: str
    decided_at: str


MOMENT_DAYS = 1 / 86_400_000
"""The least step between two stored times."""
_ORDER = "ORDER BY decided_at, rowid"


def add(store: Store, verdict: Verdict) -> None:
    """It is dated after all that was decided about the same thing, so it holds even if a clock was ahead then."""
    latest = store.value(
        """SELECT max(at) FROM (SELECT decided_at AS at FROM verdicts WHERE target IN (?1, ?2) OR value = ?1
        UNION ALL SELECT changed_at FROM strategy_changes WHERE strategy = ?1)""",
        (verdict.target, verdict.value),
    )
    if latest and latest > verdict.decided_at:
        verdict = verdict._replace(decided_at=shifted(latest, MOMENT_DAYS))
    store.run("INSERT OR REPLACE INTO verdicts VALUES (?, ?, ?, ?)", verdict)


def on(store: Store, targets: Iterable[str]) -> list[Verdict]:
    """Oldest first."""
    sql = f"SELECT * FROM verdicts WHERE target IN (SELECT value FROM json_each(?)) {_ORDER}"
    return store.rows(Verdict, sql, (listed(targets),))


def on_keys_of(store: Store, letter: str) -> list[Verdict]:
    """On every key of one kind, oldest first."""
    return store.rows(Verdict, f"SELECT * FROM verdicts WHERE target >= ?1 AND target < ?1 || '~' {_ORDER}", (letter,))
