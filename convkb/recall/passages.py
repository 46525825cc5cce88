"""The part of a message that answers a question."""

import re
from collections import Counter
from typing import NamedTuple

from convkb.knowledge.findings import Quote
from convkb.store.messages import Message
from convkb.text import similarity
from convkb.text.fold import fold

_READ, _WINDOW, _QUOTED, _PLACES_OF_A_WORD = 8000, 120, 300, 8
_LONGEST_LEAD_IN, _AN_ANNOUNCEMENT = 40, 80
_SENTENCE_END, _WORD_END = r"[\n。！？]|\. ", r"[\s，、；：（(|]|[,;:](?!\d)"
CUE = ""
"""Stands among a passage's words for a match of the cue."""


class Passage(NamedTuple):
    message: Message
    start: int
    words: frozenset[str]
    """Those of the question that stand in it."""

    def quote(self) -> Quote:
        """Return it from the start of its sentence if that is near, and never from the middle of a word."""
        text, start = self.message.text, 0
        if len(text) > _WINDOW and self.start > _LONGEST_LEAD_IN:
            near = self.start - _LONGEST_LEAD_IN
            sentences = [end.end() for end in re.compile(_SENTENCE_END).finditer(text, near, self.start)]
            words = [end.end() for end in re.compile(f"{_SENTENCE_END}|{_WORD_END}").finditer(text, 0, self.start)]
            start = sentences[-1] if sentences else min([0, *words], key=lambda place: abs(place - near))
            start = start if self.start - start <= _WINDOW else self.start
        return Quote.of_message(self.message)._replace(text=text[start : start + _QUOTED])


def best_passage(message: Message, worths: dict[str, float], cue: re.Pattern[str] | None = None) -> Passage:
    """Return where most of the words stand together. A match of `cue` counts as the word `CUE`."""
    folded = fold(message.text[:_READ])
    places = [(place, word) for word in worths if word != CUE for place in _places(folded, word)]
    places += [(match.start(), CUE) for match in cue.finditer(folded)][:_PLACES_OF_A_WORD] if cue else ()
    places.sort()
    inside: Counter[str] = Counter()
    best, most, worth, first = Passage(message, 0, frozenset()), 0.0, 0.0, 0
    for place, word in places:
        worth += 0 if inside[word] else worths[word]
        inside[word] += 1
        while places[first][0] < place - _WINDOW:
            left = places[first][1]
            inside[left] -= 1
            worth -= 0 if inside[left] else worths[left]
            first += 1
        if worth > most + 1e-9:
            best, most = Passage(message, places[first][0], frozenset(+inside)), worth
    return best


def only_announces(reply: str) -> bool:
    """Return whether the reply only says what comes next, as 我先看看配置： does."""
    return len(reply) < _AN_ANNOUNCEMENT and reply.rstrip().endswith(("：", ":", "…", "...", "看看。", "一下。"))


def _places(folded: str, word: str) -> list[int]:
    # The index joins the forms of an English word; its beginning is near enough here.
    stem = similarity.stem(word)
    places: list[int] = []
    while len(places) < _PLACES_OF_A_WORD and (place := folded.find(stem, places[-1] + 1 if places else 0)) >= 0:
        places.append(place)
    return places
