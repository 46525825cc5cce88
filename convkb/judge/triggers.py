"""Skipping the cues that cannot match. training/cue_triggers.py works out what a match of each must contain.

A trigger is a Chinese character, a pair of them as in `wording`, or a part of a Latin word, with a space on the side
where the word must end.
"""

import json
from collections.abc import Hashable, Mapping
from functools import cache, lru_cache
from pathlib import Path
from typing import Generic, TypeVar

from convkb.judge.ngrams import LATIN_WORD

TRIGGERS_FILE = Path(__file__).with_name("data") / "triggers.json"

Cue = TypeVar("Cue", bound=Hashable)


class Triggers(Generic[Cue]):
    def __init__(self, fingerprints: Mapping[Cue, str]) -> None:
        """Index cues by their triggers. The person's own cues, and any changed since, are always tried."""
        self._always = {cue for cue, fingerprint in fingerprints.items() if fingerprint not in _stored()}
        self._cues: dict[str, list[Cue]] = {}
        for cue in fingerprints.keys() - self._always:
            for trigger in _stored()[fingerprints[cue]].split("|"):
                self._cues.setdefault(trigger, []).append(cue)
        self._chinese = {trigger for trigger in self._cues if not trigger.isascii()}
        self._latin = self._cues.keys() - self._chinese
        self._pulled_by_word = lru_cache(maxsize=100_000)(self._in_word)

    def pulled_by(self, folded: str, its_wording: set[str]) -> set[Cue]:
        by_chinese = map(self._cues.__getitem__, self._chinese & its_wording)
        return self._always.union(*by_chinese, *map(self._pulled_by_word, LATIN_WORD.findall(folded)))

    def _in_word(self, word: str) -> tuple[Cue, ...]:
        return tuple(cue for trigger in filter(f" {word} ".__contains__, self._latin) for cue in self._cues[trigger])


@cache
def _stored() -> dict[str, str]:
    triggers: dict[str, str] = json.loads(TRIGGERS_FILE.read_bytes())
    return triggers
