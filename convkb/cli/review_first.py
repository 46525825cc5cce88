"""Reviewing while the person waits at a terminal."""

import sys

from convkb.cli.output import warn
from convkb.config.environment import Environment
from convkb.ingest.progress import Progress
from convkb.language import tr
from convkb.store.connection import Store
from convkb.store.lock import Busy
from convkb.text.times import Period

_BATCHES_WAITED_FOR = 2


class ReviewProgress(Progress):
    """A line for each batch, since one takes too long for a bar to be seen moving."""

    def step(self, label: str, done: int, total: int) -> None:
        warn(tr(f"{label}（{done}/{total} 轮）…按 Ctrl+C 可以停下。", f"{label} ({done}/{total})… Ctrl+C stops it."))


def review_first(store: Store, env: Environment, period: Period, as_json: bool) -> bool:
    """Review the period before answering, if that is agreed and quick. Return whether the store may have changed."""
    if as_json or not env.settings["review.auto"] or not (store.is_writable and sys.stderr and sys.stderr.isatty()):
        return False
    from convkb.review import running
    from convkb.review.reviewers import agreed_duties

    # A reviewer that has failed today would make every question wait for nothing.
    today, duties = Period.last_days(1, env.now), []
    for duty in agreed_duties(env):
        if not ((failure := running.last_failure(store, duty.reviewer)) and today.holds(failure.at)):
            duties.append(duty)
    try:
        # Another writer is not waited for.
        with store.locked(0):
            if not 0 < running.batches_needed(store, env, period, duties) <= _BATCHES_WAITED_FOR:
                return False
        for error in running.review_period(store, env, period, ReviewProgress(), duties, _BATCHES_WAITED_FOR).failures:
            warn(error)
    except (KeyboardInterrupt, Busy):
        warn(tr("没整理完，先照现有的内容回答。", "The review is unfinished; this answers from what there is."))
    return True
