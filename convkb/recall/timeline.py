"""Everything said about one person, project, tool or file."""

from datetime import datetime
from typing import NamedTuple

from convkb.kinds import RULES, STATEMENTS, State
from convkb.knowledge import statements
from convkb.knowledge.findings import Finding, Quote
from convkb.store import entities, exchanges, items, messages, search_index, sessions
from convkb.store.connection import Store
from convkb.store.entities import Entity
from convkb.store.search_index import Scope
from convkb.text.fold import fold
from convkb.text.times import Period
from convkb.text.tokens import phrase

_MENTIONS, _NEIGHBOURS = 200, 8


class Timeline(NamedTuple):
    entity: Entity
    findings: list[Finding]
    """A session each, latest first."""
    statements: list[Finding]
    """The decisions, preferences and todos that name it."""
    neighbours: list[Entity]


def timeline(store: Store, entity: Entity, now: datetime, period: Period | None = None) -> Timeline:
    # The index also knows where the name stands inside a longer one, as Camila does in Camila Rojas.
    spelled = (
        search_index.latest(store, phrase(entity.name), Scope(role="user"), _MENTIONS) if phrase(entity.name) else []
    )
    named = [*entities.mentioning(store, entity, _MENTIONS), *(entry.message_id or 0 for entry in spelled)]
    said = messages.by_id(store, named).values()
    by_session: dict[int, list[Quote]] = {}
    for message in sorted(said, key=lambda message: message.sent_at, reverse=True):
        if period is None or period.holds(message.sent_at):
            quote = Quote.of_message(message, fold(message.text[:2000]).find(fold(entity.name)))
            by_session.setdefault(message.session_id, []).insert(0, quote)
    known = sessions.by_id(store, by_session)
    findings = [
        Finding(quotes[0].message, "session", known[id_].title, None, [known[id_].session], quotes[:2])
        for id_, quotes in by_session.items()
    ]
    in_sessions = (x.id for id_ in by_session for x in exchanges.of_session(store, id_))
    about = items.holding(store, in_sessions if entity.kind == "project" else (m.id for m in said), STATEMENTS)
    lasting = [item for item in about if item.kind in (*RULES, "todo", "work") and item.state != State.DISMISSED]
    neighbours = [other for other in entities.in_sessions(store, by_session, _NEIGHBOURS + 1) if other != entity]
    return Timeline(
        entity, findings, [statements.finding(store, item, now) for item in lasting], neighbours[:_NEIGHBOURS]
    )
