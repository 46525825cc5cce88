"""Noticing machine text that no reader knows: the same long opening or ending, or one text sent like clockwork.

Text is compared in pieces, cut at line ends and closing punctuation, with numbers and ids made equal.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping
from itertools import groupby, pairwise
from statistics import median
from typing import NamedTuple

from convkb.judge.own_words import holds_error
from convkb.store.sifting import Noticed, NoticedKind
from convkb.text import keys
from convkb.text.fold import fold
from convkb.text.times import days_between

# On seven public histories, people repeated a long opening with five different continuations only when they pasted a
# path or an error. Both are set aside before these apply.
_FEWEST_TURNS, _FEWEST_CONTINUATIONS = 8, 5
_LONG = 60
"""In UTF-8 bytes: twenty Chinese characters, or ten English words."""
_IN_NEARLY_ALL, _WITH_WORDS = 0.9, 0.7
_DENSE, _MANY_TURNS = 0.5, 20
"""A plugin wraps most turns while it is on. One that wraps only some must be seen more often."""
_ROUTINE_DAYS = 3
"""What comes back less often than this is a person's routine."""

_FEWEST_TICKS, _FEWEST_DAILY_TICKS, _ON_THE_TICK = 7, 14, 0.7
_MINUTE, _DAY = 60, 86_400
_MOST_JITTER = 30
_SHORT, _ALL_HOURS = 16, 18
"""继续 can be typed at any pace. So short a text is a machine's only if it also comes all night."""

_PIECE = re.compile(r"[^\n]*?(?:[。！？】：]+|[.!?:](?= )|[\]>](?![(\]>])|$)", re.MULTILINE)
_VARIES = re.compile(r"[0-9a-f][0-9a-f-]{7,}|\d+|\b(?:Mon|Tues?|Wed(?:nes)?|Thu(?:rs)?|Fri|Sat(?:ur)?|Sun)(?:day)?\b")
_ADDRESS = re.compile(r"[!-~]*[\\/][!-~]*")
_LABEL = re.compile(r"[^\s:]{1,20}:")
_READ = 20_000


class Prompt(NamedTuple):
    session_id: int
    sent_at: str
    text: str


class _Piece(NamedTuple):
    shape: str
    start: int
    end: int


def shape_of(text: str) -> str:
    return _VARIES.sub("0", text.strip())


def without(text: str, wrappers: Mapping[tuple[str, str], str]) -> str:
    """`wrappers` has the boundary of each, by its kind and edge. They may be stacked, so cut until none is left."""
    for kind in (NoticedKind.OPENING, NoticedKind.ENDING) if wrappers else ():
        is_opening = kind == NoticedKind.OPENING
        boundary = wrappers.get((kind, _edge_of(text, is_opening)))
        inner = boundary and next((piece for piece in _pieces(text, is_opening) if piece.shape == boundary), None)
        if inner:
            return without((text[inner.end :] if is_opening else text[: inner.start]).strip(), wrappers)
    return text


def wrappers_in(prompts: list[Prompt], kind: NoticedKind) -> Iterator[Noticed]:
    """`prompts` are oldest first."""
    is_opening = kind == NoticedKind.OPENING
    groups = defaultdict(list)
    for prompt in prompts:
        groups[_edge_of(prompt.text, is_opening)].append(prompt)
    for edge, group in groups.items():
        is_frequent = edge and len(group) >= _FEWEST_TURNS and _comes_with_use(group, prompts)
        if is_frequent and (boundary := _boundary(group, is_opening)):
            yield Noticed(keys.make_key(keys.NOTICED, kind, edge), kind, edge, boundary, len(group), True)


def clockwork_in(prompts: list[Prompt]) -> Iterator[Noticed]:
    groups = defaultdict(list)
    for prompt in prompts:
        groups[shape_of(prompt.text[:_READ])].append(prompt.sent_at)
    for shape, times in groups.items():
        if shape and len(times) >= _FEWEST_TICKS and _ticks(times, is_short=len(shape.encode()) < _SHORT):
            kind = NoticedKind.CLOCKWORK
            yield Noticed(keys.make_key(keys.NOTICED, kind, shape), kind, shape, "", len(times), True)


def is_clockwork(text: str, shapes: set[str]) -> bool:
    return bool(shapes) and shape_of(text[:_READ]) in shapes


def _pieces(text: str, from_start: bool) -> list[_Piece]:
    offset = 0 if from_start else max(0, len(text) - _READ)
    found = (m for m in _PIECE.finditer(text, offset, offset + _READ) if m[0].strip())
    pieces = [_Piece(shape_of(match[0]), *match.span()) for match in found]
    return pieces if from_start else pieces[::-1]


def _edge_of(text: str, from_start: bool) -> str:
    line = text[:_READ].partition("\n")[0] if from_start else text[-_READ:].rpartition("\n")[2]
    if from_start:
        first = _PIECE.match(line)
        return shape_of(first[0]) if first else ""
    return shape_of(next((piece for piece in reversed(_PIECE.findall(line)) if piece.strip()), ""))


def _comes_with_use(group: list[Prompt], prompts: list[Prompt]) -> bool:
    if median(days_between(one.sent_at, other.sent_at) for one, other in pairwise(group)) >= _ROUTINE_DAYS:
        return False
    sessions, first, last = {prompt.session_id for prompt in group}, group[0].sent_at, group[-1].sent_at
    meanwhile = sum(prompt.session_id in sessions and first <= prompt.sent_at <= last for prompt in prompts)
    return len(group) >= min(_MANY_TURNS, _DENSE * meanwhile)


def _boundary(group: list[Prompt], from_start: bool) -> str | None:
    """The wrapper's piece that stands next to the person's words, if the group has a wrapper."""
    turns = [[piece.shape for piece in _pieces(prompt.text, from_start)] for prompt in group[-10 * _MANY_TURNS :]]
    counts = Counter(shape for shapes in turns for shape in set(shapes))
    fixed = {shape for shape, count in counts.items() if count >= _IN_NEARLY_ALL * len(turns)}
    wording = "\n".join(fixed)
    # A chat channel puts the sender's name before every turn.
    is_label = from_start and _LABEL.fullmatch(wording) and len(group) >= _MANY_TURNS
    if not is_label and (len(_ADDRESS.sub("", wording).encode()) < _LONG or holds_error(fold(wording))):
        return None
    said = list(filter(None, (_words_in(shapes, fixed) for shapes in turns)))
    if len(said) < _WITH_WORDS * len(turns) or len({words for _, words in said}) < _FEWEST_CONTINUATIONS:
        return None
    boundary, count = Counter(before for before, _ in said).most_common(1)[0]
    return boundary if count >= _WITH_WORDS * len(turns) else None


def _words_in(shapes: Iterable[str], fixed: set[str]) -> tuple[str, str] | None:
    """The fixed piece before the person's words, and the words. A wrapper may have a part that varies, such as what
    a memory plugin recalls; the words come after it, or are the shorter where the turn is wrapped at both ends."""
    runs = [(is_fixed, list(run)) for is_fixed, run in groupby(shapes, fixed.__contains__)]
    gaps = [(before[-1], "".join(gap)) for (_, before), (is_fixed, gap) in pairwise(runs) if not is_fixed]
    if not gaps:
        return None
    return min(gaps, key=lambda gap: len(gap[1])) if runs[-1][0] else gaps[-1]


def _ticks(times: list[str], is_short: bool) -> bool:
    gaps = [days_between(one, other) * _DAY for one, other in pairwise(times)]
    step = sorted(gaps)[len(gaps) // 3]
    if step < _MINUTE or step > 1.01 * _DAY or (is_short and len({time[11:13] for time in times}) < _ALL_HOURS):
        return False
    if step > _DAY / 2 and len(times) < _FEWEST_DAILY_TICKS:
        return False
    # A tick is missed while the machine sleeps, so a multiple of the step counts too.
    jitter = min(_MOST_JITTER, max(2.0, 0.03 * step))
    return sum(abs(gap - step * max(1, round(gap / step))) <= jitter for gap in gaps) >= _ON_THE_TICK * len(gaps)
