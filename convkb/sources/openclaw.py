"""pi, and OpenClaw, which uses pi's format and puts chat-channel envelopes before the words."""

import re
import zlib

from convkb.sources import fields
from convkb.sources.fields import object_of, text_of
from convkb.sources.reader import Reader
from convkb.sources.records import GROUP, SCHEDULED, TYPED, Json, TitleRank

_ENVELOPE = re.compile(
    r"\s*+(?:System: \[\d{4}-[^\n]*+(?:\nSystem:[^\n]*+)*+"
    r"|[^\n]{0,200}(?:\(untrusted metadata\):|\(untrusted, for context\):|⟦openclaw:ctx⟧:?)\s*+"
    r"```[^\n]*+(?:\n(?!```)[^\n]*+)*+\n```"
    r"|\[[A-Z][a-z]{2} \d{4}-\d\d-\d\d \d\d:\d\d[^\]\n]{0,30}\]"
    r"|\[media attached(?:[^\[\]\n]|\[[^\]\n]{0,200}\]){0,2000}+\](?:\nTo send [^\n]*+)?"
    r"|\[message_id: [^\]\n]{0,200}\])"
)
_QUEUE = "[Queued messages while agent was busy]"
_QUEUED = re.compile(r"^---\r?\nQueued #\d+[^\n]*", re.MULTILINE)
_GROUP_CHAT = re.compile(r'"is_group_chat": ?true|"chat_type": ?"group"|"group_subject"')
_MACHINE_OPENINGS = (
    "Read HEARTBEAT.md",
    "[System Message]",
    "Pre-compaction memory flush",
    "<<<BEGIN_OPENCLAW_INTERNAL_CONTEXT>>>",
    "A new session was started",
    "[Subagent Context]",
)
_OTHER_ROLES = ("bashExecution", "custom", "hookMessage", "branchSummary", "compactionSummary", "system")
_BOOKKEEPING = (
    "compaction",
    "branch_summary",
    "custom",
    "custom_message",
    "model_change",
    "thinking_level_change",
    "label",
)


class PiReader(Reader):
    family = "pi"

    @staticmethod
    def recognises(record: Json) -> bool:
        kind = record.get("type")
        return (kind == "session" and "id" in record) or (
            kind == "message" and "role" in object_of(record.get("message"))
        )

    def timestamp_of(self, record: Json) -> object:
        return record.get("timestamp") or object_of(record.get("message")).get("timestamp")

    def read(self, record: Json) -> None:
        kind = record.get("type")
        if kind == "session":
            self._header(record)
        elif kind == "message":
            self._message(record, object_of(record.get("message")))
        elif kind == "session_info":
            self.set_title(record.get("name"), TitleRank.CUSTOM)
        elif kind not in _BOOKKEEPING:
            self.unknown_type(record)

    def own_words(self, text: str) -> tuple[str, str]:
        return fields.without_wrappers(text, ("skill", *self.wrapper_tags)), TYPED

    def prose(self, message: Json) -> str:
        return fields.joined_text(message.get("content"))

    def _header(self, header: Json) -> None:
        if text_of(header.get("id")) and "last" not in self.state:
            self.state["session"] = header["id"]
        self.set_cwd(header.get("cwd"))
        original = re.split(r"[\\/]", text_of(header.get("parentSession")))[-1]
        self.set_parent(original.partition(".jsonl")[0].rpartition("_")[2])
        # pi gives ids to the entries of a version 1 file when it upgrades or forks it.
        self.state["rewritten_ids"] = header.get("version") in (None, 1)

    def _message(self, record: Json, message: Json) -> None:
        role, content = message.get("role"), message.get("content")
        if role in ("user", "assistant") and not (
            fields.text_blocks(content) or fields.is_known_content(content, ("image", "thinking", "toolCall"))
        ):
            self.not_understood("message/content")
        elif role == "user":
            text, origin = self.own_words(fields.joined_text(content))
            self.say(self.key(role, record.get("id")), role, text, origin)
        elif role == "assistant":
            self.say(self.key(role, record.get("id")), role, self.prose(message))
            for block in fields.objects_of(content):
                if block.get("type") == "toolCall":
                    self.call(block.get("id"), block.get("name"), fields.target_of(block.get("arguments")))
        elif role == "toolResult":
            self.outcome(message.get("toolCallId"), fields.joined_text(content) if message.get("isError") else None)
        elif role not in _OTHER_ROLES:
            self.unknown_speaker(role, content)


class OpenClawReader(PiReader):
    def read(self, record: Json) -> None:
        super().read(record)
        if "has_spoken" not in self.state and "last" in self.state:
            # Prose before the first prompt is withdrawn if that prompt shows this to be a sub-agent.
            self.remember("greetings", self.state["last"], True)

    def own_words(self, text: str) -> tuple[str, str]:
        words = self._unwrapped(text)
        if words.startswith(_QUEUE):
            words = "\n".join(filter(None, map(self._unwrapped, _QUEUED.split(words[len(_QUEUE) :]))))
        greetings = self.state.pop("greetings", ())
        if words.startswith("[Subagent Context]") and not self.state.get("has_spoken"):
            self.state["sub_agent"] = True
            self.retracted += greetings
        self.state["has_spoken"] = True
        if words.startswith("[cron:"):
            return words, SCHEDULED
        in_group = _GROUP_CHAT.search(text, 0, len(text) - len(words))
        return "" if words.startswith(_MACHINE_OPENINGS) else words, GROUP if in_group else TYPED

    def prose(self, message: Json) -> str:
        text = super().prose(message).strip().removeprefix("[[reply_to_current]]").strip()
        if text.startswith("<final>") and text.endswith("</final>"):
            text = text[len("<final>") : -len("</final>")].strip().removeprefix("[[reply_to_current]]").strip()
        if text in ("", "NO_REPLY", "HEARTBEAT_OK"):
            return ""
        previous, self.state["prose"] = self.state.get("prose"), zlib.crc32(text.encode(errors="replace"))
        return "" if message.get("model") == "delivery-mirror" and previous == self.state["prose"] else text

    def _unwrapped(self, text: str) -> str:
        start, plainly_spaced = 0, text.replace("\xa0", " ")
        while True:
            start = fields.after_wrappers(text, ("skill", *self.wrapper_tags), start)
            envelope = _ENVELOPE.match(plainly_spaced, start)
            if not envelope:
                return text[start:].strip()
            start = envelope.end()
