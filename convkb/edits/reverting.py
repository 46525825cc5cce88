"""Taking one change out of a text that others have edited since."""

from difflib import SequenceMatcher
from typing import NamedTuple


class Reverted(NamedTuple):
    text: str
    is_whole: bool
    """False if some of the changed lines were rewritten or removed since, and are left as they are."""


def revert(before: str, after: str, current: str) -> Reverted:
    old, new, now = map(_lines, (before, after, current))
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
    return Reverted("\n".join(lines) + ("\n" if lines and current.endswith("\n") else ""), is_whole)


def _lines(text: str) -> list[str]:
    return text.removesuffix("\n").split("\n") if text else []


def _places(written: list[str], now: list[str]) -> dict[int, int]:
    """Where each line that was written stands now, also if it was moved."""
    blocks = SequenceMatcher(None, written, now, autojunk=False).get_matching_blocks()
    places = {start + step: now_start + step for start, now_start, size in blocks for step in range(size)}
    taken = set(places.values())
    free = {line: place for place, line in enumerate(now) if place not in taken and line.strip()}
    for place, line in enumerate(written):
        if place not in places and line in free:
            places[place] = free.pop(line)
    return places
