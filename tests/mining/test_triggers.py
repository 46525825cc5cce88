from pathlib import Path

from convkb.mining import cues
from convkb.mining.kinds import KINDS
from convkb.text.fold import fold

SENTENCES = Path(__file__).parents[2] / "training" / "sentences"


def test_triggers_are_fresh():
    stored = cues.TRIGGERS_FILE.read_text("utf-8")
    current = {cue.fingerprint for of_kind in cues.built_in("zh").cues.values() for cue in of_kind}
    stale = [line.split('"')[1] for line in stored.splitlines()[1:-1] if line.split('"')[1] not in current]
    assert not stale, "run python training/insight_model.py"


def test_skipping_cues_by_their_triggers_loses_no_hit():
    chinese, kinds = cues.built_in("zh"), KINDS + cues.QUALIFIERS
    for line in (SENTENCES / "office-and-life.tsv").read_text("utf-8").splitlines():
        text = fold(line.partition("\t")[2])
        assert chinese.hits(text, kinds) == [hit for kind in kinds for hit in _without_skipping(chinese, text, kind)]


def _without_skipping(chinese, text, kind):
    guard = chinese.guards.get(kind)
    for cue in chinese.cues.get(kind, ()):
        if cue.pattern.search(text) and (match := cue.pattern.search(guard.blanked(text) if guard else text)):
            yield cues.Hit(cue, *match.span())
