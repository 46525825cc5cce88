"""Rules, work, decisions and remarks as findings: with their words, what they replaced and what ended them."""

from collections.abc import Iterable, Iterator
from datetime import date, datetime
from typing import Any

from convkb.kinds import RULES, STATEMENTS, Basis, Sort, State, kind_order
from convkb.knowledge.findings import Finding, Quote
from convkb.knowledge.guesses import picked_option, stands_alone
from convkb.knowledge.troubles import clearest
from convkb.language import tr
from convkb.store import exchanges, items, messages
from convkb.store.connection import Store
from convkb.store.insights import Insight
from convkb.store.items import Item
from convkb.text.display import one_line

_QUOTES, _TITLE_LENGTH, _LONGEST_CHAIN = 3, 60, 10


def finding(store: Store, item: Item, now: datetime) -> Finding:
    """Return the item with its latest words. A pick from a menu is titled with what was picked."""
    is_quote = item.basis == Basis.GUESS and item.sort != Sort.RULE
    option = picked_option(item).replace("**", "")
    title = tr(f"选了「{option}」", f"Picked “{option}”") if option else one_line(item.wording, _TITLE_LENGTH)
    return Finding(
        item.id,
        item.kind,
        title if is_quote else item.wording,
        item.status,
        item.sessions[::-1],
        [Quote.of_exchange(exchange) for exchange in item.said[::-1][:_QUOTES]],
        tr("，", ", ").join(remarks(item, now.date())),
        ending_of(store, item),
        replaced_by(store, item),
        item.basis,
        tuple(exchange.key for exchange in item.said if exchange.id),
        item.occasions,
    )


def vouched(store: Store, item: Item) -> Item:
    """Return the item as an assistant may be told of it: without a reviewer's words that the person's do not carry."""
    doubted = item.doubts.split()
    texts: dict[str, Any] = dict.fromkeys(doubted, "")
    if "wording" in doubted:
        typed = exchanges.by_id(store, (said.id for said in item.said))
        texts["wording"] = clearest(typed).quote if typed else ""
    return item._replace(**texts)


def remarks(item: Item, today: date) -> Iterator[str]:
    """Yield what a list says beside an item: its deadline, its reach and how often it was said."""
    if item.due and item.is_open:
        is_late = item.due < today.isoformat()
        yield tr(f"{item.due} 到期", f"due {item.due}") + (tr("，已过期", ", overdue") if is_late else "")
    if item.challenged_by:
        yield tr("你后来像是改了主意，不要了就忽略它", "you seem to have changed your mind since; dismiss it if so")
    if item.state == State.DOUBTED and item.doubts:
        yield tr("这是助手的说法，你确认了才算数", "the assistant's words, which count only once you accept them")
    if item.has("one-off"):
        yield tr("只是这一次", "this time only")
    if item.only_in:
        yield tr(f"只限 {item.only_in}", f"only in {item.only_in}")
    if item.kind == "work":
        yield from filter(None, [item.place, item.next_step and tr("下一步：", "next: ") + item.next_step])
    elif item.occasions > 1:
        yield tr(f"说过 {item.occasions} 次", f"said {item.occasions} times")
        if item.kind == "question":
            yield tr("需要专门重讲", "needs explaining afresh")


def remarks_on(store: Store, insight: Insight, today: date) -> list[str]:
    """Return the remarks on an insight's item, unless that is a trouble."""
    found = items.by_key(store, [insight.item]) if insight.sort != Sort.TROUBLE else []
    return [remark for item in found for remark in remarks(item, today)]


def ending_of(store: Store, item: Item) -> tuple[Quote, ...]:
    """Return the words that finished, answered or replaced it, if any did."""
    ending = item.challenged_by if item.is_open else item.changed_by
    if ending and ending != item.said[-1].key:
        return tuple(map(Quote.of_message, filter(None, [messages.by_key(store, ending)])))
    reply = [item.said[-1].answer or 0] if ending and item.has("answered") else []
    return tuple(map(Quote.of_message, messages.by_id(store, reply).values()))


def replaced_by(store: Store, item: Item) -> tuple[Quote, ...]:
    """Return the last words of each thing that this one took back. Once it is reviewed, guesses are left out."""
    ended = items.ended_by(store, (exchange.key for exchange in item.said)) if item.kind in RULES else []
    return tuple(
        Quote.of_exchange(old.said[-1])
        for old in ended
        if old.state == State.SUPERSEDED and old.key != item.key and (old.basis != Basis.GUESS or not item.reviewed_at)
        if stands_alone(old)
    )


def in_force(store: Store, item: Item) -> Item:
    """Return what stands today in place of a statement that was taken back, or else the statement itself."""
    for _ in range(_LONGEST_CHAIN):
        ending = messages.by_key(store, item.changed_by or "") if item.state == State.SUPERSEDED else None
        later = items.holding(store, [ending.id], STATEMENTS) if ending else []
        successors = [each for each in later if each.kind in RULES and each.state != State.DISMISSED]
        if not successors:
            break
        item = min(successors, key=lambda each: kind_order(each.kind))
    return item


def merged(found: Iterable[Insight]) -> list[list[Insight]]:
    """Group insights by their item, the latest first. A turn that is several kinds of one thing counts once."""
    groups: dict[str, list[Insight]] = {}
    quoted = set()
    for insight in sorted(found, key=lambda insight: (insight.said_at, kind_order(insight.kind))):
        item = insight.item if insight.sort != Sort.TROUBLE else None
        if (said := (insight.message, item if insight.sort == Sort.RULE else insight.quote)) not in quoted:
            quoted.add(said)
            groups.setdefault(item or insight.key, []).append(insight)
    return sorted(groups.values(), key=lambda group: group[-1].said_at, reverse=True)
