"""Titles cut from the person's own words: the clauses that name most."""

import re

from convkb.judge.turns import Turn
from convkb.text import vocabulary
from convkb.text.display import one_line
from convkb.text.fold import HAN, fold
from convkb.text.secrets import MASK, looks_random

_READ = 600
_WIDTH = 72
"""In bytes of UTF-8 less one for each Chinese character, so 36 of those or a dozen English words."""
_CLAUSES_JOINED = 3
_A_NAME, _ENOUGH = 0.4, 3.0
"""The weight of words from which a title names something, and beyond which more adds nothing."""
_EACH_CLAUSE_LATER, _CLAUSES_COUNTED = 0.12, 3

_NO_TITLE = re.compile(
    r"\]\([^)\n]*\)|\[(?:image|pasted|file|media)[^\]\n]*\]|<[^>\n]{1,80}>|[@$][\w./-]*[a-z0-9]|[\[\]`*#|]"
    r"|(?<![a-z0-9])(?:[a-z]:[\\/]|[~.]{0,2}/(?=[!-~]+/)|[a-z0-9_.-]+[\\/](?=[!-~]+[\\/.]))[^\s,。;?!\"']*"
    r"|(?<![a-z0-9])(?=[a-f_-]*\d)[0-9a-f_-]{12,}(?![a-z0-9])|" + re.escape(fold(MASK))
)
_CLAUSE = re.compile(rf"(?:[^,。;!?\n .]|\.(?=\w)|,(?=\d{{3}})| (?![ {HAN}])|(?<![{HAN}]) (?! ))+")
_OPENER = re.compile(
    r"(?:\W|\d[.、)](?!\d)|你好|您好|在吗|好的|好了|对了|另外|还有|然后|但是|不过|那么?(?![个些里边种条])|请问?|麻烦你?"
    r"|(?:hi|hello|hey|ok(?:ay)?|so|and|but|also|please)\b)*"
)


def title_of(turn: Turn) -> str:
    """Return a title cut from the turn, or nothing if it names nothing."""
    text, own = turn.message.text, _NO_TITLE.sub(lambda found: " " * len(found[0]), turn.own[:_READ])
    weights = {word: vocabulary.weight(word) for word in turn.words if len(word) > 1}
    clauses = [match.span() for match in _CLAUSE.finditer(own) if not looks_random(text[slice(*match.span())])]
    best, chosen = 0.0, (0, 0)
    for first, (start, _) in enumerate(clauses):
        for _, end in clauses[first : first + _CLAUSES_JOINED]:
            part = own[start:end]
            if end != clauses[first][1] and (_width(" ".join(part.split())) > _WIDTH or "\n\n" in part):
                break
            named = sum(weight for word, weight in weights.items() if word in part)
            score = min(named, _ENOUGH) - _EACH_CLAUSE_LATER * min(first, _CLAUSES_COUNTED)
            if named >= _A_NAME and score > best:
                best, chosen = score, (start, end)
    start, end = chosen
    if not end:
        return ""
    opener = _OPENER.match(own, start, end)
    start = opener.end() if opener and opener.end() < end - 1 else start
    return _cut("".join(text[at] if own[at].strip() else " " for at in range(start, end)))


def _width(text: str) -> int:
    return (len(text.encode(errors="replace")) + len(text)) // 2


def _cut(text: str) -> str:
    line = one_line(text, _READ).strip(" :：,，")
    return one_line(line, max(1, len(line) * _WIDTH // max(_WIDTH, _width(line))))
