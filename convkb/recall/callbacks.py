"""Whether the person has had this problem before, and what fixed it. A wrong reminder is worse than none."""

import heapq
from typing import Any, NamedTuple

from convkb.config.environment import Environment
from convkb.config.settings import read_own
from convkb.mining import speech
from convkb.mining.items import occurrences
from convkb.mining.kinds import HURTING
from convkb.recall import problems
from convkb.recall.answer import Quote
from convkb.store import episodes, insight_updates, insights
from convkb.store.connection import Store
from convkb.store.insights import Insight
from convkb.text import similarity, vocabulary
from convkb.text.fold import fold
from convkb.text.times import shifted, stamp
from convkb.text.tokens import any_word
from convkb.text.words import content_words

_READ = 2000
_KEY_WORDS, _PAINS_A_WORD, _PAINS_OPENED = 12, 40, 5
_NO_ID_IS_HIGHER = 2**62
_JUST_NOW_DAYS = 1 / 24
_ENOUGH_SHARED, _ALIKE = 1.1, 0.4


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
    if speech.is_own_output(folded := fold(text[:_READ])) or speech.runs_convkb(folded):
        return None
    words = set(content_words(text[:_READ], read_own(env.user_dictionary)))
    scored = (
        (_likeness(words, pain), pain) for pain in _pains_with(store, words) if pain.session != session or not session
    )
    best = heapq.nlargest(_PAINS_OPENED, (pair for pair in scored if pair[0]), key=lambda p: (p[0], p[1].said_at))
    found = [entry for _, pain in best if (entry := _told(store, env, pain))]
    # The complaint that is being made right now may already be in the store.
    just_now = shifted(stamp(env.now), -_JUST_NOW_DAYS)
    earlier = (entry for entry in found if entry.problem.sent_at < just_now)
    return next((entry for entry in found if entry.fix), None) or next(earlier, None)


def _pains_with(store: Store, words: set[str]) -> list[Insight]:
    """Word by word, so that a rare one reaches back years however common the others are."""
    ids: set[int] = set()
    for word in heapq.nlargest(_KEY_WORDS, sorted(words), key=vocabulary.weight):
        query = " OR ".join(any_word([word], kind) for kind in HURTING)
        ids.update(insight_updates.latest_with(store, query, _NO_ID_IS_HIGHER, _PAINS_A_WORD))
    return [pain for pain in insights.by_id(store, ids) if pain.kind in HURTING]


def _likeness(words: set[str], pain: Insight) -> float:
    """0 unless they share two separate words: one only names a subject, not what went wrong with it."""
    known = set(pain.words.split())
    shared = words & known
    separate = [word for word in shared if not any(word != other and word in other for other in shared)]
    likeness = similarity.likeness(words, known)
    return likeness if len(separate) > 1 and similarity.mass(separate) >= _ENOUGH_SHARED and likeness >= _ALIKE else 0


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
