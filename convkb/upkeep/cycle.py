"""The whole round of upkeep, in one process. It writes views and snapshots, and never an assistant's memory."""

import json
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from functools import partial

from convkb.assistant.setup.installed import update_notices
from convkb.config.environment import Environment
from convkb.failures import explain
from convkb.hosts.programs import run_program
from convkb.ingest.progress import Progress
from convkb.ingest.run import ingest
from convkb.knowledge import strategies
from convkb.memory import audit, skills
from convkb.memory.proposals import proposals
from convkb.pages.dashboard.file import write_dashboard
from convkb.pages.life_pages import write_life_pages
from convkb.pages.profile_pages import write_profile_pages
from convkb.pages.remaking import remake_if_owed
from convkb.pages.reporting import refresh_notes, report
from convkb.pages.skill_drafts import draft_skills
from convkb.pages.writing import Written
from convkb.profile.suggestions import suggestions
from convkb.review.running import review_backlog
from convkb.store import lock, state
from convkb.store.connection import Store
from convkb.text.times import Period, stamp
from convkb.upkeep import owed_reports
from convkb.upkeep.backup import rotate_snapshots
from convkb.upkeep.cycle_digest import Digest, Entry, Failure
from convkb.upkeep.cycle_times import LAST_CYCLE

_SYNC_SECONDS = 1800
_STRATEGIES_TOLD = "strategies told"


def cycle(store: Store, env: Environment, progress: Progress, quick: bool = False) -> Digest:
    """Run each step and return what changed. `quick` skips the slow ones, and does not count as the night's run."""
    if quick:
        return _Cycle(store, env, progress).run(quick)
    # Not the store's lock: a model or a sync can take minutes, and questions must be answered meanwhile.
    with lock.alone(env.home / "cycle.lock"):
        return _Cycle(store, env, progress).run(quick)


class _Cycle:
    def __init__(self, store: Store, env: Environment, progress: Progress) -> None:
        self._store, self._env, self._progress = store, env, progress
        self._digest = Digest(stamp(env.now))

    def run(self, quick: bool) -> Digest:
        steps: dict[str, Callable[[], object]] = {
            "ingest": partial(ingest, self._store, self._env, self._progress),
            "review": self._review,
            "strategies": self._strategies,
            "reports": self._reports,
            "notes": partial(self._pages, refresh_notes),
            "profile": partial(self._pages, write_profile_pages),
            "suggestions": self._suggestions,
            "drafts": self._drafts,
            "proposals": self._proposals,
            "life": partial(self._pages, write_life_pages),
            "dashboard": self._dashboard,
            "snapshot": self._snapshot,
            "sync": self._sync,
        }
        for name, step in steps.items():
            if not (quick and name in ("review", "strategies", "dashboard", "snapshot", "sync")):
                with self._step(name):
                    step()
        with self._step("digest"):
            pending = (
                strategy for strategy in strategies.current(self._store, self._env) if strategy.status == "pending"
            )
            self._digest.pending_strategies = [Entry(strategy.id, strategy.text) for strategy in pending]
        if not quick:
            with self._step("digest"), self._store.transaction():
                failed = [failure._asdict() for failure in self._digest.failed]
                state.put(self._store, LAST_CYCLE, json.dumps({"at": self._digest.at, "failed": failed}))
        return self._digest

    @contextmanager
    def _step(self, name: str) -> Iterator[None]:
        try:
            yield
        except Exception as error:
            if (failure := Failure(name, explain(error))) not in self._digest.failed:
                self._digest.failed.append(failure)

    def _review(self) -> None:
        done = review_backlog(self._store, self._env, self._progress)
        self._digest.model_notes = done.items
        self._digest.failed += [Failure("review", error) for error in done.failures]

    def _strategies(self) -> None:
        """Note the strategies whose status the last runs have not told yet."""
        store, told = self._store, state.get_list(self._store, _STRATEGIES_TOLD)
        found = {f"{each.id} {each.status}": each for each in strategies.everything(store, self._env)}
        news = [name for name, each in found.items() if name not in told and each.change not in ("accept", "dismiss")]
        news = news[: self._env.settings["evolution.max_strategy_drift_per_cycle"]]
        self._digest.strategy_changes = [found[name] for name in news]
        with store.transaction():
            state.put_list(store, _STRATEGIES_TOLD, [name for name in found if name in (*told, *news)])

    def _reports(self) -> None:
        self._digest.notices += remake_if_owed(self._store, self._env)
        self._digest.new_messages = owed_reports.take_in_arrivals(self._store, self._env)
        for period in owed_reports.due_reports(self._store, self._env):
            with self._step("reports"):  # one that fails stays owed, and the rest are written
                self._report(period)

    def _report(self, period: Period) -> None:
        made = report(self._store, self._env, period)
        self._digest.reports += [file.path for file in made.written if file.changed and file.path == made.path]
        self._take_note(file for file in made.written if file.path.parent == self._env.notes and file.path != made.path)
        self._digest.notices += [notice for notice in made.warnings if notice not in self._digest.notices]
        owed_reports.settle(self._store, self._env, period)

    def _pages(self, write: Callable[[Store, Environment], list[Written]]) -> None:
        self._take_note(write(self._store, self._env))

    def _take_note(self, written: Iterable[Written]) -> None:
        for file in written:
            if file.changed and file.path not in self._digest.pages:
                self._digest.pages.append(file.path)
            if file.notice and file.notice not in self._digest.notices:
                self._digest.notices.append(file.notice)

    def _suggestions(self) -> None:
        found = suggestions(self._store, self._env)
        self._digest.suggestions = [Entry(each.id, f"{each.text} → {each.advice}") for each in found]

    def _drafts(self) -> None:
        for draft in draft_skills(self._store, self._env):
            if not skills.is_installed(self._store, self._env, draft.path):
                self._digest.drafts.append(Entry(draft.name, draft.title))

    def _proposals(self) -> None:
        self._digest.proposals = [Entry(each.id, each.text) for each in proposals(self._store, self._env)]
        self._digest.notices += update_notices(self._env)
        if days := audit.overdue_days(self._store, self._env):
            self._digest.notices.append(audit.overdue_notice(days) + audit.review_advice())

    def _dashboard(self) -> None:
        if self._env.settings["cycle.dashboard"]:
            self._digest.dashboard = write_dashboard(self._store, self._env)

    def _snapshot(self) -> None:
        self._digest.snapshot = rotate_snapshots(self._store, self._env)

    def _sync(self) -> None:
        if command := self._env.settings["cycle.sync_command"]:
            # There is no shell to expand ~.
            words = [str(self._env.path(word)) if word.startswith(("~/", "~\\")) else word for word in command]
            run_program(self._env, words, seconds=_SYNC_SECONDS).checked()
            self._digest.synced = True
