"""The store's own health. These checks repair what they can."""

from collections.abc import Iterator

from convkb.config.environment import Environment
from convkb.ingest.progress import Progress
from convkb.ingest.remasking import backups_notice
from convkb.ingest.run import ingest
from convkb.language import tr
from convkb.recall.coverage import stored_dates
from convkb.store import copies, health, state
from convkb.store.connection import Store
from convkb.upkeep import snapshots
from convkb.upkeep.doctor.check import FAULT, OK, REPAIRED, WARNING, Check
from convkb.upkeep.forget import erasure
from convkb.upkeep.restoring import Salvaged, restore
from convkb.upkeep.snapshots import SNAPSHOT


def checks(store: Store, env: Environment, progress: Progress, salvaged: Salvaged | None) -> Iterator[Check]:
    """Repair the store and yield the findings, under the caller's lock. Taking in new turns is part of the test."""
    missing = health.restore_missing_parts(store)
    damaged = health.remake_damaged_indexes(store)
    had_no_wal, owed = health.enable_wal(store), erasure.is_owed(store)
    was_edited = bool(state.get(store, state.EDITED) or health.has_orphans(store))
    if was_edited or missing or any(copies.may_hold_lost(path, store) for path in snapshots.files(env, SNAPSHOT)):
        with store.transaction():
            state.put_list(store, state.RESTORE_OWED, [path.name for path in snapshots.restorable(env)])
    restored = restore(store, env, progress)
    ingest(store, env, progress, rebuild=bool(missing or damaged or was_edited))
    if has_gaps := health.index_has_gaps(store):
        ingest(store, env, progress, rebuild=True)

    stored = stored_dates(store, env.zone) if any(health.sessions_by_source(store).values()) else ""
    if salvaged:
        yield Check("database", WARNING if salvaged.losses else REPAIRED, f"{salvaged}{stored}")
    elif lost := [part.name for part in missing if part.held_originals]:
        yield _tables_lost(lost)
    elif was_edited:
        yield Check(
            "database",
            REPAIRED,
            tr("数据库被别的程序改过，已按原始记录修好。", "The store was edited from outside, and is mended. ")
            + stored,
            tr("想彻底删掉内容，请用 convkb forget。", "To remove something for good, use convkb forget."),
        )
    elif missing or had_no_wal:
        yield Check(
            "database", REPAIRED, tr("数据库的结构有问题，已修好。", "The store's structure is mended. ") + stored
        )
    else:
        yield Check("database", OK, (tr("数据库完好。", "The store is sound. ") + stored).strip())
    yield _index(store, was_faulty=bool(salvaged or damaged or has_gaps))
    if restored.obstacles:
        summary = restored.found_again + tr("有的备份没能处理。", " Not every backup could be dealt with.")
        yield Check("restore", FAULT, summary.strip(), "\n".join(restored.obstacles))
    elif restored.found_again:
        yield Check("restore", REPAIRED, restored.found_again)
    if unmasked := backups_notice(store):
        yield Check("masking", WARNING, unmasked)
    if owed:
        yield _forgetting(erasure.finish(store, env))


def _index(store: Store, was_faulty: bool) -> Check:
    if not was_faulty:
        return Check("index", OK, tr("搜索索引完好。", "The search index is sound."))
    if health.index_has_gaps(store):
        summary = tr("搜索索引重建后仍不完整。", "The search index is incomplete even after a rebuild.")
        return Check("index", FAULT, summary, _start_anew(store))
    return Check("index", REPAIRED, tr("搜索索引有缺损，已重建。", "The search index was damaged, and is rebuilt."))


def _forgetting(obstacles: list[str]) -> Check:
    if obstacles:
        summary = tr("上次的 forget 还没清理完。", "The last forget is not finished.")
        return Check("forget", FAULT, summary, "\n".join(obstacles))
    return Check("forget", REPAIRED, tr("上次的 forget 没清理完，现在已经清完。", "The last forget is now finished."))


def _tables_lost(names: list[str]) -> Check:
    tables = ", ".join(names)
    return Check(
        "database",
        WARNING,
        tr(
            f"数据库里的 {tables} 表被删掉了，已重建，但只找回了原始记录和备份里还有的内容。",
            f"The tables {tables} had been dropped. They are back, with only what transcripts and backups have.",
        ),
        tr("别处还有备份的话：convkb merge 备份文件", "If you have a backup elsewhere: convkb merge FILE"),
    )


def _start_anew(store: Store) -> str:
    return tr(
        f"请先运行 convkb backup，再把 {store.path} 改名留着；下次运行时会从 backups 恢复。",
        f"Run convkb backup, then rename {store.path} to keep it; the next run restores it from backups.",
    )
