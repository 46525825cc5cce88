"""convkb's entries in an assistant's settings. Text goes in and text comes out; all that is not ours stays.

A file that is not shaped as expected raises ValueError.
"""

import json
import re
import shlex
import tomllib
from collections.abc import Callable, Sequence
from itertools import pairwise
from typing import Any

import tomlkit

HOOK_EVENTS = ("SessionStart", "UserPromptSubmit")
_SERVER = "convkb"
_OWN_HOOK = re.compile(r" -m convkb(?:\.cli\.launch)? .*context --hook$")
_OWN_MODULES = ("convkb", "convkb.cli.launch")
_HOOK_SECONDS = 10
_REVIEW_TOOLS = ("review", "submit_review")
_UNASKED_TOOLS = ("ask", "search", "show", "recurring", "context", "proposals", *_REVIEW_TOOLS)
"""The tools that read and review. One that writes memory, pages, notes or marks must never be among them."""
_ALLOW_RULES = [f"mcp__{_SERVER}__{tool}" for tool in _UNASKED_TOOLS]
# Version 0.1.0 wrote these, and with them Codex does not start once convkb is gone or broken.
_REQUIRED = {"required": True, "startup_timeout_sec": 60}


def with_json_server(text: str, command: Sequence[str] | None, defers_tools: bool = False) -> str:
    """Return the settings with convkb's MCP server entered, or with no `command`, taken out."""
    settings = _read_json(text)
    changed = _put_server(settings, "mcpServers", command)
    if command and defers_tools and "tools" not in (entry := settings["mcpServers"][_SERVER]):
        entry["tools"], changed = {tool: {"defer_loading": False} for tool in _REVIEW_TOOLS}, True
    return _json_text(settings, text) if changed else text


def with_toml_server(text: str, command: Sequence[str] | None) -> str:
    new = _changed_toml(text, lambda settings: _put_server(settings, "mcp_servers", command))
    # tomlkit sets a table off with a blank line, and leaves that behind when the table goes.
    return new if command or new == text else re.sub(r"\n+\Z", "\n", new)


def with_json_allow_rules(text: str, wanted: bool) -> str:
    """Return the settings with the tools that read and review allowed to run unasked, or no longer allowed."""
    settings = _read_json(text)
    permissions = settings["permissions"] = _part(settings, "permissions", {})
    old = _part(permissions, "allow", [])
    if wanted:
        new = old + [rule for rule in _ALLOW_RULES if rule not in old]
    else:
        new = [rule for rule in old if rule not in _ALLOW_RULES]
    permissions["allow"] = new
    if not new:
        del permissions["allow"]
    if not permissions:
        del settings["permissions"]
    return text if new == old else _json_text(settings, text)


def with_toml_allow_rules(text: str, wanted: bool) -> str:
    """Return the same for Codex. A tool that the person gave a setting of their own keeps it."""

    def change(settings: dict[str, Any]) -> None:
        entry, approved = _part(_part(settings, "mcp_servers", {}), _SERVER, {}), {"approval_mode": "approve"}
        tools = _part(entry, "tools", {})
        for tool in _UNASKED_TOOLS:
            if wanted:
                tools.setdefault(tool, approved)
            elif tools.get(tool) == approved:
                del tools[tool]
        if tools:
            entry.setdefault("tools", tools)
        else:
            entry.pop("tools", None)

    return _changed_toml(text, change)


def server_command(text: str, is_toml: bool) -> list[str]:
    """The command of convkb's MCP entry; empty unless it has the form that `setup` writes."""
    servers = _part(tomllib.loads(text), "mcp_servers", {}) if is_toml else _part(_read_json(text), "mcpServers", {})
    entry = _part(servers, _SERVER, {})
    command = [str(word) for word in (entry.get("command"), *_part(entry, "args", []))]
    return command if any(("-m", module) in pairwise(command) for module in _OWN_MODULES) else []


def with_hooks(text: str, run: dict[str, Any] | None) -> str:
    """`run` holds a hook's `command`, and perhaps its `args`. With none, without the hooks."""
    settings = _read_json(text)
    hooks = _part(settings, "hooks", {})
    own = [{"type": "command", **run, "timeout": _HOOK_SECONDS}] if run else []
    changed = False
    for event in HOOK_EVENTS:
        groups = _part(hooks, event, [])
        present = [_line_of(hook) for group in groups for hook in _own_hooks(group)]
        if present == [_line_of(hook) for hook in own]:
            continue
        changed = True
        hooks[event] = [kept for group in groups if (kept := _without_own(group)) is not None]
        hooks[event] += [{"hooks": own}] if own else []
        if not hooks[event]:
            del hooks[event]
    settings["hooks"] = hooks
    if not hooks:
        del settings["hooks"]
    return _json_text(settings, text) if changed else text


def hook_commands(text: str) -> list[list[str]]:
    events = _part(_read_json(text), "hooks", {})
    own = (hook for event in HOOK_EVENTS for group in _part(events, event, []) for hook in _own_hooks(group))
    return [shlex.split(_line_of(hook)) for hook in own]


def _put_server(settings: dict[str, Any], key: str, command: Sequence[str] | None) -> bool:
    """Returns whether anything changed. What the person added to the entry, such as `disabled`, stays."""
    servers = _part(settings, key, {})
    if command is None:
        if _SERVER not in servers:
            return False
        del servers[_SERVER]
        if not servers:
            del settings[key]
        return True
    wanted, entry = {"command": command[0], "args": list(command[1:])}, _part(servers, _SERVER, {})
    if all(entry.get(name) == value for name, value in _REQUIRED.items()):
        del entry["required"]
    elif all(entry.get(name) == value for name, value in wanted.items()):
        return False
    if key not in settings:
        settings[key] = {_SERVER: wanted}
    elif _SERVER not in servers:
        servers[_SERVER] = wanted
    else:
        entry.update(wanted)
    return True


def _changed_toml(text: str, change: Callable[[dict[str, Any]], object]) -> str:
    """Return the text after `change` has worked on its settings, with comments and layout kept."""
    change(expected := tomllib.loads(text))
    if expected == tomllib.loads(text):
        return text
    change(document := tomlkit.parse(text))
    new = tomlkit.dumps(document)
    # Among dotted keys, a new table can swallow the lines below it.
    if tomllib.loads(new) != expected:
        raise ValueError("the layout cannot be kept")
    return new


def _part(parent: dict[str, Any], key: str, empty: Any) -> Any:
    part = parent.get(key, empty)
    if not isinstance(part, type(empty)):
        raise ValueError(key)
    return part


def _own_hooks(group: object) -> list[dict[str, Any]]:
    hooks = _part(group, "hooks", []) if isinstance(group, dict) else []
    return [hook for hook in hooks if isinstance(hook, dict) and _OWN_HOOK.search(_line_of(hook))]


def _line_of(hook: dict[str, Any]) -> str:
    command, args = str(hook.get("command")), _part(hook, "args", [])
    return shlex.join(map(str, (command, *args))) if args else command


def _without_own(group: Any) -> Any:
    if not (own := _own_hooks(group)):
        return group
    others = [hook for hook in group["hooks"] if hook not in own]
    return group | {"hooks": others} if others else None


def _read_json(text: str) -> dict[str, Any]:
    settings = json.loads(text if text.strip() else "{}", object_pairs_hook=_without_repeats)
    if not isinstance(settings, dict):
        raise ValueError("not an object")
    return settings


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    """Writing the file back would silently drop one of two values."""
    if len(unique := dict(pairs)) < len(pairs):
        raise ValueError("repeated key")
    return unique


def _json_text(settings: dict[str, Any], old: str) -> str:
    """Laid out like the old text; empty when nothing is left."""
    if not settings:
        return ""
    indent = re.search(r"\n([ \t]+)\S", old)
    text = json.dumps(settings, ensure_ascii=False, indent=indent[1] if indent else 2)
    text = re.sub("[\ud800-\udfff]", lambda half: f"\\u{ord(half[0]):04x}", text)  # an emoji that the app cut in two
    return text + ("\n" if old.endswith("\n") or not old else "")
