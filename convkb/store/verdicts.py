"""The person's corrections."""

from collections.abc import Iterable, Mapping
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


class Standing(NamedTuple):
    """What the verdicts on one thing come to."""

    is_dismissed: bool = False
    is_accepted: bool = False
    ruling: Verdict | None = None
    """The latest `done`, or `reopen` that did not merely take a dismissal back."""
    kind: str = ""

    @classmethod
    def after(cls, said: Iterable[Verdict]) -> "Standing":
        """`said` is oldest first."""
        now = cls()
        for verdict in said:
            if verdict.verdict == "dismiss":
                now = now._replace(is_dismissed=True)
            elif verdict.verdict == "accept":
                now = now._replace(is_dismissed=False, is_accepted=True)
            elif verdict.verdict == "kind":
                now = now._replace(kind=verdict.value)
            elif verdict.verdict == "reopen" and now.is_dismissed:
                now = now._replace(is_dismissed=False)
            elif verdict.verdict in ("done", "reopen"):
                now = now._replace(is_dismissed=False, ruling=verdict)
        return now


def add(store: Store, verdict: Verdict, held: Mapping[str, Iterable[str]] | None = None) -> Verdict:
    """It is dated after all that was decided about the same thing, so it holds even if a clock was ahead then.

    `held` gives the message keys of each item that it names. Returns it as stored.
    """
    held = held or {}
    keys = [key for messages in held.values() for key in messages]
    latest = store.value(
        """SELECT max(at) FROM (SELECT decided_at AS at FROM verdicts WHERE target IN (?1, ?2) OR value = ?1
        UNION ALL SELECT changed_at FROM strategy_changes WHERE strategy = ?1
        UNION ALL SELECT decided_at FROM marked_exchanges WHERE message_key IN (SELECT value FROM json_each(?3)))""",
        (verdict.target, verdict.value, listed(keys)),
    )
    if latest and latest >= verdict.decided_at:
        verdict = verdict._replace(decided_at=shifted(latest, MOMENT_DAYS))
    store.run("INSERT OR REPLACE INTO verdicts VALUES (?, ?, ?, ?)", verdict)
    rows = ((item, verdict.decided_at, key) for item, messages in held.items() for key in messages)
    store.run_many("INSERT OR IGNORE INTO marked_exchanges VALUES (?, ?, ?)", rows)
    return verdict


def held_when_marked(store: Store) -> dict[tuple[str, str], set[int]]:
    """The exchanges of an item, by its key and the time of a verdict."""
    found: dict[tuple[str, str], set[int]] = {}
    sql = "SELECT target, decided_at, m.id FROM marked_exchanges JOIN messages m ON m.key = message_key"
    for target, decided_at, exchange_id in store.tuples(sql):
        found.setdefault((target, decided_at), set()).add(exchange_id)
    return found


def on(store: Store, targets: Iterable[str]) -> list[Verdict]:
    """Oldest first."""
    sql = f"SELECT * FROM verdicts WHERE target IN (SELECT value FROM json_each(?)) {_ORDER}"
    return store.rows(Verdict, sql, (listed(targets),))


def on_keys_of(store: Store, letter: str) -> list[Verdict]:
    """On every key of one kind, oldest first."""
    return store.rows(Verdict, f"SELECT * FROM verdicts WHERE target >= ?1 AND target < ?1 || '~' {_ORDER}", (letter,))
