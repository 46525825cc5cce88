"""Someone else's text file, read so that it can be written back with its encoding and line ends."""

import codecs
import os
import re
from difflib import SequenceMatcher
from pathlib import Path
from typing import NamedTuple

from convkb.errors import ConvkbError
from convkb.language import tr

_MARKS = ((codecs.BOM_UTF8, "utf-8"), (codecs.BOM_UTF16_LE, "utf-16-le"), (codecs.BOM_UTF16_BE, "utf-16-be"))
_LINE_END = re.compile(r"\r\n?|\n")


class Document(NamedTuple):
    path: Path
    data: bytes | None
    """None when there is no such file."""
    mark: bytes
    encoding: str
    raw: str
    """The text with its own line ends."""

    @property
    def text(self) -> str:
        """With LF line ends."""
        return with_lf(self.raw)

    def respelled(self, text: str) -> str:
        """`text` with this file's line ends. In a file of mixed ends, each unchanged line keeps its own."""
        old, new = self.text.split("\n")[:-1], with_lf(text).split("\n")
        old_ends = _LINE_END.findall(self.raw)
        ends = [max(("\n", "\r\n", "\r"), key=old_ends.count)] * (len(new) - 1)
        for start, new_start, size in SequenceMatcher(None, old, new[:-1]).get_matching_blocks():
            ends[new_start : new_start + size] = old_ends[start : start + size]
        return "".join(line + end for line, end in zip(new, [*ends, ""], strict=True))

    def encoded(self, text: str) -> bytes:
        return self.mark + self.respelled(text).encode(self.encoding)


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
    whole = data or b""
    # GB18030 includes GBK, which Notepad calls ANSI on a Chinese Windows.
    options = [option for option in _MARKS if whole.startswith(option[0])] or [(b"", "utf-8"), (b"", "gb18030")]
    for mark, encoding in options:
        try:
            raw = whole[len(mark) :].decode(encoding)
        except UnicodeDecodeError:
            continue
        if "\0" not in raw and mark + raw.encode(encoding) == whole:
            return Document(path, data, mark, encoding, raw)
    raise ConvkbError(
        tr(
            f"认不出 {path} 的编码，没有动它。请用记事本打开，另存为 UTF-8 后再试。",
            f"The encoding of {path} is unknown, so it is left alone. Save it as UTF-8 and try again.",
        )
    )


def with_lf(text: str) -> str:
    return _LINE_END.sub("\n", text)


def real(path: Path) -> Path:
    return Path(os.path.realpath(path))


def length(text: str) -> int:
    """As the apps count: in UTF-16 code units."""
    return len(text.encode("utf-16-le", "replace")) // 2
