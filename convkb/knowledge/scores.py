"""How much a session is worth reading again, from named signals."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from convkb.config.settings import Settings
from convkb.kinds import HURTING
from convkb.language import tr
from convkb.store import insights, messages, own_turns, sessions, tool_calls
from convkb.store.connection import Store
from convkb.store.messages import Message
from convkb.store.sessions import Session
from convkb.store.tool_calls import ToolCall
from convkb.text.times import Period

_SKILL_FILE = re.compile(r"skills[\\/]([^\\/]+)[\\/]SKILL\.md$")
_THOUGHTS = ("decision", "lesson", "preference", "idea", "reflection", "disagreement", "growth")


class Signal(NamedTuple):
    name: str
    times: int
    points: float

    @property
    def label(self) -> str:
        return {
            "outputs": tr("产出文件", "files produced"),
            "decisions_and_lessons": tr("决定和心得", "decisions and lessons"),
            "depth": tr("发言轮数", "turns"),
            "struggle": tr("卡壳和失败", "struggles"),
            "remember": tr("要求记住", "requests to remember"),
        }[self.name]


class Scored(NamedTuple):
    """A session, or the part of it that lies in a period."""

    session: Session
    messages: list[Message]
    own: list[Message]
    """Those of the messages that the person typed."""
    calls: list[ToolCall]
    signals: list[Signal]
    score: float
    tier: str
    """`detailed`, `listed` or `skipped`."""

    @property
    def files(self) -> list[str]:
        return files_written(self.calls)

    @property
    def skills(self) -> list[str]:
        return [match[1] for path in self.files if (match := _SKILL_FILE.search(path))]

    def as_json(self) -> dict[str, object]:
        return {"score": self.score, "tier": self.tier, "signals": [signal._asdict() for signal in self.signals]}


def scored_in(store: Store, settings: Settings, period: Period) -> list[Scored]:
    """Return the sessions in which the person typed something, oldest first."""
    untyped = own_turns.untyped(store)
    found = (scored(store, settings, session, period, untyped) for session in sessions.active_in(store, period))
    return [entry for entry in found if entry.own]


def scored(
    store: Store, settings: Settings, session: Session, period: Period | None = None, untyped: set[str] | None = None
) -> Scored:
    said, calls = messages.of_session(store, session.id, period), tool_calls.of_session(store, session.id, period)
    untyped = own_turns.untyped(store) if untyped is None else untyped
    own = [message for message in said if message.is_own and message.key not in untyped]
    found = insights.of_messages(store, (message.id for message in own))

    def turns_with(*kinds: str) -> int:
        return len({insight.message_id for insight in found if insight.kind in kinds})

    failures = sum(call.outcome == "failed" for call in calls)
    # Each count, and the count at which the signal shows three quarters of its strength.
    counts = {
        "outputs": (len(files_written(calls)), 1.0),
        "decisions_and_lessons": (turns_with(*_THOUGHTS), 1.0),
        "depth": (len(own), 4.0),
        "struggle": (turns_with(*HURTING, "resolved") + failures // 3, 1.5),
        "remember": (turns_with("remember", "todo"), 0.7),
    }
    signals = [
        Signal(name, count, round(settings[f"score.{name}"] * (1 - 0.25 ** (count / usual)), 2))
        for name, (count, usual) in counts.items()
    ]
    score = round(min(1.0, sum(signal.points for signal in signals)), 2)
    tier = next((tier for tier in ("detailed", "listed") if score >= settings[f"score.{tier}"]), "skipped")
    return Scored(session, said, own, calls, signals, score, tier)


def files_written(calls: Iterable[ToolCall]) -> list[str]:
    written = (call for call in calls if call.name.lower() in tool_calls.WRITING_TOOLS and call.outcome != "failed")
    return list(dict.fromkeys(path for call in written for path in call.target.split("\n") if path))
