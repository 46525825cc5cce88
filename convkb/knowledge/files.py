"""The files that conversations produced: those written or presented, and those that a reply announces."""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from convkb.store import turns
from convkb.store.connection import Store
from convkb.store.turns import Turn

_DOCUMENT = r"\.(?:docx?|xlsx?|pptx?|pdf|csv|html?|md|txt|zip|png|jpe?g|svg|mp[34])"
# An assistant keeps notes for itself in a memory folder, and in files with these names.
_ASSISTANTS_OWN = (
    r"(?i)(?:^|[\\/])(?:(?:memory|\.learnings)[\\/].*|memory|user|soul|identity|heartbeat|tools|agents)\.md$"
)
_ANNOUNCES = (
    r"(?i)已[^，。\n]{0,12}(?:生成|保存|导出|创建|写入|输出|整理|更新)|[写做改存]好了|(?:保存|存放)[在到至]|生成(?:完|成功)"
    r"|(?:文件|保存|输出)(?:位置|路径)|产出文件|\b(?:saved|written|wrote|created|generated|exported)\b"
)
_LINES_ANNOUNCED = 3
"""A path may stand in the line that announces it, or in the next ones. The rows of a table are not counted."""
# A path is set off by marks and may then hold spaces, or starts at a root, or is a name that stands apart.
_PATH = (
    rf"(?i)(?<=[`《「“*])(?![\s*]|\d+\. )[^`《》「」“”*：，\n]{{1,250}}{_DOCUMENT}(?=[`》」”*])"
    rf"|(?<![a-z0-9:/.])(?:[a-z]:[\\/]|~?/)[^\s`*\"'<>|，。；（）()]{{1,250}}{_DOCUMENT}(?![a-z0-9])"
    rf"|(?<![^\s：])[\w.-]{{1,80}}{_DOCUMENT}(?![a-z0-9])"
)


class File(NamedTuple):
    path: str
    turn: Turn
    """The latest that made or changed it."""

    @property
    def name(self) -> str:
        return re.split(r"[\\/]", self.path)[-1]

    @property
    def description(self) -> str:
        """Return the lines of the reply that name it."""
        lines = self.turn.reply.text.splitlines() if self.turn.reply else []
        return "\n".join(line for line in lines if self.name in line)

    @property
    def is_document(self) -> bool:
        return bool(re.search(f"(?i){_DOCUMENT}$", self.path))


def made_after(store: Store, prompt_ids: Iterable[int]) -> list[File]:
    """Return what these prompts produced: documents before scripts, and otherwise the newest first."""
    found: dict[str, File] = {}
    for turn in turns.opened_by(store, prompt_ids):
        calls = (call for call in turn.calls if call.writes and call.outcome != "failed")
        found |= {path: File(path, turn) for call in calls for path in call.target.splitlines()}
        for path in _announced_in(turn.reply.text) if turn.reply else ():
            # A reply often shortens the path of a file that is already known.
            ending = path.lstrip("~.").replace("\\", "/").lstrip("/")
            whole = next((each for each in reversed(found) if each.replace("\\", "/").endswith(f"/{ending}")), path)
            found[whole] = File(whole, turn)
        # A file that was first announced by its name alone is the one that now has a path.
        for file in [file for file in found.values() if file.path != file.name]:
            found.pop(file.name, None)
    # Of two files of one turn, the one that appeared later is the newer version.
    kept = [file for file in reversed(found.values()) if file.name and not is_assistants_own(file.path)]
    return sorted(kept, key=lambda file: (file.is_document, file.turn.prompt.sent_at), reverse=True)


def is_assistants_own(path: str) -> bool:
    return bool(re.search(_ASSISTANTS_OWN, path))


def _announced_in(reply: str) -> Iterator[str]:
    """Yield the paths that a reply says were made. A script may have written them, which no tool call shows."""
    left = 0
    for line in filter(str.strip, reply.splitlines()):
        left = _LINES_ANNOUNCED if re.search(_ANNOUNCES, line) else left - (not line.startswith("|"))
        if left > 0:
            yield from (path for path in re.findall(_PATH, line) if "://" not in path)
