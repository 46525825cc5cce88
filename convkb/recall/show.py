"""A session, or anything smaller in its context."""

from typing import Any, NamedTuple

from convkb.config.environment import Environment
from convkb.knowledge import problems, statements
from convkb.knowledge.findings import Finding, Quote
from convkb.knowledge.identify import identify
from convkb.mining.items import occurrences
from convkb.recall.timeline import timeline
from convkb.store import episodes, insights, messages, sessions
from convkb.store.connection import Store
from convkb.store.entities import Entity
from convkb.store.episodes import Episode
from convkb.store.insights import Insight
from convkb.store.messages import Message
from convkb.store.notes import Note
from convkb.store.recurring_items import Item
from convkb.store.sessions import Session


class Shown(NamedTuple):
    type: str
    """session, message, insight, recurring, entity or note."""
    id: str
    title: str
    session: Session | None = None
    messages: tuple[Message, ...] = ()
    focus: str | None = None
    """The key of the message that was asked for."""
    insights: tuple[Insight, ...] = ()
    findings: tuple[Finding, ...] = ()
    neighbours: tuple[Entity, ...] = ()

    def as_json(self) -> dict[str, Any]:
        session = self.session and {name: value for name, value in self.session._asdict().items() if name != "id"}
        return {
            "type": self.type,
            "id": self.id,
            "title": self.title,
            "session": session,
            "focus": self.focus,
            "messages": [message.as_json() for message in self.messages],
            "insights": [insight.as_json() for insight in self.insights],
            "items": [finding.as_json() for finding in self.findings],
            "neighbours": [{"id": e.key, "kind": e.kind, "name": e.name} for e in self.neighbours],
        }


def show(store: Store, env: Environment, written: str, context: int = 3) -> Shown:
    thing = identify(store, written)
    if isinstance(thing, Session):
        said, found = messages.held_by(store, thing.id), insights.of_sessions(store, [thing.id])
        return Shown("session", thing.session, thing.title, thing, tuple(said), insights=tuple(found))
    if isinstance(thing, Message):
        return _in_context(store, thing, context)._replace(insights=tuple(insights.of_messages(store, [thing.id])))
    if isinstance(thing, Insight):
        return _insight(store, env, thing, context)
    if isinstance(thing, Item):
        members = [episode for episode in episodes.of_items(store, [thing.id]) if episode.counted]
        return Shown("recurring", thing.key, thing.title, findings=tuple(life_of(store, thing, members)))
    if isinstance(thing, Note):
        cited = messages.by_key(store, thing.message_key or "")
        shown = _in_context(store, cited, context) if cited else Shown("", "", "")
        return shown._replace(type="note", id=thing.key, title=thing.text)
    about = timeline(store, thing, env.now.date())
    findings = (*about.statements, *about.findings)
    return Shown("entity", thing.key, thing.name, findings=findings, neighbours=tuple(about.neighbours))


def life_of(store: Store, item: Item, members: list[Episode]) -> list[Finding]:
    """A finding for each of these occurrences of the item."""
    life = []
    for occurrence in occurrences(store, members):
        episode, is_pain = occurrence.episode, item.kind == "pain"
        telling = (
            problems.complaint_in(occurrence)
            if is_pain
            else next((i for i in occurrence.insights if i.kind == item.kind), None)
        )
        opening = Quote.of_episode(episode)
        quotes = [Quote.of_insight(telling) if telling else opening]
        status = ("resolved" if occurrence.is_settled else "open") if is_pain else None
        fix = problems.fix_of(store, occurrence) if is_pain else ()
        life.append(Finding(episode.key, item.kind, episode.title, status, [episode.session], quotes, fix=fix))
    return life


def _insight(store: Store, env: Environment, insight: Insight, context: int) -> Shown:
    message = messages.by_key(store, insight.message or "")
    shown = _in_context(store, message, context) if message else Shown("", "", insight.quote)
    group = [other for other in insights.occurrences(store, insight) if other != insight] + [insight]
    finding = statements.finding(store, group, env.now.date())
    is_telling = len(group) > 1 or finding.fix or finding.replaced
    return shown._replace(
        type="insight", id=insight.key, insights=(insight,), findings=(finding,) if is_telling else ()
    )


def _in_context(store: Store, message: Message, context: int) -> Shown:
    session = sessions.by_id(store, [message.session_id]).get(message.session_id)
    said = (*messages.before(store, message, context), message, *messages.after(store, message, context))
    return Shown("message", message.key, session.title if session else "", session, said, message.key)
