"""Whatever an id names: a conversation opened at one passage, or a trouble or rule with its words."""

from collections import defaultdict
from collections.abc import Sequence
from datetime import date
from itertools import groupby
from typing import NamedTuple

from markupsafe import Markup, escape

from convkb.config.environment import Environment
from convkb.kinds import Sort
from convkb.knowledge import rules
from convkb.knowledge.findings import Finding, Quote
from convkb.knowledge.identify import identify
from convkb.knowledge.marking import marks_on
from convkb.memory.proposals import proposals
from convkb.pages.dashboard.prose import Span, marked, message_html, places_of
from convkb.recall.show import Shown, finding_of, show
from convkb.store import exchanges, insights, messages, tool_calls
from convkb.store.connection import Store
from convkb.store.items import Item
from convkb.store.messages import Message
from convkb.text.times import Period, local

_CONTEXT = 40
_MOST_FINDINGS = 60
_AROUND_A_WORD = "\"'“”「」*?!,。？！，"


class Turn(NamedTuple):
    message: Message
    html: Markup
    kinds: list[str]
    """Of what was mined from it."""


class Opened(NamedTuple):
    shown: Shown
    days: list[tuple[date, list[Turn]]]
    openings: dict[date, str]
    """The first message on each day of the whole conversation."""
    has_earlier: bool
    has_later: bool
    more_findings: int
    quotes: list[Quote]
    item: Finding | None = None
    """A trouble, rule or piece of work, which the person may correct."""
    calls: Sequence[Markup] = ()
    """The tool calls that have the words searched for."""
    merges: int = 0
    is_proposed: bool = False


def opened(
    store: Store, env: Environment, id_: str, span: Span | None = None, day: date | None = None, searched: str = ""
) -> Opened:
    """Return a window of a conversation. `span` is the passage, and `day` where a session opens."""
    words = list(filter(None, (word.strip(_AROUND_A_WORD) for word in searched.split())))
    shown = show(store, env, id_, _CONTEXT)
    if shown.type == "session" and day:
        period = Period.of_days(day, day, env.zone)
        first = next((message for message in shown.messages if message.sent_at >= period.stamps[0]), None)
        shown = show(store, env, first.key, _CONTEXT) if first else shown
    said, findings = shown.messages[: 2 * _CONTEXT + 1], shown.findings
    # An item's occasions come oldest first, and the latest matter most.
    kept = findings[-_MOST_FINDINGS:] if shown.type == "recurring" else findings[:_MOST_FINDINGS]
    held = exchanges.of_session(store, shown.session.id) if shown.session else []
    by_day = groupby(_turns(store, shown, said, span, words), lambda turn: local(turn.message.sent_at, env.zone).date())
    page = Opened(
        shown._replace(messages=said, findings=kept),
        [(day, list(turns)) for day, turns in by_day],
        dict(sorted({local(x.said_at, env.zone).date(): x.key for x in reversed(held)}.items())),
        bool(said and shown.focus and messages.before(store, said[0], 1)),
        len(said) < len(shown.messages) or bool(said and shown.focus and messages.after(store, said[-1], 1)),
        len(findings) - len(kept),
        [] if said else [Quote.of_insight(insight) for insight in reversed(shown.insights)],
        calls=_calls_with(store, shown, words),
    )
    item = identify(store, id_)
    if not isinstance(item, Item):
        return page
    repeated = rules.repeated(store, None, env.now) if item.sort == Sort.RULE else []
    marks = marks_on(store, item)
    return page._replace(
        item=next((rule for rule in repeated if rule.id == item.key), None) or finding_of(store, item, env.now),
        merges=sum(bool(mark.joins) for mark in marks),
        is_proposed=item.sort == Sort.RULE and any(proposal.id == item.key for proposal in proposals(store, env)),
    )


def _calls_with(store: Store, shown: Shown, words: list[str]) -> list[Markup]:
    """Return the hit's tool calls: those after the message in focus, or in a session those before any message."""
    focus = next((message.id for message in shown.messages if message.key == shown.focus), None)
    calls = tool_calls.of_session(store, shown.session.id) if shown.session and words else []
    texts = dict.fromkeys(f"{call.name}: {call.searchable}" for call in calls if call.message_id == focus)
    return [marked(escape(text), "", words) for text in texts if all(places_of(word, text) for word in words)]


def _turns(store: Store, shown: Shown, said: tuple[Message, ...], span: Span | None, words: list[str]) -> list[Turn]:
    kinds = defaultdict(list)
    for insight in insights.of_messages(store, (message.id for message in said)):
        kinds[insight.message].append(insight.kind)
    quote, turns = shown.insights[0].quote if shown.type == "insight" else "", []
    for message in said:
        passage = "" if message.key != shown.focus else message.text[slice(*span)] if span else quote
        html = message_html(message, passage, words if message.key == shown.focus else ())
        turns.append(Turn(message, html, list(dict.fromkeys(kinds[message.key]))))
    return turns
