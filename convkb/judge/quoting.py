"""Choosing the words to quote: word for word, and whole enough to keep a qualifier such as 这次先这样."""

import re

from convkb.judge.cues import QUALIFIERS, Hit
from convkb.judge.evidence import Evidence

Span = tuple[int, int]

_WHOLE_TURN = 140
_LONGEST = 300
_TOO_SHORT_ALONE, _LONGEST_CHOICE = 12, 24
_SENTENCE = re.compile(r"(?:[^。!?;\n.]|\.(?! ))+[。!?;.]*")
_ORDINALS = {
    "一": "1",
    "二": "2",
    "两": "2",
    "三": "3",
    "四": "4",
    "五": "5",
    "first": "1",
    "second": "2",
    "third": "3",
}
_BARE_CHOICE = re.compile(
    r"\W*(?:[好行嗯]的?\W*)?(?:那?就|我)?(?:选择?|用|要|按|走)?\s*(?:方案|选项|方式|option|go with|the)?\s*第?"
    r"([1-9a-e一二三四五]|first|second|third)\s*(?:个|种|条|号|one)?(?:方案)?(?:吧|就行|好了)?\W*"
)
_NAMED_CHOICE = re.compile(
    r"(?:方案|选项|方式|option) ?([1-9a-e一二三四五])(?![a-z0-9下些个])|第([1-9一二三四五])[个种]"
)
_OPTION = re.compile(
    r"(?:^|(?<=[\s;:。,]))[*#\- ]{0,6}(?:(?:方案|选项|方式|option) ?([1-9a-e一二三四五])|\(?([1-9a-e])[.、):](?!\d)"
    r"|([①-⑤]))",
    re.MULTILINE,
)


def span_for(evidence: Evidence, hit: Hit | None, near: int = 0) -> Span:
    """Return the span to quote. Without a hit, a long turn is quoted where `near` is."""
    own = evidence.speech.own
    start, end = len(own) - len(own.lstrip()), len(own.rstrip())
    if end - start <= _WHOLE_TURN and "\n\n\n" not in own[start:end]:
        return start, end
    sentences = sentences_of(own) or [(start, end)]
    start, end = _sentence_at(sentences, hit.start if hit else max(start, near))
    # 记住： and the like lead into the next sentence.
    if end - start < _TOO_SHORT_ALONE and (following := next((span for span in sentences if span[0] >= end), None)):
        end = following[1] if following[0] - end <= 2 else end
    for qualifier in (hit for hit in evidence.hits if hit.cue.kind in QUALIFIERS):
        first, last = _sentence_at(sentences, qualifier.start)
        if max(end, last) - min(start, first) <= _LONGEST:
            start, end = min(start, first), max(end, last)
    if end - start > _LONGEST:
        start = max(start, (hit.start if hit else start) - _LONGEST // 2)
        end = min(end, start + _LONGEST)
    return start, end


def sentences_of(own: str) -> list[Span]:
    return [match.span() for match in _SENTENCE.finditer(own) if match[0].strip()]


def clauses_around(own: str, start: int, end: int) -> Span:
    """Return the clauses that a span touches, with their neighbours until there is enough to name a thing."""
    clauses = [match.span() for match in re.finditer(r"[^,。!?;\n ]+(?: [!-~]+)*", own[: end + 200])]
    touched = [place for place, (first, last) in enumerate(clauses) if first < end and last > start]
    if not touched:
        return start, end
    first, last = touched[0], touched[-1]
    if clauses[last][1] - clauses[first][0] < _TOO_SHORT_ALONE:
        first, last = max(0, first - 1), min(len(clauses) - 1, last + 1)
    return clauses[first][0], clauses[last][1]


def is_bare_choice(own: str) -> bool:
    return len(own) < _LONGEST_CHOICE and bool(_BARE_CHOICE.fullmatch(own))


def chosen_option(own: str, reply: str, folded_reply: str) -> str | None:
    """Return the item of the assistant's list that a turn such as "2" or 用方案二 picks."""
    match = (_BARE_CHOICE.fullmatch(own) if len(own) < _LONGEST_CHOICE else None) or _NAMED_CHOICE.search(own)
    if not match:
        return None
    wanted = _ordinal(next(filter(None, match.groups())))
    options = list(_OPTION.finditer(folded_reply))
    numbers = [_ordinal(next(filter(None, option.groups()))) for option in options]
    if len(set(numbers)) < 2 or wanted not in numbers:
        return None
    place = len(numbers) - 1 - numbers[::-1].index(wanted)
    end = options[place + 1].start() if place + 1 < len(options) else len(reply)
    return reply[options[place].start() : end].strip().split("\n")[0].strip(" *#-；;，,")[:_WHOLE_TURN]


def _ordinal(written: str) -> str:
    if written in "abcde":
        return str("abcde".index(written) + 1)
    return str("①②③④⑤".index(written) + 1) if written in "①②③④⑤" else _ORDINALS.get(written, written)


def _sentence_at(sentences: list[Span], position: int) -> Span:
    return next((span for span in sentences if span[1] > position), sentences[-1])
