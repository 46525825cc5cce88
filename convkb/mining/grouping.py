"""Which exchanges belong together: by the guesses, then by the reviews, then by the person's marks."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from convkb.judge.complaints import NEARLY, SUSPECTED
from convkb.kinds import KNOWLEDGE, Sign
from convkb.store.episodes import Episode
from convkb.store.exchanges import Exchange
from convkb.store.reviews import Judgement
from convkb.store.verdicts import Verdict
from convkb.text import keys

SURE = 0.8
"""A guess is shown only if one of its exchanges has this chance of being a trouble (docs/quality.md)."""
_SURE_COMPLAINT = 0.7


@dataclass(eq=False)
class Group:
    kind: str
    members: dict[int, Exchange]
    items: list[str] = field(default_factory=list)
    """The keys of the reviewed troubles in it."""
    is_sure: bool = True

    def absorb(self, other: "Group") -> None:
        self.members |= other.members
        self.items += other.items
        self.is_sure |= other.is_sure
        self.kind = "pain" if "pain" in (self.kind, other.kind) else self.kind


@dataclass
class Mark:
    verdict: Verdict
    held: set[int]
    """The exchanges of the target when it was marked."""
    other_held: set[int]

    def is_on(self, group: Group) -> bool:
        """A mark on a reviewed trouble follows its key, and any other the exchanges that it was made on."""
        shared = len(self.held & group.members.keys())
        return self.verdict.target in group.items or 2 * shared >= max(1, min(len(self.held), len(group.members)))


def item_key(exchange: Exchange) -> str:
    return keys.RECURRING + exchange.key[1:]


def guessed(found: list[Exchange], episodes: list[Episode], vouched: set[int]) -> list[Group]:
    """`vouched` are exchanges in which someone noted or accepted a complaint."""
    by_episode: defaultdict[str | None, list[Exchange]] = defaultdict(list)
    strands: dict[int, Group] = {}
    group_of: dict[int, Group] = {}
    for exchange in found:
        by_episode[exchange.episode].append(exchange)
        if (exchange.strand and not exchange.review) or exchange.id in vouched:
            group = strands.setdefault(exchange.strand or -exchange.id, Group("pain", {}, is_sure=False))
            group.members[exchange.id], group_of[exchange.id] = exchange, group
            group.is_sure |= _is_sure(exchange) or exchange.id in vouched
    subjects: defaultdict[int, list[Episode]] = defaultdict(list)
    for episode in episodes:
        if episode.subject and by_episode[episode.key]:
            subjects[episode.subject].append(episode)
    calm = []
    for on_subject in subjects.values():
        told = [[x for x in by_episode[e.key] if not x.review and x.shows(Sign.BRIEF)] for e in on_subject]
        if telling := list(_tellings([held for held in told if held])):
            _join(telling, group_of)
        else:
            calm.append(on_subject)
    troubles = list(dict.fromkeys(group_of.values()))
    troubled = {id_ for group in troubles if group.is_sure for id_ in group.members}
    return troubles + [_routine(on_subject, by_episode, troubled) for on_subject in calm]


def with_reviews(groups: list[Group], found: list[Exchange], judgements: list[Judgement]) -> list[Group]:
    by_key = {exchange.key: exchange for exchange in found}
    reviewed: dict[str, Group] = {}
    for said in judgements:
        if said.kind in ("trouble", "fix"):
            exchange, group = by_key[said.message_key], reviewed.setdefault(said.item, Group("pain", {}, [said.item]))
            if said.kind == "fix" or exchange.id not in group.members:
                group.members[exchange.id] = exchange._replace(fixed_by=exchange.id if said.kind == "fix" else None)
    taken = {id_ for group in reviewed.values() for id_ in group.members}
    for group in groups:
        group.members = {id_: exchange for id_, exchange in group.members.items() if id_ not in taken}
    guesses = {item_key(x): group for group in groups if group.kind == "pain" for x in group.members.values()}
    groups = [*reviewed.values(), *(group for group in groups if group.members)]
    # A review may also add to a guess, by its key.
    pairs = [(item, item) for item in reviewed] + [(j.state, j.item) for j in judgements if j.kind == "same"]
    for kept, absorbed in pairs:
        one = next((group for group in groups if kept in group.items), None) or guesses.get(kept)
        other = guesses.get(absorbed) or next((group for group in groups if absorbed in group.items), None)
        if one and other and one is not other and one in groups and other in groups:
            one.absorb(other)
            groups.remove(other)
    return groups


def with_marks(groups: list[Group], marks: list[Mark], found: list[Exchange]) -> list[Group]:
    """Merges and splits, in the order in which they were made."""
    by_id = {exchange.id: exchange for exchange in found}
    for mark in _standing_regroupings(marks):
        if mark.verdict.verdict == "same":
            one = _named(groups, mark.verdict.value, mark.other_held, by_id)
            other = _named(groups, mark.verdict.target, mark.held, by_id)
            if one and other and one is not other:
                one.absorb(other)
                one.is_sure = True
                groups.remove(other)
        elif whole := _named(groups, mark.verdict.value, mark.held, {}):
            leaving = {id_: whole.members[id_] for id_ in mark.held & whole.members.keys()}
            if 0 < len(leaving) < len(whole.members):
                whole.members = {id_: exchange for id_, exchange in whole.members.items() if id_ not in leaving}
                groups.append(Group(whole.kind, leaving, is_sure=whole.is_sure))
    return groups


def merges_in_force(marks: Iterable[Mark]) -> list[Mark]:
    return [mark for mark in _standing_regroupings(marks) if mark.verdict.verdict == "same"]


def _standing_regroupings(marks: Iterable[Mark]) -> list[Mark]:
    """A split of the very two things that were merged takes the merge back, and does nothing else."""
    standing: list[Mark] = []
    for mark in (mark for mark in marks if mark.verdict.verdict in ("same", "split")):
        undone = (mark.verdict.target, "same", mark.verdict.value)
        merges = [earlier for earlier in standing if earlier.verdict[:3] == undone]
        if merges and mark.verdict.verdict == "split":
            standing.remove(merges[-1])
        else:
            standing.append(mark)
    return standing


def _named(groups: list[Group], key: str, held: set[int], by_id: dict[int, Exchange]) -> Group | None:
    """A conversation that is in no group becomes one, so that it can be merged."""

    def fit(group: Group) -> tuple[bool, bool, int]:
        """A group that is not shown cannot be the one that the person meant, if a shown one fits."""
        shared = held & group.members.keys()
        return key in group.items, bool(shared) and group.is_sure, len(shared)

    best = max(groups, key=fit, default=None)
    if best and (key in best.items or held & best.members.keys()):
        return best
    if loose := sorted(held & by_id.keys()):
        groups.append(Group("topic", {loose[0]: by_id[loose[0]]}))
        return groups[-1]
    return None


def _is_sure(exchange: Exchange) -> bool:
    return exchange.hurt >= SURE or exchange.pain >= _SURE_COMPLAINT


def _tellings(episodes: list[list[Exchange]]) -> Iterator[Exchange]:
    """Of short conversations on one subject, the exchanges that tell of a trouble; none unless several hurt."""

    def pain(held: list[Exchange]) -> float:
        return max(max(x.pain, KNOWLEDGE if x.hurt >= SURE else 0) for x in held)

    def sessions(some: list[list[Exchange]]) -> int:
        return len({held[0].session_id for held in some})

    hurting = [held for held in episodes if pain(held) >= KNOWLEDGE or sum(x.pain >= NEARLY for x in held) > 1]
    suspected = [held for held in episodes if pain(held) >= SUSPECTED]
    if not (sessions(hurting) >= 2 or (hurting and sessions(suspected) >= 3)):
        return
    began = suspected[0][0].said_at
    told = [e for e in episodes if e in suspected or (any(x.fixed_by for x in e) and e[0].said_at > began)]
    if len(told) >= 2 * (len(episodes) - len(told)):
        # On a subject that nearly always hurts, a calm telling is one more occasion, unless it was fixed by then.
        until = told[-1][0].said_at if any(x.fixed_by for x in told[-1]) else "~"
        told = [held for held in episodes if held[0].said_at <= until]
    for held in told:
        complaints = [x for x in held if x.strand or x.pain >= NEARLY]
        yield from complaints or [max(held, key=lambda x: (x.pain >= SUSPECTED, bool(x.fixed_by), x.pain))]


def _join(telling: list[Exchange], group_of: dict[int, Group]) -> None:
    whole = Group("pain", {exchange.id: exchange for exchange in telling})
    for group in dict.fromkeys(group_of[exchange.id] for exchange in telling if exchange.id in group_of):
        whole.absorb(group)
    group_of.update(dict.fromkeys(whole.members, whole))


def _routine(episodes: list[Episode], held: dict[str | None, list[Exchange]], troubled: set[int]) -> Group:
    """A need, intent or topic, by the first exchange of each episode."""

    def is_calm(first: Exchange) -> bool:
        return first.id not in troubled and not _is_sure(first) and not first.shows(Sign.BARE)

    episodes = [episode for episode in episodes if is_calm(held[episode.key][0])]
    for kind in ("need", "intent", "topic"):
        wanting = [episode for episode in episodes if kind in (episode.wants, "topic")]
        if len({episode.session_id for episode in wanting}) >= 2:
            break
    return Group(kind, {held[episode.key][0].id: held[episode.key][0] for episode in wanting})
