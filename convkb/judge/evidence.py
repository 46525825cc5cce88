"""What one turn says by itself, before its neighbours are looked at."""

import math
from collections.abc import Iterable
from itertools import repeat
from typing import NamedTuple

from convkb.judge import classifier
from convkb.judge.criteria import Criteria
from convkb.judge.cues import QUALIFIERS, Hit, Shortlist
from convkb.judge.ngrams import wording
from convkb.judge.own_words import Speech, speech_in
from convkb.kinds import KNOWLEDGE
from convkb.language import tr

# For each kind that the model knows, the mean of cues and model that counts as knowledge. Chosen for F1 on the tuning
# part of the labelled turns (docs/quality.md), and rounded.
_THRESHOLDS = {"pain": 0.35, "decision": 0.35, "preference": 0.32, "remember": 0.42, "resolved": 0.4, "question": 0.4}
_USUAL_THRESHOLD = 0.35
_UNCUED = 0.85
_NEGLIGIBLE = math.log(1 / 9)
_PASTED_ERROR = 0.8
_JUDGED_LENGTH = 700


class Evidence(NamedTuple):
    speech: Speech
    hits: list[Hit]
    confidence: dict[str, float]
    shortlist: Shortlist

    def of(self, kind: str) -> float:
        return self.confidence.get(kind, 0.0)

    def hits_for(self, kind: str) -> list[Hit]:
        """Return the cues of a kind that matched, strongest first."""
        hits = [hit for hit in self.hits if hit.cue.kind == kind]
        return sorted(hits, key=lambda hit: -hit.cue.weight) if len(hits) > 1 else hits

    def rationale(self, kind: str, text: str) -> str:
        if hits := self.hits_for(kind):
            said = dict.fromkeys(text[hit.start : min(hit.end, hit.start + 24)].strip(" ,，。") for hit in hits[:3])
            return tr("说了“{}”", "said “{}”").format(tr("”“", "”, “").join(said))
        if kind == "pain" and self.speech.error:
            return tr("贴了报错", "pasted an error")
        words = classifier.strongest(wording(_judged(self.speech)), kind)
        return tr("措辞相近：“{}”", "similar wording: “{}”").format(tr("”“", "”, “").join(words)) if words else ""


def evidence_in(text: str, earlier_replies: Iterable[str], criteria: Criteria) -> Evidence:
    return evidence_in_each([speech_in(text, earlier_replies)], criteria)[0]


def evidence_in_each(speeches: list[Speech], criteria: Criteria) -> list[Evidence]:
    cues, kinds = criteria.cues, criteria.kinds
    judged, shortlists, scores = [_judged(speech) for speech in speeches], [], []
    for own in judged:
        its_wording = wording(own)
        shortlists.append(cues.shortlist(own, its_wording))
        scores.append(classifier.scores_of(its_wording) if own.strip() else None)
    hits = list(map(Shortlist.hits, shortlists, judged, repeat(kinds + QUALIFIERS)))
    return list(map(Evidence, speeches, hits, map(_confidence, speeches, hits, scores, repeat(kinds)), shortlists))


def _judged(speech: Speech) -> str:
    return speech.own.rstrip()[:_JUDGED_LENGTH]


def _confidence(
    speech: Speech, hits: list[Hit], scores: list[float] | None, kinds: tuple[str, ...]
) -> dict[str, float]:
    doubt: dict[str, float] = {}
    for hit in hits:
        doubt[hit.cue.kind] = doubt.get(hit.cue.kind, 1) * (1 - hit.cue.weight)
    confidence = {kind: min(0.99, 1 - left) for kind, left in doubt.items()}
    if scores:
        for kind, log_odds in classifier.log_odds(scores, hits):
            if log_odds > _NEGLIGIBLE or kind in confidence:
                probability = 1 / (1 + math.exp(-log_odds))
                confidence[kind] = _calibrated(
                    kind, (confidence.get(kind, 0) + probability) / 2 * (1 if kind in confidence else _UNCUED)
                )
    for hit in hits:
        if hit.cue.is_own:
            confidence[hit.cue.kind] = max(confidence[hit.cue.kind], hit.cue.weight)
    if speech.error:
        confidence["pain"] = max(confidence.get("pain", 0), _PASTED_ERROR)
    return {kind: value for kind, value in confidence.items() if kind in kinds}


def _calibrated(kind: str, score: float) -> float:
    threshold = _THRESHOLDS.get(kind, _USUAL_THRESHOLD)
    if score < threshold:
        return KNOWLEDGE * math.sqrt(score / threshold) - 0.01
    return KNOWLEDGE + 0.39 * (score - threshold) / (1 - threshold)
