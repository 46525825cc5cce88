"""Claude.ai's export."""

from collections.abc import Iterator

from convkb.sources.fields import id_of, joined_text, objects_of, text_of
from convkb.sources.records import Json
from convkb.sources.trees import Node, Outline, TreeReader

_ROLES = {"human": "user", "assistant": "assistant"}


class ClaudeAiReader(TreeReader):
    family = "claude-ai"

    @staticmethod
    def recognises(record: Json) -> bool:
        return isinstance(record.get("chat_messages"), list)

    @staticmethod
    def outline(conversation: Json) -> Outline:
        return Outline(conversation.get("uuid"), conversation.get("name"), conversation.get("created_at"))

    def nodes(self, conversation: Json) -> Iterator[Node]:
        previous = ""
        for number, message in enumerate(objects_of(conversation.get("chat_messages"))):
            name, sender = id_of(message.get("uuid")) or f"#{number}", text_of(message.get("sender"))
            if sender not in _ROLES or not (message.get("content") or isinstance(message.get("text"), str)):
                self.cannot_read(f"message/{sender}")
            text = joined_text(message.get("content"))
            # A reply's `text` also holds its reasoning, and stand-ins for its tools.
            if not text and (sender == "human" or not message.get("content")):
                text = text_of(message.get("text"))
            parent = id_of(message.get("parent_message_uuid")) or previous  # not every export has branches
            yield Node(name, parent, _ROLES.get(sender, ""), text, message.get("created_at"))
            previous = name
