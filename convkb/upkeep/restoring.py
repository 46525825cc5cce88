"""Getting back what a lost, replaced or damaged store lacks, without what was forgotten."""

import shutil
from pathlib import Path
from typing import NamedTuple

from convkb.config.environment import Environment
from convkb.failures import describe_losses
from convkb.files import drafted
from convkb.ingest.progress import Progress
from convkb.language import tr
from convkb.store import copies, lock, outside, state, upkeep
from convkb.store.connection import FILE_NAME, LOCK_NAME, Store
from convkb.store.salvage import Losses
from convkb.upkeep import snapshots
from convkb.upkeep.backup import unused_name
from convkb.upkeep.forget import erasure
from convkb.upkeep.merge import take_in
from convkb.upkeep.snapshots import SnapshotLog

_PATIENCE_SECONDS = 10


class Restored(NamedTuple):
    found_again: str
    """What to tell the person, or empty."""
    obstacles: list[str]


class Salvaged(NamedTuple):
    kept: Path
    losses: Losses

    def __str__(self) -> str:
        done = tr(
            f"数据库文件损坏了，已把读得出的内容存进新文件；损坏的那份留在 {self.kept}。",
            f"The store was damaged. All that could be read is in a sound file; the damaged one is {self.kept}. ",
        )
        if not self.losses:
            return done + tr("对话、笔记和标记都没有丢。", "No conversation, note or mark was lost.")
        lost = describe_losses(self.losses)
        return done + tr(
            f"没能读出：{lost}。其中只有快照或助手的记录里还有的才能补回。",
            f"Not saved: {lost}. Of those, only what a snapshot or transcript has comes back.",
        )


def restore(store: Store, env: Environment, progress: Progress) -> Restored:
    """Take in the owed snapshots, under the caller's lock. An unreadable one stays owed, so every run tells of it."""
    owed = _owed(store, env)
    upkeep.prepare_for_bulk_writes(store)
    with store.transaction():
        merged = take_in(store, env, progress, owed, outside.forgotten(store))
        record, taken = SnapshotLog.of(store), [path for path in owed if path not in merged.unusable]
        made = (SnapshotLog.parse(copies.fact_of(path, snapshots.RECORD)).made for path in taken)
        unknown = (path.name for path in snapshots.files(env, snapshots.SNAPSHOT) if path.name not in record.names)
        record._replace(names=[*unknown, *record.names], made=max([record.made, *made])).save(store)
        state.put_list(store, state.RESTORE_OWED, [path.name for path in merged.unusable])
    outside.save_forgotten(store, has_taken_in=True)
    unfinished = erasure.finish(store, env) if state.get(store, state.COPIES_OWED) else []
    obstacles = [
        tr(
            f"备份 {path} 读不了，库里可能还缺它里面的内容。请换上一份完好的；没有的话，把它移出这个文件夹就不再提醒。",
            f"The backup {path} cannot be read, so the store may lack what it holds. Put a sound copy in its place, "
            "or move it out of that folder to end this notice.",
        )
        for path in merged.unusable
    ]
    found_again = (added := merged.added.label) and tr(
        f"数据库丢失、损坏或被清空过，已从 {env.backups} 里的备份找回 {added}。"
        "最近一次备份之后记的笔记和标记可能没能找回。",
        f"The store had been lost, damaged or emptied. Restored from {env.backups}: {added}. "
        "Notes and marks made since the last backup may be missing.",
    )
    return Restored(found_again, obstacles + merged.obstacles + unfinished)


def salvage_if_damaged(env: Environment) -> Salvaged | None:
    """Check the whole file, and return what was salvaged if it was damaged. This process must not have it open."""
    path = env.home / FILE_NAME
    if not path.is_file():
        return None
    with lock.alone(env.home / LOCK_NAME, _PATIENCE_SECONDS):
        if not copies.is_damaged(path):
            return None
        kept = unused_name(env.backups, snapshots.DAMAGED, env)
        for ending in ("", "-wal"):
            if (part := Path(f"{path}{ending}")).exists() and part.stat().st_size:
                with drafted(Path(f"{kept}{ending}")) as draft:
                    shutil.copyfile(part, draft)
        return Salvaged(kept, copies.replace_by_salvaged(path))


def _owed(store: Store, env: Environment) -> list[Path]:
    """Return the snapshots to restore. They are noted first: once it has read transcripts, no store looks lost."""
    every = snapshots.restorable(env)
    if state.get(store, snapshots.RECORD) is None and state.size(store):
        # It kept no record, so only the contents can tell.
        is_behind = any(copies.may_hold_lost(path, store) for path in every)
    else:
        is_behind = not snapshots.are_all_known(store, env)
    if is_behind or state.get(store, state.EDITED):
        with store.transaction():
            state.put_list(store, state.RESTORE_OWED, [path.name for path in every])
    names = state.get_list(store, state.RESTORE_OWED)
    return [path for path in every if path.name in names]
