"""The evidence for a skill: what was asked, what the person added, what was used, and what failed."""

import re
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from convkb.config.environment import Environment
from convkb.errors import ConvkbError
from convkb.judge import own_words
from convkb.kinds import Basis, Sign, Sort, State
from convkb.knowledge.identify import Unknown, identify
from convkb.knowledge.recurring import Tally, routines_in
from convkb.language import tr
from convkb.ledger.fold import occasions_of
from convkb.store import exchanges, items, messages, own_turns, sessions, tool_calls
from convkb.store.connection import Store
from convkb.store.exchanges import Exchange
from convkb.store.items import Item
from convkb.store.messages import Message
from convkb.store.sessions import Session
from convkb.store.tool_calls import ToolCall
from convkb.text.display import one_line, without_markup
from convkb.text.fold import fold
from convkb.text.keys import short
from convkb.text.secrets import MASK
from convkb.text.times import END_OF_TIME, Period

DAYS = 90
LATEST_RUNS = 8
_FOLLOWING_TURNS, _SESSIONS_SEARCHED, _OPTIONS_SHOWN = 3, 500, 5


class NoRequest(ConvkbError):
    """Every turn was pasted, held a secret or named nothing."""


class Routine(NamedTuple):
    key: str
    """That of its item, or of a conversation's first request."""
    title: str
    sessions: list[str]
    requests: list[str]
    corrections: list[str]
    """What the person went on to say after a request."""
    calls: list[ToolCall]


def due(store: Store, env: Environment, period: Period) -> list[Item]:
    """Return the requests that came back in the period and have been made often enough to deserve a skill."""
    least = env.settings["memory.skill_min_sessions"]

    def times_asked(tally: Tally) -> int:
        if tally.suggested_use == "skill":
            return tally.frequency
        # A guessed topic may be a routine too, if it opens with the very same words.
        return max(Counter(quote.text for quote in tally.openings).values()) if tally.item.basis == Basis.GUESS else 0

    return [tally.item for tally in routines_in(store, period, env.now) if times_asked(tally) >= least]


def named(store: Store, env: Environment, written: str) -> Routine:
    """Return the evidence for a routine, a piece of work or a conversation, given by its id or by part of its title."""
    try:
        thing: object = identify(store, written)
    except Unknown:
        thing = None
    if not isinstance(thing, Item | Session | Message):
        thing = _titled(store, written)
    if isinstance(thing, Item):
        return of_item(store, env, thing)
    held = exchanges.of_session(store, thing.id if isinstance(thing, Session) else thing.session_id)
    if isinstance(thing, Message):
        # A long chat holds many subjects, so a message stands for the stretch that it is in.
        episode = next((x.episode for x in reversed(held) if x.said_at <= thing.sent_at), None)
        held = [exchange for exchange in held if exchange.episode == episode]
    found = _evidence(store, "", "", [held])
    return found._replace(title=thing.title) if isinstance(thing, Session) and thing.title else found


def of_item(store: Store, env: Environment, item: Item) -> Routine:
    """Return the evidence of an item's latest occasions, each with the rules and complaints that followed it."""
    runs = []
    for occasion in occasions_of((said for said in item.said if said.id), env.zone)[-LATEST_RUNS:]:
        last = occasion[-1]
        following = [x for x in exchanges.of_episodes(store, [last.episode or ""]) if x.said_at > last.said_at]
        stated = items.holding(store, (x.id for x in following[:_FOLLOWING_TURNS]), (Sort.RULE, Sort.TROUBLE))
        corrections = {said.id for each in stated if each.state != State.DISMISSED for said in each.said}
        runs.append([*occasion, *(x for x in following[:_FOLLOWING_TURNS] if x.id in corrections)])
    return _evidence(store, item.key, item.wording, runs)


def _titled(store: Store, written: str) -> Item | Session:
    """Return the one routine, or else piece of work, or else conversation whose title has these words."""
    wanted = fold(written).strip()
    kinds: list[Sequence[tuple[str, str, Item | Session]]] = [
        *([(i.wording, short(i.id), i) for i in items.of_sorts(store, [sort])] for sort in (Sort.ROUTINE, Sort.WORK)),
        [(session.title, session.session, session) for session in sessions.latest(store, _SESSIONS_SEARCHED)],
    ]
    matches = ([each for each in kind if wanted and wanted in fold(each[0])] for kind in kinds)
    found = next(filter(None, matches), [])
    found = [each for each in found if fold(each[0]) == wanted] or found
    if len(found) == 1:
        return found[0][2]
    shown = one_line(written, 60)
    if not found:
        advice = tr("请用 convkb search 找到那段对话，再写它的编号。", "Find it with convkb search, and give its id.")
        raise ConvkbError(tr(f"没有叫 {shown} 的事或对话。", f"Nothing is called {shown}. ") + advice)
    options = "".join(f"\n  {id_}  {one_line(title, 60)}" for title, id_, _ in found[:_OPTIONS_SHOWN])
    raise ConvkbError(
        tr(f"{shown} 对应不止一项，请改写编号：", f"{shown} is ambiguous; give one of these ids:") + options
    )


def _evidence(store: Store, key: str, title: str, runs: list[list[Exchange]]) -> Routine:
    """Return what these runs hold. Without a key and a title, those of the first request are used."""
    untyped, typed = own_turns.untyped(store), messages.by_id(store, (x.id for run in runs for x in run))
    lines = {id_: _typed_line(message.text) for id_, message in typed.items() if message.key not in untyped}
    spoken = [[x for x in run if lines.get(x.id) and not x.shows(Sign.BARE)] for run in runs]
    if not (spoken := list(filter(None, spoken))):
        raise NoRequest(tr("那里面没有你亲手写的请求，做不成技能。", "It holds no request that you typed."))
    return Routine(
        key or spoken[0][0].key,
        title or lines[spoken[0][0].id],
        list(dict.fromkeys(run[0].session for run in spoken)),
        list(dict.fromkeys(lines[run[0].id] for run in spoken)),
        list(dict.fromkeys(lines[x.id] for run in spoken for x in run[1:])),
        [call for run in runs if run for call in _calls(store, run)],
    )


def _calls(store: Store, run: list[Exchange]) -> list[ToolCall]:
    """Return the calls that were made in answer to these exchanges of one conversation."""
    starts = [exchange.said_at for exchange in exchanges.of_session(store, run[0].session_id)]
    spans = [(x.said_at, next((start for start in starts if start > x.said_at), END_OF_TIME)) for x in run]
    made = tool_calls.of_session(store, run[0].session_id)
    return [call for call in made if any(start <= call.called_at < end for start, end in spans)]


def _typed_line(text: str) -> str:
    """Return the first line that the person typed, without what they pasted along. One with a secret is left out."""
    typed = re.search(r"\S.*", own_words.speech_in(text).own)
    line = without_markup(text[slice(*typed.span())]).strip("：: ") if typed else ""
    return "" if MASK in line else line
