"""Checking a reviewer's answer and storing it: all or nothing, and safe to repeat."""

import json
from collections.abc import Iterator
from typing import NamedTuple, TypeVar

import msgspec

from convkb.config.environment import Environment
from convkb.errors import BadInput, ConvkbError
from convkb.ingest.deriving import conclude
from convkb.judge.criteria import Criteria
from convkb.judge.own_words import place_of_quote, rests_on_own_words
from convkb.kinds import HURTING, RULES, kind_named
from convkb.knowledge.identify import identify
from convkb.knowledge.work import Work
from convkb.language import tr
from convkb.mining import reviewed
from convkb.review.answers import Answer, refusal
from convkb.review.batches import token_of
from convkb.store import exchanges, messages, reviews
from convkb.store.connection import Store
from convkb.store.exchanges import Exchange
from convkb.store.insights import Insight
from convkb.store.matters import Matter
from convkb.store.reviews import Judgement, Review
from convkb.store.rules import Rule
from convkb.store.verdicts import MOMENT_DAYS
from convkb.text import keys
from convkb.text.display import one_line
from convkb.text.secrets import mask
from convkb.text.times import Period, local, shifted, stamp

_FAULTS_TOLD = 8
_Entry = TypeVar("_Entry")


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

    @property
    def summary(self) -> str:
        counts = len(self.troubles), len(self.rules), len(self.work)
        lines = [
            tr(
                "[convkb] 已记下 {} 个问题、{} 条规矩、{} 项工作。",
                "[convkb] Kept {} troubles, {} rules and {} pieces of work.",
            ).format(*counts)
        ]
        lines += (tr(f"收回了：{line}", f"Withdrawn: {line}") for line in self.withdrawn)
        lines += (
            tr(
                f"“{line}”在用户的原话里找不到依据。请问用户，认可的话运行 convkb mark {short} accept",
                f"“{line}” does not rest on the person's words. If they agree, run convkb mark {short} accept",
            )
            for short, line in zip(map(keys.short, self.doubted), self.doubted_lines, strict=True)
        )
        left = self.remaining
        lines.append(
            tr(
                f"还有 {left} 轮，请用刚才取这一批的命令再取一批。",
                f"{left} exchanges remain; ask for a batch again as before.",
            )
            if left
            else tr("都整理完了。", "Nothing remains.")
        )
        return "\n".join(lines)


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
        reading = _Reading(store, env, key, [held[message] for message in issued.replies])
        judgements = list(reading.judgements(answer))
        if reading.faults and not is_repeated:
            raise refusal(list(dict.fromkeys(reading.faults))[:_FAULTS_TOLD])
        if not is_repeated:
            # Later than every earlier review of these exchanges, whatever the clock said then.
            at = max([stamp(env.now), *(shifted(then, MOMENT_DAYS) for _, then in reviews.history_of(store, held))])
            review = Review(key, issued.token, reviewer, at, answer.insights is not None)
            reviews.add(store, review, issued.replies, judgements)
            reviewed.take_effect(store, Criteria.of(env), env.zone, [exchange.id for exchange in held.values()])
            conclude(store, env)
        (start, end), apps, _ = json.loads(issued.scope)
        remaining = exchanges.unreviewed(store, Period(local(start, env.zone), local(end, env.zone)), apps)
    ids = reading.ids
    doubted = {j.item: j.text for j in judgements if j.kind == "rule" and j.state == reviewed.DOUBTED}
    return Submitted(
        key, ids["troubles"], ids["rules"], ids["work"], [*doubted], [*doubted.values()], reading.withdrawn, remaining
    )


class _Reading:
    """Turns an answer into judgements, and notes every fault in it so that all can be mended at once."""

    def __init__(self, store: Store, env: Environment, review: str, batch: list[Exchange]) -> None:
        self._store, self._review, self._batch = store, review, batch
        self._kinds = [kind for kind in Criteria.of(env).kinds if kind not in ("resolved", *HURTING)]
        self._where = ""
        self._scopes: dict[str, str] = {}
        self.withdrawn: list[str] = []
        self.faults: list[str] = []
        self.ids: dict[str, list[str]] = {"troubles": [], "rules": [], "work": []}

    def judgements(self, answer: Answer) -> Iterator[Judgement]:
        for self._where, trouble in _numbered("troubles", answer.troubles):
            item, title = self._item("troubles", "trouble", keys.RECURRING, trouble.id, trouble.title)
            turns = self._turns(trouble.turns)
            yield from (Judgement(x.key, self._review, item, "trouble", title, trouble.status) for x in turns)
            for fixed in self._turns([trouble.fix] if trouble.fix is not None else []):
                yield Judgement(fixed.key, self._review, item, "fix")
            is_minor = self._was_minor(item) if trouble.minor is None else trouble.minor
            yield from (Judgement(x.key, self._review, item, "minor") for x in turns if is_minor)
            if trouble.same_as and turns:
                yield Judgement(turns[0].key, self._review, item, "same", "", self._known(trouble.same_as, Matter)[0])
        for self._where, rule in _numbered("rules", answer.rules):
            item, line = self._item("rules", "rule", keys.RULE, rule.id, rule.text)
            turns = self._turns(rule.turns)
            # A known line that is only said again needs no new support, but new wording does.
            is_known = bool(rule.id) and line == self._known(rule.id or "", Rule)[1]
            scope = rule.scope or self._scopes.get(item, "user")
            if not self._is_own("" if is_known else line, turns):
                scope = reviewed.DOUBTED
            yield from (Judgement(x.key, self._review, item, "rule", line, scope) for x in turns)
        for self._where, work in _numbered("work", answer.work):
            item, line = self._item("work", "work", keys.WORK, work.id, work.text)
            yield from (Judgement(x.key, self._review, item, "work", line, work.state) for x in self._turns(work.turns))
        for kind, sort, listed in (("withdrawn", Rule, answer.withdrawn), ("finished", Insight, answer.finished)):
            for self._where, ended in _numbered(kind, listed):
                item, line = self._known(ended.id, sort)
                self.withdrawn += [line] * (sort is Rule)
                yield from (Judgement(x.key, self._review, item, kind) for x in self._turns([ended.turn]))
        for self._where, insight in _numbered("insights", answer.insights or []):
            kind = kind_named(insight.kind) or insight.kind
            if kind not in self._kinds or kind in RULES[1:]:
                self._fault(tr("kind 请用 decision、todo、lesson 或 idea。", "kind is decision, todo, lesson or idea."))
            for exchange in self._turns([insight.turn]):
                item, quote = (
                    keys.make_key(keys.INSIGHT, self._review, self._where),
                    self._quote(insight.quote, exchange),
                )
                yield Judgement(exchange.key, self._review, item, "insight", _cleaned(insight.text or ""), kind, quote)

    def _was_minor(self, item: str) -> bool:
        said = reviews.on_items(self._store, item)
        return any(each.kind == "minor" and each.review == said[-1].review for each in said)

    def _fault(self, advice: str) -> None:
        self.faults.append(f"{self._where}: {advice}")

    def _turns(self, numbers: list[int]) -> list[Exchange]:
        last = len(self._batch)
        for number in (number for number in numbers if not 1 <= number <= last):
            self._fault(tr(f"没有第 {number} 轮，编号是 1 到 {last}。", f"there is no turn {number}; use 1 to {last}."))
        return [self._batch[number - 1] for number in dict.fromkeys(numbers) if 1 <= number <= last]

    def _item(self, listed: str, kind: str, letter: str, given_id: str | None, given_text: str) -> tuple[str, str]:
        """Its key and wording. The very words of a known item mean that item."""
        text = _cleaned(given_text)
        if given_id:
            key, known_text = self._known(given_id, {"trouble": Matter, "rule": Rule, "work": Work}[kind])
            text = text or known_text
        else:
            worded = reviews.item_worded(self._store, kind, text) if kind != "work" else None
            key = worded or keys.make_key(letter, self._review, text)
            if not text:
                self._fault(tr("新的一条要写 title 或 text。", "a new item needs its title or text."))
        self.ids[listed].append(key)
        return key, text

    def _known(self, given: str, sort: type) -> tuple[str, str]:
        try:
            found = identify(self._store, given)
        except ConvkbError:
            found = None
        if isinstance(found, Matter) and sort is Matter and found.kind == "pain":
            return found.key, found.title
        if isinstance(found, Rule) and sort is Rule:
            self._scopes[found.key] = found.scope
            return found.key, found.line
        if isinstance(found, Work) and sort is Work:
            return found.key, found.line
        if isinstance(found, Insight) and sort is Insight and found.kind == "todo":
            return found.key, found.quote
        shown = one_line(given, 20)
        self._fault(
            tr(
                f"{shown} 不是这一类已知条目的 id。请从“已知”里照抄；新的一条不要写 id。",
                f"{shown} is no known item of this sort. Copy an id from the known ones, or give none for a new item.",
            )
        )
        return given, ""

    def _quote(self, quote: str, exchange: Exchange) -> str:
        said = messages.by_id(self._store, [exchange.id])[exchange.id].text
        if span := place_of_quote(quote.replace("‹", "<").replace("›", ">").strip("…"), said):
            return said[slice(*span)]
        shown = one_line(quote, 30)
        self._fault(
            tr(
                f"用户在这一轮没说过「{shown}」。quote 要照抄连续的一段，不含省略号。",
                f"the person does not say “{shown}” in that turn. Copy one unbroken stretch, with no ellipsis.",
            )
        )
        return ""

    def _is_own(self, line: str, turns: list[Exchange]) -> bool:
        found = messages.by_id(self._store, (id_ for x in turns for id_ in (x.id, x.answer) if id_)).values()
        typed = [message.text for message in found if message.role == "user" and message.origin == "typed"]
        return rests_on_own_words(line, typed, [message.text for message in found if message.text not in typed])


def _numbered(name: str, entries: list[_Entry]) -> Iterator[tuple[str, _Entry]]:
    return ((f"{name}[{place}]", entry) for place, entry in enumerate(entries))


def _cleaned(text: str) -> str:
    return one_line(mask(text), 400)
