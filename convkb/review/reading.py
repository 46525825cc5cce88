"""Turning a reviewer's answer into entries of the ledger."""

from collections import Counter
from collections.abc import Iterator
from typing import Any, TypeVar

from convkb.config.environment import Environment
from convkb.errors import ConvkbError
from convkb.judge.criteria import Criteria
from convkb.judge.own_words import place_of_quote
from convkb.kinds import HURTING, RULES, Basis, Sort, State, kind_named
from convkb.knowledge.identify import identify
from convkb.language import tr
from convkb.ledger.folding import kept_guesses
from convkb.review import answers
from convkb.review.answers import Answer
from convkb.store import items, messages
from convkb.store.connection import Store
from convkb.store.entries import Entry, review_of
from convkb.store.exchanges import Exchange
from convkb.store.insights import Insight
from convkb.store.items import Item
from convkb.text import keys, similarity
from convkb.text.display import one_line
from convkb.text.periods import find_due
from convkb.text.secrets import mask
from convkb.text.times import local
from convkb.text.words import content_words

_SAME_TASK = 0.5
"""The share of a todo's words that a piece of work on the same turn must have to be that todo."""
_STATES = {"resolved": State.DONE, "next": State.OPEN}
"""Where an answer's word for a state is not the ledger's."""
_Part = TypeVar("_Part")


class Reading:
    """Turns an answer into entries, and notes every fault in it so that all can be mended at once."""

    def __init__(self, store: Store, env: Environment, review: str, batch: list[Exchange]) -> None:
        self._store, self._zone, self._review, self._batch = store, env.zone, review, batch
        self._kinds = [kind for kind in Criteria.of(env).kinds if kind not in ("resolved", *HURTING, *RULES[1:])]
        self._where = ""
        self._named: dict[str, Item] = {}
        self._work: list[tuple[Entry, list[str]]] = []
        self.faults: list[str] = []
        self.keys: dict[str, list[str]] = {"troubles": [], "rules": [], "work": [], "withdrawn": []}

    def entries(self, answer: Answer) -> Iterator[Entry]:
        for self._where, work in _numbered("work", answer.work):
            yield from self._of_work(work)
        for self._where, trouble in _numbered("troubles", answer.troubles):
            yield from self._of_trouble(trouble)
        for self._where, rule in _numbered("rules", answer.rules):
            said = self._item(Sort.RULE, keys.RULE, rule.id, rule.text)
            self.keys["rules"].append(said.item)
            yield from review_of(
                said._replace(state=State.OPEN, details=_given(scope=rule.scope)), self._turns(rule.turns)
            )
        for self._where, routine in _numbered("routines", answer.routines):
            said = self._item(Sort.ROUTINE, keys.RECURRING, routine.id, routine.title)
            said = said._replace(kind="intent", state=State.OPEN, details={"signal": "first_query_intent"})
            yield from review_of(said, self._turns(routine.turns))
        for self._where, subject in _numbered("subjects", answer.subjects):
            said = self._item(Sort.ROUTINE, keys.RECURRING, subject.id, subject.title)
            yield from review_of(said._replace(kind=None if subject.id else "topic"), self._turns(subject.turns))
        for name, kind, lines in (("facts", "trait", answer.facts), ("days", "summary", answer.days)):
            for self._where, line in _numbered(name, lines):
                said = self._item(Sort.REMARK, keys.FACT, line.id, line.text)
                yield from review_of(said._replace(kind=kind), self._turns(line.turns))
        self._where = "untyped"
        untyped = Entry(keys.make_key(keys.FACT, self._review), Basis.REVIEWED, kind="untyped")
        yield from review_of(untyped, self._turns(answer.untyped))
        yield from self._of_insights(answer.insights or [])
        endings = (("withdrawn", (Sort.RULE, Sort.DECISION), State.SUPERSEDED), ("finished", (Sort.WORK,), State.DONE))
        for name, sorts, state in endings:
            for self._where, ended in _numbered(name, getattr(answer, name)):
                key = self._known(ended.id, *sorts).key
                self.keys["withdrawn"] += [key] * (state == State.SUPERSEDED)
                yield from (Entry(key, Basis.REVIEWED, turn, state=state) for turn in self._turns([ended.turn]))
        for item in self._named.values():
            yield from kept_guesses(self._store, item)

    def _of_work(self, work: answers.Work) -> list[Entry]:
        state, turns = _STATES.get(work.state, work.state), self._turns(work.turns)
        details = _given(project=_cleaned(work.project), due=self._due(work.due, work.turns), is_minor=work.minor)
        # Once the work has moved on, an earlier next step no longer holds.
        details["next_step"] = _cleaned(work.next)
        said = self._item(Sort.WORK, keys.WORK, work.id, work.text)._replace(kind="work", state=state, details=details)
        self.keys["work"].append(said.item)
        self._work.append((said, turns))
        return review_of(said, turns, State.OPEN if state == State.OPEN else State.DOING)

    def _of_trouble(self, trouble: answers.Trouble) -> list[Entry]:
        fix = self._turns([trouble.fix] if trouble.fix is not None else [])
        said = self._item(Sort.TROUBLE, keys.RECURRING, trouble.id, trouble.title)._replace(
            kind="pain",
            state=_STATES.get(trouble.status, trouble.status),
            joins=self._known(trouble.same_as, Sort.TROUBLE).key if trouble.same_as else None,
            details=_given(is_minor=trouble.minor, part_of=self._work_named(trouble.work)),
        )
        self.keys["troubles"].append(said.item)
        turns = self._turns([*trouble.turns, *[trouble.fix or 0] * bool(fix)])
        return [
            e._replace(fixed_by=fix[0]) if [e.message_key] == fix else e for e in review_of(said, turns, State.OPEN)
        ]

    def _of_insights(self, quoted: list[answers.Quoted]) -> Iterator[Entry]:
        places: Counter[tuple[str, str]] = Counter()
        decided: dict[int, str] = {}
        for self._where, insight in sorted(_numbered("insights", quoted), key=lambda pair: pair[1].turn):
            if (kind := kind_named(insight.kind) or insight.kind) not in self._kinds:
                self._fault(tr("kind 请用 decision、lesson 或 idea。", "kind is decision, lesson or idea."))
            for turn in self._turns([insight.turn]):
                # It takes the key of the guess that it stands in for, and with that the person's marks.
                key = keys.make_key(keys.INSIGHT, turn, kind, places[turn, kind])
                places[turn, kind] += 1
                quote, line = self._quote(insight.quote, turn), _cleaned(insight.text or "")
                said = Entry(key, Basis.REVIEWED, turn, key, cites=True, quote=quote)
                if kind == "todo" and (work := self._work_for(turn, f"{quote} {line}")):
                    yield said._replace(item=work)
                    continue
                due = self._due(f"{line} {quote}", [insight.turn], must_be_one=False) if kind == "todo" else None
                details = _given(due=due, project=_cleaned(insight.project), is_minor=insight.minor)
                yield said._replace(kind=kind, wording=line or quote, details=details)
                if insight.replaces is not None:
                    yield Entry(self._replaced(insight.replaces, decided), Basis.REVIEWED, turn, state=State.SUPERSEDED)
                decided |= {insight.turn: key} if kind == "decision" else {}

    def _replaced(self, given: str | int, decided: dict[int, str]) -> str:
        if isinstance(given, str):
            return self._known(given, Sort.DECISION).key
        if given not in decided:
            self._fault(tr(f"第 {given} 轮没有更早的决定。", f"turn {given} has no earlier decision."))
        return decided.get(given, "")

    def _work_named(self, given: str) -> str | None:
        """Return the key of work that is given by its id, or by its text in this answer."""
        named = (said.item for said, _ in self._work if said.wording == _cleaned(given))
        return (next(named, None) or self._known(given, Sort.WORK).key) if given else None

    def _work_for(self, turn: str, todo: str) -> str | None:
        """Return the key of the work in this answer that a todo only repeats."""
        words = set(content_words(todo))
        for said, turns in self._work:
            named = set(content_words(said.wording or self._named[said.item].wording)) if turn in turns else set()
            if max(similarity.coverage(words, named), similarity.coverage(named, words)) >= _SAME_TASK:
                return said.item
        return None

    def _due(self, given: str, turns: list[int], must_be_one: bool = True) -> str | None:
        said_at = max((x.said_at for n, x in enumerate(self._batch, 1) if n in turns), default=None)
        due = find_due(given, local(said_at, self._zone)) if given and said_at else None
        if given and must_be_one and not due:
            self._fault(tr("due 请写成 2026-07-31 这样的日期。", "write due as a date, such as 2026-07-31."))
        return due.isoformat() if due else None

    def _fault(self, advice: str) -> None:
        self.faults.append(f"{self._where}: {advice}")

    def _turns(self, numbers: list[int]) -> list[str]:
        """Return the keys of these turns, in the order in which they were said."""
        last = len(self._batch)
        for number in (number for number in numbers if not 1 <= number <= last):
            self._fault(tr(f"没有第 {number} 轮，编号是 1 到 {last}。", f"there is no turn {number}; use 1 to {last}."))
        found = (exchange for number, exchange in enumerate(self._batch, 1) if number in numbers)
        return [exchange.key for exchange in sorted(found, key=lambda exchange: exchange.said_at)]

    def _item(self, sort: Sort, letter: str, given_id: str | None, given_text: str) -> Entry:
        """Return an entry with the item's key and new wording. A guess that is cited by id keeps its words."""
        text = _cleaned(given_text)
        if given_id:
            known = self._known(given_id, sort)
            return Entry(
                known.key, Basis.REVIEWED, wording=text or known.wording * (known.basis == Basis.GUESS) or None
            )
        if not text:
            self._fault(tr("新的一条要写 title 或 text。", "a new item needs its title or text."))
        return Entry(
            keys.make_key(letter, self._review, text, *[sort] * (sort == Sort.ROUTINE)), Basis.REVIEWED, wording=text
        )

    def _known(self, given: str, *sorts: Sort) -> Item:
        try:
            found = identify(self._store, given)
        except ConvkbError:
            found = None
        if isinstance(found, Insight):
            found = next(iter(items.by_key(self._store, [found.item])), None)
        if isinstance(found, Item) and found.sort in sorts:
            return self._named.setdefault(found.key, found)
        shown = one_line(given, 20)
        self._fault(
            tr(
                f"{shown} 不是这一类已知条目的 id。请从“已知”里照抄；新的一条不要写 id。",
                f"{shown} is no known item of this sort. Copy an id from the known ones, or give none for a new item.",
            )
        )
        return Item(given, sorts[0], "", given, State.OPEN, Basis.GUESS)

    def _quote(self, quote: str, turn: str) -> str:
        said = messages.by_key(self._store, turn)
        if said and (
            span := place_of_quote(quote.replace("‹", "<").replace("›", ">").replace("＠", "@").strip("…"), said.text)
        ):
            return said.text[slice(*span)]
        shown = one_line(quote, 30)
        self._fault(
            tr(
                f"用户在这一轮没说过「{shown}」。quote 要照抄连续的一段，不含省略号。",
                f"the person does not say “{shown}” in that turn. Copy one unbroken stretch, with no ellipsis.",
            )
        )
        return ""


def _numbered(name: str, parts: list[_Part]) -> Iterator[tuple[str, _Part]]:
    return ((f"{name}[{place}]", part) for place, part in enumerate(parts))


def _given(**details: Any) -> dict[str, Any]:
    """Return the details that the reviewer gave. The others stay as they were."""
    return {name: value for name, value in details.items() if value not in (None, "")}


def _cleaned(text: str) -> str:
    return one_line(mask(text), 400)
