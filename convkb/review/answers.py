"""The shape of a reviewer's answer."""

from typing import Annotated, Any, Literal

import msgspec

from convkb.errors import BadInput
from convkb.language import tr
from convkb.text.display import one_line

Title = Annotated[str, msgspec.Meta(max_length=80)]
Line = Annotated[str, msgspec.Meta(max_length=200)]
Turns = Annotated[list[int], msgspec.Meta(min_length=1)]


class _Part(msgspec.Struct, forbid_unknown_fields=True, omit_defaults=True):
    """Keys are made from an answer's JSON. Without the defaults, a new optional field changes none."""


class Trouble(_Part):
    turns: Turns
    status: Literal["open", "resolved", "unknown"]
    title: Title = ""
    id: str | None = None
    fix: int | None = None
    same_as: str | None = None
    minor: bool | None = None
    """Private, or too small for a weekly report. Without it, a known trouble stays as it was."""
    work: Line = ""
    """The piece of work that it belongs to: a known id, or the text of one in this answer."""


class Rule(_Part):
    turns: Turns
    text: Line = ""
    scope: Literal["user", "workspace"] | None = None
    """Without one, a known rule keeps its own and a new one holds everywhere."""
    id: str | None = None


class Work(_Part):
    turns: Turns
    state: Literal["done", "doing", "next", "dropped"]
    text: Line = ""
    id: str | None = None
    project: Title = ""
    next: Line = ""
    """The next step, or what it waits for."""
    due: Title = ""
    minor: bool | None = None


class Titled(_Part):
    turns: Turns
    title: Title = ""
    id: str | None = None


class Stated(_Part):
    turns: Turns
    text: Line = ""
    id: str | None = None


class Ended(_Part):
    id: str
    turn: int


class Quoted(_Part):
    kind: str
    turn: int
    quote: str
    text: Line | None = None
    project: Title = ""
    replaces: str | int | None = None
    """The id of a known decision, or the turn of one in this answer."""
    minor: bool | None = None


class Answer(_Part):
    batch: str
    troubles: list[Trouble] = []
    rules: list[Rule] = []
    withdrawn: list[Ended] = []
    work: list[Work] = []
    insights: list[Quoted] | None = None
    """Given at all, they replace the guessed decisions, todos, lessons and ideas."""
    finished: list[Ended] = []
    subjects: list[Titled] = []
    routines: list[Titled] = []
    facts: list[Stated] = []
    days: list[Stated] = []
    untyped: list[int] = []


def answer_in(given: str | dict[str, Any]) -> Answer:
    try:
        if isinstance(given, str):
            return msgspec.json.decode(given.encode(errors="replace"), type=Answer)
        return msgspec.convert(given, Answer)
    except msgspec.DecodeError as error:
        raise refusal([one_line(str(error), 300)]) from error


def refusal(faults: list[str]) -> BadInput:
    opening = tr(
        "这次什么都没记下。请改正下面的地方，再整份重新提交：",
        "Nothing was kept. Mend this, then submit all of it again:",
    )
    return BadInput("\n- ".join([opening, *faults]))
