"""Splitting a session into stretches on one subject, and saying what each is about."""

import math
from collections import defaultdict
from functools import lru_cache

from convkb.mining.turns import Turn
from convkb.store.episodes import NewEpisode
from convkb.text import lexicon, similarity, vocabulary
from convkb.text.display import one_line
from convkb.text.times import days_between
from convkb.text.words import content_words

# Bounds the work that a new turn in a long session causes.
_MOST_TURNS = 30
_WORDS_KEPT = 48
# The first reply counts most: people describe one trouble in ever new words, and the assistant names it the same way.
# On the stories in fixtures/ that raised the average precision of pairs from 0.82 to 0.93.
_TITLE, _FIRST_TURN, _FIRST_REPLY, _LATER_TURN, _LATER_REPLY = 0.5, 1.0, 2.0, 0.6, 0.7
_SATURATED, _FIRST_REPLY_READ, _REPLIES_READ = 6, 200, 4


def split(turns: list[Turn]) -> list[list[Turn]]:
    """Looks only backwards, so the result does not depend on how much of the session had arrived."""
    episodes: list[list[Turn]] = []
    seen: set[str] = set()
    for turn in turns:
        if not episodes or _opens_another(turn, episodes[-1], seen):
            episodes.append([])
            seen = set()
        episodes[-1].append(turn)
        seen.update(turn.words, turn.reply_words if len(episodes[-1]) <= _REPLIES_READ else ())
    return episodes


def describe(turns: list[Turn], session_title: str | None, hurts: bool) -> NewEpisode | None:
    """None when the person said nothing of their own, as when they only asked for a report."""
    spoken = [turn for turn in turns if turn.own.strip() or turn.evidence.speech.error]
    if not spoken:
        return None
    counts: defaultdict[str, float] = defaultdict(float)
    parts = [(_TITLE, content_words(session_title or "", turns[0].rules.user_dictionary))]
    parts += ((_FIRST_TURN, spoken[0].words), (_FIRST_REPLY, spoken[0].words_of_replies(_FIRST_REPLY_READ)))
    parts += ((_LATER_TURN, turn.words) for turn in spoken[1:])
    parts += ((_LATER_REPLY, turn.reply_words) for turn in spoken[1:_REPLIES_READ])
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
    telling = next((turn for turn in spoken if similarity.mass(set(turn.words)) >= 1), spoken[0])
    opening = one_line(telling.message.text, 200)
    first, last = turns[0].message, (turns[-1].replies or [turns[-1].message])[-1]
    title = session_title or one_line(opening, 30)
    return NewEpisode(first.key, first.sent_at, last.sent_at, title, opening, hurts, words)


@lru_cache(maxsize=1 << 16)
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
    own = set(turn.words)
    if hours < 3 and similarity.mass(own & seen) >= 0.8 and not turn.shows("shift"):
        return False
    if similarity.mass(own) < 1:
        return False  # 继续, 还是不行
    exchange = own.union(turn.reply_words)
    shared = similarity.coverage(exchange, seen)
    if hours >= 3:
        return hours >= 10 or shared < 0.3
    # People follow up in quite other words, so only a long exchange is trusted to be on something else.
    return shared < 0.2 and (
        turn.shows("shift") or (similarity.mass(own) >= 3 and similarity.mass(exchange) >= 9 and shared < 0.05)
    )
