"""For each Chinese cue, the characters or pairs of which a match must contain one.

Mining tries a cue only on text that has one of its triggers, which skips nine in ten. A cue that changed since the last
run has no entry and is always tried. Run with insight_model.py.
"""

import json
from collections import Counter
from collections.abc import Iterable
from itertools import pairwise, product
from re import _constants as op
from re import _parser
from typing import Any, NamedTuple

from convkb.mining import cues

Characters = frozenset[str] | None
"""None stands for any character, or none at all."""


class Shape(NamedTuple):
    first: Characters
    last: Characters
    triggers: frozenset[str] | None


ANYTHING = Shape(None, None, None)


class Analysis:
    def __init__(self, texts: Iterable[str]) -> None:
        self.frequency = Counter(piece for text in texts for piece in cues.pieces_of(text))

    def of_sequence(self, nodes: Iterable[tuple[Any, Any]]) -> Shape:
        shapes = [self.of_node(*node) for node in nodes if node[0] not in (op.AT, op.ASSERT, op.ASSERT_NOT)]
        options = [shape.triggers for shape in shapes if shape.triggers]
        for one, other in pairwise(shapes):
            if one.last and other.first and len(one.last) * len(other.first) <= 200:
                options.append(frozenset(map("".join, product(one.last, other.first))))
        rarest = min(options, key=lambda pieces: sum(self.frequency[piece] + 0.3 for piece in pieces), default=None)
        return Shape(shapes[0].first, shapes[-1].last, rarest) if shapes else ANYTHING

    def of_node(self, kind: Any, value: Any) -> Shape:
        if kind is op.LITERAL or (kind is op.IN and all(item is op.LITERAL for item, _ in value)):
            characters = frozenset(chr(code) for _, code in ([(kind, value)] if kind is op.LITERAL else value))
            return Shape(characters, characters, characters)
        if kind is op.SUBPATTERN:
            return self.of_sequence(value[-1])
        if kind in (op.MAX_REPEAT, op.MIN_REPEAT) and value[0] > 0:
            return self.of_sequence(value[-1])
        if kind is op.BRANCH:
            shapes = map(self.of_sequence, value[1])
            return Shape(*(frozenset().union(*sets) if all(sets) else None for sets in zip(*shapes, strict=True)))
        return ANYTHING


def write(folded_texts: Iterable[str]) -> None:
    analysis = Analysis(folded_texts)
    found = {
        cue.fingerprint: analysis.of_sequence(_parser.parse(cue.written)).triggers
        for of_kind in cues.built_in("zh").cues.values()
        for cue in of_kind
    }
    table = {fingerprint: "|".join(sorted(triggers)) for fingerprint, triggers in found.items() if triggers}
    cues.TRIGGERS_FILE.write_text(json.dumps(table, ensure_ascii=False, indent=0) + "\n", "utf-8")
