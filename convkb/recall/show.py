"""A session, or anything smaller in its context."""

from datetime import datetime
from typing import Any, NamedTuple

from convkb.config.environment import Environment
from convkb.kinds import STATEMENTS, Sort
from convkb.knowledge import statements, troubles
from convkb.knowledge.findings import Finding
from convkb.knowledge.identify import identify
from convkb.knowledge.recurring import tallies_of
from convkb.language import tr
from convkb.recall.timeline import timeline
from convkb.store import entries, insights, items, messages, sessions
from convkb.store.connection import Store
from convkb.store.entities import Entity
from convkb.store.insights import Insight
from convkb.store.items import Item
from convkb.store.messages import Message
from convkb.store.notes import Note
from convkb.store.promotions import Imported
from convkb.store.reviews import Listed
from convkb.store.sessions import Session
from convkb.text.times import Period


class Shown(NamedTuple):
    type: str
    """session, message, insight, recurring, proposal, work, review, entity or note."""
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


def show(store: Store, env: Environment, written: str, context: int = 3, period: Period | None = None) -> Shown:
    """Return what an id names, in its context. `period` narrows a session or a trouble to what was said in it."""
    thing = identify(store, written)
    if isinstance(thing, Session):
        said = [message for message in messages.held_by(store, thing.id) if not period or period.holds(message.sent_at)]
        noted = [i for i in insights.of_sessions(store, [thing.id]) if not period or period.holds(i.said_at)]
        return Shown("session", thing.session, thing.title, thing, tuple(said), insights=tuple(noted))
    if isinstance(thing, Message):
        return _in_context(store, thing, context)._replace(insights=tuple(insights.of_messages(store, [thing.id])))
    if isinstance(thing, Insight):
        return _insight(store, env, thing, context)
    if isinstance(thing, Item):
        return _item(store, env, thing, period)
    if isinstance(thing, Imported):
        return Shown("proposal", thing.key, thing.text)
    if isinstance(thing, Listed):
        told = items.by_key(store, (entry.item for entry in entries.of_act(store, thing.key)))
        title = tr(f"整理了 {thing.exchanges} 轮对话", f"A review of {thing.exchanges} exchanges")
        return Shown("review", thing.key, title, findings=tuple(finding_of(store, item, env.now) for item in told))
    if isinstance(thing, Note):
        cited = messages.by_key(store, thing.message_key or "")
        shown = _in_context(store, cited, context) if cited else Shown("", "", "")
        return shown._replace(type="note", id=thing.key, title=thing.text)
    about = timeline(store, thing, env.now, period)
    findings = (*about.statements, *about.findings)
    return Shown("entity", thing.key, thing.name, findings=findings, neighbours=tuple(about.neighbours))


def finding_of(store: Store, item: Item, now: datetime) -> Finding:
    """Return any item as a whole."""
    return (statements.finding if item.sort in STATEMENTS else troubles.whole)(store, item, now)


def _item(store: Store, env: Environment, item: Item, period: Period | None) -> Shown:
    if item.sort == Sort.RULE:
        return Shown("proposal", item.key, item.wording, insights=tuple(insights.of_item(store, item)))
    if item.sort in STATEMENTS:
        return Shown("work", item.id, item.wording, findings=(statements.finding(store, item, env.now),))
    [tally] = tallies_of([item], env.now)
    return Shown("recurring", item.id, item.wording, findings=tuple(troubles.stages(store, item, tally.within(period))))


def _insight(store: Store, env: Environment, insight: Insight, context: int) -> Shown:
    message = messages.by_key(store, insight.message or "")
    shown = _in_context(store, message, context) if message else Shown("", "", insight.quote)
    found = (finding_of(store, item, env.now) for item in items.by_key(store, [insight.item]))
    more = tuple(each for each in found if len(each.quotes) > 1 or each.fix or each.replaced)
    return shown._replace(type="insight", id=insight.key, insights=(insight,), findings=more)


def _in_context(store: Store, message: Message, context: int) -> Shown:
    session = sessions.by_id(store, [message.session_id]).get(message.session_id)
    said = (*messages.before(store, message, context), message, *messages.after(store, message, context))
    return Shown("message", message.key, session.title if session else "", session, said, message.key)
