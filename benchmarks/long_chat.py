"""Whole-process times in one invented chat of many turns: python -m benchmarks.long_chat [TURNS...]

Real people keep one chat for weeks. What they do daily should cost the same however long it has grown.
"""

import json
import sys
import tempfile
from datetime import timedelta
from pathlib import Path
from statistics import median

from benchmarks.history import NOW, History
from benchmarks.speed import CONVKB, Home

TURNS_A_DAY, TURNS_A_SUBJECT, RUNS = 40, 5, 3


def times_in(home: Home, turns: int) -> dict[str, float]:
    history, chat = History(), home.path / ".claude" / "projects" / "-work" / "chat.jsonl"
    chat.parent.mkdir(parents=True)
    with chat.open("wb") as file:
        for left in range(turns, 0, -TURNS_A_SUBJECT):
            file.write(history.session(NOW - timedelta(days=left / TURNS_A_DAY), TURNS_A_SUBJECT, most_output=1000))

    def new_turn(text: str) -> float:
        with chat.open("ab") as file:
            file.write(history.line("user", text, NOW))
        return home.seconds([*CONVKB, "ingest"])

    def review() -> tuple[float, float]:
        asking = home.seconds([*CONVKB, "review", "--json"])
        answer = {
            "batch": json.loads(home.output)["batch"],
            "troubles": [{"title": "导出失败", "turns": [1, 2], "status": "open"}],
            "work": [{"text": "整理导出", "turns": [3], "state": "doing"}],
        }
        (home.path / "answer.json").write_text(json.dumps(answer))
        return asking, home.seconds([*CONVKB, "review", "--submit", "answer.json"])

    times = {"first ingest": home.seconds([*CONVKB, "ingest"])}
    times["a new turn"] = median(new_turn("导出又失败了") for _ in range(RUNS))
    times["a new rule"] = median(new_turn(f"以后{thing}都用表格") for thing in ("周报", "报价", "库存"))
    times["report today"] = median(home.seconds([*CONVKB, "report", "today"]) for _ in range(RUNS))
    times["a review batch"], times["its submission"] = map(median, zip(*(review() for _ in range(RUNS)), strict=True))
    times["cycle"] = home.seconds([*CONVKB, "cycle"])
    return times


if __name__ == "__main__":
    for count in map(int, sys.argv[1:] or (500, 5000, 50_000)):
        with tempfile.TemporaryDirectory() as folder:
            measured = times_in(Home(Path(folder)), count)
        print(f"{count} turns:", ", ".join(f"{name} {seconds:.2f} s" for name, seconds in measured.items()), flush=True)
