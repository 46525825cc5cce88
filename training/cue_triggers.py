"""For each cue, the triggers of which a match must contain one (see convkb/mining/triggers.py).

Mining tries a cue only on text that has one of them, which skips nine in ten. Run with insight_model.py.
"""

import json
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from functools import cache
from itertools import pairwise, product
from re import _constants as op
from re import _parser
from typing import Any, NamedTuple

from convkb.judge import cues
from convkb.judge.ngrams import LATIN_WORD, wording
from convkb.judge.triggers import TRIGGERS_FILE
from convkb.text.fold import is_han

Node = tuple[Any, Any]
Characters = frozenset[str] | None
"""None stands for any character, or none at all."""


class Shape(NamedTuple):
    first: Characters
    last: Characters
    triggers: frozenset[str] | None


ANYTHING = Shape(None, None, None)


class Analysis:
    def __init__(self, texts: list[str]) -> None:
        pieces = Counter(piece for text in texts for piece in wording(text))
        words = "".join(f" {word} " for text in texts for word in LATIN_WORD.findall(text))
        self.frequency = cache(lambda trigger: words.count(trigger) if trigger.isascii() else pieces[trigger])

    def of_sequence(self, nodes: Iterable[Node]) -> Shape:
        nodes = [node for node in nodes if node[0] not in (op.AT, op.ASSERT, op.ASSERT_NOT)]
        shapes = [self.of_node(*node) for node in nodes]
        options = [shape.triggers for shape in shapes if shape.triggers]
        options += (frozenset([part]) for part in _parts_of_words(nodes))
        for one, other in pairwise(shapes):
            if _is_chinese(one.last) and _is_chinese(other.first) and len(one.last) * len(other.first) <= 200:
                options.append(frozenset(map(" ".join, product(one.last, other.first))))
        rarest = min(options, key=lambda option: sum(self.frequency(trigger) + 0.3 for trigger in option), default=None)
        return Shape(shapes[0].first, shapes[-1].last, rarest) if shapes else ANYTHING

    def of_node(self, kind: Any, value: Any) -> Shape:
        if kind is op.LITERAL or (kind is op.IN and all(item is op.LITERAL for item, _ in value)):
            characters = frozenset(chr(code) for _, code in ([(kind, value)] if kind is op.LITERAL else value))
            return Shape(characters, characters, characters if _is_chinese(characters) else None)
        if kind is op.SUBPATTERN:
            return self.of_sequence(value[-1])
        if kind in (op.MAX_REPEAT, op.MIN_REPEAT) and value[0] > 0:
            return self.of_sequence(value[-1])
        if kind is op.BRANCH:
            shapes = map(self.of_sequence, value[1])
            return Shape(*(frozenset().union(*sets) if all(sets) else None for sets in zip(*shapes, strict=True)))
        return ANYTHING


def _is_chinese(characters: Characters) -> bool:
    return bool(characters) and all(map(is_han, characters))


def _parts_of_words(nodes: list[Node]) -> Iterator[str]:
    literal = "".join(chr(value) if kind is op.LITERAL else "\0" for kind, value in nodes)
    return (match[1] for match in re.finditer(r"(?=( [a-z][a-z']* ?|(?<![ a-z])[a-z][a-z']* ?))", literal))


def write(folded_texts: Iterable[str]) -> None:
    analysis = Analysis(list(folded_texts))
    found = {
        cue.fingerprint: analysis.of_sequence(_parser.parse(cue.written)).triggers
        for language in ("zh", "en")
        for of_kind in cues.built_in(language).cues.values()
        for cue in of_kind
    }
    table = {fingerprint: "|".join(sorted(triggers)) for fingerprint, triggers in found.items() if triggers}
    TRIGGERS_FILE.write_text(json.dumps(table, ensure_ascii=False, indent=0) + "\n", "utf-8")
