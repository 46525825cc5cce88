"""DeepSeek's export. Its messages have no role: the kind of a fragment tells who wrote it."""

import re

from convkb.sources.fields import object_of, objects_of, text_of
from convkb.sources.records import Json
from convkb.sources.trees import MappingReader, Node, Outline

_CITATION = re.compile(r"\[(?:citation|reference):\d+\]")


class DeepSeekReader(MappingReader):
    family = "deepseek"

    @staticmethod
    def recognises(record: Json) -> bool:
        nodes = object_of(record.get("mapping")).values()
        return any("fragments" in object_of(object_of(node).get("message")) for node in nodes) or (
            bool(nodes) and "inserted_at" in record
        )

    @staticmethod
    def outline(conversation: Json) -> Outline:
        return Outline(conversation.get("id"), conversation.get("title"), conversation.get("inserted_at"))

    def with_words(self, node: Node, message: Json) -> Node:
        fragments = objects_of(message.get("fragments"))
        for kind, role in (("REQUEST", "user"), ("RESPONSE", "assistant")):
            if texts := [f.get("content") for f in fragments if f.get("type") == kind]:
                if not all(isinstance(text, str) for text in texts):
                    self.cannot_read(f"{kind}/content")
                text = "\n".join(map(text_of, texts))
                words = text if role == "user" else _CITATION.sub("", text)
                return node._replace(role=role, text=words, sent_at=message.get("inserted_at"))
        # A reply may have been stopped while it was still thinking or searching.
        if "fragments" not in message or any(f.get("content") and f.get("type") != "THINK" for f in fragments):
            self.cannot_read("message/fragments")
        return node
