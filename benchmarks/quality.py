"""Score recurring pains, answers and proposals on the invented stories: python -m benchmarks.quality [MODEL_FOLDER]"""

import os
import sys
import tempfile
import time

from tests.support.machine import FIXTURES, Machine
from tests.support.stories import Score, score


def main() -> None:
    kept = {name: os.environ[name] for name in ("PATH", "SYSTEMROOT") if name in os.environ}
    os.environ.clear()
    os.environ.update(kept, TZ="Asia/Shanghai")
    if hasattr(time, "tzset"):
        time.tzset()
    print("story", *Score._fields, sep="\t")
    for path in sorted((FIXTURES / "stories").glob("*.json")):
        with tempfile.TemporaryDirectory() as home:
            machine = Machine(home)
            if sys.argv[1:]:
                machine.run("config", "semantic.model", os.path.abspath(sys.argv[1]))
                machine.run("config", "semantic.enabled", "true")
            print(path.stem, *score(machine, path.stem), sep="\t")


if __name__ == "__main__":
    main()
