"""Score recurring pains, answers and proposals on invented histories: python -m benchmarks.quality [MODEL_FOLDER]"""

import json
import os
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from tests.support.machine import FIXTURES, Machine
from tests.support.stories import Score, score, score_long


def main() -> None:
    kept = {name: os.environ[name] for name in ("PATH", "SYSTEMROOT") if name in os.environ}
    os.environ.clear()
    os.environ.update(kept, TZ="Asia/Shanghai")
    if hasattr(time, "tzset"):
        time.tzset()
    print("story", *Score._fields, sep="\t")
    for path in sorted((FIXTURES / "stories").glob("*.json")):
        with new_machine() as machine:
            print(path.stem, *score(machine, path.stem), sep="\t")
    print("long story", "shown", "one trouble", "found", "troubles", sep="\t")
    for path in sorted((FIXTURES / "long").glob("*.json")):
        with new_machine() as machine:
            print(path.stem, *score_long(machine, path.stem), sep="\t")
    for path in sorted((FIXTURES / "rules").glob("*.json")):
        cases = json.loads(path.read_bytes())["cases"]
        right = Counter(sort_of(case) for case in cases if is_judged_rightly(case))
        print(
            path.stem,
            *(f"{sort}: {right[sort]} of {count}" for sort, count in Counter(map(sort_of, cases)).items()),
            sep="\t",
        )


@contextmanager
def new_machine() -> Iterator[Machine]:
    with tempfile.TemporaryDirectory() as home:
        machine = Machine(home)
        if sys.argv[1:]:
            machine.run("config", "semantic.model", os.path.abspath(sys.argv[1]))
            machine.run("config", "semantic.enabled", "true")
        yield machine


def sort_of(case: dict[str, Any]) -> str:
    return "lasting" if case["expect"] != "never" else "withdrawn" if len(case["sessions"]) > 1 else "not a rule"


def is_judged_rightly(case: dict[str, Any]) -> bool:
    with new_machine() as machine:
        for number, session in enumerate(case["sessions"]):
            day = f"2026-07-{14 + 3 * number}"
            machine.say(
                f"s{number}", *session["turns"], at=f"{day}T09:00", project=session["project"] or f"{day}-09-00-00"
            )
        proposals = machine.json("promote")["proposals"]
    scopes = [p["scope"] for p in proposals if "s0" in p["sessions"] and case["keyword"].lower() in p["text"].lower()]
    return not scopes if case["expect"] == "never" else case["expect"] in scopes


if __name__ == "__main__":
    main()
