"""The one marked block that convkb owns in a Markdown file. All around it is the person's."""

import re
from typing import NamedTuple

from convkb.text.decoding import Decoded, UnknownEncoding, decode
from convkb.text.keys import make_key

_END = "<!-- convkb:end -->"
# A beginning that lost its end is no block: what follows it cannot be told from the person's own lines.
_BLOCK = re.compile(rf"<!-- convkb:begin ?(\w*)[^\n]*?-->((?:(?!<!-- convkb:begin).)*?){_END}", re.DOTALL)


class Document(NamedTuple):
    before: str
    after: str
    has_block: bool
    was_edited: bool
    saved: Decoded
    newline: str

    @classmethod
    def read(cls, data: bytes) -> "Document":
        try:
            saved = decode(data)
        except UnknownEncoding:
            # `forget` has to reach the block of a damaged page too. The other bytes go back as they were.
            saved = Decoded(data.decode(errors="surrogateescape"))
        text = saved.text
        newline = "\r\n" if "\r\n" in text else "\n"
        if found := _BLOCK.search(text):
            return cls(text[: found.start()], text[found.end() :], True, found[1] != _seal(found[2]), saved, newline)
        gap = "" if not text else newline if text.endswith("\n") else newline * 2
        return cls(text + gap, newline, False, False, saved, newline)

    def holding(self, body: str, front_matter: str = "") -> bytes:
        body = body.strip("\n").replace("<!-- convkb:", "&lt;!-- convkb:")
        block = f"<!-- convkb:begin {_seal(body)} -->\n\n{body}\n\n{_END}".replace("\n", self.newline)
        head = "" if self.before.startswith("---") else front_matter.replace("\n", self.newline)
        return self.saved.encoded(head + self.before + block + self.after, "surrogateescape")


def _seal(body: str) -> str:
    """Shows whether the block was edited. An editor that only trims spaces or changes line ends does not break it."""
    return make_key("", *body.split())[:8]
