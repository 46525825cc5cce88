"""What only a week or a range has: change, anomalies and questions to think over."""

import re
from collections import defaultdict
from collections.abc import Iterator
from datetime import timedelta
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from convkb.kinds import Basis
from convkb.language import tr
from convkb.pages.diary.material import Material
from convkb.store import cursors, messages, sessions, tool_calls
from convkb.store.connection import Store
from convkb.store.cursors import Skipped
from convkb.store.messages import Message
from convkb.text.display import in_quotes, one_line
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
    """A line for each scheduled task that went wrong."""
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
    failures: defaultdict[str, list[Message]] = defaultdict(list)
    for prompt in _failed_runs(store, period):
        if material.covers(prompt.session):
            failures[re.sub(r"\d", "", prompt.text[:80])].append(prompt)  # a prompt often has the time in it
    skipped: defaultdict[str, list[Skipped]] = defaultdict(list)
    for line in cursors.skipped_between(store, *period.stamps):
        if not material.only or Path(line.path).is_relative_to(material.only):
            skipped[line.path].append(line)
    return Retrospect(
        before,
        [change for change in changes if change.before or change.now],
        [
            tr(
                "定时任务{}有 {} 次没跑成，最近一次在 {}", "The scheduled run {} did not succeed {} times, last at {}"
            ).format(
                in_quotes(one_line(runs[-1].text, 40)),
                len(runs),
                f"{local(runs[-1].sent_at, material.env.zone):%Y-%m-%d %H:%M}",
            )
            for runs in sorted(failures.values(), key=len, reverse=True)
        ],
        list(skipped.values()),
        list(islice(_questions(material), _MOST_QUESTIONS)),
    )


def _counts(material: Material) -> dict[str, int]:
    store, period = material.store, material.period
    active = [session for session in sessions.active_in(store, period) if material.covers(session.session)]
    if material.only:
        turns = [message.sent_at for entry in material.sessions for message in entry.messages if message.is_own]
    else:  # the period before is then never read in full
        turns = messages.own_turn_times(store, period)
    return {
        tr("有对话的天数", "Active days"): len({local(turn, period.start.tzinfo).date() for turn in turns}),
        tr("对话", "Conversations"): len(active),
        tr("你的发言", "Your turns"): len(turns),
    }


def _failed_runs(store: Store, period: Period) -> list[Message]:
    """A run failed when it got no reply, or when the last thing that it tried did."""
    by_session: defaultdict[int, list[Message]] = defaultdict(list)
    for prompt in messages.scheduled_within(store, period):
        by_session[prompt.session_id].append(prompt)
    failed = []
    for session_id, prompts in by_session.items():
        calls = tool_calls.of_session(store, session_id, period)
        for prompt, end in zip(prompts, [*(later.sent_at for later in prompts[1:]), "~"], strict=True):
            tried = [call for call in calls if prompt.sent_at <= call.called_at < end]
            replies = (m for m in messages.after(store, prompt, 1) if m.role == "assistant" and m.sent_at < end)
            if tried[-1].outcome == "failed" if tried else not any(replies):
                failed.append(prompt)
    return failed


def _questions(material: Material) -> Iterator[str]:
    """Questions to think over, asked only where something checked keeps costing the person time."""
    for problem in material.problems:
        if problem.basis != Basis.GUESS and problem.is_open and (times := problem.frequency) > 1:
            title = one_line(problem.title, 60)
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
