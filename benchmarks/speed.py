"""Whole-process times on an invented history: python -m benchmarks.speed [MEGABYTES [MODEL_FOLDER]]

With `pip install claude-session-search==0.2.0` in the same environment, cc-search is timed beside it.
"""

import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from importlib.util import find_spec
from pathlib import Path
from statistics import median

from benchmarks.history import NOW, History

CONVKB = [sys.executable, "-m", "convkb"]
PEER_INDEX = [str(Path(sys.executable).with_name("cc-search")), "--reindex"]
PEER_QUERY = [sys.executable, "-c", "from cc_search.server import api_search; api_search({'q': 'error', 'limit': 10})"]


class Home:
    """A throwaway home folder to run commands in."""

    def __init__(self, path: Path) -> None:
        self.path, self.output = path, b""
        self._variables = {name: os.environ[name] for name in ("PATH", "SYSTEMROOT") if name in os.environ}
        self._variables |= dict.fromkeys(("HOME", "USERPROFILE"), str(path))
        self._variables |= {"CONVKB_NOW": NOW.isoformat(), "TZ": "Asia/Shanghai"}

    def seconds(self, command: list[str]) -> float:
        began = time.perf_counter()
        self.output = subprocess.check_output(command, env=self._variables, cwd=self.path, stderr=subprocess.DEVNULL)
        return time.perf_counter() - began


def main(home: Path, megabytes: float, model: str | None) -> None:
    history, seconds = History(), Home(home).seconds
    paths = history.write(home, megabytes)

    def measure(
        label: str, ours: list[str], *theirs: list[str], runs: int = 7, before: Callable[[], None] | None = None
    ) -> None:
        times = []
        for _ in range(runs):
            if before:
                before()
            times.append((seconds(CONVKB + ours), sum(map(seconds, theirs)) if find_spec("cc_search") else 0))
        mine, peer = map(median, zip(*times, strict=True))
        print(f"{label:44} {mine:6.2f} s" + (f"   peer {peer:6.2f} s   ratio {mine / peer:.2f}" if peer else ""))

    def appending_to(path: Path) -> Callable[[], None]:
        def append() -> None:
            with path.open("ab") as file:
                file.write(history.line("user", "导出又失败了", NOW))

        return append

    if model:
        seconds([*CONVKB, "config", "semantic.model", os.path.abspath(model)])
        seconds([*CONVKB, "config", "semantic.enabled", "true"])
    measure("first ingest", ["ingest"], PEER_INDEX, runs=1)
    measure("search", ["search", "error"], PEER_QUERY)
    measure("ask 上周卡在哪", ["ask", "上周卡在哪"], PEER_QUERY)
    measure("ask on a subject", ["ask", "定时任务怎么配置的"], PEER_QUERY)
    measure("ingest with nothing new", ["ingest"], PEER_INDEX)
    measure("ask after a new turn", ["ask", "今天卡在哪"], PEER_INDEX, PEER_QUERY, before=appending_to(paths[0]))
    measure("report today", ["report", "today"], runs=3)
    stored = sum(path.stat().st_size for path in (home / ".convkb").glob("convkb.db*"))
    print(f"store / transcripts: {stored / sum(path.stat().st_size for path in paths):.2f}")
    measure("forget one conversation", ["forget", paths[len(paths) // 2].stem, "--yes"], runs=1)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        main(Path(folder), float(sys.argv[1]) if sys.argv[1:] else 300, sys.argv[2] if sys.argv[2:] else None)
