"""An invented history of any size, in Claude Code's format so that other tools can read it too.

Turns are the training sentences on a subject for each session, replies are the stories' replies, and nine tenths of
the bytes are tool output. It measures speed, not quality.
"""

import json
import random
import sysconfig
import uuid
from collections.abc import Iterator
from datetime import UTC, datetime, timedelta
from pathlib import Path

from convkb.text.lexicon import jieba_file

ROOT = Path(__file__).parent.parent
NOW = datetime.fromisoformat("2026-07-31T21:00:00+08:00")
SESSIONS_A_DAY = 8


class History:
    def __init__(self) -> None:
        self.pick = random.Random(11)
        lines = (line for path in sorted(ROOT.glob("training/sentences/*.tsv")) for line in _lines(path))
        self.turns = [line.partition("\t")[2].replace("\\n", "\n") for line in lines]
        stories = (json.loads(path.read_bytes()) for path in sorted(ROOT.glob("fixtures/stories/*.json")))
        said = (turn for story in stories for session in story["sessions"] for turn in session["turns"])
        self.replies = [turn["text"] for turn in said if turn["role"] == "assistant"]
        entries = map(str.split, _lines(Path(jieba_file("dict.txt"))))
        self.nouns = [word for word, count, tag in entries if tag == "n" and 50 < int(count) < 2000]
        self.output = "".join(
            p.read_text("utf-8") for p in sorted(Path(sysconfig.get_path("stdlib"), "email").glob("*.py"))
        )

    def write(self, home: Path, megabytes: float) -> list[Path]:
        """Newest first."""
        paths, size = [], 0
        while size < megabytes * 1e6:
            began = NOW - timedelta(hours=3, days=len(paths) / SESSIONS_A_DAY)
            paths.append(home / ".claude" / "projects" / "-work" / f"{self.new_id()}.jsonl")
            paths[-1].parent.mkdir(parents=True, exist_ok=True)
            size += paths[-1].write_bytes(self.session(began, self.pick.randint(2, 22)))
        return paths

    def session(self, began: datetime, turns: int, most_output: int = 16_000) -> bytes:
        contents = enumerate(self._contents(turns, most_output))
        return b"".join(self.line(role, content, began + timedelta(seconds=n)) for n, (role, content) in contents)

    def line(self, role: str, content: object, sent: datetime) -> bytes:
        record = {"type": role, "uuid": self.new_id(), "cwd": "/work", "timestamp": sent.astimezone(UTC).isoformat()}
        return json.dumps(record | {"message": {"role": role, "content": content}}, ensure_ascii=False).encode() + b"\n"

    def new_id(self) -> str:
        return str(uuid.UUID(int=self.pick.getrandbits(128)))

    def _contents(self, turns: int, most_output: int) -> Iterator[tuple[str, object]]:
        pick = self.pick
        subject = "".join(pick.sample(self.nouns, 2))
        for _ in range(turns):
            yield "user", f"{subject}，{pick.choice(self.turns)}"
            for _ in range(pick.randint(0, 5)):
                call, start = self.new_id(), pick.randrange(len(self.output) - most_output)
                output = self.output[start : start + pick.randrange(most_output)]
                yield (
                    "assistant",
                    [{"type": "tool_use", "id": call, "name": "Read", "input": {"file_path": "/work/a.py"}}],
                )
                yield "user", [{"type": "tool_result", "tool_use_id": call, "content": output}]
            yield (
                "assistant",
                [{"type": "text", "text": subject + "".join(pick.sample(self.replies, pick.randint(2, 14)))}],
            )


def _lines(path: Path) -> list[str]:
    return path.read_text("utf-8").splitlines()
