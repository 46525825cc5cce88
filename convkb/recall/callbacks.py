"""Whether the person has had this problem before, and what fixed it. A wrong reminder is worse than none."""

import heapq
import math
from collections.abc import Iterator
from typing import Any, NamedTuple

from convkb.config.environment import Environment
from convkb.judge import own_words
from convkb.judge.criteria import Criteria
from convkb.judge.evidence import evidence_in
from convkb.kinds import HURTING
from convkb.knowledge import problems
from convkb.knowledge.findings import Quote
from convkb.mining.items import SUSPECTED, occurrences
from convkb.store import episodes, insights
from convkb.store.connection import Store
from convkb.store.insights import KNOWLEDGE, Insight
from convkb.store.word_index import WordIndex, terms_of
from convkb.text import similarity, vocabulary
from convkb.text.fold import fold
from convkb.text.times import shifted, stamp
from convkb.text.words import content_words

_READ = 2000
_KEY_WORDS, _FOUND_A_WORD, _PAINS_OPENED = 12, 40, 5
_JUST_NOW_DAYS = 1 / 24
_ENOUGH_SHARED, _ALIKE = 1.1, 0.4
# On four invented histories, wrong reminders began below 0.2, and for a turn that complains below 0.08.
_CLOSE, _CLOSE_IF_HURTING = 0.25, 0.1


class Callback(NamedTuple):
    id: str
    title: str
    status: str
    problem: Quote
    fix: tuple[Quote, ...]
    """The advice that worked and the words that said so; empty if none is on record."""
    times: int

    def as_json(self) -> dict[str, Any]:
        return self._asdict() | {"problem": self.problem._asdict(), "fix": [quote._asdict() for quote in self.fix]}


def callback(store: Store, env: Environment, text: str, session: str | None = None) -> Callback | None:
    """`session` is the conversation going on, which needs no reminding of itself."""
    text, rules = text[:_READ], Criteria.of(env)
    if own_words.is_own_output(fold(text)) or own_words.runs_convkb(fold(text)):
        return None
    words = set(content_words(text, rules.user_dictionary))
    key_words = heapq.nlargest(_KEY_WORDS, sorted(words), key=vocabulary.weight)
    scored = [*_by_complaint(store, words, key_words), *_by_episode(store, words, key_words)]
    scored = [(score, pain) for score, pain in scored if not session or pain.session != session]
    if not scored:
        return None
    least = _CLOSE_IF_HURTING if evidence_in(text, (), rules).of("pain") >= SUSPECTED else _CLOSE
    close = [(score, pain) for score, pain in scored if score >= least]
    # The complaint that is being made right now may already be in the store.
    just_now = shifted(stamp(env.now), -_JUST_NOW_DAYS)
    found = [
        (score, entry)
        for score, pain in heapq.nlargest(_PAINS_OPENED, close, key=lambda pair: (pair[0], pair[1].said_at))
        if (entry := _told(store, env, pain)) and (entry.fix or entry.problem.sent_at < just_now)
    ]
    # A fix is worth more than a slightly better match.
    return max(found, key=lambda pair: pair[0] * (1.5 if pair[1].fix else 1))[1] if found else None


def _by_complaint(store: Store, words: set[str], key_words: list[str]) -> Iterator[tuple[float, Insight]]:
    """Word by word, so that a rare one reaches back years however common the others are."""
    index = WordIndex(store, "insight_index", _FOUND_A_WORD)
    asked = ([term for kind in HURTING for term in terms_of([word], kind)] for word in key_words)
    ids = {id_ for terms in asked for id_ in index.latest_with(terms)}
    for pain in insights.by_id(store, ids):
        known = set(pain.words.split())
        if (
            pain.kind in HURTING
            and _is_enough(words & known)
            and (alike := similarity.likeness(words, known)) >= _ALIKE
        ):
            yield alike, pain


def _by_episode(store: Store, words: set[str], key_words: list[str]) -> Iterator[tuple[float, Insight]]:
    """People rarely complain twice in the same words, but often in words that came up while it was being solved."""
    index = WordIndex(store, "episode_index", _FOUND_A_WORD)
    ids = {id_ for word in key_words for id_ in index.latest_with(terms_of([word]))}
    length, closeness = math.hypot(*map(vocabulary.weight, words)), {}
    for episode in episodes.by_id(store, ids):
        known = episode.words()
        if _is_enough(shared := words & known.keys()):
            product = sum(vocabulary.weight(word) * known[word] for word in shared)
            closeness[episode] = product / (length * math.hypot(*known.values()))
    for occurrence in occurrences(store, heapq.nlargest(_FOUND_A_WORD, closeness, key=closeness.__getitem__)):
        if occurrence.strength(*HURTING) >= KNOWLEDGE and (pain := problems.complaint_in(occurrence)):
            yield closeness[occurrence.episode], pain


def _is_enough(shared: set[str]) -> bool:
    """Two separate words: one only names a subject, not what went wrong with it."""
    separate = [word for word in shared if not any(word != other and word in other for other in shared)]
    return len(separate) > 1 and similarity.mass(separate) >= _ENOUGH_SHARED


def _told(store: Store, env: Environment, pain: Insight) -> Callback | None:
    episode = next(iter(episodes.by_id(store, [pain.episode_id or 0])), None)
    if episode is None:
        status = "open" if pain.status == "open" else "resolved"
        return Callback(pain.key, pain.quote, status, Quote.of_insight(pain), (), 1)
    life = problems.around(store, episode, env.zone)
    if life is None:
        return None
    [occurrence] = occurrences(store, [episode])
    fix = problems.fix_of(store, occurrence) or life.fix
    if pain.subject:  # 还是不行 would remind nobody of anything
        pain = problems.complaint_in(occurrence) or pain
    return Callback(life.id, life.title, life.status or "open", Quote.of_insight(pain), fix, len(life.sessions))
