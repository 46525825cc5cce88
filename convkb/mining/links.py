"""Guessing how a turn bears on what was said before: it says the same again, takes something back, or reports it done.

Turns are gone through in order. Each is compared with a few of the latest items that share one of its key words, and
every guess rests on the later turn. A review that knew of the earlier item has the last word, so nothing is guessed
about the two of them, except that a decision which it found may replace an earlier one.
"""

import re
from collections import defaultdict, deque
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import cached_property

from convkb.judge import withdrawals
from convkb.judge.comparing import says
from convkb.kinds import KNOWLEDGE, RULES, Basis, Sign, Sort, State
from convkb.mining.strands import SURE
from convkb.store import entries, exchanges, insights, items, messages
from convkb.store.connection import Store
from convkb.store.entries import Entry, Stage
from convkb.store.exchanges import Exchange
from convkb.store.insights import Insight
from convkb.store.items import Item
from convkb.text import keys, similarity, vocabulary
from convkb.text.fold import fold
from convkb.text.times import END_OF_TIME
from convkb.text.words import content_words

_ITEMS_READ, _RULES_READ = 1000, 500
"""How far back a turn is compared, beyond the turns that are judged with it."""
_KEY_WORDS, _FOUND_A_WORD, _LATEST_TRIED = 8, 6, 12
_SAME = 0.7
_COVERS_A_PLAN, _COVERS_AN_ERRAND = 0.6, 0.2
_SOME_WORDS, _MANY_WORDS = 0.3, 1.5
"""Weights of the words that a report has in common with what it may finish."""
_CAN_BE_DONE = ("todo", "intent", "decision")
_DEEDS = frozenset("交寄发写买订付缴还约挂签报取送改填打传转拿续收投刷印修下开抢")
_PAYING = frozenset("付交缴打转汇")
_ANY_DEED = re.compile("[办弄搞做整][完好定掉妥掂]|完成")


@dataclass
class _Turn:
    """An exchange, or a note that cites none."""

    key: str
    exchange: Exchange | None = None
    found: list[Insight] = field(default_factory=list)
    claimed: list[str] = field(default_factory=list)
    """The keys of the items that begin with it."""

    @property
    def said_at(self) -> str:
        return self.exchange.said_at if self.exchange else self.found[0].said_at

    @property
    def retracts(self) -> bool:
        return self.exchange is not None and self.exchange.shows(Sign.RETRACTS)

    @property
    def reports(self) -> list[Insight]:
        return [i for i in self.found if i.kind == "resolved" and (i.confidence >= KNOWLEDGE or i.has("finished"))]

    def overrules(self, item: Item) -> bool:
        """Return whether the turn was reviewed by someone who knew of the item."""
        return bool(self.exchange and (self.exchange.reviewed_at or "") >= (item.reviewed_at or END_OF_TIME))

    def entry(self, item: Item, state: str | None = None, joins: str | None = None) -> Entry:
        is_message = self.key.startswith(keys.MESSAGE)
        place = (self.key, "") if is_message else ("", self.key)
        return Entry(
            item.key, Basis.GUESS, *place, dated=None if is_message else self.said_at, state=state, joins=joins
        )


@dataclass(eq=False)
class _Earlier:
    item: Item
    mined_words: str | None
    last: Exchange
    ended_at: str

    @cached_property
    def words(self) -> frozenset[str]:
        is_mined = self.mined_words and self.item.basis == Basis.GUESS and self.item.sort != Sort.RULE
        return frozenset((self.mined_words or "").split() if is_mined else content_words(self.item.wording))

    @cached_property
    def in_force(self) -> withdrawals.InForce:
        item, last = self.item, self.item.said[-1]
        wording, quote = fold(item.wording), fold(last.quote)
        return withdrawals.InForce(wording, quote, last.id, last.said_at, item.only_in, item.sort == Sort.RULE)

    @cached_property
    def family(self) -> str:
        """The name of the items that it is compared with."""
        return "rule" if self.item.sort == Sort.RULE else "decision" if self.item.kind in RULES else self.item.kind

    def stands_at(self, moment: str) -> bool:
        return moment < self.ended_at


def guess(store: Store, sources: list[str]) -> set[str]:
    """Link these exchanges and notes, given oldest first, and return the keys of the items that are affected."""
    turns = {source: _Turn(source) for source in sources}
    for exchange in exchanges.by_key(store, sources):
        turns[exchange.key].exchange = exchange
    for insight in insights.as_mined(store, sources):
        turns[insight.source].found.append(insight)
    for entry in entries.on_sources(store, sources):
        if entry.quote and (entry.act == Stage.CLAIMS or entry.kind == "decision"):
            turns[entry.source].claimed.append(entry.item)
    bearing = [
        turn
        for turn in turns.values()
        if turn.retracts or turn.reports or (turn.claimed and (turn.exchange or turn.found))
    ]
    if not bearing:
        return set()
    history = _History(store, bearing[-1].said_at, sum(len(turn.claimed) for turn in bearing))
    return entries.add_mined(store, Stage.LINKS, [link for turn in bearing for link in history.links(turn)])


class _History:
    """The items that had been spoken of, as the turns go by."""

    def __init__(self, store: Store, until: str, claims: int) -> None:
        self._store = store
        found = items.begun_by(store, (Sort.WORK, Sort.DECISION, Sort.REMARK), until, _ITEMS_READ + claims)
        found += items.begun_by(store, [Sort.RULE], until, _RULES_READ + claims)
        words = {i.key: i.words for i in insights.as_mined(store, (item.said[0].insight or "" for item in found))}
        self._by_key: dict[str, _Earlier] = {}
        for item in found:
            has_ended = item.state in (State.DONE, State.SUPERSEDED, State.DROPPED) and not item.has("answered")
            ended_at = item.changed_at if has_ended else END_OF_TIME
            self._by_key[item.key] = _Earlier(item, words.get(item.said[0].insight or ""), item.said[-1], ended_at)
        self._coming = deque(sorted(self._by_key.values(), key=lambda each: (each.item.first_seen, each.item.key)))
        self._having: defaultdict[tuple[str, str], deque[_Earlier]] = defaultdict(lambda: deque(maxlen=_FOUND_A_WORD))
        self._latest: defaultdict[str, deque[_Earlier]] = defaultdict(lambda: deque(maxlen=_LATEST_TRIED))
        self._joined: dict[_Earlier, _Earlier] = {}

    def links(self, turn: _Turn) -> Iterator[Entry]:
        self._pass_to(turn.said_at)
        new = [
            each
            for key in dict.fromkeys(turn.claimed)
            if (each := self._by_key.get(key)) and each.item.said[0].key == turn.key
        ]
        for ended in self._taken_back(turn, new):
            ended.ended_at = turn.said_at
            yield turn.entry(ended.item, State.SUPERSEDED)
        for report in turn.reports:
            # 票抢到了 shares no word with 抢票, so the latest todos are tried too.
            for errand in self._near(turn, report.words.split(), _CAN_BE_DONE, ["todo"] * report.has("finished")):
                if not turn.overrules(errand.item) and _reports_done(report, errand):
                    errand.ended_at = turn.said_at
                    yield turn.entry(errand.item, State.DONE)
        for each in new:
            if same := self._said_before(turn, each):
                # A rule that was said in two folders is meant for all.
                is_general = each.item.sort == Sort.RULE and same.last.project != each.last.project
                self._joined[each], same.last = same, each.last
                same.in_force = same.in_force._replace(message_id=each.last.id, said_at=each.last.said_at)
                yield turn.entry(each.item, joins=same.item.key)._replace(
                    details={"scope": "user"} if is_general else {}
                )

    def _pass_to(self, moment: str) -> None:
        while self._coming and self._coming[0].item.first_seen < moment:
            each = self._coming.popleft()
            whole = self._joined.get(each, each)
            self._latest[each.family].appendleft(whole)
            for word in each.words:
                self._having[each.family, word].appendleft(whole)

    def _near(
        self, turn: _Turn, words: Iterable[str], families: Iterable[str], or_latest: Iterable[str] = ()
    ) -> list[_Earlier]:
        """Return the latest open items of these families that have a key word, then any latest of those."""
        key_words = sorted(words, key=lambda word: (-vocabulary.weight(word), word))[:_KEY_WORDS]
        sharing = (each for family in families for word in key_words for each in self._having.get((family, word), ()))
        ranked = sorted(dict.fromkeys(sharing), key=lambda each: each.last.said_at, reverse=True)[:_LATEST_TRIED]
        ranked += (each for family in or_latest for each in self._latest[family])
        return [each for each in dict.fromkeys(ranked) if each.stands_at(turn.said_at)]

    def _taken_back(self, turn: _Turn, new: list[_Earlier]) -> list[_Earlier]:
        stating = [each for each in new if each.family in ("rule", "decision") and not _is_passing(each.item)]
        if turn.exchange and turn.exchange.shows(Sign.BARE):
            stating = [each for each in stating if each.family == "rule"]  # "1" and "2" answer different menus
        if not (stating or turn.retracts):
            return []
        # In the midst of a trouble, 不是这个，是那个 corrects the assistant and takes no decision back.
        is_settled = any(each.item.confidence >= SURE for each in stating)
        is_troubled = turn.exchange is not None and turn.exchange.hurt >= SURE and not is_settled
        said = reply = ""
        if turn.exchange and turn.retracts:
            message = messages.by_id(self._store, [turn.exchange.id])[turn.exchange.id]
            said = message.text
            reply = "".join(m.text for m in messages.after(self._store, message, 1) if m.role == "assistant")
        words = withdrawals.key_words(said, reply).union(*(each.words for each in stating))
        decides = any(each.item.sort == Sort.DECISION and each.item.reviewed_at for each in stating)
        candidates = {
            each.in_force: each
            for each in self._near(turn, words, ("rule", "decision"), ("rule", "decision"))
            if (item := each.item).only_in in (None, turn.exchange and turn.exchange.project)
            if not turn.overrules(item) or (decides and item.sort == Sort.DECISION)
            if decides or not is_troubled or each.family == "rule"
        }
        previous = exchanges.previous(self._store, turn.exchange.id) if turn.exchange and said else None
        stated = [withdrawals.Stated(each.item.wording, each.family == "rule") for each in stating]
        ended = [candidates[each] for each in withdrawals.ended_by(said, reply, previous, stated, list(candidates))]
        # A guess overrules one checked item at most: several that fit alike only share a name with the words.
        checked = [each for each in ended if each.item.basis != Basis.GUESS]
        if not checked:
            return ended
        wordings = [each.item.wording for each in checked]
        nearest = withdrawals.nearest_in_wording(said or " ".join(line for line, _ in stated), wordings)
        return [each for each in ended if each not in checked or checked.index(each) == nearest]

    def _said_before(self, turn: _Turn, new: _Earlier) -> _Earlier | None:
        item = new.item
        if item.is_apart or (item.has("reversal") and item.sort != Sort.RULE):
            return None
        for old in self._near(turn, new.words, [new.family]):
            if old.item.is_apart or old.item.due != item.due:
                continue
            if item.sort != Sort.RULE and similarity.likeness(new.words, old.words) >= _SAME:
                return old
            is_elsewhere = (item.has("project") or old.item.has("project")) and new.last.project != old.last.project
            if item.sort == Sort.RULE and not is_elsewhere and says(old.item.wording, item.wording):
                return old
        return None


def _is_passing(item: Item) -> bool:
    return item.reason == "repeated" or item.has("one-off") or item.has("pasted")


def _reports_done(report: Insight, errand: _Earlier) -> bool:
    """Return whether it names the same thing and the same deed: 合同看过了 does not finish 寄合同."""
    words, wanted = frozenset(report.words.split()), errand.words
    both = words & wanted
    shared = similarity.mass([word for word in both if len(word) > 1])
    if errand.item.kind != "todo":
        return not report.subject and shared >= 1 and similarity.coverage(wanted, words) >= _COVERS_A_PLAN
    if report.subject and not report.has("finished"):
        return False  # its words are those of the trouble that it ends
    share = similarity.mass(both) / (min(similarity.mass(words), similarity.mass(wanted)) or 1)
    said, asked = fold(report.quote), fold(errand.last.quote)
    is_the_deed = _ANY_DEED.search(said) or not _DEEDS.isdisjoint(set(said) & set(asked)) or _DEEDS.isdisjoint(asked)
    is_paid = re.search("[金费款租钱]", asked) and not (_PAYING.isdisjoint(said) or _PAYING.isdisjoint(asked))
    is_reordered = any(len(word) == 2 and word[0] in _DEEDS and word[::-1] in said for word in wanted)
    is_done = is_the_deed or is_paid or (shared >= _MANY_WORDS and "看" not in said)
    return is_reordered or (shared >= _SOME_WORDS and share >= _COVERS_AN_ERRAND and bool(is_done))
