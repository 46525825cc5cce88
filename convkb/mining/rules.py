"""Working out the rules: which statements are one rule, and which later words ended it.

The history is gone through in order, from the first moment that changed. What stood before it is read back.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from datetime import tzinfo
from functools import cached_property
from itertools import compress

from convkb.judge import lasting, withdrawals
from convkb.judge.comparing import Index, contradicts, says
from convkb.judge.criteria import Criteria
from convkb.judge.lasting import Statement
from convkb.kinds import RULES, Basis, RuleState
from convkb.store import exchanges, insight_updates, insights, messages, notes, promotions, reviews, rules, state
from convkb.store import verdicts as marks
from convkb.store.connection import Store
from convkb.store.insights import Insight
from convkb.store.rules import Rule, Saying
from convkb.store.verdicts import Standing, Verdict
from convkb.text import keys, similarity
from convkb.text.fold import fold
from convkb.text.times import local

_STATEMENTS_READ, _RETRACTIONS_READ = 2000, 2000
"""One pass reaches back this far for guesses, which is years. What was reviewed, noted or marked has no limit."""
_ONLY_REPEATS = 0.8


@dataclass(eq=False)
class _Draft:
    said: list[Statement]
    item: str | None = None
    ended_at: str = ""
    ended_by: int | None = None
    twins: list[Insight] = field(default_factory=list)

    @property
    def last(self) -> Insight:
        return self.said[-1].insight

    @cached_property
    def telling(self) -> Statement:
        """The latest of its most explicit wordings."""
        return min(reversed(self.said), key=lambda statement: (not statement.insight.item, statement.is_passing))

    @cached_property
    def scope(self) -> str:
        return lasting.scope_of(self.telling, [statement.insight for statement in self.said])

    @cached_property
    def standing(self) -> withdrawals.RuleInForce:
        last = self.last
        project = last.project if self.scope == "workspace" else None
        return withdrawals.RuleInForce(fold(self.telling.line), last.message_id, last.said_at, project)

    def add(self, statement: Statement) -> None:
        self.said.append(statement)
        for name in ("telling", "scope", "standing"):
            vars(self).pop(name, None)

    def stood_at(self, moment: str) -> bool:
        return self.said[0].insight.said_at < moment and not self.ended_at

    def end(self, moment: str, message_id: int | None) -> None:
        self.ended_at, self.ended_by = moment, message_id


def refresh(store: Store, criteria: Criteria, zone: tzinfo | None) -> None:
    """Inside the caller's transaction."""
    since = state.get(store, state.RULES_OWED)
    if since is None:
        return
    if rules.may_have_revived(store, since):
        since = ""
    drafts = _History(store, criteria, zone, since).drafts()
    judge = _Judge(store, zone, drafts)
    made = {rule.key: (rule, draft) for draft in drafts for rule in [judge.rule(draft)]}
    said = [Saying(s.insight.key, key, s.line, s.reason) for key, (_, draft) in made.items() for s in draft.said]
    said += (Saying(twin.key, key) for key, (_, draft) in made.items() for twin in draft.twins)
    insight_updates.settle(store, rules.replace(store, [rule for rule, _ in made.values()], said))


def _stored_drafts(store: Store, before: str) -> list[_Draft]:
    """The rules as they stood just before that moment."""
    sayings, drafts = {saying.insight_key: saying for saying in rules.sayings(store)}, dict[str, _Draft]()
    for insight in insights.in_rules_before(store, before):
        saying = sayings[insight.key]
        draft = drafts.setdefault(saying.rule, _Draft([]))
        if saying.line is None:
            draft.twins.append(insight)
        else:
            draft.add(Statement(insight, saying.line, saying.reason or ""))
            if insight.kind in RULES and not insight.item:
                draft.twins.append(insight)
            draft.item = draft.item or insight.item
    for key, moment, message_id in rules.endings(store, before):
        if key in drafts:
            drafts[key].end(moment, message_id)
    return [draft for draft in drafts.values() if draft.said]


class _History:
    """Goes through statements and retractions in the order in which they were said."""

    def __init__(self, store: Store, criteria: Criteria, zone: tzinfo | None, since: str) -> None:
        self._store, self._zone, self._since = store, zone, since
        self._vouched = set(insights.vouched_for(store, since, lasting.KINDS + lasting.CORRECTIONS))
        latest = (insights.latest_from(store, since, k, _STATEMENTS_READ) for k in (lasting.KINDS, lasting.CORRECTIONS))
        self._found = found = sorted(self._vouched.union(*latest), key=lambda insight: (insight.said_at, insight.key))
        self._on_message: defaultdict[object, list[Insight]] = defaultdict(list)
        for insight in found:
            self._on_message[insight.message_id or insight.key].append(insight)
        self._statements = list(self._read(criteria))
        self._drafts = _stored_drafts(store, since)
        self._earlier = [statement for draft in self._drafts for statement in draft.said]
        said = [(statement.insight, draft) for draft in self._drafts for statement in draft.said]
        self._draft_of = {twin.key: draft for draft in self._drafts for twin in draft.twins}
        self._draft_of |= {key: draft for insight, draft in said for key in (insight.key, insight.first_key)}
        self._by_item = {insight.item: draft for insight, draft in said if insight.item}
        judged = marks.on(store, [*(insight.key for insight in found), *self._draft_of])
        last = {verdict.target: verdict.verdict for verdict in judged if verdict.verdict in ("same", "split")}
        self._apart = {key for key, verdict in last.items() if verdict == "split"}
        self._joined = last.keys() - self._apart

    @cached_property
    def _index(self) -> Index[Statement]:
        return Index((statement.line, statement) for statement in self._earlier + self._statements)

    def drafts(self) -> list[_Draft]:
        """At one moment, what ends a rule comes before what lays one down."""
        if not (self._drafts or self._statements):
            return []
        store, since = self._store, self._since if self._drafts else self._found[0].said_at
        replaced: defaultdict[tuple[str, int], list[str]] = defaultdict(list)
        for key, message_id, moment in insights.replacements(store):
            replaced[moment, message_id].append(key)
        withdrawn = reviews.of_kind(store, "withdrawn")
        cited = {exchange.key: exchange for exchange in exchanges.by_key(store, (j.message_key for j in withdrawn))}
        retracting = exchanges.retracting(store, since, _RETRACTIONS_READ)
        events: list[tuple[str, int, Callable[..., None], tuple[object, ...]]] = [
            *((x.said_at, 0, self._end_by_review, (j.item, x)) for j in withdrawn for x in [cited[j.message_key]]),
            *((at[0], 1, self._end_replaced, (*at, found)) for at, found in replaced.items()),
            *((x.said_at, 2, self._end_retracted, (x,)) for x in retracting if (x.said_at, x.id) not in replaced),
            *((i.said_at, 3, self._end_opposed, (i.quote, i)) for i in self._found if lasting.reverses(i)),
            *((each.insight.said_at, 4, self._lay_down, (each,)) for each in self._statements),
        ]
        for moment, _, step, arguments in sorted(events, key=lambda event: event[:2]):
            if moment >= since:
                step(*arguments)
        return self._drafts

    def _read(self, criteria: Criteria) -> Iterator[Statement]:
        ids = [id_ for id_ in self._on_message if isinstance(id_, int)]
        held = {exchange.id: exchange for exchange in exchanges.by_id(self._store, ids)}
        kinds: defaultdict[int | None, set[str]] = defaultdict(set)
        for insight in insights.of_messages(self._store, ids, statuses=insights.ANY_STATUS):
            kinds[insight.message_id].add(insight.kind)
        for group in self._on_message.values():
            exchange, reviewed = held.get(group[0].message_id or 0), [i for i in group if i.item]
            yield from (Statement(insight, insight.subject, "standing") for insight in reviewed)
            if exchange and exchange.review:
                group = [] if reviewed else [i for i in group if i in self._vouched]
            said_at = local(group[0].said_at, self._zone) if group else None
            likely = exchange.instructs if exchange else 0
            if said_at and (
                found := lasting.statement_in(group, kinds[group[0].message_id], likely, criteria, said_at)
            ):
                yield found

    def _lay_down(self, statement: Statement) -> None:
        insight = statement.insight
        if not (statement.is_passing or insight.item):
            self._end_opposed(statement.line, insight)
        if (draft := self._continued(statement)) is None:
            draft = _Draft([], insight.item if insight.item not in self._by_item else None)
            self._drafts.append(draft)
        draft.add(statement)
        self._draft_of[insight.key] = self._draft_of[insight.first_key] = draft
        if insight.item:
            self._by_item[insight.item], draft.item = draft, draft.item or insight.item
            draft.ended_at, draft.ended_by = "", None
        beside = self._on_message[insight.message_id or insight.key]
        draft.twins += (twin for twin in beside if twin.kind in RULES and not twin.item)
        self._draft_of |= {twin.key: draft for twin in draft.twins if twin.key not in self._draft_of}

    def _continued(self, statement: Statement) -> _Draft | None:
        insight = statement.insight
        if insight.item and (named := self._named(insight.item)):
            return named
        if taken_over := self._by_item.get(_key_of(insight)):
            return taken_over
        if insight.key in self._apart:
            return None
        linked = self._draft_of.get(insight.first_key)
        if linked and insight.key in self._joined:
            return linked
        alike = (self._draft_of.get(other.insight.key) for other in self._index.saying(statement.line))
        return next(
            (
                draft
                for draft in (linked, *alike)
                # Two reviewed rules are two, however alike: the reviewer saw both.
                if draft and not (draft.ended_at or (insight.item and draft.item) or draft.last.key in self._apart)
                if lasting.are_one(draft.telling, statement)
            ),
            None,
        )

    def _named(self, item: str) -> _Draft | None:
        """By a review's key, or by that of a guess."""
        guesses = (d for d in self._drafts if not d.item and any(_key_of(s.insight) == item for s in d.said))
        return self._by_item.get(item) or next(guesses, None)

    def _end_by_review(self, item: str, exchange: exchanges.Exchange) -> None:
        if draft := self._named(item):
            draft.end(exchange.said_at, exchange.id)

    def _end(self, drafts: Iterable[_Draft | None], moment: str, message_id: int | None, words: str) -> None:
        """Those that the words are about. Where a review has seen both them and a rule, only the review can end it."""
        is_reviewed = any(exchange.review for exchange in exchanges.by_id(self._store, [message_id or 0]))
        standing = [
            draft
            for draft in dict.fromkeys(drafts)
            if draft and draft.stood_at(moment) and not (draft.item and is_reviewed)
            if not message_id or draft.last.message_id != message_id
        ]
        meant = list(compress(standing, withdrawals.aimed_at(words, [draft.telling.line for draft in standing])))
        # A guess overrules one reviewed rule at most: several that fit alike only share a name with the words.
        reviewed = [draft for draft in meant if draft.item]
        nearest = withdrawals.nearest_in_wording(words, [draft.telling.line for draft in reviewed])
        for draft in (d for d in meant if not d.item or reviewed.index(d) == nearest):
            draft.end(moment, message_id)

    def _end_replaced(self, moment: str, message_id: int, insight_keys: list[str]) -> None:
        later, drafts = self._on_message.get(message_id, []), filter(None, map(self._draft_of.get, insight_keys))
        changed = (draft for draft in drafts if not any(_repeats(insight, draft) for insight in later))
        self._end(changed, moment, message_id, " ".join(dict.fromkeys(insight.quote for insight in later)))

    def _end_retracted(self, exchange: exchanges.Exchange) -> None:
        standing = {
            draft.standing: draft
            for draft in self._drafts
            if draft.stood_at(exchange.said_at) and draft.last.message_id != exchange.id
            if draft.standing.project in (None, exchange.project)
        }
        if not standing:
            return
        said = messages.by_id(self._store, [exchange.id])[exchange.id]
        reply = "".join(m.text for m in messages.after(self._store, said, 1) if m.role == "assistant")
        before = exchanges.previous(self._store, exchange.id)
        ended = sorted(withdrawals.ended_by(said.text, reply, before, list(standing)), key=lambda rule: rule.said_at)
        later = self._on_message.get(exchange.id, [])
        changed = (draft for draft in map(standing.__getitem__, ended) if not any(_repeats(i, draft) for i in later))
        self._end(changed, exchange.said_at, exchange.id, said.text)

    def _end_opposed(self, words: str, later: Insight) -> None:
        """Two lines that exclude each other must never both hold: the later one does."""
        opposed = filter(None, (self._draft_of.get(each.insight.key) for each in self._index.contradicted_by(words)))
        reached = (
            draft
            for draft in opposed
            if (later.project == draft.last.project if draft.scope == "workspace" else not later.has("project"))
            and not _repeats(later, draft)
        )
        self._end(reached, later.said_at, later.message_id, words)


class _Judge:
    """Applies the person's marks, names and promotions."""

    def __init__(self, store: Store, zone: tzinfo | None, drafts: list[_Draft]) -> None:
        self._zone = zone
        said = marks.on_keys_of(store, keys.RULE) + marks.on_keys_of(store, keys.INSIGHT)
        self._verdicts: defaultdict[str, list[Verdict]] = defaultdict(list)
        for verdict in said:
            self._verdicts[verdict.target].append(verdict)
        self._promoted = {promotion.proposal for promotion in promotions.within(store, None)}
        self._names = notes.within(store, None, ["name"])
        self._items = {draft.item for draft in drafts}

    def rule(self, draft: _Draft) -> Rule:
        said, telling = [statement.insight for statement in draft.said], draft.telling
        key = draft.item or _key_of(said[0])
        handles = {key, *map(_key_of, said)} - (self._items - {key})
        handles |= {insight.key for insight in (*said, *draft.twins) if insight.kind not in lasting.CORRECTIONS}
        verdicts = sorted((v for handle in handles for v in self._verdicts[handle]), key=lambda v: v.decided_at)
        standing = Standing.after(verdicts)
        name = next((note.text for note in reversed(self._names) if note.details().get("about") in handles), "")
        is_confirmed = bool(standing.is_accepted or name or handles & self._promoted)
        is_confirmed |= any(insight.origin == "person" for insight in said)
        is_reviewed = any(insight.origin in ("review", "assistant") for insight in said)
        occasions = {(insight.session, local(insight.said_at, self._zone).date()) for insight in said}
        is_doubted = all(i.has("pasted") for i in said) or (telling.is_passing and len(occasions) < 2)
        is_revived = (
            standing.ruling and standing.ruling.verdict == "reopen" and standing.ruling.decided_at > draft.ended_at
        )
        if standing.is_dismissed:
            now = RuleState.DISMISSED
        elif draft.ended_at and not is_revived:
            now = RuleState.WITHDRAWN
        else:
            now = RuleState.DOUBTED if is_doubted and not is_confirmed else RuleState.IN_FORCE
        return Rule(
            key,
            name or telling.line,
            draft.scope,
            now,
            Basis.CONFIRMED if is_confirmed else Basis.REVIEWED if is_reviewed else Basis.GUESS,
            telling.reason,
            said[0].said_at,
            said[-1].said_at,
            draft.ended_at,
            draft.ended_by,
            said,
        )


def _key_of(insight: Insight) -> str:
    return keys.RULE + (insight.message or insight.key)[1:]


def _repeats(later: Insight, draft: _Draft) -> bool:
    """Saying it again more sharply takes nothing back."""
    line, alike = draft.telling.line, similarity.likeness(set(later.words.split()), set(draft.last.words.split()))
    is_alike = alike >= _ONLY_REPEATS and not contradicts(line, later.quote)
    return later.kind in RULES and (is_alike or (says(line, later.quote) and not later.has("reversal")))
