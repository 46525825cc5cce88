"""The person's verdicts on what is no item: a review or mark that is withdrawn, a habit, a note, noticed text."""

from collections.abc import Iterable
from typing import NamedTuple

from convkb.store.connection import Store, listed
from convkb.text.times import MOMENT_DAYS, shifted


class Verdict(NamedTuple):
    target: str
    verdict: str
    value: str
    decided_at: str


def is_dismissed(column: str) -> str:
    """Return SQL that tells whether the latest verdict on the key in `column` dismisses it."""
    return f"""coalesce((SELECT v.verdict = 'dismiss' FROM verdicts v WHERE v.target = {column}
        ORDER BY v.decided_at DESC, v.rowid DESC LIMIT 1), 0)"""


def add(store: Store, verdict: Verdict) -> Verdict:
    """Store it after all earlier ones on its target, even if a clock was ahead then, and return it as stored."""
    latest = store.value("SELECT max(decided_at) FROM verdicts WHERE target = ?", (verdict.target,))
    if latest and latest >= verdict.decided_at:
        verdict = verdict._replace(decided_at=shifted(latest, MOMENT_DAYS))
    store.run("INSERT OR REPLACE INTO verdicts VALUES (?, ?, ?, ?)", verdict)
    return verdict


def dismissed(store: Store, targets: Iterable[str]) -> set[str]:
    sql = f"SELECT given.value FROM json_each(?) given WHERE {is_dismissed('given.value')}"
    return set(store.column(sql, (listed(targets),)))
