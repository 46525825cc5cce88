"""Finding transcripts. This runs before every command, so it works on plain strings and one stat a file."""

import os
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from convkb.config.environment import Environment
from convkb.sources.registry import enabled_apps

EVENT_STORE = "openclaw-agent.sqlite"
_DATABASES = (".sqlite", ".db")
_NOT_CONVERSATIONS = frozenset(("subagents", "tool-results", "audit-log", "node_modules", ".git"))
_INDEXES = ("history.jsonl", "session_index.jsonl")


class Found(NamedTuple):
    path: str
    source: str | None
    """None for a path that the person gave: its format is detected when it is read."""
    size: int
    """-1 when the file cannot be examined."""
    modified_ns: int


def transcripts(env: Environment) -> list[Found]:
    """In the apps' own folders, and under the paths in the settings."""
    found = {file.path: file for file in under(env.path(path) for path in env.settings["sources.paths"])}
    for source in enabled_apps(env):
        for root in _distinct(source.roots(env)):
            for pattern in source.folders:
                for folder in _folders(root, pattern.split("/")):
                    found.update((file.path, file) for file in _files(folder, source.name))
    return list(found.values())


def catalogs(env: Environment) -> list[Found]:
    sources = (source for source in enabled_apps(env) if source.catalog)
    paths = ((os.path.join(root, s.catalog), s.name) for s in sources for root in _distinct(s.roots(env)))
    return [_examined(path, name) for path, name in paths if os.path.isfile(path)]


def under(paths: Iterable[Path]) -> list[Found]:
    found = []
    for path in map(os.path.realpath, paths):
        if not os.path.isdir(path):
            found.append(_examined(path, None))
            continue
        for folder in _folders(path, ["**"]):
            is_app_root = os.path.basename(folder).startswith(".")
            files = _files(folder, None)
            found += (file for file in files if not (is_app_root and os.path.basename(file.path) in _INDEXES))
    return found


def is_transcript(name: str) -> bool:
    if name.startswith("._") or ".checkpoint." in name or ".trajectory." in name or name.endswith(".lock"):
        return False
    if name.endswith(".jsonl"):
        return not name.startswith("agent-")
    return name == EVENT_STORE or name.endswith(".jsonl.zst") or ".jsonl.reset." in name or ".jsonl.deleted." in name


def _distinct(roots: list[Path]) -> list[str]:
    return list(dict.fromkeys(os.path.realpath(root) for root in roots if os.path.isdir(root)))


def _folders(start: str, parts: list[str]) -> Iterator[str]:
    if not parts:
        yield start
    elif parts[0] == "**":
        for folder, children, _ in os.walk(start):
            children[:] = (child for child in children if child not in _NOT_CONVERSATIONS)
            yield folder
    elif parts[0] == "*":
        for entry in _entries(start):
            if entry.is_dir():
                yield from _folders(entry.path, parts[1:])
    else:
        yield from _folders(os.path.join(start, parts[0]), parts[1:])


def _files(folder: str, source: str | None) -> list[Found]:
    try:
        return [_examined(entry.path, source) for entry in os.scandir(folder) if is_transcript(entry.name)]
    except PermissionError:
        return [Found(folder, source, -1, 0)]
    except OSError:
        return []


def _entries(folder: str) -> list[os.DirEntry[str]]:
    try:
        return list(os.scandir(folder))
    except OSError:
        return []


def _examined(path: str, source: str | None) -> Found:
    # Not DirEntry.stat(): on Windows a folder listing lags behind a file that the app holds open.
    try:
        status = os.stat(path)
    except OSError:
        return Found(path, source, -1, 0)
    if path.endswith(_DATABASES) and (log := _examined(f"{path}-wal", source)).size >= 0:
        return Found(path, source, status.st_size + log.size, max(status.st_mtime_ns, log.modified_ns))
    return Found(path, source, status.st_size, status.st_mtime_ns)
