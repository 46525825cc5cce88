"""Cues: patterns that speak for a kind of insight. They are data, and the person can add their own."""

import re
import tomllib
from functools import lru_cache
from pathlib import Path
from typing import Any, NamedTuple

from convkb.errors import ConvkbError
from convkb.language import tr
from convkb.text.fold import HAN, fold

DATA = Path(__file__).with_name("data")
QUALIFIERS = ("one-off", "project", "standing", "unrecorded")
MOVES = ("relief", "finished", "reversal", "again", "shift", "stopgap", "order", "diagnosis")
"""Cues for what a turn does in a conversation. Like the qualifiers, they are no insights."""

_HAS_HAN = re.compile(f"[{HAN}]")
_HAS_ENGLISH = re.compile(r"[a-z']{2} [a-z']+ [a-z]|^[ -~\n]+$")


class Cue(NamedTuple):
    kind: str
    name: str
    weight: float
    pattern: re.Pattern[str]
    is_own: bool = False


class Hit(NamedTuple):
    cue: Cue
    start: int
    end: int


class _Guard:
    """Compiled when first needed: most turns never reach a guard, and compiling delays a catch-up."""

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
        for entry in table.get("cue", ()):
            written = entry.get("pattern") or "|".join(re.escape(fold(word)) for word in entry["words"])
            cue = Cue(
                entry["kind"],
                entry.get("name", entry["kind"]),
                float(entry.get("weight", 0.8)),
                re.compile(f"{prefix}(?:{written})" if prefix else written),
                is_own,
            )
            self.cues.setdefault(cue.kind, []).append(cue)
        guards = ((entry["kinds"], _Guard(entry, prefix)) for entry in table.get("guard", ()))
        self.guards = {kind: guard for kinds, guard in guards for kind in kinds}
        self._chosen: dict[tuple[str, ...], list[Cue]] = {}

    def hits(self, folded: str, kinds: tuple[str, ...]) -> list[Hit]:
        if kinds not in self._chosen:
            self._chosen[kinds] = [cue for kind in kinds for cue in self.cues.get(kind, ())]
        hits: list[Hit] = []
        guarded: dict[_Guard, str] = {}
        for cue in self._chosen[kinds]:
            match = cue.pattern.search(folded)
            if match and (guard := self.guards.get(cue.kind)):
                if guard not in guarded:
                    guarded[guard] = guard.blanked(folded)
                match = match if guarded[guard] == folded else cue.pattern.search(guarded[guard])
            if match:
                hits.append(Hit(cue, *match.span()))
        return hits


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
                f'cues.toml 有误：{error}。每条应写成 [[cue]]，下面是 kind = "类型" 和 words = ["词"]，weight 在 0 到 1 之间。',
                f'cues.toml is wrong: {error}. Each entry is [[cue]] with kind = "name" and words = ["word"]; '
                "a weight lies between 0 and 1.",
            )
        ) from error
    return cues
