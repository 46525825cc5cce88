"""The copies that are kept of each changed file, and the edit that they give to take the change back."""

import json
import os
import tomllib
from collections.abc import Callable
from difflib import SequenceMatcher
from pathlib import Path

from convkb.config.environment import Environment
from convkb.edits import documents
from convkb.edits.edit import Edit, digest, edit_for, edit_to
from convkb.errors import ConvkbError
from convkb.language import tr
from convkb.store.changes import Change, ChangedFile

_PARSERS: dict[str, Callable[[str], object]] = {".json": json.loads, ".toml": tomllib.loads}


def backups_of(env: Environment, change_key: str) -> Path:
    return env.backups / "changes" / change_key


def backup_file(env: Environment, change_key: str, place: int, side: str, original: Path) -> Path:
    """Return where one file of a change is kept. `side` is before or after."""
    return backups_of(env, change_key) / f"{place}-{side}-{original.name}"


def home_file(env: Environment, change_key: str) -> Path:
    """Return the file that records where the person's home folder was at the time of the change."""
    return backups_of(env, change_key) / "home.txt"


def relocated(env: Environment, change: Change) -> Change:
    """Return the change with its files' present paths, in case the home folder was moved or copied since."""
    written = documents.bytes_of(home_file(env, change.key))
    if not written:
        return change
    old_home = Path(os.fsdecode(written))

    def followed(path: Path) -> Path:
        moved = documents.real(env.user_home / path.relative_to(old_home)) if path.is_relative_to(old_home) else path
        return moved if moved.exists() or not path.exists() else path

    return change._replace(files=tuple(file._replace(path=str(followed(Path(file.path)))) for file in change.files))


def reversal(env: Environment, change: Change, file: ChangedFile) -> tuple[Edit, bool]:
    """Return the edit that takes back the change to one file, and whether it takes back all of it."""
    now = documents.read(Path(file.path))
    hidden = tr("（内容可能含密钥，不显示）", " (not shown: it may hold tokens)")
    preview = tr(f"恢复 {now.path}{hidden}", f"Restore {now.path}{hidden}") if file.is_private else None
    if digest(now.data) == file.before_hash:
        # A missing file proves nothing when the folder that was there before the change has gone too.
        return edit_to(now, now.data), now.path.parents[file.new_folders].is_dir()
    before, after = _backed_up(env, change, file, "before"), _backed_up(env, change, file, "after")
    if now.data == after.data:
        return edit_to(now, before.data, preview), True
    if now.data is None or after.data is None:
        return edit_to(now, now.data), False
    text, is_whole = revert(before.text, after.text, now.text)
    if not is_whole and text.split() == now.text.split():
        return edit_to(now, now.data), False
    if before.data is None and not text.strip():
        return edit_to(now, None, preview), is_whole
    try:
        _PARSERS.get(now.path.suffix, str)(text)
    except ValueError:
        return edit_to(now, now.data), False
    return edit_for(now, text, preview), is_whole


def _backed_up(env: Environment, change: Change, file: ChangedFile, side: str) -> documents.Document:
    path = backup_file(env, change.key, file.place, side, Path(file.path))
    data = documents.bytes_of(path)
    if digest(data) != (file.before_hash if side == "before" else file.after_hash):
        raise ConvkbError(
            tr(
                f"备份 {path} 不见了或被改过，没法撤销。请手动修改 {file.path}。",
                f"The backup {path} is missing or altered, so this cannot be undone. Edit {file.path} by hand.",
            )
        )
    return documents.decode(path, data)


def revert(before: str, after: str, current: str) -> tuple[str, bool]:
    """Return `current` without the change from `before` to `after`, and whether all of the change is out.

    Changed lines that someone has rewritten or removed since are left as they are.
    """
    old, new, now = map(documents.lines_of, (before, after, current))
    places = _places(new, now)
    removed: set[int] = set()
    restored: dict[int, list[str]] = {}
    is_whole = True
    for tag, start, end, old_start, old_end in SequenceMatcher(None, new, old, autojunk=False).get_opcodes():
        if tag == "equal":
            continue
        found = [places[line] for line in range(start, end) if line in places]
        is_intact = all(line in places or not new[line].strip() for line in range(start, end))
        is_whole &= is_intact
        if is_intact or tag == "delete":
            removed.update(found)
            above = next((places[line] + 1 for line in reversed(range(start)) if line in places), 0)
            restored.setdefault(found[0] if found else above, []).extend(old[old_start:old_end])
    lines: list[str] = []
    for place in range(len(now) + 1):
        lines += restored.get(place, [])
        lines += [] if place in removed else now[place : place + 1]
    return "\n".join(lines) + ("\n" if lines and current.endswith("\n") else ""), is_whole


def _places(written: list[str], now: list[str]) -> dict[int, int]:
    """Return where each line that was written stands now, also if it was moved."""
    blocks = SequenceMatcher(None, written, now, autojunk=False).get_matching_blocks()
    places = {start + step: now_start + step for start, now_start, size in blocks for step in range(size)}
    taken = set(places.values())
    free = {line: place for place, line in enumerate(now) if place not in taken and line.strip()}
    for place, line in enumerate(written):
        if place not in places and line in free:
            places[place] = free.pop(line)
    return places
