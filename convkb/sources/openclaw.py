"""pi, and OpenClaw, which uses pi's format and puts chat-channel envelopes before the words."""

import re
import zlib

from convkb.origins import Origin
from convkb.sources import envelopes, fields
from convkb.sources.envelopes import Unwrapped
from convkb.sources.fields import object_of, text_of
from convkb.sources.reader import Reader
from convkb.sources.records import Json, Said, Sender, TitleRank

_NOT_THE_PERSON = ("inter_session", "internal_system")
_AGENT = re.compile(r"[\\/](?:agents[\\/]|workspace-)([^\\/]+)(?:[\\/](?:sessions|agent)[\\/][^\\/]+)?$")
_CRON = re.compile(r"\[cron:(?P<id>[^\s\]]+) (?P<name>[^\n]{1,200}?)\](?:\s|$)")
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
    bookkeeping = _BOOKKEEPING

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
        else:
            self.unknown_type(record)

    def own_words(self, message: Json) -> Unwrapped:
        text = fields.joined_text(message.get("content"))
        return Unwrapped(fields.without_wrappers(text, ("skill", *self.wrapper_tags)), Origin.TYPED, Sender())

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
            key, said = self.key(role, record.get("id")), self.own_words(message)
            if said.origin == Origin.SCHEDULED and (run := _CRON.match(said.words)):
                self.start_run(key, said.words, run["id"], run["name"])
            else:
                self.say(key, role, *said)
        elif role == "assistant":
            self.say(key := self.key(role, record.get("id")), role, self.prose(message))
            if message.get("stopReason") == "error":
                self.model_failed(key, text_of(message.get("errorMessage")))
            for block in fields.objects_of(content):
                if block.get("type") == "toolCall":
                    self.call(block.get("id"), block.get("name"), *fields.targets_of(block.get("arguments")))
        elif role == "toolResult":
            output = fields.joined_text(content)
            has_failed = message.get("isError") or fields.reads_as_error(output)
            self.outcome(message.get("toolCallId"), output if has_failed else None)
        elif role not in _OTHER_ROLES:
            self.unknown_speaker(role, content)


class OpenClawReader(PiReader):
    @staticmethod
    def mended(stored: Said, opening: str) -> Said:
        if envelopes.unwrapped(opening, ()).words.startswith(envelopes.SUB_AGENT):
            return stored._replace(origin=Origin.NOTICE)
        if stored.role != "user" or stored.origin == Origin.SCHEDULED:
            return stored
        words, origin, _ = envelopes.unwrapped(envelopes.after_headless_notice(stored.text), ())
        return stored._replace(text=words or stored.text, origin=stored.origin if origin == Origin.TYPED else origin)

    @staticmethod
    def agent_of(path: str) -> str | None:
        agent = _AGENT.search(path)
        return agent[1] if agent else None

    def read(self, record: Json) -> None:
        super().read(record)
        if "has_spoken" not in self.state and "last" in self.state:
            # Prose before the first prompt is withdrawn if that prompt shows this to be a sub-agent.
            self.remember("greetings", self.state["last"], True)

    def own_words(self, message: Json) -> Unwrapped:
        said = envelopes.unwrapped(fields.joined_text(message.get("content")), self.wrapper_tags)
        greetings = self.state.pop("greetings", ())
        if said.words.startswith(envelopes.SUB_AGENT) and not self.state.get("has_spoken"):
            self.state["sub_agent"] = True
            self.retracted += greetings
        self.state["has_spoken"] = True
        provenance = object_of(message.get("provenance"))
        if said.origin == Origin.NOTICE or provenance.get("sourceTool") == "subagent_announce":
            return said._replace(words="")
        if provenance.get("kind") in _NOT_THE_PERSON and said.origin != Origin.SCHEDULED:
            return Unwrapped(said.words.partition("\n")[0], Origin.MACHINE, Sender())
        return said

    def prose(self, message: Json) -> str:
        text = (
            fields.without_wrappers(super().prose(message), ("thinking", "think"))
            .removeprefix("[[reply_to_current]]")
            .strip()
        )
        if text.startswith("<final>") and text.endswith("</final>"):
            text = text[len("<final>") : -len("</final>")].strip().removeprefix("[[reply_to_current]]").strip()
        if text in ("", "NO_REPLY", "HEARTBEAT_OK"):
            return ""
        previous, self.state["prose"] = self.state.get("prose"), zlib.crc32(text.encode(errors="replace"))
        return "" if message.get("model") == "delivery-mirror" and previous == self.state["prose"] else text
