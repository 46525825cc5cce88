"""Recording the person's corrections. Each is kept by key, so it lasts through every ingest and rebuild."""

from convkb.config.environment import Environment
from convkb.errors import BadInput
from convkb.ids import bare
from convkb.ingest.deriving import conclude, derive_now
from convkb.ingest.sifting import sift
from convkb.judge.criteria import Criteria, known_kind
from convkb.judge.lasting import CORRECTIONS, KINDS, may_bear
from convkb.kinds import HURTING, RULES, kind_named
from convkb.knowledge import strategies
from convkb.knowledge.identify import Thing, identify
from convkb.knowledge.noting import add_name
from convkb.knowledge.work import Work
from convkb.language import tr
from convkb.mining.grouping import Group, item_key, merges_in_force
from convkb.mining.matters import marks_on_matters
from convkb.store import (
    derived,
    exchanges,
    insight_updates,
    insights,
    matters,
    rules,
    sifting,
    verdicts,
)
from convkb.store.connection import Store
from convkb.store.exchanges import Exchange
from convkb.store.insights import Insight
from convkb.store.matters import Matter, occasions_of
from convkb.store.messages import Message
from convkb.store.notes import Note
from convkb.store.promotions import Imported
from convkb.store.reviews import Listed
from convkb.store.rules import Rule
from convkb.store.sessions import Session
from convkb.store.verdicts import Verdict
from convkb.text import keys
from convkb.text.times import stamp

VERDICTS = ("accept", "dismiss", "done", "reopen", "kind", "same", "split", "rename")
IN_CHINESE = dict(zip(("认可", "忽略", "完成", "重开", "改类型", "合并", "拆开", "改名"), VERDICTS, strict=True))
_MATTER_KINDS = ("pain", "need", "intent", "topic")
_PLAIN = ("accept", "dismiss", "reopen")


def mark(store: Store, env: Environment, written: str, verdict: str, value: str = "") -> Verdict:
    """`value` is the new kind for `kind`, the other id for `same`, and the new words for `rename`."""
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
    if strategies.is_named(store, written):
        return strategies.judge(store, env, written, verdict)
    wanted = Verdict("", verdict, value, stamp(env.now))
    with store.transaction():
        if noticed := _noticed_named(store, written):
            _allow(
                wanted, _PLAIN, tr("dismiss 表示是你说的，accept 表示不是。", "dismiss says that the words are yours.")
            )
            decided = verdicts.add(store, wanted._replace(target=noticed))
            sift(store)
            return decided
        decided = _Marker(store, env, wanted).on(_markable(store, identify(store, written), verdict))
        conclude(store, env)
    return decided


def merges_of(store: Store, matter: Matter) -> list[Verdict]:
    """The person's merges that made it and still hold, oldest first."""
    group = Group(matter.kind, {exchange.id: exchange for exchange in matters.members(store, [matter.id])[matter.id]})
    return [merge.verdict for merge in merges_in_force(marks_on_matters(store)) if merge.is_on(group)]


def _noticed_named(store: Store, written: str) -> str | None:
    name = bare(written).lower()
    found = [entry.key for entry in sifting.noticed(store) if len(name) >= 5 and entry.key.startswith(name)]
    return found[0] if len(found) == 1 else None


def _allow(wanted: Verdict, allowed: tuple[str, ...], hint: str = "") -> None:
    if wanted.verdict not in allowed:
        raise BadInput(
            tr("这一项只能 {}。{}", "That takes only {}. {}").format(tr("、", ", ").join(allowed), hint).strip()
        )


def _markable(store: Store, thing: Thing, verdict: str) -> Thing:
    """A note stands for its insight, and so does a message with just one."""
    if isinstance(thing, Note):
        return insights.by_key(store, keys.INSIGHT + thing.key[1:]) or thing
    if isinstance(thing, Message) and verdict not in ("same", "split"):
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
        verdict = self._wanted.verdict
        if isinstance(thing, Insight) and thing.rule and verdict in (*_PLAIN, "rename"):
            thing = rules.by_key(self._store, [thing.rule])[0]
        if verdict == "rename" and isinstance(thing, Rule | Matter):
            cited = thing.said[0].message if isinstance(thing, Rule) else self._held(thing)[0].key
            self._touch([cited or ""])
            name = add_name(self._store, self._env, thing.key, cited, self._wanted.value)
            return self._wanted._replace(target=thing.key, value=name)
        if isinstance(thing, Listed):
            return self._on_review(thing)
        if isinstance(thing, Work | Imported | Note):
            _allow(self._wanted, (*_PLAIN, "done") if isinstance(thing, Work) else _PLAIN)
            return self._add(thing.key)
        if isinstance(thing, Rule) and verdict in _PLAIN:
            rules.owe(self._store, rules.ONLY_VERDICTS)
            return self._add(thing.key)
        if isinstance(thing, Rule):
            hint = tr(
                "要写进记忆，请用 convkb promote --apply 编号。", "To write it to memory: convkb promote --apply ID"
            )
            _allow(self._wanted, (*_PLAIN, "rename", "same", "split"), hint)
            thing = thing.said[-1]
        if verdict in ("same", "split"):
            return self._same(thing) if verdict == "same" else self._split(thing)
        if isinstance(thing, Matter):
            return self._on_matter(thing)
        if isinstance(thing, Insight) and verdict != "rename":
            return self._on_insight(thing)
        raise BadInput(
            tr("只能这样标记洞察、问题或规矩。", "Only an insight, a trouble or a rule can be marked that way.")
        )

    def _add(self, target: str, value: str = "", held: dict[str, list[Exchange]] | None = None) -> Verdict:
        cited = {item: [exchange.key for exchange in found] for item, found in (held or {}).items()}
        matters.regroup_later(self._store, (key for found in cited.values() for key in found))
        return verdicts.add(self._store, self._wanted._replace(target=target, value=value), cited)

    def _touch(self, message_keys: list[str], since: str = rules.ONLY_VERDICTS) -> None:
        matters.regroup_later(self._store, message_keys)
        rules.owe(self._store, since)

    def _held(self, matter: Matter) -> list[Exchange]:
        return matters.members(self._store, [matter.id])[matter.id]

    def _on_review(self, review: Listed) -> Verdict:
        """Its exchanges are mined again, since it took the place of guesses."""
        _allow(self._wanted, ("dismiss", "reopen"))
        decided = self._add(review.key)
        derived.apply_later(self._store, set(), {review.key})
        derive_now(self._store, self._env)
        return decided

    def _on_matter(self, matter: Matter) -> Verdict:
        value = self._wanted.value
        if value and (value := kind_named(value) or value) not in _MATTER_KINDS:
            raise BadInput(
                tr(f"没有 {value} 这种类型，可选：", f"No kind {value}; choose from: ") + ", ".join(_MATTER_KINDS)
            )
        return self._add(matter.key, value, {matter.key: self._held(matter)})

    def _on_insight(self, insight: Insight) -> Verdict:
        if self._wanted.verdict == "kind":
            return self._on_insights([insight], known_kind(self._wanted.value, Criteria.of(self._env).own_cues))
        if insight.kind in HURTING and insight.status == "dismissed" and self._wanted.verdict == "reopen":
            for matter in matters.holding(self._store, [insight.message_id or 0]):
                if matter.status == "dismissed":
                    self._on_matter(matter)
                    return self._wanted._replace(target=insight.key)
        # What was said several times is one thing to the person, and so is one sentence of several kinds.
        said = [insight, *(insights.occurrences(self._store, insight) if insight.kind not in HURTING else ())]
        if insight.kind in RULES and self._wanted.verdict in ("dismiss", "reopen"):
            beside = insight_updates.keys_on(self._store, (each.message_id or 0 for each in said), RULES)
            twins = filter(None, (insights.by_key(self._store, key) for key in beside))
            said += [t for t in twins if any(t.quote in each.quote or each.quote in t.quote for each in said)]
        return self._on_insights(said)

    def _on_insights(self, said: list[Insight], value: str = "") -> Verdict:
        decided = [self._add(key, value) for key in dict.fromkeys(insight.key for insight in said)]
        insight_updates.settle(self._store, [verdict.target for verdict in decided])
        bearing = [i.said_at for i in said if value or (i.kind in KINDS + CORRECTIONS and may_bear(i.kind, i.quote))]
        self._touch([insight.message or "" for insight in said], min(bearing, default=rules.ONLY_VERDICTS))
        return decided[0]

    def _same(self, thing: Thing) -> Verdict:
        other = identify(self._store, self._wanted.value)
        other = other.said[0] if isinstance(other, Rule) else other
        if thing == other:
            raise BadInput(tr("两个编号指的是同一项。", "Both ids name the same thing."))
        if isinstance(thing, Insight) and isinstance(other, Insight) and not {thing.kind, other.kind} <= set(HURTING):
            if thing.kind != other.kind and not {thing.kind, other.kind} <= set(RULES):
                raise BadInput(
                    tr("这两条的类型不同，请先用 kind 改成一样的。", "Their kinds differ; change one with kind first.")
                )
            earlier, later = sorted((thing, other), key=lambda insight: insight.said_at)
            return self._on_insights([later], earlier.first_key)
        (target, held), (value, other_held) = self._whole(thing), self._whole(other)
        return self._add(target, value, {target: held, value: other_held})

    def _split(self, thing: Thing) -> Verdict:
        if isinstance(thing, Insight) and thing.kind not in HURTING and insights.occurrences(self._store, thing)[1:]:
            return self._on_insights([thing])
        if isinstance(thing, Matter):
            return self._take_apart(thing)
        exchange = self._exchange(thing)
        for matter in matters.holding(self._store, [exchange.id]):
            occasions = occasions_of(self._held(matter), self._env.zone)
            leaving = next(held for held in occasions if exchange.id in (x.id for x in held))
            leaving = leaving if len(occasions) > 1 else [x for x in leaving if x.said_at >= exchange.said_at][:1]
            if staying := [x for held in occasions for x in held if x not in leaving]:
                value = matter.key if matter.key != item_key(leaving[0]) else item_key(staying[0])
                return self._add(item_key(leaving[0]), value, {item_key(leaving[0]): leaving})
        raise BadInput(tr("它没有和别的归在一起，不用拆。", "It is not grouped with anything."))

    def _take_apart(self, matter: Matter) -> Verdict:
        """Takes its latest merge back."""
        if merges := merges_of(self._store, matter):
            return self._add(merges[-1].target, merges[-1].value, {merges[-1].target: self._held(matter)})
        raise BadInput(
            tr(
                f"请写要拆出去的那一次的编号，用 convkb show {keys.short(matter.key)} 可以看到。",
                f"Give the id of the occasion to split off; convkb show {keys.short(matter.key)} lists them.",
            )
        )

    def _whole(self, thing: Thing) -> tuple[str, list[Exchange]]:
        """The key and exchanges of the matter that it stands for, or of itself if it is in none."""
        if not isinstance(thing, Matter):
            exchange = self._exchange(thing)
            if not (holding := matters.holding(self._store, [exchange.id])):
                return item_key(exchange), [exchange]
            thing = holding[0]
        return thing.key, self._held(thing)

    def _exchange(self, thing: Thing) -> Exchange:
        """A session or message stands for the first of its exchanges that is in a matter."""
        if isinstance(thing, Session):
            found = exchanges.of_session(self._store, thing.id)
        else:
            key = (thing.message or "") if isinstance(thing, Insight) else thing.key
            found = exchanges.by_key(self._store, [key])
            found += exchanges.of_episodes(self._store, [exchange.episode or "" for exchange in found])
        if not found:
            raise BadInput(tr("这个编号不属于任何一段对话。", "That id belongs to no conversation."))
        return next((exchange for exchange in found if matters.holding(self._store, [exchange.id])), found[0])
