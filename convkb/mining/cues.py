"""Cues: patterns that speak for a kind of insight. They are data, and the person can add their own."""

import json
import re
import tomllib
import zlib
from collections.abc import Iterator
from functools import cache, cached_property, lru_cache
from itertools import chain
from operator import add
from pathlib import Path
from typing import Any, NamedTuple

from convkb.errors import ConvkbError
from convkb.language import tr
from convkb.text.fold import HAN, fold

DATA = Path(__file__).with_name("data")
TRIGGERS_FILE = DATA / "triggers.json"
"""Made by training/cue_triggers.py."""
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

_WORTH_NARROWING = 6
_HAS_HAN = re.compile(f"[{HAN}]")
_HAS_ENGLISH = re.compile(r"[a-z']{2} [a-z']+ [a-z]|^[ -~\n]+$")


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
        for match in re.finditer(self._clause_end, folded) if self._clause_end else ():
            start = 1 + max(folded.rfind(stop, 0, match.start()) for stop in self._stops)
            folded = folded[:start] + "\0" * (match.end() - start) + folded[match.end() :]
        return re.sub(self._written, lambda found: "\0" * len(found[0]), folded)


class CueSet:
    """The cues of one file, by kind."""

    def __init__(self, table: dict[str, Any], prefix: str = "", is_own: bool = False) -> None:
        self.cues: dict[str, list[Cue]] = {}
        triggers = _triggers() if table.get("cue") else {}
        self._triggered_by: dict[str, list[Cue]] = {}
        self._always: set[Cue] = set()
        for cue in (Cue(entry, prefix, is_own) for entry in table.get("cue", ())):
            self.cues.setdefault(cue.kind, []).append(cue)
            if cue.fingerprint not in triggers:
                self._always.add(cue)
            for piece in filter(None, triggers.get(cue.fingerprint, "").split("|")):
                self._triggered_by.setdefault(piece, []).append(cue)
        guards = ((entry["kinds"], _Guard(entry, prefix)) for entry in table.get("guard", ()))
        self.guards = {kind: guard for kinds, guard in guards for kind in kinds}
        self._chosen: dict[tuple[str, ...], list[Cue]] = {}

    def hits(self, folded: str, kinds: tuple[str, ...]) -> list[Hit]:
        if kinds not in self._chosen:
            self._chosen[kinds] = [cue for kind in kinds for cue in self.cues.get(kind, ())]
        hits: list[Hit] = []
        guarded: dict[_Guard, str] = {}
        for cue in self._worth_trying(folded, self._chosen[kinds]):
            match = cue.pattern.search(folded)
            if match and (guard := self.guards.get(cue.kind)):
                if guard not in guarded:
                    guarded[guard] = guard.blanked(folded)
                match = match if guarded[guard] == folded else cue.pattern.search(guarded[guard])
            if match:
                hits.append(Hit(cue, *match.span()))
        return hits

    def _worth_trying(self, folded: str, cues: list[Cue]) -> list[Cue]:
        if len(cues) < _WORTH_NARROWING or not self._triggered_by:
            return cues
        triggered = self._always.union(*filter(None, map(self._triggered_by.get, pieces_of(folded))))
        return [cue for cue in cues if cue in triggered]


def pieces_of(folded: str) -> Iterator[str]:
    """Its characters and their pairs."""
    return chain(folded, map(add, folded, folded[1:]))


class Cues:
    def __init__(self, own: str = "") -> None:
        """`own` is the text of the person's cues.toml."""
        self._own = _own_cues(own)

    @property
    def own_kinds(self) -> list[str]:
        return [kind for kind in self._own.cues if kind not in QUALIFIERS + MOVES]

    def hits(self, folded: str, kinds: tuple[str, ...]) -> list[Hit]:
        hits = self._own.hits(folded, kinds) if self._own.cues else []
        if _HAS_HAN.search(folded):
            hits += built_in("zh").hits(folded, kinds)
        if _HAS_ENGLISH.search(folded):
            hits += built_in("en").hits(folded, kinds)
        return hits

    def shows(self, folded: str, kind: str) -> bool:
        return bool(self.hits(folded, (kind,)))


@lru_cache(maxsize=2)
def built_in(language: str) -> CueSet:
    table = tomllib.loads((DATA / f"cues-{language}.toml").read_text("utf-8"))
    return CueSet(table, r"\b" if language == "en" else "")


@cache
def _triggers() -> dict[str, str]:
    triggers: dict[str, str] = json.loads(TRIGGERS_FILE.read_bytes())
    return triggers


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
