"""The insights in a turn, read with its neighbours."""

import re
from collections.abc import Iterator
from datetime import tzinfo

from convkb.judge import complaints, quoting
from convkb.judge.complaints import KEPT, NEARLY, Reading
from convkb.judge.cues import QUALIFIERS, Hit
from convkb.judge.instructions import instruction_at
from convkb.judge.lasting import LIKELY
from convkb.judge.turns import Turn
from convkb.kinds import HURTING, KNOWLEDGE, RULES
from convkb.language import tr
from convkb.origins import Origin
from convkb.store.insights import NewInsight
from convkb.text import keys, similarity, vocabulary
from convkb.text.display import one_line
from convkb.text.fold import fold
from convkb.text.periods import find_due
from convkb.text.secrets import looks_random
from convkb.text.times import local
from convkb.text.words import content_words

_STANDS_ALONE = 1.3
"""The weight of content words from which a quote needs no earlier words to be understood."""
_CLEAR_FROM = {"decision": 0.7, "question": 0.72, "preference": 0.65}
"""A review finds these kinds better, so a guess has to be right and need not be complete (docs/quality.md)."""
_NOT_QUITE, _OUTRIGHT, _A_CLEAR_WISH = 0.59, 0.75, 0.8
_LEFT_BEHIND, _A_DATED_ERRAND, _A_PICK = 0.49, 0.7, 0.85
"""The confidence that a turn gets from what it does, whatever its wording."""
_NAMES_A_THING = 0.6
_LONGEST_YES, _LONGEST_WITH_ERROR, _A_BARE_REPORT = 24, 300, 6  # characters
_FARTHEST_ERRAND_DAYS = 200
_ADOPTS_ADVICE = re.compile(r"[按照听依]你|就这[么样]|就这个|your (?:suggestion|plan|way)|do that")
_GONE_WITH_A_REWIND = (*RULES, "todo", "intent", "lesson", "money")
_ANSWERED_BY_A_REPLY = ("question", "spark", "disagreement", "pace")


def insights_by_message(turns: list[Turn], zone: tzinfo | None) -> dict[int, list[NewInsight]]:
    readings = [_readings(turn, zone) for turn in turns]
    return {
        turn.message.id: [insight for kind, reading in kept for insight in _quoted(turn, kind, reading, zone)]
        for turn, kept in zip(turns, readings, strict=True)
    }


def _readings(turn: Turn, zone: tzinfo | None) -> list[tuple[str, Reading]]:
    readings = {
        kind: Reading(confidence) for kind, confidence in turn.evidence.confidence.items() if confidence >= KEPT
    }
    readings |= {"pain": complaints.pain(turn), "resolved": complaints.fix(turn), "decision": _decision(turn)}
    if turn.evidence.of("blocked") >= KNOWLEDGE and _moves_on(turn):
        readings["blocked"] = Reading(_LEFT_BEHIND)
    for kind, needed in _CLEAR_FROM.items():
        is_said_outright = any(hit.cue.weight >= _OUTRIGHT for hit in turn.evidence.hits_for(kind))
        if kind in readings and KNOWLEDGE <= readings[kind].confidence < needed and not is_said_outright:
            readings[kind] = readings[kind]._replace(confidence=_NOT_QUITE)
    is_a_rule = any(readings[kind].confidence >= KNOWLEDGE for kind in RULES[1:] if kind in readings)
    if turn.instructs >= LIKELY and not is_a_rule and turn.own.strip():
        readings["preference"] = Reading(KNOWLEDGE, tr("助手把它当成了规矩", "the assistant took it for a rule"))
    for kind in RULES:
        if kind in readings and readings[kind].confidence >= KNOWLEDGE and _is_in_an_aside(turn, kind):
            readings[kind] = Reading(NEARLY)
    if turn.evidence.of("remember") >= KNOWLEDGE > turn.evidence.of("todo") and _is_dated_errand(turn, zone):
        readings["todo"] = Reading(_A_DATED_ERRAND, tr("要记的事带着日期", "asked to remember something with a date"))
    taken_back = _GONE_WITH_A_REWIND if turn.message.origin == Origin.REWOUND else ()
    return [
        (kind, reading)
        for kind, reading in readings.items()
        if reading.confidence >= KEPT and kind not in turn.criteria.disabled_kinds and kind not in taken_back
    ]


def answered_in(episode: list[Turn], insights: dict[int, list[NewInsight]]) -> Iterator[NewInsight]:
    """Yield an episode's insights, with the questions that a reply settled marked `answered`."""
    for turn, following in zip(episode, [*episode[1:], None], strict=True):
        is_lost = following and following.evidence.of("question") >= KNOWLEDGE and following.shows("again")
        for insight in insights[turn.message.id]:
            is_answered = turn.replies and not is_lost and insight.kind in _ANSWERED_BY_A_REPLY
            yield insight._replace(qualifiers=f"{insight.qualifiers} answered".strip()) if is_answered else insight


def _decision(turn: Turn) -> Reading:
    confidence, own, prompt = turn.evidence.of("decision"), turn.own.strip(), turn.prompt
    if confidence >= KNOWLEDGE and complaints.is_relieved(turn) and not turn.evidence.hits_for("standing"):
        return Reading(NEARLY)  # 选了 UTF-8 就好了 tells what worked
    if prompt and (confidence >= KEPT or quoting.is_bare_choice(own)):
        reply = prompt.text[-3000:]
        if option := quoting.chosen_option(own, reply, fold(reply)):
            return Reading(
                max(confidence, _A_PICK), tr("从助手列的选项里选了一个", "picked one of the options"), option
            )
        if len(own) < _LONGEST_YES and _ADOPTS_ADVICE.search(own):
            return Reading(confidence, about=one_line(prompt.text, 100))
    return Reading(min(confidence, NEARLY) if quoting.is_bare_choice(own) and len(own) < 3 else confidence)


def _moves_on(turn: Turn) -> bool:
    """Return whether the person turns to something else, as in 先不管了，帮我…, which leaves nothing blocked."""
    has_a_new_way = turn.evidence.of("preference") >= _A_CLEAR_WISH and turn.shows("reversal")
    return has_a_new_way or (turn.is_order and turn.shows("shift"))


def _is_in_an_aside(turn: Turn, kind: str) -> bool:
    """Return whether the words of a rule are someone else's, supposed, asked about or given as a text."""
    asides, hits = turn.moves("aside"), turn.evidence.hits_for(kind)
    return bool(asides) and all(any(aside.start <= hit.start < aside.end for aside in asides) for hit in hits)


def _is_dated_errand(turn: Turn, zone: tzinfo | None) -> bool:
    is_rule = (
        turn.evidence.hits_for("standing")
        or turn.evidence.hits_for("money")
        or turn.evidence.of("preference") >= KNOWLEDGE
    )
    said_at = local(turn.message.sent_at, zone)
    due = None if is_rule else find_due(turn.own[:300], said_at)
    return due is not None and 0 < (due - said_at.date()).days < _FARTHEST_ERRAND_DAYS


def _opening_of(turn: Turn) -> str:
    return one_line(turn.message.text[slice(*_span(turn, "pain", None))], 100)


def _span(turn: Turn, kind: str, hit: Hit | None) -> quoting.Span:
    speech = turn.speech
    start, end = quoting.span_for(turn.evidence, hit, instruction_at(speech.own) if kind == "preference" else 0)
    if kind == "pain" and speech.error:
        first, last = (min(start, speech.error[0]), max(end, speech.error[1])) if start < end else speech.error
        return (first, last) if last - first <= _LONGEST_WITH_ERROR else speech.error
    return start, end


def _quoted(turn: Turn, kind: str, reading: Reading, zone: tzinfo | None) -> Iterator[NewInsight]:
    message, evidence = turn.message, turn.evidence
    hits = evidence.hits_for(kind)
    spans = _todo_spans(turn) if kind == "todo" else []
    for place, (start, end) in enumerate(spans or [_span(turn, kind, hits[0] if hits else None)]):
        quote = message.text[start:end].strip()
        if not quote or looks_random(quote):
            continue
        core = _errand(turn, start, end) if kind == "todo" else quote
        is_whole = len(core) >= len(turn.own.strip())
        words = list(dict.fromkeys(turn.words if is_whole else content_words(core, turn.criteria.user_dictionary)))
        about = _opening_of(reading.about) if isinstance(reading.about, Turn) else reading.about
        subject = about or ("" if _stands_alone(turn, kind, words) else _subject_before(turn, kind))
        if subject:
            words = list(dict.fromkeys(words + content_words(subject, turn.criteria.user_dictionary)))
        if kind in RULES and turn.shows("reversal"):
            # What is taken back is often named only in the turns that led to it.
            led = (w for earlier in turn.earlier[:2] for w in earlier.words if vocabulary.weight(w) >= _NAMES_A_THING)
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
    """Return the clauses of a quote that name the errand."""
    inside = [hit for hit in turn.evidence.hits_for("todo") if start <= hit.start < end]
    if not inside:
        return turn.message.text[start:end]
    first, last = quoting.clauses_around(turn.own, min(hit.start for hit in inside), max(hit.end for hit in inside))
    return turn.message.text[max(start, first) : min(end, last)]


def _stands_alone(turn: Turn, kind: str, words: list[str]) -> bool:
    if kind == "resolved" and any(hit.start == 0 and hit.end <= _A_BARE_REPORT for hit in turn.moves("finished")):
        return False  # 寄出去了，…
    return similarity.mass(words) >= (_STANDS_ALONE / 2 if kind == "todo" else _STANDS_ALONE)


def _todo_spans(turn: Turn) -> list[quoting.Span]:
    """Return a span for each errand, if the turn lists several."""
    sentences = quoting.sentences_of(turn.own[:1000])
    errands = [span for span in sentences if turn.criteria.cues.shows(turn.own[slice(*span)], "todo")]
    return errands if len(errands) > 1 else []


def _subject_before(turn: Turn, kind: str) -> str:
    """Return the earlier words that a bare turn such as 还是不行 is about."""
    if (
        kind in HURTING
        and (pain := complaints.complaint_before(turn))
        and similarity.mass(set(pain.words)) >= _STANDS_ALONE
    ):
        return _opening_of(pain)
    if kind in ("preference", "emotion", "pace", "money"):
        return ""
    named = (earlier for earlier in turn.earlier[:3] if similarity.mass(set(earlier.words)) >= _STANDS_ALONE)
    return next(map(_opening_of, named), "")


def _qualifiers(turn: Turn, kind: str, start: int, end: int) -> Iterator[str]:
    # A one-off said anywhere in the turn is too dangerous to miss.
    shown = {hit.cue.kind for hit in turn.evidence.hits if hit.cue.kind != "standing" or start <= hit.start < end}
    yield from (qualifier for qualifier in QUALIFIERS if qualifier in shown)
    ordered_at = -1 if kind in RULES else instruction_at(turn.own[:end])
    is_hearsay = ordered_at >= 0 and any(aside.start <= ordered_at < aside.end for aside in turn.moves("aside"))
    if is_hearsay or turn.own[start:end] != fold(turn.message.text[start:end]):
        yield "pasted"
    if turn.message.origin == "group":
        yield "group"
    if kind == "resolved" and complaints.reports_done(turn):
        yield "finished"
    if kind in RULES and turn.shows("reversal"):
        yield "reversal"
