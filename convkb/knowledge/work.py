"""What is still to do, and what a period came to: reviewed work, and a guess at it where no review has been."""

import re
from collections import defaultdict
from collections.abc import Iterator

from convkb.kinds import STILL_OPEN, Basis, Sort, State
from convkb.knowledge.guesses import A_NAMED_THING, IN_TROUBLE, stands_alone, words_in
from convkb.language import tr
from convkb.ledger.folding import as_of
from convkb.store import exchanges, items, messages, tool_calls
from convkb.store.connection import Store
from convkb.store.exchanges import Exchange
from convkb.store.items import Item
from convkb.store.tool_calls import ToolCall
from convkb.text import similarity
from convkb.text.display import one_line
from convkb.text.times import END_OF_TIME, Period

_LATEST_READ = 500
_DOCUMENT = re.compile(r"[^\\/\n]+\.(?:docx?|xlsx?|pptx?|pdf|csv)$", re.IGNORECASE | re.MULTILINE)
_TURNS_TO_COMPLAIN, _FILES_NAMED = 2, 3
_ASKED_FOR = 0.8
"""How much a claim has to share with the request, where a rare noun weighs 1."""
_SAME_CLAIM, _CLAIMS_COMPARED, _LONGEST = 0.5, 50, 80


def unfinished(store: Store, vague_too: bool = False) -> list[Item]:
    """Return open work and todos, the soonest due first and then the latest. Every list of them is this one.

    Guesses that do not stand alone are left out unless `vague_too`.
    """
    found = items.of_sorts(store, [Sort.WORK], None, STILL_OPEN, _LATEST_READ)
    return sorted((item for item in found if vague_too or stands_alone(item)), key=lambda item: item.due or END_OF_TIME)


def named_in(store: Store, period: Period) -> list[Item]:
    """Return the work that a review named and that came up or was finished in the period, as it stood at its end."""
    finished = (item for item in items.changed_in(store, Sort.WORK, period) if item.state == State.DONE)
    found = {item.key: item for item in (*items.of_sorts(store, [Sort.WORK], period), *finished) if item.kind == "work"}
    return as_of(store, found.values(), period.stamps[1], period.start.tzinfo)


def in_period(store: Store, period: Period) -> list[Item]:
    """Return a period's results: reviewed work first, and then whatever took most turns."""
    found = [*(item for item in named_in(store, period) if item.state != State.DROPPED), *_guessed(store, period)]
    return sorted(found, key=lambda w: (w.basis == Basis.GUESS, -sum(period.holds(x.said_at) for x in w.said)))


def _guessed(store: Store, period: Period) -> list[Item]:
    by_session: defaultdict[int, list[Exchange]] = defaultdict(list)
    for exchange in exchanges.within(store, period):
        by_session[exchange.session_id].append(exchange)
    claimed = [each for held in by_session.values() for each in _claimed(store, period, held)]
    kept: list[tuple[Item, set[tuple[str, str]]]] = []
    for each in sorted(claimed, key=lambda each: each.said[-1].said_at, reverse=True):
        pairs = similarity.wording(each.wording)
        others = (other for later, other in kept[-_CLAIMS_COMPARED:] if later.place == each.place)
        if all(similarity.wording_likeness(pairs, other) < _SAME_CLAIM for other in others):
            kept.append((each, pairs))
    return [each for each, _ in kept]


def _claimed(store: Store, period: Period, held: list[Exchange]) -> Iterator[Item]:
    """Yield what a session's replies say was made, each with the turns that led up to it.

    A claim that was made during a trouble, or met with a complaint, is often untrue and is left out.
    """
    replies = messages.by_id(store, [x.answer for x in held if x.answer and not x.reviewed_at])
    calls = [call for call in tool_calls.of_session(store, held[0].session_id, period) if call.outcome != "failed"]
    stretch: list[Exchange] = []
    for place, exchange in enumerate(held):
        stretch = [*(x for x in stretch if x.episode == exchange.episode and not x.reviewed_at), exchange]
        near = held[place : place + _TURNS_TO_COMPLAIN + 1]
        if exchange.reviewed_at or any(x.hurt >= IN_TROUBLE for x in near if x.episode == exchange.episode):
            continue
        own = [
            call
            for call in calls
            if exchange.said_at <= call.called_at < (near[1].said_at if near[1:] else END_OF_TIME)
        ]
        if line := _made(replies[exchange.answer].text if exchange.answer in replies else "", own, stretch):
            yield Item(exchange.key, Sort.WORK, "work", one_line(line, _LONGEST), State.DONE, Basis.GUESS, said=stretch)
            stretch = []


def _made(reply: str, calls: list[ToolCall], asked: list[Exchange]) -> str:
    """Return a line with the subject and the files of what was made, or nothing if it would not stand alone."""
    from convkb.judge.closings import claim_in, commit_in, documents_in  # its patterns would slow every question

    written = [name for call in calls if call.writes for name in _DOCUMENT.findall(call.target)]
    documents = list(dict.fromkeys(written or documents_in(reply)))[:_FILES_NAMED]
    claim = claim_in(reply)
    subject = claim if claim and _is_about_the_request(claim, asked) else ""
    files = tr("、", ", ").join(name for name in documents if name not in subject)
    if subject:
        return subject + (tr(f"（{files}）", f" ({files})") if files else "")
    commits = (commit_in(call.target) for call in reversed(calls) if not call.writes)
    return tr(f"产出 {files}", f"Produced {files}") if files else next(filter(None, commits), "")


def _is_about_the_request(claim: str, asked: list[Exchange]) -> bool:
    """Return whether a claim names what the person asked for, and not only a step or a file of the assistant's."""
    named, requested = set(words_in(claim)), {word for exchange in asked for word in words_in(exchange.quote)}
    return similarity.mass(named) >= A_NAMED_THING and similarity.mass(named & requested) >= _ASKED_FOR
