"""One ingest, as a chain of stages. Each commits whole steps, so a run that is killed is finished by the next."""

import os
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from convkb.config.environment import Environment
from convkb.ingest import archiving, deriving, masking, planning, reading, remasking
from convkb.ingest.naming import Namer
from convkb.ingest.progress import Progress, Summary, describe
from convkb.ingest.workers import Workers, in_groups
from convkb.language import tr
from convkb.sources import discovery
from convkb.sources.discovery import Found
from convkb.sources.projects import exclusions, is_excluded
from convkb.store import archive, cursors, derived, ownership, sessions, state, upkeep
from convkb.store import masking as stored_text
from convkb.store.connection import Store, refuse_newer
from convkb.store.tombstones import Tombstones
from convkb.text.times import stamp

# Starting workers takes about as long as reading and mining this much.
_BYTES_WORTH_WORKERS = 20 << 20
_BYTES_A_COMMIT = 12 << 20
_WARNINGS_A_FILE = 5


def ingest(
    store: Store, env: Environment, progress: Progress, paths: Sequence[Path] = (), rebuild: bool = False
) -> Summary:
    with store.locked(), Workers() as workers:
        refuse_newer(store.version(), store.path)  # it may have been upgraded since a long-running command opened it
        plan = planning.plan(store, env, paths)
        was_edited = state.get(store, state.EDITED) is not None
        if plan.recipes or was_edited or rebuild:
            _start_over(store, env, plan.recipes, was_edited, rebuild)
            plan = planning.plan(store, env, paths)
        remasking.catch_up(store, env, progress)
        run = _Run(store, env, progress, paths)
        try:
            run.read_files(plan.files, workers)
            run.read_catalogs()
            _retire_stand_ins(store)
            deriving.derive(store, env, progress, workers)
            # Out of its wrapper, a turn may prove to be the bare answer to a request for a password.
            remasking.catch_up(store, env, progress)
            if derived.unmined(store):
                deriving.derive(store, env, progress, workers)
        finally:
            progress.finish()
        if state.get(store, state.PURGE_OWED):
            upkeep.purge(store)
        remasking.tell(store, progress)
        # Only now, since sifting may find that a session's turns were all a machine's.
        counted = [run.turns[session] for session in sessions.attended(store) if run.turns[session]]
        return Summary(len(plan.found), len(plan.files), len(counted), sum(counted), run.skipped)


def _start_over(store: Store, env: Environment, recipes: dict[str, str], was_edited: bool, rebuild: bool) -> None:
    """Drop whatever a changed reader, rule or setting, or an edit from outside, has made untrustworthy."""
    with store.transaction():
        if was_edited or rebuild:
            derived.mend_archive(store)
            for session_id, _ in archive.working_directories(store):
                archive.update_span(store, session_id)
        if was_edited or rebuild or planning.MINING in recipes or planning.MASKING in recipes:
            derived.drop(store)  # after mending, so that stand-in sessions are mined too
        if planning.MASKING in recipes and stored_text.owe_everything(store):
            state.put(store, state.PURGE_OWED, "1")
        # Reading again also brings back ordinary words that earlier rules took for secrets.
        if was_edited or rebuild or planning.READING in recipes or planning.MASKING in recipes:
            cursors.rewind(store)
            patterns = exclusions(env)
            excluded = [id_ for id_, cwd in archive.working_directories(store) if is_excluded(cwd, patterns)]
            archiving.after_hiding(store, archive.set_excluded(store, excluded))
        for name, recipe in recipes.items():
            if name.startswith(f"{planning.READING} "):
                cursors.rewind(store, name.split()[1])
            state.put(store, name, recipe)
        cursors.mark_gone(store, [cursor.path for cursor in cursors.owed(store) if not os.path.exists(cursor.path)])
        if was_edited:
            state.clear(store, state.EDITED)  # last, as the repairs above set it too


def _retire_stand_ins(store: Store) -> None:
    if derived.has_stand_ins(store):
        with store.transaction():
            for session_id in derived.release_recovered(store):
                ownership.settle(store, session_id)


def _read_all(tasks: list[reading.Task]) -> list[reading.Reading]:
    return [reading.read(task) for task in tasks]


class _Run:
    def __init__(self, store: Store, env: Environment, progress: Progress, paths: Sequence[Path]) -> None:
        self.store, self.env, self.progress = store, env, progress
        self.turns = Counter[str]()
        self.skipped = 0
        self.catalogs = discovery.catalogs(env, paths)
        self.exclusions, self.namer = exclusions(env), Namer(store)

    def read_files(self, files: list[Found], workers: Workers) -> None:
        tags = tuple(tag.strip("<>/ ") for tag in self.env.settings["sources.wrapper_tags"])
        files = sorted(files, key=lambda file: (file.modified_ns, file.path))
        tasks = [reading.Task(file, cursors.of(self.store, file.path), tags) for file in files]
        bundled = {task.file.path: task for task in tasks if discovery.is_bundle(task.file)}
        label, total, done = tr("读取对话", "Reading"), sum(map(_unread_bytes, tasks)), 0
        if total > _BYTES_WORTH_WORKERS:
            upkeep.prepare_for_bulk_writes(self.store)
        tasks = [task for task in tasks if task.file.path not in bundled]
        if sum(map(_unread_bytes, tasks)) > _BYTES_WORTH_WORKERS:
            workers.start()
        while tasks:
            unfinished = []
            for readings in workers.map(_read_all, in_groups(tasks, _unread_bytes, _BYTES_A_COMMIT)):
                for result in self._commit(readings):
                    done += _unread_bytes(result.task)
                    if result.cursor and result.cursor.size == cursors.UNFINISHED:
                        unfinished.append(result.task._replace(cursor=result.cursor, session=None))
                        done -= _unread_bytes(unfinished[-1])
                self.progress.step(label, done, total)
            tasks = unfinished
        for task in bundled.values():
            from convkb.ingest import bundles  # slow to load, and most runs read none

            for part, position in bundles.read(task):
                self._commit([part])
                self.progress.step(label, done + position, total)
            done += _unread_bytes(task)

    def read_catalogs(self) -> None:
        for file in self.catalogs:
            cursor = cursors.of(self.store, file.path)
            if not cursor or (cursor.size, cursor.modified_ns) != (file.size, file.modified_ns):
                self._commit([reading.read_catalog(reading.Task(file, cursor))])

    def _commit(self, readings: list[reading.Reading]) -> list[reading.Reading]:
        """Mask and store the readings in one transaction, and return them as they were stored."""
        results = []
        with self.store.transaction():
            forgotten, remasker = Tombstones(self.store), remasking.Remasker(self.store)
            for raw in readings:
                results.append(result := self._masked_and_named(raw, remasker))
                if masking.keep_forgotten(self.store, raw.batches, result.batches, forgotten):
                    forgotten = Tombstones(self.store)
                self._store(result, forgotten)
            remasker.finish(self.env)
        return results

    def _masked_and_named(self, raw: reading.Reading, remasker: remasking.Remasker) -> reading.Reading:
        masked, secrets = masking.masked(self.store, raw)
        if (named := self.namer.named(masked)) is not masked:
            masked, secrets = masking.masked(self.store, named)
        for session, values in secrets.items():
            remasker.hide(session, values)
        return masked

    def _store(self, result: reading.Reading, forgotten: Tombstones) -> None:
        for batch in result.batches:
            if not is_excluded(batch.cwd, self.exclusions):
                if self.catalogs and batch.messages and archive.is_empty(self.store, batch.session):
                    # The catalog may have named this session before it had any words.
                    cursors.drop(self.store, [file.path for file in self.catalogs])
                self.turns[batch.session] += archiving.add(self.store, batch, forgotten)
        if result.catalog:
            archiving.apply_catalog(self.store, result.catalog, forgotten)
        if result.cursor:
            cursors.save(self.store, result.cursor)
        self._report(result)

    def _report(self, result: reading.Reading) -> None:
        path = result.task.file.path
        new = cursors.note_skipped(self.store, path, result.skipped, result.from_start, stamp(self.env.now))
        self.skipped += len(new)
        for entry in new[:_WARNINGS_A_FILE]:
            self.progress.warn(f"[WARN-E01] {describe(entry)}")
        if len(new) > _WARNINGS_A_FILE:
            more = tr("还有更多行被跳过，详见 convkb doctor", "has more skipped lines; see convkb doctor")
            self.progress.warn(f"[WARN-E01] {path} {more}")


def _unread_bytes(task: reading.Task) -> int:
    is_resumed = task.cursor is not None and task.cursor.fingerprint != cursors.UNTRUSTED
    return max(0, task.file.size - (task.cursor.byte_offset if task.cursor and is_resumed else 0))
