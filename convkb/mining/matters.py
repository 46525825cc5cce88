"""Working out the matters whose exchanges changed: who belongs to each, its title, and how it stands."""

from collections import Counter
from collections.abc import Iterator
from datetime import tzinfo
from itertools import pairwise

from convkb.judge.complaints import NEARLY
from convkb.kinds import HURTING, KNOWLEDGE, Basis, Sign, Status
from convkb.mining import grouping
from convkb.mining.grouping import SURE, Group, Mark, item_key
from convkb.store import episodes, exchanges, insight_updates, insights, matters, notes, reviews, verdicts
from convkb.store.connection import Store
from convkb.store.episodes import Episode
from convkb.store.exchanges import Exchange
from convkb.store.insights import Insight
from convkb.store.matters import Matter, occasions_of
from convkb.store.notes import Note
from convkb.store.reviews import Judgement
from convkb.store.verdicts import Standing, Verdict
from convkb.text import keys, similarity
from convkb.text.display import one_line

_AT_ONCE = 1000
_TITLES_COMPARED, _OPENINGS_COMPARED, _SAME_REQUEST = 12, 9, 0.5
_CHECKED_CONFIDENCE = 0.9


def marks_on_matters(store: Store) -> list[Mark]:
    """Oldest first. One from a store of format 1 may name only a message, and then stands for its episode."""
    held = verdicts.held_when_marked(store)

    def then(key: str, verdict: Verdict) -> set[int]:
        if (key, verdict.decided_at) in held or not key.startswith(keys.RECURRING):
            return held.get((key, verdict.decided_at), set())
        named = exchanges.by_key(store, [keys.MESSAGE + key[1:]])
        episode = exchanges.of_episodes(store, [exchange.episode or "" for exchange in named])
        return {x.id for x in episode if x.strand} or {exchange.id for exchange in named}

    return [Mark(v, then(v.target, v), then(v.value, v)) for v in verdicts.on_keys_of(store, keys.RECURRING)]


def refresh(store: Store, zone: tzinfo | None) -> None:
    """Inside the caller's transaction."""
    if not matters.ungrouped(store, 1):
        return
    marks, by_hand = marks_on_matters(store), insights.touched_by_hand(store, HURTING)
    names = notes.within(store, None, ["name"])
    while changed := matters.ungrouped(store, _AT_ONCE):
        ids = _with_neighbours(store, changed, marks)
        matters.replace(store, ids, _Regrouping(store, zone, ids, marks, by_hand, names).matters())
        insight_updates.settle(store, insight_updates.keys_on(store, ids, HURTING))


def _with_neighbours(store: Store, ids: set[int], marks: list[Mark]) -> set[int]:
    new = set(ids)
    while new:
        merged = (mark.held | mark.other_held for mark in marks if mark.verdict.verdict == "same")
        new = matters.neighbours(store, new).union(*(both for both in merged if both & new)) - ids
        ids = ids | new
    return ids


class _Regrouping:
    def __init__(
        self,
        store: Store,
        zone: tzinfo | None,
        ids: set[int],
        marks: list[Mark],
        by_hand: list[Insight],
        names: list[Note],
    ) -> None:
        self._zone, self._names = zone, names
        self._exchanges = exchanges.by_id(store, ids)
        self._order = {exchange.id: place for place, exchange in enumerate(self._exchanges)}
        self._episodes = {e.key: e for e in episodes.by_key(store, {exchange.episode for exchange in self._exchanges})}
        self._judgements = reviews.of_exchanges(store, ids, ("trouble", "fix", "same"))
        self._reviewed = {judgement.item for judgement in self._judgements}
        self._marks = [mark for mark in marks if mark.held & ids or mark.verdict.target in self._reviewed]
        self._complaints = [(i, verdicts.on(store, [i.key])) for i in by_hand if i.message_id in self._order]

    def matters(self) -> Iterator[tuple[Matter, list[Exchange]]]:
        vouched = {
            complaint.message_id or 0
            for complaint, said in self._complaints
            if (complaint.origin != "rules" or Standing.after(said).is_accepted or Standing.after(said).kind)
            and complaint.confidence >= KNOWLEDGE
        }
        groups = grouping.guessed(self._exchanges, list(self._episodes.values()), vouched)
        groups = grouping.with_reviews(groups, self._exchanges, self._judgements)
        for group in grouping.with_marks(groups, self._marks, self._exchanges):
            held = sorted(group.members.values(), key=lambda exchange: self._order[exchange.id])
            if group.is_sure and (described := self._described(group, held, vouched)):
                yield described

    def _described(self, group: Group, held: list[Exchange], vouched: set[int]) -> tuple[Matter, list[Exchange]] | None:
        marks = [mark for mark in self._marks if self._is_on(mark, group)]
        if group.kind == "pain":
            held, more = self._after_marks_on_complaints(held)
            marks = sorted(marks + more, key=lambda mark: mark.verdict.decided_at)
        standing, occasions = Standing.after(mark.verdict for mark in marks), occasions_of(held, self._zone)
        if not held:
            return None
        told = [j for j in self._judgements if j.kind == "trouble" and j.item in group.items]
        sessions = len({exchange.session_id for exchange in held})
        opens_alike = group.kind != "pain" and _open_alike(held)
        kind = standing.kind or ("intent" if opens_alike and group.kind == "topic" else group.kind)
        key = group.items[0] if group.items else item_key(held[0])
        title = self._name(key, held) or self._title(group, held, told)
        if not title or (kind != "pain" and (len(occasions) if opens_alike else sessions) < 2):
            return None
        is_noted = not vouched.isdisjoint(group.members)
        basis = Basis.CONFIRMED if standing.is_accepted else Basis.REVIEWED if told or is_noted else Basis.GUESS
        evidence = sum(max(x.hurt, x.pain) for x in held) / len(held) if kind == "pain" else 0.5
        confidence = 0.35 + 0.4 * evidence + 0.06 * min(len(occasions), 4)
        matter = Matter(
            0,
            key,
            kind,
            title,
            _status(kind, held, told, standing, marks),
            basis,
            "first_query_intent" if opens_alike else "theme",
            round(confidence if basis == Basis.GUESS else max(confidence, _CHECKED_CONFIDENCE), 2),
            len(occasions),
            sessions,
            sum(bool(one[-1].fixed_by) and any(map(_complains, later)) for one, later in pairwise(occasions)),
            held[0].said_at,
            max(exchange.ended_at for exchange in held),
        )
        return matter, held

    def _is_on(self, mark: Mark, group: Group) -> bool:
        """Reviewed troubles can share exchanges, and a mark on one is none on the other."""
        is_on_another = group.items and mark.verdict.target in self._reviewed.difference(group.items)
        return mark.is_on(group) and not is_on_another

    def _after_marks_on_complaints(self, held: list[Exchange]) -> tuple[list[Exchange], list[Mark]]:
        """A mark on a complaint is one on its occasion."""
        marks: list[Mark] = []
        for complaint, said in self._complaints:
            for occasion in occasions_of(held, self._zone) if any(x.id == complaint.message_id for x in held) else ():
                if complaint.message_id not in (ids := {exchange.id for exchange in occasion}):
                    continue
                if len(occasion) < len(held) and Standing.after(said).is_dismissed:
                    held = [exchange for exchange in held if exchange.id not in ids]
                else:
                    wanted = ("done", "reopen", "accept", *["dismiss"] * (len(occasion) == len(held)))
                    marks += (Mark(verdict, ids, set()) for verdict in said if verdict.verdict in wanted)
        return held, marks

    def _name(self, key: str, held: list[Exchange]) -> str:
        """The one that the person gave it."""
        cited = {exchange.key for exchange in held}
        for note in reversed(self._names):
            about = note.details().get("about", "")
            is_on_it = about.startswith(keys.RECURRING) and about not in self._reviewed and note.message_key in cited
            if about == key or is_on_it:
                return note.text
        return ""

    def _title(self, group: Group, held: list[Exchange], told: list[Judgement]) -> str:
        if told:
            return next((j.text for j in reversed(told) if j.item == group.items[0]), told[-1].text)
        compared = held[: _TITLES_COMPARED // 2] + held[_TITLES_COMPARED // 2 :][-_TITLES_COMPARED // 2 :]
        options = [(self._titles(exchange, group.kind), exchange) for exchange in compared]
        shared = Counter(pair for titles, x in options for pair in similarity.wording(" ".join((*titles, x.quote))))

        def fit(title: str, exchange: Exchange, place: int) -> float:
            """The first clear complaint, unless another has more of the words that they all use."""
            pairs = similarity.wording(title)
            typical = sum(min(3, shared[pair] - 1) for pair in pairs) / (len(pairs) + 6)
            clear = max(exchange.hurt, exchange.pain) * (0.4 if exchange.shows(Sign.BARE) else 1)
            return (0.4 + typical) * (clear if group.kind == "pain" else 1) * 0.95**place

        fits = {title: fit(title, x, n) for n, (titles, x) in reversed(list(enumerate(options))) for title in titles}
        return max(fits, key=fits.__getitem__) if fits else one_line(held[0].quote, 30) * (len(held) > 1)

    def _titles(self, exchange: Exchange, kind: str) -> list[str]:
        """An app's title for the session serves only a trouble that the session opens with, and that it names."""
        episode: Episode | None = self._episodes.get(exchange.episode or "")
        if episode is None or not episode.title:
            return [exchange.title] * bool(exchange.title)
        is_own = similarity.wording(episode.title) & similarity.wording(exchange.quote)
        is_apt = kind != "pain" or (episode.key == exchange.key and exchange.shows(Sign.BRIEF) and is_own)
        return [episode.title] if is_apt else [exchange.title] * bool(exchange.title)


def _complains(exchange: Exchange) -> bool:
    return exchange.pain >= KNOWLEDGE or exchange.hurt >= SURE or exchange.review is not None


def _status(kind: str, held: list[Exchange], told: list[Judgement], standing: Standing, marks: list[Mark]) -> Status:
    if standing.is_dismissed:
        return Status.DISMISSED
    if ruled := next((mark for mark in marks if mark.verdict == standing.ruling), None):
        # What came after the mark is told by the exchanges, and not by a clock that may have been wrong.
        until = max((place for place, exchange in enumerate(held) if exchange.id in ruled.held), default=len(held))
        since = held[until + 1 :]
        if not any(x.fixed_by or kind != "pain" or _complains(x) for x in since):
            return Status.RESOLVED if ruled.verdict.verdict == "done" else Status.OPEN
    if kind != "pain":
        return Status.RESOLVED if kind == "need" and held[-1].fixed_by else Status.OPEN
    if told and held[-1].review:
        return Status(told[-1].state)
    faint = 0
    for exchange in reversed(held):
        # One faint complaint after a fix is not yet a comeback; two are.
        faint += exchange.pain >= NEARLY
        if exchange.fixed_by:
            return Status.RESOLVED
        if _complains(exchange) or faint > 1:
            break
    return Status.OPEN if ruled or any(exchange.fixed_by for exchange in held) else Status.UNKNOWN


def _open_alike(held: list[Exchange]) -> bool:
    """Whether most of them are nearly the same request."""
    openings = [similarity.wording(exchange.quote) for exchange in held[-_OPENINGS_COMPARED:]]
    alike = sum(similarity.wording_likeness(one, other) >= _SAME_REQUEST for one, other in pairwise(openings))
    return 2 * alike > len(openings) - 1
