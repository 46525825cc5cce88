"""Taking in another store, or a backup of this one. All of it commits at once, and doing it again changes nothing."""

from contextlib import closing
from pathlib import Path
from typing import NamedTuple

from convkb.app.backup import latest_backup_in
from convkb.app.forget import erasure
from convkb.config.environment import Environment
from convkb.errors import BadInput
from convkb.ingest import archiving
from convkb.ingest.progress import Progress
from convkb.ingest.run import ingest
from convkb.language import tr
from convkb.memory.backups import backups_of
from convkb.sources import discovery
from convkb.sources.projects import is_excluded
from convkb.sources.records import Batch, Call, Outcome, Said, Title
from convkb.store import archive, copies, cursors, deleting, derived, erasing, merging, notes, pages, tombstones, upkeep
from convkb.store.connection import FILE_NAME, Store
from convkb.store.erasing import Doomed
from convkb.store.merging import Other, TheirSession
from convkb.store.pages import Page
from convkb.store.tombstones import Tombstone, Tombstones


class Merged(NamedTuple):
    sessions: int
    messages: int
    notes: int
    verdicts: int
    erased: int
    """Messages and notes of this store that the other had forgotten."""
    kept: int
    """Those that the other never had, in a period or project that it had forgotten."""
    excluded: int
    """Sessions of the other store that this one's settings leave out."""
    obstacles: list[str]


def merge(store: Store, env: Environment, progress: Progress, path: Path) -> Merged:
    """`path` is a store file, or a folder that has one or backups of one."""
    with closing(copies.private_copy(_other_file(store, path))) as connection, store.locked():
        other = Other(connection)
        upkeep.prepare_for_bulk_writes(store)
        with store.transaction():
            before = merging.totals(store)
            excluded = _take_archive(store, env, progress, other)
            _take_own_rows(store, env, other)
            added = merging.Totals(*(now - then for now, then in zip(merging.totals(store), before, strict=True)))
            if added.verdicts:
                derived.drop(store)  # verdicts take effect as rows are mined
            erased, kept = _take_tombstones(store, env, progress, other)
        ingest(store, env, progress)
        return Merged(*added, erased, kept, excluded, erasure.finish(store, env))


def _other_file(store: Store, path: Path) -> Path:
    file = path / FILE_NAME if path.is_dir() else path
    if path.is_dir() and not file.exists():
        file = latest_backup_in(path) or file
    if not file.is_file():
        raise BadInput(tr(f"找不到 {file}，请检查路径。", f"{file} does not exist; check the path."))
    if file.samefile(store.path):
        raise BadInput(
            tr(
                "这就是正在用的数据库。请写一个备份文件，或另一台电脑上的 convkb.db。",
                "That is the store in use. Give a backup, or another machine's convkb.db.",
            )
        )
    return file


def _take_archive(store: Store, env: Environment, progress: Progress, other: Other) -> int:
    """Returns the number of sessions left out."""
    forgotten, theirs = Tombstones(store), other.sessions()
    wanted = [session for session in theirs if not is_excluded(session.cwd, env.settings["sources.exclude_projects"])]
    # What a forgotten fork holds and no other session does is forgotten with it, so its parent must be there first.
    wanted.sort(key=lambda session: forgotten.has(tombstones.SESSION, session.session))
    for done, session in enumerate(wanted, 1):
        if archiving.add(store, _news(store, other, session, forgotten), forgotten):
            merging.read_again(store, [session.session])
        if session.deleted_in_app:
            archiving.after_hiding(store, archive.set_deleted_in_app(store, session.session, True))
        progress.step(tr("合并对话", "Merging"), done, len(wanted))
    # This machine's apps have the last word on titles and deletions.
    cursors.drop(store, [file.path for file in discovery.catalogs(env)])
    return len(theirs) - len(wanted)


def _news(store: Store, other: Other, session: TheirSession, forgotten: Tombstones) -> Batch:
    """What this store lacks of a session. The other may be an old backup, so it never replaces what is here."""
    held = merging.keys_held_by(store, session.session)
    is_forgotten = forgotten.has(tombstones.SESSION, session.session)
    theirs = [m for m in other.messages(session.id) if m.key not in held and (m.is_owned or not is_forgotten)]
    here = archive.stored(store, (message.key for message in theirs))
    messages = [Said(*m[:5], here[m.key].text if m.key in here else m.text) for m in theirs]
    calls = other.calls(session.id)
    known = merging.outcomes(store, (call.key for call in calls))
    outranks = session.title_rank > merging.title_rank(store, session.session)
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
    )


def _take_own_rows(store: Store, env: Environment, other: Other) -> None:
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
        is_ours = any(page.path.resolve().is_relative_to(folder.resolve()) for folder in (env.diary, env.notes))
        if is_ours and page.path not in known and page.path.is_file():
            pages.record(store, page)


def _take_tombstones(store: Store, env: Environment, progress: Progress, other: Other) -> tuple[int, int]:
    """After the other's rows, so that a fork forgotten there does not take its parent's messages with it.

    Returns how much was erased, and how much was kept.
    """
    new, spared = other.tombstones() - tombstones.everything(store), other.keys()

    def covered(rows: set[Tombstone]) -> Doomed:
        return erasing.covered(store, Tombstones(rows), spared) if rows else Doomed([], [], [], [])

    # The person said yes to losing what the preview showed there, and not to whatever else a period holds here.
    named = {row for row in new if row.kind not in (tombstones.PERIOD, tombstones.PROJECT)}
    doomed = covered(named)
    beyond = {row: _entries(covered({row})) - _entries(doomed) for row in new - named}
    taken = named | {row for row, entries in beyond.items() if not entries}
    doomed = covered(taken) if taken != named else doomed
    tombstones.add_all(store, taken)
    if any(doomed) or deleting.clear_titles(store):
        erasure.erase(store, env, progress, doomed)
    return len(_entries(doomed)), len(set().union(*beyond.values()))


def _entries(doomed: Doomed) -> set[str]:
    return {*doomed.messages, *doomed.notes}
