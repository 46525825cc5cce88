"""Invented conversations, as each web app exports them and as Cherry Studio keeps them."""

import io
import json
import zipfile

from tests.ingest.transcripts import START, iso, uid

TALK = [(0, "user", "帮我写一份请假条"), (1, "assistant", "请假条如下。"), (2, "user", "再短一点")]
"""Each message is the number of its parent, its role and its text. They are numbered from 1."""


def deepseek(name, talk, title="请假"):
    mapping = {"root": {"id": "root", "parent": None, "message": None}}
    for number, (parent, role, text) in enumerate(talk, 1):
        kinds = [("REQUEST", text)] if role == "user" else [("THINK", "先想想"), ("RESPONSE", text)]
        message = {"inserted_at": iso(number), "fragments": [{"type": kind, "content": said} for kind, said in kinds]}
        mapping[str(number)] = {"id": str(number), "parent": str(parent or "root"), "message": message}
    return {"id": uid(name), "title": title, "inserted_at": iso(0), "mapping": mapping}


def chatgpt(name, talk, title="请假", shown=None):
    mapping = {uid((name, 0)): {"parent": None, "message": None}}
    for number, (parent, role, text) in enumerate(talk, 1):
        message = {"author": {"role": role}, "create_time": START / 1000 + number, "recipient": "all"}
        more = text if isinstance(text, dict) else {"content": {"content_type": "text", "parts": [text]}}
        mapping[uid((name, number))] = {"parent": uid((name, parent)), "message": message | more}
    about = {"conversation_id": uid(name), "title": title, "create_time": START / 1000}
    return about | {"current_node": uid((name, shown or len(talk))), "mapping": mapping}


def claude_ai(name, talk, title="请假"):
    messages = [
        {
            "uuid": uid((name, number)),
            "parent_message_uuid": uid((name, parent)),
            "sender": "human" if role == "user" else role,
            "created_at": iso(number),
            "text": text if role == "user" else f"先想想{text}",
            "content": [{"type": "thinking", "thinking": "先想想"}, {"type": "text", "text": text}],
            "attachments": [{"extracted_content": "附件里的字"}],
        }
        for number, (parent, role, text) in enumerate(talk, 1)
    ]
    return {"uuid": uid(name), "name": title, "created_at": iso(0), "chat_messages": messages}


def cherry_chat(name, talk, title="请假"):
    messages = [
        {
            "id": uid((name, number)),
            "topic_id": uid(name),
            "parent_id": uid((name, parent)) if parent else None,
            "role": role,
            "data": json.dumps({"parts": [{"type": "reasoning", "text": "先想想"}, {"type": "text", "text": text}]}),
            "created_at": START + number * 1000,
        }
        for number, (parent, role, text) in enumerate(talk, 1)
    ]
    return {"id": uid(name), "name": title, "active_node_id": uid((name, len(talk))), "messages": messages}


EXPORTERS = {"deepseek": deepseek, "chatgpt": chatgpt, "claude-ai": claude_ai}


def listed(*conversations):
    return json.dumps(conversations, ensure_ascii=False).encode()


def zipped(files):
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return data.getvalue()
