"""Someone else's text file, read so that it can be written back with its encoding and line ends."""

import os
import re
from difflib import SequenceMatcher
from pathlib import Path
from typing import NamedTuple

from convkb.errors import ConvkbError
from convkb.language import tr
from convkb.text import decoding
from convkb.text.decoding import Decoded

_LINE_END = re.compile(r"\r\n?|\n")


class Document(NamedTuple):
    path: Path
    data: bytes | None
    """None when there is no such file."""
    saved: Decoded

    @property
    def raw(self) -> str:
        """The text with its own line ends."""
        return self.saved.text

    @property
    def text(self) -> str:
        """The text with LF line ends."""
        return with_lf(self.raw)

    def respelled(self, text: str) -> str:
        """Return `text` with this file's line ends. In a file of mixed ends, each unchanged line keeps its own."""
        old, new = self.text.split("\n")[:-1], with_lf(text).split("\n")
        old_ends = _LINE_END.findall(self.raw)
        ends = [max(("\n", "\r\n", "\r"), key=old_ends.count)] * (len(new) - 1)
        for start, new_start, size in SequenceMatcher(None, old, new[:-1]).get_matching_blocks():
            ends[new_start : new_start + size] = old_ends[start : start + size]
        return "".join(line + end for line, end in zip(new, [*ends, ""], strict=True))

    def encoded(self, text: str) -> bytes:
        return self.saved.encoded(self.respelled(text))


def read(path: Path) -> Document:
    return decode(path, bytes_of(path))


def bytes_of(path: Path) -> bytes | None:
    try:
        return path.read_bytes()
    except (FileNotFoundError, NotADirectoryError):
        return None
    except OSError as error:
        raise ConvkbError(
            tr(
                f"读不了 {path}（{error.strerror}）。请检查它是不是文件、你有没有权限。",
                f"Cannot read {path} ({error.strerror}). Check that it is a file and that you may read it.",
            )
        ) from error


def decode(path: Path, data: bytes | None) -> Document:
    saved = decoding.decode(data, path) if data else Decoded("")
    if "\0" in saved.text:
        raise ConvkbError(
            tr(
                f"{path} 不是文本文件，或者编码不对，没有动它。请另存为 UTF-8 后再试。",
                f"{path} is not text in a known encoding, so it is left alone. Save it as UTF-8 and try again.",
            )
        )
    return Document(path, data, saved)


def with_lf(text: str) -> str:
    return _LINE_END.sub("\n", text)


def real(path: Path) -> Path:
    return Path(os.path.realpath(path))


def length(text: str) -> int:
    """Return the length as the apps count it, in UTF-16 code units."""
    return len(text.encode("utf-16-le", "replace")) // 2


def lines_of(text: str) -> list[str]:
    return text.removesuffix("\n").split("\n") if text else []
