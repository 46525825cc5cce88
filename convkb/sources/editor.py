"""The CodeBuddy editor, which keeps a folder for each conversation and a file for each message."""

import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from convkb.sources.fields import id_of, joined_text, object_of, objects_of, parsed, text_of
from convkb.sources.records import Json
from convkb.sources.trees import Node, Outline, TreeReader
from convkb.sources.workbuddy import own_words

_WORKSPACE = re.compile(r"^Workspace Folder: (.+?)\s*$", re.MULTILINE)


def conversation(index: Path) -> Json:
    """Return the conversation that this index lists, with its name and its `messages` in order."""
    folder, listed = index.parent, []
    with suppress(OSError):
        listed = objects_of(_json_in(folder.parent / index.name).get("conversations"))
    about = next((each for each in listed if each.get("id") == folder.name), {"id": folder.name})
    # An id is never made into a path, since sign-ins lie nearby.
    files = {file.stem: file for file in folder.glob("messages/*.json")}
    ids = (id_of(entry.get("id")) for entry in objects_of(_json_in(index).get("messages")))
    return about | {"messages": [_json_in(files[id_]) | {"id": id_} for id_ in ids if id_ in files]}


def _json_in(path: Path) -> Json:
    return object_of(parsed(path.read_text("utf-8-sig", "replace")))


class EditorReader(TreeReader):
    family = "codebuddy-editor"

    @staticmethod
    def outline(conversation: Json) -> Outline:
        return Outline(conversation.get("id"), conversation.get("name"), conversation.get("createdAt"))

    def nodes(self, conversation: Json) -> Iterator[Node]:
        previous = ""
        for message in conversation["messages"]:
            role, content = text_of(message.get("role")), object_of(parsed(message.get("message"))).get("content")
            text = joined_text(content)
            if role == "user":
                text, wrappers = own_words([text], self.wrapper_tags)
                self.set_cwd(next(iter(_WORKSPACE.findall(wrappers)), None))
            if content is None or role not in ("user", "assistant", "tool", "system"):
                self.cannot_read(f"message/{role}")
            elif role in ("user", "assistant"):
                yield Node(message["id"], previous, role, text, message.get("createdAt"))
                previous = message["id"]
