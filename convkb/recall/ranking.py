"""Which exchanges a question is about. The index finds candidates by BM25, and the best of them are then read."""

import heapq
import math
import re
from collections import Counter, defaultdict
from collections.abc import Iterable
from typing import NamedTuple

from convkb.recall.passages import CUE, Passage, best_passage
from convkb.recall.question import Question
from convkb.recall.subject import Term
from convkb.store import exchanges, messages, search_index, sessions
from convkb.store.connection import Store
from convkb.store.messages import Message
from convkb.store.search_index import Placed, Scope
from convkb.text.fold import fold
from convkb.text.times import Period, shifted


class Evidence(NamedTuple):
    """Why an exchange may be the one. Each is a share of the question, or of the best candidate's score."""

    exchange: float
    """BM25 over its turn, replies, tool failures and reviewed lines."""
    surroundings: float
    """With the exchanges before and after it: 还是不行 is about what they name."""
    session: float
    timely: float
    unprompted: float
    meaning: float
    said: float = 0
    """In one passage of the person's words."""
    answered: float = 0
    """In that passage together with one of a reply."""
    covered: float = 0
    """The share of the subject's words that it or its neighbours have, however common they are in this history."""
    cue: float = 0
    """1 if a cause, a figure or a link is wanted and the reply's passage has one."""
    fitting: float = 0
    """How far it is the kind of exchange that is wanted: a troubled one, or one that lays something down."""
    early: float = 0
    """If a date is wanted, the share of the candidates that came after it."""
    late: float = 0
    """If the final state is wanted, the share that came before it, times its share of the question."""


WEIGHTS = Evidence(
    exchange=0.14,
    surroundings=0.22,
    session=0.36,
    timely=0.55,
    unprompted=-0.01,
    meaning=0.7,
    said=0.03,
    answered=0.38,
    covered=0.2,
    cue=0.1,
    fitting=0.24,
    early=0.08,
    late=0.4,
)
"""Rounded from a softmax fit on model-labelled questions about real histories and on public recall sets. `late` is
twice the fitted weight, which found a few more answers about how things stand now."""

# So that cost does not grow with the history. A term that is in more messages than this tells little.
_POSTINGS, _ENTRIES_PLACED, _EXCHANGES_READ, _REPLIES_READ, _REVIEWED_LINES = 1500, 700, 30, 3, 3000
_K1, _B, _SESSION_B, _USUAL_LENGTH = 1.0, 0.4, 0.3, 300
_TIMES_COUNTED = {"user": 1.5, "assistant": 1.0, "tool": 0.5, "title": 2.0}
_RAREST = 0.005
"""Added to a term's share of the entries: a word that was said once is more often an accident than the subject."""
_NEIGHBOUR, _REACH = 0.7, 3
_DAYS_TOLD_AFTERWARDS, _VAGUELY = 7, 0.2
_MEANING_IN_ENGLISH = 0.4  # where words are not cut by guesswork, and stemming joins their forms
_CUE_WORTH = 0.15
_IN_THE_END = r"最[后终新]|现在|目前|后来|链接|网址|\b(?:now|finally|end up|latest)\b"
_CAUSE = (
    "原因|根因|根源|问题(?:在|出在|是|找到)|找到问题|是因为|导致|解决[了方办]|修[复好]了|已修复"
    "|root cause|caused by|the fix"
)
WHERE_ONLINE = "链接|网址|地址"
_SIGNS = {WHERE_ONLINE: "https?://", "多少": r"\d ?[元块万千%]|[¥$]\d"}
"""What a question asks for, and how to tell that a passage has it."""


class Match(NamedTuple):
    id: int
    """Of the exchange; or of a message that is in none."""
    session_id: int
    sent_at: str
    score: float
    evidence: Evidence
    terms: frozenset[str]
    """Those that it has itself."""
    terms_around: frozenset[str]
    """With those of its neighbours and its session's title."""
    typed: frozenset[str]
    """Those in the person's own words."""
    closeness: float
    entries: list[Placed]
    """Those that match, best first."""
    said: Passage | None = None
    reply: Passage | None = None


class Ranking(NamedTuple):
    matches: list[Match]
    """The best, read and with their passages."""
    others: list[Match]
    worths: dict[str, float]
    """How much each term tells in this history."""
    absent: frozenset[str]
    """The terms that nobody ever said."""


def rank(store: Store, question: Question, scope: Scope, closeness: dict[int, float]) -> Ranking:
    """Return the exchanges, best first. `closeness` is how near in meaning some index entries are, from 0 to 1."""
    total, lines = search_index.size(store), _reviewed_lines(store, scope)
    worths: dict[str, float] = {}
    held: defaultdict[int, set[str]] = defaultdict(set)
    for term in sorted(question.terms, key=lambda term: bool(term.stands_for)):
        ids, share = _postings(store, term, question.period, scope, total)
        ids += [id_ for line, named in lines.items() if term.text in line for id_ in named]
        worths[term.text] = min(
            term.boost * _idf(share * total + _RAREST * total, total), worths.get(term.stands_for, math.inf)
        )
        for id_ in ids:
            if term.stands_for not in held[id_]:
                held[id_].add(term.text)
    absent = frozenset(worths).difference(*held.values())
    likeliest = heapq.nlargest(_ENTRIES_PLACED, held, key=lambda id_: (sum(map(worths.__getitem__, held[id_])), id_))
    entries = search_index.placed(store, {*likeliest, *closeness})
    entries.sort(key=lambda e: (-sum(map(worths.__getitem__, held[e.id])) - closeness.get(e.id, 0), -e.id))
    found = _best_first(_candidates(store, question, entries, held, worths, closeness))
    read = _read(store, question, found[:_EXCHANGES_READ], {word: worths[word] for word in worths.keys() - absent})
    return Ranking(_best_first(read), found[_EXCHANGES_READ:], worths, absent)


def wants_the_latest(question: Question) -> bool:
    return not question.wants_a_cause and bool(re.search(_IN_THE_END, question.rest))


def _reviewed_lines(store: Store, scope: Scope) -> dict[str, list[int]]:
    lines = defaultdict(list)
    for entry_id, line in search_index.reviewed_lines(store, scope, _REVIEWED_LINES):
        lines[line].append(entry_id)
    return {fold(line): ids for line, ids in lines.items()}


def _postings(store: Store, term: Term, period: Period | None, scope: Scope, total: int) -> tuple[list[int], float]:
    """Return the entries that have the term, and their share of all entries."""
    ids = search_index.postings(store, term.query, scope, _POSTINGS)
    if not ids and term.may_be_a_part:
        ids = [entry.id for entry in search_index.containing(store, [term.text], scope, _POSTINGS) if entry.id]
    if len(ids) < _POSTINGS:
        return ids, len(ids) / (total or 1)
    share = len(ids) / max(len(ids), total - ids[-1] + 1)
    if period:
        start, end = period.stamps
        ids += search_index.postings(store, term.query, scope._replace(start=start, end=end), _POSTINGS)
    return ids, share


def _candidates(
    store: Store,
    question: Question,
    entries: list[Placed],
    held: dict[int, set[str]],
    worths: dict[str, float],
    closeness: dict[int, float],
) -> Iterable[Match]:
    parts: defaultdict[int, list[Placed]] = defaultdict(list)
    for entry in entries:
        if id_ := entry.exchange or entry.message_id:
            parts[id_].append(entry)
    gains = {id_: _gains(own, held, worths) for id_, own in parts.items()}
    around = _with_neighbours(gains, {id_: own[0].previous for id_, own in parts.items()})
    titled = {entry.session_id: held[entry.id] for entry in entries if entry.role == "title"}
    by_session = _session_scores(store, question.terms, entries, held)
    alone, together = (_scaled({id_: sum(own.values()) for id_, own in each.items()}) for each in (gains, around))
    nearest = {id_: max(closeness.get(entry.id, 0) for entry in own) for id_, own in parts.items()}
    floor = min(closeness.values(), default=0)
    meaning = _scaled({id_: max(0, cosine - floor) for id_, cosine in nearest.items()})
    if question.rest.isascii():
        meaning = {id_: _MEANING_IN_ENGLISH * share for id_, share in meaning.items()}
    for id_, own in parts.items():
        session_id, sent_at = own[0].session_id, min(entry.sent_at for entry in own)
        timely = _timeliness(sent_at, question.period) * (_VAGUELY if question.is_period_vague else 1)
        evidence = Evidence(
            alone[id_], together[id_], by_session[session_id], timely, not own[0].exchange, meaning[id_]
        )
        near = frozenset(around[id_]).union(titled.get(session_id, ()))
        has, typed = frozenset(gains[id_]), frozenset().union(*(held[e.id] for e in own if e.role == "user"))
        yield Match(id_, session_id, sent_at, _score(evidence), evidence, has, near, typed, nearest[id_], own)


def _gains(entries: list[Placed], held: dict[int, set[str]], worths: dict[str, float]) -> dict[str, float]:
    counts: defaultdict[str, float] = defaultdict(float)
    for entry in entries:
        count = _TIMES_COUNTED[entry.role] / (1 - _B + _B * entry.length / _USUAL_LENGTH)
        for word in held[entry.id]:
            counts[word] += count
    return {word: worths[word] * count / (count + _K1) for word, count in counts.items()}


def _with_neighbours(
    gains: dict[int, dict[str, float]], previous: dict[int, int | None]
) -> dict[int, dict[str, float]]:
    around = {id_: dict(own) for id_, own in gains.items()}
    for id_ in gains:
        earlier = id_
        for step in range(1, _REACH + 1):
            if (earlier := previous[earlier] or 0) not in gains:
                break
            for one, other in ((id_, earlier), (earlier, id_))[: 1 + (step == 1)]:
                for word, gain in gains[other].items():
                    around[one][word] = max(around[one].get(word, 0), _NEIGHBOUR**step * gain)
    return around


def _session_scores(
    store: Store, terms: list[Term], entries: list[Placed], held: dict[int, set[str]]
) -> dict[int, float]:
    counts: defaultdict[str, Counter[int]] = defaultdict(Counter)
    for entry in entries:
        for word in held[entry.id]:
            counts[word][entry.session_id] += 1 + (entry.role == "title")
    lengths, total = search_index.session_lengths(store, {entry.session_id for entry in entries}), sessions.count(store)
    usual = sum(lengths.values()) / (len(lengths) or 1) or 1
    scores = dict.fromkeys(lengths, 0.0)
    for term in terms:
        worth = term.boost * _idf(len(counts[term.text]), total)
        for id_, count in counts[term.text].items():
            scores[id_] += worth * count / (count + _K1 * (1 - _SESSION_B + _SESSION_B * lengths[id_] / usual))
    return _scaled(scores)


def _read(store: Store, question: Question, found: list[Match], worths: dict[str, float]) -> Iterable[Match]:
    replies = {
        match.id: [e.message_id or 0 for e in match.entries if e.role == "assistant"][:_REPLIES_READ] for match in found
    }
    texts = messages.by_id(store, [*replies, *(id_ for ids in replies.values() for id_ in ids)])
    known = {exchange.id: exchange for exchange in exchanges.by_id(store, replies)}
    whole, subject = sum(worths.values()) or 1, sum(term.distinctness for term in question.terms) or 1
    cue, worths = _cue(question), worths | {CUE: _CUE_WORTH * whole}

    def share(words: Iterable[str]) -> float:
        return sum(worths[word] for word in sorted(words) if word != CUE) / whole

    for match in (match for match in found if match.id in texts):
        turn: Message = texts[match.id]
        said = best_passage(turn, worths) if turn.role == "user" else None
        own = said.words if said else frozenset()
        passages = [best_passage(texts[id_], worths, cue) for id_ in replies[match.id] if id_ in texts]
        reply = max(passages, key=lambda each: share(each.words) + _CUE_WORTH * (CUE in each.words), default=None)
        words = reply.words if reply else frozenset()
        evidence = match.evidence._replace(said=share(own), answered=share(own | words), cue=CUE in words)
        named = {term.stands_for or term.text for term in question.terms if term.text in match.terms_around}
        evidence = evidence._replace(covered=sum(t.distinctness for t in question.terms if t.text in named) / subject)
        if exchange := known.get(match.id):
            fitting = (
                exchange.hurt if question.wants_a_cause else exchange.instructs if question.wants_a_decision else 0
            )
            evidence = evidence._replace(fitting=fitting)
        if question.wants_a_date:
            evidence = evidence._replace(early=sum(m.sent_at > match.sent_at for m in found) / len(found))
        elif wants_the_latest(question):
            earlier = sum(m.sent_at < match.sent_at for m in found) / max(1, len(found) - 1)
            evidence = evidence._replace(late=earlier * share(match.terms & worths.keys()))
        yield match._replace(score=_score(evidence), evidence=evidence, said=said, reply=reply)


def _cue(question: Question) -> re.Pattern[str] | None:
    """Return what the kind of answer that is wanted looks like: 多少个 is answered by a number of 个."""
    if question.wants_a_cause:
        return re.compile(_CAUSE)
    if counted := re.search("(?:多少|几)([个条篇份张台人天页])", question.rest):
        return re.compile(rf"\d ?{counted[1]}")
    return next((re.compile(sign) for asked, sign in _SIGNS.items() if re.search(asked, question.rest)), None)


def _score(evidence: Evidence) -> float:
    return sum(weight * value for weight, value in zip(WEIGHTS, evidence, strict=True))


def _best_first(matches: Iterable[Match]) -> list[Match]:
    return sorted(matches, key=lambda match: (round(match.score, 9), match.sent_at), reverse=True)


def _scaled(scores: dict[int, float]) -> dict[int, float]:
    top = max(scores.values(), default=0) or 1
    return {id_: score / top for id_, score in scores.items()}


def _idf(having: float, total: int) -> float:
    return math.log(1 + (max(total, having) - having + 0.5) / (having + 0.5))


def _timeliness(sent_at: str, period: Period | None) -> float:
    """Return 1 in the period, and half in the days after it, when people still tell of a thing."""
    if not period or sent_at < period.stamps[0]:
        return 0
    return 1 if period.holds(sent_at) else 0.5 * (sent_at < shifted(period.stamps[1], _DAYS_TOLD_AFTERWARDS))
