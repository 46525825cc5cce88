"""The insights in a turn, read with its neighbours."""

import re
from collections.abc import Iterator
from datetime import tzinfo
from typing import NamedTuple

from convkb.language import tr
from convkb.mining import quoting
from convkb.mining.cues import QUALIFIERS, Hit
from convkb.mining.items import SUSPECTED
from convkb.mining.kinds import HURTING, RULES
from convkb.mining.turns import Turn
from convkb.store.insight_updates import Closure, NewInsight
from convkb.store.insights import KNOWLEDGE
from convkb.text import keys, similarity, vocabulary
from convkb.text.display import one_line
from convkb.text.fold import fold
from convkb.text.periods import find_due
from convkb.text.times import days_between, local
from convkb.text.words import content_words

KEPT = 0.35
"""Below this confidence an insight is not stored."""
_STANDS_ALONE = 1.3
"""The weight of content words from which a quote needs no earlier words to be understood."""
_ADOPTS_ADVICE = re.compile(r"[按照听依]你|就这[么样]|就这个|your (?:suggestion|plan|way)|do that")
_ANSWERED_BY_A_REPLY = ("question", "spark", "disagreement", "pace")


class _Reading(NamedTuple):
    confidence: float
    reason: str = ""
    subject: str = ""


def insights_in(turn: Turn, zone: tzinfo | None) -> list[NewInsight]:
    readings = {
        kind: _Reading(confidence) for kind, confidence in turn.evidence.confidence.items() if confidence >= KEPT
    }
    readings |= {"pain": _pain(turn), "resolved": _fix(turn), "decision": _decision(turn)}
    if turn.evidence.of("remember") >= KNOWLEDGE > turn.evidence.of("todo") and _is_dated_errand(turn, zone):
        readings["todo"] = _Reading(0.7, tr("要记的事带着日期", "asked to remember something with a date"))
    return [
        insight
        for kind, reading in readings.items()
        if reading.confidence >= KEPT and kind not in turn.rules.disabled_kinds
        for insight in _quoted(turn, kind, reading, zone)
    ]


def closures_in(episode: list[Turn], insights: dict[int, list[NewInsight]]) -> Iterator[Closure]:
    """A fix settles the pains before it, and a reply the question before it, unless the person is still lost."""
    hurting: list[NewInsight] = []
    for turn, following in zip(episode, [*episode[1:], None], strict=True):
        own = insights[turn.message.id]
        pains = [insight for insight in own if insight.kind in HURTING]
        if any(insight.kind == "resolved" and insight.confidence >= KNOWLEDGE for insight in own):
            lasting = pains if _hurts_after_fix(turn) else []
            fixed = hurting + [pain for pain in pains if not lasting]
            yield from (Closure(pain.key, turn.message.id, "done") for pain in fixed)
            hurting = lasting
        else:
            hurting += pains
        is_lost = following and following.evidence.of("question") >= KNOWLEDGE and following.shows("again")
        if turn.replies and not is_lost:
            answered = (insight for insight in own if insight.kind in _ANSWERED_BY_A_REPLY)
            yield from (Closure(insight.key, turn.replies[-1].id, "done") for insight in answered)


def _pain(turn: Turn) -> _Reading:
    confidence, reasons = turn.evidence.of("pain"), []
    reports_a_fix = turn.evidence.of("resolved") >= KNOWLEDGE and not turn.evidence.hits_for("pain")
    if reports_a_fix or _is_relieved(turn):
        return _Reading(0)  # what is named is over
    if turn.is_diagnosed and turn.own.strip():
        # People describe a symptom in words that no cue knows; the reply shows what it was.
        confidence = max(confidence + 0.15, SUSPECTED + 0.03) if confidence >= KEPT or not turn.is_order else confidence
        reasons.append(tr("助手随后排查原因", "the assistant looked for a cause"))
    if confidence >= KEPT and len(turn.failures) >= 2:
        confidence += 0.15
        reasons.append(tr(f"此前工具失败 {len(turn.failures)} 次", f"{len(turn.failures)} tool calls failed before"))
    if confidence >= KEPT and _pain_before(turn):
        confidence += 0.08
        reasons.append(tr("接着前面的问题", "follows an earlier complaint"))
    if confidence >= KNOWLEDGE and turn.replies and not reasons:
        confidence -= 0.12 if turn.evidence.of("disagreement") >= KNOWLEDGE else 0.06  # nobody took it for a fault
    return _Reading(min(confidence, 0.99), tr("；", "; ").join(reasons))


def _fix(turn: Turn) -> _Reading:
    confidence = turn.evidence.of("resolved")
    if _is_relieved(turn) and (pain := _pain_before(turn)):
        return _Reading(max(confidence, 0.7), tr("前面有个没解决的问题", "follows an open problem"), _opening_of(pain))
    if confidence >= KNOWLEDGE and turn.is_diagnosed and _hurts_after_fix(turn):
        return _Reading(min(confidence, 0.5))
    if confidence < KEPT and _reports_done(turn):
        return _Reading(KEPT, tr("说某件事办完了", "says that something was done"))
    return _Reading(confidence)


def _reports_done(turn: Turn) -> bool:
    """Not when the words belong to an errand: 提醒我周五前把房租交了."""
    asked_from = min((hit.start for hit in turn.evidence.hits_for("todo")), default=len(turn.own))
    return any(hit.start < asked_from for hit in turn.moves("finished"))


def _is_relieved(turn: Turn) -> bool:
    says_so = bool(turn.earlier and (turn.evidence.hits_for("resolved") or turn.moves("relief")))
    return says_so and _pain_before(turn) is not None and not _hurts_after_fix(turn)


def _decision(turn: Turn) -> _Reading:
    confidence, own, prompt = turn.evidence.of("decision"), turn.own.strip(), turn.prompt
    if confidence >= KNOWLEDGE and _is_relieved(turn) and not turn.evidence.hits_for("standing"):
        return _Reading(0.5)  # 选了 UTF-8 就好了 tells what worked
    if prompt and (confidence >= KEPT or quoting.is_bare_choice(own)):
        reply = prompt.text[-3000:]
        if option := quoting.chosen_option(own, reply, fold(reply)):
            return _Reading(max(confidence, 0.85), tr("从助手列的选项里选了一个", "picked one of the options"), option)
        if len(own) < 24 and _ADOPTS_ADVICE.search(own):
            return _Reading(confidence, subject=one_line(prompt.text, 100))
    return _Reading(min(confidence, 0.5) if quoting.is_bare_choice(own) and len(own) < 3 else confidence)


def _pain_before(turn: Turn) -> Turn | None:
    """The first turn of the complaint that is still going on."""
    first = None
    for earlier in turn.earlier:
        if days_between(earlier.message.sent_at, turn.message.sent_at) > 0.5:
            break
        pain = earlier.evidence.of("pain")
        if earlier.evidence.of("resolved") >= KNOWLEDGE > pain:
            break
        if pain >= KNOWLEDGE or (earlier.is_diagnosed and (pain >= KEPT or not earlier.is_order)):
            first = earlier
    return first


def _hurts_after_fix(turn: Turn) -> bool:
    """好了，但是导出还是乱码 reports a fix and a pain that outlasts it."""
    fixes = [*turn.evidence.hits_for("resolved"), *turn.moves("relief")]
    rest = turn.own[min((hit.end for hit in fixes), default=0) :][:300]
    later = turn.rules.cues.hits(rest, ("pain", "stopgap"))
    return any(hit.cue.weight >= KNOWLEDGE for hit in later)


def _is_dated_errand(turn: Turn, zone: tzinfo | None) -> bool:
    is_rule = (
        turn.evidence.hits_for("standing")
        or turn.evidence.hits_for("money")
        or turn.evidence.of("preference") >= KNOWLEDGE
    )
    said_at = local(turn.message.sent_at, zone)
    due = None if is_rule else find_due(turn.own[:300], said_at)
    return due is not None and 0 < (due - said_at.date()).days < 200


def _opening_of(turn: Turn) -> str:
    return one_line(turn.message.text[slice(*_span(turn, "pain", None))], 100)


def _span(turn: Turn, kind: str, hit: Hit | None) -> quoting.Span:
    speech = turn.evidence.speech
    start, end = quoting.span_for(turn.evidence, hit)
    if kind == "pain" and speech.error:
        first, last = (min(start, speech.error[0]), max(end, speech.error[1])) if start < end else speech.error
        return (first, last) if last - first <= 300 else speech.error
    return start, end


def _quoted(turn: Turn, kind: str, reading: _Reading, zone: tzinfo | None) -> Iterator[NewInsight]:
    message, evidence = turn.message, turn.evidence
    hits = evidence.hits_for(kind)
    spans = _todo_spans(turn) if kind == "todo" else []
    for place, (start, end) in enumerate(spans or [_span(turn, kind, hits[0] if hits else None)]):
        quote = message.text[start:end].strip()
        if not quote:
            continue
        core = _errand(turn, start, end) if kind == "todo" else quote
        is_whole = len(core) >= len(turn.own.strip())
        words = list(dict.fromkeys(turn.words if is_whole else content_words(core, turn.rules.user_dictionary)))
        subject = reading.subject or ("" if _stands_alone(turn, kind, words) else _subject_before(turn, kind))
        if subject:
            words = list(dict.fromkeys(words + content_words(subject, turn.rules.user_dictionary)))
        if kind in RULES and turn.shows("reversal"):
            # What is taken back is often named only in the turns that led to it.
            led = (word for earlier in turn.earlier[:2] for word in earlier.words if vocabulary.weight(word) >= 0.6)
            words = list(dict.fromkeys([*words, *led]))
        due = find_due(quote, local(message.sent_at, zone)) if kind == "todo" else None
        reasons = filter(None, (evidence.rationale(kind, message.text), reading.reason))
        yield NewInsight(
            keys.make_key(keys.INSIGHT, message.key, kind, place),
            message.id,
            message.sent_at,
            kind,
            round(reading.confidence, 2),
            quote,
            subject,
            tr("；", "; ").join(reasons) or tr("整句的措辞", "the wording as a whole"),
            " ".join(_qualifiers(turn, kind, start, end)),
            due.isoformat() if due else None,
            "rules",
            " ".join(words),
        )


def _errand(turn: Turn, start: int, end: int) -> str:
    """Of a quote that also says other things, the clauses that name the errand."""
    inside = [hit for hit in turn.evidence.hits_for("todo") if start <= hit.start < end]
    if not inside:
        return turn.message.text[start:end]
    first, last = quoting.clauses_around(turn.own, min(hit.start for hit in inside), max(hit.end for hit in inside))
    return turn.message.text[max(start, first) : min(end, last)]


def _stands_alone(turn: Turn, kind: str, words: list[str]) -> bool:
    if kind == "resolved" and any(hit.start == 0 and hit.end <= 6 for hit in turn.moves("finished")):
        return False  # 寄出去了，…
    return similarity.mass(words) >= (_STANDS_ALONE / 2 if kind == "todo" else _STANDS_ALONE)


def _todo_spans(turn: Turn) -> list[quoting.Span]:
    """A turn that lists several errands gives one each."""
    sentences = quoting.sentences_of(turn.own[:1000])
    errands = [span for span in sentences if turn.rules.cues.shows(turn.own[slice(*span)], "todo")]
    return errands if len(errands) > 1 else []


def _subject_before(turn: Turn, kind: str) -> str:
    """还是不行 is about whatever was wrong before it."""
    if kind in HURTING and (pain := _pain_before(turn)) and similarity.mass(set(pain.words)) >= _STANDS_ALONE:
        return _opening_of(pain)
    if kind in ("preference", "emotion", "pace", "money"):
        return ""
    named = (earlier for earlier in turn.earlier[:3] if similarity.mass(set(earlier.words)) >= _STANDS_ALONE)
    return next(map(_opening_of, named), "")


def _qualifiers(turn: Turn, kind: str, start: int, end: int) -> Iterator[str]:
    # A one-off said anywhere in the turn is too dangerous to miss.
    shown = {hit.cue.kind for hit in turn.evidence.hits if hit.cue.kind != "standing" or start <= hit.start < end}
    yield from (qualifier for qualifier in QUALIFIERS if qualifier in shown)
    if turn.own[start:end] != fold(turn.message.text[start:end]):
        yield "pasted"
    if turn.message.origin == "group":
        yield "group"
    if kind == "resolved" and _reports_done(turn):
        yield "finished"
    if kind in RULES and turn.shows("reversal"):
        yield "reversal"
