"""Claude Code."""

import re
from typing import Any

from convkb.sources import fields
from convkb.sources.fields import object_of
from convkb.sources.reader import Reader
from convkb.sources.records import Json, TitleRank

_WRAPPERS = ("system-reminder", "ide_opened_file", "ide_selection")
_COMMAND_OPENINGS = ("<command-name>", "<command-message>")
_MACHINE_OPENINGS = (
    "<local-command-",
    "[Request interrupted by user",
    "<task-notification>",
    "<teammate-message",
    "This session is being continued",
    "Stop hook feedback:",
    "<bash-input>",
    "<bash-stdout>",
    "<bash-stderr>",
)
_TITLES = {
    "custom-title": ("customTitle", TitleRank.CUSTOM),
    "ai-title": ("aiTitle", TitleRank.GENERATED),
    "summary": ("summary", TitleRank.LISTED),
}
_OTHER_BLOCKS = ("image", "document", "thinking", "redacted_thinking", "tool_use", "tool_result")
_BOOKKEEPING = ("system", "progress", "queue-operation", "file-history-snapshot", "last-prompt", "permission-mode")


class ClaudeReader(Reader):
    family = "claude"

    @staticmethod
    def recognises(record: Json) -> bool:
        return record.get("type") in ("user", "assistant") and isinstance(record.get("message"), dict)

    def read(self, record: Json) -> None:
        kind = fields.text_of(record.get("type"))
        if record.get("isSidechain"):
            return
        self.set_cwd(record.get("cwd"))
        if kind in ("user", "assistant"):
            content = object_of(record.get("message")).get("content")
            blocks = fields.text_blocks(content)
            if not (blocks or fields.is_known_content(content, _OTHER_BLOCKS)):
                self.not_understood(f"{kind}/content")
            elif kind == "user":
                self._user(record, blocks)
                self._results(content)
            else:
                self._assistant(record, "\n".join(blocks), content)
        elif kind == "attachment":
            queued = object_of(record.get("attachment"))
            if queued.get("type") == "queued_command" and queued.get("commandMode") in ("prompt", None):
                origin = queued.get("origin") or record.get("origin")
                self._user(record | {"origin": origin}, fields.text_blocks(queued.get("prompt")))
        elif kind in _TITLES:
            field, rank = _TITLES[kind]
            self.set_title(record.get(field), rank)
        elif kind not in _BOOKKEEPING:
            self.unknown_type(record)

    def _results(self, content: Any) -> None:
        for block in fields.objects_of(content):
            if block.get("type") == "tool_result":
                error = fields.joined_text(block.get("content")) if block.get("is_error") else None
                self.outcome(block.get("tool_use_id"), error)

    def _user(self, record: Json, blocks: list[str]) -> None:
        if blocks:
            speaker = object_of(record.get("origin")).get("kind")
            is_machine = record.get("isMeta") or record.get("isCompactSummary") or speaker not in (None, "human")
            key = self.key("user", record.get("uuid"), is_copied_by_forks=True)  # queued words may have no uuid
            self.say(key, "user", "" if is_machine else self._own_words(blocks))

    def _own_words(self, blocks: list[str]) -> str:
        tags = _WRAPPERS + self.wrapper_tags
        own = (block for block in blocks if not block or fields.without_wrappers(block, tags))
        rest = fields.without_wrappers("\n".join(own), tags)
        if rest.startswith(_COMMAND_OPENINGS):
            return _command_words(rest)
        return "" if rest.startswith(_MACHINE_OPENINGS) else rest

    def _assistant(self, record: Json, text: str, content: Any) -> None:
        if text:
            is_notice = record.get("isApiErrorMessage") or record["message"].get("model") == "<synthetic>"
            self.say(self.key("assistant", record.get("uuid")), "assistant", "" if is_notice else text)
        for block in fields.objects_of(content):
            if block.get("type") == "tool_use":
                self.call(block.get("id"), block.get("name"), fields.target_of(block.get("input")))


def _command_words(echo: str) -> str:
    """A sentence typed after a slash command. A bare setting, as in `/model opus`, is not one."""
    arguments = echo.partition("<command-args>")[2].partition("</command-args>")[0].strip()
    return arguments if len(arguments.split(None, 3)) > 3 or re.search("[\u4e00-\u9fff]{4}", arguments) else ""
