"""Problems, grouped: one finding for a recurring pain, one for each episode that hurt only once."""

from collections import defaultdict
from datetime import tzinfo

from convkb.kinds import HURTING
from convkb.knowledge.findings import Finding, Quote
from convkb.language import tr
from convkb.mining.items import NEARLY, SUSPECTED, Occurrence, occurrences
from convkb.store import episodes, insights, messages, recurring_items
from convkb.store.connection import Store
from convkb.store.episodes import Episode
from convkb.store.insights import Insight
from convkb.store.recurring_items import Item
from convkb.text import similarity
from convkb.text.display import one_line
from convkb.text.times import Period, local

_QUOTES = 6


def in_period(store: Store, period: Period, zone: tzinfo | None) -> list[Finding]:
    """Open ones first, then those that took most sessions."""
    start, end = period.stamps
    found = occurrences(store, episodes.within(store, period))
    found = [
        Occurrence(o.episode, [i for i in o.insights if start <= i.said_at < end or i.kind == "resolved"])
        for o in found
    ]
    noted = [_noted(i) for i in insights.within(store, period, HURTING) if i.episode_id is None]
    return sorted(
        _grouped(store, found, zone) + noted,
        key=lambda problem: (problem.status == "open", len(problem.sessions), problem.quotes[-1].sent_at),
        reverse=True,
    )


def around(store: Store, episode: Episode, zone: tzinfo | None) -> Finding | None:
    """The whole life of the problem that an episode belongs to, if it is about one."""
    item = recurring_items.by_id(store, [episode.item_id]).get(episode.item_id) if episode.item_id else None
    if item and item.kind == "pain":
        life = of_item(store, item, zone)
        # Where a trouble was fixed more than once, the fix asked about is the one in this episode.
        own_fix = fix_of(store, occurrences(store, [episode])[0]) if episode.counted else ()
        return life and life._replace(fix=own_fix or life.fix)
    return next(iter(_grouped(store, occurrences(store, [episode]), zone)), None)


def of_item(store: Store, item: Item, zone: tzinfo | None) -> Finding | None:
    members = [episode for episode in episodes.of_items(store, [item.id]) if episode.counted]
    return next(iter(_grouped(store, occurrences(store, members), zone)), None)


def fix_of(store: Store, occurrence: Occurrence) -> tuple[Quote, ...]:
    """The advice just before the person said that it worked, and their words."""
    fix = occurrence.fix
    if fix is None or fix.message_id is None:
        return ()
    said = messages.by_id(store, [fix.message_id])[fix.message_id]
    advice = [message for message in messages.before(store, said, 1) if message.role == "assistant" and fix.subject]
    return (*map(Quote.of_message, advice), Quote.of_insight(fix))


def comeback_label(item: Item) -> str:
    if item.status == "resolved":
        return tr("中间复发过", "came back once in between")
    return tr("修好后又复发", "came back after a fix")


def complaint_in(occurrence: Occurrence) -> Insight | None:
    """The quote that best says what is wrong: an early one that names its subject."""
    pains = [i for i in occurrence.insights if i.kind in HURTING and i.confidence >= SUSPECTED]
    telling = (i for i in pains if not i.subject and i.confidence >= NEARLY and similarity.mass(i.words.split()) >= 1)
    return next(telling, None) or max(pains, key=lambda pain: pain.confidence, default=None)


def _grouped(store: Store, found: list[Occurrence], zone: tzinfo | None) -> list[Finding]:
    items = recurring_items.by_id(store, {o.episode.item_id for o in found if o.episode.item_id})
    recurring: defaultdict[Item, list[Occurrence]] = defaultdict(list)
    problems = []
    for occurrence in found:
        item = items.get(occurrence.episode.item_id or 0)
        if item and item.kind == "pain" and occurrence.episode.counted:
            recurring[item].append(occurrence)
        elif occurrence.hurts:
            problems.append(_single(store, occurrence))
    lives = (
        _recurring(store, item, members, zone) for item, members in recurring.items() if item.status != "dismissed"
    )
    return [life for life in lives if life.quotes] + problems


def _single(store: Store, occurrence: Occurrence) -> Finding:
    complaint, episode = complaint_in(occurrence), occurrence.episode
    assert complaint is not None
    status = "resolved" if occurrence.is_settled else "open"
    quotes = [Quote.of_insight(complaint)]
    return Finding(
        complaint.key, "pain", episode.title, status, [episode.session], quotes, fix=fix_of(store, occurrence)
    )


def _recurring(store: Store, item: Item, members: list[Occurrence], zone: tzinfo | None) -> Finding:
    quoted = filter(None, (complaint_in(occurrence) or occurrence.fix for occurrence in members))
    quotes = [Quote.of_insight(insight) for insight in quoted]
    first = local(item.first_seen, zone).date()
    remark = tr(f"从 {first} 起共 {item.session_count} 次", f"{item.session_count} times since {first}")
    if item.comebacks:
        remark += tr("，", ", ") + comeback_label(item)
    fix: tuple[Quote, ...] = ()
    if item.status == "resolved" or item.comebacks:
        latest = [episode for episode in episodes.of_items(store, [item.id]) if episode.counted][-10:]
        fix = next((fix_of(store, o) for o in reversed(occurrences(store, latest)) if o.fix), ())
    sessions = list(dict.fromkeys(occurrence.episode.session for occurrence in reversed(members)))
    shown = quotes[:1] + quotes[1:][1 - _QUOTES :]
    return Finding(item.key, "pain", item.title, item.status, sessions, shown, remark, fix)


def _noted(insight: Insight) -> Finding:
    status = "open" if insight.status == "open" else "resolved"
    sessions = [insight.session] if insight.session else []
    return Finding(insight.key, "pain", one_line(insight.quote, 30), status, sessions, [Quote.of_insight(insight)])
