"""Turning the turns of a stretch into rows of exchanges."""

import json
from collections.abc import Iterator

from convkb.judge import complaints, withdrawals
from convkb.judge.closings import faults_in
from convkb.judge.turns import Turn
from convkb.kinds import HURTING, KNOWLEDGE, Sign
from convkb.store.exchanges import NewExchange
from convkb.store.insights import NewInsight
from convkb.text import similarity, vocabulary
from convkb.text.words import content_words

TROUBLED = 0.5
"""The chance from which an exchange is grouped with others. These values come from training/exchange_models.py."""
_TROUBLED_IF_COMPLAINING = 0.3
_BRIEF_TURNS = 8
_REPLY_SHARE, _FIRST_REPLY_READ, _LAST_REPLY_READ, _WORDS_KEPT = 0.6, 200, 300, 60
_FIX_REACH = 3
"""A fix ends only the complaints of this many turns before it: in a long chat, earlier ones are other troubles."""


def exchanges_in(episode: list[Turn], key: str | None, insights: dict[int, list[NewInsight]]) -> list[NewExchange]:
    turns = [turn for turn in episode if turn.is_exchange]
    found = [_exchange(turn, key, insights[turn.message.id], len(episode) <= _BRIEF_TURNS) for turn in turns]
    unfixed: list[int] = []
    for place, (turn, exchange) in enumerate(zip(turns, found, strict=True)):
        complains = exchange.words is not None or exchange.pain >= complaints.KEPT
        words = {word for earlier in unfixed for word in turns[earlier].words}
        if Sign.RELIEF in exchange.signs and complaints.ends(turn, words):
            is_over = not complaints.hurts_after_fix(turn)
            for earlier in [*(p for p in unfixed if place - p <= _FIX_REACH or len(turns) <= _BRIEF_TURNS), place]:
                if earlier < place or is_over:
                    found[earlier] = found[earlier]._replace(fixed_by=exchange.id)
            unfixed = [] if is_over else [place]
        elif complains:
            unfixed.append(place)
    return found


def _exchange(turn: Turn, episode: str | None, insights: list[NewInsight], is_brief: bool) -> NewExchange:
    hurt, message = turn.hurt, turn.message
    complaint = max((i for i in insights if i.kind in HURTING), key=lambda i: i.confidence, default=None)
    pain = complaint.confidence if complaint else 0
    is_relief = any(i.kind == "resolved" and i.confidence >= KNOWLEDGE for i in insights)
    is_troubled = hurt >= (_TROUBLED_IF_COMPLAINING if pain >= KNOWLEDGE else TROUBLED)
    is_troubled &= "pain" not in turn.criteria.disabled_kinds and not (is_relief and pain < KNOWLEDGE)
    quote = complaint.quote if complaint and pain >= KNOWLEDGE else turn.quote
    return NewExchange(
        message.id,
        episode,
        turn.previous.message.id if turn.previous else None,
        message.sent_at,
        (turn.replies or [message])[-1].sent_at,
        len(turn.replies),
        turn.answers[-1].id if turn.answers else None,
        quote,
        "\n".join(faults_in(turn.answers[-1].text)) if is_troubled and turn.answers else "",
        round(hurt, 2),
        pain,
        round(turn.instructs, 2),
        " ".join(_signs(turn, is_relief, is_brief)),
        None,
        json.dumps(_words(turn), ensure_ascii=False, separators=(",", ":")) if is_troubled else None,
    )


def _signs(turn: Turn, is_relief: bool, is_brief: bool) -> Iterator[Sign]:
    shown = {
        Sign.BARE: similarity.mass(set(turn.words)) < 1,
        Sign.SHIFT: turn.shows("shift"),
        Sign.STILL: any(hit.cue.name == "still" for hit in turn.evidence.hits_for("pain")),
        Sign.AGAIN: turn.shows("again") or turn.shows("known"),
        Sign.RELIEF: is_relief,
        Sign.RETRACTS: turn.is_typed
        and withdrawals.may_retract(turn.own, turn.replies[0].text if turn.replies else ""),
        Sign.BRIEF: is_brief,
    }
    return (sign for sign, is_shown in shown.items() if is_shown)


def _words(turn: Turn) -> dict[str, float]:
    """Weigh the words of a turn and its replies.

    The assistant names a trouble the same way each time, where the person finds ever new words.
    """
    replies = turn.replies
    answered = f"{replies[0].text[:_FIRST_REPLY_READ]}\n{replies[-1].text[:_LAST_REPLY_READ]}" if replies else ""
    shares = dict.fromkeys(content_words(answered, turn.criteria.user_dictionary), _REPLY_SHARE)
    shares |= {word: shares.get(word, 0) + 1 for word in set(turn.words)}
    weights = {word: round(share * vocabulary.weight(word) ** 0.5, 2) for word, share in shares.items()}
    return {word: weights[word] for word in sorted(weights, key=lambda word: (-weights[word], word))[:_WORDS_KEPT]}
