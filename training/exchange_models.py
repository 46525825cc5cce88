"""Fit convkb/judge/data/exchanges.json: does an exchange hurt, does it lay down a rule, are two one trouble?

    python training/exchange_models.py STORE=KEY... [--without STORE]...

STORE is the folder of an ingested history and KEY its answer key, a JSON file whose `troubles` and `rules` each list
the times of their `turns`, with `maybe_rules` for turns that could go either way. A piece of wording is kept only if
three people used it, so that the weights hold nobody's own words. `--without` leaves a history out of the fit, to score
it afterwards. The models of single exchanges come first; ingest again with --rebuild, and run this once more for pairs.
"""

import argparse
import json
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

from sklearn.feature_extraction import DictVectorizer
from sklearn.linear_model import LogisticRegression

from convkb.judge.criteria import Criteria
from convkb.judge.exchanges import BIAS, MODELS_FILE, OF_THE_REPLY, features_of
from convkb.judge.turns import turns_in
from convkb.mining.strands import Linker, pair_features
from convkb.store import exchanges, messages, tool_calls
from convkb.store.connection import Store
from convkb.store.messages import Message

FIXTURES = Path(__file__).parent.parent / "fixtures"
FEWEST_PEOPLE, NEGLIGIBLE, INVENTED = 3, 0.02, 0.7


class Example(NamedTuple):
    features: dict[str, float]
    is_one: bool
    weight: float = 1


def examples_in(folder: Path, key: dict[str, Any]) -> dict[str, list[Example]]:
    found: dict[str, list[Example]] = {"hurt": [], "instructs": [], "same": []}
    troubles = [set(trouble["turns"]) for trouble in key["troubles"]]
    hurting, rules = set().union(*troubles), {turn for rule in key["rules"] for turn in rule["turns"]}
    with Store(folder) as store:
        for session_id in store.column("SELECT id FROM sessions WHERE attended AND NOT hidden"):
            _, said = messages.from_moment(store, session_id, "", 0)
            for turn in turns_in(said, tool_calls.notable_since(store, session_id, ""), Criteria()):
                features, at = features_of(turn).flat(), turn.message.sent_at
                found["hurt"].append(Example(features, at in hurting))
                if at in rules or at not in key["maybe_rules"]:
                    found["instructs"].append(Example(features, at in rules))
        store.run("BEGIN")
        store.run("UPDATE exchanges SET place = NULL")
        linker = Linker(store)
        for later in map(linker.weighed, exchanges.unlinked(store, -1)):
            for earlier in linker.candidates(later):
                is_one = any({later.said_at, earlier.said_at} <= trouble for trouble in troubles)
                found["same"].append(Example(pair_features(later, earlier), is_one))
            linker.remember(later)
        store.run("ROLLBACK")
    # A long history has far more pairs, and must not drown the others.
    weight = (3000 / max(1, len(found["same"]))) ** 0.5
    return found | {"same": [example._replace(weight=weight) for example in found["same"]]}


def invented_rules() -> list[Example]:
    """Real histories hold few rules, and hardly any hearsay. The blind cases and half of the hearsay are left out."""
    cases = json.loads((FIXTURES / "rules" / "tuning.json").read_bytes())["cases"]
    told = [
        (case["sessions"][0]["turns"][:2], case["expect"] != "never" or len(case["sessions"]) > 1) for case in cases
    ]
    hearsay = json.loads((FIXTURES / "hearsay" / "turns.json").read_bytes())
    told += (
        ([turn, "好的。"], name == "own")
        for name in ("own", "others")
        for turn in hearsay[name][: len(hearsay[name]) // 2]
    )
    found = []
    for texts, is_rule in told:
        roles = zip(("user", "assistant"), texts, strict=False)
        said = [
            Message(n, "", 0, "", role, "typed", "2026-01-01T00:00:00.000Z", text)
            for n, (role, text) in enumerate(roles)
        ]
        features = features_of(turns_in(said, [], Criteria())[0]).flat()
        # Their replies and their place in the conversation are not lifelike.
        found.append(Example({n: x for n, x in features.items() if n[0] != ">" and n != "#first"}, is_rule, INVENTED))
    return found


def fitted(
    real: list[Example], allowed: set[str], strength: float, invented: Sequence[Example] = ()
) -> dict[str, float]:
    examples = [e._replace(features={n: x for n, x in e.features.items() if n in allowed}) for e in real] + [*invented]
    vectorizer = DictVectorizer()
    table = vectorizer.fit_transform({n: float(x) for n, x in e.features.items()} for e in examples)
    model = LogisticRegression(C=strength, max_iter=1000)
    model.fit(table, [example.is_one for example in examples], [example.weight for example in examples])
    weights = zip(vectorizer.feature_names_, model.coef_[0], strict=True)
    return {BIAS: round(model.intercept_[0], 2)} | {n: round(x, 2) for n, x in weights if abs(x) >= NEGLIGIBLE}


def write(models: dict[str, dict[str, float]]) -> None:
    """Write the models with the two weights of each piece of wording side by side, so that it is looked up once."""
    hurt, instructs = models["hurt"], models["instructs"]
    tables: dict[str, dict[str, Any]] = {"same": models["same"], "said": {}, "answered": {}}
    tables |= {model: {n: x for n, x in models[model].items() if n.startswith("#")} for model in ("hurt", "instructs")}
    for name in sorted(name for name in hurt | instructs if not name.startswith("#")):
        table = tables["answered" if name.startswith(OF_THE_REPLY) else "said"]
        table[name.removeprefix(OF_THE_REPLY)] = [hurt.get(name, 0), instructs.get(name, 0)]
    MODELS_FILE.write_text(json.dumps(tables, ensure_ascii=False, separators=(",", ":")) + "\n", "utf-8")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("histories", nargs="+", metavar="STORE=KEY")
    parser.add_argument("--without", action="append", default=[], metavar="STORE")
    given = parser.parse_args()
    named = dict(history.split("=") for history in given.histories)
    found = {store: examples_in(Path(store), json.loads(Path(key).read_bytes())) for store, key in named.items()}
    models = {}
    for model, strength in (("hurt", 0.5), ("instructs", 2.0), ("same", 3.0)):
        people = Counter(n for each in found.values() for n in set().union(*(e.features for e in each[model])))
        allowed = {name for name, count in people.items() if count >= FEWEST_PEOPLE or name.startswith("#")}
        examples = [example for store, each in found.items() if store not in given.without for example in each[model]]
        models[model] = (
            fitted(examples, allowed, strength, invented_rules() if model == "instructs" else ())
            if examples
            else {BIAS: 0.0}
        )
    write(models)


if __name__ == "__main__":
    main()
