"""A change to one file that has not been made yet."""

from collections.abc import Iterable
from difflib import unified_diff
from hashlib import sha256
from pathlib import Path
from typing import NamedTuple

from convkb.edits import documents
from convkb.edits.documents import Document
from convkb.language import tr
from convkb.text.secrets import mask


class Edit(NamedTuple):
    path: Path
    before: bytes | None
    """None if the file is to be created."""
    after: bytes | None
    """None if the file is to be deleted."""
    diff: str
    is_private: bool
    real_path: Path
    """Where a symlink led at the time of the preview."""

    @property
    def token(self) -> str:
        """A hash that changes when the file or the new content does."""
        return _token(map(str, (self.real_path, digest(self.before), digest(self.after))))

    @property
    def changes_anything(self) -> bool:
        return self.before != self.after


def edit_for(file: Path | Document, new_text: str | None, preview: str | None = None) -> Edit:
    """Return the edit that gives a file this text, creating it if need be. With no `new_text` it is deleted.

    When the new text is made from the old, pass the Document that it was read from, so that a change made in between
    is noticed. `preview` stands in for the diff of a file that may hold tokens; `undo` then shows none of it either.
    """
    old = file if isinstance(file, Document) else documents.read(file)
    return edit_to(old, None if new_text is None else old.encoded(new_text), preview)


def edit_to(old: Document, data: bytes | None, preview: str | None = None) -> Edit:
    diff = _diff(old, documents.decode(old.path, data)) if preview is None else preview
    return Edit(old.path, old.data, data, diff, preview is not None, documents.real(old.path))


def token_of(edits: Iterable[Edit]) -> str:
    return _token(edit.token for edit in edits)


def diff_of(edits: Iterable[Edit]) -> str:
    return "\n\n".join(edit.diff for edit in edits if edit.diff)


def digest(data: bytes | None) -> str | None:
    return None if data is None else sha256(data).hexdigest()


def _token(parts: Iterable[str]) -> str:
    return sha256("\n".join(parts).encode(errors="replace")).hexdigest()[:16]


def _diff(old: Document, new: Document) -> str:
    if old.data == new.data:
        return ""
    absent = tr("（没有这个文件）", "(no such file)")
    names = (f"{side} {absent if d.data is None else d.path}" for side, d in (("---", old), ("+++", new)))
    before, after = documents.lines_of(old.text), documents.lines_of(new.text)
    # A memory file may already hold a password, and the diff can reach an assistant's model.
    return "\n".join([*names, mask("\n".join(list(unified_diff(before, after, lineterm="", n=2))[2:]))]).rstrip("\n")
