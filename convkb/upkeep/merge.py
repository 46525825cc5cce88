"""Taking in another store, or backups of this one. All of it commits at once, and doing it again changes nothing."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from convkb.config.environment import Environment
from convkb.edits.backups import backups_of
from convkb.errors import BadInput
from convkb.failures import describe_losses
from convkb.ingest import archiving
from convkb.ingest.progress import Progress
from convkb.ingest.run import ingest
from convkb.language import tr
from convkb.sources import discovery
from convkb.sources.projects import exclusions, is_excluded
from convkb.sources.records import Batch, Call, Outcome, Said, Sender, Title
from convkb.store import (
    archive,
    copies,
    cursors,
    derived,
    erasing,
    merging,
    notes,
    pages,
    state,
    tombstones,
    upkeep,
)
from convkb.store.connection import FILE_NAME, Store
from convkb.store.erasing import Doomed
from convkb.store.merging import Other, TheirSession, Totals
from convkb.store.pages import Page
from convkb.store.tombstones import Tombstone, Tombstones
from convkb.text.times import stamp
from convkb.upkeep import snapshots
from convkb.upkeep.forget import erasure
from convkb.upkeep.forget.traces import Copies, Traces, copies_of


class Taken(NamedTuple):
    added: Totals
    erased: int
    """Messages and notes of this store that another had forgotten."""
    excluded: int
    """Sessions that this store's settings leave out."""
    ranges: set[Tombstone]
    """The periods and projects that were forgotten elsewhere, which do not apply here."""
    traces: Traces
    unusable: dict[Path, copies.Unusable]
    obstacles: list[str]


class Merged(NamedTuple):
    taken: Taken
    kept: int
    """Messages and notes that the other never had, in a period or project that it had forgotten."""
    left: Copies
    obstacles: list[str]


class _Erasure(NamedTuple):
    doomed: Doomed
    has_erased: bool
    traces: Traces


def merge(store: Store, env: Environment, progress: Progress, path: Path) -> Merged:
    """Merge another store into this one. `path` is its file, or a folder that has one or backups of one."""
    files = _other_files(store, path)
    with store.locked():
        upkeep.prepare_for_bulk_writes(store)
        with store.transaction():
            taken = take_in(store, env, progress, files)
            if len(taken.unusable) == len(files):
                raise taken.unusable[files[0]]
        obstacles = erasure.finish(store, env)
        ingest(store, env, progress)
        spared = erasing.covered(store, Tombstones(taken.ranges)) if taken.ranges else None
        obstacles += taken.obstacles + [
            tr(
                f"{file} 不是 convkb 的备份或已经损坏，跳过了。",
                f"Skipped {file}, which is damaged or no convkb backup.",
            )
            for file in taken.unusable
        ]
        kept = len(spared.messages) + len(spared.notes) if spared else 0
        return Merged(taken, kept, copies_of(store, env, taken.traces), obstacles)


def take_in(
    store: Store, env: Environment, progress: Progress, files: Sequence[Path], forgotten: set[Tombstone] | None = None
) -> Taken:
    """Inside the caller's transaction; `erasure.finish` must follow. `forgotten` are this machine's own tombstones."""
    own, now = snapshots.files(env, snapshots.SNAPSHOT, snapshots.BEFORE_UPGRADE), stamp(env.now)
    tombstones.remove(store, tombstones.reach_past(store, now))
    if state.get(store, state.EDITED):
        derived.mend_archive(store)
    erasures = _take_tombstones(store, env, {row for row in forgotten or () if row.until <= now}, set())
    excluded, ranges, unusable, obstacles = set[str](), set[Tombstone](), {}, []
    added = Totals(0, 0, 0, 0)
    # The latest first, since of two versions of a row the one that is here stays.
    for file in sorted(files, key=_age, reverse=True):
        is_own = any(map(file.samefile, own))
        try:
            with copies.private_copy(file) as copy:
                other, before = Other(copy), merging.totals(store)
                excluded |= _take_archive(store, env, progress, other, is_own)
                _take_own_rows(store, env, other, is_own)
                added = Totals(*(a + b - c for a, b, c in zip(added, merging.totals(store), before, strict=True)))
                theirs = {row for row in other.tombstones() if row.until <= now} - tombstones.everything(store)
                # The person said yes to losing what the preview showed there, not whatever else a period holds here.
                foreign = set() if is_own else {row for row in theirs if row.kind in tombstones.RANGES}
                ranges |= foreign
                # After the rows, so that a fork forgotten there does not take its parent's messages with it.
                erasures += _take_tombstones(store, env, theirs - foreign, merging.keys(copy))
                if copy.losses:
                    obstacles.append(_partly_read(file, describe_losses(copy.losses)))
        except copies.Unusable as error:
            unusable[file] = error
    if any(each.has_erased for each in erasures):
        erasure.remake(store, env, progress)
    progress.finish()
    traces = Traces.joined(each.traces for each in erasures)
    erased = sum(len(each.doomed.messages) + len(each.doomed.notes) for each in erasures)
    return Taken(added, erased, len(excluded), ranges, traces, unusable, obstacles)


def _other_files(store: Store, path: Path) -> list[Path]:
    if not path.is_dir():
        files = [path]
    elif (path / FILE_NAME).exists():
        files = [path / FILE_NAME, *_stores_in(path / "backups")]
    else:
        files = [*_stores_in(path), *_stores_in(path / "backups")] or [path / FILE_NAME]
    if not files[0].is_file():
        raise BadInput(tr(f"找不到 {files[0]}，请检查路径。", f"{files[0]} does not exist; check the path."))
    if files[0].samefile(store.path):
        raise BadInput(
            tr(
                "这就是正在用的数据库。请写一个备份文件，或另一台电脑上的 convkb.db。",
                "That is the store in use. Give a backup, or another machine's convkb.db.",
            )
        )
    return files


def _stores_in(folder: Path) -> list[Path]:
    return sorted(
        path for path in folder.glob("*.db") if path.is_file() and not path.name.startswith(snapshots.DAMAGED)
    )


def _age(file: Path) -> tuple[int, bool, bool, str]:
    """Sorts the copies of one store as they were made. Dates decide only where the count of snapshots cannot."""
    made = snapshots.SnapshotLog.parse(copies.fact_of(file, snapshots.RECORD)).made
    return made, file.name == FILE_NAME, not file.name.startswith(snapshots.SNAPSHOT), file.name


def _partly_read(file: Path, lost: str) -> str:
    return tr(f"{file} 有损坏，其余的已并入，没能读出：{lost}。", f"{file} is damaged. All was taken in but: {lost}.")


def _take_archive(store: Store, env: Environment, progress: Progress, other: Other, is_own: bool) -> set[str]:
    """Add the other store's conversations, and return the sessions left out.

    Those of this store's own snapshots are restored, and hidden as before.
    """
    forgotten, theirs, patterns = Tombstones(store), other.sessions(), exclusions(env)
    wanted = [session for session in theirs if is_own or not is_excluded(session.cwd, patterns)]
    # What a forgotten fork holds and no other session does is forgotten with it, so its parent must be there first.
    wanted.sort(key=lambda session: forgotten.has(tombstones.SESSION, session.session))
    known = erasing.projects(store)
    for done, session in enumerate(wanted, 1):
        if archiving.add(store, _news(store, other, session, forgotten), forgotten):
            merging.read_again(store, [session.session])
        if session.deleted_in_app and not (is_own and session.session in known):
            archiving.after_hiding(store, archive.set_deleted_in_app(store, session.session, True))
        progress.step(tr("合并对话", "Merging"), done, len(wanted))
    if is_own:
        hidden = [id_ for id_, cwd in archive.working_directories(store) if is_excluded(cwd, patterns)]
        archiving.after_hiding(store, archive.set_excluded(store, hidden))
    # This machine's apps have the last word on titles and deletions.
    cursors.drop(store, [file.path for file in discovery.catalogs(env)])
    return {session.session for session in theirs} - {session.session for session in wanted}


def _news(store: Store, other: Other, session: TheirSession, forgotten: Tombstones) -> Batch:
    """Return what this store lacks of a session. The other may be an old backup, so nothing is replaced."""
    held = merging.keys_held_by(store, session.session)
    is_forgotten = forgotten.has(tombstones.SESSION, session.session)
    theirs = [m for m in other.messages(session.id) if m.key not in held and (m.is_owned or not is_forgotten)]
    # Left out here, since archiving would give them tombstones, which would erase the other side's only copy.
    covered = {message.key for message in theirs if forgotten.cover(session.project, message.sent_at)}
    theirs = [message for message in theirs if message.key not in covered]
    here = archive.stored(store, (message.key for message in theirs))
    messages = [
        Said(*m[:5], here.get(m.key, m).text, sender=Sender(m.sender, m.sender_name), unwrapped=bool(m.unwrapped))
        for m in theirs
    ]
    calls = [
        call
        for call in other.calls(session.id)
        if call.after not in covered and not any(forgotten.has(tombstones.MESSAGE, key or "") for key in call[:2])
    ]
    known = merging.outcomes(store, (call.key for call in calls))
    outranks = not covered and session.title_rank > merging.title_rank(store, session.session)
    return Batch(
        session.source,
        session.session,
        session.cwd,
        session.parent,
        Title(session.title, session.title_rank) if session.title and outranks else None,
        bool(session.rewritten_ids),
        messages,
        [],
        [Call(*call[:5]) for call in calls if call.key not in known],
        [Outcome(call.key, call.error) for call in calls if call.outcome and not known.get(call.key)],
        agent=session.agent,
    )


def _take_own_rows(store: Store, env: Environment, other: Other, is_own: bool) -> None:
    # A note that outlived a tombstone on its own side was written after the forgetting.
    forgotten = Tombstones(tombstones.everything(store) - other.tombstones())
    projects = {session.session: session.project for session in other.sessions()}
    for note in other.notes():
        if not erasing.is_forgotten(note, forgotten, projects.get(note.session or "")):
            notes.add(store, note)
    # Changed files and pages belong to one machine: they are taken only where they are found here, as in a restore.
    undoable = [change for change in other.changes() if backups_of(env, change).is_dir()]
    merging.take_own_rows(store, other, forgotten, undoable)
    known = {page.path for page in pages.everything(store)}
    for name, whole, recipe in other.pages():
        page = Page(store.home / name, bool(whole), recipe)
        is_ours = is_own or any(
            page.path.resolve().is_relative_to(folder.resolve()) for folder in (env.diary, env.notes)
        )
        if is_ours and page.path not in known and page.path.is_file():
            pages.record(store, page)


def _take_tombstones(store: Store, env: Environment, rows: set[Tombstone], spared: set[str]) -> list[_Erasure]:
    if not (new := rows - tombstones.everything(store)):
        return []
    doomed = erasing.covered(store, Tombstones(new), spared)
    tombstones.add_all(store, new)
    state.put(store, state.COPIES_OWED, "1")
    has_erased = any(doomed) or erasing.clear_titles(store)
    traces = erasure.erase(store, env, doomed) if has_erased else Traces.joined([])
    # A transcript that has not been read yet holds the words too.
    traces.sessions.extend(row.value for row in new if row.kind in (tombstones.SESSION, tombstones.TITLE))
    return [_Erasure(doomed, has_erased, traces)]
