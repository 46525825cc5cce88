"""Writing backups and snapshots of the store. One gets its name only after it has been verified."""

import os
import re
import shutil
from contextlib import suppress
from pathlib import Path

from convkb.config.environment import Environment
from convkb.errors import ConvkbError
from convkb.files import drafts_in, write_atomically
from convkb.language import tr
from convkb.store import copies, erasing, merging, outside, state, tombstones
from convkb.store.connection import Store
from convkb.store.tombstones import Tombstones
from convkb.text.times import stamp
from convkb.upkeep import snapshots
from convkb.upkeep.snapshots import SnapshotLog


def back_up(store: Store, env: Environment, target: Path | None = None) -> Path:
    """Write a backup and return its path. `target` is a folder, or a new file if it has an extension."""
    target = (target or env.backups).absolute()
    with store.locked():
        if target.is_dir() or not (target.suffix or target.exists()):
            target = unused_name(target, snapshots.MANUAL, env)
        elif target.exists():
            raise ConvkbError(
                tr(
                    f"{target} 已经存在，没有覆盖它。请换一个文件名，或只写文件夹。",
                    f"{target} exists and is left untouched. Give another name, or just a folder.",
                )
            )
        if not target.is_relative_to(env.backups):
            # Noted first, so that there is no copy that forget does not know of.
            outside.note_written(store, str(target), True, outside.BACKUP)
        copies.write(store, target, with_derived=True)
    return target


def rotate_snapshots(store: Store, env: Environment) -> Path:
    """Write a snapshot and return its path. Older ones go, unless they hold what the store has lost."""
    with store.locked():
        if shutil.disk_usage(env.home).free < store.path.stat().st_size:
            raise ConvkbError(tr("磁盘快满了，请腾出空间。", "The disk is nearly full. Free some space."))
        for draft in drafts_in(env.backups):
            draft.unlink(missing_ok=True)
        target, record = unused_name(env.backups, snapshots.SNAPSHOT, env), SnapshotLog.of(store)
        older = [name for name in record.names if (env.backups / name).exists()]
        # Noted first, or after a kill it would pass for the snapshot of an earlier store.
        SnapshotLog([*older, target.name], record.made + 1, stamp(env.now), state.size(store)).save(store)
        copies.write(store, target)
        outside.save_forgotten(store)
        settings = (env.home / "config.toml", env.own_cues, env.user_dictionary)
        for path in filter(Path.is_file, settings):
            write_atomically(target.with_suffix(f".{path.name}"), path.read_bytes())
        owed = state.get_list(store, state.RESTORE_OWED)
        for old in (env.backups / name for name in older[::-1][env.settings["cycle.keep_snapshots"] - 1 :]):
            if old.name in owed or copies.may_hold_lost(old, store):
                owed.append(old.name)
                continue
            for path in (*(old.with_suffix(f".{path.name}") for path in settings), old):
                path.unlink(missing_ok=True)
        with store.transaction():
            state.put_list(store, state.RESTORE_OWED, sorted(set(owed)))
    return target


def forget_in_snapshots(store: Store, env: Environment) -> None:
    """Erase what was forgotten from convkb's own copies. The person's backups, and damaged files, stay."""
    forgotten, spared = tombstones.everything(store), merging.keys(store)
    for path in snapshots.files(env, snapshots.SNAPSHOT, snapshots.BEFORE_UPGRADE):
        with suppress(copies.Unusable), copies.private_copy(path) as copy:
            if (new := forgotten - tombstones.everything(copy)) and not copy.losses:
                with copy.transaction():
                    tombstones.add_all(copy, new)
                    erasing.erase(copy, erasing.covered(copy, Tombstones(new), spared))
                copies.write(copy, path)


def known_backups(store: Store, env: Environment) -> list[Path]:
    """Return every file in backups/, and the backups written elsewhere that are still within reach."""
    return sorted(filter(os.path.isfile, {*env.backups.rglob("*"), *outside.backups(store)}))


def unused_name(folder: Path, purpose: str, env: Environment) -> Path:
    stem = f"{purpose}-{env.now:%Y%m%d-%H%M%S}"
    names = filter(None, (re.fullmatch(rf"{stem}(?:-(\d+))?\.db", path.name) for path in folder.glob(f"{stem}*")))
    last = max((int(name[1] or 1) for name in names), default=0)
    return folder / (f"{stem}-{last + 1}.db" if last else f"{stem}.db")
