"""Cherry Studio 2, which keeps its chats and its agents' sessions in one SQLite file."""

import sqlite3
from collections.abc import Iterator
from itertools import groupby
from pathlib import Path

from convkb.sources.app_database import copy_of
from convkb.sources.fields import id_of, object_of, objects_of, parsed, text_of
from convkb.sources.records import Json
from convkb.sources.trees import Node, Outline, TreeReader


def conversations(path: Path) -> Iterator[Json]:
    """Yield each chat's or session's row with its `messages`. Whole rows are read, as columns vary by version."""
    with copy_of(path) as database:
        yield from _with_messages(database, "topic", "message", "topic_id")
        tables = {name for (name,) in database.execute("SELECT name FROM sqlite_master")}
        folders = dict(database.execute("SELECT id, path FROM agent_workspace")) if "agent_workspace" in tables else {}
        if "agent_session_message" in tables:
            for session in _with_messages(database, "agent_session", "agent_session_message", "session_id"):
                yield session | {"cwd": folders.get(session.get("workspace_id"))}


def _with_messages(database: sqlite3.Connection, table: str, messages: str, link: str) -> Iterator[Json]:
    owners = {row["id"]: dict(row) for row in database.execute(f"SELECT *, id FROM {table}")}
    rows = database.execute(f"SELECT * FROM {messages} ORDER BY {link}, created_at, rowid")
    for owner, own in groupby(rows, lambda row: row[link]):
        if owner in owners:
            yield owners[owner] | {"messages": list(map(dict, own))}


class CherryReader(TreeReader):
    family = "cherry"

    @staticmethod
    def outline(conversation: Json) -> Outline:
        get = conversation.get
        return Outline(get("id"), get("name"), get("created_at"), get("active_node_id"))

    def nodes(self, conversation: Json) -> Iterator[Node]:
        self.set_cwd(conversation.get("cwd"))
        previous = ""
        for row in objects_of(conversation.get("messages")):
            node = Node(id_of(row.get("id")), id_of(row.get("parent_id", previous)))  # an agent's session is one line
            role, previous = text_of(row.get("role")), node.id
            if role in ("user", "assistant"):
                text = "" if row.get("deleted_at") else self._text(object_of(parsed(row.get("data"))))
                node = node._replace(role=role, text=text, sent_at=row.get("created_at"))
            elif role not in ("root", "system", "tool"):
                self.cannot_read(f"message/{role}")
            yield node

    def _text(self, data: Json) -> str:
        if "parts" not in data and "blocks" not in data:
            self.cannot_read("message/data")
        texts = [part.get("text") for part in objects_of(data.get("parts")) if part.get("type") == "text"]
        early = [block.get("content") for block in objects_of(data.get("blocks")) if block.get("type") == "main_text"]
        return "\n".join(map(text_of, texts or early))
