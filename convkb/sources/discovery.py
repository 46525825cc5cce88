"""Finding transcripts. This runs before every command, so it works on plain strings and one stat a file."""

import os
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from convkb.config.environment import Environment
from convkb.sources.registry import EDITOR, EXPORTS, enabled_sources

OPENCLAW_STORE = "openclaw-agent.sqlite"
CHERRY_STORE = "cherrystudio.sqlite"
EDITOR_INDEX = "index.json"
START_BYTES = 4096
"""How much of a file is read to tell what it is."""
_SUFFIXES = (".jsonl", ".jsonl.zst")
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
    """Return the transcript files in the apps' own folders, and under the paths in the settings."""
    found = {file.path: file for file in under(own_paths(env))}
    for source in enabled_sources(env):
        for root in _distinct(source.roots(env)):
            for pattern in source.folders:
                for folder in _folders(root, pattern.split("/")):
                    files = _editor_index(folder) if source is EDITOR else _files(folder, source.name)
                    found.update((file.path, file) for file in files)
    return list(found.values())


def own_paths(env: Environment) -> list[Path]:
    return [env.path(path) for path in env.settings["sources.paths"]]


def catalogs(env: Environment, paths: Sequence[Path] = ()) -> list[Found]:
    """Return the apps' lists of sessions, also from a given folder that is a copy of an app's root or of a home."""
    given = [*paths, *own_paths(env)]
    found: list[Found] = []
    for source in enabled_sources(env):
        if source.catalog:
            copies = [path / home for path in given for home in ("", *source.homes)]
            files = (os.path.join(root, source.catalog) for root in _distinct(source.roots(env) + copies))
            found += (examined(file, source.name) for file in files if os.path.isfile(file))
    return found


def under(paths: Iterable[Path]) -> list[Found]:
    """Return the files to read among the given paths, and in the folders below them."""
    found: list[Found] = []
    for path in map(os.path.realpath, paths):
        folder, name = os.path.split(path)
        if os.path.isdir(path):
            for folder in _folders(path, ["**"]):
                is_app_root = os.path.basename(folder).startswith(".")
                files = _files(folder, None)
                found += (file for file in files if not (is_app_root and os.path.basename(file.path) in _INDEXES))
        elif not _is_side_file(name) and os.path.basename(folder) != "subagents":  # a wildcard can name those too
            found.append(examined(path, None))
    return list(dict.fromkeys(found))


def is_transcript(name: str) -> bool:
    if _is_side_file(name):
        return False
    return name.endswith(_SUFFIXES) or name == OPENCLAW_STORE or ".jsonl.reset." in name or ".jsonl.deleted." in name


def is_export_name(name: str) -> bool:
    """Return whether it is conversations.json, a part such as conversations-000.json, or a zip of those."""
    return name.lower().startswith("conversations") and name.endswith((".json", ".zip"))


def is_bundle(file: Found) -> bool:
    """Return whether the file holds whole conversations, as an export or a database does, and is no transcript."""
    name = os.path.basename(file.path)
    if name.endswith((CHERRY_STORE, OPENCLAW_STORE)) or is_editor_index(file.path, file.source):
        return os.path.isfile(file.path)
    may_be_export = file.source is None or file.source in (source.name for source in EXPORTS)
    if not may_be_export or is_transcript(name) or not os.path.isfile(file.path):
        return False
    try:
        with open(file.path, "rb") as opened:
            start = opened.read(START_BYTES)
    except OSError:
        return False  # reading it as a transcript reports that
    if not start:
        return name.lower().endswith((".zip", ".json"))  # a download that failed
    return start.startswith(b"PK") or opens_a_list(start) or (name.endswith(".json") and is_manifest(start))


def opens_a_list(start: bytes) -> bool:
    return start.lstrip(b"\xef\xbb\xbf\xff\xfe\0 \t\r\n").startswith(b"[")


def is_manifest(start: bytes) -> bool:
    """Return whether a file that starts so is the list of downloads that Claude.ai sends in place of an export."""
    return bool(re.match(rb'(?s)\W*\{.*"data_files"', start))


def _is_side_file(name: str) -> bool:
    return name.startswith("._") or ".checkpoint." in name or ".trajectory." in name or name.endswith(".lock")


def _distinct(roots: list[Path]) -> list[str]:
    return list(dict.fromkeys(os.path.realpath(root) for root in roots if os.path.isdir(root)))


def _folders(start: str, parts: list[str]) -> Iterator[str]:
    """Yield the folders that match a pattern's parts. Unlike `glob`, it keeps those that cannot be listed."""
    if not parts:
        yield start
    elif parts[0] == "**":
        errors: list[OSError] = []
        for folder, children, _ in os.walk(start, onerror=errors.append):
            children[:] = (child for child in children if child not in _NOT_CONVERSATIONS)
            yield folder
        yield from (error.filename for error in errors)  # for `_files` to report
    elif parts[0] == "*":
        try:
            names = os.listdir(start)
        except OSError:
            names = []
            yield start
        for name in names:
            yield from _folders(os.path.join(start, name), parts[1:])
    else:
        yield from _folders(os.path.join(start, parts[0]), parts[1:])


def _files(folder: str, source: str | None) -> list[Found]:
    try:
        return [examined(entry.path, source) for entry in os.scandir(folder) if _is_wanted(entry.name, source)]
    except PermissionError:
        return [Found(folder, source, -1, 0)]
    except OSError:
        return []


def _editor_index(folder: str) -> list[Found]:
    index = os.path.join(folder, EDITOR_INDEX)
    return [examined(index, EDITOR.name)] if os.path.isfile(index) else []


def _is_wanted(name: str, source: str | None) -> bool:
    if source is None:
        return is_transcript(name) or is_export_name(name) or name == CHERRY_STORE
    if source == "cherry":
        return name == CHERRY_STORE
    # Older sub-agent files lie beside the sessions.
    return is_transcript(name) and not (source in ("claude", "qoder") and name.startswith("agent-"))


def examined(path: str, source: str | None) -> Found:
    # Not DirEntry.stat(): on Windows a folder listing lags behind a file that the app holds open.
    try:
        status = os.stat(path)
    except OSError:
        return Found(path, source, -1, 0)
    size, modified_ns = status.st_size, status.st_mtime_ns
    for part in _parts_of(path, source):
        with suppress(OSError):
            status = os.stat(part)
            size, modified_ns = size + status.st_size, max(modified_ns, status.st_mtime_ns)
    return Found(path, source, size, modified_ns)


def is_editor_index(path: str, source: str | None) -> bool:
    return source == EDITOR.name and path.endswith(EDITOR_INDEX)


def _parts_of(path: str, source: str | None) -> Iterable[str | Path]:
    """Return the other files whose change is a change of this one."""
    if is_editor_index(path, source):
        return Path(path).parent.glob("messages/*.json")
    return [f"{path}-wal"] if path.endswith(_DATABASES) else ()
