"""Claude Code, and Qoder, which writes the same records."""

import re
from typing import Any

from convkb.origins import Origin
from convkb.sources import fields
from convkb.sources.fields import object_of
from convkb.sources.reader import Reader
from convkb.sources.records import Batch, Json, Said, Sender, TitleRank

_WRAPPERS = ("system-reminder", "ide_opened_file", "ide_selection")
_SCHEDULED = re.compile(r'<scheduled-task name="(?P<name>[^"]*)"[^>]*>(?P<prompt>.*)</scheduled-task>', re.DOTALL)
# Memory plugins open sessions of their own with these.
_OBSERVER_OPENINGS = (
    "Context: This summary will be shown in a list to help users and Claude choose",
    "You are a Claude-Mem, a specialized observer",
    "Hello memory agent, you are continuing to observe",
)
_REFUSAL = re.compile(
    r"The user doesn't want to proceed with this tool use\..*?the user said:\n(.*?)"
    r"(?:\n\s*Note: The user's next message.*)?",
    re.DOTALL,
)
_CHANNEL = re.compile(r"\s*<channel(?P<attributes>\s[^>]*)>(?P<words>.*)</channel>\s*", re.DOTALL)
_MACHINE_OPENINGS = (
    "<command-name>",
    "<local-command-",
    "Unknown skill: ",
    "Implement the following plan:\n",
    "[Request interrupted by user",
    "<task-notification>",
    "<teammate-message",
    "This session is being continued",
    "Stop hook feedback:",
    "The user wants to clarify these questions.",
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


class ClaudeReader(Reader):
    family = "claude"
    bookkeeping = (
        "system",
        "progress",
        "queue-operation",
        "file-history-snapshot",
        "last-prompt",
        "permission-mode",
        *_TITLES,
    )

    @staticmethod
    def recognises(record: Json) -> bool:
        return record.get("type") in ("user", "assistant") and isinstance(record.get("message"), dict)

    @staticmethod
    def mended(stored: Said, opening: str) -> Said:
        if stored.role == "user" and (run := _SCHEDULED.match(stored.text)):
            return stored._replace(origin=Origin.SCHEDULED, text=run["prompt"].strip() or run["name"])
        is_notice = stored.role == "user" and stored.text.startswith(_MACHINE_OPENINGS)
        return stored._replace(origin=Origin.NOTICE) if is_notice or opening.startswith(_OBSERVER_OPENINGS) else stored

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
                self._results(record, content)
            else:
                self._assistant(record, "\n".join(blocks), content)
        elif kind == "attachment":
            queued = object_of(record.get("attachment"))
            if queued.get("type") == "queued_command" and queued.get("commandMode") in ("prompt", None):
                origin = queued.get("origin") or record.get("origin")
                self._user(record | {"origin": origin, "parentUuid": None}, fields.text_blocks(queued.get("prompt")))
        elif kind in _TITLES:
            field, rank = _TITLES[kind]
            # A branch is named after its first record, which may be the app's own.
            if not fields.text_of(record.get(field)).startswith(_MACHINE_OPENINGS):
                self.set_title(record.get(field), rank)
        else:
            self.unknown_type(record)

    def _results(self, record: Json, content: Any) -> None:
        result, reasons = object_of(record.get("toolUseResult")), []
        for block in fields.objects_of(content):
            if block.get("type") == "tool_result":
                output = fields.joined_text(block.get("content"))
                error = output if block.get("is_error") or fields.reads_as_error(output) else None
                if error and (refusal := _REFUSAL.fullmatch(error)):
                    reasons += [] if refusal[1].startswith(_MACHINE_OPENINGS) else [refusal[1].strip()]
                    error = error[: refusal.start(1)]  # so that forgetting the words leaves no copy
                self.outcome(block.get("tool_use_id"), error)
        questions = {fields.text_of(each.get("question")): each for each in fields.objects_of(result.get("questions"))}
        answers = object_of(result.get("answers")).items()
        given = [(questions[asked], fields.text_of(answer)) for asked, answer in answers if asked in questions]
        if given or reasons:
            key = self.key("user", f"{record.get('uuid')} answer")
            self.say(key, "user", "\n".join([self.answered(key, given), *reasons]))
            if key in self.messages:
                self.extend_branch(key)

    def _user(self, record: Json, blocks: list[str]) -> None:
        if not blocks:
            return
        speaker = object_of(record.get("origin")).get("kind")
        key = self.key("user", record.get("uuid"), is_copied_by_forks=True)  # queued words may have no uuid
        words, sender = self._own_words(blocks), Sender()
        if speaker == "channel" and (channel := _CHANNEL.fullmatch(words)):
            about = dict(re.findall(r'(\w+)="([^"]*)"', channel["attributes"]))
            name = about.get("user", "")
            words, sender = channel["words"], Sender(about.get("user_id") or name, name)
        elif record.get("isMeta") or record.get("isCompactSummary") or speaker not in (None, "human"):
            words = ""
        if words.startswith(_OBSERVER_OPENINGS) and "branch" not in self.state:
            self.state["sub_agent"] = True
            return
        if run := _SCHEDULED.match(words):
            self.start_run(key, run["prompt"], run["name"], run["name"])
        else:
            self.say(key, "user", words, sender=sender)
        if key in self.messages and not any(turn[1] == key for turn in self.state.get("branch", ())):
            # After a rewind the new prompt has the same parent as the one that it replaces.
            parent = fields.id_of(record.get("parentUuid"))
            self.rewind(self.turns_back_to(parent))
            self.extend_branch(key, parent)

    def _own_words(self, blocks: list[str]) -> str:
        tags = _WRAPPERS + self.wrapper_tags
        own = (block for block in blocks if not block or fields.without_wrappers(block, tags))
        rest = fields.without_wrappers("\n".join(own), tags)
        if rest.startswith(fields.SKILL_COMMAND):
            return fields.skill_arguments(rest)
        return "" if rest.startswith(_MACHINE_OPENINGS) else rest

    def _assistant(self, record: Json, text: str, content: Any) -> None:
        if text:
            is_notice = record.get("isApiErrorMessage") or record["message"].get("model") == "<synthetic>"
            self.say(key := self.key("assistant", record.get("uuid")), "assistant", "" if is_notice else text)
            if record.get("isApiErrorMessage"):
                self.model_failed(key, text)
        for block in fields.objects_of(content):
            if block.get("type") == "tool_use":
                self.call(block.get("id"), block.get("name"), *fields.targets_of(block.get("input")))


class QoderReader(ClaudeReader):
    """Qoder and QoderWork describe each session in a file beside it."""

    def batch(self) -> Batch:
        about = fields.object_in(self.path.with_name(f"{self.session_in_name()}-session.json"))
        self.set_title(about.get("title"), TitleRank.GENERATED)
        self.set_cwd(about.get("working_dir"))
        self.set_parent(about.get("fork_from") or about.get("parent_session_id"))
        return super().batch()
