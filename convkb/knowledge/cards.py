"""Cards: what it takes to pick a piece of work up again. A project's card is those of its pieces, side by side.

A card holds what reviews recorded. Where there is none, it has only the last real exchange and the files.
"""

from collections.abc import Iterable, Sequence
from datetime import date, datetime, timedelta
from itertools import chain
from typing import NamedTuple

from convkb.kinds import Sign, Sort, State
from convkb.knowledge import files, statements, work
from convkb.knowledge.files import File
from convkb.knowledge.findings import Finding, Quote
from convkb.language import tr
from convkb.store import episodes, exchanges, messages
from convkb.store.connection import Store
from convkb.store.exchanges import Exchange
from convkb.store.items import Item, belonging_to
from convkb.text.display import one_line
from convkb.text.similarity import wording
from convkb.text.times import days_between

_WORK_FADES_DAYS, _TODO_FADES_DAYS = 30, 60
_UNDATED_DAYS = 7
"""Work with no deadline ranks like work that is due in this many days."""
_EXCHANGES_READ, _OF_EACH_KIND, _LONGEST_FACT = 30, 2, 60
_PAIRS_IN_COMMON = 3
_FOLLOWING = 3
"""This many exchanges after one on a subject are taken to be still on it, unless their episode ends first."""
_SAYS_SOMETHING = 10
"""Characters. A shorter reply only agrees."""


class Card(NamedTuple):
    work: Item | None
    said: Sequence[Exchange]
    troubles: Sequence[Item] = ()
    decisions: Sequence[Item] = ()
    files: Sequence[File] = ()

    @property
    def last(self) -> Exchange:
        """Return the last exchange that says more than 继续 or ？？."""
        return next((x for x in reversed(self.said) if x.quote and not x.shows(Sign.BARE)), self.said[-1])

    def remarks(self, today: date, full_paths: bool = False) -> list[str]:
        """Return a line each for its project, deadline, next step, troubles, decisions and files, if it has any."""
        parts = {
            tr("卡在：", "stuck on: "): [one_line(item.wording, _LONGEST_FACT) for item in self.troubles],
            tr("定了：", "decided: "): [one_line(item.wording, _LONGEST_FACT) for item in self.decisions],
            tr("文件：", "files: "): list(dict.fromkeys(file.path if full_paths else file.name for file in self.files)),
        }
        facts = [label + " · ".join(texts[:_OF_EACH_KIND]) for label, texts in parts.items() if texts]
        if not self.work:
            return facts
        # Where no review named a project, the folder is often just the person's home.
        own = [line for line in statements.remarks(self.work, today) if line != self.work.place]
        return [tr("项目：", "project: ") + self.work.project] * bool(self.work.project) + own + facts


def card_of(store: Store, item: Item | None, said: Sequence[Exchange] = ()) -> Card:
    """Return the card of a piece of work, or without one, of the exchanges in `said`."""
    said = (item.said if item else said)[-_EXCHANGES_READ:]
    if item and item.kind == "todo":
        return Card(item, said)  # It has not begun, and the talk around it is of other things.
    near = {x.id for x in (*said, *(with_following(store, said) if item else ()))}
    related = belonging_to(store, item, near)

    def holds_up(trouble: Item) -> bool:
        # A complaint that comes up everywhere, as of long replies, does not belong to the work that it interrupts.
        is_its_own = trouble.part_of or not item or sum(x.id in near for x in trouble.said) * 2 >= len(trouble.said)
        # People seldom say that a trouble is over, so one with no ending counts only if the work stopped at it.
        stopped_at_it = (not item or item.is_open) and days_between(trouble.last_seen, said[-1].said_at) < 1
        is_left_behind = item and not item.is_open and not trouble.part_of
        return bool(is_its_own) and not is_left_behind and (trouble.state == State.OPEN or stopped_at_it)

    troubles = [each for each in related if each.sort == Sort.TROUBLE and holds_up(each)]
    decisions = [each for each in related if each.sort == Sort.DECISION and not each.has("one-off")]
    # Drafts and scripts are made on the way, so documents that are named like the work are its results.
    made, name = files.made_after(store, (x.id for x in said)), wording(item.wording if item else "")
    documents = [file for file in made if file.is_document]
    results = [file for file in documents if len(wording(file.name) & name) >= _PAIRS_IN_COMMON]
    return Card(item, said, troubles, decisions, results or documents or made)


def cards_of(store: Store, pieces: Iterable[Item]) -> list[Card]:
    """Return their cards. A decision that holds for several of them stands only on the first."""
    found, told = [], set[str]()
    for card in (card_of(store, item) for item in pieces):
        found.append(card._replace(decisions=[each for each in card.decisions if each.key not in told]))
        told.update(each.key for each in card.decisions)
    return found


def in_hand(store: Store, now: datetime) -> tuple[list[Card], list[Item]]:
    """Return the cards of unfinished work, the most pressing project first, and the work that has faded."""
    today = now.date()

    def is_fresh(item: Item) -> bool:
        since = today - timedelta(days=_TODO_FADES_DAYS if item.kind == "todo" else _WORK_FADES_DAYS)
        return max(item.last_seen, item.changed_at, item.due or "") >= since.isoformat()

    def nearness(item: Item) -> int:
        return abs((date.fromisoformat(item.due) - today).days) if item.due else _UNDATED_DAYS

    unfinished = work.unfinished(store)
    fresh = sorted(filter(is_fresh, unfinished), key=nearness)
    groups: dict[str, list[Item]] = {}
    for item in fresh:
        groups.setdefault(item.project or item.key, []).append(item)
    return cards_of(store, chain.from_iterable(groups.values())), [item for item in unfinished if not is_fresh(item)]


def faded_note(count: int) -> str:
    return tr(
        f"另有 {count} 件好几周没动了，问“我有哪些待办”能看到。",
        f"{count} more have lain for weeks; ask “what are my todos” for those.",
    )


def with_following(store: Store, said: Sequence[Exchange]) -> list[Exchange]:
    """Return these exchanges with the few that follow each, oldest first."""
    named, held = {exchange.id for exchange in said}, []
    left: dict[str | None, int] = {}
    for exchange in exchanges.of_episodes(store, {exchange.episode for exchange in said if exchange.episode}):
        left[exchange.episode] = _FOLLOWING if exchange.id in named else left.get(exchange.episode, 0) - 1
        if left[exchange.episode] >= 0:
            held.append(exchange)
    return held


def vouched(store: Store, card: Card) -> Card:
    """Return the card as an assistant may be told of it: with no reviewer's words that the person's do not carry."""

    def carried(found: Sequence[Item]) -> list[Item]:
        return [item for item in found if is_own(item) and statements.vouched(store, item).wording == item.wording]

    own = card.work and statements.vouched(store, card.work)
    return card._replace(work=own, troubles=carried(card.troubles), decisions=carried(card.decisions))


def is_own(item: Item) -> bool:
    """Return whether the person said it, and did not paste it or hear it in a group."""
    return not any(map(item.has, ("pasted", "group", "unrecorded")))


def finding(store: Store, card: Card, now: datetime) -> Finding:
    """Return the card with the person's last words on it, and how the work came out."""
    last, remark = card.last, tr("；", "; ").join(card.remarks(now.date()))
    if card.work and card.work.kind == "todo":
        return statements.finding(store, card.work, now)
    outcomes = (outcome_of(store, exchange) for exchange in reversed(card.said) if exchange.said_at >= last.said_at)
    quotes = [Quote.of_exchange(last), *filter(None, [next(filter(None, outcomes), None)])]
    if card.work:
        return statements.finding(store, card.work, now)._replace(quotes=quotes, remark=remark)
    title = tr("最后聊到：", "Last talked of: ") + "".join(
        each.title for each in episodes.by_key(store, [last.episode])
    )
    return Finding(last.key, "session", title, None, [last.session], quotes, remark)


def outcome_of(store: Store, exchange: Exchange) -> Quote | None:
    answers = messages.by_id(store, [exchange.answer] if exchange.answer else []).values()
    return next((Quote.of_message(answer) for answer in answers if len(answer.text) >= _SAYS_SOMETHING), None)
