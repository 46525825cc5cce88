"""Checking a reviewer's answer and storing it as entries: all or nothing, and safe to repeat."""

import json
from collections import Counter
from typing import NamedTuple

import msgspec

from convkb.config.environment import Environment
from convkb.errors import BadInput
from convkb.ingest.deriving import conclude
from convkb.kinds import Sort, State
from convkb.language import tr
from convkb.review.answers import Answer, refusal
from convkb.review.batches import token_of
from convkb.review.reading import Reading
from convkb.store import entries, exchanges, items, reviews
from convkb.store.connection import Store
from convkb.store.items import Item
from convkb.store.reviews import Review
from convkb.text import keys
from convkb.text.display import one_line
from convkb.text.times import MOMENT_DAYS, Period, local, shifted, stamp

_FAULTS_TOLD = 8


class Submitted(NamedTuple):
    review: str
    troubles: list[str]
    rules: list[str]
    """Like the troubles and the work, their ids in the order given."""
    work: list[str]
    doubted: list[str]
    """The rules that do not rest on the person's own words."""
    doubted_lines: list[str]
    withdrawn: list[str]
    """Their wording, so that a mistaken id shows."""
    remaining: int
    questions: list[str]
    """What only the person can settle."""
    total: str
    """What the whole period came to, once nothing remains."""

    @property
    def summary(self) -> str:
        kept = tr(
            "[convkb] 已记下 {} 个问题、{} 条规矩、{} 项工作。",
            "[convkb] Kept {} troubles, {} rules and {} pieces of work.",
        )
        more = tr(
            f"还有 {self.remaining} 轮，请用刚才取这一批的命令再取一批。",
            f"{self.remaining} exchanges remain; ask for a batch again as before.",
        )
        withdrawn = (tr(f"收回了：{line}", f"Withdrawn: {line}") for line in self.withdrawn)
        counts = len(self.troubles), len(self.rules), len(self.work)
        return "\n".join([kept.format(*counts), *withdrawn, *self.questions, self.total or more])


class Stale(BadInput):
    pass


def submit(store: Store, env: Environment, answer: Answer, reviewer: str = "assistant") -> Submitted:
    with store.transaction():
        issued = reviews.issued(store, token=answer.batch) if answer.batch else None
        key = keys.make_key(keys.REVIEW, msgspec.json.encode(answer).decode())
        is_repeated = reviews.exists(store, key)
        held = {exchange.key: exchange for exchange in exchanges.by_key(store, issued.replies if issued else ())}
        if (
            not issued
            or len(held) < len(issued.replies)
            or not (is_repeated or token_of(store, issued.replies) == issued.token)
        ):
            raise Stale(
                tr(
                    f"批次 {one_line(answer.batch, 20)} 不存在或已经过期（可能别处刚整理过），"
                    "这次什么都没记下。请重新取一批。",
                    f"The batch {one_line(answer.batch, 20)} is unknown or stale (it may just have been reviewed "
                    "elsewhere), so nothing was kept. Ask for the next batch.",
                )
            )
        reading = Reading(store, env, key, [held[message] for message in issued.replies])
        said = list(reading.entries(answer))
        if reading.faults and not is_repeated:
            raise refusal(list(dict.fromkeys(reading.faults))[:_FAULTS_TOLD])
        if not is_repeated:
            # Later than every earlier review of these exchanges, whatever the clock said then.
            earlier = (shifted(then, MOMENT_DAYS) for _, then in reviews.history_of(store, held))
            at = max([entries.next_moment(store, stamp(env.now)), *earlier])
            reviews.add(store, Review(key, issued.token, reviewer, at, answer.insights is not None), issued.replies)
            entries.add(store, (entry._replace(act=key, made_at=at) for entry in said))
            conclude(store, env)
        (start, end), apps, *_ = json.loads(issued.scope)
        return _outcome(store, key, reading, Period(local(start, env.zone), local(end, env.zone)), apps)


def _outcome(store: Store, review: str, reading: Reading, period: Period, apps: list[str]) -> Submitted:
    def now(listed: str) -> list[Item]:
        return [item for key in reading.keys[listed] for item in items.by_key(store, [key])]

    doubted = [rule for rule in now("rules") if rule.state == State.DOUBTED]
    remaining = exchanges.unreviewed(store, period, apps)
    return Submitted(
        review,
        [item.key for item in now("troubles")],
        [item.key for item in now("rules")],
        [item.key for item in now("work")],
        doubted=[rule.key for rule in doubted],
        doubted_lines=[rule.wording for rule in doubted],
        withdrawn=[rule.wording for rule in now("withdrawn") if rule.state == State.SUPERSEDED],
        remaining=remaining,
        questions=[question for rule in now("rules") + now("withdrawn") if (question := question_on(rule))],
        total="" if remaining else _total(store, period, apps),
    )


def question_on(rule: Item) -> str:
    """Return what an assistant should ask the person about a rule, if anything."""
    line, short = rule.wording, keys.short(rule.key)
    if rule.challenged_by:
        return tr(
            f"“{line}”是用户确认过的，所以没有收回。请问用户：不要了就运行 convkb mark {short} dismiss",
            f"The person accepted “{line}”, so it stays. If they want it gone, run convkb mark {short} dismiss",
        )
    return tr(
        f"“{line}”在用户的原话里找不到依据。请问用户，认可的话运行 convkb mark {short} accept",
        f"“{line}” does not rest on the person's words. If they agree, run convkb mark {short} accept",
    ) * (rule.state == State.DOUBTED)


def _total(store: Store, period: Period, apps: list[str]) -> str:
    found = items.of_sorts(store, tuple(Sort), period)
    found = [item for item in found if item.reviewed_at and any(not apps or x.source in apps for x in item.said)]
    counts = Counter(item.sort for item in found)
    unsolved = sum(item.sort == Sort.TROUBLE and item.is_open for item in found)
    return tr(
        "都整理完了。这段时间共有 {} 个问题（{} 个没了结）、{} 条规矩、{} 项工作、{} 个决定。",
        "Nothing remains. The period has {} troubles ({} unsettled), {} rules, {} pieces of work and {} decisions.",
    ).format(counts[Sort.TROUBLE], unsolved, counts[Sort.RULE], counts[Sort.WORK], counts[Sort.DECISION])
