"""Reading what the assistant did."""

from collections.abc import Iterable
from typing import NamedTuple

from convkb.language import tr
from convkb.origins import Event
from convkb.store.connection import Store, listed
from convkb.store.messages import bounds
from convkb.text.times import Period

WRITING_TOOLS = ("write", "edit", "multiedit", "apply_patch", "present_files", "notebookedit")


class ToolCall(NamedTuple):
    id: int
    session_id: int
    message_id: int | None
    called_at: str
    name: str
    target: str
    """A call on several files has a row for each. Where an earlier version stored it, they stand on a line each."""
    outcome: str | None
    error: str | None

    @property
    def writes(self) -> bool:
        return self.name.lower() in WRITING_TOOLS

    @property
    def label(self) -> str:
        """Return its name for a reader."""
        labels: dict[str, str] = {Event.PICKED: tr("选择", "picked"), Event.NO_REPLY: tr("模型请求", "model request")}
        return labels.get(self.name, self.name)

    @property
    def searchable(self) -> str:
        """Return what search should find of it: an error, a written file or a picked option."""
        if self.outcome == "failed":
            return self.error or ""
        return self.target if self.writes or self.name == Event.PICKED else ""


class Run(NamedTuple):
    """One run of an automation that has a name."""

    session_id: int
    message_id: int
    """Its scheduled prompt."""
    started_at: str
    automation: str
    """The app's id for it, or else its name."""
    name: str
    schedule: str
    """An RFC 5545 rule such as `FREQ=DAILY;BYHOUR=8`, or empty where the transcript does not give one."""


_SELECT = "SELECT id, session_id, message_id, called_at, name, target, outcome, error FROM tool_calls"


def runs(store: Store, period: Period | None = None) -> list[Run]:
    """Return the runs in sessions that are not hidden, oldest first."""
    sql = f"""SELECT session_id, message_id, called_at, target FROM tool_calls JOIN sessions s ON s.id = session_id
        WHERE name = '{Event.RUN}' AND message_id IS NOT NULL AND called_at >= ? AND called_at < ? AND NOT hidden
        ORDER BY called_at"""
    return store.rows(_run, sql, bounds(period))


def _run(session_id: int, message_id: int, started_at: str, target: str) -> Run:
    automation, name, schedule, *_ = *target.split("\n"), "", ""  # A very long target was cut short.
    return Run(session_id, message_id, started_at, automation, name, schedule)


def of_session(store: Store, session_id: int, period: Period | None = None) -> list[ToolCall]:
    """Return what the assistant tried, in order. Picks and the starts of runs are not its doing."""
    sql = f"""{_SELECT} WHERE session_id = ? AND called_at >= ? AND called_at < ?
        AND name NOT IN ('{Event.PICKED}', '{Event.RUN}') ORDER BY called_at, id"""
    return store.rows(ToolCall, sql, (session_id, *bounds(period)))


def notable_since(store: Store, session_id: int, since: str) -> list[ToolCall]:
    """Return the picks, and the calls that failed, wrote a file or may have called convkb."""
    sql = f"""{_SELECT} WHERE session_id = ? AND called_at >= ?
        AND (outcome = 'failed' OR lower(name) IN {WRITING_TOOLS} OR name = '{Event.PICKED}'
            OR instr(name || target, 'convkb'))
        ORDER BY called_at, id"""
    return store.rows(ToolCall, sql, (session_id, since))


def after_messages(store: Store, message_ids: Iterable[int]) -> list[ToolCall]:
    sql = f"{_SELECT} WHERE message_id IN (SELECT value FROM json_each(?)) ORDER BY called_at, id"
    return store.rows(ToolCall, sql, (listed(message_ids),))


def by_id(store: Store, call_ids: Iterable[int]) -> dict[int, ToolCall]:
    sql = f"{_SELECT} WHERE id IN (SELECT value FROM json_each(?))"
    return {call.id: call for call in store.rows(ToolCall, sql, (listed(call_ids),))}
