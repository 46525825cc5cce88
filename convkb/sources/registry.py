"""The apps that convkb reads, and where each keeps its files. Readers load only when there is something to read."""

import json
import os
import re
import sys
from collections.abc import Iterable
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from convkb.config.environment import Environment

if TYPE_CHECKING:
    from convkb.sources.reader import Reader
    from convkb.sources.records import Json


class Source(NamedTuple):
    name: str
    label: str
    reader: str
    """`module.Class` in this package."""
    homes: tuple[str, ...] = ()
    variable: str = ""
    """The environment variable that replaces the first of `homes`."""
    folders: tuple[str, ...] = ()
    """Where transcripts lie under a root, with `*` for one level and `**` for any."""
    catalog: str = ""
    """The file under a root with titles and deletions."""
    version: int = 3
    """Raise it when the reader improves: files still on disk are then read again."""
    app_data: str = ""
    """One more root, under the folder in which the system keeps desktop apps' data."""
    is_local_data: bool = False
    """Whether that is the folder for data that stays on one machine."""

    def roots(self, env: Environment) -> list[Path]:
        roots = _usual_roots(env, self)
        if moved := self.moved_root(env):
            roots[0] = moved
        if self.name == "cherry" and (elsewhere := _moved_by_cherry(env)):
            return elsewhere  # What stays in the usual place is a stale copy.
        return roots + (_in_app_data(env, self.app_data, self.is_local_data) if self.app_data else [])

    def moved_root(self, env: Environment) -> Path | None:
        """Return the folder that a variable puts in place of the first root, if one does.

        WorkBuddy runs CodeBuddy's engine with CodeBuddy's variable set to its own folder, and every command that it
        starts inherits that. Such a folder is WorkBuddy's, and says nothing about where CodeBuddy is.
        """
        named = _folder_in(env, self.variable)
        if self.name == "codebuddy" and named and _is_workbuddys(env, named):
            return None
        if self.name == "workbuddy" and not named:
            inherited = _folder_in(env, SOURCES["codebuddy"].variable)
            if inherited and _is_workbuddys(env, inherited) and not _is_among(inherited, _usual_roots(env, self)):
                return inherited
        return named

    def reader_class(self) -> "type[Reader]":
        module, name = self.reader.split(".")
        reader: type[Reader] = getattr(import_module(f"convkb.sources.{module}"), name)
        return reader


APPS = (
    Source(
        "workbuddy",
        "WorkBuddy",
        "workbuddy.WorkBuddyReader",
        (".workbuddy", ".workbuddy-ai"),
        "WORKBUDDY_CONFIG_DIR",
        ("projects/*",),
        "workbuddy.db",
    ),
    Source(
        "codebuddy", "CodeBuddy", "workbuddy.WorkBuddyReader", (".codebuddy",), "CODEBUDDY_CONFIG_DIR", ("projects/*",)
    ),
    Source(
        "claude",
        "Claude Code",
        "claude.ClaudeReader",
        (".claude", ".config/claude"),
        "CLAUDE_CONFIG_DIR",
        ("projects/*",),
    ),
    Source(
        "codex",
        "Codex",
        "codex.CodexReader",
        (".codex",),
        "CODEX_HOME",
        ("sessions/**", "archived_sessions/**"),
        "session_index.jsonl",
    ),
    Source(
        "openclaw",
        "OpenClaw",
        "openclaw.OpenClawReader",
        (".openclaw", ".clawdbot", ".qclaw", ".kimi_openclaw"),
        "OPENCLAW_STATE_DIR",
        ("agents/*/sessions", "agents/*/agent"),
    ),
    Source("pi", "pi", "openclaw.PiReader", (".pi/agent",), "PI_CODING_AGENT_DIR", ("sessions/*",)),
)
"""The assistants that convkb can also be installed into."""
LOCAL = (
    *APPS,
    Source(
        "qoder",
        "Qoder",
        "claude.QoderReader",
        (".qoderwork", ".qoder", ".qoderworkcn", ".qoder-cn", ".qwenworkcn"),
        folders=("projects/**",),
        app_data="Qoder/SharedClientCache/cli",
    ),
    Source("cherry", "Cherry Studio", "cherry.CherryReader", folders=("Data",), app_data="CherryStudio"),
)
"""The apps that are found without being pointed at. Each has a switch in the settings."""
EDITOR = Source(
    "codebuddy",
    "CodeBuddy",
    "editor.EditorReader",
    folders=("Data/*/*/*/history/*/*",),
    app_data="CodeBuddyExtension",
    is_local_data=True,
)
"""CodeBuddy's editor shares its name and switch with the command line, and nothing else."""
EXPORTS = (
    Source("deepseek", "DeepSeek", "deepseek.DeepSeekReader"),
    Source("chatgpt", "ChatGPT", "chatgpt.ChatGptReader"),
    Source("claude-ai", "Claude.ai", "claude_ai.ClaudeAiReader"),
)
GENERIC = Source("generic", "JSONL", "generic.GenericReader")
SOURCES = {source.name: source for source in (*LOCAL, *EXPORTS, GENERIC)}


def enabled_sources(env: Environment) -> list[Source]:
    return [source for source in (*LOCAL, EDITOR) if env.settings[f"sources.{source.name}"]]


def enabled_apps(env: Environment) -> list[Source]:
    return [source for source in enabled_sources(env) if source in APPS]


def detect(path: str, records: Iterable["Json"]) -> Source | None:
    """Return the app that wrote a file which the person pointed at, going by its path and first records."""
    if re.search(r"[\\/]rollout-\d{4}-[^\\/]*$", path):
        return SOURCES["codex"]  # the oldest rollouts look like any other list of messages
    # Three pairs of apps share a format, so only the path can tell them apart.
    candidates = (
        "codex",
        "qoder" if re.search(r"(?i)[\\/](\.?qoder(work)?(-?cn)?|\.qwenworkcn)[\\/]", path) else "claude",
        "pi" if re.search(r"[\\/]\.pi[\\/]|\dZ_[^\\/]*$", path) else "openclaw",
        "codebuddy" if ".codebuddy" in path else "workbuddy",
        "generic",
    )
    for record in records:
        for name in candidates:
            if SOURCES[name].reader_class().recognises(record):
                return SOURCES[name]
    return None


def _usual_roots(env: Environment, source: Source) -> list[Path]:
    return [env.user_home / home for home in source.homes]


def _folder_in(env: Environment, variable: str) -> Path | None:
    written = env.variables.get(variable)
    if not written:
        return None
    return env.path(written) if written.startswith("~") else Path(written).absolute()


def _is_workbuddys(env: Environment, folder: Path) -> bool:
    workbuddy = SOURCES["workbuddy"]
    roots = [*_usual_roots(env, workbuddy), *filter(None, [_folder_in(env, workbuddy.variable)])]
    return folder.name in workbuddy.homes or os.path.isfile(folder / workbuddy.catalog) or _is_among(folder, roots)


def _is_among(folder: Path, roots: list[Path]) -> bool:
    return os.path.realpath(folder) in map(os.path.realpath, roots)


def _moved_by_cherry(env: Environment) -> list[Path]:
    """Return the data folders that exist, of those that Cherry Studio names for each of its installations."""
    try:
        moved = json.loads((env.user_home / ".cherrystudio/boot-config.json").read_bytes())["app.user_data_path"]
        return [Path(folder) for folder in moved.values() if os.path.isdir(Path(folder, "Data"))]
    except (OSError, ValueError, LookupError, TypeError, AttributeError, RecursionError):
        return []


def _in_app_data(env: Environment, folder: str, is_local: bool) -> list[Path]:
    """Return this system's place, and another's where the home came from there."""
    home, get = env.user_home, env.variables.get
    places = {
        "win32": get("APPDATA") or home / "AppData/Roaming",
        "darwin": home / "Library/Application Support",
        "linux": get("XDG_CONFIG_HOME") or home / ".config",
    }
    if is_local:
        places["win32"] = get("LOCALAPPDATA") or home / "AppData/Local"
        places["linux"] = get("XDG_DATA_HOME") or home / ".local/share"
    roots = ((system, Path(place, folder)) for system, place in places.items())
    return [root for system, root in roots if system == sys.platform or os.path.isdir(root)]
