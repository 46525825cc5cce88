"""The store's own health. These checks repair what they can."""

import sqlite3
from collections.abc import Iterator
from contextlib import suppress

from convkb.app.doctor.check import FAULT, OK, REPAIRED, WARNING, Check
from convkb.app.forget import erasure
from convkb.config.environment import Environment
from convkb.ingest.progress import Progress
from convkb.ingest.run import ingest
from convkb.language import tr
from convkb.recall.coverage import stored_dates
from convkb.store import health, state
from convkb.store.connection import Store


def checks(store: Store, env: Environment, progress: Progress) -> Iterator[Check]:
    """The caller holds the lock. Also takes in new conversations, since that is the best test of the store."""
    missing = health.restore_missing_parts(store)
    damaged = health.damaged_full_text(store)
    health.remake_full_text(store, damaged)
    was_sound = health.is_sound(store)
    if not was_sound:
        with suppress(sqlite3.DatabaseError):
            health.remake_plain_indexes(store)
        if not health.is_sound(store):
            yield _beyond_repair(store)
            return
    had_no_wal, owed = health.enable_wal(store), erasure.is_owed(store)
    was_edited = bool(state.get(store, state.EDITED) or health.has_orphans(store))
    ingest(store, env, progress, rebuild=bool(missing or damaged or was_edited))
    if has_gaps := health.index_has_gaps(store):
        ingest(store, env, progress, rebuild=True)

    stored = stored_dates(store, env.zone) if any(health.sessions_by_source(store).values()) else ""
    if lost := [part.name for part in missing if part.held_originals]:
        yield _tables_lost(lost)
    elif was_edited:
        yield Check(
            "database",
            REPAIRED,
            tr("数据库被别的程序改过，已按原始记录修好。", "The store was edited from outside, and is mended. ")
            + stored,
            tr("想彻底删掉内容，请用 convkb forget。", "To remove something for good, use convkb forget."),
        )
    elif missing or had_no_wal or not was_sound:
        yield Check(
            "database", REPAIRED, tr("数据库的结构有问题，已修好。", "The store's structure is mended. ") + stored
        )
    else:
        yield Check("database", OK, (tr("数据库完好。", "The store is sound. ") + stored).strip())
    yield _index(store, was_faulty=bool(damaged or has_gaps))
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
            f"数据库里的 {tables} 表被删掉了，已重建，但只找回了原始记录里还有的内容。",
            f"The tables {tables} had been dropped. They are back, with only what the transcripts still have.",
        ),
        tr("其余的请从备份找回：convkb merge 备份文件", "Get the rest from a backup: convkb merge FILE"),
    )


def _beyond_repair(store: Store) -> Check:
    return Check("database", FAULT, tr("数据库文件损坏了。", "The store's file is damaged."), _start_anew(store))


def _start_anew(store: Store) -> str:
    return tr(
        f"请把 {store.path} 改名留着，再用 convkb merge 并入 backups 里最新的备份；没有备份就运行 convkb ingest。",
        f"Rename {store.path} to keep it, then convkb merge the latest file in backups; with none, run convkb ingest.",
    )
