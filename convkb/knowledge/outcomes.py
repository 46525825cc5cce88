"""What a period's conversations came to: reviewed work, and a guess at it where no review has been."""

import re
from collections import defaultdict
from collections.abc import Iterator

from convkb.judge.closings import claim_in, commit_in, documents_in
from convkb.kinds import Basis
from convkb.knowledge import work
from convkb.knowledge.work import Work
from convkb.language import tr
from convkb.store import exchanges, messages, tool_calls
from convkb.store.connection import Store
from convkb.store.exchanges import Exchange
from convkb.store.tool_calls import ToolCall
from convkb.text import similarity
from convkb.text.display import one_line
from convkb.text.times import Period

_DOCUMENT = re.compile(r"[^\\/\n]+\.(?:docx?|xlsx?|pptx?|pdf|csv)$", re.IGNORECASE | re.MULTILINE)
_IN_TROUBLE, _TURNS_TO_COMPLAIN = 0.65, 2
_SAME_CLAIM, _CLAIMS_COMPARED, _LONGEST = 0.5, 50, 80


def in_period(store: Store, period: Period) -> list[Work]:
    """Reviewed work first, and then whatever took most turns."""
    found = [*_once_each(work.in_period(store, period)), *_guessed(store, period)]
    return sorted(found, key=lambda w: (w.basis == Basis.GUESS, -sum(period.holds(x.said_at) for x in w.exchanges)))


def _once_each(found: list[Work]) -> list[Work]:
    """A reviewer may name the same work in two batches without its id. The later state holds."""
    by_line: dict[tuple[str, str | None], Work] = {}
    for each in sorted(found, key=lambda each: each.exchanges[-1].said_at):
        earlier = by_line.get((each.line, each.project))
        by_line[each.line, each.project] = each._replace(
            exchanges=(earlier.exchanges if earlier else []) + each.exchanges
        )
    return list(by_line.values())


def _guessed(store: Store, period: Period) -> list[Work]:
    by_session: defaultdict[int, list[Exchange]] = defaultdict(list)
    for exchange in exchanges.within(store, period):
        by_session[exchange.session_id].append(exchange)
    claimed = [each for held in by_session.values() for each in _claimed(store, period, held)]
    kept: list[tuple[Work, set[tuple[str, str]]]] = []
    for each in sorted(claimed, key=lambda each: each.exchanges[-1].said_at, reverse=True):
        pairs = similarity.wording(each.line)
        others = (other for later, other in kept[-_CLAIMS_COMPARED:] if later.project == each.project)
        if all(similarity.wording_likeness(pairs, other) < _SAME_CLAIM for other in others):
            kept.append((each, pairs))
    return [each for each, _ in kept]


def _claimed(store: Store, period: Period, held: list[Exchange]) -> Iterator[Work]:
    """Each with the turns that led up to it. A claim made in trouble, or met with a complaint, is often untrue."""
    replies = messages.by_id(store, [x.answer for x in held if x.answer and not x.review])
    calls = [call for call in tool_calls.of_session(store, held[0].session_id, period) if call.outcome != "failed"]
    stretch: list[Exchange] = []
    for place, exchange in enumerate(held):
        stretch = [*(x for x in stretch if x.episode == exchange.episode and not x.review), exchange]
        near = held[place : place + _TURNS_TO_COMPLAIN + 1]
        if exchange.review or any(x.hurt >= _IN_TROUBLE for x in near if x.episode == exchange.episode):
            continue
        own = [call for call in calls if exchange.said_at <= call.called_at < (near[1].said_at if near[1:] else "~")]
        if line := _made(replies[exchange.answer].text if exchange.answer in replies else "", own):
            yield Work(exchange.key, one_line(line, _LONGEST), "done", Basis.GUESS, stretch)
            stretch = []


def _made(reply: str, calls: list[ToolCall]) -> str:
    written = [name for call in calls if call.writes for name in _DOCUMENT.findall(call.target)]
    documents = list(dict.fromkeys(written or documents_in(reply)))[:3]
    produced = documents and tr("产出 ", "Produced ") + tr("、", ", ").join(documents)
    commits = (commit_in(call.target) for call in reversed(calls) if not call.writes)
    return claim_in(reply) or produced or next(filter(None, commits), "")
