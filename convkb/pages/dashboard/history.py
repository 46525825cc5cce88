"""Every promotion, review and change of strategy, latest first."""

from typing import NamedTuple

from convkb.config.environment import Environment
from convkb.knowledge import strategies
from convkb.knowledge.findings import Quote
from convkb.knowledge.strategies import Strategy
from convkb.language import tr
from convkb.store import messages, promotions, reviews
from convkb.store.connection import Store
from convkb.store.promotions import Promotion
from convkb.store.reviews import Listed
from convkb.text import keys

_ON_A_PAGE = 100


class Event(NamedTuple):
    at: str
    label: str
    text: str
    stands: bool
    """Whether the line or the strategy is in force today."""
    quotes: list[Quote]
    promotion: Promotion | None = None
    strategy: Strategy | None = None
    review: Listed | None = None


class History(NamedTuple):
    events: list[Event]
    seen: int
    """On this page and those before it."""
    more: int


def history(store: Store, env: Environment, skipped: int = 0) -> History:
    events = [_promoted(promotion, False) for promotion in promotions.within(store, None, "undone")]
    events += (_promoted(promotion, True) for promotion in promotions.within(store, None))
    events += map(_changed, strategies.everything(store, env))
    events += map(_reviewed, reviews.latest(store, keys.REVIEW, -1)[::-1])
    page = sorted(events, key=lambda event: event.at)[::-1][skipped : skipped + _ON_A_PAGE]
    seen = skipped + len(page)
    return History([_with_source(store, event) for event in page], seen, max(0, len(events) - seen))


def _promoted(promotion: Promotion, stands: bool) -> Event:
    label = tr("写入记忆", "Written to memory") if stands else tr("写入记忆，已撤销", "Written to memory, then undone")
    return Event(promotion.promoted_at, label, promotion.text, stands, [], promotion)


def _changed(strategy: Strategy) -> Event:
    label, stands = tr("做法：", "Strategy: ") + strategy.change_label, strategy.status == "active"
    return Event(strategy.changed_at, label, strategy.text, stands, strategy.evidence[::-1], strategy=strategy)


def _reviewed(review: Listed) -> Event:
    label = tr("整理对话，已作废", "Review, dropped") if review.is_dropped else tr("整理对话", "Review")
    text = tr(f"助手整理了 {review.exchanges} 轮对话", f"The assistant reviewed {review.exchanges} exchanges")
    return Event(review.reviewed_at, label, text, not review.is_dropped, [], review=review)


def _with_source(store: Store, event: Event) -> Event:
    message = messages.by_key(store, event.promotion.message_key or "") if event.promotion else None
    return event._replace(quotes=[Quote.of_message(message)]) if message else event
