"""How strategies came and went."""

import json
from typing import NamedTuple

from convkb.store.connection import Store, listed


class StrategyChange(NamedTuple):
    strategy: str
    change: str
    changed_at: str
    evidence: list[str]


def add(store: Store, change: StrategyChange) -> None:
    store.run("INSERT OR IGNORE INTO strategy_changes VALUES (?, ?, ?, ?)", (*change[:3], listed(change.evidence)))


def everything(store: Store) -> list[StrategyChange]:
    """Oldest first."""
    rows = store.tuples("SELECT * FROM strategy_changes ORDER BY changed_at, change = 'retired', strategy")
    return [StrategyChange(key, change, at, json.loads(evidence)) for key, change, at, evidence in rows]
