"""A session, or anything smaller in its context."""

from typing import Any, NamedTuple

from convkb.config.environment import Environment
from convkb.knowledge import statements, strategies, troubles
from convkb.knowledge.findings import Finding
from convkb.knowledge.identify import identify
from convkb.knowledge.recurring import lives_of
from convkb.knowledge.work import Work
from convkb.language import tr
from convkb.recall.timeline import timeline
from convkb.store import exchanges, insights, matters, messages, reviews, sessions
from convkb.store.connection import Store
from convkb.store.entities import Entity
from convkb.store.insights import Insight
from convkb.store.matters import Matter
from convkb.store.messages import Message
from convkb.store.notes import Note
from convkb.store.promotions import Imported
from convkb.store.reviews import Listed
from convkb.store.rules import Rule
from convkb.store.sessions import Session
from convkb.text.times import Period


class Shown(NamedTuple):
    type: str
    """session, message, insight, recurring, proposal, strategy, work, review, entity or note."""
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
    """`period` narrows a session or a trouble to what was said in it."""
    if strategies.is_named(store, written):
        strategy = strategies.named(store, written)
        return Shown("strategy", strategy.id, strategy.text, insights=tuple(strategy.evidence))
    thing = identify(store, written)
    if isinstance(thing, Session):
        said = [message for message in messages.held_by(store, thing.id) if not period or period.holds(message.sent_at)]
        noted = [i for i in insights.of_sessions(store, [thing.id]) if not period or period.holds(i.said_at)]
        return Shown("session", thing.session, thing.title, thing, tuple(said), insights=tuple(noted))
    if isinstance(thing, Message):
        return _in_context(store, thing, context)._replace(insights=tuple(insights.of_messages(store, [thing.id])))
    if isinstance(thing, Insight):
        return _insight(store, env, thing, context)
    if isinstance(thing, Matter):
        [life] = lives_of(store, [thing], env.now)
        found = troubles.stages(store, thing, life.within(period))
        return Shown("recurring", thing.key, thing.title, findings=tuple(found))
    if isinstance(thing, Rule):
        return Shown("proposal", thing.key, thing.line, insights=tuple(thing.said))
    if isinstance(thing, Imported):
        return Shown("proposal", thing.key, thing.text)
    if isinstance(thing, Work):
        return Shown("work", thing.key, thing.line, findings=(thing.finding(),))
    if isinstance(thing, Listed):
        held = [exchange.id for exchange in exchanges.by_key(store, reviews.covered_by(store, thing.key))]
        lives = lives_of(store, (item for item in matters.holding(store, held) if item.kind == "pain"), env.now)
        quoted = tuple(insight for insight in insights.of_messages(store, held) if insight.origin == "review")
        title = tr(f"整理了 {thing.exchanges} 轮对话", f"A review of {thing.exchanges} exchanges")
        found = [troubles.finding(store, life, env.now) for life in lives]
        return Shown("review", thing.key, title, insights=quoted, findings=tuple(found))
    if isinstance(thing, Note):
        cited = messages.by_key(store, thing.message_key or "")
        shown = _in_context(store, cited, context) if cited else Shown("", "", "")
        return shown._replace(type="note", id=thing.key, title=thing.text)
    about = timeline(store, thing, env.now.date(), period)
    findings = (*about.statements, *about.findings)
    return Shown("entity", thing.key, thing.name, findings=findings, neighbours=tuple(about.neighbours))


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
