"""WorkBuddy and CodeBuddy Code, which share an engine."""

import re
from pathlib import Path
from typing import Any

from convkb.sources import fields
from convkb.sources.app_database import copy_of
from convkb.sources.fields import object_of, text_of
from convkb.sources.reader import Reader, title_of
from convkb.sources.records import Batch, CatalogEntry, Json, Said, TitleRank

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
    "<local-command-",
    "<bash-input>",
    "<bash-stdout>",
    "<bash-stderr>",
)
_QUOTE = ("message_quote",)
_SUMMARIES = ("cb_summary", "conversation_history_summary")
_ADDED_AFTER = '<system-reminder data-role="'
_CONTINUE = "Please continue with the conversation based on the summarized context"
_AUTOMATION = "<automation_system_reminder"
_AUTOMATION_FIELD = re.compile(r'^(id|name|rrule) *= *(".*")\s*$', re.MULTILINE)
_COMMAND = re.compile(r"/[\w:.-]+(?:\s+(?P<words>.*))?", re.DOTALL)
_ASKS_THE_PERSON = "AskUserQuestion"
_REFUSED = ("No (tell ", "User declined to answer")
"""How the error of a call begins when the person refused it. The output is then their reason, or a stock one."""
_STOCK_REASONS = (
    "Permission denied by ",
    "The user doesn't want to proceed",
    "User declined to answer",
    "Interrupted by user",
    "No Host permission handler",
    "A2A task was cancelled",
)
_STOPPED = "Interrupted by user"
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
    "turn-metrics",
    "request-recovery",
    "acp-terminal-state",
)
_BLOCK_TYPES = ("input_text", "output_text", "text", "image_blob_ref")
_QUERY, _QUERY_END = "<user_query>", "</user_query>"


class WorkBuddyReader(Reader):
    family = "workbuddy"
    bookkeeping = _BOOKKEEPING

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

    @staticmethod
    def mended(stored: Said, opening: str) -> Said:
        words = fields.without_wrappers(stored.text, _QUOTE) if stored.role == "user" else ""
        return stored._replace(text=words or stored.text)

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
            self._result(record)
        elif kind == "ai-title":
            self.set_title(record.get("aiTitle"), TitleRank.GENERATED)
        elif kind == "custom-title":
            self.set_title(record.get("customTitle"), TitleRank.CUSTOM)
        elif kind == "resend-fork-notice":
            self._resend(fields.id_of(record.get("editedUserItemId")))
        else:
            self.unknown_type(record)

    def batch(self) -> Batch:
        if "parent" not in self.state:
            # Looked for at every reading, as it may be written after the transcript's first lines.
            self._notice_fork(fields.object_in(self.path.with_suffix(".meta.json")))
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
        if "last" not in self.state and "conversationRequestId" in provider and "sessionId" not in record:
            self.state["rewritten_ids"] = True  # `/branch` copies records under new ids, and with no session.
        blocks = _blocks(record.get("content"))
        if not blocks:
            self.not_understood("message/content")
            return
        key, text = self.key(role, record.get("id")), "\n".join(blocks)
        if provider.get("agent") == "compact" or any(provider.get(flag) for flag in _MACHINE_FLAGS):
            self.say(key, role, "")
            if role == "assistant" and provider.get("skipRun") and provider.get("error") and _STOPPED not in text:
                self.model_failed(key, text or text_of(object_of(provider["error"]).get("message")))
        elif role == "assistant":
            self.say(key, role, text)
        else:
            words, wrappers = own_words([block for block in blocks if not _is_image_path(block)], self.wrapper_tags)
            if _AUTOMATION in wrappers:
                self.start_run(key, words, *_automation_in(wrappers))
            else:
                self.say(key, role, words)
            if words:
                self.extend_branch(key, fields.id_of(record.get("id")))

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
        self.call(record.get("callId"), name, *fields.targets_of(arguments))
        if name == _ASKS_THE_PERSON:
            self.questions[fields.id_of(record.get("callId"))] = arguments

    def _result(self, record: Json) -> None:
        call_id, output = fields.id_of(record.get("callId")), fields.joined_text(record.get("output"))
        error, typed = _failure(record, output), ""
        refusal = text_of(object_of(record.get("providerData")).get("error"))
        if record.get("status") == "incomplete" and refusal.startswith(_REFUSED):
            # The reason is stored as a turn and not as the error, so that forgetting it leaves no copy.
            error, typed = refusal, "" if output.startswith(_STOCK_REASONS) else output
        self.outcome(call_id, error)
        if typed or (error is None and record.get("name") == _ASKS_THE_PERSON):
            key = self.key("user", f"{fields.id_of(record.get('id'))} {call_id}")
            self.say(key, "user", typed or self.answered(key, _answers_in(output, self.questions_of(call_id))))
            self.join_last_turn(key)


def own_words(blocks: list[str], own_tags: tuple[str, ...]) -> tuple[str, str]:
    """Return what the person typed in a prompt, and the wrappers that stood before it."""
    tags = _WRAPPERS + own_tags
    while len(blocks) > 1 and not fields.without_wrappers(blocks[-1], tags) and _AUTOMATION not in blocks[-1]:
        blocks = blocks[:-1]
    text = "\n".join(blocks).rstrip()
    start = fields.after_wrappers(text, tags)
    for tag in _SUMMARIES:
        # A summary quotes earlier queries and summaries, so it runs to the last closing tag.
        if text[start:].lstrip().startswith(f"<{tag}>") and (end := text.rfind(f"</{tag}>")) > start:
            text = text[end + len(f"</{tag}>") :]
            start = fields.after_wrappers(text, tags)
    wrappers, rest = text[:start], text[start:].strip()
    while rest.endswith("</system-reminder>") and _ADDED_AFTER in rest:
        rest = rest.rpartition(_ADDED_AFTER)[0].rstrip()
    if rest.startswith(fields.SKILL_COMMAND):
        return fields.skill_arguments(rest), wrappers
    if rest.startswith(_MACHINE_OPENINGS):
        return "", ""
    if rest.endswith(_QUERY_END):
        start = fields.after_wrappers(rest, None, keep="user_query")
        wrappers += rest[:start]
        if (opening := rest.find(_QUERY, start)) >= 0:
            rest = fields.without_wrappers(rest[opening + len(_QUERY) : -len(_QUERY_END)], _QUOTE)
    if "<selection_quote" in rest:
        rest = fields.without_blocks(rest, "system-reminder")
    return ("", "") if rest.startswith(_CONTINUE) else (rest, wrappers)


def _automation_in(wrappers: str) -> tuple[str, str, str]:
    """Return the automation's id, name and rrule from its TOML block, whose strings have `\\b` around Latin words."""
    written = reversed(_AUTOMATION_FIELD.findall(wrappers.partition(_AUTOMATION)[2]))
    about = {name: fields.joined_text(fields.parsed(f"[{value}]")).replace("\b", "") for name, value in written}
    return about.get("id", ""), about.get("name", ""), about.get("rrule", "")


def _answers_in(output: str, questions: list[Json]) -> list[tuple[Json, str]]:
    """Return each question with its answer. The desktop app names a question by its number, the engine by its text."""
    starts = []
    for number, question in enumerate(questions):
        name = f"q[-_]{number}|{re.escape(text_of(question.get('question')))}"
        if start := re.search(f"^ ?· (?:{name}) →", output, re.MULTILINE):
            starts.append((start.start(), start.end(), number))
    ends = [*(start for start, _, _ in sorted(starts)), len(output)][1:]
    return [(questions[n], output[after:end].strip()) for (_, after, n), end in zip(sorted(starts), ends, strict=True)]


def _blocks(content: Any) -> list[str]:
    if isinstance(content, str) and content.lstrip().startswith("["):
        inner = fields.parsed(content)
        if inner and isinstance(inner, list) and all(object_of(item).get("type") in _BLOCK_TYPES for item in inner):
            content = inner
    for block in fields.objects_of(content):
        # A command such as /init is stored as the prompt that it stands for, with what was typed beside it.
        command = _COMMAND.fullmatch(text_of(object_of(block.get("providerData")).get("content")))
        if command and command[0] not in text_of(block.get("text")):
            return [command["words"] or ""]
    return fields.text_blocks(content) or ([""] if fields.is_known_content(content, ("image_blob_ref",)) else [])


def _is_image_path(block: str) -> bool:
    return block.lstrip().startswith("<image_local_path>") and block.rstrip().endswith("</image_local_path>")


def _failure(record: Json, output: str) -> str | None:
    """Return the error of a call that failed. One that ran and failed still has the status `completed`."""
    result = object_of(object_of(record.get("providerData")).get("toolResult"))
    raw = object_of(result.get("rawResponse"))
    is_marked = result.get("error") or raw.get("is_error") or raw.get("exitCode")
    if is_marked or record.get("status") == "incomplete" or fields.reads_as_error(output):
        return text_of(result.get("error")) or output
    return None
