"""How an item stands, worked out from its entries alone. Nothing else in convkb decides that.

Each entry is a guess, a review's or the person's, and says something on a few points: that an exchange belongs to the
item, its wording, its state, and so on. On each point one entry wins:

- On what the item *is* (its exchanges, kind, wording and details), the person goes before a review and a review
  before a guess. Between equals, the later goes before the earlier.
- On its *state*, the latest in the conversation wins, so that a trouble which was marked done can come back. Only a
  rule that the person accepted is safe from that: later words challenge it, and the person decides.

Folding up to an earlier moment leaves out what was said or finished since. Corrections, such as a new name, still
hold there, because they mend the record and are no event.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from datetime import date, tzinfo
from itertools import pairwise
from typing import Any, Protocol, TypeVar

from convkb.kinds import HURTING, Basis, Sort, State
from convkb.store.entries import WORDED_DETAILS, Entry
from convkb.store.items import Evidence, Item
from convkb.text import keys
from convkb.text.display import first_clause, one_line
from convkb.text.times import END_OF_TIME, days_between, local

Carries = Callable[[str, list[int]], bool]
"""Whether the person's typed words in these messages carry a reviewer's text."""

_RANK: dict[str, int] = {Basis.GUESS: 0, Basis.REVIEWED: 1, Basis.CONFIRMED: 2}
_CHECKED_CONFIDENCE = 0.9
_TITLE_LENGTH = 30
_SAME_OCCASION_DAYS = 20 / 60 / 24


class _Dated(Protocol):
    @property
    def session_id(self) -> int: ...
    @property
    def said_at(self) -> str: ...


Dated = TypeVar("Dated", bound=_Dated)


def sort_of(key: str, kind: str) -> Sort:
    if key.startswith(keys.RULE):
        return Sort.RULE
    if kind in HURTING:
        return Sort.TROUBLE
    if key.startswith(keys.RECURRING):
        return Sort.ROUTINE
    return {"todo": Sort.WORK, "work": Sort.WORK, "decision": Sort.DECISION}.get(kind, Sort.REMARK)


def occasions_of(said: Iterable[Dated], zone: tzinfo | None) -> list[list[Dated]]:
    """Group exchanges, given oldest first, by conversation and local day.

    Trying again at once in a new conversation, or just after midnight, is still the same occasion.
    """
    found: list[list[Dated]] = []
    by_sitting: dict[tuple[int, date], list[Dated]] = {}
    last_said_at, latest = "", list[Dated]()
    for each in said:
        sitting = each.session_id, local(each.said_at, zone).date()
        if sitting not in by_sitting:
            if not latest or days_between(last_said_at, each.said_at) > _SAME_OCCASION_DAYS:
                found.append(latest := [])
            by_sitting[sitting] = latest
        last_said_at, latest = each.said_at, by_sitting[sitting]
        latest.append(each)
    return found


def fold(
    key: str, entries: list[Entry], zone: tzinfo | None, carries: Carries = lambda *_: True, until: str = END_OF_TIME
) -> tuple[Item, list[Evidence]] | None:
    """Return the item as it stood just before `until`, with its evidence; None if it had no evidence."""
    # Where two items were joined, the one that was kept has the say.
    entries = sorted(_in_force(entries), key=lambda entry: _precedence(entry, key))
    cited = [_Cited(key, on_it) for on_it in _by_source(entries)]
    cited = sorted((each for each in cited if each.said_at < until), key=lambda each: (each.said_at, each.row.key))
    if not cited:
        return None
    past = [entry for entry in entries if _happened_at(entry) < until]
    kind = _winner(entries, "kind").kind or {keys.RULE: "preference", keys.WORK: "work"}.get(key[0], "pain")
    occasions = occasions_of(cited, zone)
    item = Item(
        key,
        sort_of(key, kind),
        kind,
        "",
        State.OPEN,
        Basis.GUESS,
        first_seen=cited[0].said_at,
        last_seen=max(each.ended_at for each in cited),
        reviewed_at=min((entry.made_at for entry in entries if entry.basis == Basis.REVIEWED), default=None),
        occasions=len(occasions),
        session_count=len({each.session_id for each in cited}),
        comebacks=sum(bool(one[-1].row.fixed_by) and not later[0].is_a_fix for one, later in pairwise(occasions)),
        **_details(past),
    )
    # A review words an item once, on its last turn. For a time before that, the wording has to be borrowed.
    wordings = [entry for entry in past if entry.wording] or [entry for entry in entries if entry.wording][:1]
    item, worded_at = _worded(item, wordings, entries, cited, carries)
    return _with_state(item, past, worded_at), [each.row for each in cited]


class _Cited:
    """One exchange of an item, from all the entries that cite it."""

    def __init__(self, item: str, entries: list[Entry]) -> None:
        top, quoting = entries[-1], _winner(entries, "quote")
        self.place = place = top.place
        self.said_at = place.said_at if place else entries[0].at
        self.ended_at, self.session_id = (place.ended_at, place.session_id) if place else (self.said_at, 0)
        fixed_by, insight = _winner(entries, "fixed_by").fixed_by, _winner(entries, "insight_key").insight_key
        basis = quoting.basis if quoting.quote else top.basis
        self.row = Evidence(
            item, top.source, place.id if place else None, insight or None, basis, self.said_at, quoting.quote, fixed_by
        )
        self.is_a_fix = fixed_by == top.source and top.basis == Basis.GUESS

    @property
    def quote(self) -> str:
        return self.row.quote or (self.place and self.place.quote) or ""


_SILENT = Entry("", Basis.GUESS)


def _winner(entries: Sequence[Entry], point: str) -> Entry:
    """Return the last entry that speaks to the point."""
    return next((entry for entry in reversed(entries) if getattr(entry, point)), _SILENT)


def _precedence(entry: Entry, key: str) -> tuple[object, ...]:
    is_persons = entry.basis == Basis.CONFIRMED
    when = entry.made_at if is_persons else entry.at
    # A guess has no item to prefer: each saying of a rule is guessed under a key of its own.
    is_preferred = (
        entry.item == key
        if entry.basis != Basis.GUESS or key[0] == keys.RECURRING
        else entry.details.get("reason") != "repeated"
    )
    return _RANK[entry.basis], is_preferred, when, entry.made_at, bool(entry.cites), entry.act, entry.source


def _happened_at(entry: Entry) -> str:
    """Return the moment from which a fold counts the entry."""
    if entry.basis == Basis.CONFIRMED:
        return entry.made_at if entry.state and not entry.source else ""
    return entry.at


def _in_force(entries: list[Entry]) -> Iterable[Entry]:
    """Yield the entries that still count, without the parts that do not."""
    is_reviewed = any(entry.basis == Basis.REVIEWED and entry.cites for entry in entries)
    taken_out = _taken_out(entries)
    hidden = (entry.at for entry in entries if entry.cites and entry.place and entry.place.is_hidden)
    hidden_since = min(hidden, default=END_OF_TIME)
    for entry in entries:
        place, is_guess = entry.place, entry.basis == Basis.GUESS
        if entry.message_key and (not place or place.is_hidden or (place.quote is None and not entry.quote)):
            continue
        if is_guess and entry.cites and is_reviewed and place and place.is_reviewed:
            continue  # the reviewer had this exchange before them, and said what belongs to the item
        if entry.source in taken_out:
            entry = entry._replace(cites=None, state=None, wording=None if is_guess else entry.wording)
        if not is_guess and entry.at >= hidden_since:
            # Its words may sum up a conversation that is now hidden.
            entry = entry._replace(wording=None, details=entry.details and _without_words(entry))
        yield entry


def _taken_out(entries: list[Entry]) -> set[str]:
    """Return the sources that the person split off, unless they have since put them back."""

    def is_back(out: Entry) -> bool:
        # Either the half that was split off has been merged in again, or the exchange was added by hand.
        cited = (entry for entry in entries if entry.cites and entry.source == out.source)
        return any(
            e.item != out.item if e.act == out.act else e.basis == Basis.CONFIRMED and e.made_at > out.made_at
            for e in cited
        )

    return {entry.source for entry in entries if entry.cites == 0 and not is_back(entry)}


def _without_words(entry: Entry) -> dict[str, Any]:
    return {name: value for name, value in entry.details.items() if name not in WORDED_DETAILS}


def _by_source(entries: list[Entry]) -> Iterable[list[Entry]]:
    found: defaultdict[str, list[Entry]] = defaultdict(list)
    for entry in entries:
        if entry.cites:
            found[entry.source].append(entry)
    return found.values()


def _details(entries: list[Entry]) -> dict[str, Any]:
    is_reviewed = any(entry.basis == Basis.REVIEWED and entry.cites for entry in entries)
    details: dict[str, Any] = {}
    for entry in entries:
        if entry.basis != Basis.GUESS or not is_reviewed:
            details.update(entry.details)
    return details


def _worded(
    item: Item, wordings: list[Entry], entries: list[Entry], cited: list[_Cited], carries: Carries
) -> tuple[Item, str]:
    """Return the item with its wording, basis and doubts, and the moment that the wording is from."""
    accepted_at = max((entry.made_at for entry in entries if entry.verdict == "accept"), default="")
    is_titled = item.sort in (Sort.TROUBLE, Sort.ROUTINE)

    def is_accepted(entry: Entry) -> bool:
        return bool(accepted_at and entry.item) and (entry.basis == Basis.GUESS or entry.made_at <= accepted_at)

    def is_sound(entry: Entry, text: str | None) -> bool:
        if entry.basis != Basis.REVIEWED or is_accepted(entry):
            return True
        turns = [other.place.id for other in entries if other.act == entry.act and other.cites and other.place]
        # A review words the item as a whole, so it may also draw on the turns that other reviews cited.
        others = [x.place.id for x in cited if x.place and x.row.basis != Basis.GUESS and x.place.id not in turns]
        return carries(text or "", turns) or (bool(others) and carries(text or "", turns + others))

    chosen = wordings[-1] if wordings else _SILENT
    if item.sort == Sort.RULE and chosen.basis == Basis.REVIEWED:
        # A rewording that the person's words do not carry leaves the rule as it was.
        reviewed = (entry for entry in reversed(wordings) if entry.basis == Basis.REVIEWED)
        chosen = next((entry for entry in reviewed if is_sound(entry, entry.wording)), chosen)
    texts = {"wording": (chosen, chosen.wording)}
    texts |= {
        name: (e, text)
        for e in entries
        for name in WORDED_DETAILS
        if (text := e.details.get(name)) == getattr(item, name)
    }
    # The person accepts a trouble as a whole, but a rule or decision only in the words that they saw.
    is_confirmed = bool(accepted_at) if is_titled else is_accepted(chosen)
    basis = Basis.CONFIRMED if is_confirmed else chosen.basis
    own_words = one_line(cited[0].quote, _TITLE_LENGTH) if is_titled else cited[-1].quote
    return item._replace(
        wording=chosen.wording or own_words,
        basis=basis,
        doubts=" ".join(name for name, (entry, text) in texts.items() if text and not is_sound(entry, text)),
        confidence=_CHECKED_CONFIDENCE
        if basis != Basis.GUESS and (is_titled or not item.confidence)
        else item.confidence,
    ), chosen.at


def _with_state(item: Item, entries: list[Entry], worded_at: str) -> Item:
    told = sorted((e for e in entries if e.state), key=lambda e: (e.at, _RANK[e.basis], e.made_at, e.state))
    last = told[-1] if told else _SILENT._replace(dated=item.first_seen)
    state = last.state or (State.UNKNOWN if item.sort == Sort.TROUBLE and item.basis == Basis.GUESS else State.OPEN)
    if item.sort == Sort.RULE and item.basis == Basis.CONFIRMED and state == State.SUPERSEDED:
        answered_at = max(entry.made_at for entry in entries if entry.basis == Basis.CONFIRMED)
        is_answered = answered_at >= max(last.at, last.made_at)
        item = item._replace(challenged_by=None if is_answered else last.message_key)
        last, state = _SILENT._replace(dated=item.first_seen), State.OPEN
    is_passing = item.basis == Basis.GUESS and item.reason == "repeated" and item.occasions < 2
    if item.sort == Sort.RULE and state == State.OPEN and ("wording" in item.doubts or is_passing):
        state = State.DOUBTED
    if item.sort == Sort.WORK and state == State.DONE:
        # Older wording may go on to say what was still to do.
        is_stale = item.kind == "work" and (worded_at < last.at or last.basis == Basis.CONFIRMED)
        item = item._replace(next_step="", wording=first_clause(item.wording) if is_stale else item.wording)
    verdict = max((entry for entry in entries if entry.verdict), key=lambda entry: entry.made_at, default=_SILENT)
    if verdict.verdict == "dismiss":
        return item._replace(state=State.DISMISSED, changed_at=verdict.made_at)
    return item._replace(state=state, changed_at=_happened_at(last), changed_by=last.message_key or None)
