"""What one turn says by itself, before its neighbours are looked at."""

import math
from collections.abc import Iterable
from typing import NamedTuple

from convkb.language import tr
from convkb.mining import classifier
from convkb.mining.cues import QUALIFIERS, Hit
from convkb.mining.rules import Rules
from convkb.mining.speech import Speech, speech_in
from convkb.store.insights import KNOWLEDGE

# For each kind that the model knows, the mean of cues and model that counts as knowledge. Chosen for F1 on the tuning
# part of the labelled turns (docs/quality.md), and rounded.
_THRESHOLDS = {"pain": 0.35, "decision": 0.35, "preference": 0.32, "remember": 0.42, "resolved": 0.4, "question": 0.4}
_USUAL_THRESHOLD = 0.35
_UNCUED = 0.85
_NEGLIGIBLE = 0.1
_PASTED_ERROR = 0.8
_JUDGED_LENGTH = 700


class Evidence(NamedTuple):
    speech: Speech
    hits: list[Hit]
    confidence: dict[str, float]

    def of(self, kind: str) -> float:
        return self.confidence.get(kind, 0.0)

    def hits_for(self, kind: str) -> list[Hit]:
        """Strongest first."""
        return sorted((hit for hit in self.hits if hit.cue.kind == kind), key=lambda hit: -hit.cue.weight)

    def rationale(self, kind: str, text: str) -> str:
        if hits := self.hits_for(kind):
            said = dict.fromkeys(text[hit.start : min(hit.end, hit.start + 24)].strip(" ,，。") for hit in hits[:3])
            return tr("说了“{}”", "said “{}”").format(tr("”“", "”, “").join(said))
        if kind == "pain" and self.speech.error:
            return tr("贴了报错", "pasted an error")
        words = classifier.strongest(self.speech.own, kind) if kind in classifier.kinds() else []
        return tr("措辞相近：“{}”", "similar wording: “{}”").format(tr("”“", "”, “").join(words)) if words else ""


def evidence_in(text: str, earlier_replies: Iterable[str], rules: Rules) -> Evidence:
    speech, kinds = speech_in(text, earlier_replies), rules.kinds
    own = speech.own.rstrip()[:_JUDGED_LENGTH]
    hits = rules.cues.hits(own, kinds + QUALIFIERS)
    doubt: dict[str, float] = {}
    for hit in hits:
        doubt[hit.cue.kind] = doubt.get(hit.cue.kind, 1) * (1 - hit.cue.weight)
    confidence = {kind: min(0.99, 1 - left) for kind, left in doubt.items()}
    if own.strip():
        for kind, probability in classifier.probabilities(own, hits).items():
            if kind in confidence or probability > _NEGLIGIBLE:
                confidence[kind] = _calibrated(
                    kind, (confidence.get(kind, 0) + probability) / 2 * (1 if kind in confidence else _UNCUED)
                )
    for hit in hits:
        if hit.cue.is_own:
            confidence[hit.cue.kind] = max(confidence[hit.cue.kind], hit.cue.weight)
    if speech.error:
        confidence["pain"] = max(confidence.get("pain", 0), _PASTED_ERROR)
    return Evidence(speech, hits, {kind: value for kind, value in confidence.items() if kind in kinds})


def _calibrated(kind: str, score: float) -> float:
    threshold = _THRESHOLDS.get(kind, _USUAL_THRESHOLD)
    if score < threshold:
        return KNOWLEDGE * math.sqrt(score / threshold) - 0.01
    return KNOWLEDGE + 0.39 * (score - threshold) / (1 - threshold)
