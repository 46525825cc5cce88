"""Recording the person's corrections. Each is kept by key, so it lasts through every ingest and rebuild."""

import re

from convkb.config.environment import Environment
from convkb.errors import BadInput
from convkb.ids import bare
from convkb.ingest.sifting import sift
from convkb.judge.criteria import Criteria, known_kind
from convkb.kinds import RULES, kind_named
from convkb.knowledge import strategies
from convkb.knowledge.identify import Thing, identify
from convkb.language import tr
from convkb.memory import proposals
from convkb.mining import items
from convkb.store import episodes, insight_updates, insights, recurring_items, sessions, sifting, verdicts
from convkb.store.connection import Store
from convkb.store.episodes import Episode
from convkb.store.insights import Insight
from convkb.store.messages import Message
from convkb.store.notes import Note
from convkb.store.recurring_items import Item
from convkb.store.sessions import Session
from convkb.store.verdicts import Verdict
from convkb.text import keys
from convkb.text.times import Period, local, stamp

VERDICTS = ("accept", "dismiss", "done", "reopen", "kind", "same", "split")
IN_CHINESE = dict(zip(("认可", "忽略", "完成", "重开", "改类型", "合并", "拆开"), VERDICTS, strict=True))
_ITEM_KINDS = ("pain", "need", "intent", "topic")


def mark(store: Store, env: Environment, written: str, verdict: str, value: str = "") -> Verdict:
    """`value` is the new kind for `kind`, and the other id for `same`."""
    if verdict not in VERDICTS:
        raise BadInput(
            tr(f"不认识 {verdict}，可选：", f"Unknown verdict {verdict}; choose from: ") + ", ".join(VERDICTS)
        )
    if bool(value) != (verdict in ("kind", "same")):
        raise BadInput(
            tr(
                "kind 后面要写新类型，same 后面要写另一个编号，其余的后面不用写。",
                "kind takes the new kind and same takes another id; the other verdicts take nothing.",
            )
        )
    if name := proposal_or_strategy(store, written):
        return (proposals.judge if name[0] == proposals.PROPOSAL else strategies.judge)(store, env, name, verdict)
    if noticed := _noticed_named(store, written):
        return _overrule(store, env, noticed, verdict)
    with store.transaction():
        thing = _markable(store, identify(store, written), verdict)
        decided = [
            Verdict(target, verdict, detail, stamp(env.now))
            for target, detail in _targets(store, env, thing, verdict, value)
        ]
        for entry in decided:
            verdicts.add(store, entry)
            episode = items.episode_named(store, entry.target) if entry.target[0] == keys.RECURRING else None
            if episode:
                recurring_items.mark_stale(store, episode.item_id or recurring_items.new_group(store))
        insight_updates.settle(store, (entry.target for entry in decided))
        items.refresh(store)
    return decided[0]


def proposal_or_strategy(store: Store, written: str) -> str | None:
    """The id, if it is one of these two, which `identify` does not know."""
    name = bare(written).lower()
    is_one = re.fullmatch(f"[{proposals.PROPOSAL}{strategies.LETTER}][0-9a-f]{{4,}}", name)
    return name if is_one and not sessions.named(store, written) else None


def _noticed_named(store: Store, written: str) -> str | None:
    name = bare(written).lower()
    found = [entry.key for entry in sifting.noticed(store) if len(name) >= 5 and entry.key.startswith(name)]
    return found[0] if len(found) == 1 else None


def _overrule(store: Store, env: Environment, key: str, verdict: str) -> Verdict:
    if verdict not in ("accept", "dismiss", "reopen"):
        raise BadInput(
            tr(
                "这一项只能 dismiss（是我说的）或 accept（不是我说的）。",
                "That takes dismiss (the words are mine) or accept (they are not).",
            )
        )
    decided = Verdict(key, verdict, "", stamp(env.now))
    with store.transaction():
        verdicts.add(store, decided)
        sift(store)
    return decided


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


def _targets(store: Store, env: Environment, thing: Thing, verdict: str, value: str) -> list[tuple[str, str]]:
    if verdict == "kind" and isinstance(thing, Insight):
        return [(thing.key, known_kind(value, Criteria.of(env).own_cues))]
    if verdict == "kind" and isinstance(thing, Item):
        if (kind := kind_named(value) or value) not in _ITEM_KINDS:
            raise BadInput(
                tr(f"没有 {value} 这种类型，可选：", f"No kind {value}; choose from: ") + ", ".join(_ITEM_KINDS)
            )
        return [(thing.key, kind)]
    if verdict == "same":
        return [_same(store, thing, identify(store, value))]
    if verdict == "split":
        return [_split(store, thing)]
    if isinstance(thing, Insight):
        # What was said several times is one thing to the person.
        said = [thing, *insights.occurrences(store, thing)]
        twins = [twin for insight in said for twin in _twins(store, env, insight, verdict)]
        return [(key, "") for key in dict.fromkeys(insight.key for insight in (*said, *twins))]
    if isinstance(thing, Item) or (isinstance(thing, Note) and verdict in ("dismiss", "accept")):
        return [(thing.key, "")]
    raise BadInput(
        tr("只能这样标记洞察或反复出现的事。", "Only an insight or a recurring item can be marked that way.")
    )


def _twins(store: Store, env: Environment, rule: Insight, verdict: str) -> list[Insight]:
    """One sentence can be a decision, a preference and a thing to remember. To the person it is one rule."""
    if rule.kind not in RULES or not rule.message or verdict not in ("dismiss", "reopen"):
        return []
    day = local(rule.said_at, env.zone).date()
    statuses = ("dismissed",) if verdict == "reopen" else ("open", "done", "superseded")
    found = insights.within(store, Period.of_days(day, day, env.zone), RULES, 0, statuses)
    return [i for i in found if i.message == rule.message and (i.quote in rule.quote or rule.quote in i.quote)]


def _same(store: Store, thing: Thing, other: Thing) -> tuple[str, str]:
    if thing == other:
        raise BadInput(tr("两个编号指的是同一项。", "Both ids name the same thing."))
    if (
        isinstance(thing, Insight)
        and isinstance(other, Insight)
        and not {thing.kind, other.kind} <= {"pain", "blocked"}
    ):
        if thing.kind != other.kind and not {thing.kind, other.kind} <= set(RULES):
            raise BadInput(
                tr("这两条的类型不同，请先用 kind 改成一样的。", "Their kinds differ; change one with kind first.")
            )
        earlier, later = sorted((thing, other), key=lambda insight: insight.said_at)
        return later.key, earlier.first_key
    return items.item_key(_episode(store, thing)), items.item_key(_episode(store, other))


def _split(store: Store, thing: Thing) -> tuple[str, str]:
    if isinstance(thing, Insight) and thing.repeats and thing.kind != "pain":
        return thing.key, ""
    if isinstance(thing, Item):
        raise BadInput(
            tr(
                f"请写要拆出去的那一次的编号，用 convkb show {keys.short(thing.key)} 可以看到。",
                f"Give the id of the occurrence to split off; convkb show {keys.short(thing.key)} lists them.",
            )
        )
    episode = _episode(store, thing)
    others = [other for other in episodes.of_items(store, [episode.item_id or 0]) if other.id != episode.id]
    if not others:
        raise BadInput(tr("它没有和别的归在一起，不用拆。", "It is not grouped with anything."))
    return items.item_key(episode), items.item_key(others[0])


def _episode(store: Store, thing: Thing) -> Episode:
    if isinstance(thing, Session):
        own = episodes.of_sessions(store, [thing.id])
        episode = next((candidate for candidate in own if candidate.item_id), next(iter(own), None))
    else:
        episode = items.episode_named(store, (thing.message or "") if isinstance(thing, Insight) else thing.key)
    if episode is None:
        raise BadInput(tr("这个编号不属于任何一段对话。", "That id belongs to no conversation."))
    return episode
