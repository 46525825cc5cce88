"""Splitting a session into stretches on one subject, and saying what each is about."""

import math
from collections import defaultdict
from functools import lru_cache

from convkb.judge import complaints
from convkb.judge.titles import title_of
from convkb.judge.turns import Turn
from convkb.kinds import KNOWLEDGE
from convkb.store.episodes import NewEpisode
from convkb.text import lexicon, similarity, vocabulary
from convkb.text.times import days_between
from convkb.text.words import content_words

# Bounds the work that a new turn in a long session causes.
_MOST_TURNS = 30
_WORDS_KEPT = 48
# The first reply counts most: people describe one trouble in ever new words, and the assistant names it the same way.
# On the stories in fixtures/ that counted for more than any other weight.
_TITLE, _FIRST_TURN, _FIRST_REPLY, _LATER_TURN, _LATER_REPLY = 0.5, 1.0, 2.0, 0.85, 1.3
_SATURATED, _FIRST_REPLY_READ, _REPLIES_READ = 6, 200, 4
_A_PAUSE_HOURS, _A_NIGHT_HOURS = 3, 10
_SHARED_AFTER_A_PAUSE, _SHARED_AT_ONCE = 0.3, 0.1
"""The share of a turn's words that the episode must have had for it to go on."""
_AN_ORDER, _AN_ORDER_AMID_TROUBLE, _A_NEW_SUBJECT = 1.5, 2.5, 3
"""The weight of words from which a turn can open another episode."""


def split(turns: list[Turn]) -> list[list[Turn]]:
    """Split turns into episodes.

    It looks only backwards, so that the result does not depend on how much of the session had arrived.
    """
    episodes: list[list[Turn]] = []
    seen: set[str] = set()
    for turn in turns:
        if not episodes or _opens_another(turn, episodes[-1], seen):
            episodes.append([])
            seen = set()
        episodes[-1].append(turn)
        seen.update(turn.words, turn.reply_words if len(episodes[-1]) <= _REPLIES_READ else ())
    return episodes


def describe(turns: list[Turn], session_title: str | None, hurts: bool, wants: str) -> NewEpisode | None:
    """Return an episode's title and words, or None when the person said nothing of their own."""
    spoken = [turn for turn in turns if turn.own.strip() or turn.speech.error]
    if not spoken:
        return None
    counts: defaultdict[str, float] = defaultdict(float)
    # An episode that ran into trouble is about the trouble, not about the request that it began with.
    key = next(
        (turn for turn in spoken if complaints.complains(turn) and complaints.names_something(turn.words)), spoken[0]
    )
    others = [turn for turn in spoken if turn is not key]
    parts = [(_TITLE, content_words(session_title or "", key.criteria.user_dictionary))]
    parts += ((_FIRST_TURN, key.words), (_FIRST_REPLY, key.words_of_replies(_FIRST_REPLY_READ)))
    parts += ((_LATER_TURN, turn.words) for turn in others)
    parts += ((_LATER_REPLY, turn.reply_words) for turn in others[: _REPLIES_READ - 1])
    for share, said in parts:
        for word in dict.fromkeys(said):
            counts[word] += share
    strength = {
        word: _worth(word) * (count if count < _SATURATED else _SATURATED) ** 0.75 for word, count in counts.items()
    }
    words = {
        word: round(strength[word], 2)
        for word in sorted(strength, key=strength.__getitem__, reverse=True)[:_WORDS_KEPT]
    }
    naming = next((turn for turn in spoken if similarity.mass(set(turn.words)) >= 1), spoken[0])
    first, last = turns[0].message, (turns[-1].replies or [turns[-1].message])[-1]
    refers_back = hurts and any(turn.shows("known") for turn in spoken[:3])
    title = session_title or title_of(naming) or next(filter(None, map(title_of, spoken)), "")
    opening, opens = spoken[0].quote, turns[0].opens_a_sitting
    return NewEpisode(first.key, first.sent_at, last.sent_at, title, opening, hurts, refers_back, wants, opens, words)


@lru_cache(maxsize=100_000)
def _worth(word: str) -> float:
    weight = vocabulary.weight(word)
    return 3 * weight if len(word) == 1 else math.sqrt(weight) if lexicon.look_up(word) else weight


def _opens_another(turn: Turn, episode: list[Turn], seen: set[str]) -> bool:
    last = (episode[-1].replies or [episode[-1].message])[-1]
    hours = days_between(last.sent_at, turn.message.sent_at) * 24
    if hours <= 0:
        return False  # episodes are told apart by time
    if len(episode) >= _MOST_TURNS:
        return True
    if not complaints.names_something(turn.words):
        return False  # 继续, 还是不行
    if hours >= _A_NIGHT_HOURS:
        return True
    if hours < _A_PAUSE_HOURS and complaints.shares_a_subject(turn.words, seen):
        return False
    shared = similarity.coverage({*turn.words, *turn.reply_words}, seen)
    if hours >= _A_PAUSE_HOURS or turn.shows("shift"):
        return shared < _SHARED_AFTER_A_PAUSE
    if shared >= _SHARED_AT_ONCE or complaints.is_relieved(turn):
        return False
    weight = similarity.mass(set(turn.words))
    if complaints.complains(episode[-1]):
        # People go on about a trouble in quite other words; only a fresh order leaves it.
        return turn.is_order and not complaints.complains(turn) and weight >= _AN_ORDER_AMID_TROUBLE
    if complaints.complains(turn):
        # A complaint straight after the work is about the work, unless it is an old trouble of its own.
        return (
            complaints.complaint_before(turn) is None
            and (len(episode) > 1 or turn.shows("again"))
            and "你" not in turn.own
        )
    return weight >= (_AN_ORDER if turn.is_order else _A_NEW_SUBJECT) and not _is_about_the_work(turn)


def _is_about_the_work(turn: Turn) -> bool:
    return any(turn.evidence.of(kind) >= KNOWLEDGE for kind in ("preference", "remember", "lesson"))
