"""What a cycle changed, and what awaits the person."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from convkb.knowledge.strategies import Strategy
from convkb.language import tr


class Entry(NamedTuple):
    id: str
    text: str


class Failure(NamedTuple):
    step: str
    error: str

    @property
    def label(self) -> str:
        return {
            "ingest": tr("读入对话", "ingest"),
            "review": tr("整理对话", "review"),
            "strategies": tr("总结做法", "strategies"),
            "reports": tr("写纪要", "reports"),
            "notes": tr("工作笔记", "notes"),
            "profile": tr("个人画像和给助手的背景", "profile and context pack"),
            "suggestions": tr("建议", "suggestions"),
            "drafts": tr("技能草稿", "skill drafts"),
            "proposals": tr("记忆建议", "proposals"),
            "life": tr("记账和计划", "money and plans"),
            "dashboard": tr("看板", "dashboard"),
            "snapshot": tr("备份", "snapshot"),
            "sync": tr("同步", "sync"),
            "digest": tr("汇总", "digest"),
        }[self.step]


@dataclass
class Digest:
    at: str
    new_messages: int = 0
    """The messages that are new since the last cycle, whichever command took them in."""
    model_notes: int = 0
    reports: list[Path] = field(default_factory=list)
    pages: list[Path] = field(default_factory=list)
    """The pages whose bytes changed. The same holds for `reports`."""
    strategy_changes: list[Strategy] = field(default_factory=list)
    dashboard: Path | None = None
    snapshot: Path | None = None
    synced: bool = False
    proposals: list[Entry] = field(default_factory=list)
    pending_strategies: list[Entry] = field(default_factory=list)
    drafts: list[Entry] = field(default_factory=list)
    suggestions: list[Entry] = field(default_factory=list)
    notices: list[str] = field(default_factory=list)
    failed: list[Failure] = field(default_factory=list)

    def as_json(self) -> dict[str, object]:
        awaiting = {
            "proposals": self.proposals,
            "strategies": self.pending_strategies,
            "drafts": self.drafts,
            "suggestions": self.suggestions,
        }
        return {
            "ran": True,
            "at": self.at,
            "changed": {
                "new_messages": self.new_messages,
                "model_notes": self.model_notes,
                "reports": list(map(str, self.reports)),
                "pages": list(map(str, self.pages)),
                "strategies": [
                    {"id": s.id, "text": s.text, "change": s.change, "at": s.changed_at} for s in self.strategy_changes
                ],
                "dashboard": self.dashboard and str(self.dashboard),
                "snapshot": self.snapshot and str(self.snapshot),
                "synced": self.synced,
            },
            "awaiting": {name: [entry._asdict() for entry in entries] for name, entries in awaiting.items()},
            "notices": self.notices,
            "failed": [failure._asdict() for failure in self.failed],
        }
