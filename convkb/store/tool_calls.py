"""Reading what the assistant did."""

from collections.abc import Iterable
from typing import NamedTuple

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
    """Several files stand on a line each."""
    outcome: str | None
    error: str | None

    @property
    def writes(self) -> bool:
        return self.name.lower() in WRITING_TOOLS

    @property
    def searchable(self) -> str:
        return (self.error or "") if self.outcome == "failed" else self.target


_SELECT = "SELECT id, session_id, message_id, called_at, name, target, outcome, error FROM tool_calls"


def of_session(store: Store, session_id: int, period: Period | None = None) -> list[ToolCall]:
    sql = f"{_SELECT} WHERE session_id = ? AND called_at >= ? AND called_at < ? ORDER BY called_at, id"
    return store.rows(ToolCall, sql, (session_id, *bounds(period)))


def notable_since(store: Store, session_id: int, since: str) -> list[ToolCall]:
    """Those that failed, wrote a file or may have called convkb."""
    sql = f"""{_SELECT} WHERE session_id = ? AND called_at >= ?
        AND (outcome = 'failed' OR lower(name) IN {WRITING_TOOLS} OR instr(name || target, 'convkb'))
        ORDER BY called_at, id"""
    return store.rows(ToolCall, sql, (session_id, since))


def after_messages(store: Store, message_ids: Iterable[int]) -> list[ToolCall]:
    sql = f"{_SELECT} WHERE message_id IN (SELECT value FROM json_each(?)) ORDER BY called_at, id"
    return store.rows(ToolCall, sql, (listed(message_ids),))


def by_id(store: Store, call_ids: Iterable[int]) -> dict[int, ToolCall]:
    sql = f"{_SELECT} WHERE id IN (SELECT value FROM json_each(?))"
    return {call.id: call for call in store.rows(ToolCall, sql, (listed(call_ids),))}
