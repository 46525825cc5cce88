"""X 做到哪了: what it takes to pick a piece of work up again."""

import re
from collections import Counter
from datetime import datetime

from convkb.kinds import RULES, Basis, Sort, State
from convkb.knowledge import statements, troubles
from convkb.knowledge.findings import Finding, Quote
from convkb.language import tr
from convkb.recall.activity import changed_files, outcome_of
from convkb.recall.retrieval import Retrieval
from convkb.store import exchanges, items, messages, sessions
from convkb.store.connection import Store
from convkb.store.exchanges import Exchange
from convkb.text.display import one_line, when
from convkb.text.times import Period

_EXCHANGES_READ, _SESSIONS_READ, _OF_EACH_KIND = 300, 2000, 2
_FOLLOWING = 3
"""In a long conversation, this many exchanges after a mention are taken to be still on its subject."""
_LAST_EXCHANGES = 8
_NEXT_STEPS = r"(?im)^[#*>\s]*(?:下一步|接下来|后续|待完成|还[需剩差]|next steps?|remaining)"


def of_subject(found: Retrieval, now: datetime) -> tuple[str, list[Finding]]:
    # A reply may list every project there is; the person names the one that they work on.
    own = [m for m in found.mentions if m.said is None or found.share(m.said.words) > 0.5]
    own = [m for m in own if any(entry.role == "user" for entry in m.entries)] or found.mentions
    named = {match.id for match in own[-_EXCHANGES_READ:]}
    opened = {exchange.episode for exchange in exchanges.by_id(found.store, named) if exchange.episode}
    held, left = [], Counter[str | None]()
    for exchange in exchanges.of_episodes(found.store, opened):
        left[exchange.episode] = _FOLLOWING if exchange.id in named else left[exchange.episode] - 1
        held += [exchange] * (left[exchange.episode] >= 0)
    return _state(found.store, held, now)


def of_project(store: Store, project: str | None, period: Period | None, now: datetime) -> tuple[str, list[Finding]]:
    """Without a project, of the latest conversation."""
    allowed = sessions.in_project(store, project) if project else None
    latest = sessions.active_in(store, period)[::-1] if period else sessions.latest(store, _SESSIONS_READ)
    held: list[Exchange] = []
    for session in latest[:1] if allowed is None else (each for each in latest if each.session in allowed):
        held += (x for x in exchanges.of_session(store, session.id) if not period or period.holds(x.said_at))
        if len(held) >= _EXCHANGES_READ:
            break
    return _state(store, sorted(held, key=lambda exchange: exchange.said_at), now)


def _state(store: Store, held: list[Exchange], now: datetime) -> tuple[str, list[Finding]]:
    if not held:
        return "", []
    ids, last = {exchange.id for exchange in held}, _last_state(store, held)
    said = [item for item in items.holding(store, ids) if item.is_open and not item.has("one-off")]
    said.sort(key=lambda item: item.last_seen, reverse=True)
    decided = [statements.finding(store, item, now) for item in said if item.kind in RULES]
    todos = [statements.finding(store, item, now) for item in said if item.sort == Sort.WORK]
    # People seldom say that a trouble is over, so a guessed one is taken to be open only at the very end.
    since = held[-_LAST_EXCHANGES:][0].said_at
    problems = [
        troubles.whole(store, item, now)
        for item in said
        if item.sort == Sort.TROUBLE
        if item.last_seen >= since or (item.basis != Basis.GUESS and item.state == State.OPEN)
    ]
    parts = {
        tr("条决定和规矩", "decisions and rules"): decided,
        tr("个问题没见了结", "troubles with no ending"): problems,
        tr("件事待办", "things to do"): todos,
    }
    counts = "".join(f"{tr('，', ', ')}{len(found)} {name}" for name, found in parts.items() if found)
    moment = when(held[-1].said_at, now)
    # The latest of each kind fit on the first screen.
    first = [finding for found in (todos, problems, decided) for finding in found[:_OF_EACH_KIND]]
    rest = [finding for found in (todos, problems, decided) for finding in found[_OF_EACH_KIND:]]
    return tr(f"最后一次是 {moment}{counts}。", f"Last worked on at {moment}{counts}."), [last, *first, *rest]


def _last_state(store: Store, held: list[Exchange]) -> Finding:
    """The last exchange whose reply says something, with the next steps that it promised."""
    told = ((exchange, outcome_of(store, exchange)) for exchange in reversed(held[-_FOLLOWING:]))
    last, outcome = next((pair for pair in told if pair[1]), (held[-1], None))
    quotes = [Quote.of_exchange(last), *filter(None, [outcome])]
    for reply in messages.by_id(store, [last.answer] if last.answer else []).values():
        if (promise := re.search(_NEXT_STEPS, reply.text)) and promise.start():
            quotes.append(Quote.of_message(reply._replace(text=reply.text[promise.start() :])))
    files = changed_files(store, last.session_id, [x for x in held if x.session_id == last.session_id])
    title = tr("最后的进展", "Where it stood") + "".join(
        f" · {one_line(p, 30)}" for p in [last.agent or last.project] if p
    )
    return Finding(last.key, "session", title, None, [last.session], quotes, files)
