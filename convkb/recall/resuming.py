"""Picking work up again: X 做到哪了, 继续做 X, 我手上有哪些事, and where its files are."""

import os
import re
from collections.abc import Iterator
from datetime import datetime
from itertools import islice

from convkb.config.environment import Environment
from convkb.kinds import Basis, Sort
from convkb.knowledge import cards, files
from convkb.knowledge.cards import Card
from convkb.knowledge.files import File
from convkb.knowledge.findings import Finding, Quote
from convkb.language import tr
from convkb.recall.question import subject_to_resume
from convkb.recall.show import finding_of
from convkb.recall.subject import Term, terms_in
from convkb.store import exchanges, items, messages, search_index, sessions, turns
from convkb.store.connection import Store
from convkb.store.exchanges import Exchange
from convkb.store.search_index import Scope
from convkb.text.display import in_quotes, one_line, when
from convkb.text.fold import fold
from convkb.text.times import shifted, stamp

_WORK_READ, _MENTIONS_READ, _SESSIONS_READ, _MOST_CARDS, _MOST_FILES = 500, 100, 2000, 4, 6
_LONGEST_READ, _LONGEST_SENTENCE = 2000, 200
_NAMED = 0.75
"""The share of a subject's words that the name of a piece of work or of a file must hold."""
_DISTINCTIVE = 0.9
"""How distinct a subject must be in all before a mere mention of it is worth telling an assistant."""
_JUST_NOW_DAYS, _SAME_SITTING_DAYS = 1 / 144, 0.5


def cards_on(store: Store, terms: list[Term], scope: Scope, now: datetime) -> list[Card]:
    """Return the cards of the work that a subject names, and after them what was said of it since, unreviewed."""
    # The request to pick the work up may be in the store already, and is no news of the work.
    terms, just_now = _subject(store, terms), shifted(stamp(now), -_JUST_NOW_DAYS)
    mentions = [x for x in _mentions(store, terms, scope) if x.said_at < just_now or not subject_to_resume(x.quote)]
    known = _reviewed_work(store)
    if scope.project:
        allowed = sessions.in_project(store, scope.project)
        known = [item for item in known if not allowed.isdisjoint(item.sessions)]
    named = [item for item in known if _is_named(terms, f"{item.project} {item.wording} {item.place}")]
    named = known if scope.project and not terms else named
    spoken_of = {exchange.id for exchange in mentions}
    pieces = named or [item for item in known if any(exchange.id in spoken_of for exchange in item.said)]
    pieces.sort(key=lambda item: (item.kind == "todo", not item.is_open))
    found = cards.cards_of(store, pieces[:_MOST_CARDS])
    since = max((item.said[-1].said_at for item in pieces if item.kind == "work"), default="")
    later = [x for x in cards.with_following(store, mentions) if not since or (x.awaits and x.said_at > since)]
    return [*found, cards.card_of(store, None, later)] if later else found


def names_work(store: Store, terms: list[Term]) -> bool:
    """Return whether the subject is the name of a piece of work, and of no todo, which has an answer of its own."""
    subject = _subject(store, terms)
    return {item.kind for item in _reviewed_work(store) if _is_named(subject, item.wording)} == {"work"}


def _reviewed_work(store: Store) -> list[items.Item]:
    return [item for item in items.of_sorts(store, [Sort.WORK], limit=_WORK_READ) if item.basis != Basis.GUESS]


def to_resume(store: Store, now: datetime, prompt: str, session: str | None = None) -> list[Card]:
    """Return the vouched cards for a prompt such as 继续做 X, unless `session` has been at that work just now."""
    terms = _subject(store, terms_in(subject_to_resume(prompt)))
    found = cards_on(store, terms, Scope(), now) if terms else []
    today = shifted(stamp(now), -_SAME_SITTING_DAYS)
    if not found or any(x.session == session and x.said_at >= today for card in found for x in card.said):
        return []
    is_by_name = found[0].work and _is_named(terms, f"{found[0].work.project} {found[0].work.wording}")
    is_distinctive = sum(term.distinctness for term in terms) >= _DISTINCTIVE
    return [cards.vouched(store, card) for card in found] if is_by_name or is_distinctive else []


def progress(store: Store, terms: list[Term], scope: Scope, now: datetime) -> tuple[str, list[Finding]]:
    """Return where a subject stands. Without one, it is the latest conversation in the scope."""
    found = cards_on(store, terms, scope, now)
    if not found:
        return "", []
    moment = when(max(card.said[-1].said_at for card in found), now)
    conclusion = tr(f"最后一次是 {moment}。", f"Last worked on at {moment}.")
    if found[0].work:
        conclusion = f"{one_line(found[0].work.wording).rstrip('。.')}{tr('。', '. ')}{conclusion}"
    related = {item.key: item for card in found for item in (*card.troubles, *card.decisions)}
    told = [cards.finding(store, card, now) for card in found]
    return conclusion, told + [finding_of(store, item, now) for item in related.values()]


def files_on(
    store: Store, env: Environment, scope: Scope, terms: list[Term], is_a_file: bool
) -> tuple[str, list[Finding]]:
    """Return the files that are named after a subject, or else were made in talk of it, the newest first."""
    opening = ""
    if terms := _subject(store, terms):
        mentions, naming = (
            _mentions(store, terms, scope),
            search_index.postings(store, _query(terms), scope, _MENTIONS_READ),
        )
        talk = [exchange.id for exchange in cards.with_following(store, mentions)]
        made = files.made_after(store, {*turns.prompts_behind(store, naming), *talk})
        found = [file for file in made if _is_named(terms, file.name)]
        if not found and is_a_file:
            opening = tr("没有名字对得上的文件，这些是聊到它时做的。", "No name fits; these were made in talk of it. ")
            was_asked_for = any(file.is_document and file.turn.prompt.id == x.id for file in made for x in mentions)
            found = [file for file in made if _is_named(terms, file.description)]
            found = found or [file for file in made if was_asked_for and file.turn.prompt.id in talk]
    else:
        latest = islice(_conversations(store, scope), _MOST_FILES if is_a_file else 0)
        found = files.made_after(store, (exchange.id for said in latest for exchange in said))
    conclusion = opening + tr("最新的是 {}。", "The newest is {}.").format(found[0].name) if found else ""
    return conclusion, [_located(store, env, file) for file in found[:_MOST_FILES]]


def _located(store: Store, env: Environment, file: File) -> Finding:
    prompt = file.turn.prompt
    session = sessions.by_id(store, [prompt.session_id])[prompt.session_id]
    path = str(env.user_home / file.path[2:]) if file.path.startswith("~/") else file.path
    whole = path if re.match(r"[\\/]|[A-Za-z]:", path) else os.path.join(session.cwd or "", path)
    # A transcript must not make this machine connect to a network share, so only a local path is looked at.
    if not re.match(r"/\w|[A-Za-z]:[\\/]", whole):
        state = tr("没查还在不在", "not looked for")
    elif os.path.exists(whole):
        path, state = whole, tr("还在", "still there")
    elif path != whole:
        state = tr("只知道名字，在 {} 里没找到", "only its name is known, and it is not in {}").format(session.cwd)
    else:
        state = tr("这台电脑上找不到了", "not found on this computer")
    made = tr("{} 在对话{}里做的", "made at {} in {}").format(when(prompt.sent_at, env.now), in_quotes(session.title))
    remark = tr("；", "; ").join((path, state, made))
    return Finding(prompt.key, "session", file.name, None, [session.session], [Quote.of_message(prompt)], remark)


def _subject(store: Store, terms: list[Term]) -> list[Term]:
    """Return the terms that say what it is. Two characters that may be no word count only if they were ever said."""
    distinct = (term for term in terms if term.distinctness and len(term.text) > 1)
    return [term for term in distinct if not term.is_guessed or search_index.postings(store, term.query, Scope(), 1)]


def _is_named(terms: list[Term], name: str) -> bool:
    folded = fold(name)
    return bool(terms) and sum(term.text in folded for term in terms) >= _NAMED * len(terms)


def _query(terms: list[Term]) -> str:
    return " AND ".join(f"({term.query})" for term in terms)


def _mentions(store: Store, terms: list[Term], scope: Scope) -> list[Exchange]:
    """Return the person's turns that name the subject, or with no subject, those of the last conversation."""
    if not terms:
        return next(_conversations(store, scope), [])
    # A reply does not count, as it may list every project. In a long text the words must stand together.
    entries = search_index.latest(store, _query(terms), scope._replace(role="user"), _MENTIONS_READ)
    said = messages.by_id(store, (entry.message_id or 0 for entry in entries)).values()
    sentences = ((each.id, text) for each in said for text in re.split(r"[\n。；]|\. ", each.text[:_LONGEST_READ]))
    return exchanges.by_id(store, {id_ for id_, text in sentences if _is_named(terms, text[:_LONGEST_SENTENCE])})


def _conversations(store: Store, scope: Scope) -> Iterator[list[Exchange]]:
    """Yield each conversation's exchanges within the scope, the latest conversation first."""
    allowed = sessions.in_project(store, scope.project) if scope.project else None
    for each in sessions.latest(store, _SESSIONS_READ):
        if (
            (allowed is None or each.session in allowed)
            and each.started_at < scope.end
            and each.ended_at >= scope.start
        ):
            said = exchanges.of_session(store, each.id)
            yield from filter(None, [[x for x in said if x.episode and scope.start <= x.said_at < scope.end]])
