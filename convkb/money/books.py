"""The ledgers and snapshots that the settings name. Nothing is read for someone who has set up neither."""

from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from convkb.config import settings
from convkb.config.environment import Environment
from convkb.language import tr
from convkb.money.bills import read_ledger
from convkb.money.folder import files_in
from convkb.money.model import Assets, Ledger, Problem, Snapshot, Transaction
from convkb.money.snapshots import read_snapshots


class Books(NamedTuple):
    has_ledger: bool
    entries: list[Transaction]
    snapshots: list[Snapshot]
    problems: list[Problem]
    repeated: int


def is_set_up(env: Environment) -> bool:
    return bool(env.folder("money.ledger_folder") or snapshot_folder(env))


def snapshot_folder(env: Environment) -> Path | None:
    """Return the folder of snapshots, if any. The default counts only if it exists, so it is never reported missing."""
    written = env.settings["money.snapshot_folder"]
    if not written:
        return None
    folder = env.vault / written if env.vault and not written.startswith("~") else env.path(written)
    is_default = written == settings.defaults()["money.snapshot_folder"]
    return None if is_default and not (env.vault and folder.exists()) else folder


def read_books(env: Environment) -> Books:
    bills, balances = env.folder("money.ledger_folder"), snapshot_folder(env)
    seen = tuple(_version(path) for folder in filter(None, (bills, balances)) for path in files_in(folder, []))
    return _read(bills, balances, (seen, env.now, tr("zh", "en")))


def _version(path: Path) -> tuple[object, ...]:
    with suppress(OSError):
        status = path.stat()
        return path, status.st_size, status.st_mtime_ns, status.st_ctime_ns
    return (path,)


@lru_cache(maxsize=1)
def _read(bills: Path | None, balances: Path | None, _valid_for: object) -> Books:
    """Read the files, cached while `_valid_for` stays the same. Each diary asks, and 10,000 rows take a second."""
    ledger = read_ledger(bills) if bills else Ledger([], [], 0)
    assets = read_snapshots(balances) if balances else Assets([], [])
    entries, problems = ledger.entries, ledger.problems
    if bills and balances and bills in balances.parents:
        # A snapshot with a date column looks like a ledger, and its balances would count as spending.
        entries = [entry for entry in entries if not entry.place.path.is_relative_to(balances)]
        problems = [problem for problem in problems if not problem.place.path.is_relative_to(balances)]
    return Books(bool(bills), entries, assets.snapshots, problems + assets.problems, ledger.repeated)
