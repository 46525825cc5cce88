"""The statements in a memory file, a sentence each, and rewriting them without touching the rest."""

import re
from collections.abc import Iterable, Iterator, Mapping
from typing import NamedTuple

from convkb.edits import documents
from convkb.edits.documents import Document
from convkb.hosts.assistants import Place

LARGE = 20_000
"""The length in characters at which any memory file gets a warning."""
BULLET = re.compile(r"[ \t]*(?:(?:[-*+•>]|\d{1,3}[.)](?= ))[ \t]+|\d{1,3}、|•)*")
# Front matter, code, comments and what `setup` wrote are not the person's statements.
_NOT_PROSE = re.compile(
    r"\A---\n.*?\n---$|^[ \t]*```.*?(?:^[ \t]*```|\Z)|<!-- convkb.*?<!-- /?convkb.*?-->|<!--.*?-->",
    re.DOTALL | re.MULTILINE,
)
_SENTENCE = re.compile(r"\S.*?(?:[。！!]+[”」*_]*|(?<=\w\w)\. +(?=[A-Z])|$)")
_NUMBERED = re.compile(r"\s*(?:\d{1,3}[.)、]|第[一二三四五六七八九十\d]步)")
_PARAGRAPH = 7
_EXCEPTS = re.compile(r"(?i)但|不过|除非|除了|否则|例外|(?:but|except|unless|otherwise)\b")


class Entry(NamedTuple):
    place: Place
    line: int
    start: int
    end: int
    text: str
    heading: str
    under: tuple[str, ...]
    """The headings above it, less the file's title, and the lines that lead into its list."""
    is_numbered: bool


class Memory(NamedTuple):
    place: Place
    document: Document
    entries: list[Entry]

    @classmethod
    def read(cls, place: Place) -> "Memory":
        document = documents.read(place.path)
        return cls(place, document, list(_entries(place, document.text)))

    @classmethod
    def empty(cls, place: Place) -> "Memory":
        return cls(place, documents.decode(place.path, None), [])

    @property
    def size(self) -> int:
        return documents.length(self.document.raw)

    def size_of(self, text: str) -> int:
        return documents.length(self.document.respelled(text))

    def unread(self) -> list[Entry]:
        """Return the entries that end after the point at which the app stops reading."""
        if self.place.cut is None or self.size <= self.place.cut:
            return []
        read = self.document.raw.encode("utf-16-le")[: 2 * self.place.cut].decode("utf-16-le", "ignore")
        last = len(documents.with_lf(read))
        return [entry for entry in self.entries if entry.end > last]


def rewritten(text: str, replacements: Mapping[Entry, str]) -> str:
    """Return the text with entries replaced. One replaced by "" takes its line along if only a bullet is left."""
    for entry in sorted(replacements, key=lambda entry: -entry.start):
        head, tail = text[: entry.start] + replacements[entry], text[entry.end :]
        first, (rest, _, below) = head.rfind("\n") + 1, tail.partition("\n")
        text = head[:first] + below if BULLET.fullmatch(head[first:] + rest) else head + tail
    return text


def appended(text: str, lines: Iterable[str]) -> str:
    added = "".join(f"- {line}\n" for line in lines)
    if not added or not text:
        return text + added
    ended = text if text.endswith("\n") else text + "\n"
    # After prose or a numbered step, a blank line keeps the new list apart from it.
    last = ended[:-1].rpartition("\n")[2].strip()
    return ended + ("\n" if last and last[0] not in "-*+" else "") + added


def _entries(place: Place, text: str) -> Iterator[Entry]:
    prose = _NOT_PROSE.sub(lambda match: re.sub(r"[^\n]", " ", match[0]), text)
    has_title = len(re.findall(r"(?m)^# ", prose)) == 1
    offset, heading = 0, ""
    above: dict[int, str] = {}
    for number, line in enumerate(prose.split("\n"), 1):
        if line.strip():
            depth = _depth(line)
            above = {outer: words for outer, words in above.items() if outer < depth}
            if line.startswith("#"):
                heading = line.strip("# ")
            elif not line.lstrip().startswith("|"):
                about = heading, tuple(above.values()), bool(_NUMBERED.match(line))
                for start, end in _sentences(line.rstrip()):
                    yield Entry(place, number, offset + start, offset + end, line[start:end].strip(), *about)
            if depth > has_title and (depth != _PARAGRAPH or line.rstrip().endswith((":", "：", "**"))):
                above[depth] = line
        offset += len(line) + 1


def _depth(line: str) -> int:
    """Return how deep a line lies in the outline: headings first, then paragraphs, then list items by indent."""
    if line.startswith("#"):
        return len(line) - len(line.lstrip("#"))
    return _PARAGRAPH + (BULLET.sub("", line, 1) != line) + len(line) - len(line.lstrip())


def _sentences(line: str) -> list[tuple[int, int]]:
    """Return the span of each sentence in a line. An exception stays with the rule that it limits."""
    spans: list[tuple[int, int]] = []
    for match in _SENTENCE.finditer(line, len(line) - len(BULLET.sub("", line, 1))):
        if spans and _EXCEPTS.match(match[0]):
            spans[-1] = (spans[-1][0], match.end())
        elif re.search(r"\w", match[0]):
            spans.append(match.span())
    return spans
