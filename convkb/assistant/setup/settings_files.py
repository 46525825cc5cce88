"""convkb's entries in an assistant's settings files, which are JSON or TOML. All that is not ours stays.

Each `put_` function changes the parsed settings in place, and `changed` turns that into the file's new text. Both raise
ValueError for a file that is not shaped as expected.
"""

import json
import re
import shlex
import tomllib
from collections.abc import Callable, Sequence
from contextlib import suppress
from itertools import pairwise
from pathlib import Path
from typing import Any

import tomlkit

from convkb.edits import documents
from convkb.errors import ConvkbError

Settings = dict[str, Any]

_HOOK_EVENTS = ("SessionStart", "UserPromptSubmit")
_SERVER = "convkb"
_OWN_HOOK = re.compile(r" -m convkb(?:\.cli\.launch)? .*context --hook$")
_OWN_MODULES = ("convkb", "convkb.cli.launch")
_HOOK_SECONDS = 10
_REVIEW_TOOLS = ("review", "submit_review")
_UNASKED_TOOLS = ("ask", "search", "show", "recurring", "context", "proposals", *_REVIEW_TOOLS)
"""The tools that read and review. One that writes memory, pages, notes or marks must never be among them."""
_ALLOW_RULES = [f"mcp__{_SERVER}__{tool}" for tool in _UNASKED_TOOLS]
# An earlier release wrote these, and with them Codex does not start once convkb is gone or broken.
_REQUIRED = {"required": True, "startup_timeout_sec": 60}
_JSON_SERVERS, _TOML_SERVERS = "mcpServers", "mcp_servers"


def changed(path: Path, text: str, change: Callable[[Settings], None]) -> str:
    """Return the file's text after `change` has worked on its settings, with comments and layout kept."""
    change(expected := _parsed(path, text))
    if expected == _parsed(path, text):
        return text
    if not is_toml(path):
        return _json_text(expected, text)
    change(document := tomlkit.parse(text))
    new = tomlkit.dumps(document)
    # Among dotted keys, a new table can swallow the lines below it.
    if tomllib.loads(new) != expected:
        raise ValueError("the layout cannot be kept")
    # tomlkit sets a table off with a blank line, and leaves that behind when the table goes.
    return new if text.endswith("\n\n") else re.sub(r"\n+\Z", "\n", new)


def is_toml(path: Path) -> bool:
    return path.suffix == ".toml"


def put_server(settings: Settings, path: Path, command: Sequence[str] | None, defers_tools: bool) -> None:
    """Enter convkb's MCP server or, with no `command`, take it out. What the person added to the entry stays."""
    key = _TOML_SERVERS if is_toml(path) else _JSON_SERVERS
    servers = _part(settings, key, {})
    if command is None:
        if _SERVER in servers:
            del servers[_SERVER]
            if not servers:
                del settings[key]
        return
    entry = _part(servers, _SERVER, {})
    if all(entry.get(name) == value for name, value in _REQUIRED.items()):
        del entry["required"]
    entry.update(command=command[0], args=list(command[1:]))
    if defers_tools:
        entry.setdefault("tools", {tool: {"defer_loading": False} for tool in _REVIEW_TOOLS})
    servers.setdefault(_SERVER, entry)
    settings.setdefault(key, servers)


def put_allow_rules(settings: Settings, wanted: bool) -> None:
    """Allow the tools that read and review to run unasked, or no longer allow it."""
    permissions = _part(settings, "permissions", {})
    old = _part(permissions, "allow", [])
    if wanted:
        new = old + [rule for rule in _ALLOW_RULES if rule not in old]
    else:
        new = [rule for rule in old if rule not in _ALLOW_RULES]
    if new != old:
        _set_or_drop(permissions, "allow", new)
        _set_or_drop(settings, "permissions", permissions)


def put_codex_approvals(settings: Settings, wanted: bool) -> None:
    """Do the same for Codex, in its MCP entry. A tool that the person gave a setting of their own keeps it."""
    entry, approved = _part(_part(settings, _TOML_SERVERS, {}), _SERVER, {}), {"approval_mode": "approve"}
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


def put_hooks(settings: Settings, run: dict[str, Any] | None) -> None:
    """Enter convkb's hooks or, with no `run`, take them out. `run` holds their `command`, and perhaps `args`."""
    hooks = _part(settings, "hooks", {})
    own = [{"type": "command", **run, "timeout": _HOOK_SECONDS}] if run else []
    for event in _HOOK_EVENTS:
        groups = _part(hooks, event, [])
        if [_line_of(hook) for group in groups for hook in _own_hooks(group)] != list(map(_line_of, own)):
            others = [kept for group in groups if (kept := _without_own(group)) is not None]
            _set_or_drop(hooks, event, [*others, {"hooks": own}] if own else others)
            _set_or_drop(settings, "hooks", hooks)


def server_command(path: Path) -> list[str]:
    """Return the command of convkb's MCP entry in the file, if it has one in the form that `setup` writes."""
    with suppress(ValueError, ConvkbError):
        entry = _part(_part(_read(path), _TOML_SERVERS if is_toml(path) else _JSON_SERVERS, {}), _SERVER, {})
        command = [str(word) for word in (entry.get("command"), *_part(entry, "args", []))]
        if any(("-m", module) in pairwise(command) for module in _OWN_MODULES):
            return command
    return []


def hook_command(path: Path) -> list[str]:
    """Return the command of convkb's first hook in the file, if it has one."""
    with suppress(ValueError, ConvkbError):
        events = _part(_read(path), "hooks", {})
        own = (hook for event in _HOOK_EVENTS for group in _part(events, event, []) for hook in _own_hooks(group))
        return shlex.split(next(map(_line_of, own), ""))
    return []


def holds_only_our_server(path: Path) -> bool:
    with suppress(ValueError, ConvkbError):
        settings = _read(path)
        return list(settings) == [_JSON_SERVERS] and list(_part(settings, _JSON_SERVERS, {})) == [_SERVER]
    return False


def _read(path: Path) -> Settings:
    return _parsed(path, documents.read(path).text)


def _set_or_drop(parent: Settings, key: str, value: object) -> None:
    parent[key] = value
    if not value:
        del parent[key]


def _part(parent: Settings, key: str, empty: Any) -> Any:
    """Return a table or list of the settings, or `empty` if it is missing. One of another type raises ValueError."""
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


def _parsed(path: Path, text: str) -> Settings:
    if is_toml(path):
        return tomllib.loads(text)
    settings = json.loads(text.strip() or "{}", object_pairs_hook=_without_repeats)
    if not isinstance(settings, dict):
        raise ValueError("not an object")
    return settings


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    """Refuse a repeated key, since writing the file back would silently drop one of its values."""
    if len(unique := dict(pairs)) < len(pairs):
        raise ValueError("repeated key")
    return unique


def _json_text(settings: Settings, old: str) -> str:
    """Return the settings laid out like the old text, or "" when nothing is left."""
    if not settings:
        return ""
    indent = re.search(r"\n([ \t]+)\S", old)
    text = json.dumps(settings, ensure_ascii=False, indent=indent[1] if indent else 2)
    text = re.sub("[\ud800-\udfff]", lambda half: f"\\u{ord(half[0]):04x}", text)  # an emoji that the app cut in two
    return text + ("\n" if old.endswith("\n") or not old else "")
