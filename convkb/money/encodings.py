"""Turning the bytes of a text file into text, whichever program saved it."""

import codecs
import re

from convkb.language import tr
from convkb.money.model import Unreadable
from convkb.text.fold import fold

# UTF-32 comes first because its little-endian mark begins with that of UTF-16.
_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
    (codecs.BOM_UTF8, "utf-8"),
)


def decode(data: bytes) -> str:
    encoding = next((name for mark, name in _MARKS if data.startswith(mark)), None) or _guess(data)
    try:
        text = data.decode(encoding)
    except UnicodeDecodeError as error:
        raise Unreadable(
            tr(
                "这里有无法识别的字符，文件可能已损坏或混用了编码。请重新导出，或另存为 UTF-8。",
                "The file is damaged here, or mixes encodings. Export it again, or save it as UTF-8.",
            ),
            line=data[: error.start].decode(encoding, "replace").count("\n") + 1,
        ) from error
    # Files that were joined keep a mark in the middle; old Windows tools end a file with Ctrl-Z.
    return re.sub(r"\r\n?", "\n", text.replace("\ufeff", "")).rstrip("\x1a\0")


def _guess(data: bytes) -> str:
    if data.rstrip(b"\0").count(0) > len(data) // 20:
        return "utf-16-le" if data[1::2].count(0) > data[::2].count(0) else "utf-16-be"
    as_utf8 = data.decode("utf-8", "replace")
    broken = as_utf8.count("\ufffd")
    # Other encodings form a valid UTF-8 character only by accident.
    if broken * 3 <= sum(not character.isascii() for character in as_utf8):
        return "utf-8"
    # An accented letter stands alone among ASCII; the bytes of Chinese words come in runs.
    runs = re.findall(rb"[\x80-\xff]+", data)
    if sum(len(run) == 1 for run in runs) >= 0.8 * len(runs):
        return "cp1252"
    return max(("gb18030", "cp950"), key=lambda name: _share_of_common_characters(data.decode(name, "replace")))


def _share_of_common_characters(text: str) -> float:
    wide = [character for character in fold(text) if not character.isascii()]
    # GB 2312 puts its 3,755 commonest characters in one block.
    return sum(b"\xb0" <= character.encode("gb2312", "ignore") < b"\xd8" for character in wide) / max(len(wide), 1)
