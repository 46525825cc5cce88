"""昨天干了啥: what got done, and which files changed."""

from collections import defaultdict
from datetime import datetime

from convkb.kinds import Sign, State
from convkb.knowledge import files, statements, work
from convkb.knowledge.cards import outcome_of
from convkb.knowledge.findings import Finding, Quote
from convkb.language import tr
from convkb.store import exchanges, sessions
from convkb.store.connection import Store
from convkb.store.exchanges import Exchange
from convkb.text.times import Period

_SESSIONS_READ, _SUBJECTS_QUOTED, _FILES_NAMED = 500, 3, 4


def done_in(store: Store, period: Period, now: datetime) -> list[Finding]:
    """Return the work that a review named, then the conversations that it does not account for, the longest first."""
    named = [each for each in work.named_in(store, period) if each.state in (State.DOING, State.DONE)]
    accounted = {exchange.session_id for each in named for exchange in each.said}
    by_session: defaultdict[int, list[Exchange]] = defaultdict(list)
    for exchange in exchanges.within(store, period):
        # A request for a report has no episode, and is nothing that the person did.
        if exchange.episode and (exchange.awaits or exchange.session_id not in accounted):
            by_session[exchange.session_id].append(exchange)
    longest = sorted(by_session, key=lambda id_: -len(by_session[id_]))[:_SESSIONS_READ]
    known, found = (
        sessions.by_id(store, longest),
        [statements.finding(store, each, now) for each in sorted(named, key=lambda w: -len(w.said))],
    )
    for session in (known[id_] for id_ in longest if id_ in known):
        held = by_session[session.id]
        remark = tr("；", "; ").join(filter(None, (session.place, _changed_files(store, held))))
        found.append(
            Finding(held[0].key, "session", session.title, None, [session.session], _told(store, held), remark)
        )
    return found


def _changed_files(store: Store, held: list[Exchange]) -> str:
    names = list(dict.fromkeys(file.name for file in files.made_after(store, (exchange.id for exchange in held))))
    listed = tr("、", ", ").join(names[:_FILES_NAMED])
    more = tr(f" 等 {len(names)} 个文件", f" of {len(names)} files") if names[_FILES_NAMED:] else ""
    return tr(f"改了 {listed}", f"changed {listed}") + more if names else ""


def _told(store: Store, held: list[Exchange]) -> list[Quote]:
    """Return, for each of the largest subjects, the request that took the most work, and how it came out."""
    by_episode: defaultdict[str | None, list[Exchange]] = defaultdict(list)
    for exchange in held:
        by_episode[exchange.episode].append(exchange)
    largest = sorted(by_episode.values(), key=len, reverse=True)[:_SUBJECTS_QUOTED]
    chosen = [max(part, key=lambda x: (not x.shows(Sign.BARE), x.replies)) for part in largest]
    pairs = ((Quote.of_exchange(x), outcome_of(store, x)) for x in sorted(chosen, key=lambda x: x.said_at))
    return [quote for pair in pairs for quote in pair if quote]
