"""What only a week or a range has: change, anomalies and questions to think over."""

from collections import defaultdict
from collections.abc import Iterator
from datetime import timedelta
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from convkb.kinds import Basis
from convkb.knowledge.automations import automations
from convkb.language import tr
from convkb.pages.diary.material import Material
from convkb.store import cursors, own_turns, sessions
from convkb.store.cursors import Skipped
from convkb.text.display import one_line
from convkb.text.times import Period, local

_MOST_QUESTIONS = 3


class Change(NamedTuple):
    label: str
    before: int
    now: int


class Retrospect(NamedTuple):
    before: Period
    changes: list[Change]
    failed_runs: list[str]
    """A line for each scheduled task that went wrong or stopped."""
    skipped: list[list[Skipped]]
    questions: list[str]


def retrospect(material: Material) -> Retrospect:
    store, period = material.store, material.period
    # A week that is still running is compared with the same days of the week before.
    shift = timedelta(days=period.days)
    before = Period.of_days(
        period.first_day - shift, max(material.last_day, period.first_day) - shift, material.env.zone
    )
    earlier = _counts(material.of_period(before))
    changes = [Change(label, earlier[label], count) for label, count in _counts(material).items()]
    tasks = automations(store, period, material.env.now)
    skipped: defaultdict[str, list[Skipped]] = defaultdict(list)
    for line in cursors.skipped_between(store, *period.stamps):
        if not material.only or Path(line.path).is_relative_to(material.only):
            skipped[line.path].append(line)
    return Retrospect(
        before,
        [change for change in changes if change.before or change.now],
        [task.warning for task in tasks if task.faults and material.covers(task.last.prompt.session)],
        list(skipped.values()),
        list(islice(_questions(material), _MOST_QUESTIONS)),
    )


def _counts(material: Material) -> dict[str, int]:
    store, period = material.store, material.period
    active = [session for session in sessions.active_in(store, period) if material.covers(session.session)]
    if material.only:
        turns = [message.sent_at for entry in material.sessions for message in entry.messages if message.is_own]
    else:  # the period before is then never read in full
        turns = own_turns.times(store, period)
    return {
        tr("有对话的天数", "Active days"): len({local(turn, period.start.tzinfo).date() for turn in turns}),
        tr("对话", "Conversations"): len(active),
        tr("你的发言", "Your turns"): len(turns),
    }


def _questions(material: Material) -> Iterator[str]:
    """Questions to think over, asked only where something checked keeps costing the person time."""
    for trouble in material.problems:
        if trouble.basis != Basis.GUESS and trouble.is_open and (times := trouble.frequency) > 1:
            title = one_line(trouble.title, 60)
            yield tr(
                f"「{title}」出现了 {times} 次还没了结。继续修，还是换个做法？",
                f"“{title}” has come up {times} times with no end. Keep fixing it, or go another way?",
            )
    for rule in material.repeated:
        if rule.basis != Basis.GUESS:
            title = one_line(rule.title, 60)
            yield tr(
                f"「{title}」{rule.remark}。怎样才不用再说？", f"“{title}”: {rule.remark}. What would make it stick?"
            )
