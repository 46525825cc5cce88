"""Where else forgotten words stand."""

import os
import re
from collections import defaultdict
from collections.abc import Hashable, Iterable, Mapping
from pathlib import Path
from typing import NamedTuple, TypeVar

from convkb.app.backup import known_backups
from convkb.config.environment import Environment
from convkb.config.settings import read_own
from convkb.memory import places, skills
from convkb.memory.documents import real
from convkb.store import changes, copies, cursors, erasing, pages
from convkb.store.connection import Store
from convkb.store.erasing import Doomed
from convkb.text.fold import fold

Name = TypeVar("Name", bound=Hashable)

# In UTF-8, so ten Chinese characters or about six English words. Shorter runs are shared by unrelated sentences.
_RUN_BYTES = 30
_SHORTEST_WHOLE_BYTES = 15
_LARGEST_TEXT_FILE = 4 << 20
_UNDER_ROOT = ("memory/*.md", "projects/*/memory/*.md", "skills/*/SKILL.md")


class Copies(NamedTuple):
    backups: list[Path]
    memory_files: list[Path]
    transcripts: list[Path]


class Traces(NamedTuple):
    """What to look for, kept in memory only."""

    keys: list[str]
    texts: list[str]
    steps: list[str]
    """Titles, and the targets and errors of tool calls. A skill draft quotes them; elsewhere a match is chance."""
    sessions: list[str]
    folders: list[str]


def traces_of(store: Store, doomed: Doomed) -> Traces:
    """To be asked while the rows are still there."""
    touched = erasing.touched(store, doomed)
    sessions = [entry.session for entry in touched]
    steps = [*(entry.title for entry in touched), *erasing.call_texts(store, doomed)]
    readers = (erasing.message_texts, erasing.note_texts, erasing.promoted_lines)
    texts = [text for read in readers for text in read(store, doomed)]
    return Traces(doomed.keys, texts, steps, sessions, erasing.working_directories(store, sessions))


def copies_of(store: Store, env: Environment, traces: Traces) -> Copies:
    """To be asked once the pages are remade."""
    backups, memory_files = known_backups(store, env), _memory_files(store, env, traces.folders)
    holding, texts = set(), {}
    for path in (*backups, *memory_files):
        try:
            if copies.is_database(path):
                holding.update([path] if copies.may_hold(path, traces.keys) else [])
            elif path.stat().st_size <= _LARGEST_TEXT_FILE:
                texts[path] = read_own(path)
        except OSError:
            holding.add(path)  # unread, so it may
    holding |= echoing(texts, traces.texts)
    drafts = {path: texts[path] for path in map(real, skills.draft_files(env)) if path in texts}
    holding |= echoing({path: text for path, text in drafts.items() if skills.is_edited(text)}, traces.steps)
    files = {cursor.path for session in traces.sessions for cursor in cursors.of_session(store, session)}
    return Copies(
        [path for path in backups if path in holding],
        [path for path in memory_files if path in holding],
        sorted(Path(path) for path in files if os.path.exists(path)),
    )


def echoing(candidates: Mapping[Name, str], forgotten: Iterable[str]) -> set[Name]:
    """Those that repeat a run of a forgotten text, or all of a short one, whatever the punctuation."""
    bare = {name: _bare(text) for name, text in candidates.items()}
    runs: defaultdict[bytes, list[Name]] = defaultdict(list)
    for name, text in bare.items():
        for run in _runs(text):
            runs[run].append(name)
    found: set[Name] = set()
    for text in map(_bare, set(forgotten) if bare else ()):
        if len(text) >= _RUN_BYTES:
            found.update(name for run in _runs(text) if run in runs for name in runs.pop(run))
        elif len(text) >= _SHORTEST_WHOLE_BYTES:
            found.update(name for name, candidate in bare.items() if text in candidate)
    return found


def _bare(text: str) -> bytes:
    return re.sub(r"[\W_]+", "", fold(text)).encode(errors="replace")


def _runs(text: bytes) -> set[bytes]:
    starts = (start for start in range(len(text) - _RUN_BYTES + 1) if text[start] & 0xC0 != 0x80)
    return {text[start : start + _RUN_BYTES] for start in starts}


def _memory_files(store: Store, env: Environment, folders: list[str]) -> list[Path]:
    """Those that convkb changed, and those that an assistant may have written by itself."""
    paths = {Path(file.path) for change in changes.standing(store) for file in change.files}
    # A skill draft that the person edited is not remade.
    paths.update(skills.draft_files(env))
    paths.update(page.path for page in pages.everything(store) if page.path.name == skills.FILE_NAME)
    for assistant in places.installed(env):
        workspaces = filter(None, (assistant.workspace(env, cwd) for cwd in folders))
        for place in (*assistant.user_files, *workspaces):
            paths.update([place.path], place.path.parent.glob("*.md") if place.path.parent.name == "memory" else ())
        for pattern in _UNDER_ROOT:
            paths.update(assistant.root.glob(pattern))
    return sorted({real(path) for path in paths if os.path.isfile(path)})
