"""Troubles, and routines, as findings: with their words, how often they came, and what fixed them."""

from collections.abc import Sequence
from datetime import datetime

from convkb.kinds import KNOWLEDGE, Basis, Sign, Sort, State
from convkb.knowledge.findings import Finding, Quote
from convkb.knowledge.guesses import A_NAMED_THING, COMPLAINT, naming, stands_alone, tells_a_trouble
from convkb.knowledge.recurring import Tally, recurring_in, tallies_of
from convkb.language import tr
from convkb.ledger.folding import as_of
from convkb.store import exchanges, items, messages
from convkb.store.connection import Store
from convkb.store.exchanges import Exchange
from convkb.store.items import Item
from convkb.text.display import one_line
from convkb.text.times import Period, local

_QUOTES, _TITLE_LENGTH, _TURNS_OF_A_LONG_TROUBLE = 6, 60, 3
# Weighing a reply's words is slow, so it is done only for as many as a reader takes in.
_TROUBLES_EXPLAINED = 10


def tallies_in(
    store: Store, period: Period, now: datetime, as_it_ended: bool = False, vague_too: bool = False
) -> list[Tally]:
    """Return the troubles of a period, those that took most effort first and minor ones last.

    A question is told how they stand today. A report passes `as_it_ended`, so that it stays true of its period.
    Guesses that do not stand alone are left out unless `vague_too`.
    """

    def weight(tally: Tally) -> tuple[bool, float]:
        # Coming back weighs as much as one more exchange.
        is_guess = tally.item.basis == Basis.GUESS
        effort = sum(1 + sum(x.hurt**2 if is_guess else 1 for x in occasion) for occasion in tally.within(period))
        # A guess with no words of complaint is right as often, but its quote seldom tells a reader why.
        is_plain = not is_guess or any(x.pain >= COMPLAINT for x in _complaints(tally, period))
        return is_plain and not tally.item.is_minor, effort

    found = items.of_sorts(store, [Sort.TROUBLE], period)
    found = as_of(store, found, period.stamps[1], now.tzinfo) if as_it_ended else found
    tallies = (tally for tally in tallies_of(found, now, period) if tally.within(period))
    shown = (_retitled(tally, period) for tally in tallies if vague_too or not _is_vague(tally, period))
    return sorted(shown, key=weight, reverse=True)


def returning(store: Store, period: Period, now: datetime, vague_too: bool = False) -> list[Tally]:
    """Return the troubles and routines that came back in a period, the most pressing first."""
    found = recurring_in(store, period, now)
    return [_retitled(tally, None) for tally in found if vague_too or stands_alone(tally.item)]


def in_period(
    store: Store, period: Period, now: datetime, as_it_ended: bool = False, vague_too: bool = False
) -> list[Finding]:
    """Return `tallies_in` as findings, with the vague ones last."""
    judged = ((tally, _is_vague(tally, period)) for tally in tallies_in(store, period, now, as_it_ended, vague_too))
    return [
        finding(store, tally, now, period, place < _TROUBLES_EXPLAINED)._replace(vague=is_vague)
        for place, (tally, is_vague) in enumerate(sorted(judged, key=lambda pair: pair[1]))
    ]


def whole(store: Store, item: Item, now: datetime) -> Finding:
    """Return it with all of its occasions, so that it has the same count on every page."""
    return finding(store, tallies_of([item], now)[0], now)


def around(store: Store, exchange_ids: list[int], now: datetime) -> Finding | None:
    """Return the whole of the trouble that these exchanges belong to."""
    for item in items.holding(store, exchange_ids, [Sort.TROUBLE]):
        if item.state != State.DISMISSED:
            # Where a trouble was fixed more than once, the fix asked about is the one that was found.
            found, own = whole(store, item, now), fix_of(store, [x for x in item.said if x.id in exchange_ids])
            return found._replace(fix=own or found.fix)
    return None


def finding(store: Store, tally: Tally, now: datetime, period: Period | None = None, explains: bool = False) -> Finding:
    """Return it with its words from the period. With `explains`, a guess has the reply's account of the fault."""
    item, occasions = _retitled(tally, period).item, tally.within(period)
    said, account = [clearest(occasion) for occasion in occasions], list[Quote]()
    if _is_guessed_trouble(item) and (period or explains):
        said = _complaints(tally, period) or said
        account = _account(store, said[0]) if explains else []
    first, *later = map(Quote.of_exchange, said)
    return Finding(
        item.id,
        "pain" if item.sort == Sort.TROUBLE else item.kind,
        item.wording,
        item.status,
        list(dict.fromkeys(x.session for occasion in reversed(occasions) for x in occasion if x.session)),
        [first, *account, *later[1 - _QUOTES :]],
        remark_on(tally, now),
        fix_of(store, item.said) if item.state == State.DONE or item.comebacks else (),
        basis=item.basis,
        messages=tuple(exchange.key for exchange in item.said if exchange.id),
        frequency=tally.frequency,
    )


def _is_guessed_trouble(item: Item) -> bool:
    return item.basis == Basis.GUESS and item.sort == Sort.TROUBLE


def _complaints(tally: Tally, period: Period | None) -> list[Exchange]:
    """Return the period's turns that tell what went wrong: the earliest plain complaint, then the others in order."""
    told = [x for occasion in tally.within(period) for x in occasion if tells_a_trouble(x, tally.item)]
    first = sorted(told, key=lambda x: x.pain < KNOWLEDGE)[:1]
    return first + [x for x in told if x.quote != first[0].quote]


def _is_vague(tally: Tally, period: Period | None) -> bool:
    return _is_guessed_trouble(tally.item) and not _complaints(tally, period)


def _retitled(tally: Tally, period: Period | None) -> Tally:
    """Return a guessed trouble under its clearest words, unless the app gave its conversation a title."""
    item = tally.item
    if not _is_guessed_trouble(item):
        return tally
    if not any(item.wording.rstrip("…") in one_line(x.quote) for x in item.said):
        return tally
    moment = next(iter(_complaints(tally, period)), None) or clearest(tally.within(period)[0])
    return tally._replace(item=item._replace(wording=one_line(moment.quote, _TITLE_LENGTH)))


def _account(store: Store, moment: Exchange) -> list[Quote]:
    """Return the sentence in which the reply names what was wrong, if it has one."""
    faults = [fault for fault in exchanges.faults_of(store, moment.id) if naming(fault) >= A_NAMED_THING][:1]
    replies = messages.by_id(store, filter(None, [moment.answer] * len(faults))).values()
    return [Quote.of_message(reply)._replace(text=faults[0]) for reply in replies]


def remark_on(tally: Tally, now: datetime) -> str:
    """Return how often it came or how long it took, and whether it came back after a fix."""
    remarks = []
    if tally.frequency > 1:
        first = local(tally.item.first_seen, now.tzinfo).date()
        remarks.append(tr(f"从 {first} 起共 {tally.frequency} 次", f"{tally.frequency} times since {first}"))
    elif len(tally.occasions[0]) >= _TURNS_OF_A_LONG_TROUBLE:
        remarks.append(tr(f"来回 {len(tally.occasions[0])} 轮", f"{len(tally.occasions[0])} turns"))
    return tr("，", ", ").join(remarks + [comeback_label(tally.item)] * bool(tally.item.comebacks))


def stages(store: Store, item: Item, occasions: list[list[Exchange]]) -> list[Finding]:
    """Return a finding for each of these occasions, under its own words."""
    found = []
    for occasion in occasions:
        said, fix = clearest(occasion), fix_of(store, occasion) if item.kind == "pain" else ()
        status, title = "resolved" if fix else None, one_line(said.quote, _TITLE_LENGTH)
        found.append(Finding(said.key, item.kind, title, status, [said.session], [Quote.of_exchange(said)], fix=fix))
    return found


def clearest(occasion: list[Exchange]) -> Exchange:
    """Return the turn that best says what is wrong: an early one that names its subject."""
    return min(occasion, key=lambda x: (x.shows(Sign.BARE), x.pain < KNOWLEDGE and x.hurt < KNOWLEDGE))


def fix_of(store: Store, held: Sequence[Exchange]) -> tuple[Quote, ...]:
    """Return the latest fix: the reply that worked, and the person's words if they said so."""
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
