"""Guessing which exchanges are one trouble or one routine, and writing that down as entries.

A trouble is a strand of troubled exchanges (`strands.py`), or the complaints in several short conversations on one
subject (`subjects.py`). A subject whose conversations are calm is a routine. Nothing is guessed about a trouble in an
exchange that has been reviewed. A group that the person has marked keeps its key, however it grows.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import tzinfo
from itertools import islice, pairwise

from convkb.judge.complaints import NEARLY, SUSPECTED
from convkb.kinds import HURTING, KNOWLEDGE, Basis, Sign, State
from convkb.ledger.fold import occasions_of
from convkb.mining.strands import SURE, is_sure
from convkb.store import entries, episodes, exchanges
from convkb.store.connection import Store
from convkb.store.entries import Entry, Stage
from convkb.store.episodes import Episode
from convkb.store.exchanges import Exchange
from convkb.text import keys, similarity
from convkb.text.display import one_line
from convkb.text.times import END_OF_TIME

_AT_ONCE = 1000
_TITLE_LENGTH, _TITLES_COMPARED, _OPENINGS_COMPARED, _SAME_REQUEST = 60, 12, 9, 0.5
_PAIRS_ASSUMED = 6
"""Added to the length of a title, so that a very short one does not win by a single word."""
# A guess's confidence is a base, plus shares of how surely it hurts and of its first few occasions.
_BASE, _FOR_STRENGTH, _AN_OCCASION, _OCCASIONS_COUNTED, _STRENGTH_OF_A_ROUTINE = 0.35, 0.4, 0.06, 4, 0.5


@dataclass(eq=False)
class _Group:
    kind: str
    members: dict[int, Exchange]
    is_sure: bool = True


def guess(store: Store, changed: set[str], zone: tzinfo | None) -> set[str]:
    """Make the guesses on these exchanges and all that are grouped with them again. Returns their items' keys."""
    waiting, touched = set(changed), set[str]()
    while waiting:
        new = held = set(islice(waiting, _AT_ONCE))
        while new := exchanges.grouped_with(store, new) - held:
            held = held | new
        waiting -= held
        touched |= entries.drop_mined(store, Stage.TROUBLES, held)
        touched |= entries.add_mined(store, Stage.TROUBLES, _entries(store, held, zone))
    return touched


def _entries(store: Store, message_keys: set[str], zone: tzinfo | None) -> Iterator[Entry]:
    found = exchanges.by_key(store, message_keys)
    order = {exchange.id: place for place, exchange in enumerate(found)}
    known = {episode.key: episode for episode in episodes.by_key(store, {exchange.episode for exchange in found})}
    kept: defaultdict[str, list[Entry]] = defaultdict(list)
    for entry in entries.on_sources(store, message_keys):
        if entry.cites is not None and entry.is_kept and (entry.item[0] == keys.RECURRING or entry.kind in HURTING):
            kept[entry.message_key].append(entry)
    reviewed = {key for key, on_it in kept.items() if any(entry.act.startswith(keys.REVIEW) for entry in on_it)}
    reviewed &= {exchange.key for exchange in found if exchange.reviewed_at}
    fixes = {x.id: x.key for x in exchanges.by_id(store, (x.fixed_by for x in found if x.fixed_by))}
    for group in _groups(found, list(known.values())):
        held = sorted((x for x in group.members.values() if x.key not in reviewed), key=lambda x: order[x.id])
        anchor, held = _anchored(held, kept)
        if held and (group.is_sure or anchor):
            described = _described(anchor or keys.RECURRING + held[0].key[1:], group.kind, held, known, zone)
            for entry, exchange in zip(described, held, strict=False):
                yield entry._replace(fixed_by=fixes.get(exchange.fixed_by or 0))


def _anchored(held: list[Exchange], kept: dict[str, list[Entry]]) -> tuple[str, list[Exchange]]:
    """Return the marked or noted item that a group continues, if any, and the members that the person left in it."""
    on_it = [entry for exchange in held for entry in kept.get(exchange.key, ())]
    apart = {entry.item for entry in on_it if entry.details.get("is_apart")}
    votes = Counter(item for item, _ in sorted({(entry.item, entry.source) for entry in on_it}) if item not in apart)
    anchor = votes.most_common(1)[0][0] if votes else ""
    here = {entry.source for entry in on_it if entry.item == anchor}
    gone = {entry.source for entry in on_it if not entry.cites or entry.source not in here}
    return anchor, [exchange for exchange in held if exchange.key not in gone]


def _groups(found: list[Exchange], known: list[Episode]) -> list[_Group]:
    by_episode: defaultdict[str | None, list[Exchange]] = defaultdict(list)
    strands: dict[int, _Group] = {}
    group_of: dict[int, _Group] = {}
    for exchange in found:
        by_episode[exchange.episode].append(exchange)
        if exchange.strand and not exchange.reviewed_at:
            group = group_of[exchange.id] = strands.setdefault(exchange.strand, _Group("pain", {}, is_sure=False))
            group.members[exchange.id] = exchange
            group.is_sure |= is_sure(exchange)
    subjects: defaultdict[int, list[Episode]] = defaultdict(list)
    for episode in known:
        if episode.subject and by_episode[episode.key]:
            subjects[episode.subject].append(episode)
    calm = []
    for on_subject in subjects.values():
        short = [[x for x in by_episode[e.key] if not x.reviewed_at and x.shows(Sign.BRIEF)] for e in on_subject]
        if complaints := list(_complaints([held for held in short if held])):
            whole = _Group("pain", {exchange.id: exchange for exchange in complaints})
            for exchange in complaints:
                whole.members |= group_of[exchange.id].members if exchange.id in group_of else {}
            group_of.update(dict.fromkeys(whole.members, whole))
        else:
            calm.append(on_subject)
    troubles = list(dict.fromkeys(group_of.values()))
    troubled = {id_ for group in troubles if group.is_sure for id_ in group.members}
    return troubles + [_routine(on_subject, by_episode, troubled) for on_subject in calm]


def _complaints(conversations: list[list[Exchange]]) -> Iterator[Exchange]:
    """Yield the exchanges that tell of a trouble in short conversations on one subject; none unless several hurt."""

    def pain(held: list[Exchange]) -> float:
        return max(max(x.pain, KNOWLEDGE if x.hurt >= SURE else 0) for x in held)

    def sessions(some: list[list[Exchange]]) -> int:
        return len({held[0].session_id for held in some})

    hurting = [held for held in conversations if pain(held) >= KNOWLEDGE or sum(x.pain >= NEARLY for x in held) > 1]
    suspected = [held for held in conversations if pain(held) >= SUSPECTED]
    if not (sessions(hurting) >= 2 or (hurting and sessions(suspected) >= 3)):
        return
    began = suspected[0][0].said_at
    told = [e for e in conversations if e in suspected or (any(x.fixed_by for x in e) and e[0].said_at > began)]
    if len(told) >= 2 * (len(conversations) - len(told)):
        # On a subject that nearly always hurts, a calm conversation is one more occasion, unless it was fixed by then.
        until = told[-1][0].said_at if any(x.fixed_by for x in told[-1]) else END_OF_TIME
        told = [held for held in conversations if held[0].said_at <= until]
    for held in told:
        complaints = [x for x in held if x.strand or x.pain >= NEARLY]
        yield from complaints or [max(held, key=lambda x: (x.pain >= SUSPECTED, bool(x.fixed_by), x.pain))]


def _routine(on_subject: list[Episode], held: dict[str | None, list[Exchange]], troubled: set[int]) -> _Group:
    """Return a need, intent or topic, made of the first exchange of each episode."""

    def is_calm(first: Exchange) -> bool:
        return first.id not in troubled and not is_sure(first) and not first.shows(Sign.BARE)

    calm = [episode for episode in on_subject if is_calm(held[episode.key][0])]
    for kind in ("need", "intent", "topic"):
        wanting = [episode for episode in calm if kind in (episode.wants, "topic")]
        if len({episode.session_id for episode in wanting}) >= 2:
            break
    return _Group(kind, {held[episode.key][0].id: held[episode.key][0] for episode in wanting})


def _described(
    key: str, kind: str, held: list[Exchange], known: dict[str, Episode], zone: tzinfo | None
) -> Iterator[Entry]:
    """Yield an entry for each exchange. The first also names the item."""
    occasions, title = len(occasions_of(held, zone)), _title(kind, held, known)
    opens_alike = kind != "pain" and _open_alike(held)
    if not title or (kind != "pain" and (occasions if opens_alike else len({x.session_id for x in held})) < 2):
        return
    strength = sum(max(x.hurt, x.pain) for x in held) / len(held) if kind == "pain" else _STRENGTH_OF_A_ROUTINE
    confidence = _BASE + _FOR_STRENGTH * strength + _AN_OCCASION * min(occasions, _OCCASIONS_COUNTED)
    details = {"confidence": round(confidence, 2)}
    named = {"signal": "first_query_intent"} if opens_alike else {}
    for exchange, state in zip(held, _states(kind, held), strict=True):
        yield Entry(
            key,
            Basis.GUESS,
            exchange.key,
            cites=True,
            kind="intent" if opens_alike and kind == "topic" else kind,
            wording=title if exchange is held[0] else None,
            state=state,
            details=details | named if exchange is held[0] else {},
        )


def _states(kind: str, held: list[Exchange]) -> Iterator[State | None]:
    """Yield how things stood after each exchange, or None where it changed nothing."""
    was_fixed, faint = False, 0
    for exchange in held:
        # One faint complaint after a fix is not yet a comeback; two are.
        faint += exchange.pain >= NEARLY
        if kind != "pain":
            yield State.DONE if kind == "need" and exchange.fixed_by else State.OPEN
        elif exchange.fixed_by:
            was_fixed, faint = True, 0
            yield State.DONE
        elif exchange.pain >= KNOWLEDGE or exchange.hurt >= SURE or faint > 1:
            yield State.OPEN if was_fixed else State.UNKNOWN
        else:
            yield None


def _title(kind: str, held: list[Exchange], known: dict[str, Episode]) -> str:
    """Return the title that has most of the words which they all use, or without a title, the clearest words."""
    in_episodes = ((known[x.episode], x) for x in held[:_TITLES_COMPARED] if x.episode in known)
    titled = [(e.title, x) for e, x in in_episodes if e.title and (kind != "pain" or _names_the_trouble(e, x))]
    shared = Counter(pair for title, x in titled for pair in similarity.wording(f"{title} {x.quote}"))

    def typicality(title: str) -> float:
        pairs = similarity.wording(title)
        return sum(shared[pair] - 1 for pair in pairs) / (len(pairs) + _PAIRS_ASSUMED)

    clearest = min(held, key=lambda x: (x.shows(Sign.BARE), x.pain < KNOWLEDGE))
    return max((title for title, _ in titled), key=typicality, default=one_line(clearest.quote, _TITLE_LENGTH))


def _names_the_trouble(episode: Episode, exchange: Exchange) -> bool:
    """Return whether a short conversation opens with this exchange, and the app's title has some of its words."""
    opens_it = episode.is_titled_by_app and episode.key == exchange.key and exchange.shows(Sign.BRIEF)
    return opens_it and not similarity.wording(episode.title).isdisjoint(similarity.wording(exchange.quote))


def _open_alike(held: list[Exchange]) -> bool:
    """Return whether most of them are nearly the same request."""
    openings = [similarity.wording(exchange.quote) for exchange in held[-_OPENINGS_COMPARED:]]
    alike = sum(similarity.wording_likeness(one, other) >= _SAME_REQUEST for one, other in pairwise(openings))
    return 2 * alike > len(openings) - 1
