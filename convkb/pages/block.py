"""The one marked block that convkb owns in a Markdown file. All around it is the person's."""

import codecs
import re
from typing import NamedTuple

from convkb.text.keys import make_key

_END = "<!-- convkb:end -->"
# A beginning that lost its end is no block: what follows it cannot be told from the person's own lines.
_BLOCK = re.compile(rf"<!-- convkb:begin ?(\w*)[^\n]*?-->((?:(?!<!-- convkb:begin).)*?){_END}", re.DOTALL)


class Document(NamedTuple):
    before: str
    after: str
    has_block: bool
    was_edited: bool
    encoding: str
    newline: str

    @classmethod
    def read(cls, data: bytes) -> "Document":
        encoding = _encoding(data)
        text = data.decode(encoding, "surrogateescape")
        newline = "\r\n" if "\r\n" in text else "\n"
        if found := _BLOCK.search(text):
            return cls(text[: found.start()], text[found.end() :], True, found[1] != _seal(found[2]), encoding, newline)
        gap = "" if not text else newline if text.endswith("\n") else newline * 2
        return cls(text + gap, newline, False, False, encoding, newline)

    def holding(self, body: str, front_matter: str = "") -> bytes:
        body = body.strip("\n").replace("<!-- convkb:", "&lt;!-- convkb:")
        block = f"<!-- convkb:begin {_seal(body)} -->\n\n{body}\n\n{_END}".replace("\n", self.newline)
        head = "" if self.before.startswith("---") else front_matter.replace("\n", self.newline)
        return (head + self.before + block + self.after).encode(self.encoding, "surrogateescape")


def _seal(body: str) -> str:
    """Shows whether the block was edited. An editor that only trims spaces or changes line ends does not break it."""
    return make_key("", *body.split())[:8]


def _encoding(data: bytes) -> str:
    """Whichever Notepad saved it in."""
    if data.startswith(codecs.BOM_UTF8):
        return "utf-8-sig"
    for encoding in ("utf-16",) if data[:2] in (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE) else ("utf-8", "gb18030"):
        try:
            data.decode(encoding)
        except UnicodeDecodeError:
            continue
        return encoding
    return "utf-8"
