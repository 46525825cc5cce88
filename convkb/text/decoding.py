"""Turning the bytes of a person's file into text, whichever program saved it."""

import math
from codecs import BOM_UTF8
from contextlib import suppress
from typing import NamedTuple

from convkb.errors import ConvkbError
from convkb.language import tr

# The likeliest first. GB18030 includes GBK, which Notepad calls ANSI on a Chinese Windows.
WRITABLE = ("utf_8", "utf_16", "gb18030")
# For files that are only read: Big5 and Windows-1252 could not hold what convkb writes.
READABLE = (*WRITABLE, "utf_32", "cp950", "cp1252")
_GIBBERISH = 0.2  # charset-normalizer's own default limit for `chaos`


class UnknownEncoding(ConvkbError):
    pass


class Decoded(NamedTuple):
    text: str
    encoding: str = "utf_8"
    has_mark: bool = False

    def encoded(self, text: str, errors: str = "strict") -> bytes:
        """Return `text` as bytes, with this file's encoding and byte order mark."""
        return ("\ufeff" * self.has_mark + text).encode(self.encoding, errors)


def decode(data: bytes, name: object = "", encodings: tuple[str, ...] = WRITABLE) -> Decoded:
    """Return the text, with how it was saved. `name` says in an error which file it is."""
    with suppress(UnicodeDecodeError):
        return Decoded(data.decode("utf_8_sig"), has_mark=data.startswith(BOM_UTF8))
    from charset_normalizer import from_bytes  # slow to load, and every command reads config.toml

    readings = from_bytes(data, cp_isolation=list(encodings), threshold=math.inf, preemptive_behaviour=False)
    if not readings:
        raise UnknownEncoding(
            tr(
                f"认不出 {name} 的编码。请用记事本打开，另存为 UTF-8 后再试。",
                f"The encoding of {name} is unknown. Save it as UTF-8 and try again.",
            )
        )
    # Not `best()`: in a short file it takes GBK for Big5.
    found = min(readings, key=lambda r: (r.chaos > _GIBBERISH, encodings.index(r.encoding)))
    byte_order = ("_be" if data[0] == 0xFE else "_le") if found.encoding == "utf_16" else ""
    return Decoded(str(found), found.encoding + byte_order, found.bom)
