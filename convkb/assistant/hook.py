"""Answering a host's hook. It only reads what is already stored."""

import json
from typing import Any

from convkb.config.environment import Environment
from convkb.store.connection import ReadOnlyStore


def answer(env: Environment, event: dict[str, Any], depth: str) -> str:
    """What to print: the hosts' JSON, in ASCII so that no code page can spoil it; empty with nothing to say."""
    name, prompt = event.get("hook_event_name"), event.get("prompt")
    if name != "SessionStart" and not (name == "UserPromptSubmit" and isinstance(prompt, str)):
        return ""
    with ReadOnlyStore(env.home) as store:
        from convkb.assistant.context_pack import callback_text, context_pack
        from convkb.recall.callbacks import callback

        if name == "SessionStart":
            text = context_pack(store, env, depth).text
        else:
            text = callback_text(env, callback(store, env, str(prompt), event.get("session_id")))
    return json.dumps({"hookSpecificOutput": {"hookEventName": name, "additionalContext": text}}) if text else ""
