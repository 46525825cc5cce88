"""Any JSONL whose lines have a role and a content, or a list of such messages."""

from typing import Any

from convkb.sources import fields
from convkb.sources.reader import Reader
from convkb.sources.records import Json

_ROLES = {"user": "user", "human": "user", "assistant": "assistant", "ai": "assistant", "model": "assistant"}
_TIME_FIELDS = ("timestamp", "time", "ts", "created_at", "createdAt", "sent_at", "date")


class GenericReader(Reader):
    family = "generic"

    @staticmethod
    def recognises(record: Json) -> bool:
        return any("role" in message for message in _messages(record))

    def timestamp_of(self, record: Json) -> Any:
        return next((record[name] for name in _TIME_FIELDS if record.get(name)), None)

    def read(self, record: Json) -> None:
        self.set_cwd(record.get("cwd"))
        for message in _messages(record):
            named = fields.text_of(message.get("role")).lower()
            content = message.get("content", message.get("text"))
            if named in _ROLES and content is not None:
                role, text = _ROLES[named], fields.joined_text(content)
                words = fields.without_wrappers(text, self.wrapper_tags) if role == "user" else text
                self.say(self.key(role, message.get("id")), role, words)
            elif named not in ("system", "developer", "tool", "function"):
                self.not_understood(record.get("type") or named)


def _messages(record: Json) -> list[Json]:
    return fields.objects_of(record.get("messages")) or [fields.object_of(record.get("message")) or record]
