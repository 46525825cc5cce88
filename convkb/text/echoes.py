"""Finding the texts that repeat forgotten words."""

import re
from collections import defaultdict
from collections.abc import Hashable, Iterable, Sequence, Set
from typing import TypeVar

from convkb.text.fold import fold

Name = TypeVar("Name", bound=Hashable)

# In UTF-8, so ten Chinese characters or about six English words. Shorter runs are shared by unrelated sentences.
LONG_RUN = 30
# For a generated page, which quotes clauses, and which is only made again if the match is chance.
SHORT_RUN = 12
# A reply to the message itself need share only a name; a later one must share more to be about the same thing.
_SHARED_BY_A_DIRECT_REPLY = re.compile(r"(?=([一-鿿]{3}))|([a-z]{6,}|[a-z]*\d[a-z\d]{3,})")
_SHARED_BY_A_LATER_REPLY = re.compile(r"(?=([一-鿿]{5}))|([a-z]{10,}|[a-z]*\d[a-z\d]{4,})")


def echoing(candidates: Iterable[tuple[Name, str]], forgotten: Iterable[str], run: int = LONG_RUN) -> set[Name]:
    """Return the names of the candidates that repeat a forgotten text, punctuation aside.

    A candidate must share `run` bytes with that text, or hold all of one that is at least half as long.
    """
    half = run // 2
    by_beginning: defaultdict[bytes, set[bytes]] = defaultdict(set)
    for text in map(_bare, set(forgotten)):
        for start in range(max(len(text) - run, 0) + 1):
            if len(text) >= half and text[start] & 0xC0 != 0x80:
                by_beginning[text[start : start + half]].add(text[start : start + run])
    found: set[Name] = set()
    for name, candidate in candidates if by_beginning else ():
        bare = _bare(candidate)
        starts = (start for start in range(len(bare)) if bare[start : start + half] in by_beginning)
        if any(bare.startswith(piece, at) for at in starts for piece in by_beginning[bare[at : at + half]]):
            found.add(name)
    return found


def repeating_replies(conversation: Sequence[tuple[str, str, str]], forgotten: Set[str]) -> list[str]:
    """Return the keys of the assistant's messages that say again what only the forgotten ones had said."""
    found, private, follows = [], set[str](), False
    kept = fold("\n".join(text for key, role, text in conversation if role == "user" and key not in forgotten))
    for key, role, text in conversation:
        if key in forgotten:
            private.add(text)
        if role == "user":
            follows = key in forgotten
        elif key not in forgotten:
            pattern = _SHARED_BY_A_DIRECT_REPLY if follows else _SHARED_BY_A_LATER_REPLY
            shared = _pieces(pattern, text) & _pieces(pattern, "\n".join(private)) if private else set()
            if any(follows or piece not in kept for piece in shared) or echoing([(key, text)], private):
                found.append(key)
            elif not private:
                kept += f"\n{fold(text)}"
    return found


def _pieces(pattern: re.Pattern[str], text: str) -> set[str]:
    return {run or word for run, word in pattern.findall(fold(text))}


def _bare(text: str) -> bytes:
    return re.sub(r"[\W_]+", "", fold(text)).encode(errors="replace")
