"""Noticing a program that no reader knows by its pace: it sends one text at steps too even for a person."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import pairwise

from convkb.store.sifting import Noticed, NoticedKind
from convkb.text import keys
from convkb.text.times import days_between

_FEWEST_TICKS, _FEWEST_DAILY_TICKS, _ON_THE_TICK = 7, 14, 0.7
_MINUTE, _DAY = 60, 86_400
_LONGEST_STEP = 1.01 * _DAY
_LEAST_JITTER, _MOST_JITTER, _JITTER_SHARE = 2.0, 30.0, 0.03
"""A tick may be off by this share of the step, within these bounds in seconds."""
_SHORT, _ALL_HOURS = 16, 18
"""继续 can be typed at any pace. So short a text is a machine's only if it also comes all night."""

_VARIES = re.compile(r"[0-9a-f][0-9a-f-]{7,}|\d+|\b(?:Mon|Tues?|Wed(?:nes)?|Thu(?:rs)?|Fri|Sat(?:ur)?|Sun)(?:day)?\b")
_CHARACTERS_COMPARED = 20_000


def shape_of(text: str) -> str:
    """Return the text with its numbers, ids and weekdays made equal."""
    return _VARIES.sub("0", text[:_CHARACTERS_COMPARED].strip())


def clockwork_in(prompts: Iterable[tuple[str, str]]) -> Iterator[Noticed]:
    """Yield each text that comes like clockwork. A prompt is its time and its text, and the oldest comes first."""
    groups = defaultdict(list)
    for sent_at, text in prompts:
        groups[shape_of(text)].append(sent_at)
    for shape, times in groups.items():
        if shape and len(times) >= _FEWEST_TICKS and _ticks(times, is_short=len(shape.encode()) < _SHORT):
            kind = NoticedKind.CLOCKWORK
            yield Noticed(keys.make_key(keys.NOTICED, kind, shape), kind, shape, "", len(times), True)


def _ticks(times: list[str], is_short: bool) -> bool:
    gaps = [days_between(one, other) * _DAY for one, other in pairwise(times)]
    step = sorted(gaps)[len(gaps) // 3]  # below the median, since missed ticks make long gaps
    if step < _MINUTE or step > _LONGEST_STEP or (is_short and len({time[11:13] for time in times}) < _ALL_HOURS):
        return False
    if step > _DAY / 2 and len(times) < _FEWEST_DAILY_TICKS:
        return False
    # A tick is missed while the machine sleeps, so a multiple of the step counts too.
    jitter = min(_MOST_JITTER, max(_LEAST_JITTER, _JITTER_SHARE * step))
    return sum(abs(gap - step * max(1, round(gap / step))) <= jitter for gap in gaps) >= _ON_THE_TICK * len(gaps)
