"""Whether the person has had this trouble before, and what fixed it. A wrong reminder is worse than none."""

import heapq
import math
from collections.abc import Iterator
from typing import Any, NamedTuple

from convkb.config.environment import Environment
from convkb.judge import own_words
from convkb.judge.complaints import SUSPECTED
from convkb.judge.criteria import Criteria
from convkb.judge.evidence import evidence_in
from convkb.kinds import Basis, Sort
from convkb.knowledge import statements, troubles
from convkb.knowledge.findings import Quote, status_json
from convkb.store import exchanges, items
from convkb.store.connection import Store
from convkb.store.word_index import WordIndex, terms_of
from convkb.text import similarity, vocabulary
from convkb.text.fold import fold
from convkb.text.times import shifted, stamp
from convkb.text.words import content_words

_READ = 2000
_KEY_WORDS, _FOUND_A_WORD, _OPENED, _TITLES_READ = 12, 40, 5, 500
_JUST_NOW_DAYS = 1 / 24
_ENOUGH_SHARED = 1.1
# On four invented histories, wrong reminders began below 0.2, and for a turn that complains below 0.08.
_CLOSE, _CLOSE_IF_HURTING = 0.25, 0.12


class Callback(NamedTuple):
    id: str
    title: str
    status: str
    basis: str
    problem: Quote
    fix: tuple[Quote, ...]
    """The advice that worked and the words that said so. A guessed one is left out, as it would instruct."""
    times: int

    def as_json(self) -> dict[str, Any]:
        quoted = {"problem": self.problem._asdict(), "fix": [quote._asdict() for quote in self.fix]}
        return self._asdict() | quoted | status_json(self.status)


def callback(store: Store, env: Environment, text: str, session: str | None = None) -> Callback | None:
    """Return the earlier trouble that a prompt speaks of.

    `session` is the conversation going on, which needs no reminding of what was said in it today.
    """
    text, criteria = text[:_READ], Criteria.of(env)
    if own_words.is_own_output(fold(text)) or own_words.runs_convkb(fold(text)):
        return None
    words = set(content_words(text, criteria.user_dictionary))
    if not (scored := [*_by_exchange(store, words), *_by_title(store, words)]):
        return None
    least = _CLOSE_IF_HURTING if evidence_in(text, (), criteria).of("pain") >= SUSPECTED else _CLOSE
    closeness = {id_: score for score, id_ in sorted(scored) if score >= least}
    # The complaint that is being made right now may already be in the store.
    just_now, today = shifted(stamp(env.now), -_JUST_NOW_DAYS), shifted(stamp(env.now), -0.5)
    earlier = [x for x in exchanges.by_id(store, closeness) if x.session != session or x.said_at < today]
    found = []
    for exchange in heapq.nlargest(_OPENED, earlier, key=lambda x: (closeness[x.id], x.said_at)):
        if (trouble := troubles.around(store, [exchange.id], env.now)) and (trouble.fix or exchange.said_at < just_now):
            complaint = next(
                (quote for quote in trouble.quotes if quote.session == exchange.session), trouble.quotes[0]
            )
            fix = () if trouble.basis == Basis.GUESS else trouble.fix
            title = statements.vouched(store, items.holding(store, [exchange.id], [Sort.TROUBLE])[0]).wording
            told = Callback(trouble.id, title, trouble.status or "", trouble.basis, complaint, fix, trouble.frequency)
            # A fix is worth more than a slightly better match.
            found.append((closeness[exchange.id] * (1.5 if trouble.fix else 1), told))
    return max(found, key=lambda pair: pair[0])[1] if found else None


def _by_exchange(store: Store, words: set[str]) -> Iterator[tuple[float, int]]:
    """Word by word, so that a rare one reaches back years however common the others are."""
    index, key_words = WordIndex(store, "trouble_index", _FOUND_A_WORD), sorted(words)
    key_words = heapq.nlargest(_KEY_WORDS, key_words, key=vocabulary.weight)
    length = math.hypot(*map(vocabulary.weight, words))
    for known in exchanges.at_places(store, {at for word in key_words for at in index.latest_with(terms_of([word]))}):
        if _is_enough(shared := words & known.vector.keys()):
            yield sum(vocabulary.weight(word) * known.vector[word] for word in shared) / length, known.id


def _by_title(store: Store, words: set[str]) -> Iterator[tuple[float, int]]:
    """Yield reviewed troubles by their titles, since a review also finds some in exchanges that seemed calm."""
    for wording, first in items.checked_titles(store, _TITLES_READ):
        title = fold(wording)
        if _is_enough(shared := {word for word in words if word in title}):
            yield similarity.likeness(words, shared.union(content_words(title))), first


def _is_enough(shared: set[str]) -> bool:
    """Two separate words: one only names a subject, not what went wrong with it."""
    separate = [word for word in shared if not any(word != other and word in other for other in shared)]
    return len(separate) > 1 and similarity.mass(separate) >= _ENOUGH_SHARED
