"""Which sessions a question is about: BM25 over each session, its best exchange and its best message."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable
from typing import NamedTuple

from convkb.recall.subject import Term
from convkb.store import search_index, sessions
from convkb.store.connection import Store
from convkb.store.search_index import Entry, Scope
from convkb.text.times import Period, shifted

# A term is looked up in this many of its latest messages; one that is in more tells little.
_POSTINGS, _POSTINGS_OF_A_HELPER = 1500, 300
_SESSIONS_RANKED = 60
_K1, _B = 1.0, 0.15
_OWN_WORDS, _ALL_TERMS = 1.05, 0.3
_MESSAGE, _EXCHANGE, _SESSION, _MEANING = 0.15, 0.3, 0.65, 1.8
_MEANING_IN_ENGLISH = 0.5  # where words are not cut by guesswork, and stemming joins their forms
_NEIGHBOURS = ((-1, 0.5), (1, 0.5))
_IN_PERIOD, _SESSION_B = 1.5, 0.3
_SECOND = 0.3
_TITLE_COUNTS = 2
_DAYS_TOLD_AFTERWARDS = 7


class Match(NamedTuple):
    session_id: int
    score: float
    entries: list[Entry]
    """Those that match, best first."""
    terms: frozenset[str]
    """The terms that the session has."""
    in_period: bool
    closeness: float


class Ranking(NamedTuple):
    matches: list[Match]
    session_counts: dict[str, int]
    """For each term, the number of sessions that have it."""


def rank(
    store: Store, terms: list[Term], period: Period | None, scope: Scope, closeness: dict[Entry, float] | None = None
) -> Ranking:
    """`closeness` is how near in meaning some messages are to the question, from 0 to 1."""
    postings = {term: _postings(store, term, period, scope) for term in terms}
    entry_scores, exchange_scores = _entry_scores(store, postings)
    by_session: defaultdict[int, list[Entry]] = defaultdict(list)
    for entry in entry_scores.keys() | (closeness or {}).keys():
        by_session[entry.session_id].append(entry)
    counts = {term: _session_counts(entries) for term, entries in postings.items()}
    near = closeness or {}
    parts = [_best_of_each(by_session, scores) for scores in (entry_scores, exchange_scores, near)]
    timeliness = _timeliness(by_session, period)
    shortlist = _shortlist(parts[1], parts[2], timeliness)
    parts.append(_session_scores(store, counts, shortlist))
    nearest, floor = parts[2], min(near.values(), default=0)
    parts[2] = {id_: _meaning([near.get(entry, 0) - floor for entry in by_session[id_]]) for id_ in shortlist}
    meaning = _MEANING_IN_ENGLISH if terms and all(term.text.isascii() for term in terms) else _MEANING
    weights = (_MESSAGE, _EXCHANGE, meaning if near else 0, _SESSION)
    tops = [max(part.values(), default=0) or 1 for part in parts]
    matches = []
    for id_ in shortlist:
        score = sum(weight * part[id_] / top for weight, part, top in zip(weights, parts, tops, strict=True)) / sum(
            weights
        )
        entries = sorted(by_session[id_], key=lambda e: (-entry_scores.get(e, 0) / tops[0] - near.get(e, 0), e.sent_at))
        found = frozenset(term.text for term in terms if id_ in counts[term])
        matches.append(
            Match(
                id_,
                score * (1 + _IN_PERIOD * timeliness[id_]) + 0.2 * timeliness[id_],
                entries,
                found,
                timeliness[id_] == 1,
                nearest[id_],
            )
        )
    matches.sort(key=lambda match: (match.score, match.entries[0].sent_at), reverse=True)
    return Ranking(matches, {term.text: len(counts[term]) for term in terms})


def _postings(store: Store, term: Term, period: Period | None, scope: Scope) -> list[Entry]:
    limit = _POSTINGS if term.boost >= 0.5 else _POSTINGS_OF_A_HELPER
    entries = search_index.latest(store, term.query, scope, limit)
    if len(entries) < limit:
        return entries
    if term.boost < 0.5:
        return []
    if period:
        start, end = period.stamps
        entries += search_index.latest(store, term.query, scope._replace(start=start, end=end), limit)
    return list(dict.fromkeys(entries))


def _session_counts(entries: list[Entry]) -> Counter[int]:
    titles = [entry for entry in entries if entry.role == "title"]
    return Counter([entry.session_id for entry in entries + titles * (_TITLE_COUNTS - 1)])


def _best_of_each(session_ids: Iterable[int], scores: dict[Entry, float]) -> dict[int, float]:
    best = dict.fromkeys(session_ids, 0.0)
    for entry, score in scores.items():
        if score > best[entry.session_id]:
            best[entry.session_id] = score
    return best


def _entry_scores(store: Store, postings: dict[Term, list[Entry]]) -> tuple[dict[Entry, float], dict[Entry, float]]:
    """Of each message, and of each together with its neighbours: a question and its answer share the words."""
    total = search_index.size(store)
    lengths = [entry.length for entries in postings.values() for entry in entries]
    usual = sum(lengths) / (len(lengths) or 1) or 1
    boosts = [term.boost for term in postings]
    # By the entry's id and the term's number, which hash much faster than the rows.
    gains: defaultdict[int, dict[int, float]] = defaultdict(dict)
    for number, entries in enumerate(postings.values()):
        searched = total - entries[-1].id + 1 if len(entries) >= _POSTINGS else total
        worth = boosts[number] * _idf(len(entries), searched) * (_K1 + 1)
        for entry in entries:
            gains[entry.id][number] = (
                (_OWN_WORDS if entry.role == "user" else 1) * worth / (1 + _K1 * (1 - _B + _B * entry.length / usual))
            )
    by_id = {entry.id: entry for entries in postings.values() for entry in entries}
    exchanges = {}
    for id_, entry in by_id.items():
        together = dict(gains[id_])
        for step, share in _NEIGHBOURS:
            if (neighbour := by_id.get(id_ + step)) and neighbour.session_id == entry.session_id:
                for number, value in gains[id_ + step].items():
                    together[number] = max(together.get(number, 0), share * value)
        exchanges[entry] = sum(together.values()) * sum(map(boosts.__getitem__, together)) ** _ALL_TERMS
    return {entry: sum(gains[id_].values()) for id_, entry in by_id.items()}, exchanges


def _shortlist(by_words: dict[int, float], by_meaning: dict[int, float], timeliness: dict[int, float]) -> list[int]:
    top = max(by_words.values(), default=0) or 1
    promise = {
        id_: (score / top + by_meaning[id_]) * (1 + _IN_PERIOD * timeliness[id_]) for id_, score in by_words.items()
    }
    return sorted(promise, key=lambda id_: (-promise[id_], -id_))[:_SESSIONS_RANKED]


def _session_scores(store: Store, counts: dict[Term, Counter[int]], shortlist: list[int]) -> dict[int, float]:
    lengths, total = search_index.session_lengths(store, shortlist), sessions.count(store)
    usual = sum(lengths.values()) / (len(lengths) or 1) or 1
    scores = dict.fromkeys(shortlist, 0.0)
    for term, by_session in counts.items():
        worth = term.boost * _idf(len(by_session), total) * (_K1 + 1)
        for id_ in by_session.keys() & scores.keys():
            scores[id_] += (
                worth * by_session[id_] / (by_session[id_] + _K1 * (1 - _SESSION_B + _SESSION_B * lengths[id_] / usual))
            )
    return scores


def _meaning(closeness: list[float]) -> float:
    """A session's nearest message, and a little for the next."""
    first, second = sorted([0, 0, *closeness], reverse=True)[:2]
    return first + _SECOND * second


def _idf(having: int, total: int) -> float:
    return math.log(1 + (max(total, having) - having + 0.5) / (having + 0.5))


def _timeliness(by_session: dict[int, list[Entry]], period: Period | None) -> dict[int, float]:
    """1 for a session in the period, and half for one in the days after it, when people still tell of a thing."""
    if not period:
        return dict.fromkeys(by_session, 0.0)
    start, end = period.stamps
    afterwards = shifted(end, _DAYS_TOLD_AFTERWARDS)
    return {
        id_: max(1.0 if start <= e.sent_at < end else 0.5 if end <= e.sent_at < afterwards else 0.0 for e in entries)
        for id_, entries in by_session.items()
    }
