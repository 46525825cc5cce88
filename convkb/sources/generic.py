"""Any JSONL whose lines have a role and a content, or a list of such messages."""

from typing import Any

from convkb.sources import fields
from convkb.sources.reader import Reader, is_unique
from convkb.sources.records import Json
from convkb.text.keys import MESSAGE, make_key

_ROLES = {"user": "user", "human": "user", "assistant": "assistant", "ai": "assistant", "model": "assistant"}
_TIME_FIELDS = ("timestamp", "time", "ts", "created_at", "createdAt", "sent_at", "date")


class GenericReader(Reader):
    family = "generic"

    @staticmethod
    def recognises(record: Json) -> bool:
        return any("role" in message for message in _messages(record))

    def read(self, record: Json) -> None:
        self.set_cwd(record.get("cwd"))
        for message in _messages(record):
            self.timestamp = _time_in(message) or _time_in(record)
            named = fields.text_of(message.get("role")).strip().lower()
            blocks = fields.text_blocks(message.get("content", message.get("text")))
            if named in _ROLES and blocks:
                self._message(_ROLES[named], fields.id_of(message.get("id")), "\n".join(blocks))
            elif named not in ("system", "developer", "tool", "function") and "tool_calls" not in message:
                self.unknown_speaker(named, blocks)

    def _message(self, role: str, identifier: str, text: str) -> None:
        moment = fields.moment_of(self.timestamp)
        if identifier and not is_unique(identifier):
            # Exports number their messages from 1 and may give only the day, so the time does not tell them apart.
            key = make_key(MESSAGE, self.family, self.state["session"], role, identifier, moment)
        else:
            key = self.key(role, identifier)
        self.say(key, role, fields.without_wrappers(text, self.wrapper_tags) if role == "user" else text)


def _messages(record: Json) -> list[Json]:
    if "role" in record:
        return [record]
    return fields.objects_of(record.get("messages")) or [fields.object_of(record.get("message")) or record]


def _time_in(record: Json) -> Any:
    return next((record[name] for name in _TIME_FIELDS if record.get(name)), None)
