"""Troubles, and other matters, as findings: with their words, how often they came, and what fixed them."""

from datetime import datetime

from convkb.kinds import HURTING, KNOWLEDGE, Basis, Sign, Status
from convkb.knowledge.findings import Finding, Quote
from convkb.knowledge.recurring import Life, lives_of
from convkb.language import tr
from convkb.store import exchanges, insights, matters, messages
from convkb.store.connection import Store
from convkb.store.exchanges import Exchange
from convkb.store.insights import Insight
from convkb.store.matters import Matter
from convkb.text.display import one_line
from convkb.text.times import Period, local

_QUOTES = 6


def lives_in(store: Store, period: Period, now: datetime) -> list[Life]:
    """The troubles of a period, those that took most of it first."""

    def weight(life: Life) -> float:
        """Coming back weighs as much as one more exchange."""
        is_guess = life.item.basis == Basis.GUESS
        return sum(1 + sum(x.hurt**2 if is_guess else 1 for x in occasion) for occasion in life.within(period))

    found = lives_of(store, (item for item in matters.seen_in(store, period) if item.kind == "pain"), now, period)
    return sorted((life for life in found if life.within(period)), key=weight, reverse=True)


def in_period(store: Store, period: Period, now: datetime) -> list[Finding]:
    found = [finding(store, life, now, period) for life in lives_in(store, period, now)]
    return found + [_noted(insight) for insight in noted_in(store, period)]


def noted_in(store: Store, period: Period) -> list[Insight]:
    """Troubles that the person noted, and that belong to no exchange."""
    return [insight for insight in insights.without_message(store, period) if insight.kind in HURTING]


def around(store: Store, exchange_ids: list[int], now: datetime) -> Finding | None:
    """The whole life of the trouble that these exchanges belong to."""
    items = (item for item in matters.holding(store, exchange_ids) if item.kind == "pain")
    for life in lives_of(store, (item for item in items if item.status != Status.DISMISSED), now):
        # Where a trouble was fixed more than once, the fix asked about is the one that was found.
        own = fix_of(store, [exchange for exchange in life.exchanges if exchange.id in exchange_ids])
        whole = finding(store, life, now)
        return whole._replace(fix=own or whole.fix)
    return None


def finding(store: Store, life: Life, now: datetime, period: Period | None = None) -> Finding:
    """It leads with words from the period."""
    item, occasions = life.item, life.within(period)
    quotes = [Quote.of_exchange(telling(occasion)) for occasion in occasions]
    remarks = []
    if life.frequency > 1:
        first = local(item.first_seen, now.tzinfo).date()
        remarks.append(tr(f"从 {first} 起共 {life.frequency} 次", f"{life.frequency} times since {first}"))
    elif len(life.occasions[0]) > 2:
        remarks.append(tr(f"来回 {len(life.occasions[0])} 轮", f"{len(life.occasions[0])} turns"))
    remarks += [comeback_label(item)] * bool(item.comebacks)
    return Finding(
        item.key,
        item.kind,
        item.title,
        item.status,
        list(dict.fromkeys(occasion[0].session for occasion in reversed(occasions))),
        quotes[:1] + quotes[1:][1 - _QUOTES :],
        tr("，", ", ").join(remarks),
        fix_of(store, life.exchanges) if item.status == Status.RESOLVED or item.comebacks else (),
        basis=item.basis,
        messages=tuple(exchange.key for exchange in life.exchanges),
        frequency=life.frequency,
    )


def stages(store: Store, item: Matter, occasions: list[list[Exchange]]) -> list[Finding]:
    """A finding for each of these occasions."""
    found = []
    for occasion in occasions:
        said, fix = telling(occasion), fix_of(store, occasion) if item.kind == "pain" else ()
        status, title = Status.RESOLVED if fix else None, said.title or one_line(said.quote, 30)
        found.append(Finding(said.key, item.kind, title, status, [said.session], [Quote.of_exchange(said)], fix=fix))
    return found


def telling(occasion: list[Exchange]) -> Exchange:
    """The words that best say what is wrong: early ones that name their subject."""
    return min(occasion, key=lambda x: (x.shows(Sign.BARE), x.pain < KNOWLEDGE and x.hurt < KNOWLEDGE))


def fix_of(store: Store, held: list[Exchange]) -> tuple[Quote, ...]:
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


def comeback_label(item: Matter) -> str:
    if item.status == Status.RESOLVED:
        return tr("中间复发过", "came back once in between")
    return tr("修好后又复发", "came back after a fix")


def _noted(insight: Insight) -> Finding:
    status = Status.OPEN if insight.status == "open" else Status.RESOLVED
    title, quotes = one_line(insight.quote, 30), [Quote.of_insight(insight)]
    return Finding(insight.key, "pain", title, status, [], quotes, basis=insight.basis)
