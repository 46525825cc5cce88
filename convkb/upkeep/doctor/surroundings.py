"""Where the store lives, and whether it is being looked after."""

import json
import os
import re
import shutil
from collections.abc import Iterator
from pathlib import Path

from convkb.config.environment import Environment
from convkb.language import tr
from convkb.memory import audit
from convkb.store import sessions, state
from convkb.store.connection import FILE_NAME, Store
from convkb.text.display import one_line, when
from convkb.upkeep import snapshots
from convkb.upkeep.backup import known_backups
from convkb.upkeep.cycle_times import LAST_CYCLE
from convkb.upkeep.doctor.check import FAULT, OK, WARNING, Check

_SYNCED_NAME = re.compile(
    r"(onedrive|dropbox|google ?drive|nutstore|nextcloud|synologydrive|wps ?cloud ?files|wpsdrive)([ (-].*)?"
    r"|icloud ?drive|mobile documents|cloudstorage|my drive|baidusyncdisk|baidunetdiskworkspace"
    r"|.*(坚果云|同步盘|同步空间|云盘|云端硬盘).*"
)
_SYNC_MARKERS = (".stfolder", ".dropbox.cache", ".sync/ID")
_SYNC_VARIABLES = ("ONEDRIVE", "ONEDRIVECONSUMER", "ONEDRIVECOMMERCIAL")
_SPARE_BYTES = 50 << 20
_SHOWN_CHARACTERS = 300


def of_folder(env: Environment) -> Iterator[Check]:
    """Yield findings on convkb's folder. They need no store, and often explain why it cannot be opened."""
    if not os.path.isdir(env.home):
        return
    if synced := _synced_root(env):
        yield Check(
            "synced_folder",
            WARNING,
            tr(
                f"数据库放在同步或网络文件夹 {synced} 里：同步会损坏正在用的数据库，对话也会被传上去。",
                f"The store lies in {synced}, a synced or network folder. That can damage it, and uploads it.",
            ),
            tr(
                f"请把 {env.home} 移到别处，并把环境变量 CONVKB_HOME 设成新位置。多台电脑之间请用 backup 和 merge。",
                f"Move {env.home} elsewhere and set CONVKB_HOME to it. Between machines, use backup and merge.",
            ),
        )
    if os.name != "nt" and env.home.stat().st_mode & 0o077:
        summary = tr(f"这台电脑的其他用户也能打开 {env.home}。", f"Other users can open {env.home}.")
        yield Check("permissions", WARNING, summary, f'chmod 700 "{env.home}"')
    file, free = env.home / FILE_NAME, shutil.disk_usage(env.home).free
    # Rewriting the store, as forget does, takes up to twice its size.
    if free < _SPARE_BYTES + (2 * file.stat().st_size if os.path.isfile(file) else 0):
        summary = tr(f"磁盘只剩 {free >> 20} MB，可能存不下新对话和备份。", f"Only {free >> 20} MB of disk is free.")
        yield Check("disk", WARNING, summary, tr("请腾出一些空间。", "Free some space."))


def of_named_folders(env: Environment) -> Iterator[Check]:
    """Yield a finding for each folder in the settings that cannot be used, as when its disk is gone."""
    for key, is_usable in (
        ("report.diary_folder", _can_be_written),
        ("report.notes_folder", _can_be_written),
        ("obsidian.vault", os.path.isdir),
        ("money.ledger_folder", os.path.exists),
    ):
        if (folder := env.folder(key)) and not is_usable(folder):
            yield Check(
                "named_folder",
                WARNING,
                tr(f"设置 {key} 里的文件夹 {folder} 用不了。", f"The folder {folder}, set in {key}, cannot be used."),
                tr(
                    f"请看看它还在不在、磁盘有没有接上；要换位置，运行 convkb config {key} 新的路径",
                    f"See that it and its disk are there, or choose another: convkb config {key} PATH",
                ),
            )


def of_upkeep(store: Store, env: Environment) -> Iterator[Check]:
    if last := state.get(store, LAST_CYCLE):
        cycle = json.loads(last)
        at = when(cycle["at"], env.now)
        if failed := [
            f"{failure['step']}: {one_line(failure['error'], _SHOWN_CHARACTERS)}" for failure in cycle["failed"]
        ]:
            summary = tr(f"{at} 的整理有步骤失败：", f"Steps of the cycle of {at} failed:")
            remedy = tr("按上面的原因处理后，运行 convkb cycle 再试。", "Mend the cause, then run convkb cycle.")
            yield Check("cycle", FAULT, summary, remedy, failed)
        else:
            yield Check("cycle", OK, tr(f"上次整理在 {at}，一切正常。", f"The cycle of {at} succeeded."))
    if days := audit.overdue_days(store, env):
        yield Check("memory_review", WARNING, audit.overdue_notice(days).strip(), audit.review_advice())
    damaged = snapshots.files(env, snapshots.DAMAGED)
    if backups := [path for path in known_backups(store, env) if path.suffix == ".db" and path not in damaged]:
        latest = max(backups, key=lambda path: (path.stat().st_mtime_ns, path))
        yield Check("backup", OK, tr(f"最近的备份：{latest}", f"Latest backup: {latest}"))
    elif sessions.coverage(store).sessions:
        summary = tr("还没有备份。有的助手只保留 30 天记录，这里可能是唯一的一份。", "There is no backup yet.")
        yield Check("backup", WARNING, summary, tr("请运行 convkb backup。", "Run convkb backup."))


def _can_be_written(folder: Path) -> bool:
    """Return whether the folder can be written to, or made if it does not exist yet."""
    nearest = next(filter(os.path.lexists, (folder, *folder.parents)), None)
    return nearest is not None and os.path.isdir(nearest) and os.access(nearest, os.W_OK)


def _synced_root(env: Environment) -> Path | None:
    home = env.home.resolve()
    if home.drive.startswith("\\\\"):
        return Path(home.anchor)
    named = {
        Path(value).resolve() for name, value in env.variables.items() if value and name.upper() in _SYNC_VARIABLES
    }
    for folder in (*reversed(home.parents), home):
        is_marked = any(os.path.exists(folder / marker) for marker in _SYNC_MARKERS)
        if is_marked or folder in named or _SYNCED_NAME.fullmatch(folder.name.lower()):
            return folder
    return None
