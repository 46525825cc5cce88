"""Troubles, and routines, as findings: with their words, how often they came, and what fixed them."""

from collections.abc import Sequence
from datetime import datetime

from convkb.kinds import KNOWLEDGE, Basis, Sign, Sort, State
from convkb.knowledge.findings import Finding, Quote
from convkb.knowledge.recurring import Life, lives_of
from convkb.language import tr
from convkb.ledger.folding import as_of
from convkb.store import exchanges, items, messages
from convkb.store.connection import Store
from convkb.store.exchanges import Exchange
from convkb.store.items import Item
from convkb.text.display import one_line
from convkb.text.times import Period, local

_QUOTES = 6


def lives_in(store: Store, period: Period, now: datetime, as_it_ended: bool = False) -> list[Life]:
    """Return the troubles of a period, those that took most of it first and minor ones last.

    A question is told how they stand today. A report passes `as_it_ended`, so that it stays true of its period.
    """

    def weight(life: Life) -> tuple[bool, float]:
        # Coming back weighs as much as one more exchange.
        is_guess = life.item.basis == Basis.GUESS
        effort = sum(1 + sum(x.hurt**2 if is_guess else 1 for x in occasion) for occasion in life.within(period))
        return not life.item.is_minor, effort

    found = items.of_sorts(store, [Sort.TROUBLE], period)
    found = as_of(store, found, period.stamps[1], now.tzinfo) if as_it_ended else found
    return sorted((life for life in lives_of(found, now, period) if life.within(period)), key=weight, reverse=True)


def in_period(store: Store, period: Period, now: datetime, as_it_ended: bool = False) -> list[Finding]:
    return [finding(store, life, now, period) for life in lives_in(store, period, now, as_it_ended)]


def whole(store: Store, item: Item, now: datetime) -> Finding:
    """Return it with all of its occasions, so that it has the same count on every page."""
    return finding(store, lives_of([item], now)[0], now)


def around(store: Store, exchange_ids: list[int], now: datetime) -> Finding | None:
    """Return the whole of the trouble that these exchanges belong to."""
    for item in items.holding(store, exchange_ids, [Sort.TROUBLE]):
        if item.state != State.DISMISSED:
            # Where a trouble was fixed more than once, the fix asked about is the one that was found.
            found, own = whole(store, item, now), fix_of(store, [x for x in item.said if x.id in exchange_ids])
            return found._replace(fix=own or found.fix)
    return None


def finding(store: Store, life: Life, now: datetime, period: Period | None = None) -> Finding:
    """It leads with words from the period."""
    item, occasions = life.item, life.within(period)
    quotes = [Quote.of_exchange(clearest(occasion)) for occasion in occasions]
    return Finding(
        item.id,
        "pain" if item.sort == Sort.TROUBLE else item.kind,
        item.wording,
        item.status,
        list(dict.fromkeys(x.session for occasion in reversed(occasions) for x in occasion if x.session)),
        quotes[:1] + quotes[1:][1 - _QUOTES :],
        remark_on(life, now),
        fix_of(store, item.said) if item.state == State.DONE or item.comebacks else (),
        basis=item.basis,
        messages=tuple(exchange.key for exchange in item.said if exchange.id),
        frequency=life.frequency,
    )


def remark_on(life: Life, now: datetime) -> str:
    """Return how often it came or how long it took, and whether it came back after a fix."""
    remarks = []
    if life.frequency > 1:
        first = local(life.item.first_seen, now.tzinfo).date()
        remarks.append(tr(f"从 {first} 起共 {life.frequency} 次", f"{life.frequency} times since {first}"))
    elif len(life.occasions[0]) > 2:
        remarks.append(tr(f"来回 {len(life.occasions[0])} 轮", f"{len(life.occasions[0])} turns"))
    return tr("，", ", ").join(remarks + [comeback_label(life.item)] * bool(life.item.comebacks))


def stages(store: Store, item: Item, occasions: list[list[Exchange]]) -> list[Finding]:
    """A finding for each of these occasions."""
    found = []
    for occasion in occasions:
        said, fix = clearest(occasion), fix_of(store, occasion) if item.kind == "pain" else ()
        status, title = "resolved" if fix else None, said.title or one_line(said.quote, 30)
        found.append(Finding(said.key, item.kind, title, status, [said.session], [Quote.of_exchange(said)], fix=fix))
    return found


def clearest(occasion: list[Exchange]) -> Exchange:
    """Return the turn that best says what is wrong: an early one that names its subject."""
    return min(occasion, key=lambda x: (x.shows(Sign.BARE), x.pain < KNOWLEDGE and x.hurt < KNOWLEDGE))


def fix_of(store: Store, held: Sequence[Exchange]) -> tuple[Quote, ...]:
    """The latest: the reply that worked, and the person's words if they said so."""
    ending = exchanges.by_id(store, [x.fixed_by for x in held if x.fixed_by][-1:])
    if not ending:
        return ()
    [fixed], known = ending, {exchange.id for exchange in held}
    if not fixed.shows(Sign.RELIEF):
        return tuple(map(Quote.of_message, messages.by_id(store, [fixed.answer or fixed.id]).values()))
    said = messages.by_id(store, [fixed.id])[fixed.id]
    # Someone who opens a conversation with how they fixed it followed no advice.
    is_advised = bool(known - {fixed.id}) and any(x.episode == fixed.episode and x.id != fixed.id for x in held)
    advice = [message for message in messages.before(store, said, 1) if message.role == "assistant" and is_advised]
    return (*map(Quote.of_message, advice), Quote.of_exchange(fixed))


def comeback_label(item: Item) -> str:
    if item.state == State.DONE:
        return tr("中间复发过", "came back once in between")
    return tr("修好后又复发", "came back after a fix")
