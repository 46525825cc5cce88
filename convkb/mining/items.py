"""What a group of episodes amounts to: a pain, need, intent or topic, with a title and a life."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from itertools import pairwise
from typing import NamedTuple

from convkb.kinds import HURTING
from convkb.store import episodes, insights, recurring_items, verdicts
from convkb.store.connection import Store
from convkb.store.episodes import Episode
from convkb.store.insights import KNOWLEDGE, Insight
from convkb.store.recurring_items import Item
from convkb.store.verdicts import Verdict
from convkb.text import keys, similarity
from convkb.text.fold import fold

SUSPECTED = 0.42
"""A complaint this faint counts once other sessions on the same subject clearly hurt."""
NEARLY = 0.5
_GROUPS_AT_ONCE = 200


class Occurrence(NamedTuple):
    """An episode, with the insights in it."""

    episode: Episode
    insights: list[Insight]

    def strength(self, *kinds: str) -> float:
        return max((insight.confidence for insight in self.insights if insight.kind in kinds), default=0)

    @property
    def hurts(self) -> bool:
        """One clear complaint, or two faint ones."""
        faint = [i for i in self.insights if i.kind in HURTING and i.confidence >= NEARLY]
        return self.strength(*HURTING) >= KNOWLEDGE or len({i.message_id for i in faint}) > 1

    @property
    def fix(self) -> Insight | None:
        """The turn that says it works, unless a complaint is left open."""
        fixes = [i for i in self.insights if i.kind == "resolved" and i.confidence >= KNOWLEDGE]
        open_pains = (
            i for i in self.insights if i.kind in HURTING and i.status == "open" and i.confidence >= KNOWLEDGE
        )
        return fixes[-1] if fixes and not any(open_pains) else None

    @property
    def is_settled(self) -> bool:
        pains = [i for i in self.insights if i.kind in HURTING and i.confidence >= KNOWLEDGE]
        return self.fix is not None or (bool(pains) and all(pain.status == "done" for pain in pains))


def speaks_of_trouble(kind: str, confidence: float) -> bool:
    return confidence >= (SUSPECTED if kind in HURTING else KNOWLEDGE) and kind in (*HURTING, "resolved")


def occurrences(store: Store, members: list[Episode]) -> list[Occurrence]:
    by_episode = defaultdict(list)
    for insight in insights.of_episodes(store, (episode.id for episode in members), 0):
        by_episode[insight.episode_id].append(insight)
    return [Occurrence(episode, by_episode[episode.id]) for episode in members]


def item_key(episode: Episode) -> str:
    return keys.RECURRING + episode.key[1:]


def episode_named(store: Store, key: str) -> Episode | None:
    """By the key of any message in it, or by a recurring item's key, which is its earliest message's."""
    return episodes.holding(store, keys.MESSAGE + key[1:])


def refresh(store: Store) -> None:
    """Inside the caller's transaction: work out every group that changed."""
    if not recurring_items.stale(store):
        return
    on_items = verdicts.on_keys_of(store, keys.RECURRING)
    _regroup(store, on_items)
    by_item: defaultdict[int | None, list[Verdict]] = defaultdict(list)
    for verdict in on_items:
        if episode := episode_named(store, verdict.target):
            by_item[episode.item_id].append(verdict)
    stale = recurring_items.stale(store)
    for start in range(0, len(stale), _GROUPS_AT_ONCE):
        groups: dict[int | None, list[Occurrence]] = {id_: [] for id_ in stale[start : start + _GROUPS_AT_ONCE]}
        for occurrence in occurrences(store, episodes.of_items(store, stale[start : start + _GROUPS_AT_ONCE])):
            groups[occurrence.episode.item_id].append(occurrence)
        for item_id in stale[start : start + _GROUPS_AT_ONCE]:
            if _session_count(groups[item_id]) < 2:
                recurring_items.dissolve(store, item_id)
            else:
                item, counted = _describe(item_id, groups[item_id], by_item[item_id])
                recurring_items.describe(store, item, [occurrence.episode.id for occurrence in counted])


def _regroup(store: Store, on_items: list[Verdict]) -> None:
    """The person's word on what belongs together outranks the linking."""
    for verdict in on_items:
        if verdict.verdict not in ("same", "split"):
            continue
        one, other = episode_named(store, verdict.target), episode_named(store, verdict.value)
        if not one or not other:
            continue
        are_together = one.item_id is not None and one.item_id == other.item_id
        if verdict.verdict == "split" and are_together:
            recurring_items.assign(store, [one.id], None)
        elif verdict.verdict == "same" and not are_together:
            group = other.item_id or recurring_items.new_group(store)
            if one.item_id:
                recurring_items.merge(store, one.item_id, group)
            recurring_items.assign(store, [one.id, other.id], group)


def _describe(item_id: int, group: list[Occurrence], said: list[Verdict]) -> tuple[Item, list[Occurrence]]:
    kind, counted = _kind(group)
    joined = {key for verdict in said if verdict.verdict == "same" for key in (verdict.target, verdict.value)}
    counted = [o for o in group if o in counted or item_key(o.episode) in joined] if joined else counted
    opens_alike = _open_alike(counted)
    kind = next(
        (v.value for v in reversed(said) if v.verdict == "kind"), "intent" if opens_alike and kind == "topic" else kind
    )
    sessions = _session_count(counted)
    last = _deciding(counted) if kind == "pain" else counted[-1]
    evidence = sum(o.strength(*(HURTING if kind == "pain" else (kind,))) or 0.5 for o in counted) / len(counted)
    item = Item(
        item_id,
        item_key(counted[0].episode),
        kind,
        _title(counted),
        _status(kind, last, said),
        "first_query_intent" if opens_alike else "theme",
        round(min(0.99, 0.35 + 0.4 * evidence + 0.06 * min(sessions, 4)), 2),
        sessions,
        sum(one.is_settled and following.strength(*HURTING) >= KNOWLEDGE for one, following in pairwise(counted)),
        counted[0].episode.started_at,
        max(occurrence.episode.ended_at for occurrence in counted),
    )
    return item, counted


def _kind(group: list[Occurrence]) -> tuple[str, list[Occurrence]]:
    """The kind, and the episodes that are occurrences of it: routine work on a subject is not one of its pains."""
    hurting = [o for o in group if o.hurts]
    suspected = [o for o in group if o.strength(*HURTING) >= SUSPECTED]
    if _session_count(hurting) >= 2 or (hurting and _session_count(suspected) >= 3):
        troubled = [
            o
            for o in group
            if o.strength(*HURTING) >= SUSPECTED or (o.fix and o.episode.started_at > suspected[0].episode.started_at)
        ]
        if len(troubled) < 2 * (len(group) - len(troubled)):
            return "pain", troubled
        # On a subject that nearly always hurts, a calm telling is one more occurrence, unless it was fixed by then.
        until = troubled[-1].episode.started_at if troubled[-1].is_settled else "~"
        return "pain", [o for o in group if o.episode.started_at <= until]
    for kind in ("need", "intent"):
        if _session_count(wanting := [o for o in group if o.strength(kind) >= KNOWLEDGE]) >= 2:
            return kind, wanting
    return "topic", group


def _deciding(counted: list[Occurrence]) -> Occurrence:
    """The occurrence that says how a pain stands. One faint complaint after a fix is not yet a comeback; two are."""
    faint = 0
    for occurrence in reversed(counted):
        faint += occurrence.strength(*HURTING) >= NEARLY
        if occurrence.hurts or occurrence.is_settled or faint > 1:
            return occurrence
    return counted[-1]


def _status(kind: str, last: Occurrence, said: list[Verdict]) -> str:
    """Marking it done holds until it comes back; reopening holds until a later fix."""
    ruling = next((v for v in reversed(said) if v.verdict in ("dismiss", "done", "reopen", "accept")), None)
    if ruling and ruling.verdict == "dismiss":
        return "dismissed"
    if ruling and ruling.verdict != "accept" and ruling.decided_at >= last.episode.started_at:
        is_fixed_since = last.fix is not None and last.fix.said_at > ruling.decided_at
        return "resolved" if ruling.verdict == "done" or is_fixed_since else "open"
    return "resolved" if kind in ("pain", "need") and last.is_settled else "open"


def _title(counted: list[Occurrence]) -> str:
    """That of the episode whose title has most of the words that the group shares."""
    recent = [occurrence.episode for occurrence in counted[:3] + counted[3:][-5:]]
    shared = Counter(word for episode in recent for word in episode.words())

    def fit(episode: Episode) -> float:
        title = fold(episode.title)
        covered = sum(weight * (shared[word] - 1) for word, weight in episode.words().items() if word in title)
        return float(covered / (len(title) + 8) ** 0.5)

    return max(recent, key=fit).title


def _open_alike(counted: list[Occurrence]) -> bool:
    """Whether most of them begin with nearly the same request."""
    openings = [similarity.wording(occurrence.episode.opening) for occurrence in counted[-9:]]
    alike = sum(similarity.wording_likeness(one, other) >= 0.5 for one, other in pairwise(openings))
    return 2 * alike > len(openings) - 1


def _session_count(group: Iterable[Occurrence]) -> int:
    return len({occurrence.episode.session_id for occurrence in group})
