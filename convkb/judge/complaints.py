"""Following a trouble through a conversation: where it begins, whether it goes on, and what ends it."""

import re
from typing import NamedTuple

from convkb.judge.cues import Hit
from convkb.judge.turns import Turn
from convkb.kinds import KNOWLEDGE
from convkb.language import tr
from convkb.text import similarity, vocabulary
from convkb.text.fold import fold
from convkb.text.times import days_between
from convkb.text.words import content_words

KEPT = 0.35
"""Below this confidence an insight is not stored."""
SUSPECTED, NEARLY = 0.42, 0.5
"""A complaint this faint counts once others on its subject clearly hurt, and two that are nearly clear count as one."""
_SHORT_BYTES, _OPENING = 90, 12
_ASKS_IF_FIXED = re.compile(r"(?:好了|行了|正常|可以|了)吗.{0,3}$")
_A_NAME = 0.55
"""The weight from which a word names a thing."""
_A_SUBJECT = 0.45
# What the neighbouring turns add to a complaint's confidence, or take from it.
_DIAGNOSED, _AFTER_FAILURES, _AFTER_A_COMPLAINT, _ONLY_ARGUED, _PASSED_OVER = 0.15, 0.15, 0.08, 0.12, 0.06
_LEAST_IF_DIAGNOSED, _LEAST_IF_RELIEVED, _MOST = 0.45, 0.7, 0.99
# Below the first figure, a complaint gives way to another kind that reaches the second, and keeps at most the third.
_YIELDS_TO_A_CHOICE, _A_CLEAR_CHOICE, _AS_A_REASON = 0.75, 0.8, 0.49
_YIELDS_TO_A_LESSON, _A_CLEAR_LESSON, _AS_AN_EXAMPLE = 0.72, 0.7, 0.55
_CALM_TURNS, _GOES_ON_DAYS = 2, 0.5
"""A complaint is over after more calm turns or more time than this."""


class Reading(NamedTuple):
    """How sure a kind is once the neighbouring turns are taken into account."""

    confidence: float
    reason: str = ""
    about: Turn | str | None = None
    """The earlier turn or words that it refers to."""


def pain(turn: Turn) -> Reading:
    of = turn.evidence.of
    confidence, reasons = of("pain"), []
    reports_a_fix = of("resolved") >= KNOWLEDGE and not turn.evidence.hits_for("pain")
    if reports_a_fix or is_relieved(turn):
        return Reading(0)  # what is named is over
    if turn.evidence.hits_for("disagreement") and not _complains_plainly(turn):
        return Reading(min(confidence, KEPT))  # arguing sounds like complaining
    if turn.is_diagnosed and turn.own.strip():
        # People describe a symptom in words that no cue knows; the reply shows what it was.
        if confidence >= KEPT or not turn.is_order:
            confidence = max(confidence + _DIAGNOSED, _LEAST_IF_DIAGNOSED)
        reasons.append(tr("助手随后排查原因", "the assistant looked for a cause"))
    if confidence >= KEPT and len(turn.failures) >= 2:
        confidence += _AFTER_FAILURES
        reasons.append(tr(f"此前工具失败 {len(turn.failures)} 次", f"{len(turn.failures)} tool calls failed before"))
    if confidence >= KEPT and not turn.is_order and complaint_before(turn):
        confidence += _AFTER_A_COMPLAINT
        reasons.append(tr("接着前面的问题", "follows an earlier complaint"))
    if confidence >= KNOWLEDGE and turn.replies and not reasons:
        confidence -= _ONLY_ARGUED if of("disagreement") >= KNOWLEDGE else _PASSED_OVER  # nobody took it for a fault
    if confidence < _YIELDS_TO_A_CHOICE and max(of("decision"), of("preference")) >= _A_CLEAR_CHOICE:
        confidence = min(confidence, _AS_A_REASON)  # the reason for a decision or a rule
    if confidence < _YIELDS_TO_A_LESSON and not reasons and max(of("lesson"), of("question")) >= _A_CLEAR_LESSON:
        confidence = min(confidence, _AS_AN_EXAMPLE)  # explains a fault, or asks what a word for one means
    return Reading(min(confidence, _MOST), tr("；", "; ").join(reasons))


def fix(turn: Turn) -> Reading:
    confidence = turn.evidence.of("resolved")
    if is_relieved(turn):
        reason = tr("前面有个没解决的问题", "follows an open problem")
        return Reading(max(confidence, _LEAST_IF_RELIEVED), reason, complaint_before(turn))
    if confidence >= KNOWLEDGE and turn.is_diagnosed and hurts_after_fix(turn):
        return Reading(min(confidence, NEARLY))
    if confidence < KEPT and reports_done(turn):
        return Reading(KEPT, tr("说某件事办完了", "says that something was done"))
    return Reading(confidence)


def reports_done(turn: Turn) -> bool:
    """Return whether it says that something was done, and does not ask for it as 提醒我把房租交了 does."""
    asked_from = min((hit.start for hit in turn.evidence.hits_for("todo")), default=len(turn.own))
    return any(hit.start < asked_from for hit in turn.moves("finished"))


def is_relieved(turn: Turn) -> bool:
    """Return whether it says that the trouble before it is over."""
    if not turn.earlier or _ASKS_IF_FIXED.search(turn.own.strip()):
        return False
    fixes = _words_of_a_fix(turn)
    # Deep in a long turn, a word such as 好了 is seldom news of a fix.
    is_short = len(turn.own.strip().encode(errors="replace")) <= _SHORT_BYTES
    if not (is_short or turn.evidence.of("resolved") >= KNOWLEDGE or any(hit.start < _OPENING for hit in fixes)):
        return False
    if not fixes and turn.is_confirmed:
        # 张张一扫就响 has no word for a fix, but the assistant took it for one.
        return not (turn.is_order or _complains_plainly(turn)) and complaint_before(turn) is not None
    began = complaint_before(turn) if fixes else None
    if began is None or hurts_after_fix(turn) or _answers_another_question(turn, fixes):
        return False
    # 招聘的事搞定了 does not mend the printer. Straight after advice, though, any words may describe the result.
    if turn.earlier[0] is began or complains(turn.earlier[0]):
        return True
    named = content_words(turn.own[: min(hit.end for hit in fixes)], turn.criteria.user_dictionary)
    return not names_something(named) or shares_a_subject(named, _words_since(began, turn))


def ends(turn: Turn, troubled_words: set[str]) -> bool:
    """Return whether a turn that reports a fix is about the complaints before it."""
    return not troubled_words or is_relieved(turn) or shares_a_subject(turn.words, troubled_words)


def _words_of_a_fix(turn: Turn) -> list[Hit]:
    return [*turn.evidence.hits_for("resolved"), *turn.moves("relief")]


def _is_over(turn: Turn) -> bool:
    return turn.evidence.of("resolved") >= KNOWLEDGE > turn.evidence.of("pain")


def _answers_another_question(turn: Turn, fixes: list[Hit]) -> bool:
    """Return whether it only answers a question about the cause: 申请通过了吗？ 通过了."""
    asked = fold(turn.prompt.text[-60:]) if turn.prompt else ""
    echoed = all(f"{turn.own[hit.start : hit.end].strip(' ,')}吗" in asked for hit in fixes)
    return echoed and not re.search("好了|解决|正常|可以了|行了|恢复", asked)


def complains(turn: Turn) -> bool:
    confidence = turn.evidence.of("pain")
    if _is_over(turn):
        return False
    return confidence >= (KNOWLEDGE if turn.is_order else NEARLY) or (
        turn.is_diagnosed and (confidence >= KEPT or not turn.is_order)
    )


def _complains_plainly(turn: Turn) -> bool:
    return bool(turn.speech.error) or any(h.cue.weight >= KNOWLEDGE for h in turn.evidence.hits_for("pain"))


def complaint_before(turn: Turn) -> Turn | None:
    """Return the first turn of the complaint that is still going on."""
    first, calm = None, 0
    for earlier in turn.earlier:
        days = days_between(earlier.message.sent_at, turn.message.sent_at)
        if _is_over(earlier) or calm > _CALM_TURNS or days > _GOES_ON_DAYS:
            break
        first, calm = (earlier, 0) if complains(earlier) else (first, calm + 1)
        if earlier.shows("shift"):
            break
    return first


def hurts_after_fix(turn: Turn) -> bool:
    """Return whether a complaint follows the words of a fix, as in 好了，但是导出还是乱码."""
    rest = turn.own[min((hit.end for hit in _words_of_a_fix(turn)), default=0) :][:300]
    return any(hit.cue.weight >= KNOWLEDGE for hit in turn.criteria.cues.hits(rest, ("pain", "stopgap")))


def names_something(words: list[str]) -> bool:
    return any(len(word) > 1 and vocabulary.weight(word) >= _A_NAME for word in words)


def shares_a_subject(words: list[str], earlier: set[str]) -> bool:
    return similarity.mass([word for word in earlier.intersection(words) if len(word) > 1]) >= _A_SUBJECT


def _words_since(began: Turn, turn: Turn) -> set[str]:
    troubled = (
        earlier
        for earlier in turn.earlier
        if earlier is began or complains(earlier) or (earlier.place > began.place and not earlier.is_order)
    )
    return {word for earlier in troubled for word in (*earlier.words, *earlier.reply_words)}
