"""ChatGPT's export."""

import re

from convkb.sources.fields import object_of, text_of
from convkb.sources.records import Json
from convkb.sources.trees import MappingReader, Node, Outline

_NOT_PROSE = ("thoughts", "reasoning_recap", "code", "system_error", "user_editable_context", "model_editable_context")
# Private characters enclose what the page draws as a citation or a card. Only a named thing is part of the sentence.
_WIDGET = re.compile('\ue200(?:entity\ue202\\["[^"]*", ?"([^"]*)")?[^\ue200\ue201]*\ue201')
_DRAFT = re.compile(r"^:::writing\b[^\n]*\n(.*?)(?:\n?:::[ \t]*$|\Z)", re.DOTALL | re.MULTILINE)
_CITATION = re.compile(r"【[\d:]+†[^】\n]*】")


class ChatGptReader(MappingReader):
    family = "chatgpt"

    @staticmethod
    def recognises(record: Json) -> bool:
        return "current_node" in record and isinstance(record.get("mapping"), dict)

    @staticmethod
    def outline(conversation: Json) -> Outline:
        get = conversation.get
        return Outline(get("conversation_id") or get("id"), get("title"), get("create_time"), get("current_node"))

    def with_words(self, node: Node, message: Json) -> Node:
        role, content = text_of(object_of(message.get("author")).get("role")), object_of(message.get("content"))
        if (
            role in ("system", "tool")
            or content.get("content_type") in _NOT_PROSE
            or message.get("recipient") not in (None, "all")  # a call of a tool
            or object_of(message.get("metadata")).get("is_visually_hidden_from_conversation")
        ):
            return node
        if role not in ("user", "assistant") or not isinstance(content.get("parts"), list):
            self.cannot_read(f"{role}/{text_of(content.get('content_type'))}")
            return node
        text = "\n".join(filter(None, map(_words_in, content["parts"])))
        words = text if role == "user" else _CITATION.sub("", _DRAFT.sub(r"\1", _WIDGET.sub(r"\1", text)))
        return node._replace(role=role, text=words, sent_at=message.get("create_time"))


def _words_in(part: object) -> str:
    is_speech = object_of(part).get("content_type") == "audio_transcription"
    return text_of(object_of(part).get("text") if is_speech else part)
