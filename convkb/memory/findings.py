"""What an audit can find in a memory file."""

from typing import NamedTuple

from convkb.hosts.assistants import Place
from convkb.language import tr
from convkb.memory.entries import Entry
from convkb.text.secrets import mask

KINDS = ("secret", "size", "contradiction", "outdated", "duplicate", "missing", "temporary", "misplaced", "history")
"""The kinds of finding, the most harmful first."""


class Finding(NamedTuple):
    kind: str
    place: Place
    line: int | None
    text: str
    why: str
    entry: Entry | None = None
    fix: str | None = None
    """What `tidy` does: mask, remove, move or replace. None where only the person can decide."""
    destination: Place | None = None

    @classmethod
    def on(cls, entry: Entry, kind: str, why: str, fix: str | None, destination: Place | None = None) -> "Finding":
        return cls(kind, entry.place, entry.line, mask(entry.text), mask(why), entry, fix, destination)

    def as_json(self) -> dict[str, object]:
        named = {name: getattr(self, name) for name in ("kind", "line", "text", "why", "fix")}
        return named | {"file": str(self.place.path)}


def finding_label(kind: str) -> str:
    return {
        "secret": tr("密码或密钥", "secret"),
        "size": tr("太长", "too long"),
        "contradiction": tr("互相矛盾", "contradiction"),
        "outdated": tr("已过时", "outdated"),
        "duplicate": tr("重复", "duplicate"),
        "missing": tr("已不存在", "no longer exists"),
        "temporary": tr("临时的事", "temporary"),
        "misplaced": tr("放错文件", "wrong file"),
        "history": tr("变更记录", "change history"),
        "reworded": tr("改写", "reworded"),
    }[kind]
