"""WorkBuddy and CodeBuddy Code, which share an engine."""

from contextlib import suppress
from pathlib import Path
from typing import Any

from convkb.origins import Origin
from convkb.sources import fields
from convkb.sources.app_database import copy_of
from convkb.sources.fields import object_of, text_of
from convkb.sources.reader import Reader, title_of
from convkb.sources.records import Batch, CatalogEntry, Json, TitleRank

_WRAPPERS = (
    "system-reminder",
    "user_info",
    "identity_context",
    "product_identity",
    "project_context",
    "additional_data",
    "current_time",
    "connector-status",
    "memory_and_skills_reminder",
    "manually_attached_skills",
    "automation_system_reminder",
    "user_memory",
)
_MACHINE_OPENINGS = (
    "<cb_summary>",
    "<conversation_history_summary>",
    "<task-notification>",
    "<teammate-message",
    "<command-name>",
    "<command-message>",
    "<local-command-",
    "<bash-input>",
    "<bash-stdout>",
    "<bash-stderr>",
)
_CONTINUE = "Please continue with the conversation based on the summarized context"
_AUTOMATION = "<automation_system_reminder"
_MACHINE_FLAGS = ("isMeta", "skipRun", "isCompacted", "isCompactInternal", "isSummary", "compactType")
_BOOKKEEPING = (
    "reasoning",
    "file-history-snapshot",
    "session-meta",
    "summary",
    "credit-usage",
    "topic",
    "goal-result",
    "goal-progress",
    "model-usage",
    "request-recovery",
    "acp-terminal-state",
)
_BLOCK_TYPES = ("input_text", "output_text", "text", "image_blob_ref")
_QUERY, _QUERY_END = "<user_query>", "</user_query>"


class WorkBuddyReader(Reader):
    family = "workbuddy"

    @staticmethod
    def recognises(record: Json) -> bool:
        kind = record.get("type")
        if kind == "message" and "role" in record:
            return any(field in record for field in ("timestamp", "sessionId", "providerData"))
        return kind in ("function_call_result", "resend-fork-notice")

    @staticmethod
    def read_catalog(path: Path) -> list[CatalogEntry]:
        with copy_of(path) as database:
            rows = [dict(row) for row in database.execute("SELECT * FROM sessions")]
        return [
            CatalogEntry(
                text_of(row.get("id")),
                title_of(row.get("custom_title"), TitleRank.RENAMED) or title_of(row.get("title"), TitleRank.LISTED),
                bool(row.get("deleted_at")),
            )
            for row in rows
        ]

    def read(self, record: Json) -> None:
        kind = record.get("type")
        self.set_cwd(record.get("cwd"))
        if "last" not in self.state or "forkedAt" in record:
            self._notice_fork(record, record.get("meta"), record.get("providerData"))
        if kind == "message":
            self._message(record)
        elif kind == "function_call":
            self._call(record)
        elif kind == "function_call_result":
            self.outcome(record.get("callId"), _failure(record))
        elif kind == "ai-title":
            self.set_title(record.get("aiTitle"), TitleRank.GENERATED)
        elif kind == "custom-title":
            self.set_title(record.get("customTitle"), TitleRank.CUSTOM)
        elif kind == "resend-fork-notice":
            self._resend(fields.id_of(record.get("editedUserItemId")))
        elif kind not in _BOOKKEEPING:
            self.unknown_type(record)

    def batch(self) -> Batch:
        if "parent" not in self.state:
            # Looked for at every reading, as it may be written after the transcript's first lines.
            with suppress(OSError, ValueError):
                self._notice_fork(fields.parsed(self.path.with_suffix(".meta.json").read_text("utf-8-sig")))
        return super().batch()

    def _notice_fork(self, *places: Any) -> None:
        for marks in map(object_of, places):
            self.set_parent(marks.get("forkedFrom"))
            if marks.get("forkedAt"):
                self.state["rewritten_ids"] = True

    def _message(self, record: Json) -> None:
        role, provider = record.get("role"), object_of(record.get("providerData"))
        if role not in ("user", "assistant"):
            if role not in ("reasoning", "system"):
                self.unknown_speaker(role, record.get("content"))
            return
        blocks = _blocks(record.get("content"))
        if not blocks:
            self.not_understood("message/content")
            return
        key = self.key(role, record.get("id"))
        if provider.get("agent") == "compact" or any(provider.get(flag) for flag in _MACHINE_FLAGS):
            self.say(key, role, "")
        elif role == "assistant":
            self.say(key, role, "\n".join(blocks))
        else:
            text, origin = self._own_words("\n".join(block for block in blocks if not _is_image_path(block)))
            self.say(key, role, text, origin)
            if text:
                self.extend_branch(key, fields.id_of(record.get("id")))

    def _own_words(self, text: str) -> tuple[str, Origin]:
        start = fields.after_wrappers(text, _WRAPPERS + self.wrapper_tags)
        origin = Origin.SCHEDULED if _AUTOMATION in text[:start] else Origin.TYPED
        rest = text[start:].strip()
        if rest.startswith(_MACHINE_OPENINGS):
            return "", origin
        if rest.endswith(_QUERY_END):
            start = fields.after_wrappers(rest, None, keep="user_query")
            origin = Origin.SCHEDULED if _AUTOMATION in rest[:start] else origin
            opening = rest.find(_QUERY, start)
            if opening >= 0:
                rest = rest[opening + len(_QUERY) : -len(_QUERY_END)].strip()
        if "<selection_quote" in rest:
            rest = fields.without_blocks(rest, "system-reminder")
        return "" if rest.startswith(_CONTINUE) else rest, origin

    def _resend(self, edited: str) -> None:
        if turns := self.turns_back_to(edited):
            self.rewind(turns)
        elif edited:  # further back than is remembered
            self.state["resends"] = [key := self.key("user", edited)]
            self.rewound[key] = self.line

    def _call(self, record: Json) -> None:
        name, arguments = record.get("name"), fields.parsed(record.get("arguments"))
        if name == "DeferExecuteTool" and isinstance(arguments, dict):
            name, arguments = arguments.get("toolName") or name, arguments.get("params")
        self.call(record.get("callId"), name, fields.target_of(arguments))


def _blocks(content: Any) -> list[str]:
    if isinstance(content, str) and content.lstrip().startswith("["):
        inner = fields.parsed(content)
        if inner and isinstance(inner, list) and all(object_of(item).get("type") in _BLOCK_TYPES for item in inner):
            content = inner
    return fields.text_blocks(content) or ([""] if fields.is_known_content(content, ("image_blob_ref",)) else [])


def _is_image_path(block: str) -> bool:
    return block.lstrip().startswith("<image_local_path>") and block.rstrip().endswith("</image_local_path>")


def _failure(record: Json) -> str | None:
    """A failed tool still has the status `completed`."""
    result = object_of(object_of(record.get("providerData")).get("toolResult"))
    raw, output = object_of(result.get("rawResponse")), fields.joined_text(record.get("output"))
    if result.get("error") or raw.get("is_error") or raw.get("exitCode") or output.startswith("Error:"):
        return text_of(result.get("error")) or output
    return None
