import json
from pathlib import Path

import pytest

from convkb.judge import cues
from convkb.judge.ngrams import wording
from convkb.judge.triggers import TRIGGERS_FILE
from convkb.kinds import KINDS
from convkb.text.fold import fold

SENTENCES = Path(__file__).parents[2] / "training" / "sentences"


def test_triggers_are_fresh():
    current = {cue.fingerprint for name in ("zh", "en") for of in cues.built_in(name).cues.values() for cue in of}
    assert json.loads(TRIGGERS_FILE.read_bytes()).keys() <= current, "run python training/insight_model.py"


@pytest.mark.parametrize("path", sorted(SENTENCES.glob("*.tsv")), ids=lambda path: path.stem)
def test_skipping_cues_by_their_triggers_loses_no_hit(path):
    every, kinds = cues.Cues(), KINDS + cues.QUALIFIERS + cues.MOVES
    for line in path.read_text("utf-8").splitlines():
        text = fold(line.partition("\t")[2])
        assert every.shortlist(text, wording(text)).hits(text, kinds) == every.hits(text, kinds), text


def test_a_cue_of_the_persons_own_is_always_tried():
    every, text = cues.Cues('[[cue]]\nkind = "recipe"\nwords = ["少盐"]'), "这道菜要少盐"
    assert [hit.cue.kind for hit in every.shortlist(text, wording(text)).hits(text, ("recipe",))] == ["recipe"]
