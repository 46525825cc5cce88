"""Holding an assistant's wording to the evidence: it may choose the words, but not what gets run or fetched."""

import re

from convkb.text.display import one_line

_FENCED = re.compile(r"^[ \t]*(?:```|~~~)[^\n]*\n(.*?)(?:^[ \t]*(?:```|~~~)|\Z)", re.DOTALL | re.MULTILINE)
_CODE_OR_ADDRESS = re.compile(r"`([^`\n]+)`|(https?://[\w./:%#?=&@~+-]*[\w/])", re.ASCII)


def unfounded(wording: str, evidence: str) -> str:
    """Return the code and web addresses that the evidence lacks, as a list to show; empty if there are none."""
    named = [line for block in _FENCED.findall(wording) for line in block.splitlines()]
    named += [code or address for code, address in _CODE_OR_ADDRESS.findall(_FENCED.sub("", wording))]
    return ", ".join(one_line(each, 80) for each in dict.fromkeys(map(str.strip, named)) if each not in evidence)
