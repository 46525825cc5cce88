"""Recording the person's corrections. Each is one act of a few entries, so `undo` can take exactly that back."""

from collections.abc import Iterable
from typing import Any

from convkb.config.environment import Environment
from convkb.errors import BadInput
from convkb.ingest.deriving import conclude
from convkb.ingest.sifting import sift
from convkb.judge.criteria import Criteria, known_kind
from convkb.kinds import RULES, STATEMENTS, Basis, Sort, State, kind_named
from convkb.knowledge.identify import Thing, identify
from convkb.knowledge.note_input import cleaned
from convkb.language import tr
from convkb.ledger.fold import fold, occasions_of
from convkb.ledger.folding import entries_of, kept_guesses
from convkb.mining.claims import claim_of
from convkb.store import entries, exchanges, insights, items, messages, sifting, verdicts
from convkb.store.connection import Store
from convkb.store.entries import Entry
from convkb.store.exchanges import Exchange
from convkb.store.insights import Insight
from convkb.store.items import Item
from convkb.store.messages import Message
from convkb.store.notes import Note
from convkb.store.promotions import Imported
from convkb.store.reviews import Listed
from convkb.store.sessions import Session
from convkb.store.verdicts import Verdict
from convkb.text import keys
from convkb.text.display import one_line
from convkb.text.keys import bare
from convkb.text.times import stamp

VERDICTS = ("accept", "dismiss", "done", "reopen", "kind", "same", "split", "rename", "undo")
IN_CHINESE = dict(
    zip(("认可", "忽略", "完成", "重开", "改类型", "合并", "拆开", "改名", "撤销"), VERDICTS, strict=True)
)
_RECURRING_KINDS = ("pain", "need", "intent", "topic")
_RECURRING = (Sort.TROUBLE, Sort.ROUTINE)
_PLAIN = ("accept", "dismiss", "reopen")
_LONGEST_NAME = 200
_NO_EXCHANGE = Exchange._make([None] * len(Exchange._fields))
"""Stands in for the exchange of a note that cites no turn."""


def mark(store: Store, env: Environment, written: str, verdict: str, value: str = "") -> Verdict:
    """Record a verdict. `value` is the new kind for `kind`, the other id for `same` and the words for `rename`."""
    if verdict not in VERDICTS:
        raise BadInput(
            tr(f"不认识 {verdict}，可选：", f"Unknown verdict {verdict}; choose from: ") + ", ".join(VERDICTS)
        )
    if bool(value) != (verdict in ("kind", "same", "rename")):
        raise BadInput(
            tr(
                "kind 后面要写新类型，same 后面要写另一个编号，rename 后面要写新的说法，其余的后面不用写。",
                "kind takes the new kind, same another id and rename the new words; the other verdicts take nothing.",
            )
        )
    wanted = Verdict("", verdict, value, stamp(env.now))
    with store.transaction():
        if noticed := _noticed_named(store, written):
            _allow(
                verdict, _PLAIN, tr("dismiss 表示是你说的，accept 表示不是。", "dismiss says that the words are yours.")
            )
            decided = verdicts.add(store, wanted._replace(target=noticed))
            sift(store)
            return decided
        thing = _markable(store, identify(store, written), verdict)
        if isinstance(thing, Listed | Imported | Note):
            _allow(verdict, ("dismiss", "reopen") if isinstance(thing, Listed) else _PLAIN)
            decided = verdicts.add(store, wanted._replace(target=thing.key))
            entries.queue_acts(store, [thing.key])
        else:
            decided = _Marker(store, env, wanted).on(thing)
        conclude(store, env)
    return decided


def marks_on(store: Store, item: Item) -> list[Entry]:
    """Return one entry for each of the person's marks that stand on it, oldest first."""
    made = (e for e in entries_of(store, item) if e.act.startswith(keys.MARK) and e.basis == Basis.CONFIRMED)
    return list({e.act: e for e in sorted(made, key=lambda entry: (entry.made_at, bool(entry.joins)))}.values())


def _noticed_named(store: Store, written: str) -> str | None:
    name = bare(written).lower()
    found = [entry.key for entry in sifting.noticed(store) if len(name) >= 5 and entry.key.startswith(name)]
    return found[0] if len(found) == 1 else None


def _allow(verdict: str, allowed: tuple[str, ...], hint: str = "") -> None:
    if verdict not in allowed:
        raise BadInput(
            tr("这一项只能 {}。{}", "That takes only {}. {}").format(tr("、", ", ").join(allowed), hint).strip()
        )


def _markable(store: Store, thing: Thing, verdict: str) -> Thing:
    """Return what is meant: a note stands for its insight, and so does a message with just one."""
    if isinstance(thing, Note):
        return insights.by_key(store, keys.INSIGHT + thing.key[1:]) or thing
    if isinstance(thing, Message) and verdict not in ("same", "split", "undo"):
        found = insights.of_messages(store, [thing.id])
        if len(found) == 1:
            return found[0]
        options = ", ".join(f"{keys.short(insight.key)} ({insight.kind})" for insight in found)
        raise BadInput(
            tr("这是一条消息的编号，请用洞察的编号。", "That names a message; use an insight's id. ") + options
        )
    return thing


class _Marker:
    def __init__(self, store: Store, env: Environment, wanted: Verdict) -> None:
        self._store, self._env, self._wanted = store, env, wanted

    def on(self, thing: Thing) -> Verdict:
        """Store the act, and return it as a verdict on the thing."""
        item, exchange = self._located(thing)
        verdict, value = self._wanted.verdict, self._wanted.value
        if verdict not in ("same", "split", "undo") and not isinstance(thing, Item | Insight):
            raise BadInput(
                tr("只能这样标记洞察、问题或规矩。", "Only an insight, a trouble or a rule can be marked that way.")
            )
        if verdict == "undo" or (verdict == "split" and thing is item and item.sort != Sort.RULE):
            self._withdraw(item, only_merges=verdict == "split")
        elif verdict == "same":
            self._record(self._same(thing, item, exchange))
        elif verdict == "split":
            self._record(self._split(item, exchange))
        else:
            value = self._value(item if thing is item else None)
            self._record(self._said(thing, item, exchange, value))
        target = thing.key if isinstance(thing, Insight) else item.id if item else exchange.key
        return self._wanted._replace(target=target, value=value)

    def _record(self, new: Iterable[Entry]) -> None:
        store, said = self._store, list(new)
        made_at = entries.next_moment(store, self._wanted.decided_at, items.keys_of(store, (e.item for e in said)))
        # A state takes its place after all that the person can have seen, whatever the clock says.
        act, dated = keys.make_key(keys.MARK, made_at, said), messages.present(store, self._wanted.decided_at)
        dated = max([dated, *(each.last_seen for each in items.by_key(store, (e.item for e in said)))])
        timed = (entry._replace(dated=dated) if not entry.source else entry for entry in said)
        entries.add(store, (entry._replace(act=act, made_at=made_at) for entry in timed))

    def _withdraw(self, item: Item | None, only_merges: bool) -> None:
        made = [entry for entry in (marks_on(self._store, item) if item else ()) if entry.joins or not only_merges]
        if item and only_merges and not made:
            raise BadInput(
                tr(
                    f"请写要拆出去的那一次的编号，用 convkb show {keys.short(item.id)} 可以看到。",
                    f"Give the id of the occasion to split off; convkb show {keys.short(item.id)} lists them.",
                )
            )
        if not made:
            raise BadInput(
                tr("你没有标记过这一项，没有可撤销的。", "You have not marked it, so there is nothing to undo.")
            )
        verdicts.add(self._store, self._wanted._replace(target=made[-1].act, verdict="dismiss"))
        entries.queue_acts(self._store, [made[-1].act])

    def _value(self, item: Item | None) -> str:
        verdict, value = self._wanted.verdict, self._wanted.value
        if verdict == "rename" and not (value := one_line(cleaned(value), _LONGEST_NAME)):
            raise BadInput(tr("新的说法是空的，请写上内容。", "The new words are empty."))
        if verdict != "kind":
            return value
        if not item or item.sort not in _RECURRING:
            return known_kind(value, Criteria.of(self._env).own_cues)
        if (value := kind_named(value) or value) not in _RECURRING_KINDS:
            raise BadInput(
                tr(f"没有 {value} 这种类型，可选：", f"No kind {value}; choose from: ") + ", ".join(_RECURRING_KINDS)
            )
        return value

    def _said(self, thing: Thing, item: Item | None, exchange: Exchange, value: str) -> list[Entry]:
        """Return the entries for a verdict on one item, or on an insight that is in none."""
        verdict = self._wanted.verdict
        special: dict[str, dict[str, Any]] = {
            "kind": {"kind": value, "verdict": "accept" if isinstance(thing, Insight) else None},
            "rename": {"wording": value},
            "done": {"state": State.DONE, "verdict": "reopen"},
        }
        says = special.get(verdict, {"verdict": verdict})
        if isinstance(thing, Insight) and (not item or self._is_part(thing, item)):
            key = self._new_key(keys.INSIGHT) if item else thing.key
            own = claim_of(thing._replace(subject=""))._replace(item=key, basis=Basis.GUESS)
            leaving = self._occasion(item, exchange) if item and verdict == "dismiss" else [exchange]
            taken_out = self._taken_out(item, leaving) if item else []
            return [*taken_out, own, Entry(key, Basis.CONFIRMED, **says, details={"is_apart": True} if item else {})]
        assert item
        if item.sort == Sort.RULE:
            hint = tr(
                "要写进记忆，请用 convkb promote --apply 编号。", "To write it to memory: convkb promote --apply ID"
            )
            _allow(verdict, (*_PLAIN, "rename", "same", "split", "undo"), hint)
        if verdict == "accept" and item.sort in (Sort.RULE, Sort.DECISION):
            says["wording"] = item.wording  # from now on, only the person changes it
        if verdict == "reopen" and item.state != State.DISMISSED:
            says["state"] = self._state_before_done(item)
        return [*kept_guesses(self._store, item), Entry(item.key, Basis.CONFIRMED, **says)]

    def _is_part(self, insight: Insight, item: Item) -> bool:
        """Return whether the verdict is on this insight alone, and not on the trouble or rule that it is in."""
        if item.key.startswith(keys.INSIGHT):
            return False
        is_one_of_several = item.sort == Sort.TROUBLE and item.occasions > 1 and item.state != State.DISMISSED
        return self._wanted.verdict == "kind" or (self._wanted.verdict == "dismiss" and is_one_of_several)

    def _state_before_done(self, item: Item) -> str:
        others = [e for e in entries_of(self._store, item) if (e.basis, e.state) != (Basis.CONFIRMED, State.DONE)]
        before = fold(item.key, others, self._env.zone)
        return before[0].state if before and before[0].is_open else State.OPEN

    def _same(self, thing: Thing, item: Item | None, exchange: Exchange) -> list[Entry]:
        other_thing = identify(self._store, self._wanted.value)
        other, other_exchange = self._located(other_thing)
        if (item.key if item else exchange.key) == (other.key if other else other_exchange.key):
            raise BadInput(tr("两个编号指的是同一项。", "Both ids name the same thing."))
        if item and other:
            families = {
                "rule" if each.kind in RULES else each.kind if each.sort == Sort.REMARK else each.sort
                for each in (item, other)
            }
            if len(families) > 1 and not families <= set(_RECURRING):
                raise BadInput(
                    tr("这两条的类型不同，请先用 kind 改成一样的。", "Their kinds differ; change one with kind first.")
                )
            if item.sort == Sort.RULE and other.sort != Sort.RULE:
                item, other = other, item
            kind = "pain" if Sort.TROUBLE in families else None
            guesses = kept_guesses(self._store, item) + kept_guesses(self._store, other)
            return [*guesses, Entry(item.key, Basis.CONFIRMED, kind=kind, joins=other.key)]
        # A conversation that is in no item is added to the other, or the two become a topic.
        whole = item or other
        key = whole.key if whole else self._new_key(keys.RECURRING)
        loose = [x for x, holder in ((exchange, item), (other_exchange, other)) if not holder]
        added = [Entry(key, Basis.CONFIRMED, x.key, cites=True, kind=None if whole else "topic") for x in loose]
        return [*(kept_guesses(self._store, whole) if whole else ()), *added]

    def _split(self, item: Item | None, exchange: Exchange) -> list[Entry]:
        if not item or len(item.said) < 2:
            raise BadInput(tr("它没有和别的归在一起，不用拆。", "It is not grouped with anything."))
        is_by_occasion = item.sort in _RECURRING and item.occasions > 1
        leaving, key = self._occasion(item, exchange) if is_by_occasion else [exchange], self._new_key(item.key[0])
        sources = {each.key for each in leaving}
        # They take along what was said of them, but the wording of a review or the person stays with the rest.
        moved = [
            entry._replace(
                item=key,
                joins=None,
                wording=entry.wording if entry.basis == Basis.GUESS else None,
                details={**entry.details, "about": ""},
            )
            for entry in entries_of(self._store, item)
            if entry.source in sources and entry.cites
        ]
        is_done_by_hand = item.state == State.DONE and not item.changed_by
        state = State.DONE if is_done_by_hand else None
        apart = Entry(key, Basis.CONFIRMED, kind=item.kind, state=state, details={"is_apart": True})
        return [*self._taken_out(item, leaving), *moved, apart]

    def _taken_out(self, item: Item, leaving: list[Exchange]) -> list[Entry]:
        places = ((x.key, "") if x.id else ("", x.key) for x in leaving)
        return [
            *kept_guesses(self._store, item),
            *(Entry(item.key, Basis.CONFIRMED, *at, cites=False) for at in places),
        ]

    def _occasion(self, item: Item, exchange: Exchange) -> list[Exchange]:
        occasions = occasions_of(item.said, self._env.zone)
        return next((held for held in occasions if exchange.key in (each.key for each in held)), [exchange])

    def _new_key(self, letter: str) -> str:
        return keys.make_key(letter, self._wanted, entries.next_moment(self._store, self._wanted.decided_at))

    def _located(self, thing: Thing) -> tuple[Item | None, Exchange]:
        """Return the item that a thing is or is in, and the exchange that it stands for."""
        if isinstance(thing, Item):
            return thing, thing.said[-1]
        if isinstance(thing, Insight) and (found := items.by_key(self._store, [thing.item])):
            return found[0], next((x for x in found[0].said if x.key == thing.source), found[0].said[-1])
        if isinstance(thing, Session):
            held = exchanges.of_session(self._store, thing.id)
        else:
            held = exchanges.by_key(self._store, [thing.source if isinstance(thing, Insight) else thing.key])
        if isinstance(thing, Insight) and self._wanted.verdict not in ("same", "split"):
            return None, next(iter(held), _NO_EXCHANGE)
        if not held:
            raise BadInput(tr("这个编号不属于任何一段对话。", "That id belongs to no conversation."))
        beside = exchanges.of_episodes(self._store, [held[0].episode or ""])
        for some, sorts in ((held, _RECURRING), (held[:1], STATEMENTS), (beside, _RECURRING)):
            for exchange in some:
                if found := items.holding(self._store, [exchange.id], sorts):
                    return found[0], exchange
        return None, held[0]
