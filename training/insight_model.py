"""Fit convkb/judge/data/model.json to the invented, model-labelled turns in training/sentences/.

Run it after changing a cue or a sentence: python training/insight_model.py
"""

import json
import random
from collections import Counter
from pathlib import Path

import cue_triggers
import numpy
from sklearn.feature_extraction import DictVectorizer
from sklearn.linear_model import LogisticRegression

from convkb.judge import classifier
from convkb.judge.cues import QUALIFIERS, Cues
from convkb.judge.ngrams import wording
from convkb.judge.own_words import speech_in
from convkb.kinds import KINDS
from convkb.text.fold import fold

SENTENCES = Path(__file__).with_name("sentences")
INVERSE_PENALTY = 2.0
# The cues were written with these very wordings in mind, so they would otherwise get more trust than they earn.
CUE_SCALE = 0.35
MIN_TURNS_A_FEATURE = 5
MIN_WEIGHT = 15


def labelled_turns() -> list[tuple[set[str], str]]:
    rows = (
        line.split("\t") for path in sorted(SENTENCES.glob("*.tsv")) for line in path.read_text("utf-8").split("\n")
    )
    return [(set(row[0].split(",")) - {"-"}, row[1].replace("\\n", "\n")) for row in rows if len(row) == 2]


def run_on(turns: list[tuple[set[str], str]]) -> list[tuple[set[str], str]]:
    """Each turn again amid plain ones: real turns are longer than invented ones, with one clause that matters."""
    pick = random.Random(1)
    plain = {english: [t for labels, t in turns if not labels and t.isascii() == english] for english in (True, False)}
    longer = []
    for labels, text in turns:
        parts = [text, *pick.sample(plain[text.isascii()], pick.randint(1, 2))]
        pick.shuffle(parts)
        longer.append((labels, (". " if text.isascii() else pick.choice("，。")).join(parts)))
    return longer


def features(text: str, cues: Cues) -> dict[str, float]:
    own = speech_in(text).own
    its_wording = wording(own)
    hits = cues.hits(own, KINDS + QUALIFIERS)
    scale = classifier.wording_scale(len(its_wording))
    return dict.fromkeys(its_wording, scale) | dict.fromkeys(classifier.cue_features(hits), CUE_SCALE)


def main() -> None:
    turns, cues = labelled_turns(), Cues()
    cue_triggers.write(fold(text) for _, text in turns)
    turns += run_on(turns)
    rows = [features(text, cues) for _, text in turns]
    counts = Counter(name for row in rows for name in row)
    vectorizer = DictVectorizer()
    matrix = vectorizer.fit_transform(
        {k: v for k, v in row.items() if counts[k] >= MIN_TURNS_A_FEATURE} for row in rows
    )
    kinds = [kind for kind in KINDS if any(kind in labels for labels, _ in turns)]
    fitted = [
        LogisticRegression(C=INVERSE_PENALTY, max_iter=1000).fit(matrix, [kind in labels for labels, _ in turns])
        for kind in kinds
    ]
    columns = numpy.array([model.coef_[0] for model in fitted]).T * 100
    weights = {
        name: [round(weight * (CUE_SCALE if name.startswith("#") else 1)) for weight in row]
        for name, row in zip(vectorizer.feature_names_, columns, strict=True)
        if abs(row).max() >= MIN_WEIGHT
    }
    bias = [round(model.intercept_[0] * 100) for model in fitted]
    text = json.dumps(classifier.Model(kinds, bias, weights)._asdict(), ensure_ascii=False, separators=(",", ":"))
    # A feature a line, so that the file can be read and compared.
    classifier.MODEL_FILE.write_text(text.replace('],"', '],\n"') + "\n", "utf-8")
    print(f"{len(turns)} turns, {len(weights)} features")


if __name__ == "__main__":
    main()
