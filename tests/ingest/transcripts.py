"""Records as each app writes them."""

import json
import os
import uuid
from datetime import UTC, datetime

START = 1_785_459_600_000
"""2026-07-31 09:00 in Shanghai, in milliseconds."""


def uid(name):
    return str(uuid.uuid5(uuid.NAMESPACE_URL, str(name)))


def iso(second):
    return datetime.fromtimestamp(START / 1000 + second, UTC).isoformat(timespec="milliseconds")[:-6] + "Z"


def encoded(*records):
    return b"".join(json.dumps(record, ensure_ascii=False).encode() + b"\n" for record in records)


def put(path, data, mode="wb"):
    """Write bytes, and move the modification time on even where the clock is coarse."""
    path.parent.mkdir(parents=True, exist_ok=True)
    before = path.stat().st_mtime_ns if path.exists() else 0
    with path.open(mode) as file:
        file.write(data)
    changed = max(path.stat().st_mtime_ns, before + 1_000_000)
    os.utime(path, ns=(changed, changed))
    return path


def buddy(second, role, text, **more):
    block = {"type": "input_text" if role == "user" else "output_text", "text": text}
    record = {"id": uid(second), "timestamp": START + second * 1000, "type": "message", "role": role}
    return record | {"content": [block], "cwd": "d:\\资料\\预算"} | more


def buddy_file(machine, session="s1"):
    return machine.path / ".workbuddy" / "projects" / "d-资料-预算" / f"{session}.jsonl"


def claude(second, role, content, **more):
    message = {"role": role, "content": content}
    return {"type": role, "uuid": uid(second), "timestamp": iso(second), "cwd": "/w/shop", "message": message} | more


def claude_file(machine, session="s1"):
    return machine.path / ".claude" / "projects" / "-w-shop" / f"{session}.jsonl"


def codex(second, kind, **payload):
    return {"timestamp": iso(second), "type": kind, "payload": payload}


def codex_item(second, role, text):
    block = {"type": "input_text" if role == "user" else "output_text", "text": text}
    return codex(second, "response_item", type="message", role=role, content=[block])


def codex_turn(second, name, question, answer):
    return [
        codex(second, "event_msg", type="task_started", turn_id=uid(name)),
        codex_item(second, "user", question),
        codex(second, "event_msg", type="user_message", message=question),
        codex(second + 1, "event_msg", type="agent_message", message=answer),
        codex_item(second + 1, "assistant", answer),
        codex(second + 1, "event_msg", type="task_complete", turn_id=uid(name)),
    ]


def codex_file(machine, session="s1", ending=".jsonl"):
    return machine.path / ".codex" / "sessions" / "2026/07/31" / f"rollout-2026-07-31T09-00-00-{session}{ending}"


def pi_header(session="s1", version=3, **more):
    return {"type": "session", "version": version, "id": session, "timestamp": iso(0), "cwd": "/w/app"} | more


def pi(second, role, text, **more):
    message = {"role": role, "content": [{"type": "text", "text": text}]} | more
    return {"type": "message", "id": f"{second:08x}", "timestamp": iso(second), "message": message}


def pi_file(machine, session="s1"):
    return machine.path / ".pi/agent/sessions/--w-app--" / f"2026-07-31T01-00-00-000Z_{session}.jsonl"


def claw_file(machine, name="s1.jsonl"):
    return machine.path / ".openclaw/agents/main/sessions" / name


def taken_in(machine, path, *records, mode="wb"):
    """Write the records, ingest, and return all of the person's words."""
    put(path, encoded(*records), mode)
    machine.run("ingest")
    return machine.texts()


def contents(machine):
    """What must be the same however the history arrived."""
    return (
        machine.rows("SELECT session, seq, role, sent_at, text, message FROM v_turns ORDER BY 1, 2"),
        machine.rows("SELECT session, kind, quote, confidence, status FROM v_insights ORDER BY 1, 2, 3, 4, 5"),
        machine.rows("SELECT session, source, project, title, started_at FROM v_sessions ORDER BY 1"),
        machine.rows("SELECT name, target, outcome, error FROM tool_calls ORDER BY called_at, key"),
    )


def configure(machine, text):
    put(machine.store / "config.toml", text.encode())
