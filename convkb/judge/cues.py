"""Cues: patterns that speak for a kind of insight. They are data, and the person can add their own."""

import re
import tomllib
import zlib
from collections.abc import Iterable
from functools import cached_property, lru_cache
from pathlib import Path
from typing import Any, NamedTuple

from convkb.errors import ConvkbError
from convkb.judge.triggers import Triggers
from convkb.language import tr
from convkb.text.fold import HAN, fold

DATA = Path(__file__).with_name("data")
QUALIFIERS = ("one-off", "project", "standing", "unrecorded")
MOVES = (
    "relief",
    "finished",
    "reversal",
    "again",
    "known",
    "shift",
    "stopgap",
    "order",
    "diagnosis",
    "confirmation",
    "aside",
)
"""Cues for what a turn does in a conversation. Like the qualifiers, they are no insights."""

_HAS_HAN = re.compile(f"[{HAN}]")
_THREE_ENGLISH_WORDS = re.compile(r" (?<=[a-z']{2} )[a-z']+ [a-z]")


class Cue:
    def __init__(self, entry: dict[str, Any], prefix: str, is_own: bool) -> None:
        words = [entry["words"]] if isinstance(entry.get("words"), str) else entry.get("words", ())
        written = entry.get("pattern") or "|".join(re.escape(fold(word)) for word in words)
        self.written = f"{prefix}(?:{written})" if prefix else written
        self.kind: str = entry["kind"]
        self.name: str = entry.get("name", self.kind)
        self.weight, self.is_own = float(entry.get("weight", 0.8)), is_own

    @cached_property
    def pattern(self) -> re.Pattern[str]:
        """Compiled when first needed, since compiling them all would delay every catch-up."""
        return re.compile(self.written)

    @property
    def fingerprint(self) -> str:
        return f"{self.kind} {zlib.crc32(self.written.encode()):08x}"


class Hit(NamedTuple):
    cue: Cue
    start: int
    end: int


class _Guard:
    def __init__(self, entry: dict[str, Any], prefix: str) -> None:
        self._written, self._clause_end = f"{prefix}(?:{entry['pattern']})", entry.get("clause")
        self._stops = ",.!?\n" if prefix else ",。!?; \n"

    def blanked(self, folded: str) -> str:
        pattern, clause_end = self._patterns
        for match in clause_end.finditer(folded) if clause_end else ():
            start = 1 + max(folded.rfind(stop, 0, match.start()) for stop in self._stops)
            folded = folded[:start] + "\0" * (match.end() - start) + folded[match.end() :]
        return pattern.sub(lambda found: "\0" * len(found[0]), folded)

    @cached_property
    def _patterns(self) -> tuple[re.Pattern[str], re.Pattern[str] | None]:
        return re.compile(self._written), re.compile(self._clause_end) if self._clause_end else None


class CueSet:
    """The cues of one file, by kind."""

    def __init__(self, table: dict[str, Any], prefix: str = "", is_own: bool = False) -> None:
        every = [Cue(entry, prefix, is_own) for entry in table.get("cue", ())]
        self.cues: dict[str, list[Cue]] = {}
        for cue in every:
            self.cues.setdefault(cue.kind, []).append(cue)
        self.triggers = Triggers({cue: cue.fingerprint for cue in every})
        guards = ((entry["kinds"], _Guard(entry, prefix)) for entry in table.get("guard", ()))
        self.guards = {kind: guard for kinds, guard in guards for kind in kinds}
        self._chosen: dict[tuple[str, ...], list[Cue]] = {}

    def of_kinds(self, kinds: tuple[str, ...]) -> list[Cue]:
        if kinds not in self._chosen:
            self._chosen[kinds] = [cue for kind in kinds for cue in self.cues.get(kind, ())]
        return self._chosen[kinds]

    def hits(self, folded: str, cues: Iterable[Cue]) -> list[Hit]:
        hits: list[Hit] = []
        guarded: dict[_Guard, str] = {}
        for cue in cues:
            match = cue.pattern.search(folded)
            if match and (guard := self.guards.get(cue.kind)):
                if guard not in guarded:
                    guarded[guard] = guard.blanked(folded)
                match = match if guarded[guard] == folded else cue.pattern.search(guarded[guard])
            if match:
                hits.append(Hit(cue, *match.span()))
        return hits


class Shortlist:
    """The cues that can match a text or a part of it. Worth making for a text that is searched for many kinds."""

    def __init__(self, cue_sets: list[CueSet], folded: str, its_wording: set[str]) -> None:
        self._triggered = [(cue_set, cue_set.triggers.pulled_by(folded, its_wording)) for cue_set in cue_sets]

    def hits(self, part: str, kinds: tuple[str, ...]) -> list[Hit]:
        hits: list[Hit] = []
        for cue_set, triggered in self._triggered:
            if not triggered.isdisjoint(cues := cue_set.of_kinds(kinds)):
                hits += cue_set.hits(part, filter(triggered.__contains__, cues))
        return hits


class Cues:
    def __init__(self, own: str = "") -> None:
        """Take the text of the person's cues.toml."""
        self._own = _own_cues(own)

    @property
    def own_kinds(self) -> list[str]:
        return [kind for kind in self._own.cues if kind not in QUALIFIERS + MOVES]

    def hits(self, folded: str, kinds: tuple[str, ...]) -> list[Hit]:
        return [hit for cue_set in self._sets_for(folded) for hit in cue_set.hits(folded, cue_set.of_kinds(kinds))]

    def shows(self, folded: str, kind: str) -> bool:
        return bool(self.hits(folded, (kind,)))

    def shortlist(self, folded: str, its_wording: set[str]) -> Shortlist:
        return Shortlist(self._sets_for(folded), folded, its_wording)

    def _sets_for(self, folded: str) -> list[CueSet]:
        cue_sets = [self._own] if self._own.cues else []
        if _HAS_HAN.search(folded):
            cue_sets.append(built_in("zh"))
        if (folded and folded.isascii()) or _THREE_ENGLISH_WORDS.search(folded):
            cue_sets.append(built_in("en"))
        return cue_sets


@lru_cache(maxsize=2)
def built_in(language: str) -> CueSet:
    table = tomllib.loads((DATA / f"cues-{language}.toml").read_text("utf-8"))
    return CueSet(table, r"\b" if language == "en" else "")


def _own_cues(text: str) -> CueSet:
    try:
        cues = CueSet(tomllib.loads(text), is_own=True)
        for guard in cues.guards.values():
            guard.blanked("")
        for cue in (cue for group in cues.cues.values() for cue in group):
            if cue.pattern.search("") or not 0 < cue.weight <= 1 or not isinstance(cue.kind, str):
                raise ValueError(cue.name)
    except (ValueError, KeyError, TypeError, AttributeError, re.error) as error:
        raise ConvkbError(
            tr(
                f'cues.toml 有误：{error}。每条应写成 [[cue]]，下面是 kind = "类型" 和 words = ["词"]，weight 在 0 到 '
                "1 之间。",
                f'cues.toml is wrong: {error}. Each entry is [[cue]] with kind = "name" and words = ["word"]; '
                "a weight lies between 0 and 1.",
            )
        ) from error
    return cues
