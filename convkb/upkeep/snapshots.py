"""The store's record of its own snapshots. Every command consults it, so it reads one row and one folder."""

import json
from pathlib import Path
from typing import NamedTuple

from convkb.config.environment import Environment
from convkb.store import state
from convkb.store.connection import Store
from convkb.store.outside import OWN_COPIES
from convkb.text.times import days_between, stamp

RECORD = "snapshots"
SNAPSHOT, BEFORE_UPGRADE = OWN_COPIES
MANUAL, DAMAGED = "convkb", "damaged"
"""The first words of the names in backups/."""
_GROWTH_WORTH_A_SNAPSHOT = 1.25


class SnapshotLog(NamedTuple):
    names: list[str]
    """The snapshots that this store wrote or took in, in that order. The dates in the names may be wrong."""
    made: int = 0
    """A count that goes on across restores, and so tells which of two copies is the later."""
    last_at: str = ""
    size: int = 0
    """The number of messages and notes at the last one."""

    @classmethod
    def parse(cls, saved: str | None) -> "SnapshotLog":
        return cls(**json.loads(saved)) if saved else cls([])

    @classmethod
    def of(cls, store: Store) -> "SnapshotLog":
        return cls.parse(state.get(store, RECORD))

    def save(self, store: Store) -> None:
        with store.transaction():
            state.put(store, RECORD, json.dumps(self._asdict()))


def files(env: Environment, *purposes: str) -> list[Path]:
    return sorted(path for purpose in purposes for path in env.backups.glob(f"{purpose}-*.db"))


def restorable(env: Environment) -> list[Path]:
    return files(env, SNAPSHOT, BEFORE_UPGRADE, MANUAL)


def are_all_known(store: Store, env: Environment) -> bool:
    """Return whether this store knows every snapshot in backups/. If not, another store stood here before."""
    if state.get(store, RECORD) is None:
        return not restorable(env)
    return {path.name for path in files(env, SNAPSHOT)} <= set(SnapshotLog.of(store).names)


def is_due(store: Store, env: Environment) -> bool:
    record, size = SnapshotLog.of(store), state.size(store)
    if not (record.last_at and record.names and (env.backups / record.names[-1]).exists()):
        return size > 0
    return not 0 <= days_between(record.last_at, stamp(env.now)) < 1 or size > record.size * _GROWTH_WORTH_A_SNAPSHOT
