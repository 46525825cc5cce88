"""Having reviewers review, a batch at a time and within the day's budget."""

import json
import re
from bisect import bisect_left, bisect_right
from dataclasses import dataclass, field
from datetime import timedelta
from math import ceil
from typing import Any, NamedTuple

from convkb.config.environment import Environment
from convkb.errors import BadInput, ConvkbError
from convkb.hosts.descriptions import IN_REVIEW
from convkb.ingest.progress import Progress
from convkb.language import tr
from convkb.review.answers import answer_in
from convkb.review.batches import MOST_EXCHANGES, Batch, next_batch, smallest_batch
from convkb.review.model_server import Unusable
from convkb.review.reviewers import Duty, Reviewer, agreed_duties
from convkb.review.submitting import Stale, Submitted, submit
from convkb.store import exchanges, lock, state
from convkb.store.connection import Store
from convkb.text.periods import parse_when
from convkb.text.times import Period, stamp

# It stands on a command line, where Windows spoils line breaks and most punctuation.
SYSTEM_PROMPT = "You review excerpts of past conversations. Follow the instructions above them and answer only in JSON."
RECENT_DAYS = 14
_SPENT, _FAILED = "review spent", "review failed: "
_SHARE_FOR_HISTORY = 0.75
"""Older history stops at this share of the budget, so that what is said later that day can still be reviewed."""
_SURELY_HURTS, _PLAINLY_TROUBLED = 0.8, 3
"""A batch is plainly troubled when this many of its exchanges, or half of them, are guessed so surely to be."""


@dataclass
class Reviewed:
    exchanges: int = 0
    items: int = 0
    failures: list[str] = field(default_factory=list)
    """Why a reviewer stopped. What it had done by then is kept, and its last batch stays unreviewed."""
    is_over_budget: bool = False


class Failure(NamedTuple):
    at: str
    error: str


def review_period(
    store: Store, env: Environment, period: Period, progress: Progress, duties: list[Duty], most_batches: int = -1
) -> Reviewed:
    """Review a period in the order in which it was said, and return what was done."""
    return _Run(store, env, progress, duties).through(period, most_batches)


def review_backlog(store: Store, env: Environment, progress: Progress) -> Reviewed:
    """Review the newest days first and then older history, as far as the person has agreed. Return what was done."""
    period = parse_when(["all"], env.now) if env.settings["review.auto"] else Period.last_days(RECENT_DAYS, env.now)
    return _Run(store, env, progress, agreed_duties(env), newest_first=True).through(period)


def batches_needed(store: Store, env: Environment, period: Period, duties: list[Duty]) -> int:
    """Return about how many batches the period would take."""
    firsts = (next_batch(store, env, period, apps, reviewer.batch_size) for reviewer, apps in duties)
    return sum(1 + ceil(batch.remaining / len(batch.excerpts)) for batch in firsts if batch)


def request_for(batch: Batch) -> str:
    """Return what a reviewer is given after the system prompt."""
    return batch.text(tr("只回答这个 JSON。", "Answer with that JSON only."))


def spent_today(store: Store, env: Environment) -> int:
    """Return how many characters were sent to reviewers today."""
    spent: int = json.loads(state.get(store, _SPENT) or "{}").get(str(env.now.date()), 0)
    return spent


def last_failure(store: Store, reviewer: Reviewer) -> Failure | None:
    """Return why the reviewer stopped, unless it has answered well since."""
    stored = state.get_list(store, _FAILED + reviewer.name)
    return Failure(*stored) if stored else None


def object_in(reply: str) -> dict[str, Any]:
    """Return the last JSON object that is an answer. Thinking and code fences may stand around it."""
    decoder, reply = json.JSONDecoder(), re.sub(r"(?s)^.*</think>", "", reply)
    for start in reversed([found.start() for found in re.finditer(r'\{\s*"', reply)]):
        try:
            found: dict[str, Any] = decoder.raw_decode(reply, start)[0]
        except (ValueError, RecursionError):
            continue
        if "batch" in found or "troubles" in found:
            return found
    raise BadInput(tr("回答里没有要求的 JSON。", "The answer holds no JSON of the form that was asked for."))


class _OverBudget(Exception):
    pass


class _Run:
    def __init__(
        self, store: Store, env: Environment, progress: Progress, duties: list[Duty], newest_first: bool = False
    ) -> None:
        self._store, self._env, self._progress, self._newest_first = store, env, progress, newest_first
        # A program that convkb started may start convkb through a hook, which must not start the program again.
        self._duties = [] if env.variables.get(IN_REVIEW) else list(duties)
        self._budget: int = env.settings["review.daily_characters"]
        self._sizes = {reviewer.name: min(reviewer.batch_size, self._budget) for reviewer, _ in duties}
        self._done = Reviewed()

    def through(self, period: Period, most_batches: int = -1) -> Reviewed:
        total = sum(exchanges.unreviewed(self._store, period, duty.apps) for duty in self._duties)
        if not total:
            return self._done
        # Not the store's lock: an answer can take minutes, and other commands must go on meanwhile.
        with lock.alone(self._env.home / "review.lock"):
            try:
                while most_batches and self._duties:
                    duty = min(self._duties, key=lambda each: self._days_to_newest(period, each))
                    if not (batch := self._next_batch(period, duty)):
                        self._duties.remove(duty)
                        continue
                    most_batches -= 1
                    label = tr("{} 正在整理对话", "{} is reviewing").format(duty.reviewer.label)
                    self._progress.step(label, self._done.exchanges, total)
                    self._review(period, duty, batch)
            except _OverBudget:
                self._done.is_over_budget = True
            finally:
                self._progress.finish()
        return self._done

    def _review(self, period: Period, duty: Duty, batch: Batch) -> None:
        name = duty.reviewer.name
        is_history = self._newest_first and self._days_to_newest(period, duty) > RECENT_DAYS
        try:
            stored = self._answered(duty.reviewer, batch, self._budget * (_SHARE_FOR_HISTORY if is_history else 1))
        except Stale:
            return  # An assistant was faster.
        except (ConvkbError, OSError) as error:
            if isinstance(error, Unusable) and self._sizes[name] > smallest_batch():
                self._sizes[name] = max(smallest_batch(), self._sizes[name] // 2)  # This leaves more room to think.
                return
            self._duties.remove(duty)
            self._done.failures.append(str(error))
            self._remember(_FAILED + name, Failure(stamp(self._env.now), str(error)))
            return
        self._remember(_FAILED + name, [])
        self._done.exchanges += len(batch.excerpts)
        self._done.items += len(stored.troubles) + len(stored.rules) + len(stored.work)

    def _answered(self, reviewer: Reviewer, batch: Batch, budget: float) -> Submitted:
        """Store the reviewer's answer. It is told once of a refusal, and once that it may have overlooked troubles."""
        remark, was_refused, may_be_doubted = "", False, _is_plainly_troubled(batch)
        while True:
            reply = self._ask(reviewer, request_for(batch) + remark, budget)
            try:
                found = object_in(reply)
                if may_be_doubted and not found.get("troubles"):
                    may_be_doubted = False
                    remark = tr(
                        "\n\n[convkb] 上次的回答一个问题也没写，但用户像是碰到了麻烦。请再读一遍；确实没有就留空。",
                        "\n\n[convkb] The last answer had no trouble, yet the person seems to have had some. "
                        "Read it again, and leave them out only if there are none.",
                    )
                    continue
                return submit(self._store, self._env, answer_in(found | {"batch": batch.token}), "model")
            except Stale:
                raise
            except BadInput as error:
                if was_refused:
                    # The refusal may quote the conversation, so it is not what gets remembered.
                    cause = tr("两次回答都不是合格的 JSON", "neither of two answers was JSON of the right form")
                    raise reviewer.unusable(cause) from error
                was_refused = True
                remark = tr("\n\n[convkb] 上次的回答：{}\n{}", "\n\n[convkb] The last answer: {}\n{}")
                remark = remark.format(reply[-2000:], error)

    def _ask(self, reviewer: Reviewer, text: str, budget: float) -> str:
        spent = spent_today(self._store, self._env) + len(SYSTEM_PROMPT) + len(text)
        if spent > budget:
            raise _OverBudget
        # It is counted first, since a call that fails or is cut short has been sent all the same.
        self._remember(_SPENT, {str(self._env.now.date()): spent})
        return reviewer.ask(SYSTEM_PROMPT, text)

    def _remember(self, name: str, value: object) -> None:
        with self._store.transaction():
            state.put(self._store, name, json.dumps(value))

    def _next_batch(self, period: Period, duty: Duty) -> Batch | None:
        """Return the period's first batch or, newest first, as many of its last days as fit one batch."""
        size, most = self._sizes[duty.reviewer.name], MOST_EXCHANGES
        if not self._newest_first:
            return next_batch(self._store, self._env, period, duty.apps, size)
        fewest_days, spans = self._days_to_newest(period, duty), range(1, period.days + 1)
        while True:
            days = max(fewest_days, bisect_right(spans, most, key=lambda days: self._waiting(period, days, duty)))
            batch = next_batch(self._store, self._env, _end_of(period, days), duty.apps, size)
            if not batch or not batch.remaining or days == fewest_days:
                return batch
            most = min(most - 1, len(batch.excerpts))

    def _days_to_newest(self, period: Period, duty: Duty) -> int:
        """Return how many of the period's last days it takes to reach an exchange that awaits this reviewer."""
        return 1 + bisect_left(range(1, period.days + 1), 1, key=lambda days: self._waiting(period, days, duty))

    def _waiting(self, period: Period, days: int, duty: Duty) -> int:
        return exchanges.unreviewed(self._store, _end_of(period, days), duty.apps)


def _end_of(period: Period, days: int) -> Period:
    return period._replace(start=max(period.start, period.end - timedelta(days=days)))


def _is_plainly_troubled(batch: Batch) -> bool:
    hurting = sum(excerpt.exchange.hurt >= _SURELY_HURTS for excerpt in batch.excerpts)
    return hurting >= min(_PLAINLY_TROUBLED, len(batch.excerpts) / 2)
