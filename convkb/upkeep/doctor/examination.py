"""All the checks in order. A failure inside one is a finding, and the others still run."""

import sqlite3
from collections.abc import Iterator

from convkb.config.environment import Environment
from convkb.errors import ConvkbError
from convkb.failures import explain
from convkb.ingest.progress import Progress
from convkb.language import tr
from convkb.store.connection import Store
from convkb.upkeep.catch_up import snapshot_if_due
from convkb.upkeep.doctor import assistants, database, reading, surroundings
from convkb.upkeep.doctor.check import FAULT, Check
from convkb.upkeep.restoring import Salvaged, salvage_if_damaged

_PATIENCE_SECONDS = 10


def examine(env: Environment, progress: Progress) -> list[Check]:
    found = [
        *_guarded("database", _with_store(env, progress)),
        *_guarded("folder", surroundings.of_folder(env)),
        *_guarded("named_folder", surroundings.of_named_folders(env)),
        *_guarded("assistant", assistants.of_setup(env)),
    ]
    progress.finish()
    # A store that cannot be read stops several checks for one reason.
    return [check for place, check in enumerate(found) if check[1:] not in [earlier[1:] for earlier in found[:place]]]


def _with_store(env: Environment, progress: Progress) -> Iterator[Check]:
    salvaged = salvage_if_damaged(env)
    with Store(env.home) as store:
        yield from _guarded("database", _under_lock(store, env, progress, salvaged))
        snapshot_if_due(store, env, progress)
        yield from _guarded("sources", reading.checks(store, env))
        yield from _guarded("review", assistants.of_review(store, env))
        yield from _guarded("reviewer", assistants.of_reviewers(store, env))
        yield from _guarded("cycle", surroundings.of_upkeep(store, env))


def _under_lock(store: Store, env: Environment, progress: Progress, salvaged: Salvaged | None) -> Iterator[Check]:
    with store.locked(_PATIENCE_SECONDS):
        yield from database.checks(store, env, progress, salvaged)


def _guarded(name: str, checks: Iterator[Check]) -> Iterator[Check]:
    try:
        yield from checks
    except (ConvkbError, OSError, sqlite3.Error) as error:
        yield Check(name, FAULT, tr("检查没能做完。", "A check could not be completed."), explain(error))
