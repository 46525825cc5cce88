"""Where else forgotten words stand."""

import os
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from convkb.config.environment import Environment
from convkb.edits.documents import real
from convkb.memory import skills
from convkb.memory.audit import loaded_files
from convkb.pages.block import Document
from convkb.store import changes, copies, cursors, erasing, pages, wordings
from convkb.store.connection import FILE_NAME, Store
from convkb.store.erasing import Doomed
from convkb.text.echoes import echoing
from convkb.upkeep import snapshots
from convkb.upkeep.backup import known_backups

_LARGEST_TEXT_FILE = 4 << 20
_UNDER_ROOT = ("memory/*.md", "projects/*/memory/*.md", "skills/*/SKILL.md")


class Copies(NamedTuple):
    backups: list[Path]
    memory_files: list[Path]
    other_files: list[Path]
    """Files in convkb's folders, such as a diary with the person's own lines."""
    messages: list[str]
    """Keys of the stored messages and notes that say the same."""
    transcripts: list[Path]

    @property
    def are_gone(self) -> bool:
        """Return whether no copy is left, apart from the app's own transcripts, which were never convkb's."""
        return not any(self._replace(transcripts=[]))

    def as_json(self) -> dict[str, list[str]]:
        return {name: list(map(str, places)) for name, places in self._asdict().items()}


class Traces(NamedTuple):
    """The forgotten words to look for. They are kept in memory only."""

    keys: list[str]
    texts: list[str]
    own_words: list[str]
    """The texts that the person wrote. The assistant's stock phrases stand in many other messages."""
    steps: list[str]
    """Titles, and the targets and errors of tool calls. A skill draft quotes them; elsewhere a match is chance."""
    sessions: list[str]
    folders: list[str]

    @classmethod
    def joined(cls, several: Iterable["Traces"]) -> "Traces":
        whole = cls([], [], [], [], [], [])
        for traces in several:
            for gathered, more in zip(whole, traces, strict=True):
                gathered.extend(more)
        return whole


def traces_of(store: Store, doomed: Doomed) -> Traces:
    """Return the words of the rows to be erased. Call it while they are still there."""
    touched = erasing.touched(store, doomed)
    sessions = [entry.session for entry in touched]
    steps = [*(entry.title for entry in touched), *erasing.call_texts(store, doomed)]
    notes = erasing.note_texts(store, doomed)
    texts = [*erasing.message_texts(store, doomed.messages), *notes, *erasing.promoted_lines(store, doomed)]
    texts += (text for entry in wordings.written_from(store, doomed.messages, doomed.notes) for text in entry.texts)
    own_words = [*erasing.message_texts(store, doomed.messages, "user"), *notes]
    return Traces(doomed.keys, texts, own_words, steps, sessions, erasing.working_directories(store, sessions))


def copies_of(store: Store, env: Environment, traces: Traces) -> Copies:
    """Return where the words still stand. Call it once the pages are remade and the snapshots cleaned."""
    files, sessions = cursors.sessions_by_file(store), set(traces.sessions)
    transcripts = sorted(path for path, held in files.items() if held & sessions and os.path.exists(path))
    if not traces.keys:
        return Copies([], [], [], [], transcripts)
    backups, memory_files = known_backups(store, env), _memory_files(store, env, traces.folders)
    listed = {*backups, *memory_files}
    others = sorted(path for path in files_around(store, env) if not {path, real(path)} & listed)
    holding, texts = set(), {}
    for path in (*backups, *memory_files, *others):
        try:
            if path.parent == env.backups and path.name.startswith(snapshots.DAMAGED):
                holding.add(path)  # what cannot be queried may still be in its bytes
            elif copies.is_database(path):
                holding.update([path] if copies.may_hold(path, traces.keys) else [])
            else:
                texts[path] = text_of(path)
        except OSError:
            holding.add(path)  # unread, so it may
    # A generated page shows only what is still stored, and that is named below.
    for page in (page for page in pages.everything(store) if page.path in others and page.path in texts):
        texts[page.path] = "" if page.whole else _outside_block(texts[page.path])
    holding |= echoing(texts.items(), traces.texts)
    drafts = ((path, texts[path]) for path in map(real, skills.draft_files(env)) if path in texts)
    holding |= echoing(((path, text) for path, text in drafts if skills.is_edited(text)), traces.steps)
    return Copies(
        [path for path in backups if path in holding],
        [path for path in memory_files if path in holding],
        [path for path in others if path in holding],
        sorted(echoing(erasing.all_texts(store), traces.own_words)),
        transcripts,
    )


def files_around(store: Store, env: Environment) -> set[Path]:
    """Return the recorded pages and all files in convkb's, the diary's and the notes' folders, but the store."""
    found = {page.path for page in pages.everything(store)}
    for root in (env.home, env.diary, env.notes):
        for folder, below, names in os.walk(root):
            below[:] = (name for name in below if Path(folder, name) != env.home / "models")
            found.update(Path(folder, name) for name in names)
    # Closing any descriptor of these would drop this process's locks on them.
    in_use = {env.home / f"{FILE_NAME}{ending}" for ending in ("", "-wal", "-shm")}
    return {path for path in found - in_use if os.path.isfile(path) and path.suffix != ".lock"}


def text_of(path: Path) -> str:
    """Return the file's text, or nothing if it is too large to be a page or a memory."""
    return Document.read(path.read_bytes()).saved.text if path.stat().st_size <= _LARGEST_TEXT_FILE else ""


def _outside_block(text: str) -> str:
    document = Document.read(text.encode(errors="replace"))
    return document.before + document.after


def _memory_files(store: Store, env: Environment, folders: list[str]) -> list[Path]:
    """Return the memory files that convkb changed, and those that an assistant may have written by itself."""
    paths = {Path(file.path) for change in changes.undoable(store) for file in change.files}
    # A skill draft that the person edited is not remade.
    paths.update(skills.draft_files(env))
    paths.update(page.path for page in pages.everything(store) if page.path.name == skills.FILE_NAME)
    for assistant, loaded in loaded_files(store, env).items():
        for place in (*loaded, *(place for cwd in folders for place in assistant.project_files(env, cwd))):
            paths.update([place.path], place.path.parent.glob("*.md") if place.path.parent.name == "memory" else ())
        for pattern in _UNDER_ROOT:
            paths.update(assistant.folder.glob(pattern))
    return sorted({real(path) for path in paths if os.path.isfile(path)})
